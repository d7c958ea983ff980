"""Whole `relief gap` commands on two jaws, against MeshLib and Embree.

Relief's time is that of its process. A peer's is that of its own work alone: MeshLib's leaves out starting Python and
writing, and Embree's leaves out reading and building its scenes.
"""

import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from harness import (
    PEER,
    PROGRAM,
    Suite,
    duration,
    in_turns,
    python_peer,
    ratios,
    relief,
    run,
    seconds,
    self_timed,
    serial_share,
)
from plyfile import PlyData

RANGE = 0.8
LENGTHS = ["--direction", "0,0,-1", "--cell", 0.1, "--range", RANGE, "--contact", 0.1]
# The random poses shift the lower jaw up to this far aside, and this much deeper.
SHIFT = 0.5


def find_jaws(suite: Suite) -> list[Path]:
    """The upper jaw and the lower: the real ones, or else the demo's."""
    upper = suite.file("jaws/upper.ply")
    lower = suite.file("jaws/lower.ply")
    print("jaws:", "real scans" if upper and lower else "the demo's", flush=True)
    if upper and lower:
        return [upper, lower]
    subprocess.run([PROGRAM, "demo", "--out", suite.folder], check=True, capture_output=True)
    return [suite.folder / "upper.ply", suite.folder / "lower.ply"]


def exact(suite: Suite, jaws: list[Path]) -> None:
    outputs = [suite.folder / "one.ply", suite.folder / "two.ply", suite.folder / "meshlib.npy"]
    command = partial(relief, "gap", *jaws, "--range", RANGE, "--exact", "-o")
    one, two, meshlib = in_turns(
        9,
        partial(command, outputs[0]),
        partial(command, outputs[1], threads=2),
        partial(python_peer, "meshlib_gap.py", *jaws, RANGE, outputs[2]),
    )
    measured = f"Relief {duration(seconds(one))}, MeshLib {duration(seconds(meshlib))}"
    suite.row("exact: files to a mapped mesh", measured, ratios(seconds(meshlib), seconds(one)), at_least=3)
    suite.row("exact: serial share, %", f"two threads {duration(seconds(two))}", [serial_share(each) for each in two])

    theirs = np.load(outputs[2])[:, 3]
    ours = PlyData.read(outputs[0])["vertex"]["gap"][: len(theirs)]
    near = np.abs(theirs) < RANGE - 1e-4
    worst = np.abs(ours[near] - theirs[near]).max()
    closest = [side[0].result["closest"] for side in (one, meshlib)]
    suite.check(
        worst < 1e-4 and abs(closest[0] - closest[1]) < 0.01 and outputs[0].read_bytes() == outputs[1].read_bytes(),
        f"{near.sum()} near vertices within {worst:.1e}; closest {closest[0]:.4f} and {closest[1]:.4f}",
    )


def motion(suite: Suite, jaws: list[Path]) -> None:
    path = suite.folder / "random.csv"
    shifts = np.random.default_rng(1).uniform([-SHIFT, -SHIFT, 0], SHIFT, (1000, 3))
    np.savetxt(path, np.column_stack([np.arange(1000), shifts]), "%.6f", ",", header="t,x,y,z", comments="")
    command = partial(relief, "gap", *jaws, *LENGTHS, "--motion", path, "--poses-as-given")
    # Embree is told how deep its rays have to start, which Relief has to find out.
    depth = 0.01 - command().result["min_gap"]
    one, two, *layouts = in_turns(
        3,
        command,
        partial(command, threads=2),
        lambda: self_timed(run([*PEER, "rays", *jaws, path, depth])),
        lambda: self_timed(run([*PEER, "packets", *jaws, path, depth])),
    )
    embree = min(layouts, key=lambda runs: np.median(seconds(runs)))
    measured = f"Relief {duration(seconds(one))}, Embree's maps {duration(seconds(embree))}"
    suite.row("motion: 1,000 random poses", measured, ratios(seconds(embree), seconds(one)), at_least=2)
    suite.row("motion: two threads over one", duration(seconds(two)), ratios(seconds(one), seconds(two)))
    suite.row("motion: serial share, %", "", [serial_share(each) for each in two], at_most=10)
    areas = [[result[key] for key in ("near", "contact")] for result in (one[0].result["area"], embree[0].result)]
    is_same = all(one[0].result[key] == two[0].result[key] for key in ("closest", "contacts"))
    suite.check(
        is_same and np.allclose(areas[0], areas[1], rtol=0.02),
        f"areas near and in contact {np.round(areas, 1).tolist()}",
    )


def pictures(suite: Suite, jaws: list[Path]) -> None:
    command = partial(relief, "gap", *jaws)
    outputs = [partial(command, "-o", suite.folder / name) for name in ("bite.png", "bite.html")]
    plain, picture, report = in_turns(7, command, *outputs)
    for name, runs, goal in [("picture", picture, 2), ("report", report, 3)]:
        measured = f"{duration(seconds(runs))}, the gap alone {duration(seconds(plain))}"
        suite.row(
            f"pictures: the gap with its {name}, over without",
            measured,
            ratios(seconds(runs), seconds(plain)),
            at_most=goal,
        )


with Suite() as suite:
    jaws = find_jaws(suite)
    for rows in (exact, motion, pictures):
        if suite.wants(rows.__name__):
            rows(suite, jaws)
