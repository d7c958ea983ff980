"""A result that holds on to its native counterpart, from which arrays are made when they are first asked for."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Floats
from ._results import Picture, Result, frozen

Native = TypeVar("Native", bound="_core.Gap | _core.Shown | _core.Mapped | _core.Clashed")
Meshed = TypeVar("Meshed", bound="_core.Gap | _core.Shown")


class Pictured(Result, Generic[Native]):
    """A pickled copy keeps the keys and the arrays made until then."""

    def __init__(self, keys: dict[str, Any], native: Native) -> None:
        super().__init__(keys)
        self._held: Native | None = native

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_held": None}

    @property
    def _native(self) -> Native:
        if self._held is None:
            name = type(self).__name__
            raise RuntimeError(f"this {name} was pickled without its geometry; ask for an array before pickling")
        return self._held

    @cached_property
    def _picture(self) -> Picture:
        return self._native.picture()

    @property
    def image(self) -> NDArray[np.uint8]:
        """The picture, as rows of RGBA from the top."""
        return self._picture[0]

    def _repr_png_(self) -> bytes | None:
        return self._picture[1]


class Held(Pictured[Meshed]):
    """One that has a surface too."""

    @cached_property
    def _mesh(self) -> tuple[Floats, NDArray[np.int64]]:
        vertices, faces = self._native.mesh()
        return frozen(vertices), frozen(faces)
