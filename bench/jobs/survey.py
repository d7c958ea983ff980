"""A surveyor's jobs against PDAL, GDAL and CGAL, and at ten times their size.

All run on one thread, from the start of each process to its end. The mesh with breaklines is the exception: it is the
time that `scan` reports for that stage, and CGAL's from points in memory to a mesh in memory.
"""

import json
from functools import partial
from pathlib import Path

import laspy
import numpy as np
import rasterio
from clouds import SURVEY, cgal, pdal, write_las
from harness import Run, Suite, duration, in_turns, ratios, relief, run, seconds, self_timed
from numpy.typing import NDArray

ROUNDS = 3
# The points of the usual size, and how many of them lie on a square metre.
POINTS = 300_000
DENSITY = 2


def hills(plan: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([plan, 50 + 8 * np.sin(plan[:, 0] / 70) * np.cos(plan[:, 1] / 90)])


def town(count: int, seed: int = 1) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Hills with houses and woods, in the order of a flight's strips, and which points are ground."""
    random = np.random.default_rng(seed)
    plan = random.random((count, 2)) * np.sqrt(count / DENSITY)
    points = hills(plan[np.lexsort([plan[:, 0], plan[:, 1] // 2])])
    on_roof = (points[:, :2] % 60 < [18, 12]).all(axis=1)
    in_tree = ~on_roof & (points[:, :2] % 140 > 90).all(axis=1) & (random.random(count) < 0.6)
    points[:, 2] += 6 * on_roof + in_tree * random.uniform(2, 18, count) + random.normal(0, 0.02, count)
    return points, ~(on_roof | in_tree)


def find_raw(suite: Suite) -> tuple[Path, NDArray[np.bool_]]:
    """The real tile without its classes, or else a town, and which points are ground."""
    real = suite.file("terrain/ign_1km_289k.laz")
    print("lidar:", "real" if real else "generated", flush=True)
    if not real:
        points, is_ground = town(POINTS)
        return write_las(suite.folder / "raw.laz", points, 0.01), is_ground
    cloud = laspy.read(real)
    is_ground = np.array(cloud.classification) == 2
    cloud.classification[:] = 1
    # PDAL refuses a file in which only some points have no return numbers.
    cloud.return_number = np.maximum(cloud.return_number, 1)
    cloud.number_of_returns = np.maximum(cloud.number_of_returns, 1)
    cloud.write(suite.folder / "raw.laz")
    return suite.folder / "raw.laz", is_ground


def pipeline(suite: Suite, raw: Path, *stages: dict[str, object]) -> list[object]:
    """The command that finds the ground with PDAL's `smrf`, and goes on with these stages."""
    first = [{"type": "readers.las", "filename": str(raw), "threads": 1}, {"type": "filters.smrf"}]
    (suite.folder / "pipeline.json").write_text(json.dumps([*first, *stages]))
    return [pdal(), "pipeline", suite.folder / "pipeline.json"]


def error(classified: Path, is_ground: NDArray[np.bool_]) -> float:
    return float(np.mean((np.array(laspy.read(classified).classification) == 2) != is_ground))


def classify(suite: Suite, raw: Path, is_ground: NDArray[np.bool_]) -> None:
    outputs = [suite.folder / name for name in ("ours.laz", "theirs.laz")]
    command = pipeline(suite, raw, {"type": "writers.las", "filename": str(outputs[1]), "forward": "all"})
    ours, theirs = in_turns(ROUNDS, partial(relief, "classify", raw, "-o", outputs[0]), partial(run, command))
    measured = f"Relief {duration(seconds(ours))}, PDAL {duration(seconds(theirs))}"
    suite.row("classify: LAZ to LAZ", measured, ratios(seconds(theirs), seconds(ours)), at_least=15)
    own, other = (error(output, is_ground) for output in outputs)
    suite.check(own < other + 0.02, f"{own:.1%} of the points differ from the file's classes; of PDAL's, {other:.1%}")


def misfits(contours: Path, grid: Path) -> NDArray[np.float64]:
    """How far each point of the lines lies above the grid's ground."""
    lines = json.loads(contours.read_text())["features"]
    x, y, z = np.array(
        [[*point, line["properties"]["elevation"]] for line in lines for point in line["geometry"]["coordinates"]]
    ).T
    with rasterio.open(grid) as ground:
        columns, rows = (np.floor(each).astype(int) for each in ~ground.transform * (x, y))
        return np.asarray(z - ground.read(1)[rows.clip(0, ground.height - 1), columns.clip(0, ground.width - 1)])


def contours(suite: Suite, raw: Path) -> None:
    outputs = [suite.folder / name for name in ("ours.geojson", "theirs.geojson")]
    grid = suite.folder / "ground.tif"
    command = pipeline(
        suite,
        raw,
        {"type": "filters.range", "limits": "Classification[2:2]"},
        {"type": "filters.delaunay"},
        {"type": "filters.faceraster", "resolution": 1},
        {"type": "writers.raster", "filename": str(grid), "data_type": "float32", "nodata": -9999},
    )

    def peer() -> Run:
        outputs[1].unlink(missing_ok=True)
        trace = [pdal().with_name("gdal_contour"), "-a", "z", "-i", 1, grid, outputs[1]]
        # It prints its progress where a result is expected.
        steps = [run(command), run(["sh", "-c", '"$@" >/dev/null', "-", *trace])]
        return Run(sum(seconds(steps)), sum(step.processor_seconds for step in steps), None)

    own = partial(relief, "contours", raw, "--ground", "--interval", 1, "-o", outputs[0])
    ours, theirs = in_turns(ROUNDS, own, peer)
    measured = f"Relief {duration(seconds(ours))}, PDAL and gdal_contour {duration(seconds(theirs))}"
    suite.row("contours: from a raw LAZ", measured, ratios(seconds(theirs), seconds(ours)), at_least=10)
    share = float(np.mean(np.abs(misfits(outputs[0], grid)) < 0.5))
    suite.check(share > 0.85, f"{share:.1%} of the lines' points lie within half an interval of PDAL's ground")


def breaklines(suite: Suite) -> None:
    """A hundred winding lines of a hundred segments, each about ten spacings long."""
    cloud = write_las(suite.folder / "random.las", hills(np.random.default_rng(1).random((1_000_000, 2)) * 1000), 1e-6)
    row, step = np.mgrid[:100, :101]
    plan = np.column_stack([5 + 9.9 * step.ravel(), (5 + 9.9 * row + 4 * np.sin(step + row)).ravel()])
    lines = (hills(plan) + SURVEY).reshape(100, 101, 3)
    files = [suite.folder / name for name in ("points", "corners", "lines.geojson")]
    laspy.read(cloud).xyz.tofile(files[0])
    lines.tofile(files[1])
    files[2].write_text(json.dumps({"type": "MultiLineString", "coordinates": lines.tolist()}))
    command = [cgal("constrained"), *files[:2], 101]
    own = partial(relief, "scan", cloud, "--breaklines", files[2])
    ours, theirs = in_turns(ROUNDS, own, lambda: self_timed(run(command)))
    stage = [each.result["seconds"]["mesh"] for each in ours]
    measured = f"Relief {duration(stage)}, CGAL {duration(seconds(theirs))}"
    suite.row("breaklines: 1M points, 10k segments", measured, ratios(seconds(theirs), stage), at_least=1.5)
    counts = [runs[0].result["triangles"] for runs in (ours, theirs)]
    suite.check(counts[0] == counts[1], f"triangles {counts}")


def scale(suite: Suite) -> None:
    def to_classify(times: int) -> list[object]:
        count = times * POINTS
        raw = write_las(suite.folder / f"{count}.laz", town(count)[0], 0.01)
        return ["classify", raw, "-o", suite.folder / f"classified{count}.laz"]

    def to_measure(times: int) -> list[object]:
        """Two surveys of the bare hills, of which the second lies a metre higher."""
        count = times * POINTS
        plans = [town(count, seed)[0][:, :2] for seed in (1, 2)]
        clouds = [hills(plan) + np.array([0, 0, rise]) for rise, plan in enumerate(plans)]
        return [
            "volume",
            *(write_las(suite.folder / f"{count}-{n}.laz", cloud, 0.01) for n, cloud in enumerate(clouds)),
        ]

    suite.tenfold("classify", to_classify)
    wrong = error(suite.folder / f"classified{10 * POINTS}.laz", town(10 * POINTS)[1])
    suite.check(wrong < 0.01, f"{wrong:.2%} of the points have the wrong class")
    rises = [round(each.result["net"] / each.result["area"], 4) for each in suite.tenfold("volume", to_measure)]
    suite.check(all(abs(rise - 1) < 0.005 for rise in rises), f"the ground rose by 1, and is found to by {rises}")

    def to_trace(times: int) -> list[object]:
        return ["contours", suite.folder / f"{times * POINTS}-0.laz", "--interval", 0.5, "-o", suite.folder / "a.shp"]

    lengths = [each.result["length"] for each in suite.tenfold("contours", to_trace)]
    suite.check(
        9 < lengths[1] / lengths[0] < 11, f"ten times the hills have {lengths[1] / lengths[0]:.1f} times the lines"
    )


with Suite() as suite:
    raw, is_ground = find_raw(suite)
    if suite.wants("classify"):
        classify(suite, raw, is_ground)
    if suite.wants("contours"):
        contours(suite, raw)
    if suite.wants("breaklines"):
        breaklines(suite)
    if suite.wants("scale"):
        scale(suite)
