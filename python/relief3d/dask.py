"""Surveys and batches of gap studies on a Dask cluster. Install `relief3d[dask]` here and on every worker.

Both functions use the `client` that they are given, or else the current one, or else a local cluster that lasts for the
call. A local cluster starts processes, so a script must call them under `if __name__ == "__main__":`.
"""

from __future__ import annotations

import contextlib
import csv
import hashlib
import io
import json
import os
import pathlib
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from . import _core, _types
from ._errors import Error, collected, warn
from ._files import write_whole
from ._inputs import ARRAYS, Path, Paths, is_path, several
from ._jobs import gap
from ._types import GapOptions

try:
    import distributed
except ImportError as error:
    raise ImportError('relief3d.dask needs Dask: pip install "relief3d[dask]"') from error

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Survey", "gaps", "survey"]


class Survey(_types.Survey):
    """A finished survey. Beside each of its `tiles` lies that tile's GeoTIFF.

    Attributes:
        inputs_done: How many inputs this run had to read.
        tiles_done: How many tiles it had to mesh.
    """

    inputs_done: int
    tiles_done: int


def survey(inputs: Paths, folder: Path, *, client: Any = None, **options: Unpack[_types.SurveyOptions]) -> Survey:
    """Mesh a survey into terrain tiles and one GeoTIFF mosaic, and if asked find its ground, contours and volumes.

    The tiles are pieces of one Delaunay mesh, so they meet without cracks. Without thinning, that mesh and its heights
    are exactly those of `relief3d.scan` with the same `max_edge`. With thinning, each input is thinned by itself.
    A worker holds one input or one tile at a time. Calling again, after a failure or with other inputs, makes only what
    is missing or has changed. Every worker must see the inputs and the folder under the same paths.

    Args:
        inputs: Files of points, or folders, of which the LAS and LAZ files are taken in the order of their names.
        folder: Where `tiles/` and `mosaic.tif` appear, and `work/`, from which a later call resumes.
        client: A `distributed.Client`.
        options: `SurveyOptions`: the side of a `tile`, the `cell` of the GeoTIFFs, `ground`, the `interval` of
            contours, a `level` or the terrain `before` for volumes, the gradients of `relief3d.scan`, and
            `ThinningOptions`. By default `max_edge` follows the points' spacing, and `open_area` tells what it leaves.
    """
    inputs = _clouds(inputs)
    settings = {"inputs": inputs, "folder": os.path.abspath(folder), **options}
    if (before := options.get("before")) is not None:
        settings["before"] = os.path.abspath(before)
    _core.Survey(settings)  # Refuses bad arguments before a cluster starts.
    with _cluster(client) as cluster:
        # As a task of its own, the list of inputs reaches each worker once, and survives the loss of any.
        shared = cluster.submit(_Held(settings).get, pure=False)

        def step(name: str, items: Iterable[tuple[Any, ...]] = ((),)) -> list[Any]:
            return _map(cluster, name, _survey_step, [(shared, name, *item) for item in items])

        with collected():  # Splitting reads the same input, and gives the same warnings.
            step("settle")
        indices = [(index,) for index in range(len(inputs))]
        if options.get("ground"):
            step("gather", indices)
            step("list_gathered")
        inputs_done = sum(step("split", indices))
        tiles = [(tile,) for tile in step("lay_out")[0]]
        tiles_done = sum(step("mesh_tile", tiles))
        step("measure_tile", tiles)
        return Survey(step("finish")[0] | {"inputs_done": inputs_done, "tiles_done": tiles_done})


def _clouds(inputs: Paths) -> list[str]:
    found: list[str] = []
    for path in (pathlib.Path(path).absolute() for path in several(inputs)):
        if not stat.S_ISDIR(path.stat().st_mode):
            found.append(str(path))
            continue
        files = [file for file in path.iterdir() if file.suffix.lower() in (".las", ".laz") and file.name[0] != "."]
        if not files:
            raise Error(f"{path}: it holds no LAS or LAZ file; for other formats give a list of the files")
        found += sorted(map(str, files))
    return found


def _survey_step(settings: dict[str, Any], name: str, *item: Any) -> Any:
    return getattr(_core.Survey(settings), name)(*item)


