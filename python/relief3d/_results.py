"""What the results of all jobs share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Picture = tuple[NDArray[np.uint8], bytes]


class Result(Mapping[str, Any]):
    """The keys that the program prints, as attributes and as items. Vectors are lists."""

    _parts: ClassVar[Mapping[str, type[Result]]] = {}

    def __init__(self, keys: Mapping[str, Any]) -> None:
        self._keys = {name: self._wrapped(name, value) for name, value in keys.items()}

    def _wrapped(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return self._parts.get(name, Result)(value)
        return [self._wrapped(name, item) for item in value] if isinstance(value, list) else value

    def to_dict(self) -> dict[str, Any]:
        """Plain dictionaries and lists, equal to the program's JSON."""
        return {name: _plain(value) for name, value in self._keys.items()}

    def __getitem__(self, name: str) -> Any:
        return self._keys[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._keys]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={_short(value)}' for name, value in self._keys.items())})"

    if not TYPE_CHECKING:  # So that type checkers know only the attributes that each result declares.

        def __getattr__(self, name):
            if name in self.__dict__.get("_keys", ()):
                return self._keys[name]
            declared = (key for kind in type(self).__mro__ for key in getattr(kind, "__annotations__", ()))
            if not name.startswith("_") and name in declared:
                return None
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_dict()
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _short(value: Any) -> str:
    if isinstance(value, list):
        return f"[{len(value)} items]" if len(value) > 4 else f"[{', '.join(map(_short, value))}]"
    if isinstance(value, float):
        return f"{value:.5g}" if abs(value) < 100 else f"{value:.3f}"
    return repr(value)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The array, read-only because it is handed out again."""
    array.flags.writeable = False
    return array
