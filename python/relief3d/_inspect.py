"""How do scans fit, how do they differ, and how thick is a wall?"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _types
from ._errors import Error
from ._gap import Gap
from ._held import Held
from ._inputs import Floats
from ._results import frozen


class _Shown(Held[_core.Shown]):
    """A result with a surface."""

    @property
    def vertices(self) -> Floats:
        """The surface's given vertices in their order, then any that were added to show a map."""
        return self._mesh[0]

    @property
    def faces(self) -> NDArray[np.int64]:
        """Its faces, of which a cloud has none."""
        return self._mesh[1]

    def _repr_png_(self) -> bytes | None:
        return self._picture[1] if self.get("fitted", True) else None


class Aligned(_Shown, _types.Aligned):
    """A fit, under the keys of `relief align`. It is the moved shape, and can be given wherever one is wanted."""


class Deviation(_Shown, _types.Deviation):
    """A comparison, under the keys of `relief compare`. Its surface is the reference, and a notebook shows its map."""

    @cached_property
    def deviation(self) -> Floats:
        """Each vertex's deviation, positive where the other surface stands proud; NaN where it is not covered."""
        return frozen(self._native.values())


class WallThickness(_Shown, _types.WallThickness):
    """A part's walls, under the keys of `relief thickness`. A notebook shows its map."""

    @cached_property
    def thickness(self) -> Floats:
        """The thickness behind each vertex; NaN where no ray counts."""
        return frozen(self._native.values())


class Occluded(_types.Occluded):
    """A bite, under the keys of `relief occlude`. It is the moved lower jaw, and can be given wherever one is wanted.

    Attributes:
        gap: The gap from the upper jaw to that, which a notebook shows; None if the jaws do not fit.
    """

    def __init__(
        self, keys: dict[str, Any], lower: tuple[Floats, NDArray[np.int64]], gap: tuple[Any, Any] | None
    ) -> None:
        super().__init__(keys)
        self._lower = lower
        self.gap = Gap(*gap) if gap else None

    @property
    def vertices(self) -> Floats:
        """The lower jaw's vertices in occlusion, in their order."""
        if not self.fitted:
            raise Error(f"the jaws did not fit, so there is no result: {self.reason}")
        return frozen(self._lower[0])

    @property
    def faces(self) -> NDArray[np.int64]:
        """Its faces."""
        return frozen(self._lower[1])

    def _repr_png_(self) -> bytes | None:
        return self.gap._repr_png_() if self.gap else None
