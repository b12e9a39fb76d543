"""The tables in cases/, read as a list of jobs. docs/performance.md describes their keys."""

import hashlib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from data import Data

SUITES = ["headline", "features", "studies", "shapes"]
INTERFACES = {"c": "C", "command": "command", "python": "Python", "r": "R"}
SIZES = ["small", "large", "tenfold"]


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    title: str
    error: str = ""
    lambda_ratio: float = 0.01
    environment: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.08
    busy: int = 0  # other processes


@dataclass(frozen=True)
class Job:
    """One contender on one size of one case. The last line of its code is what is timed."""

    case: Case
    size: str
    data: Data
    language: str
    code: str
    peer: str = ""

    @property
    def contender(self) -> str:
        return self.peer or self.language

    @property
    def key(self) -> str:
        """Changes with whatever defines the job, so that a stored result is never misapplied."""
        facts = (self.data.folder.name, self.code, self.case.environment, self.case.lambda_ratio)
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
        return f"{self.case.name}/{self.data.rows}-{self.contender}-{digest}"


def case_jobs(suite: str, name: str, table: dict[str, Any], scale: float | None) -> Iterator[Job]:
    codes = {language: table.pop(language, "") for language in INTERFACES}
    peers, shape, setup = table.pop("peer", {}), table.pop("data", {}), table.pop("setup", "")
    rows = {size: table.pop(size, 0) for size in ("small", "large")}
    rows["tenfold"] = 10 * rows["large"] if table.pop("tenfold", True) else 0
    case = Case(suite, name, **table)
    rows = {size: n for size, n in rows.items() if n}
    if scale is None:
        size = next(iter(rows))
        rows = {size: min(rows[size], 3000)}
        # So few rows could not bear many columns, or rare events.
        shape = shape | {"columns": min(shape.get("columns", 20), 50), "intercept": -1.5}

    for size, n in rows.items():
        data = Data(max(round(n * (scale or 1)), 1), **shape)
        contenders = [(language, "", code) for language, code in codes.items() if code]
        if size != "tenfold":
            contenders += [
                (language, *peer) for language in peers for peer in peers[language].items()
            ]
        for language, peer, code in contenders:
            shared = setup if language == "python" else ""
            yield Job(case, size, data, language, f"{shared}\n{code}".strip(), peer)


def all_jobs(scale: float | None) -> Iterator[Job]:
    """`scale` multiplies the rows. With None, each case has just one size, which is tiny."""
    for suite in SUITES:
        tables = tomllib.loads((Path(__file__).parent / f"cases/{suite}.toml").read_text())
        defaults = tables.pop("defaults")
        for name, table in tables.items():
            inherited = tables[table["like"]] if "like" in table else {}
            merged = defaults | inherited | table
            merged.pop("like", None)
            yield from case_jobs(suite, name, merged, scale)