def gaps(
    studies: Iterable[Mapping[str, Any] | tuple[Any, Any]],
    output: Path | None = None,
    *,
    client: Any = None,
    **options: Unpack[GapOptions],
) -> list[dict[str, Any]]:
    """Run `relief3d.gap` on many pairs of parts, and return one table: a row for each study, in order.

    The rows are flat dictionaries with the same keys, ready for `pandas.DataFrame`. A study whose input is refused does
    not stop the others: its row has the message under `error`, and a warning says so.

    Args:
        studies: Each is (fixed, moving), or a mapping of `gap`'s arguments that may also have a `name`.
        output: A .csv file for the table. Finished rows are kept in a folder beside it, whose name ends in `.work`, and
            a later call repeats only the studies that failed or whose files or arguments have changed.
        client: A `distributed.Client`.
        options: Arguments of `gap` for every study that does not give its own.
    """
    if output is not None and pathlib.Path(output).suffix.lower() != ".csv":
        raise Error(f"{output}: the table is CSV; end its name in .csv")
    given = [dict(s) if isinstance(s, Mapping) else dict(zip(("fixed", "moving"), s, strict=True)) for s in studies]
    given = [{**options, **study} for study in given]
    names = [study.pop("name", number) for number, study in enumerate(given)]
    work = None if output is None else pathlib.Path(f"{os.path.abspath(output)}.work")
    for study in given:
        for key in _INPUTS:
            if is_path(study.get(key)):
                study[key] = os.path.abspath(study[key])
                if output is not None and os.path.realpath(study[key]) == os.path.realpath(output):
                    raise Error(f"{output}: it is also an input; give the table another name")
            elif key == "motion" and hasattr(study.get(key), "motion"):
                study[key] = study[key].motion
            elif hasattr(study.get(key), "faces"):
                # What lives in the native module cannot travel to a worker, but its arrays can.
                study[key] = (study[key].vertices, study[key].faces)
        if study.get("output") is not None:
            study["output"] = [os.path.abspath(path) for path in several(study["output"])]
    if work:
        work.mkdir(exist_ok=True)
    with _cluster(client) as cluster:
        found = _map(cluster, "gap", _study, [(_Held(study), work) for study in given])
    table = [{"name": name} | row for name, row in zip(names, found, strict=True)]
    if failed := [row for row in table if row["error"]]:
        warn(f"{len(failed)} of {len(table)} studies failed; the first is {failed[0]['name']}: {failed[0]['error']}")
    if output is not None:
        write_whole(pathlib.Path(output), _csv(table).encode(errors="replace"))
    return table


_INPUTS = {"fixed": "surface", "moving": "surface", "motion": "motion"}
_FIGURES = ("min_gap", "closest", "intersecting", "met", "worst_t", "poses", "cell", "range", "contact", "unit")
_COLUMNS = ("fixed", "moving", *_FIGURES, "contacts", "area_near", "area_contact", "area_penetration", "left", "error")


def _study(held: _Held, work: pathlib.Path | None) -> dict[str, Any]:
    study = held.get()
    row: dict[str, Any] = dict.fromkeys(_COLUMNS)
    row |= {key: study[key] for key in ("fixed", "moving") if is_path(study.get(key))}
    try:
        record = work / f"{_fingerprint(study)}.json" if work else None
        if record and record.exists() and all(map(os.path.exists, study.get("output") or ())):
            with contextlib.suppress(ValueError):
                return dict(json.loads(record.read_bytes()))
        result = gap(**study)
    except (Error, OSError) as error:
        return row | {"error": str(error)}
    row |= {key: result.get(key) for key in _FIGURES} | {f"area_{key}": area for key, area in result.area.items()}
    row |= {"contacts": len(result.contacts), "left": result.balance.left if result.balance else None}
    if record:
        # Windows refuses to replace a record that an equal study has open, which holds the same row.
        with contextlib.suppress(PermissionError):
            write_whole(record, json.dumps(row).encode())
    return row


def _fingerprint(study: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(_core.VERSION.encode())
    for key, value in sorted(study.items()):
        if key in _INPUTS and is_path(value):
            value = (value, os.stat(value).st_size, os.stat(value).st_mtime_ns)
        elif key in _INPUTS and value is not None:
            value = tuple(ARRAYS[_INPUTS[key]](value, key))
        for part in (key, *(value if isinstance(value, tuple) else [value])):
            digest.update(part.tobytes() if hasattr(part, "tobytes") else repr(part).encode())
    return digest.hexdigest()[:32]


def _csv(table: list[dict[str, Any]]) -> str:
    def cell(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{value}" if is_formula else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("name", *_COLUMNS), *(map(cell, row.values()) for row in table)])
    return text.getvalue()


class _Held:
    """Keeps Dask from searching a value for tasks and futures."""

    def __init__(self, value: dict[str, Any]) -> None:
        self._value, self._token = value, os.urandom(16).hex()

    def __dask_tokenize__(self) -> str:
        return self._token

    def get(self) -> dict[str, Any]:
        return self._value


@contextlib.contextmanager
def _cluster(client: Any) -> Iterator[Any]:
    if client is None:
        with contextlib.suppress(ValueError):
            client = distributed.get_client()
    if client is not None:
        yield client
        return
    local = distributed.LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


def _map(client: Any, name: str, function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    """The results of the calls on the workers, whose warnings are issued here."""
    run = os.urandom(8).hex()
    keys = [f"{name}-{run}{number:08x}" for number in range(len(calls))]
    futures = (
        client.map(_noting_warnings, [function] * len(calls), *zip(*calls, strict=True), key=keys) if calls else []
    )
    try:
        results = client.gather(futures)
    except BaseException:
        client.cancel(futures)
        raise
    for message in dict.fromkeys(message for _, messages in results for message in messages):
        warn(message)
    return [result for result, _ in results]


def _noting_warnings(function: Callable[..., Any], *call: Any) -> tuple[Any, list[str]]:
    with collected() as messages:
        return function(*call), messages
