"""STEP files, which cascadio turns into meshes with OpenCASCADE."""

from __future__ import annotations

import json
import os
import struct
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ._errors import Error, FileError, UnavailableError
from ._files import write_whole

SIGNATURE = b"ISO-10303-21"
END = b"END-ISO-10303-21"
# A mesh lies within so many millimetres of its surface, and its facets turn by at most so many radians.
TOLERANCE = 0.01
ANGLE = 0.25
# cascadio writes metres, and keeps the file's z up. This turn about x is the one that a reader of glTF undoes.
TO_Y_UP = [-(0.5**0.5), 0, 0, 0.5**0.5]
GLB_HEADER = struct.Struct("<4sIII4s")


def convert_step(source: str | os.PathLike[str], output: str | os.PathLike[str], tolerance: float = TOLERANCE) -> None:
    """Write a STEP file as GLB in millimetres, with its parts' names and placements, for the `relief` program.

    Every function of this package that takes a mesh's path takes a STEP file itself. Both need `relief3d[step]`.

    Args:
        source: A part or an assembly, in any unit.
        output: The `.glb` file to write.
        tolerance: How far the mesh may lie from the surfaces, in millimetres.
    """
    if Path(output).suffix.lower() != ".glb" or (os.path.exists(output) and os.path.samefile(source, output)):
        raise Error(f"{os.fspath(output)}: the output must be another file that ends in .glb")
    if not 0 < tolerance < float("inf"):
        raise Error("tolerance must be a length above zero")
    write_whole(Path(output), _meshed(Path(source), tolerance, in_metres=False))


def readable(path: Any, in_metres: bool = False) -> Any:
    """The path itself or, for a STEP file, that of its mesh under the same name. That is made once for each version."""
    if not _is_step(path):
        return path
    status = os.stat(path)
    return _cached(os.path.abspath(path), status.st_mtime_ns, status.st_size, in_metres)


def _is_step(path: Any) -> bool:
    """Whether it is a regular file that begins like STEP, after any byte order mark and blanks."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(256).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(SIGNATURE)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder that goes when Python ends."""
    return tempfile.TemporaryDirectory(prefix="relief3d-step")


@lru_cache(maxsize=256)
def _cached(path: str, _changed: int, _size: int, in_metres: bool) -> str:
    meshed = _meshed(Path(path), TOLERANCE, in_metres)
    copy = Path(tempfile.mkdtemp(dir=_scratch().name), Path(path).name)
    copy.write_bytes(meshed)
    return str(copy)


def _meshed(path: Path, tolerance: float, in_metres: bool) -> bytes:
    try:
        import cascadio
    except ImportError:
        raise UnavailableError(f'{path}: STEP needs an extra; run pip install "relief3d[step]"') from None
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    glb = cascadio.load(text, tol_linear=tolerance, tol_angular=ANGLE) if END in text else b""
    if not glb:
        raise FileError(f"{path}: its STEP data cannot be read; it is cut short or damaged, so export it again")
    length = GLB_HEADER.unpack_from(glb)[3]
    document = json.loads(glb[GLB_HEADER.size :][:length])
    if not document.get("meshes"):
        raise FileError(f"{path}: it holds no solid or surface; check what was selected when it was exported")
    _name_parts(document)
    scene = document["scenes"][document.get("scene", 0)]
    scale = [1 if in_metres else 1000] * 3
    document["nodes"].append({"children": scene["nodes"], "rotation": TO_Y_UP, "scale": scale})
    scene["nodes"] = [len(document["nodes"]) - 1]
    header = json.dumps(document).encode()
    header += b" " * (-len(header) % 4)
    rest = glb[GLB_HEADER.size + length :]
    return GLB_HEADER.pack(b"glTF", 2, GLB_HEADER.size + len(header) + len(rest), len(header), b"JSON") + header + rest


def _name_parts(document: dict[str, Any]) -> None:
    """Gives each placed mesh its product's name, since those of its uses are mostly numbers such as NAUO7."""
    for node in document["nodes"]:
        if "mesh" in node:
            node["name"] = document["meshes"][node["mesh"]].get("name") or node.get("name", "")
