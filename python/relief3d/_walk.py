"""What do I hit?"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _types
from ._errors import Error
from ._inputs import Floats, Surface, floats, rows
from ._types import BodyOptions, ReadOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class World:
    """What there is to run into. It never changes, so characters and threads may share it.

    Args:
        scene: A scene file, or any surface: a path, (vertices, faces), a trimesh or a `Terrain`.
        options: `ReadOptions` for a mesh or a grid.
    """

    def __init__(self, scene: Surface, **options: Unpack[ReadOptions]) -> None:
        self._native = _core.World(locals())

    @property
    def spawns(self) -> Floats:
        """Where players' feet enter, (n, 3). If the scene names no place, an open one near the middle."""
        return self._native.spawns()

    def cast(self, origins: ArrayLike, directions: ArrayLike, reach: float = math.inf) -> Floats:
        """The distance along each ray to the first thing that it meets; NaN if there is none within `reach`.

        `origins` and `directions` have the shape (..., 3) and are broadcast together.
        """
        both = np.broadcast_arrays(floats(origins, "origins"), floats(directions, "directions"))
        shape = both[0].shape
        if shape[-1:] != (3,):
            raise Error(f"origins and directions must have the shape (..., 3), not {shape}")
        starts, ways = rows(both[0].reshape(-1, 3), "origins", 3), rows(both[1].reshape(-1, 3), "directions", 3)
        return self._native.cast(starts, ways, reach).reshape(shape[:-1])[()]


class Character:
    """A capsule that walks, climbs steps, slides along walls and never passes through anything, at any speed.

    Args:
        world: Where it lives.
        start: Its feet; by default the first spawn. A start inside something is pushed clear.
        options: `BodyOptions`.
    """

    def __init__(self, world: World, start: ArrayLike | None = None, **options: Unpack[BodyOptions]) -> None:
        if not isinstance(world, World):
            raise TypeError(f"world must be a relief3d.World, not {type(world).__name__}")
        self._native = _core.Character(world._native, {"start": start, "options": options})

    @property
    def feet(self) -> Floats:
        """The capsule's lowest point."""
        return np.array(self._native.stance()[0])

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self._native.stance()[1]

    def step(self, velocity: ArrayLike, dt: float, jump: bool = False) -> None:
        """Move for `dt` seconds at the wanted `velocity` along x and y, and jump if it is on the ground."""
        self._native.step(velocity, dt, bool(jump))

    def walk(self, moves: ArrayLike) -> Floats:
        """Take a step for each row of dt, vx, vy, jump, and return a row of t, x, y, z, grounded after each."""
        return self._native.walk(rows(moves, "moves", 4))

    def __repr__(self) -> str:
        return f"<Character at {self.feet.round(3).tolist()}>"


class Walked(_types.Walked):
    """How a walk went, under the keys of `relief walk`.

    Attributes:
        track: For one character, rows of t, x, y, z, grounded. For a crowd, each one's number and last such position.
    """

    def __init__(self, keys: dict[str, Any], track: Floats) -> None:
        super().__init__(keys)
        self.track = track
