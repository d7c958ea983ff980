"""How much room is left?"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._inputs import Floats, Motion, Paths, ReadOptions, Surface, arguments
from ._results import Picture, Result, Seconds, frozen

if TYPE_CHECKING:
    from typing_extensions import Unpack


class GapOptions(ReadOptions, total=False):
    """The arguments of `gap`, for functions that pass them on, and the `ReadOptions`."""

    direction: ArrayLike
    cell: float
    range: float
    contact: float
    motion: Motion
    carry: Literal["fixed", "moving"]
    poses_as_given: bool
    projections: int
    cone: float
    exact: bool
    forward: ArrayLike
    require: float
    backend: Literal["cpu", "gpu", "auto"]
    unit_name: str


class Area(Result):
    """Projected areas with a gap of at most the range, the contact distance, and zero."""

    near: float
    contact: float
    penetration: float


class Balance(Result):
    """Each side's share of the load: at its peak, and under a motion summed over time."""

    left: float
    right: float
    left_over_time: float | None
    right_over_time: float | None


class Contact(Result):
    """A connected region whose gap is at most the contact distance. `t` is the time of its worst moment."""

    gap: float
    area: float
    at: list[float]
    direction: list[float]
    t: float | None
    load: float
    share: float
    time_share: float | None


class Gap(Result):
    """How much room there is, under the keys of `relief gap`. In a notebook it shows its map.

    Arrays and the picture are made when first asked for. A pickled copy keeps the keys and the arrays made until then.

    Attributes:
        min_gap: The least gap along the direction, at `min_at`. None if the parts never face each other.
        closest: The least distance in any direction, at `closest_at`; negative where they intersect.
        met: Whether `require` is kept, if it was given.
        contacts: Every contact, the deepest first.
        worst_t: The time of `closest`, under a motion.
    """

    _parts: ClassVar = {"area": Area, "balance": Balance, "contacts": Contact, "seconds": Seconds}
    direction: list[float]
    cell: float
    range: float
    contact: float
    forward: list[float]
    backend: str
    min_gap: float | None
    min_at: list[float] | None
    closest: float
    closest_at: list[float]
    intersecting: bool
    met: bool | None
    area: Area
    balance: Balance | None
    poses: int
    worst_t: float | None
    contacts: list[Contact]
    unit: str | None
    origin: list[float] | None
    seconds: Seconds

    def __init__(self, native: _core.Gap) -> None:
        super().__init__(native.keys())
        self._held: _core.Gap | None = native

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_held": None}

    @property
    def _native(self) -> _core.Gap:
        if self._held is None:
            raise RuntimeError("this Gap was pickled without its maps; ask for an array before pickling")
        return self._held

    @cached_property
    def _mesh(self) -> tuple[Floats, NDArray[np.int64]]:
        vertices, faces = self._native.mesh()
        return frozen(vertices), frozen(faces)

    @cached_property
    def _values(self) -> Floats:
        return frozen(self._native.vertices())

    @cached_property
    def _picture(self) -> Picture:
        return self._native.picture()

    @property
    def vertices(self) -> Floats:
        """The fixed part's vertices, in their order."""
        return self._mesh[0]

    @property
    def faces(self) -> NDArray[np.int64]:
        """The fixed part's faces."""
        return self._mesh[1]

    @property
    def gap(self) -> Floats:
        """Each vertex's gap; NaN beyond the range."""
        return self._values[:, 0]

    @property
    def load(self) -> Floats:
        """Each vertex's load at its peak: an index from 0 to 1, not a force."""
        return self._values[:, 1]

    @property
    def mean_load(self) -> Floats:
        """Each vertex's mean load over the motion's time."""
        return self._values[:, 2]

    @property
    def t(self) -> Floats:
        """The time of each vertex's least gap; NaN beyond the range."""
        return self._values[:, 3]

    @property
    def directions(self) -> Floats:
        """The direction in which each vertex's gap was found, (n, 3); NaN beyond the range."""
        return self._values[:, 4:]

    @cached_property
    def map(self) -> NDArray[np.float32]:
        """The gap in each cell, top row first, cropped to what is within the range; NaN beyond it."""
        return self._native.cells()

    @property
    def image(self) -> NDArray[np.uint8]:
        """The picture, as rows of RGBA from the top."""
        return self._picture[0]

    def _repr_png_(self) -> bytes:
        return self._picture[1]


def gap(
    fixed: Surface,
    moving: Surface,
    output: Paths | None = None,
    *,
    direction: ArrayLike | None = None,
    cell: float | None = None,
    range: float | None = None,
    contact: float | None = None,
    motion: Motion | None = None,
    carry: Literal["fixed", "moving"] = "moving",
    poses_as_given: bool = False,
    projections: int = 0,
    cone: float | None = None,
    exact: bool = False,
    forward: ArrayLike | None = None,
    require: float | None = None,
    backend: Literal["cpu", "gpu", "auto"] = "cpu",
    unit_name: str | None = None,
    **read: Unpack[ReadOptions],
) -> Gap:
    """Measure the room between two surfaces, everywhere, as `relief gap` does.

    Args:
        fixed: The part on which results are given: a path, (vertices, faces), a trimesh or a `Terrain`.
        moving: The other part.
        output: The fixed part with its values (.ply .glb), its picture (.png), the map (.npy), the contacts (.csv) or
            a report (.html).
        direction: From `fixed` toward `moving`. By default found from the surfaces.
        cell: The grid's pitch. This and the next two follow the parts' size by default: 0.1, 0.8, 0.1 for a jaw in mm.
        range: The gap up to which values are mapped.
        contact: The gap that counts as contact.
        motion: Keep each place's minimum through these poses: a file, the result of `articulate`, (n, 4, 4) matrices,
            (n, 8) rows of t, x, y, z, qx, qy, qz, qw, the same without t, (n, 3) shifts, or (times, poses).
        carry: Which part the motion moves.
        poses_as_given: Look at the motion's own poses only, and at nothing between them.
        projections: Also look along this many directions within `cone` degrees, by default 60.
        exact: A vertex takes its signed distance to the closest point instead.
        forward: The way to the front, which tells left from right.
        require: The result's `met` tells whether `closest` is at least this.
        backend: Where the maps are drawn.
        unit_name: The name of the unit in pictures and reports, such as "mm".
        read: `ReadOptions` for the files.
    """
    return Gap(_core.gap(arguments(locals(), "fixed", "moving")))


