"""Gap, motion, adjust and articulate."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import trimesh

import relief3d

LENGTHS = {"direction": (0, 0, 1), "cell": 0.1, "range": 0.8, "contact": 0.1}
FLAGS = ["--direction", "0,0,1", "--cell", 0.1, "--range", 0.8, "--contact", 0.1]


@pytest.fixture
def parts(sheet):
    """A mound of height 1 under a roof at 1.05."""
    return sheet(lambda x, y: np.exp(-(x**2 + y**2) / 8)), sheet(lambda x, y: 1.05, down=True, side=3)


def test_a_mound_under_a_roof(parts):
    found = relief3d.gap(*parts, **LENGTHS, require=0.06)
    assert (found.min_gap, found.closest) == pytest.approx((0.05, 0.05), abs=1e-6)
    assert found.met is False and not found.intersecting and found.worst_t is None
    assert len(found.contacts) == 1 and found.contacts[0].at[:2] == pytest.approx([0, 0], abs=0.1)
    assert found.area.near == pytest.approx(8 * np.pi * np.log(4), rel=0.03) == found["area"]["near"]
    room = 1.05 - parts[0][0][:, 2]
    np.testing.assert_allclose(found.gap, np.where(room <= 0.8, room, np.nan), atol=1e-4)
    assert np.isfinite(found.map).sum() * 0.01 == pytest.approx(found.area.near)
    assert np.array_equal(found.vertices, parts[0][0]) and 0.9 < found.load.max() < 1


def test_arrays_paths_and_trimeshes_give_the_figures_and_files_of_the_program(parts, write_obj, assert_same):
    paths = [write_obj(f"{name}.obj", part) for name, part in zip("ab", parts, strict=True)]
    meshes = [trimesh.Trimesh(*part, process=False) for part in parts]
    for given in parts, paths, meshes, [trimesh.Scene(mesh) for mesh in meshes]:
        assert_same(relief3d.gap(*given, **LENGTHS), "gap", *paths, *FLAGS)
    found = relief3d.gap(*paths, ["ours.png", "ours.npy"], **LENGTHS)
    assert_same(found, "gap", *paths, *FLAGS, "-o", "theirs.png", "-o", "theirs.npy")
    assert Path("ours.png").read_bytes() == Path("theirs.png").read_bytes() == found._repr_png_()
    assert relief3d.gap(*paths, **LENGTHS)._repr_png_() == found._repr_png_()
    np.testing.assert_array_equal(found.map, np.load("theirs.npy"))


def test_every_form_of_a_motion_is_the_same_motion(parts):
    shifts, times = np.array([[0, 0, 0], [1, 0, -0.25], [2, 0, 0]]), np.arange(3.0)
    matrices = np.tile(np.eye(4), (3, 1, 1))
    matrices[:, :3, 3] = shifts
    rows = np.c_[times, shifts, np.tile([0, 0, 0, 1], (3, 1))]
    np.savetxt("motion.csv", rows[:, :4], delimiter=",", header="t,x,y,z", comments="")
    for motion in shifts, matrices, matrices[:, :3], rows, rows[:, 1:], (times, matrices), "motion.csv":
        found = relief3d.gap(*parts, **LENGTHS, motion=motion)
        assert (found.min_gap, found.worst_t) == pytest.approx((-0.2, 1), abs=1e-5) and found.intersecting
        assert np.nanmin(found.gap) == pytest.approx(-0.2, abs=1e-5) and found.t[np.nanargmin(found.gap)] == 1


def test_a_pickled_gap_keeps_its_keys_and_the_arrays_made_so_far(parts):
    found = relief3d.gap(*parts, **LENGTHS)
    load = found.load
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found and np.array_equal(copy.load, load)
    with pytest.raises(RuntimeError, match="pickled"):
        _ = copy.map


def test_adjust_clears_the_roof_or_says_why_not(parts, write_obj, assert_same):
    paths = [write_obj(f"{name}.obj", part) for name, part in zip("ab", parts, strict=True)]
    done = relief3d.adjust(*parts, clearance=0.3, **LENGTHS)
    assert_same(done, "adjust", *paths, *FLAGS, "--clearance", 0.3, "-o", "adjusted.ply")
    assert done.cleared and done.vertices[:, 2].max() <= 0.75 + 1e-6 and np.array_equal(done.faces, parts[0][1])
    assert (done.vertices != parts[0][0]).any(axis=1).sum() == done.moved
    assert relief3d.gap(done, parts[1], **LENGTHS).min_gap == pytest.approx(done.min_gap_after)
    with pytest.warns(relief3d.InputWarning, match="max_move"):
        held = relief3d.adjust(*parts, clearance=0.3, max_move=0.1, **LENGTHS)
    assert not held.cleared and held.unresolved[0].shortfall == pytest.approx(0.15, abs=0.02)


def test_articulate_gives_the_program_s_motion_and_it_never_sinks_deeper(sheet, write_obj, assert_same):
    def cusps(x, y):
        return 0.8 * np.sin(x) * np.cos(y)

    jaws = [(vertices * [3, 3, 1], faces) for vertices, faces in (sheet(cusps, down=True), sheet(cusps))]
    jaws[1][0][:, 2] -= 0.01
    moved = relief3d.articulate(*jaws, movement="protrusion", distance=2, forward=(0, 1, 0))
    paths = [write_obj(f"{name}.obj", jaw) for name, jaw in zip("ab", jaws, strict=True)]
    flags = ["--movement", "protrusion", "--distance", 2, "--forward", "0,1,0", "-o", "motion.csv"]
    assert_same(moved, "articulate", *paths, *flags)
    np.testing.assert_allclose(moved.motion, np.loadtxt("motion.csv", delimiter=",", skiprows=1), atol=1e-12)
    assert relief3d.gap(*jaws, motion=moved, cell=0.2).min_gap > moved.rest_gap - 0.02


def test_the_real_jaws_give_the_figures_of_the_program(data, assert_same):
    paths = data / "jaws/upper.ply", data / "jaws/lower.ply"
    found = relief3d.gap(*(trimesh.load(path, process=False) for path in paths))
    assert_same(found, "gap", *paths)
    assert found.intersecting and found.closest == pytest.approx(-0.102, abs=0.002)
