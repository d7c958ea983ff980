"""Align, occlude, compare and thickness."""

import pickle

import numpy as np
import pytest
import trimesh

import relief3d

AWAY = trimesh.transformations.rotation_matrix(2.0, [1, 2, 3], [30, 0, 0])
# That of the hills at the origin, by which a depth there is less across the surface.
SLOPE_COSINE = 0.873


def hills(x, y):
    return np.sin(0.04 * (x + 10) ** 2 + 0.3 * y) + np.cos(0.05 * x * y + 0.2 * x)


def test_a_cloud_is_aligned_and_the_result_is_compared(sheet):
    before = sheet(hills, side=61)
    after = trimesh.Trimesh(*sheet(lambda x, y: hills(x, y) - 0.3 * np.exp(-(x**2 + y**2)), side=61), process=False)
    points = trimesh.sample.sample_surface(after, 8000, seed=1)[0]
    moved = trimesh.transform_points(points, AWAY)
    found = relief3d.align(before, moved, pairs=np.c_[points[:4], moved[:4]])
    assert found.fitted and found.faces.shape == (0, 3) and found.image.shape[2] == 4
    np.testing.assert_allclose(found.vertices, points, atol=0.01)

    aligned = relief3d.align(before, after.copy().apply_transform(AWAY))
    np.testing.assert_allclose(aligned.matrix @ AWAY, np.eye(4), atol=1e-3)
    wear = relief3d.compare(before, aligned, tolerance=0.05)
    assert wear.min == np.nanmin(wear.deviation) == wear.regions[0].depth
    assert wear.min == pytest.approx(-0.3 * SLOPE_COSINE, abs=0.01)
    assert len(wear.deviation) == len(wear.vertices) and wear._repr_png_()[1:4] == b"PNG"
    assert pickle.loads(pickle.dumps(wear)).deviation.shape == wear.deviation.shape


def test_a_failed_fit_has_a_reason_and_no_surface(sheet):
    flat = sheet(lambda x, y: 0)
    with pytest.warns(relief3d.InputWarning, match="slide"):
        found = relief3d.align(flat, flat, near=True)
    assert not found.fitted and "slide" in found.reason and found._repr_png_() is None
    with pytest.raises(relief3d.Error, match="did not fit"):
        relief3d.compare(flat, found)


def test_thickness_and_occlusion_give_the_figures_of_the_program(sheet, write_obj, assert_same):
    plate = trimesh.creation.box([30, 30, 2])
    walls = relief3d.thickness(plate, require=1.5)
    assert walls.met and walls.min_thickness == np.nanmin(walls.thickness) == pytest.approx(2)
    assert_same(walls, "thickness", write_obj("plate.obj", (plate.vertices, plate.faces)), "--require", 1.5)

    cusps = sheet(lambda x, y: -4 + 0.02 * x + np.sin(0.3 * x) ** 2 + np.sin(0.3 * y) ** 2)
    closed = relief3d.occlude(plate, cusps)
    assert len(closed.contacts) == len(closed.gap.contacts) == 4
    assert closed.vertices[:, 2].max() == pytest.approx(-1, abs=0.005)
    assert_same(closed, "occlude", "plate.obj", write_obj("cusps.obj", cusps))
    assert_same(relief3d.compare("cusps.obj", "cusps.obj"), "compare", "cusps.obj", "cusps.obj")
