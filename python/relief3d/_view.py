"""What can I see?"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _types
from ._inputs import Paths, Surface
from ._results import Picture
from ._types import ViewOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Rendered(_types.Rendered):
    """A view, under the keys of `relief render`. It is drawn when first asked for, and a notebook shows it."""

    def __init__(self, keys: dict[str, Any], native: _core.View) -> None:
        super().__init__(keys)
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
    """Surfaces in a sphere tree, ready to be culled and drawn from one position after another. Threads may share it.

    Args:
        surfaces: Paths of meshes, height grids, point clouds or scenes, (vertices, faces), trimeshes or `Terrain`s.
        options: `PaintOptions` for terrain that has no colours of its own, and `ReadOptions`.
    """

    def __init__(self, *surfaces: Surface, **options: Unpack[_types.PaintOptions]) -> None:
        self._native = _core.Renderer({"inputs": surfaces, "options": options})

    def render(
        self,
        eye: ArrayLike | None = None,
        at: ArrayLike | None = None,
        output: Paths | None = None,
        **options: Unpack[ViewOptions],
    ) -> Rendered:
        """Look from `eye` toward `at`; by default at everything. `output` takes the picture (.png) or depths (.npy)."""
        return Rendered(*self._native.look(locals()))

    def cull(self, eye: ArrayLike, at: ArrayLike, **options: Unpack[ViewOptions]) -> NDArray[np.int64]:
        """The sorted indices of the faces that may be in view, counted through the surfaces in their order.

        Hidden faces are among them. None in view is missing, unless `max_triangles` or `min_pixels` is given.
        """
        return self._native.look({"min_pixels": 0} | locals())[1].faces()

    def __len__(self) -> int:
        """The number of triangles."""
        return self._native.triangles()

    def __repr__(self) -> str:
        return f"<Renderer of {len(self)} triangles>"


def render(*surfaces: Surface, **options: Unpack[_types.RenderOptions]) -> Rendered:
    """Draw surfaces from one position, as `relief render` does. For several views, keep a `Renderer`.

    Args:
        surfaces: What to draw, as for `Renderer`.
        options: `RenderOptions`: the `eye`, what it looks `at`, the `output`, `ViewOptions` and `PaintOptions`.
    """
    return Rendered(*_core.run("render", {"inputs": surfaces, "options": options}))
