"""Where is the ground?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs, _types
from ._inputs import Floats, Path, Paths, Surface, is_path, positions
from ._results import frozen
from ._types import Bounds, ReadOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Terrain:
    """A 2.5D Delaunay mesh that grows as points arrive and can be asked for heights at any time.

    Of points with equal x and y the first stays. The same kept points give the same triangles in any order. Threads may
    share a terrain. In a notebook it shows its map.

    Args:
        spacing: Drop a point whose nearest kept point, in 3D, is this close or closer.
        options: The other `ThinningOptions`.

    >>> terrain = Terrain()
    >>> terrain.insert([[0, 0, 1], [4, 0, 1], [0, 4, 5]])
    3
    >>> terrain.height([[1, 2], [9, 9]])
    array([ 3., nan])
    """

    def __init__(self, spacing: float = 0, **options: Unpack[_types.TerrainOptions]) -> None:
        self._native = _core.Terrain(locals())
        self._arrays: tuple[Floats, NDArray[np.int64]] | None = None

    def insert(self, points: ArrayLike | Path, **read: Unpack[ReadOptions]) -> int:
        """Offer points in order, and return how many were kept.

        `points` is one x, y, z, an (n, 3) array, or a file of points, which is read in chunks. An array with a value
        that is not finite is refused whole. After Ctrl-C the points taken until then stay.
        """
        if is_path(points):
            return self._native.insert_file({"path": points, "options": read})
        if read:
            raise TypeError(f"{next(iter(read))} applies to a file, not to an array")
        return self._native.insert(_inputs.points(points, "points"))

    def insert_breakline(self, line: ArrayLike, tolerance: float = 0.02) -> None:
        """Add an (n, 3) line whose segments become edges for good. Points and further lines may follow.

        Where it meets an earlier line, their heights must agree to `tolerance`. Otherwise that is an error, and the
        terrain keeps the line up to about that place.
        """
        self._arrays = None
        self._native.insert_breakline(_inputs.points(line, "line"), tolerance)

    def height(self, xy: ArrayLike) -> Floats:
        """The heights at an array of shape (..., 2), with the shape (...). NaN where there is no ground."""
        flat, shape = positions(xy)
        return self._native.heights(flat).reshape(shape)[()]

    def normal(self, xy: ArrayLike) -> Floats:
        """The upward unit normals at an array of shape (..., 2), with the shape (..., 3). NaN without ground."""
        flat, shape = positions(xy)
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

    def save(self, output: Paths, *, up: Literal["y", "z"] = "z", **options: Unpack[_types.ExportOptions]) -> None:
        """Write a mesh (.ply .obj .stl .glb .xml), a map (.png) or a height grid (.tif .asc), as `scan` does."""
        self._native.save(locals())

    def image(self, **options: Unpack[_types.ExportOptions]) -> NDArray[np.uint8]:
        """The shaded map, as rows of RGBA from the top, with the `pixels` and the gradients of `scan`."""
        return self._native.picture(locals())[0]

    def _repr_png_(self) -> bytes | None:
        return self._native.picture({"pixels": 800})[1] if len(self.triangles) else None

    def __len__(self) -> int:
        """The number of vertices."""
        return self._native.facts()[0]

    def __repr__(self) -> str:
        return f"<Terrain of {len(self)} vertices>"


class Scan(_types.Scan):
    """A finished scan, under the keys of `relief scan`, with the `terrain` itself."""

    def __init__(self, keys: dict[str, Any], native: _core.Terrain) -> None:
        super().__init__(keys)
        self.terrain = Terrain()
        self.terrain._native = native

    def _repr_png_(self) -> bytes | None:
        return self.terrain._repr_png_()


def height(terrain: Surface, xy: ArrayLike | Path, **options: Unpack[_types.HeightOptions]) -> Floats:
    """The height of the ground at each position, as `relief height` gives it. NaN where there is none.

    Args:
        terrain: A mesh, of which the highest face counts, or a file with a mesh, a point cloud or a height grid.
        xy: An array of shape (..., 2) in the terrain's coordinates, or a table's file.
        options: `HeightOptions`, such as `interpolate="triangle"`.
    """
    given: Any = xy
    if isinstance(terrain, Terrain) and not options and not is_path(xy):
        return terrain.height(given)
    given, shape = (xy, (-1,)) if is_path(xy) else positions(given)
    heights: Floats = _core.run("height", {"terrain": terrain, "points": given, "options": options})
    return heights.reshape(shape)[()]


def check_heights(
    terrain: Surface, points: ArrayLike | Path, **options: Unpack[_types.HeightOptions]
) -> _types.Heights:
    """Compare a terrain with points whose heights were measured on their own. This is `relief height --check`.

    Args:
        terrain: As for `height`.
        points: An (n, 3) array in the terrain's coordinates, or a table's file, which may also have their names.
        options: `HeightOptions`, such as the `output` for the table of residuals.
    """
    given: dict[str, Any] = {"terrain": terrain, "points": points, "check": True, "options": options}
    if not is_path(points):
        rows = _inputs.points(points, "points")
        given |= {"points": rows, "measured": rows[:, 2].tolist()}
    return _types.Heights(*_core.run("check", given))
