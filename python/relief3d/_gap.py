"""How much room is left?"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _types
from ._held import Held
from ._inputs import Floats
from ._results import frozen


class Gap(Held[_core.Gap], _types.Gap):
    """How much room there is, under the keys of `relief gap`. In a notebook it shows its map.

    Arrays and the picture are made when first asked for. A pickled copy keeps the keys and the arrays made until then.
    """

    @cached_property
    def _values(self) -> Floats:
        return frozen(self._native.vertices())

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


class Adjusted(_types.Adjusted):
    """An adjusted part, under the keys of `relief adjust`. It can be given wherever a surface is wanted.

    Attributes:
        before: The gap of the part as it was given.
        after: The gap of the adjusted part, which a notebook shows.
    """

    def __init__(self, keys: dict[str, Any], before: tuple[Any, Any], after: tuple[Any, Any]) -> None:
        super().__init__(keys)
        self.before = Gap(*before)
        self.after = Gap(*after)

    @property
    def vertices(self) -> Floats:
        """The given vertices in their order, then the new ones. Those that did not move stay, bit for bit."""
        return self.after.vertices

    @property
    def faces(self) -> NDArray[np.int64]:
        """The faces as they were given, but for those that were split."""
        return self.after.faces

    def _repr_png_(self) -> bytes | None:
        return self.after._repr_png_()


class Articulated(_types.Articulated):
    """A jaw's motion, under the keys of `relief articulate`. It can be given wherever a motion is wanted.

    Attributes:
        motion: The lower jaw's poses as (n, 8) rows of t, x, y, z, qx, qy, qz, qw.
    """

    def __init__(self, keys: dict[str, Any], motion: Floats) -> None:
        super().__init__(keys)
        self.motion = motion
