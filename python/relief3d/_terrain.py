"""Where is the ground?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._inputs import Floats, Path, Paths, ReadOptions, Surface, arguments, existing, is_path, places, rows
from ._results import Bounds, Result, Seconds, frozen

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ThinningOptions(ReadOptions, total=False):
    """The arguments of `Terrain`, for functions that make one, and the `ReadOptions`."""

    spacing: float
    flat_spacing: float
    flat_tolerance: float
    max_edge: float
    sea_level: float
    min_height: float


class Terrain:
    """A 2.5D Delaunay mesh that grows as points arrive and can be asked for heights at any time.

    Of points with equal x and y the first stays. The same kept points give the same triangles in any order. Threads may
    share a terrain. In a notebook it shows its map.

    Args:
        spacing: Drop a point whose nearest kept point, in 3D, is this close or closer.
        flat_spacing: Also drop it if the nearest is this close and the ground there is flat.
        flat_tolerance: Ground is flat where a point is at most this far above or below the mesh so far.
        max_edge: Leave out triangles with a longer edge in plan, so that gaps in the data stay gaps.
        sea_level: A triangle whose centroid is lower is water.
        min_height: Raise lower points to this height.

    >>> terrain = Terrain()
    >>> terrain.insert([[0, 0, 1], [4, 0, 1], [0, 4, 5]])
    3
    >>> terrain.height([[1, 2], [9, 9]])
    array([ 3., nan])
    """

    def __init__(
        self,
        spacing: float = 0,
        *,
        flat_spacing: float | None = None,
        flat_tolerance: float | None = None,
        max_edge: float | None = None,
        sea_level: float = 0,
        min_height: float | None = None,
    ) -> None:
        self._native = _core.Terrain(arguments(locals()))
        self._arrays: tuple[Floats, NDArray[np.int64]] | None = None

    def insert(self, points: ArrayLike | Path, **read: Unpack[ReadOptions]) -> int:
        """Offer points in order, and return how many were kept.

        `points` is one x, y, z, an (n, 3) array, or a file of points, which is read in chunks. An array with a value
        that is not finite is refused whole. After Ctrl-C the points taken until then stay.
        """
        if is_path(points):
            return self._native.insert_file(arguments({"path": points, "read": read}))
        if read:
            raise TypeError(f"{next(iter(read))} applies to a file, not to an array")
        cloud: Any = getattr(points, "xyz", getattr(points, "vertices", points))
        return self._native.insert(rows(cloud, "points", 3))

    def height(self, xy: ArrayLike) -> Floats:
        """The heights at an array of shape (..., 2), with the shape (...). NaN where there is no ground."""
        flat, shape = places(xy)
        return self._native.heights(flat).reshape(shape)[()]

    def normal(self, xy: ArrayLike) -> Floats:
        """The upward unit normals at an array of shape (..., 2), with the shape (..., 3). NaN without ground."""
        flat, shape = places(xy)
        return self._native.normals(flat).reshape(*shape, 3)

    def _mesh(self) -> tuple[Floats, NDArray[np.int64]]:
        if self._arrays is None or len(self._arrays[0]) != len(self):
            vertices, faces = self._native.mesh()
            self._arrays = frozen(vertices), frozen(faces)
        return self._arrays

    @property
    def vertices(self) -> Floats:
        """The kept points in their order, (n, 3)."""
        return self._mesh()[0]

    @property
    def triangles(self) -> NDArray[np.int64]:
        """Each triangle's indices into `vertices`, (m, 3), counter-clockwise from above."""
        return self._mesh()[1]

    @property
    def faces(self) -> NDArray[np.int64]:
        """The `triangles`, under the name that mesh libraries use."""
        return self.triangles

    @property
    def bounds(self) -> Bounds | None:
        """The box around the vertices, if there are any."""
        bounds = self._native.facts()[1]
        return Bounds(bounds) if bounds else None

    @property
    def unit(self) -> str | None:
        """`m`, `ft` or `us-ft`, if a file said so."""
        return self._native.facts()[2].get("unit")

    @property
    def origin(self) -> list[float] | None:
        """The longitude and latitude of x = 0, y = 0, if a file was in degrees."""
        return self._native.facts()[2].get("origin")

    def save(
        self,
        output: Paths,
        *,
        cell: float | None = None,
        pixels: int | None = None,
        gradient: str | None = None,
        water_gradient: str | None = None,
        up: Literal["y", "z"] = "z",
    ) -> None:
        """Write a mesh (.ply .obj .stl .glb), a map (.png) or a height grid (.tif .asc), with the options of `scan`."""
        self._native.save(arguments(locals()))

    def image(
        self, *, pixels: int | None = None, gradient: str | None = None, water_gradient: str | None = None
    ) -> NDArray[np.uint8]:
        """The shaded map, as rows of RGBA from the top."""
        return self._native.picture(arguments(locals()))[0]

    def _repr_png_(self) -> bytes | None:
        return self._native.picture({"pixels": 800})[1] if len(self.triangles) else None

    def __len__(self) -> int:
        """The number of vertices."""
        return self._native.facts()[0]

    def __repr__(self) -> str:
        return f"<Terrain of {len(self)} vertices>"


