"""Every pair of an assembly, as whole commands on one thread: a real arm in motion, and ten times the parts."""

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from harness import Suite, duration, in_turns, python_peer, ratios, relief, seconds
from trimesh.transformations import random_rotation_matrix

ROUNDS = 2
ROWS = 1000
# In metres.
RANGE = 0.01
SAME = 2e-6
# Each joint swings between its limits, so many times in the whole motion.
SWINGS = {
    "shoulder_pan": (-2, 2, 1.7),
    "shoulder_lift": (0, 3.5, 2.3),
    "elbow_flex": (-3.14, 0, 3.1),
    "wrist_flex": (-2.5, 1.2, 3.7),
    "wrist_roll": (-3.14, 3.14, 4.3),
    "gripper": (-0.2, 2, 5.3),
}
# The smaller crate has so many rings along each side. Their centres are 3 apart, give or take 0.5 on each axis.
SIDES = (10, 10, 4)


def arm(suite: Suite, robot: Path, name: str, share: float) -> None:
    """The joints swing through the middle `share` of their limits."""
    times = np.linspace(0, 20, ROWS)
    columns = [
        (low + high) / 2 + share * (high - low) / 2 * np.sin(2 * np.pi * swings * times / times[-1] + phase)
        for phase, (low, high, swings) in enumerate(SWINGS.values())
    ]
    table = suite.folder / "joints.csv"
    np.savetxt(table, np.column_stack([times, *columns]), delimiter=",", header=",".join(["t", *SWINGS]), comments="")
    ours, theirs = in_turns(
        ROUNDS,
        partial(relief, "clash", robot, "--joints", table, "--range", RANGE),
        partial(python_peer, "coal_clash.py", robot, table, RANGE),
    )
    measured = f"Relief {duration(seconds(ours))}, coal {duration(seconds(theirs))} for the rows alone and no depth"
    suite.row(f"SO-100 {name}, {ROWS} rows, all pairs", measured, ratios(seconds(theirs), seconds(ours)), at_least=5)

    found = {f"{pair['a']},{pair['b']}": max(pair["closest"], 0) for pair in ours[0].result["pairs"]}
    in_rows = theirs[0].result["pairs"]
    gains = np.array([distance - found.get(pair, RANGE) for pair, distance in in_rows.items()])
    counts = [sum(distance == 0 for distance in side.values()) for side in (found, in_rows)]
    # A part moves several millimetres from one row to the next.
    suite.check(
        bool(gains.min() > -SAME and gains.max() < 0.002),
        f"{counts[0]} and {counts[1]} pairs collide, and between rows a pair is up to {gains.max() * 1e3:.3f} mm nearer",
    )


def crate(path: Path, ring: Any, copies: int) -> Path:
    """A 3MF file of one mesh, tumbled into each place of a grid. The copies of that grid are stacked a layer apart."""
    rng = np.random.default_rng(1)
    places = 3 * np.mgrid[: SIDES[0], : SIDES[1], : SIDES[2]].reshape(3, -1).T
    items = ""
    for place in places + rng.uniform(-0.5, 0.5, places.shape):
        turn = random_rotation_matrix(rng.random(3))[:3, :3].ravel()
        for copy in range(copies):
            numbers = [*turn, *place[:2], place[2] + 3 * (SIDES[2] + 1) * copy]
            items += f'<item objectid="1" transform="{" ".join(map(str, numbers))}"/>'
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in ring.vertices)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in ring.faces)
    mesh = f'<object id="1" name="ring"><mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh></object>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("3D/3dmodel.model", f"<model><resources>{mesh}</resources><build>{items}</build></model>")
    return path


def parts(suite: Suite) -> None:
    """The larger crate is ten copies of the smaller, so that it has ten times each pair."""
    ring = trimesh.creation.torus(1.0, 0.3, major_sections=48, minor_sections=24)
    paths = [crate(suite.folder / f"{copies}.3mf", ring, copies) for copies in (1, 10)]
    few, many = in_turns(5, *(partial(relief, "clash", path, "--range", 0.2) for path in paths))
    counts = [len(runs[0].result["parts"]) for runs in (few, many)]
    measured = f"{counts[0]} parts {duration(seconds(few))}, {counts[1]} parts {duration(seconds(many))}"
    suite.row("ten times the parts at equal density", measured, ratios(seconds(many), seconds(few)), at_most=12)
    listed = [len(runs[0].result["pairs"]) for runs in (few, many)]
    clashing = [sum(pair["intersecting"] for pair in runs[0].result["pairs"]) for runs in (few, many)]
    suite.check(
        listed[1] == 10 * listed[0] and clashing[1] == 10 * clashing[0] > 0,
        f"{listed[0]} and {listed[1]} pairs are listed, of which {clashing[0]} and {clashing[1]} intersect",
    )


with Suite() as suite:
    so100 = suite.file("assemblies/so100/so100.urdf")
    if suite.wants("arm") and so100 is None:
        print("the rows of the SO-100 arm need assemblies/so100/so100.urdf in the data folder")
    elif suite.wants("arm") and so100:
        arm(suite, so100, "through half its limits", 0.5)
        arm(suite, so100, "to its limits", 1)
    if suite.wants("parts"):
        parts(suite)