class Unresolved(Result):
    """A region that is still not clear: its worst place, how much farther that had to move, and what held it."""

    at: list[float]
    shortfall: float
    limit: str


class Adjusted(Result):
    """An adjusted part, under the keys of `relief adjust`. It can be given wherever a surface is wanted.

    Attributes:
        cleared: Whether the part is clear everywhere. If not, `unresolved` says where and why.
        before: The gap of the part as it was given.
        after: The gap of the adjusted part, which a notebook shows.
    """

    _parts: ClassVar = {"unresolved": Unresolved, "seconds": Seconds}
    cleared: bool
    rounds: int
    min_gap_before: float | None
    min_gap_after: float | None
    closest_before: float
    closest_after: float
    moved: int
    margin_moved: int
    max_move: float
    removed_volume: float
    unresolved: list[Unresolved]
    direction: list[float]
    cell: float
    range: float
    contact: float
    poses: int
    unit: str | None
    origin: list[float] | None
    seconds: Seconds
    before: Gap
    after: Gap

    @property
    def vertices(self) -> Floats:
        """The adjusted vertices, in their order. Those that did not move are the given ones, bit for bit."""
        return self.after.vertices

    @property
    def faces(self) -> NDArray[np.int64]:
        """The faces, as they were given."""
        return self.after.faces

    def _repr_png_(self) -> bytes:
        return self.after._repr_png_()


def adjust(
    part: Surface,
    opposing: Surface,
    output: Paths | None = None,
    *,
    clearance: float | None = None,
    blend: float | None = None,
    max_move: float | None = None,
    max_load: float | None = None,
    min_thickness: float | None = None,
    within: ArrayLike | None = None,
    lattice: int | None = None,
    **options: Unpack[GapOptions],
) -> Adjusted:
    """Move a part's surface back until it clears another, as `relief adjust` does. Check the result's `cleared`.

    Args:
        part: The part to change.
        opposing: The part to clear. A motion carries it, unless `carry="fixed"`.
        output: The adjusted mesh (.stl .ply .obj .glb), its picture (.png), its contacts (.csv) or a report (.html).
        clearance: The gap to leave.
        blend: How far the change fades out.
        max_move: The farthest that a vertex may move.
        max_load: Go on until no region carries more load than this, from 0 to 1.
        min_thickness: How much has to stay between the surface and the underside.
        within: x, y, z and radius of the sphere in which vertices may move.
        lattice: Deform through a Bézier lattice with this many control points on each side.
        options: The arguments of `gap`.
    """
    keys, before, after = _core.adjust(arguments(locals(), "part", "opposing"))
    result = Adjusted(keys)
    result.before, result.after = Gap(before), Gap(after)
    return result


class Articulated(Result):
    """A jaw's motion, under the keys of `relief articulate`. It can be given wherever a motion is wanted.

    Attributes:
        motion: The lower jaw's poses as (n, 8) rows of t, x, y, z, qx, qy, qz, qw.
    """

    poses: int
    hinge: list[float]
    forward: list[float]
    direction: list[float]
    distance: float
    rest_gap: float
    max_opening: float
    motion: Floats


def articulate(
    upper: Surface,
    lower: Surface,
    output: Paths | None = None,
    *,
    movement: Literal["protrusion", "left", "right", "chew", "all"] = "all",
    distance: float | None = None,
    condylar: float | None = None,
    bennett: float | None = None,
    side_shift: float | None = None,
    hinge: ArrayLike | None = None,
    width: float | None = None,
    forward: ArrayLike | None = None,
    direction: ArrayLike | None = None,
    loops: int | None = None,
    **read: Unpack[ReadOptions],
) -> Articulated:
    """Move the lower jaw as its teeth guide it, as `relief articulate` does.

    Args:
        upper: The upper jaw, in occlusion with the lower.
        lower: The lower jaw.
        output: A motion file (.csv).
        movement: What the jaw does.
        distance: How far the incisors go; by default 3 mm.
        condylar: The condylar inclination; by default 35 degrees.
        bennett: The Bennett angle; by default 10 degrees.
        side_shift: The immediate side shift; by default none.
        hinge: The point midway between the condyles; by default placed by an average-value triangle.
        width: The distance between the condyles; by default 110 mm.
        forward: The way to the front; by default found from the arch.
        direction: The way from the upper jaw to the lower; by default found from the surfaces.
        loops: How many chewing loops there are.
        read: `ReadOptions` for the files.
    """
    keys, motion = _core.articulate(arguments(locals(), "upper", "lower"))
    result = Articulated(keys)
    result.motion = motion
    return result