class Scan(Result):
    """A finished scan: the records `read` and `skipped`, the points `kept`, and the `terrain` itself."""

    _parts: ClassVar = {"bounds": Bounds, "seconds": Seconds}
    read: int
    skipped: int
    kept: int
    triangles: int
    bounds: Bounds
    unit: str | None
    origin: list[float] | None
    seconds: Seconds
    terrain: Terrain

    def _repr_png_(self) -> bytes | None:
        return self.terrain._repr_png_()


def scan(
    inputs: Paths,
    output: Paths | None = None,
    *,
    cell: float | None = None,
    pixels: int | None = None,
    gradient: str | None = None,
    water_gradient: str | None = None,
    **options: Unpack[ThinningOptions],
) -> Scan:
    """Mesh files of points into a terrain, as `relief scan` does. Memory follows the points that are kept.

    Args:
        inputs: LAS, LAZ, COPC, PLY, PCD, tables or range logs, taken in this order.
        output: Meshes (.ply .obj .stl .glb), a map (.png) or height grids (.tif .asc).
        cell: The pitch of a height grid. By default near the points' mean spacing.
        pixels: The pixels along a map's longer side.
        gradient: The ground's colours from steep to level, placed by the normal's z: "0.5:807468,1:6a9a50".
        water_gradient: The same for what lies under water.
        options: The arguments of `Terrain`, and `ReadOptions` such as `classes=2`.
    """
    keys, native = _core.scan(arguments(locals()))
    result = Scan(keys)
    result.terrain = Terrain()
    result.terrain._native = native
    return result


def height(
    terrain: Surface,
    xy: ArrayLike | Path,
    *,
    interpolate: Literal["bilinear", "triangle"] = "bilinear",
    **options: Unpack[ThinningOptions],
) -> Floats:
    """The height of the ground at each place, as `relief height` gives it. NaN where there is none.

    Args:
        terrain: A mesh, of which the highest face counts, or a file with a mesh, a point cloud or a height grid.
        xy: An array of shape (..., 2) in the terrain's coordinates, or a table's file if the terrain is a file too.
        interpolate: How a grid is read between its samples.
        options: The arguments of `Terrain` for a point cloud, and `ReadOptions`.
    """
    given = {"terrain": terrain, "interpolate": interpolate, "options": options}
    if is_path(xy):
        return _core.height(arguments(given | {"points": existing(xy)}, "terrain"))
    array: Any = xy
    if isinstance(terrain, Terrain) and not options:
        return terrain.height(array)
    flat, shape = places(array)
    return _core.height(arguments(given | {"points": flat}, "terrain")).reshape(shape)[()]
