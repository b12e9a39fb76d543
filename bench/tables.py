"""Stored results as Markdown."""

import os
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import groupby, pairwise
from pathlib import Path

from measure import ADELIE_PYTHON, RSCRIPT, Result, Timers, run
from suite import INTERFACES, SUITES, Job

Row = list[tuple[Job, Result]]  # the contenders on one size of one case

PYTHON_PEERS = (
    "numpy scipy pandas polars scikit-learn scikit-learn-intelex statsmodels glum skglm dask-ml "
    "matplotlib"
)
R_VERSIONS = "for (p in commandArgs(TRUE)) cat(',', p, packageDescription(p)$Version)"


def rounded(value: float) -> str:
    """Two significant digits, or else all that come before the point."""
    exponent = int(f"{value:.1e}".split("e")[1])
    return f"{value:,.{max(0, 1 - exponent)}f}"


def milliseconds(result: Result | None) -> str:
    return rounded(1e3 * result.seconds) if result else ""


def ratio(above: Result | None, below: Result | None) -> str:
    return rounded(float(f"{above.seconds / below.seconds:.2g}")) if above and below else ""


def megabytes(result: Result | None) -> str:
    return f"{max(result.memory, 0) / 1e6:,.0f}" if result else ""


def error(result: Result | None) -> str:
    if not result or result.error is None:
        return ""
    return re.sub(r"e\+?(-?)0", r"e\1", f"{result.error:.0e}").removesuffix("e0")


def ours(row: Row) -> dict[str, Result]:
    return {job.language: result for job, result in row if not job.peer}


def representative(row: Row) -> Result | None:
    times = ours(row)
    return times.get("python") or next(iter(times.values()), None)


def label(job: Job) -> list[str]:
    size = f"{job.data.rows:,} \N{MULTIPLICATION SIGN} {job.data.columns:,}"
    return [f"`{job.case.name}`", job.case.title, size]


def markdown(header: list[str], lines: Iterable[list[str]]) -> str:
    """Leaves out the columns that are empty."""
    columns = [column for column in zip(header, *lines, strict=True) if any(column[1:])]
    cells = zip(*((name, "---", *values) for name, *values in columns), strict=True)
    return "\n".join(f"| {' | '.join(line)} |".replace("  ", " ") for line in cells)


def comparison(rows: list[Row]) -> str:
    def lines() -> Iterator[list[str]]:
        previous = None
        for row in rows:
            job, times = row[0][0], ours(row)
            mine = representative(row)
            peers = {job.peer: result for job, result in row if job.peer}
            name = min(peers, key=lambda name: peers[name].seconds, default="")
            peer = peers.get(name)
            yield [
                *(label(job) if job.case != previous else ["", "", label(job)[-1]]),
                *(milliseconds(times.get(language)) for language in INTERFACES),
                *(name, milliseconds(peer)),
                ratio(peer, mine),
                *(megabytes(mine), megabytes(peer), error(mine), error(peer)),
            ]
            previous = job.case

    header = ["case", "task", "size", *INTERFACES.values(), "fastest peer", "its time", "ratio"]
    return markdown([*header, "MB", "its MB", "error", "its error"], lines())


def close_races(rows: list[Row]) -> str:
    """Every peer, for the cases that have several and in which one is not twice as slow."""

    def lines() -> Iterator[list[str]]:
        for row in rows:
            mine, peers = representative(row), [pair for pair in row if pair[0].peer]
            peers.sort(key=lambda pair: pair[1].seconds)
            if mine and len(peers) > 1 and peers[0][1].seconds < 2 * mine.seconds:
                name, _, size = label(row[0][0])
                yield [name, size, "liblogit", milliseconds(mine), "", error(mine)]
                for job, peer in peers:
                    yield ["", "", job.peer, milliseconds(peer), ratio(peer, mine), error(peer)]

    return markdown(["case", "size", "program", "time", "ratio", "error"], lines())


def growth(rows: list[Row]) -> str:
    def cell(before: Result | None, after: Result | None) -> str:
        if not before or not after:
            return ""
        return f"{ratio(after, before)}; {megabytes(before)} → {megabytes(after)}"

    def lines() -> Iterator[list[str]]:
        for before, after in pairwise(rows):
            first, second = before[0][0], after[0][0]
            if first.case == second.case and second.data.rows == 10 * first.data.rows:
                cells = (cell(ours(before).get(k), ours(after).get(k)) for k in INTERFACES)
                yield [label(second)[0], label(second)[-1], *cells]

    return markdown(["case", "grown to", *INTERFACES.values()], lines())


def sections(results: Row) -> dict[str, str]:
    rows = [list(row) for _, row in groupby(results, lambda pair: (pair[0].case, pair[0].size))]
    compared = [row for row in rows if row[0][0].size != "tenfold"]
    tables = {s: comparison([row for row in compared if row[0][0].case.suite == s]) for s in SUITES}
    return tables | {"close": close_races(compared), "growth": growth(rows)}


def machine(jobs: list[Job], timers: Timers) -> str:
    def output(*words: str | Path) -> str:
        return run(list(words), timers.environment).strip()

    cpu = dict(re.findall(r"(.+?): +(.*)", output("lscpu")))
    processor = f"{len(os.sched_getaffinity(0))} cores of {cpu['Model name']}"
    codes = " ".join(job.code for job in jobs if job.language == "r")
    packages = sorted(set(re.findall(r"(\w+)::", codes)), key=str.lower)
    r = output(RSCRIPT, "-e", "cat('R', format(getRversion()))", "-e", R_VERSIONS, *packages)
    peers = [f"{name} {version(name)}" for name in PYTHON_PEERS.split()]
    peers.append(
        "adelie " + output(ADELIE_PYTHON, "-c", "import adelie; print(adelie.__version__)")
    )
    lines = [
        [
            "processor",
            f"{processor}, family {cpu.get('CPU family')}; L3 cache {cpu.get('L3 cache')}",
        ],
        ["liblogit", "; ".join(output(timers.build / "logit", "--version").splitlines())],
        ["Python's peers", ", ".join(peers)],
        ["R's peers", r],
    ]
    return markdown(["", "measured with"], lines)


def rewrite(page: Path, tables: dict[str, str]) -> None:
    """Replaces what lies between <!-- NAME --> and <!-- end -->."""
    text = re.sub(
        r"(<!-- (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{tables[found[2]]}\n\n{found[3]}",
        page.read_text(),
        flags=re.DOTALL,
    )
    draft = page.with_suffix(".draft")
    draft.write_text(text)
    draft.rename(page)
