"""Times liblogit beside its peers. Jobs that have a stored result are skipped, so a run resumes.

docs/performance.md has the method, and says how to install the peers.
"""

import argparse
import math
import sys
import tempfile
import time
from fnmatch import fnmatch
from pathlib import Path

import tables
from measure import ROOT, JobError, Store, Timers, make_inputs
from suite import INTERFACES, SIZES, Job, all_jobs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["*"], help="cases or suites, with wildcards; by default all")
    add("--by", nargs="+", choices=[*INTERFACES, "liblogit", "peers"], help="whom to time")
    add("--size", nargs="+", choices=SIZES, default=SIZES)
    add("--scale", type=float, default=1, help="multiplies every number of rows")
    add("--again", action="store_true", help="forget the stored results of these jobs first")
    add("--prepare", action="store_true", help="only make the inputs, and install the R package")
    add("--seconds", type=float, help="start no job after this long, and print no tables")
    add("--write", action="store_true", help="replace the tables in docs/performance.md")
    add("--smoke", action="store_true", help="only check that each job runs, on a few rows")
    add("--build", type=Path, default=ROOT / "build")
    add("--results", type=Path, help="where they are stored; by default BUILD/bench/results")
    return parser.parse_args()


def is_named(job: Job, patterns: list[str]) -> bool:
    return any(fnmatch(name, p) for name in (job.case.name, job.case.suite) for p in patterns)


def is_by(job: Job, wanted: list[str]) -> bool:
    return "peers" in wanted if job.peer else "liblogit" in wanted or job.language in wanted


def time_jobs(jobs: list[Job], timers: Timers, store: Store, smoke: bool, limit: float) -> int:
    """Gives the number of jobs that failed or were not reached."""
    deadline, left = time.monotonic() + limit, len(jobs)
    for job in jobs:
        if time.monotonic() > deadline:
            break
        store.path(job).parent.mkdir(parents=True, exist_ok=True)
        seconds = 0 if smoke else job.case.seconds * (2 if job.size == "tenfold" else 1)
        print(f"{job.case.name:22}{job.data.rows:12,}  {job.contender:32}", end="", file=sys.stderr)
        try:
            result = timers.time(job, store.path(job, "bin"), seconds)
        except JobError as failure:
            print(f"FAILED: {failure}", file=sys.stderr)
            continue
        print(
            f"{tables.milliseconds(result):>9} ms{tables.megabytes(result):>7} MB", file=sys.stderr
        )
        store.put(job, result)
        left -= 1
    timers.close()
    return left


def report(jobs: list[Job], store: Store) -> dict[str, str]:
    for job in jobs:
        peers = (j for j in jobs if j.peer and j.case is job.case and j.size == job.size)
        store.judge(job, reference=next(peers, None))
    return tables.sections([(job, result) for job in jobs if (result := store.get(job))])


def main(given: argparse.Namespace, store: Store) -> str | None:
    everything = list(all_jobs(None if given.smoke else given.scale))
    shown = [job for job in everything if is_named(job, given.names) and job.size in given.size]
    by = given.by or (["liblogit"] if given.smoke else ["liblogit", "peers"])
    chosen = [job for job in shown if is_by(job, by)]
    if not chosen:
        return "no job matches; the cases are in bench/cases"
    if given.again:
        for job in chosen:
            store.path(job).unlink(missing_ok=True)

    due = [job for job in chosen if not store.get(job)]
    timers = Timers(given.build.resolve())
    if any(job.contender == "r" for job in due):
        timers.install_r_package()
    for job in due:
        make_inputs(job)
    if given.prepare:
        return None
    left = time_jobs(due, timers, store, given.smoke, given.seconds or math.inf)

    if given.write:
        if missing := sum(not store.get(job) for job in everything):
            return f"{missing} jobs have no result, so docs/performance.md is as it was"
        sections = report(everything, store) | {"machine": tables.machine(everything, timers)}
        tables.rewrite(ROOT / "docs/performance.md", sections)
    elif not given.seconds and not given.smoke:
        print("Times are in ms.", *filter(None, report(shown, store).values()), sep="\n\n")
    return f"{left} jobs are not done" if left else None


if __name__ == "__main__":
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as discarded:
        kept = arguments.results or arguments.build / "bench/results"
        try:
            sys.exit(main(arguments, Store(Path(discarded) if arguments.smoke else kept.resolve())))
        except (JobError, OSError) as failure:
            sys.exit(str(failure))
