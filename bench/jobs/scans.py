"""Aligning, comparing and measuring scans of a jaw, as whole commands on one thread."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from harness import Run, Suite, duration, in_turns, python_peer, ratios, relief, seconds
from plyfile import PlyData
from trimesh.transformations import random_rotation_matrix, rotation_matrix, transform_points, translation_matrix

ROUNDS = 7
POINTS = 75_000
# All lengths are in millimetres.
NOISE = 0.02
NEAR_ACCURACY = 0.003
RIGHT = 0.05
# small_gicp gets the coarsest of these voxels that is accurate enough.
VOXELS = (1.0, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
STARTS = 100
STARTS_IN_A_ROUND = 20
rng = np.random.default_rng(1)


def cloud(mesh: Any, count: int) -> Any:
    points = trimesh.sample.sample_surface(mesh, count, seed=int(rng.integers(1 << 30)))[0]
    return np.array(points) + rng.normal(0, NOISE, points.shape)


def write(path: Path, points: Any) -> Path:
    trimesh.PointCloud(points).export(path)
    return path


def error(matrix: Any, start: Any, points: Any) -> float:
    """The root mean square of how far the points are from their places, once moved by `start` and back."""
    return float(np.sqrt(((transform_points(points, np.array(matrix) @ start) - points) ** 2).sum(1).mean()))


def near(suite: Suite, jaw: Any) -> None:
    points = cloud(jaw, POINTS)
    axis, way = trimesh.unitize(rng.normal(size=(2, 3)))
    start = translation_matrix(2 * way) @ rotation_matrix(np.radians(5), axis, jaw.centroid)
    fixed = write(suite.folder / "fixed.ply", cloud(jaw, POINTS))
    moving = write(suite.folder / "moving.ply", transform_points(points, start))
    peer = partial(python_peer, "small_gicp_near.py", fixed, moving)
    accurate = (voxel for voxel in VOXELS if error(peer(voxel).result["matrix"], start, points) <= NEAR_ACCURACY)
    voxel = next(accurate, VOXELS[-1])
    ours, theirs = in_turns(ROUNDS, partial(relief, "align", fixed, moving, "--near"), partial(peer, voxel))
    measured = f"Relief {duration(seconds(ours))}, small_gicp {duration(seconds(theirs))} on voxels of {voxel} mm"
    suite.row("align from 5° and 2 mm off", measured, ratios(seconds(theirs), seconds(ours)), at_least=1.5)
    errors = [error(runs[0].result["matrix"], start, points) for runs in (ours, theirs)]
    suite.check(errors[0] <= NEAR_ACCURACY, f"they are {errors[0] * 1e3:.1f} and {errors[1] * 1e3:.1f} µm off")


def anywhere(suite: Suite, jaw: Any) -> None:
    """Each cloud lacks a quarter of the jaw, on opposite sides."""
    whole = [cloud(jaw, POINTS * 4 // 3) for _ in range(2)]
    left, right = np.quantile(whole[0][:, 0], [0.25, 0.75])
    fixed = write(suite.folder / "fixed.ply", whole[0][whole[0][:, 0] < right])
    points = whole[1][whole[1][:, 0] > left]

    def each_start(paths: list[Path]) -> Run:
        runs = [relief("align", fixed, path) for path in paths]
        matrices = [run.result["matrix"] for run in runs]
        return replace(runs[-1], seconds=sum(seconds(runs)), result={"matrices": matrices})

    times: list[list[float]] = [[], []]
    counts = [0, 0]
    for round_ in range(STARTS // STARTS_IN_A_ROUND):
        shifts = rng.uniform(-100, 100, (STARTS_IN_A_ROUND, 3))
        starts = [translation_matrix(shift) @ random_rotation_matrix(rng.random(3)) for shift in shifts]
        paths = [write(suite.folder / f"{k}.ply", transform_points(points, start)) for k, start in enumerate(starts)]
        sides = [partial(each_start, paths), partial(python_peer, "open3d_anywhere.py", fixed, *paths)]
        for side in (round_ % 2, 1 - round_ % 2):
            run = sides[side]()
            times[side].append(run.seconds / STARTS_IN_A_ROUND)
            fits = zip(run.result["matrices"], starts, strict=True)
            counts[side] += sum(error(matrix, start, points) < RIGHT for matrix, start in fits)
    measured = f"Relief {duration(times[0])}, Open3D {duration(times[1])}"
    suite.row("align from anywhere", measured, ratios(times[1], times[0]), at_least=5)
    suite.check(counts[0] >= counts[1], f"of {STARTS} starts, {counts[0]} and {counts[1]} end within {RIGHT} mm")


def compare(suite: Suite, jaw: Any, path: Path) -> None:
    """The second jaw has its cusps worn by up to 0.3 mm, lies 0.03 mm aside, and is noisy."""
    worn = 0.3 * np.clip((jaw.vertices[:, 2] - np.quantile(jaw.vertices[:, 2], 0.1)) / -3, 0, 1)
    vertices = jaw.vertices + np.outer(worn, [0, 0, 1]) + [0.03, 0, 0] + rng.normal(0, 0.005, jaw.vertices.shape)
    other = suite.folder / "worn.ply"
    trimesh.Trimesh(vertices, jaw.faces, process=False).export(other)
    peer = partial(python_peer, "meshlib_compare.py", path, other, suite.folder / "distances.npy")
    ours, theirs = in_turns(ROUNDS, partial(relief, "compare", path, other), peer)
    measured = f"Relief {duration(seconds(ours))}, MeshLib {duration(seconds(theirs))}"
    suite.row("compare two jaws", measured, ratios(seconds(theirs), seconds(ours)), at_least=3)

    relief("compare", path, other, "-o", suite.folder / "map.ply")
    # MeshLib's distance is positive outside the other mesh, where that falls short.
    expected = -np.load(suite.folder / "distances.npy")[: len(jaw.vertices)]
    found = PlyData.read(suite.folder / "map.ply")["vertex"]["deviation"][: len(expected)]
    covered = np.isfinite(found)
    same = np.mean(np.abs(found - expected)[covered] < 1e-3)
    suite.check(
        same > 0.995, f"{covered.mean():.1%} of the vertices are covered, and {same:.2%} of those agree to 1 µm"
    )


def refined(mesh: Any) -> Any:
    """The same surface with ten times the faces: each becomes four, and three of those become three each."""
    vertices, faces = trimesh.remesh.subdivide(mesh.vertices, mesh.faces)
    whole = faces[3::4]
    split = np.delete(faces, np.s_[3::4], axis=0)
    centres = len(vertices) + np.arange(len(split))
    thirds = [np.column_stack([split[:, k], split[:, (k + 1) % 3], centres]) for k in range(3)]
    return trimesh.Trimesh(np.vstack([vertices, vertices[split].mean(1)]), np.vstack([whole, *thirds]), process=False)


def shell() -> Any:
    """A hollow ball of 164,000 faces, whose wall of about 1 mm has hills on its outside."""
    inner = trimesh.creation.icosphere(6, 20)
    outer = inner.copy()
    outer.vertices *= 1.05 + 0.01 * np.sin(0.4 * outer.vertices + 1).prod(axis=1, keepdims=True)
    inner.invert()
    return outer + inner


def scale(suite: Suite, upper: Any, lower: Any) -> None:
    """The shapes stay as they are, so each answer has to."""
    start = translation_matrix([30, -20, 10]) @ rotation_matrix(2, [1, 2, 3])
    shapes = {
        "upper": upper,
        "moved": upper.copy().apply_transform(start),
        "shifted": upper.copy().apply_translation([0.03, 0, 0]),
        "shell": shell(),
        "lower": lower.copy().apply_translation(0.2 * (lower.centroid - upper.centroid)),
    }
    for name, shape in shapes.items():
        shape.export(suite.folder / f"{name}1.ply")
        refined(shape).export(suite.folder / f"{name}10.ply")

    def results(command: str, *names: str) -> list[Any]:
        runs = suite.tenfold(command, lambda times: [command, *(suite.folder / f"{name}{times}.ply" for name in names)])
        return [each.result for each in runs]

    errors = [error(each["matrix"], start, upper.vertices) for each in results("align", "upper", "moved")]
    suite.check(max(errors) < NEAR_ACCURACY, f"they are {errors[0] * 1e3:.1f} and {errors[1] * 1e3:.1f} µm off")
    small, large = (each["rms"] for each in results("compare", "upper", "shifted"))
    suite.check(abs(large / small - 1) < 0.05, f"the deviations are {small:.4f} and {large:.4f}")
    small, large = (np.array(each["matrix"]) for each in results("occlude", "upper", "lower"))
    apart = error(small, np.linalg.inv(large), lower.vertices)
    suite.check(apart < RIGHT, f"the poses are {apart * 1e3:.0f} µm apart")
    small, large = (each["min_thickness"] for each in results("thickness", "shell"))
    suite.check(abs(large - small) < 1e-3, f"the thinnest walls are {small:.4f} and {large:.4f}")


with Suite() as suite:
    upper = suite.file("jaws/upper.ply")
    if upper is None:
        relief("demo", "--out", suite.folder / "demo")
        upper = suite.folder / "demo/upper.ply"
    mesh = trimesh.load_mesh(upper, process=False)
    if suite.wants("near"):
        near(suite, mesh)
    if suite.wants("anywhere"):
        anywhere(suite, mesh)
    if suite.wants("compare"):
        compare(suite, mesh, upper)
    if suite.wants("scale"):
        scale(
            suite, mesh, trimesh.load_mesh(suite.file("jaws/lower.ply") or upper.with_name("lower.ply"), process=False)
        )
