"""Pictures and pages, which the library writes as text."""

import os
from ctypes import c_char_p, c_int, c_int64
from dataclasses import dataclass

from ._errors import UsageError
from ._library import check, declare, encoded_path

_write_file = declare("write_file", c_int, c_char_p, c_char_p, c_int64)


def write_bytes(path: str | os.PathLike[str], data: bytes, *endings: str) -> None:
    """Writes a file whole or not at all. Viewers go by its ending, so that must not mislead."""
    if endings and os.path.splitext(path)[1].lower() not in ("", *endings):
        raise UsageError(f"name a file that ends in {endings[0]}, not {os.fspath(path)!r}")
    check(_write_file(encoded_path(path), data, len(data)))


@dataclass(frozen=True, repr=False)
class Plot:
    """A picture. It shows in a notebook, and `svg` is its text."""

    svg: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file that ends in .svg."""
        write_bytes(path, self.svg.encode(), ".svg")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<liblogit.Plot: show it in a notebook, or save it as SVG>"
