"""A flight that is fed as it goes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs
from ._errors import Error
from ._inputs import Floats, Paths
from ._types import Alert, FlightOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Flight:
    """The ground that a vehicle senses, its alerts and its display, from poses and ranges as they come.

    The vehicle has x forward, y left and z up. Each call that feeds the flight returns the alerts that began. In a
    notebook it shows its display. It is not certified for navigation.

    Args:
        options: `FlightOptions`, which are those of `hud`. `origin`, `crs` and `lonlat` also say where the poses lie.

    >>> flight = Flight(vehicle="drone")
    >>> for t in range(12):
    ...     began = flight.move(t, [10 * t, 0, 30]) + flight.sense([1, 0, 0], 145 - 10 * t)
    >>> [(alert.t, alert.level) for alert in flight.alerts]
    [(5.0, 'caution'), (10.0, 'warning')]
    """

    def __init__(self, **options: Unpack[FlightOptions]) -> None:
        for name in options.keys() - FlightOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{name}'")
        self._native = _core.Flight(locals())

    def move(self, t: float, pose: ArrayLike) -> list[Alert]:
        """Put the vehicle at a pose: x, y, z; the same with qx, qy, qz, qw; or a 4 by 4 matrix. `t` is in seconds."""
        return _alerts(self._native.move_to(t, _pose(pose, "pose")))

    def sense(self, directions: ArrayLike, ranges: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> list[Alert]:
        """Take beams at the latest pose: one direction on the vehicle and its range, or arrays of (n, 3) and (n,).

        A range that is NaN, infinite, zero or negative is no return. `origin` is where on the vehicle they start.
        """
        aims, lengths = _inputs.rows(directions, "directions", 3), _inputs.floats(ranges, "ranges").reshape(-1)
        if len(aims) != len(lengths):
            raise Error(f"there are {len(aims)} directions for {len(lengths)} ranges")
        start = _inputs.rows(origin, "origin", 3)
        if len(start) != 1:
            raise Error("origin must be one x, y, z")
        return _alerts(self._native.sense(start[0].tolist(), np.ascontiguousarray(np.c_[aims, lengths])))

    def sweep(self, points: ArrayLike, mount: ArrayLike = (0, 0, 0)) -> list[Alert]:
        """Take a lidar's (n, 3) points, in its own frame, at the latest pose. `mount` is its pose on the vehicle.

        Points that are not finite, or all zero, are no return.
        """
        return _alerts(self._native.sweep(_pose(mount, "mount"), _inputs.rows(points, "points", 3, finite=False)))

    def feed(self, data: bytes | bytearray | memoryview) -> list[Alert]:
        """Take the next bytes of a MAVLink or NMEA link, cut anywhere, in place of `move` and `sense`."""
        return _alerts(self._native.feed(memoryview(data).tobytes()))

    def wait(self, t: float) -> list[Alert]:
        """Let the time `t` come without a pose. Two seconds after the last one the flight is stale."""
        return _alerts(self._native.wait(t))

    @property
    def alerts(self) -> list[Alert]:
        """The start of each alert so far."""
        return _alerts(self._native.alerts())

    @property
    def alert(self) -> Literal["caution", "warning", "stale"] | None:
        """The alert in force. None does not mean that the way is clear."""
        return self._native.facts()["alert"]

    @property
    def impact_in(self) -> float | None:
        """The seconds to the soonest impact, if that is about as near as a caution."""
        return self._native.facts()["impact_in"]

    @property
    def clearance(self) -> float | None:
        """The vehicle's height above the ground below it, or a boat's depth, if that has been sensed."""
        return self._native.facts()["clearance"]

    @property
    def t(self) -> float | None:
        """The latest time, once there has been a pose."""
        return self._native.facts()["t"]

    @property
    def position(self) -> list[float] | None:
        """The vehicle's latest x, y and z, in the coordinates of `vertices`."""
        return self._native.facts()["position"]

    @property
    def vehicle(self) -> Literal["aircraft", "drone", "boat"]:
        """What the vehicle is taken to be."""
        return self._native.facts()["vehicle"]

    @property
    def origin(self) -> list[float] | None:
        """The longitude and latitude of x = 0, y = 0, if positions were given in degrees."""
        return self._native.facts()["origin"]

    @property
    def vertices(self) -> Floats:
        """A copy of the kept points in their order, (n, 3)."""
        return self._native.mesh()[0]

    @property
    def faces(self) -> NDArray[np.int64]:
        """Each triangle's indices into `vertices`, (m, 3), counter-clockwise from above."""
        return self._native.mesh()[1]

    def lonlat(self, xy: ArrayLike) -> Floats:
        """The longitudes and latitudes of an array of shape (..., 2), in that shape. NaN unless the flight is placed."""
        flat, shape = _inputs.positions(xy)
        return self._native.lonlat(flat).reshape(*shape, 2)

    def image(self) -> NDArray[np.uint8]:
        """The display at the latest time, as rows of RGBA from the top. With `map="full"` it is the moving map."""
        return self._native.picture()[0]

    def chart(self, title: str = "Flight") -> NDArray[np.uint8]:
        """The map of the whole flight with its legend, in the same form. A boat's is a chart of depths."""
        return self._native.chart(title)[0]

    def save(self, output: Paths) -> None:
        """Write the ground as a mesh (.ply .obj .stl .glb) or a height grid (.tif .asc)."""
        self._native.save(locals())

    def _repr_png_(self) -> bytes | None:
        return None if self.t is None else self._native.picture()[1]

    def __len__(self) -> int:
        """The number of vertices."""
        return self._native.facts()["kept"]

    def __repr__(self) -> str:
        return f"<Flight of {len(self)} vertices and {len(self.alerts)} alerts>"


def _alerts(found: list[dict[str, Any]]) -> list[Alert]:
    return [Alert(keys) for keys in found]


def _pose(value: ArrayLike, name: str) -> Floats:
    array = _inputs.floats(value, name)
    if array.shape not in ((3,), (7,), (3, 4), (4, 4)):
        raise Error(f"{name} must have the shape (3,), (7,) or (4, 4), not {array.shape}")
    return _inputs.poses(array[None], name)
