"""Turns what users have into what the native module takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Error

Path: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "Path | Iterable[Path]"
Floats: TypeAlias = NDArray[np.float64]


class MeshLike(Protocol):
    """Anything with vertices and faces: a `trimesh.Trimesh`, a `Terrain`, an `Adjusted` part."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class HasMotion(Protocol):
    """The result of `articulate`."""

    @property
    def motion(self) -> Floats: ...


Surface: TypeAlias = "Path | MeshLike | tuple[ArrayLike, ArrayLike]"
Motion: TypeAlias = "Path | HasMotion | ArrayLike | tuple[ArrayLike, ArrayLike]"


class ReadOptions(TypedDict, total=False):
    """What a file cannot say for itself. Every function that reads files takes these keywords; arrays are not affected.

    Attributes:
        up: The up axis of meshes, PLY and PCD, read and written. glTF always has y up.
        scale: Multiplies lengths: one factor for all files, or one for each in turn.
        classes: Keep only these LAS classes, such as 2 for ground.
        keep_noise: Keep LAS points that are withheld or classed as noise.
        columns: A table's x, y and z columns, by heading or by number from 1.
        depth: A table's third column, or a grid's value, counts downward.
        decimal: The decimal mark of a table in which 1,234 could be either.
        lonlat: x and y are longitude and latitude.
        origin: The longitude and latitude at which x and y are zero once degrees have become metres.
        pixel_size: The distance between the pixels of a height image.
        heights: The heights of black and white in a height image.
        terrain_rgb: A height image is in the Terrain-RGB encoding.
    """

    up: Literal["y", "z"]
    scale: float | Sequence[float]
    classes: int | Iterable[int]
    keep_noise: bool
    columns: Sequence[str | int]
    depth: bool
    decimal: Literal["point", "comma"]
    lonlat: bool
    origin: Sequence[float]
    pixel_size: float
    heights: Sequence[float]
    terrain_rgb: bool


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


def existing(path: Path) -> str:
    """The path as text. Raises FileNotFoundError if nothing is there."""
    os.stat(path)
    return os.fspath(path)


def several(value: Any) -> list[Any]:
    """The items of a collection, or a lone value in a list."""
    return list(value) if isinstance(value, Iterable) and not is_path(value) else [value]


def floats(value: ArrayLike, name: str) -> Floats:
    """Contiguous float64 from any real dtype and stride. Masked values become NaN, and fields x, y, z columns."""
    try:
        array = np.asanyarray(value)
        if array.dtype.names:
            fields = {field.lower(): field for field in array.dtype.names}
            array = np.stack([array[fields[axis]] for axis in "xyz" if axis in fields], axis=-1)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its dtype is {array.dtype}")
        if isinstance(array, np.ma.MaskedArray):
            array = np.ma.filled(array.astype(np.float64), np.nan)
        return np.require(array, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of real numbers: {error}") from None


def rows(value: ArrayLike, name: str, width: int) -> Floats:
    """An (n, width) array of finite numbers, from that or from one row."""
    array = floats(value, name)
    if array.shape not in ((0,), (width,)) and (array.ndim != 2 or array.shape[1] != width):
        raise Error(f"{name} must have the shape (n, {width}), not {array.shape}")
    array = array.reshape(-1, width)
    if not np.isfinite(array).all():
        row = np.flatnonzero(~np.isfinite(array).all(axis=1))[0]
        raise Error(f"{name}[{row}] is {array[row].tolist()}, which is not finite; drop such rows first")
    return array


def places(xy: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """The (n, 2) places of an array whose last axis is x, y or x, y, z, and the shape of its other axes."""
    array = floats(xy, "xy")
    if array.shape == (0,):
        array = array.reshape(0, 2)
    if array.shape[-1:] not in ((2,), (3,)):
        raise Error(f"xy must have the shape (..., 2), not {array.shape}")
    return np.ascontiguousarray(array[..., :2]).reshape(-1, 2), array.shape[:-1]


def surface(value: Surface, name: str) -> str | tuple[Floats, NDArray[np.uint32]]:
    """A path, or checked vertices and faces."""
    if is_path(value):
        return existing(value)
    mesh: Any = value
    if hasattr(mesh, "geometry") and hasattr(mesh, "to_mesh"):
        mesh = mesh.to_mesh()
    if hasattr(mesh, "vertices") and hasattr(mesh, "faces"):
        mesh = (mesh.vertices, mesh.faces)
    if not (isinstance(mesh, tuple | list) and len(mesh) == 2):
        raise TypeError(
            f"{name} must be a path, (vertices, faces) or an object that has both, not {type(value).__name__};"
            " make points a surface with Terrain"
        )
    vertices, faces = rows(mesh[0], f"{name} vertices", 3), np.asarray(mesh[1])
    if faces.ndim != 2 or faces.shape[1] != 3 or not len(faces):
        raise Error(f"{name} faces must have the shape (n, 3) with n above 0, not {faces.shape}")
    if faces.dtype.kind not in "iu":
        faces = floats(faces, f"{name} faces")
        if (faces != np.floor(faces)).any():
            raise Error(f"{name} faces must be whole numbers")
    for index in (faces.min(), faces.max()):
        if not 0 <= index < len(vertices):
            raise Error(f"{name} has a face with the vertex index {index}, but only {len(vertices)} vertices")
    return vertices, np.ascontiguousarray(faces, np.uint32)


def poses(value: Motion) -> str | Floats:
    """A path, or the rows of a motion file without a header."""
    if is_path(value):
        return existing(value)
    given: Any = getattr(value, "motion", value)
    times = None
    if isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 1 and np.ndim(given[1]) > 1:
        times, given = floats(given[0], "motion times"), given[1]
    array = floats(given, "motion")
    if array.shape == (4, 4):
        array = array[None]
    if array.shape[1:] == (3, 4):
        array = np.concatenate([array, np.tile([0, 0, 0, 1], (len(array), 1, 1))], axis=1)
    if array.shape[1:] == (4, 4):
        array = array.reshape(-1, 16)
    elif array.shape[1:] == (3,):
        array = np.c_[array, np.tile([0, 0, 0, 1], (len(array), 1))]
    if (
        array.ndim != 2
        or not len(array)
        or array.shape[1] not in ((7, 16) if times is not None else (7, 8, 12, 16, 17))
    ):
        raise Error(f"motion must have the shape (n, 4, 4), (n, 8), (n, 7) or (n, 3), not {np.shape(given)}")
    if times is not None and len(times) != len(array):
        raise Error(f"motion has {len(times)} times for {len(array)} poses")
    if array.shape[1] in (7, 16):
        array = np.c_[np.arange(len(array)) if times is None else times, array]
    return rows(array, "motion", array.shape[1])


def arguments(given: Mapping[str, Any], *surfaces: str) -> dict[str, Any]:
    """A function's `locals()` as the native module takes them. `surfaces` names those that are surfaces."""
    found = {name: value for name, value in given.items() if name not in ("self", "read", "options")}
    found |= {**given.get("read", {}), **given.get("options", {})}
    for name in surfaces:
        found[name] = surface(found[name], name)
    for name, convert in _CONVERSIONS.items():
        if found.get(name) is not None:
            found[name] = convert(found[name])
    return found


_CONVERSIONS: dict[str, Any] = {
    "output": several,
    "scale": several,
    "classes": several,
    "columns": lambda columns: columns.split(",") if isinstance(columns, str) else [str(name) for name in columns],
    "inputs": lambda paths: [existing(path) for path in several(paths)],
    "motion": poses,
    "sensor": dict,
    **dict.fromkeys(("file", "path", "moves", "resume"), existing),
}
