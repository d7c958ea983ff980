"""Culling, rendering and flights."""

from pathlib import Path

import numpy as np
import pytest

import relief3d

DOWN = {"eye": (0, 0, 8), "at": (0, 0, 0), "fov": 30, "size": (48, 32)}


def test_a_render_is_the_program_s(sheet, write_obj, assert_same):
    land = sheet(lambda x, y: 1 + np.sin(x))
    view = relief3d.render(land, eye=(0, -15, 4), at=(0, 0, 1), size=(96, 64), output="ours.npy")
    flags = ["--eye", "0,-15,4", "--at", "0,0,1", "--size", "96x64", "-o", "theirs.png", "-o", "theirs.npy"]
    assert_same(view, "render", write_obj("land.obj", land), *flags)
    assert view._repr_png_() == Path("theirs.png").read_bytes() and view.image.shape == (64, 96, 4)
    for depth in view.depth, np.load("ours.npy"):
        np.testing.assert_array_equal(depth, np.load("theirs.npy"))
    assert np.isnan(view.depth[0]).all() and np.isfinite(view.depth[40]).any()


def test_the_nearer_of_two_surfaces_is_seen(sheet):
    view = relief3d.render(sheet(lambda x, y: 0), sheet(lambda x, y: 3), **DOWN)
    np.testing.assert_allclose(view.depth, 5, rtol=1e-5)


def test_culling_keeps_every_face_in_view_and_few_others(sheet):
    far, (vertices, faces) = sheet(lambda x, y: 50, side=3), sheet(lambda x, y: 0, side=101)
    renderer = relief3d.Renderer(far, (vertices, faces))
    kept = renderer.cull(**DOWN | {"size": (8, 8)}) - len(far[1])
    in_view = np.flatnonzero((np.abs(vertices[faces, :2]).max(axis=2) < 8 * np.tan(np.radians(15))).any(axis=1))
    assert np.isin(in_view, kept).all() and len(kept) < 2 * len(in_view) and (np.diff(kept) > 0).all()
    assert kept[0] >= 0 and len(renderer.cull(**DOWN, max_triangles=100)) <= 100 < len(in_view) < len(renderer)


def test_an_output_never_replaces_an_input(sheet):
    terrain = relief3d.Terrain()
    terrain.insert(sheet(lambda x, y: x)[0])
    terrain.save("land.png", pixels=32)
    before = Path("land.png").read_bytes()
    with pytest.raises(relief3d.Error, match="also an input"):
        relief3d.render("land.png", output="land.png", terrain_rgb=True)
    assert Path("land.png").read_bytes() == before


def test_a_flight_at_a_hill_is_the_program_s(sheet, write_obj, assert_same):
    vertices, faces = sheet(lambda x, y: 0.3 * x + 0.1 * np.sin(y))
    write_obj("hill.obj", (vertices * 20, faces))
    Path("path.csv").write_text("t,x,y,z\n0,-150,0,20\n10,-50,0,20\n")
    sensed = relief3d.sense("hill.obj", "ours.csv", path="path.csv", rate=2)
    assert_same(sensed, "sense", "hill.obj", "--path", "path.csv", "--rate", 2, "-o", "theirs.csv")
    flown = relief3d.hud("ours.csv", "last.png", spacing=2, fps=1, size=(160, 90))
    assert_same(flown, "hud", "theirs.csv", "--spacing", 2, "--fps", 1, "--size", "160x90", "-o", "last.png")
    log = np.genfromtxt("ours.csv", delimiter=",", skip_header=1)
    held = relief3d.hud(log, spacing=2, fps=1, sensor={1: (0, 0, 1)})
    assert (held.read, held.skipped, held.kept) == (flown.read, flown.skipped, flown.kept)
    path = [0, 10], [[-150, 0, 20], [-50, 0, 20]]
    assert relief3d.sense((vertices * 20, faces), path=path, rate=2) == sensed
    assert flown.alerts[-1].level == "warning" and flown.min_clearance == pytest.approx(35, abs=1)
