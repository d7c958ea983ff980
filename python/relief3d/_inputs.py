"""Turns what users have into what the native module takes."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _step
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
Shape: TypeAlias = "Surface | ArrayLike"
Motion: TypeAlias = "Path | HasMotion | ArrayLike | tuple[ArrayLike, ArrayLike]"
Parts: TypeAlias = "Surface | Mapping[str, MeshLike | tuple[ArrayLike, ArrayLike]]"
Joints: TypeAlias = "Path | Mapping[str, ArrayLike]"


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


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


def rows(value: ArrayLike, name: str, width: int, finite: bool = True) -> Floats:
    """An (n, width) array, from that or from one row."""
    array = floats(value, name)
    if array.shape not in ((0,), (width,)) and (array.ndim != 2 or array.shape[1] != width):
        raise Error(f"{name} must have the shape (n, {width}), not {array.shape}")
    array = array.reshape(-1, width)
    if finite and not np.isfinite(array).all():
        row = np.flatnonzero(~np.isfinite(array).all(axis=1))[0]
        raise Error(f"{name}[{row}] is {array[row].tolist()}, which is not finite; drop such rows first")
    return array


def points(value: Any, name: str) -> Floats:
    """The (n, 3) points of an array, or of a point cloud of laspy or trimesh."""
    return rows(getattr(value, "xyz", getattr(value, "vertices", value)), name, 3)


def positions(xy: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
    """The (n, 2) positions of an array whose last axis is x, y or x, y, z, and the shape of its other axes."""
    array = floats(xy, "xy")
    if array.shape == (0,):
        array = array.reshape(0, 2)
    if array.shape[-1:] not in ((2,), (3,)):
        raise Error(f"xy must have the shape (..., 2), not {array.shape}")
    return np.ascontiguousarray(array[..., :2]).reshape(-1, 2), array.shape[:-1]


def line(value: Any, name: str) -> Floats:
    """The (n, 3) points of an array or of a shapely line or ring, with NaN for heights that it lacks."""
    array = floats(getattr(value, "coords", value), name)
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) < 2:
        raise Error(f"each of {name} must have the shape (n, 3) or (n, 2) with n above 1, not {array.shape}")
    array = rows(array, name, array.shape[1])
    return array if array.shape[1] == 3 else np.c_[array, np.full(len(array), np.nan)]


def surface(value: Surface, name: str) -> tuple[Floats, NDArray[np.uint32]]:
    """Checked vertices and faces."""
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


def shape(value: Any, name: str) -> Iterable[NDArray[Any]]:
    """The arrays of a surface, or the one array of a point cloud."""
    is_pair = isinstance(value, tuple | list) and len(value) == 2 and np.ndim(value[0]) == 2
    if is_pair or hasattr(value, "geometry") or len(getattr(value, "faces", ())):
        return surface(value, name)
    return [points(value, name)]


def poses(value: Motion, name: str) -> Floats:
    """The rows of a motion file without a header."""
    given: Any = getattr(value, "motion", value)
    times = None
    if isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 1 and np.ndim(given[1]) > 1:
        times, given = floats(given[0], f"{name} times"), given[1]
    array = floats(given, name)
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
        raise Error(f"{name} must have the shape (n, 4, 4), (n, 8), (n, 7) or (n, 3), not {np.shape(given)}")
    if times is not None and len(times) != len(array):
        raise Error(f"{name} has {len(times)} times for {len(array)} poses")
    if array.shape[1] in (7, 16):
        array = np.c_[np.arange(len(array)) if times is None else times, array]
    return rows(array, name, array.shape[1])


def _text(text: object) -> NDArray[np.uint8]:
    return np.frombuffer(str(text).encode(), np.uint8)[None]


def parts(value: Any, name: str) -> Iterable[NDArray[Any]]:
    """The name, the vertices and the faces of each part of a dictionary, of a trimesh scene, or of a lone surface."""
    if hasattr(value, "graph") and hasattr(value, "geometry"):
        placed = ((node, *value.graph[node]) for node in value.graph.nodes_geometry)
        value = {node: value.geometry[key].copy().apply_transform(matrix) for node, matrix, key in placed}
    for part, mesh in (value if isinstance(value, Mapping) else {"part": value}).items():
        yield _text(part)
        yield from surface(mesh, f"{name} {part!r}")


class JointColumns(dict[str, ArrayLike]):
    """Values by joint without times, so that a joint may be called "t"."""


def joints(value: Any, name: str) -> Iterable[NDArray[Any]]:
    """The times, and each joint's name and values, of a dictionary or a data frame. Without "t", rows count from 0."""
    if not hasattr(value, "keys"):
        raise TypeError(f"{name} must be a path, or a dictionary of values by joint, not {type(value).__name__}")
    columns = {str(key): floats(column, f"{name} {key!r}") for key, column in dict(value).items()}
    shapes = {column.shape for column in columns.values()} - {()}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        raise Error(f"{name} must have single values, or columns of one length")
    (count,) = shapes.pop() if shapes else (1,)
    has_times = "t" in columns and not isinstance(value, JointColumns)
    yield np.broadcast_to(columns.pop("t") if has_times else np.arange(count, dtype=float), (1, count))
    for joint, column in columns.items():
        yield _text(joint)
        yield np.broadcast_to(column, (1, count))


