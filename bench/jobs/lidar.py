"""Whole `relief scan` commands against CGAL, delaunator, spade and PDAL.

The mesh stage is the time that `scan` reports for it, and a peer's is that from points in memory to a mesh in memory.
The GeoTIFF is timed from the start of each process to its end.
"""

import json
from functools import partial
from pathlib import Path

import laspy
import numpy as np
import rasterio
from clouds import cgal, pdal, write_las
from harness import PEER, Run, Suite, duration, in_turns, ratios, relief, run, seconds, self_timed, serial_share


def find_lidar(suite: Suite) -> Path:
    """The real tile, or else zigzag scan lines of the same density."""
    real = suite.file("terrain/ign_flat_698k.laz")
    print("lidar:", "real" if real else "generated", flush=True)
    nth = np.arange(700_000)
    plan = (
        np.column_stack([np.abs(nth % 2000 - 1000) * 0.3, nth / 2000])
        + np.random.default_rng(1).random((700_000, 2)) / 10
    )
    return real or write_las(suite.folder / "lidar.laz", np.column_stack([plan, np.sin(plan[:, 0] / 40)]), 0.01)


def mesh_stage(suite: Suite, name: str, cloud: Path) -> None:
    if not suite.wants(f"mesh: {name}"):
        return
    raw = suite.folder / "points"
    laspy.read(cloud).xyz.tofile(raw)
    outputs = {threads: suite.folder / f"{threads}.ply" for threads in (1, 2)}
    peers: dict[str, list[object]] = {
        "CGAL": [cgal("delaunay"), raw],
        "delaunator": [*PEER, "delaunator", raw],
        "spade": [*PEER, "spade", raw],
    }

    def scan(threads: int) -> Run:
        return relief("scan", cloud, "--keep-noise", "-o", outputs[threads], threads=threads)

    def peer(name: str) -> Run:
        return self_timed(run(peers[name]))

    one, two, *others = in_turns(5, partial(scan, 1), partial(scan, 2), *(partial(peer, name) for name in peers))
    fastest = min(map(seconds, others), key=lambda times: np.median(times))
    theirs = ", ".join(f"{name} {duration(seconds(runs))}" for name, runs in zip(peers, others, strict=True))
    for threads, runs, goal in [("one thread", one, 2.2), ("two threads", two, 3.7)]:
        ours = [each.result["seconds"]["mesh"] for each in runs]
        suite.row(
            f"mesh: {name}, {threads}", f"Relief {duration(ours)}, {theirs}", ratios(fastest, ours), at_least=goal
        )
    measured = f"one thread {duration(seconds(one))}, two {duration(seconds(two))}"
    suite.row(f"mesh: {name} to PLY, serial share, %", measured, [serial_share(each) for each in two])
    counts = [runs[0].result["triangles"] for runs in (one, *others)]
    is_same = outputs[1].read_bytes() == outputs[2].read_bytes()
    suite.check(len(set(counts)) == 1 and is_same, f"triangles {counts}; the same bytes on two threads: {is_same}")


def geotiff(suite: Suite, cloud: Path) -> None:
    outputs = [suite.folder / f"{name}.tif" for name in ("one", "two", "pdal")]
    command = partial(relief, "scan", cloud, "--keep-noise", "--cell", 0.5, "-o")
    command(outputs[0])
    with rasterio.open(outputs[0]) as grid:
        ours = grid.read(1)
        layout = {
            "origin_x": grid.bounds.left,
            "origin_y": grid.bounds.bottom,
            "width": grid.width,
            "height": grid.height,
        }
    pipeline = suite.folder / "pipeline.json"
    stages = [
        {"type": "readers.las", "filename": str(cloud), "threads": 1},
        {"type": "filters.delaunay"},
        {"type": "filters.faceraster", "resolution": 0.5} | layout,
        {"type": "writers.raster", "filename": str(outputs[2]), "data_type": "float32"},
    ]
    pipeline.write_text(json.dumps(stages))
    one, two, peer = in_turns(
        5,
        partial(command, outputs[0]),
        partial(command, outputs[1], threads=2),
        partial(run, [pdal(), "pipeline", pipeline]),
    )
    measured = f"Relief {duration(seconds(one))}, PDAL {duration(seconds(peer))}"
    suite.row("geotiff: the lidar file at 0.5 m", measured, ratios(seconds(peer), seconds(one)), at_least=4.5)
    suite.row("geotiff: two threads over one", duration(seconds(two)), ratios(seconds(one), seconds(two)))
    suite.row("geotiff: serial share, %", "", [serial_share(each) for each in two], at_most=10)
    with rasterio.open(outputs[2]) as grid:
        theirs = grid.read(1, masked=True).filled(np.nan)
    either = np.isfinite(ours) | np.isfinite(theirs)
    share = (np.abs(ours - theirs) < 1e-3).sum() / either.sum()
    is_same = outputs[0].read_bytes() == outputs[1].read_bytes()
    suite.check(share > 0.99 and is_same, f"{share:.2%} of {either.sum()} cells within 1 mm")


with Suite() as suite:
    lidar = find_lidar(suite)
    mesh_stage(suite, "lidar file", lidar)
    scattered = np.random.default_rng(1).random((1_000_000, 3)) * [1000, 1000, 0.05]
    mesh_stage(suite, "1M random", write_las(suite.folder / "random.las", scattered, 1e-6))
    if suite.wants("geotiff"):
        geotiff(suite, lidar)
