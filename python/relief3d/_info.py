"""What a file holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from . import _core
from ._inputs import Path, ReadOptions, arguments
from ._results import Bounds, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Info(Result):
    """A file's content, with its bounds and unit as stored. What its `kind` does not have is None."""

    _parts: ClassVar = {"bounds": Bounds}
    kind: str
    format: str
    points: int | None
    triangles: int | None
    size: list[int] | None
    cell: list[float] | None
    poses: int | None
    time: list[float] | None
    skipped: int
    bounds: Bounds | None
    unit: str | None
    origin: list[float] | None
    crs: str | None


def info(file: Path, **read: Unpack[ReadOptions]) -> Info:
    """Read a whole file of points, triangles, heights or poses, and say what it holds, as `relief info` does."""
    return Info(_core.info(arguments(locals())))
