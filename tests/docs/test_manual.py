"""Runs the manual's Python blocks, with this interpreter."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run(page):
    # Python's blocks need nothing from a build directory, so any folder will do for it.
    command = ["bash", ROOT / "tests/docs/run.sh", ROOT, "python", page]
    environment = {**os.environ, "PYTHON": sys.executable}
    # The blocks run in another folder, where relative paths would lead nowhere.
    for name in environment.keys() & {"PYTHONPATH", "LIBLOGIT_LIBRARY"}:
        environment[name] = ":".join(map(os.path.abspath, environment[name].split(":")))
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_blocks_run(page):
    done = run(page)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_broken_block_fails(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nimport liblogit\n```\n```python\nliblogit.fitt()\n```\n")
    done = run(page)
    assert done.returncode == 1
    assert "page.md:4: this block failed" in done.stdout
