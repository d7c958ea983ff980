"""Range finders in flight: simulated, and turned into synthetic vision."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from numpy.typing import ArrayLike

from . import _core
from ._inputs import Path, Paths, ReadOptions, arguments
from ._results import Bounds, Result, Seconds
from ._terrain import ThinningOptions
from ._view import ViewOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Sensed(Result):
    """A simulated flight, under the keys of `relief sense`."""

    poses: int
    beams: int
    returns: int
    unit: str | None
    origin: list[float] | None


def sense(
    terrain: Path,
    output: Paths,
    *,
    path: Path,
    beams: Sequence[int] | None = None,
    spread: float | None = None,
    pitch: Sequence[float] | None = None,
    scanning: bool = False,
    range: float | None = None,
    rate: float | None = None,
    noise: float = 0,
    seed: int = 0,
    **read: Unpack[ReadOptions],
) -> Sensed:
    """Fly simulated range finders over a surface and write their range log, as `relief sense` does.

    Args:
        terrain: A mesh, a height grid or a point cloud.
        output: The range log (.csv).
        path: The vehicle's poses, as a motion file.
        beams: The beams in a row, and the rows; by default 17 by 12.
        spread: Degrees from a row's leftmost beam to its rightmost; by default 90.
        pitch: Degrees above the nose of the lowest and the highest row; by default -90 and 8.
        scanning: Shift the array a little at each reading, as a scanning lidar does.
        range: How far the beams reach; by default without limit.
        rate: Readings each second; by default at the path's poses, at most 10.
        noise: The standard deviation of each range's error.
        seed: The same seed gives the same noise.
        read: `ReadOptions` for the files.
    """
    return Sensed(_core.sense(arguments(locals(), "terrain")))


class Alert(Result):
    """The start of a terrain alert, whose `level` is `caution` or `warning`, for an impact at `at`."""

    t: float
    level: str
    impact_in: float
    at: list[float]


class Flown(Result):
    """A finished flight, under the keys of `relief hud`."""

    _parts: ClassVar = {"alerts": Alert, "bounds": Bounds, "seconds": Seconds}
    read: int
    skipped: int
    stray_bytes: int | None
    kept: int
    triangles: int
    bounds: Bounds | None
    unit: str | None
    origin: list[float] | None
    frames: int
    frames_dropped: int
    min_clearance: float | None
    alerts: list[Alert]
    seconds: Seconds


class _HudOptions(ThinningOptions, ViewOptions, total=False):
    pass


def hud(
    source: Path,
    output: Paths | None = None,
    *,
    fps: float | None = None,
    resume: Path | None = None,
    idle_exit: float | None = None,
    sensor: Mapping[int, ArrayLike] | None = None,
    caution: float | None = None,
    warning: float | None = None,
    margin: float | None = None,
    eye: ArrayLike | None = None,
    at: ArrayLike | None = None,
    **options: Unpack[_HudOptions],
) -> Flown:
    """Mesh and draw the ground that a vehicle has sensed, with terrain alerts, as `relief hud` does.

    It is not certified for navigation. Ctrl-C ends the source, and the outputs are still written.

    Args:
        source: A range log, a MAVLink .tlog, or "udp://ADDRESS:PORT" to listen on.
        output: "folder/" for numbered frames, .apng for all of them, .png for the last, a mesh or grid for the ground.
        fps: Frames for each second of the source's time; by default 10.
        resume: An earlier scan to go on from.
        idle_exit: End when a live source has been silent for this many seconds.
        sensor: Where each MAVLink range finder sits, by its id: forward, left and up from the vehicle's position.
        caution: Raise a caution this many seconds before impact; by default 60.
        warning: Raise a warning this many seconds before impact; by default 30.
        margin: Passing less than this far above the ground counts as an impact.
        eye: Watch from this fixed place instead of from the vehicle.
        at: Keep looking at this place.
        options: The arguments of `Terrain`, `ViewOptions` and `ReadOptions`.
    """
    return Flown(_core.hud(arguments(locals())))
