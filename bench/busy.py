"""Other processes that want the processor."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator

# It ends with its parent, even if that is killed.
BUSY_LOOP = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100000))"


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    command = [sys.executable, "-S", "-c", BUSY_LOOP, str(os.getpid())]
    processes = [subprocess.Popen(command) for _ in range(count)]
    try:
        time.sleep(0.2 if count else 0)  # while they start
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()
