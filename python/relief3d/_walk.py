"""What do I hit?"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import Error
from ._inputs import Floats, Path, Paths, ReadOptions, Surface, arguments, floats, rows
from ._results import Result, Seconds

if TYPE_CHECKING:
    from typing_extensions import Unpack


class BodyOptions(TypedDict, total=False):
    """A character's size and abilities. A scene file may have defaults of its own.

    Attributes:
        radius: The capsule's radius; by default 0.3.
        height: Its height; by default 1.8.
        step: The tallest ledge that it climbs; by default 0.4.
        slope: The steepest slope that it climbs; by default 45 degrees.
        jump: How high it jumps; by default 1.
        gravity: The acceleration of its fall; by default 9.81.
    """

    radius: float
    height: float
    step: float
    slope: float
    jump: float
    gravity: float


class _WalkOptions(BodyOptions, ReadOptions, total=False):
    pass


class World:
    """What there is to run into. It never changes, so characters and threads may share it.

    Args:
        scene: A scene file, or any surface: a path, (vertices, faces), a trimesh or a `Terrain`.
        read: `ReadOptions` for a mesh or a grid.
    """

    def __init__(self, scene: Surface, **read: Unpack[ReadOptions]) -> None:
        self._native = _core.World(arguments(locals(), "scene"))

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
        self._native = _core.Character(world._native, arguments({"start": start, "options": options}))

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
        self._native.step({"velocity": velocity, "dt": dt, "jump": bool(jump)})

    def walk(self, moves: ArrayLike) -> Floats:
        """Take a step for each row of dt, vx, vy, jump, and return a row of t, x, y, z, grounded after each."""
        return self._native.walk(rows(moves, "moves", 4))

    def __repr__(self) -> str:
        return f"<Character at {self.feet.round(3).tolist()}>"


class Walked(Result):
    """How a walk went, under the keys of `relief walk`.

    Attributes:
        track: For one character, rows of t, x, y, z, grounded. For a crowd, each one's number and last such place.
    """

    _parts: ClassVar = {"seconds": Seconds}
    characters: int
    steps: int
    tests_per_step: float | None
    hash: str
    position: list[float] | None
    grounded: bool | None
    distance: float | None
    building: str | None
    area: str | None
    unit: str | None
    origin: list[float] | None
    seconds: Seconds
    track: Floats


def walk(
    scene: Path,
    output: Paths | None = None,
    *,
    moves: Path | None = None,
    start: ArrayLike | None = None,
    crowd: int | None = None,
    ticks: int | None = None,
    seed: int | None = None,
    speed: float | None = None,
    eye: ArrayLike | None = None,
    at: ArrayLike | None = None,
    **options: Unpack[_WalkOptions],
) -> Walked:
    """Move a character or a crowd through a file's scene, as `relief walk` does. For arrays, use a `Character`.

    Args:
        scene: A scene file, a mesh or a height grid.
        output: The track (.csv) or a picture (.png).
        moves: A table of dt, vx, vy, jump.
        start: Where the feet start; by default the first spawn.
        crowd: Let this many characters wander instead.
        ticks: For this many steps of 1/60 s; by default 600.
        seed: Chooses where they start and when they turn.
        speed: How fast they walk; by default 1.5.
        eye: Take the picture from here instead of from above.
        at: What the eye looks at.
        options: `BodyOptions` and `ReadOptions`.
    """
    keys, track = _core.walk(arguments(locals(), "scene"))
    result = Walked(keys)
    result.track = track
    return result