# The arrays that stand for a file, by the format that a request's schema gives.
ARRAYS: dict[str, Callable[[Any, str], Iterable[NDArray[Any]]]] = {
    "surface": surface,
    "shape": shape,
    "parts": parts,
    "joints": joints,
    "pairs": lambda value, name: [rows(value, name, 6)],
    "motion": lambda value, name: [poses(value, name)],
    "points": lambda value, name: [points(value, name)],
    "line": lambda value, name: [line(value, name)],
    "xy": lambda value, name: [positions(value)[0]],
    "moves": lambda value, name: [rows(value, name, 4)],
    "ranges": lambda value, name: [rows(value, name, 12, finite=False)],
}


def arguments(given: Mapping[str, Any], schema: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A function's `locals()` as serde takes them for a request with this schema, and all the text among them."""
    given = {name: value for name, value in given.items() if name not in ("self", "options")} | given.get("options", {})
    for name in given.keys() - schema["properties"].keys():
        raise TypeError(f"unexpected keyword argument '{name}'")
    found = {}
    if schema["title"] == "InfoRequest" and is_path(given["file"]):
        given["file"] = _step.readable(given["file"])
    for name, value in given.items():
        field = schema["properties"][name]
        if value is not None:
            found[name] = _plain(value, field, name)
        elif field.get("format") in ARRAYS and "null" not in field["type"]:
            raise TypeError(f"{name} must be given")
    values = (item for value in found.values() for item in (value if isinstance(value, list) else [value]))
    return found, [value for value in values if isinstance(value, str) and value.isprintable()]


def _plain(value: Any, schema: Mapping[str, Any], name: str) -> Any:
    """Python's own types from NumPy's, a list from a lone value, and an array as its columns and its bytes."""
    schema = schema.get("anyOf", [schema])[0]
    kind = several(schema.get("type", "string"))[0]
    if schema.get("format") in ARRAYS and not is_path(value):
        return [(array.shape[1], array.tobytes()) for array in ARRAYS[schema["format"]](value, name)]
    if schema.get("format") in ("surface", "shape", "parts"):
        value = _step.readable(value)
    if schema.get("format") in ARRAYS and os.name == "posix" and not os.fspath(value).isprintable():
        return os.fsencode(value)
    if schema.get("format") == "words":
        return value.split(",") if isinstance(value, str) else [str(word) for word in value]
    if schema.get("format") == "name-pairs":
        return [pair if isinstance(pair, str) else ",".join(pair) for pair in several(value)]
    if kind == "array":
        return _items(value, schema, name)
    if kind == "string" and is_path(value):
        return value.lower() if "oneOf" in schema and isinstance(value, str) else os.fspath(value)
    if kind == "boolean" and isinstance(value, bool | np.bool_):
        return bool(value)
    if kind == "integer" and hasattr(value, "__index__"):
        return operator.index(value)
    if kind == "number" and hasattr(value, "__float__") and not isinstance(value, str):
        return float(value)
    raise TypeError(f"{name} must be {'an' if kind == 'integer' else 'a'} {kind}, not {type(value).__name__}")


def _in_one_unit(inputs: list[Any]) -> list[Any]:
    """An assembly's inputs with its STEP files in metres, if a robot is among them."""
    has_robot = any(is_path(one) and os.fspath(one).lower().endswith(".urdf") for one in inputs)
    return [_step.readable(one, in_metres=has_robot) if is_path(one) else one for one in inputs]


def _are_faces(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def _lines(value: Any) -> list[Any]:
    """Paths and lines, from one or from several. A line is told from a list of lines by its first point."""
    items = several(value)
    is_one_line = bool(items) and not is_path(items[0]) and np.ndim(items[0]) == 1
    return [value] if is_one_line else items


def _items(value: Any, schema: Mapping[str, Any], name: str) -> list[Any]:
    is_cloud = hasattr(value, "xyz") or (hasattr(value, "dtype") and value.dtype.kind not in "OSU")
    is_mesh = hasattr(value, "faces") or (isinstance(value, tuple) and len(value) == 2 and _are_faces(value[1]))
    form = schema.get("items", {}).get("format")
    if form == "line":
        value = _lines(value)
    elif (is_cloud or is_mesh) and form in ARRAYS:
        value = [value]
    if schema.get("items", {}).get("format") == "parts":
        value = _in_one_unit([value] if isinstance(value, Mapping) else several(value))
    items = several(value.items() if isinstance(value, Mapping) else value)
    counts = range(schema.get("minItems", 0), schema.get("maxItems", len(items)) + 1)
    if len(items) not in counts:
        raise Error(f"{name} must have {' or '.join(map(str, counts))} values, not {len(items)}")
    schemas = schema.get("prefixItems") or [schema["items"]] * len(items)
    items = [_plain(item, one, name) for item, one in zip(items, schemas, strict=True)]
    if "maxItems" in schema and not all(math.isfinite(item) for item in items if isinstance(item, float)):
        raise Error(f"{name} must be finite numbers, not {items}")
    return items
