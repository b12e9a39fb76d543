#!/usr/bin/env python3
"""check_licenses.py [ARCHIVE]...: checks that the licences stated are those of the contents.

It checks the source tree, and then each wheel, sdist, R package, Debian package or git archive.
packaging/debian/copyright is the list of the tree's files that are not under the MIT licence.
"""

import email
import gzip
import io
import re
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
Files = dict[str, bytes]

# The licence file and an SPDX term of what scripts/build-wheel puts into every wheel.
BUNDLED = {
    "fast_float": "MIT",
    "jansson": "MIT",
    "libcxx": "Apache-2.0 WITH LLVM-exception",
    "openblas": "BSD-3-Clause",
    "sleef": "BSL-1.0",
    "utf8proc": "Unicode-DFS-2015",
    "zig": "MIT",
}


def patterns_of_others() -> list[str]:
    stanzas = (ROOT / "packaging/debian/copyright").read_text().split("\n\n")
    fields = [email.message_from_string(stanza) for stanza in stanzas]
    own = ("Expat", "verbatim")  # the latter is that of the licences' texts
    others = [each for each in fields if each["Files"] and each["License"].split()[0] not in own]
    return [pattern for each in others for pattern in each["Files"].split()]


def data_of_others() -> list[Path]:
    return [path for pattern in patterns_of_others() for path in ROOT.glob(pattern)]


def linked_sources() -> list[str]:
    lines = (ROOT / "packaging/cross/sources.txt").read_text().splitlines()
    names = [line.split()[0].replace("-", "_") for line in lines if not line.startswith("#")]
    return [name for name in names if name != "check"]


def faults_of_notice(text: str) -> Iterator[str]:
    for pattern in patterns_of_others():
        if pattern not in text.split():
            yield f"LICENSE does not name {pattern}"


def faults_of_tree() -> Iterator[str]:
    yield from faults_of_notice((ROOT / "LICENSE").read_text())
    for pattern in patterns_of_others():
        if not any(ROOT.glob(pattern)):
            yield f"packaging/debian/copyright names {pattern}, which is not there"
    # An example is real data unless its README says otherwise, and a test's if it names a licence.
    notes = (ROOT / "examples/data/README.md").read_text()
    own = re.findall(r"`(\S+)` is (?:made up|liblogit's own)", notes)
    real = [path for path in ROOT.glob("examples/data/*.csv") if path.name not in own]
    rows = (ROOT / "tests/data/README.md").read_text().splitlines()
    for path in sorted(ROOT.glob("tests/data/*")):
        mentions = [
            row for row in rows if re.search(rf"`{re.escape(path.name)}/?`[^|]*\|.*\|.*\|", row)
        ]
        if not mentions and path.name != "README.md":
            yield f"tests/data/README.md does not say where {path.name} comes from"
        if any(re.search(r"GPL|CC[ -]BY", row) for row in mentions):
            real.append(path)
    for path in sorted(set(real) - set(data_of_others())):
        yield f"packaging/debian/copyright lacks {path.relative_to(ROOT)}"


def read_archive(path: Path) -> Files:
    """By name, without the top folder that a source archive has."""
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist() if name[-1] != "/"}
    unpack = ["dpkg-deb", "--fsys-tarfile", str(path)]
    data = subprocess.check_output(unpack) if path.suffix == ".deb" else path.read_bytes()
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        members = [(each.name, tar.extractfile(each)) for each in tar if each.isfile()]
        return {name.split("/", 1)[-1]: file.read() for name, file in members if file}


def faults_of_data(files: Files) -> Iterator[str]:
    """A copy under another name is known by its first rows."""
    starts = {path: b"\n".join(path.read_bytes().split(b"\n")[1:4]) for path in data_of_others()}
    for name, data in files.items():
        text = gzip.decompress(data) if name.endswith(".gz") else data
        for path, start in starts.items():
            if start in text:
                yield f"{name} holds {path.name}, which the stated licence does not cover"


def faults_of_wheel(files: Files) -> Iterator[str]:
    folder = next(name for name in files if name.endswith(".dist-info/METADATA"))[:-8]
    metadata = email.message_from_bytes(files[folder + "METADATA"])
    terms = metadata["License-Expression"].split(" AND ")
    texts = {name.removeprefix(folder + "licenses/") for name in files if "/licenses/" in name}
    for name in sorted(texts ^ set(metadata.get_all("License-File", []))):
        yield f"{name} is not both in the wheel and in its License-File fields"

    magic = (b"\x7fELF", b"MZ\x90", b"MZx", b"\xcf\xfa\xed\xfe")
    binaries = [name for name, data in files.items() if data.startswith(magic)]
    others = [name for name in binaries if not re.fullmatch(r"liblogit/(lib)?logit(\.\w+)?", name)]
    for name in others:
        if "scipy_openblas" not in name:
            yield f"the licence of {name} is not known"
    if not others:
        return
    needed = dict.fromkeys(linked_sources(), "a licence that BUNDLED lacks") | BUNDLED
    if "liblogit/logit.dll" in files:
        needed |= {"mingw-w64": "ZPL-2.1", "gdtoa": "SMLNJ"}
    if b"GCC RUNTIME LIBRARY EXCEPTION" in files.get(folder + "licenses/bundled/openblas.txt", b""):
        needed["openblas"] += " AND GPL-3.0-or-later WITH GCC-exception-3.1"
    for name, expression in needed.items():
        if f"bundled/{name}.txt" not in texts:
            yield f"the licence of {name} is missing"
        if not set(expression.split(" AND ")) <= set(terms):
            yield f"License-Expression lacks {expression}, for {name}"


def faults_of_r_package(files: Files) -> Iterator[str]:
    if any(name.startswith("tools/liblogit/bundled/") for name in files):
        for place in ("DESCRIPTION", "inst/COPYRIGHTS"):
            for name in linked_sources():
                if name.encode() not in files.get(place, b"").lower():
                    yield f"{place} does not name {name}"


def faults_of_archive(path: Path) -> Iterator[str]:
    files = read_archive(path)
    if "bindings/r/DESCRIPTION" in files:  # the whole repository
        yield from faults_of_notice(files["LICENSE"].decode())
        for name in ("README.md", "COPYING.GPL-2", "COPYING.LGPL-2.1"):
            if f"examples/data/{name}" not in files:
                yield f"examples/data/{name} is missing"
        return
    yield from faults_of_data(files)
    if path.suffix == ".whl":
        yield from faults_of_wheel(files)
    elif "DESCRIPTION" in files:
        yield from faults_of_r_package(files)
    elif "-dbgsym_" in path.name:
        return  # Its documents are a link to those of the package that it needs.
    elif not any(name == "LICENSE" or name.endswith("/copyright") for name in files):
        yield "it has no licence"


def main() -> int:
    faults = [f"the source tree: {fault}" for fault in faults_of_tree()]
    for name in sys.argv[1:]:
        faults += [f"{name}: {fault}" for fault in faults_of_archive(Path(name))]
    print(
        "\n".join(faults) or f"The licences are true of the tree and {len(sys.argv) - 1} archives."
    )
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
