"""Terrain and heights."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import trimesh

import relief3d


def plane(xy):
    return np.c_[xy, 3 + xy @ [0.25, -0.5]]


def test_heights_and_normals_of_a_plane_keep_the_shape_of_the_places(rng):
    terrain = relief3d.Terrain()
    assert terrain.insert(plane(np.r_[[[0, 0], [0, 9], [9, 0], [9, 9]], rng.uniform(0, 9, (500, 2))])) == 504
    places = rng.uniform(0, 9, (4, 5, 2))
    np.testing.assert_allclose(terrain.height(places), 3 + places @ [0.25, -0.5])
    np.testing.assert_allclose(terrain.normal(places), np.tile([-1, 2, 4] / np.sqrt(21), (4, 5, 1)))
    assert terrain.height((4, 2)) == pytest.approx(3) and np.isnan(terrain.height([[10, 0], [np.nan, 1]])).all()
    assert len(terrain.triangles) == 2 * 504 - 6 and terrain.bounds.max[:2] == [9, 9]


def test_an_empty_terrain_has_no_ground_and_then_grows_point_by_point():
    terrain = relief3d.Terrain()
    assert terrain.triangles.shape == (0, 3) and terrain.bounds is None and np.isnan(terrain.height((0, 0)))
    assert terrain.insert([]) == 0 and terrain.height([]).shape == (0,) and terrain._repr_png_() is None
    kept = [terrain.insert(point) for point in [(0, 0, 1), (4, 0, 1), (0, 0, 7), (0, 4, 5)]]
    assert kept == [1, 1, 0, 1] and terrain.height((1, 2)) == 3 and len(terrain.triangles) == 1


LAYOUTS = {
    "float32": lambda a: a.astype(np.float32),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "uint8": lambda a: a.astype(np.uint8),
    "big-endian": lambda a: a.astype(">f8"),
    "object": lambda a: a.astype(object),
    "Fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "masked": np.ma.array,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_dtype_and_stride_gives_the_same(layout, rng):
    points, arrange = rng.integers(0, 12, (90, 3)).astype(float), LAYOUTS[layout]
    plain, other = relief3d.Terrain(), relief3d.Terrain()
    assert plain.insert(points) == other.insert(arrange(points))
    assert np.array_equal(plain.vertices, other.vertices)
    mesh = arrange(plain.vertices.copy()), arrange(plain.triangles.copy())
    for found in other.height(arrange(points[:, :2])), relief3d.height(mesh, arrange(points)):
        assert np.array_equal(found, plain.height(points))


def test_records_and_point_clouds_are_points(rng):
    points = rng.uniform(0, 9, (50, 3))
    for cloud in np.rec.fromarrays(points.T[::-1], names="Z,Y,X"), trimesh.PointCloud(points):
        terrain = relief3d.Terrain()
        terrain.insert(cloud)
        assert np.array_equal(terrain.vertices, points)
        assert np.array_equal(relief3d.scan(cloud).terrain.vertices, points)


def test_spacing_drops_points_in_input_order(rng):
    points, kept = rng.uniform(0, 9, (800, 3)), np.empty((0, 3))
    for point in points:
        if np.linalg.norm(kept - point, axis=1).min(initial=9) > 1.5:
            kept = np.r_[kept, [point]]
    terrain = relief3d.Terrain(spacing=1.5)
    terrain.insert(points)
    assert np.array_equal(terrain.vertices, kept)


def test_threads_can_share_a_terrain(rng):
    points, terrain = plane(rng.uniform(0, 9, (8000, 2))), relief3d.Terrain()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda part: (terrain.insert(part), terrain.height(part))[1], np.split(points, 40))
    assert np.array_equal(np.concatenate(list(found)), points[:, 2]) and len(terrain) == 8000


def test_scan_save_and_height_agree_with_the_program(rng, program, assert_same):
    np.savetxt("points.csv", plane(rng.uniform(0, 50, (3000, 2))), delimiter=",", header="x,y,z", comments="")
    found = relief3d.scan(Path("points.csv"), "ours.ply", spacing=1, max_edge=3)
    assert_same(found, "scan", "points.csv", "--spacing", 1, "--max-edge", 3, "-o", "theirs.ply", "-o", "theirs.tif")
    assert_same(relief3d.info("ours.ply"), "info", "ours.ply")
    grown = relief3d.Terrain(1, max_edge=3)
    grown.insert("points.csv")
    grown.save(["saved.ply", "saved.tif"])
    for ours, theirs in ("ours.ply", "theirs.ply"), ("saved.ply", "theirs.ply"), ("saved.tif", "theirs.tif"):
        assert Path(ours).read_bytes() == Path(theirs).read_bytes()
    expected = np.array(program("height", "theirs.tif", "points.csv")["points"], float)
    for places in "points.csv", expected:
        np.testing.assert_array_equal(relief3d.height("theirs.tif", places), expected[:, 2])
    assert found._repr_png_().startswith(b"\x89PNG") and grown.image(pixels=100).shape[2] == 4


def test_a_terrain_keeps_the_origin_of_its_first_file():
    Path("a.csv").write_text("lon,lat,z\n7,46,1\n7.001,46,2\n7,46.001,3\n")
    Path("b.csv").write_text("lon,lat,z\n7.01,46,1\n")
    terrain = relief3d.Terrain()
    assert terrain.insert("a.csv") + terrain.insert("b.csv") == 4
    terrain.save("both.ply")
    assert terrain.origin == relief3d.info("both.ply").origin == pytest.approx([7.0005, 46.0005])
    assert terrain.unit == "m" and terrain.bounds.max[0] == pytest.approx(736, abs=2)
