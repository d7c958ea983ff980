"""A surveyor's results: a classified cloud, contours and volumes."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import _core, _types
from ._held import Pictured
from ._inputs import Floats
from ._results import frozen


class Classified(Pictured[_core.Mapped], _types.Classified):
    """A classified cloud, under the keys of `relief classify`. A notebook shows its map."""

    @cached_property
    def _cloud(self) -> tuple[Floats, NDArray[np.uint8]]:
        points, classes = self._native.cloud()
        return frozen(points), frozen(classes)

    @property
    def classes(self) -> NDArray[np.uint8]:
        """Each point's LAS class, in the input's order."""
        return self._cloud[1]

    @property
    def ground_points(self) -> Floats:
        """The points of class 2, as rows of x, y, z."""
        return self._cloud[0].compress(self.classes == 2, axis=0)


class Contours(Pictured[_core.Mapped], _types.Contours):
    """A terrain's contours, under the keys of `relief contours`. A notebook shows their map."""

    @cached_property
    def paths(self) -> list[Floats]:
        """Each line as rows of x, y, z, from the lowest up. A closed one ends with its first point."""
        return [frozen(line) for line in self._native.lines()]


class Volumes(Pictured[_core.Mapped], _types.Volumes):
    """Cut and fill, under the keys of `relief volume`. A notebook shows their map."""
