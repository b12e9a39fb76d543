"""Hands jobs to the programs in timers/, and keeps their results."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Any

import accuracy
import numpy as np
from busy import busy_processes
from suite import Job

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
# adelie needs an older numpy, and importing it pins a process to one core.
ADELIE_PYTHON = os.environ.get("ADELIE_PYTHON", sys.executable)


class JobError(Exception):
    pass


@dataclass
class Result:
    seconds: float
    memory: float  # bytes
    error: float | None = None


class Store:
    """A file for each job's result, and one for the numbers that it answered."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, job: Job, ending: str = "json") -> Path:
        return self.folder / f"{job.key}.{ending}"

    def get(self, job: Job) -> Result | None:
        path = self.path(job)
        return Result(**json.loads(path.read_text())) if path.exists() else None

    def put(self, job: Job, result: Result) -> None:
        self.path(job).write_text(json.dumps(asdict(result)))

    def judge(self, job: Job, reference: Job | None) -> None:
        """Evaluates the case's `error`. That is heavy work, so it waits until timing is over."""
        result = self.get(job)
        if not result or result.error is not None or not is_judged(job):
            return
        names = vars(accuracy) | {"data": job.data, "answer": np.fromfile(self.path(job, "bin"))}
        if "lambdas" in job.case.error:
            names["lambdas"] = np.fromfile(job.data.lambdas(job.case.lambda_ratio))
        if "reference" in job.case.error:
            if not reference or reference == job or not self.get(reference):
                return
            names["reference"] = np.fromfile(self.path(reference, "bin"))
        result.error = eval(job.case.error, names)
        self.put(job, result)


def is_judged(job: Job) -> bool:
    """The interfaces give the same numbers, as tests/agreement shows, so one stands for all."""
    return bool(job.case.error and job.size != "tenfold" and (job.peer or job.language == "python"))


def make_inputs(job: Job) -> dict[str, str]:
    """Writes the files that a job reads, and gives the paths of those that its code names."""
    data, paths = job.data, {}
    data.generate()
    if data.kind != "sparse" and (job.language in ("c", "r") or "frame" in job.code):
        data.by_column()
    if "csv" in job.code:
        paths["csv"] = str(data.csv())
    if "dta" in job.code:
        paths["dta"] = str(data.stata())
    if "lambdas" in job.code:
        paths["lambdas"] = str(data.lambdas(job.case.lambda_ratio))
    return paths


class Timers:
    """Python and R start once, and fork for each job. C and the command start anew."""

    def __init__(self, build: Path) -> None:
        self.build = build
        self.servers: dict[str, subprocess.Popen[str]] = {}
        # Without OpenBLAS's overrides, each copy of it picks the best kernels that it has.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        for name, folder in (
            ("PYTHONPATH", f"{ROOT}/bindings/python:{BENCH}"),
            ("R_LIBS", f"{build}/bench/r"),
        ):
            self.environment[name] = ":".join(filter(None, [folder, os.environ.get(name)]))
        self.environment["LIBLOGIT_LIBRARY"] = str(build / "liblogit.so")

    def install_r_package(self) -> None:
        """Links it to the library in the build, so it lasts until its own sources change."""
        library = self.build / "bench/r"
        installed, package = library / "liblogit/DESCRIPTION", ROOT / "bindings/r"
        changed = max(path.stat().st_mtime for path in package.glob("*/*.[Rch]"))
        if installed.exists() and installed.stat().st_mtime > changed:
            return
        library.mkdir(exist_ok=True)
        home = Path(run([RSCRIPT, "-e", "cat(R.home())"], self.environment))
        environment = self.environment | {
            "PKG_CONFIG_PATH": str(self.build / "bench"),
            "PATH": f"{os.environ['PATH']}:{Path(RSCRIPT).parent}",  # conda keeps R's compiler here
        }
        flags = ["--clean", "--no-docs", "--configure-args=--with-system-liblogit"]
        run([home / "bin/R", "CMD", "INSTALL", *flags, "-l", library, package], environment)

    def time(self, job: Job, answer: Path, seconds: float) -> Result:
        paths = make_inputs(job)
        environment = self.environment | job.case.environment
        with tempfile.TemporaryDirectory() as scratch, busy_processes(job.case.busy):
            if job.language in ("c", "command"):
                reply = self.start_timer(job, paths | {"scratch": scratch}, seconds, environment)
            else:
                request = asdict(job.data) | paths
                request |= {"folder": str(job.data.folder), "scratch": scratch, "code": job.code}
                request |= {"answer": str(answer) if is_judged(job) else "", "seconds": seconds}
                reply = self.ask_server(job, request, environment)
        try:
            return Result(*map(float, reply.split()))
        except (TypeError, ValueError):
            raise JobError(reply or "the timer died") from None

    def start_timer(
        self, job: Job, names: dict[str, str], seconds: float, environment: dict[str, str]
    ) -> str:
        if "lambdas" in names:
            names["lambdas"] = ",".join(map(str, np.fromfile(names["lambdas"])))
        *setup, timed = (
            [Template(word).substitute(names) for word in shlex.split(line)]
            for line in job.code.splitlines()
        )
        for words in setup:
            run([self.build / "logit", *words], environment)
        if job.language == "command":
            timed = ["spawn", str(self.build / "logit"), *timed]
        timer = [self.build / "bench/timer", seconds, job.data.folder, names["scratch"]]
        return run([*timer, job.data.rows, job.data.columns, *timed], environment)

    def ask_server(self, job: Job, request: dict[str, Any], environment: dict[str, str]) -> str:
        """Peers have their own server, so that what they load cannot slow liblogit."""
        is_r, is_adelie = job.language == "r", job.peer == "adelie"
        name = repr((job.language, bool(job.peer), is_adelie, job.case.environment))
        if name not in self.servers:
            python = ADELIE_PYTHON if is_adelie else sys.executable
            words = [RSCRIPT, "timer.R"] if is_r else [python, "timer.py"]
            pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self.servers[name] = subprocess.Popen(
                words, cwd=BENCH / "timers", env=environment, **pipes
            )
        server = self.servers[name]
        assert server.stdin and server.stdout
        values = (
            f"{k}={json.dumps(int(v) if isinstance(v, bool) else v)}" for k, v in request.items()
        )
        line = f"list({','.join(values)})" if is_r else json.dumps(request)
        print(line, file=server.stdin, flush=True)
        return server.stdout.readline().strip()

    def close(self) -> None:
        for server in self.servers.values():
            server.communicate()


def run(words: list[Any], environment: dict[str, str]) -> str:
    done = subprocess.run(list(map(str, words)), env=environment, capture_output=True, text=True)
    if done.returncode:
        raise JobError(done.stderr.strip())
    return done.stdout
