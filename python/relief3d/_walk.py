"""What do I hit?"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _types
from ._errors import Error
from ._inputs import Floats, Surface, floats, rows
from ._types import BodyOptions, ReadOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class World:
    """What there is to run into. It never changes, so characters and threads may share it.

    Its movers stand as at time 0. Each `Character` meets them as they are at its own `time`.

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


def _native(world: World) -> _core.World:
    if not isinstance(world, World):
        raise TypeError(f"world must be a relief3d.World, not {type(world).__name__}")
    return world._native


class NavMesh:
    """Where a body can walk in a world, by ramps, stairs and doors. Movers count as not there.

    Args:
        world: What it is made of.
        low: The least corner of the region that it covers; by default the world's.
        high: The greatest corner.
        options: `BodyOptions`.
    """

    def __init__(
        self, world: World, low: ArrayLike | None = None, high: ArrayLike | None = None, **options: Unpack[BodyOptions]
    ) -> None:
        self._native = _core.NavMesh(_native(world), {"low": low, "high": high, "options": options})

    def path(self, start: ArrayLike, goal: ArrayLike) -> Floats | None:
        """The corners of a nearly shortest way, (n, 3) with its two ends; None if there is no way."""
        corners = self._native.path({"start": start, "goal": goal})
        return corners if len(corners) else None

    @property
    def mesh(self) -> tuple[Floats, NDArray[np.int64]]:
        """Its vertices and triangles, to be drawn."""
        vertices = self._native.corners()
        firsts = np.arange(0, len(vertices), 4, dtype=np.int64)
        return vertices, (firsts[:, None] + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3)


class Impact(NamedTuple):
    """Something that a character ran into, or that ran into it: where, the normal toward it, and their closing speed."""

    point: Floats
    normal: Floats
    speed: float


class Character:
    """A capsule that walks, climbs steps, slides along walls and never passes through anything, at any speed.

    It rides the movers that it stands on, and is pushed by those that run into it.

    Args:
        world: Where it lives.
        start: Its feet; by default the first spawn. A start inside something is pushed clear.
        options: `BodyOptions`.
    """

    def __init__(self, world: World, start: ArrayLike | None = None, **options: Unpack[BodyOptions]) -> None:
        self._native = _core.Character(_native(world), {"start": start, "options": options})

    @property
    def feet(self) -> Floats:
        """The capsule's lowest point."""
        return np.array(self._native.stance()[0])

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self._native.stance()[1]

    @property
    def height(self) -> float:
        """How tall it is now."""
        return self._native.stance()[2]

    @property
    def time(self) -> float:
        """The sum of its steps' `dt`, which places the movers."""
        return self._native.stance()[3]

    @property
    def crushed(self) -> bool:
        """Whether it is inside something, with no room on its own side."""
        return self._native.report()[0]

    @property
    def ground_normal(self) -> Floats | None:
        """The unit normal of the surface that it stands on, which on stairs is the treads'."""
        ground = self._native.report()[1]
        return None if ground is None else np.array(ground[0])

    @property
    def ground_velocity(self) -> Floats | None:
        """How fast the surface that it stands on moves."""
        ground = self._native.report()[1]
        return None if ground is None else np.array(ground[1])

    @property
    def impacts(self) -> list[Impact]:
        """What it met during its last step."""
        return [Impact(np.array(point), np.array(normal), speed) for point, normal, speed in self._native.report()[2]]

    def set_height(self, height: float) -> bool:
        """Crouch or stand up. If there is no room to grow so tall, it stays as it is and the answer is False."""
        return self._native.set_height(height)

    def step(self, velocity: ArrayLike, dt: float, jump: bool = False, rise: float | None = None) -> None:
        """Move for `dt` seconds at the wanted `velocity` along x and y, and jump if it is on the ground.

        With `rise` it moves freely, as on a ladder, in water or in flight: upward at that speed, and without gravity.
        """
        self._native.step(velocity, dt, bool(jump), rise)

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
