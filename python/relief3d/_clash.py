"""Which parts of an assembly collide?"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _types
from ._errors import Error
from ._held import Pictured
from ._inputs import Floats, JointColumns, Joints, Parts, floats
from ._results import frozen

if TYPE_CHECKING:
    from typing_extensions import TypeIs, Unpack


class Clashes(Pictured[_core.Clashed], _types.Clashes):
    """The pairs of an assembly, under the keys of `relief clash`. A notebook shows their worst moment."""


class Assembly:
    """Parts and joints that are prepared once, and then asked about many positions. Threads may share it.

    A position has a value for each of `joints`, in radians and metres. It is the last axis of an array, whose other
    axes the answer has too, or a dictionary or data frame by name, where a joint that is left out is 0.

    Args:
        inputs: What `clash` takes: paths of assemblies, parts and robots, or a dictionary of named surfaces.
        range: How far `closest` and `check` look. By default about a fiftieth of the size of the median part.
        require: The distance that every pair has to keep. Without one, no pair may intersect.
        ignore: Pairs of names to leave out, or "joined" for all that share a joint.
        options: `ReadOptions`.

    Attributes:
        parts: The names of the parts.
        joints: The names of the joints that follow no other, in the file's order.
        limits: Their least and greatest values, as an (n, 2) array; infinite for those that have none.
    """

    def __init__(
        self,
        inputs: Parts | Iterable[Parts],
        *,
        range: float | None = None,
        require: float | None = None,
        ignore: str | Iterable[str | Sequence[str]] | None = None,
        **options: Unpack[_types.ReadOptions],
    ) -> None:
        self._native = _core.Assembly(locals())
        joints = self._native.joints()
        self.parts = self._native.parts()
        self.joints = [name for name, _ in joints]
        self.limits: Floats = frozen(np.array([limits for _, limits in joints], float).reshape(-1, 2))

    def is_clear(self, position: ArrayLike | Mapping[str, ArrayLike]) -> Any:
        """Whether every pair keeps the required distance there. This is the quickest question."""
        rows, shape = self._rows(position)
        return self._native.is_clear(rows, 1).reshape(shape)[()]

    def is_clear_between(
        self, start: ArrayLike | Mapping[str, ArrayLike], end: ArrayLike | Mapping[str, ArrayLike]
    ) -> Any:
        """The same all the way from one position to another, as every joint moves evenly. Nothing between is missed."""
        ends = np.concatenate(np.broadcast_arrays(self._array(start), self._array(end)), axis=-1)
        rows = np.ascontiguousarray(ends).reshape(int(np.prod(ends.shape[:-1])), ends.shape[-1])
        return self._native.is_clear(rows, 2).reshape(ends.shape[:-1])[()]

    def closest(self, position: ArrayLike | Mapping[str, ArrayLike]) -> Any:
        """The least distance of any pair there, or minus the greatest depth. It is infinite beyond the range."""
        rows, shape = self._rows(position)
        return self._native.closest(rows).reshape(shape)[()]

    def poses(self, position: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        """For each of `parts`, the 4 x 4 matrix that takes it from where it is with every joint at 0 to there."""
        rows, shape = self._rows(position)
        rest = self._native.poses(np.zeros((1, len(self.joints))))
        return (self._native.poses(rows) @ np.linalg.inv(rest)).reshape(*shape, len(self.parts), 4, 4)

    def check(self, joints: Joints | ArrayLike | None = None) -> Clashes:
        """What `clash` gives at one position or along a motion: a table, or an array with a row for each second."""
        if _is_by_name(joints):
            if "t" in self.joints:
                joints = JointColumns(joints)
        elif not (joints is None or isinstance(joints, str | os.PathLike)):
            joints = JointColumns(zip(self.joints, self._rows(joints)[0].T, strict=True))
        return Clashes(*self._native.check({"joints": joints}))

    def _array(self, position: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        if _is_by_name(position):
            for name in set(position.keys()) - set(self.joints):
                raise Error(f"there is no free joint called {name!r}; they are {', '.join(self.joints)}")
            columns = np.broadcast_arrays(*(floats(position.get(name, 0), name) for name in self.joints))
            position = np.stack(columns, axis=-1) if columns else []
        array = floats(position, "a position")
        if array.shape[-1:] != (len(self.joints),) or not np.isfinite(array).all():
            raise Error(f"a position must have a finite value for each of the {len(self.joints)} joints")
        return array

    def _rows(self, position: ArrayLike | Mapping[str, ArrayLike]) -> tuple[Floats, tuple[int, ...]]:
        array = self._array(position)
        return array.reshape(int(np.prod(array.shape[:-1])), len(self.joints)), array.shape[:-1]

    def __repr__(self) -> str:
        return f"<Assembly of {len(self.parts)} parts and {len(self.joints)} joints>"


def _is_by_name(values: Any) -> TypeIs[Mapping[str, ArrayLike]]:
    """Whether it is a dictionary, or a data frame or a series with names for labels."""
    labels = values.keys() if hasattr(values, "keys") else ()
    return isinstance(values, Mapping) or any(isinstance(label, str) for label in labels)
