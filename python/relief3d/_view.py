"""What can I see?"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._inputs import Paths, ReadOptions, Surface, arguments, surface
from ._results import Picture, Result, Seconds

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ViewOptions(TypedDict, total=False):
    """A picture's shape, and how much goes into it.

    Attributes:
        fov: Degrees from the bottom of the picture to the top; by default 50.
        size: Width and height in pixels; by default 1280 by 720.
        far: Leave out what lies deeper than this along the view axis.
        wireframe: Draw only the edges of triangles.
        max_triangles: Draw at most this many, evenly spread.
        min_pixels: Draw a group of triangles that is less than this many pixels across as one speck; by default 1.
        cull: False hands every triangle to the rasteriser.
        transparent: Leave the background transparent.
    """

    fov: float
    size: Sequence[int]
    far: float
    wireframe: bool
    max_triangles: int
    min_pixels: float
    cull: bool
    transparent: bool


class _RenderOptions(ViewOptions, ReadOptions, total=False):
    gradient: str
    water_gradient: str
    sea_level: float


class Rendered(Result):
    """A view, under the keys of `relief render`. It is drawn when first asked for, and a notebook shows it."""

    _parts: ClassVar = {"seconds": Seconds}
    triangles: int
    triangles_drawn: int
    eye: list[float]
    at: list[float]
    unit: str | None
    origin: list[float] | None
    seconds: Seconds

    def __init__(self, native: _core.View) -> None:
        super().__init__(native.keys())
        self._native = native

    @cached_property
    def _picture(self) -> Picture:
        return self._native.picture()

    @property
    def image(self) -> NDArray[np.uint8]:
        """The picture, as rows of RGBA from the top."""
        return self._picture[0]

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """The distance along the view axis at each pixel's centre, top row first; NaN for sky."""
        return self._native.depths()

    def _repr_png_(self) -> bytes:
        return self._picture[1]


class Renderer:
    """Surfaces in a sphere tree, ready to be culled and drawn from one place after another. Threads may share it.

    Args:
        surfaces: Paths of meshes, height grids, point clouds or scenes, (vertices, faces), trimeshes or `Terrain`s.
        gradient: The colours of terrain that has none of its own, as for `scan`.
        water_gradient: The same for what lies under water.
        sea_level: A triangle of such terrain whose centroid is lower is water.
        read: `ReadOptions` for the files.
    """

    def __init__(
        self,
        *surfaces: Surface,
        gradient: str | None = None,
        water_gradient: str | None = None,
        sea_level: float | None = None,
        **read: Unpack[ReadOptions],
    ) -> None:
        given = arguments(locals())
        given["surfaces"] = [surface(one, f"surface {number}") for number, one in enumerate(surfaces, 1)]
        self._native = _core.Renderer(given)

    def render(
        self,
        eye: ArrayLike | None = None,
        at: ArrayLike | None = None,
        output: Paths | None = None,
        **options: Unpack[ViewOptions],
    ) -> Rendered:
        """Look from `eye` toward `at`; by default at everything. `output` takes the picture (.png) or depths (.npy)."""
        return Rendered(self._native.look(arguments(locals())))

    def cull(self, eye: ArrayLike, at: ArrayLike, **options: Unpack[ViewOptions]) -> NDArray[np.int64]:
        """The sorted indices of the faces that may be in view, counted through the surfaces in their order.

        Hidden faces are among them. None in view is missing, unless `max_triangles` or `min_pixels` is given.
        """
        return self._native.look({"min_pixels": 0} | arguments(locals())).faces()

    def __len__(self) -> int:
        """The number of triangles."""
        return self._native.triangles()

    def __repr__(self) -> str:
        return f"<Renderer of {len(self)} triangles>"


def render(
    *surfaces: Surface,
    eye: ArrayLike | None = None,
    at: ArrayLike | None = None,
    output: Paths | None = None,
    **options: Unpack[_RenderOptions],
) -> Rendered:
    """Draw surfaces from one place, as `relief render` does. For several views, keep a `Renderer`.

    Args:
        surfaces: What to draw, as for `Renderer`.
        eye: Where the eye is. By default south-west of the surfaces and above them.
        at: What it looks at. By default their middle.
        output: The picture (.png) or its depths (.npy).
        options: `ViewOptions`, and the arguments of `Renderer`.
    """
    given = dict(options)
    view = {name: given.pop(name) for name in ViewOptions.__annotations__ if name in given}
    return Renderer(*surfaces, **given).render(eye, at, output, **view)  # type: ignore[arg-type]
