"""Surveys and batches on a real cluster: two worker processes on the loopback address."""

import csv
import json
import os
import signal
from collections import Counter
from pathlib import Path

import distributed
import laspy
import numpy as np
import pytest
import tifffile
import trimesh

import relief3d
import relief3d.dask


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options)
    with cluster, distributed.Client(cluster) as client:
        yield client


def cut_into_nine(cloud):
    """Writes the folder `tiles`, and returns its files."""
    Path("tiles").mkdir()
    xy = cloud.xyz[:, :2]
    column, row = np.minimum((xy - xy.min(axis=0)) / np.ptp(xy, axis=0) * 3, 2).astype(int).T
    for tile in range(9):
        laspy.LasData(cloud.header, cloud.points[3 * row + column == tile]).write(f"tiles/{tile}.laz")
    return sorted(Path("tiles").iterdir())


@pytest.fixture
def tiles(rng):
    """Rolling ground around a lake, 120 m square."""
    x, y = rng.uniform(0, 120, (2, 40_000))
    x, y = (values[np.hypot(x - 45, y - 70) > 14] for values in (x, y))
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.offsets, header.scales = [5e5, 66e5, 0], [0.01] * 3
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = 5e5 + x, 66e5 + y, 20 + np.sin(x / 5) * np.cos(y / 7)
    return cut_into_nine(cloud)


def joined(survey):
    """The tiles' meshes as one (vertices, faces), in which equal points are one vertex."""
    corners = np.concatenate([trimesh.load(tile, process=False).triangles for tile in survey.tiles])
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, faces.reshape(-1, 3)


def assert_as_in_one_piece(survey, inputs, rng, **options):
    whole = relief3d.scan(inputs, "whole.tif", cell=survey.cell, max_edge=survey.max_edge, **options)
    np.testing.assert_array_equal(tifffile.imread(survey.mosaic), tifffile.imread("whole.tif"))
    assert relief3d.info(survey.mosaic) == relief3d.info("whole.tif") and survey.triangles == whole.triangles
    places = rng.uniform(whole.bounds.min[:2], whole.bounds.max[:2], (20_000, 2))
    places[::2, 0] = np.round(places[::2, 0] / survey.tile) * survey.tile
    found = np.fmax.reduce([relief3d.height(tile, places) for tile in survey.tiles])
    np.testing.assert_array_equal(found, whole.terrain.height(places))
    assert np.isfinite(found[::2]).mean() > 0.2


def test_a_killed_worker_loses_nothing_and_finished_tiles_are_not_made_again(client, tiles, rng, tmp_path):
    class KillOnce(distributed.WorkerPlugin):
        """The first worker to begin its fourth tile notes the records so far, and dies."""

        begun = 0

        def transition(self, key, start, finish, **_):
            self.begun += finish == "executing" and key.startswith("mesh_tile")
            if self.begun == 4 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").mkdir()
                dates = {str(path): path.stat().st_mtime_ns for path in (tmp_path / "out/work").glob("*.json")}
                (tmp_path / "killed/dates.json").write_text(json.dumps(dates))
                os.kill(os.getpid(), signal.SIGKILL)

    client.register_plugin(KillOnce(), name="kill")
    before = set(client.run(os.getpid).values())
    survey = relief3d.dask.survey("tiles", "out", tile=25, cell=0.5, max_edge=3)
    client.wait_for_workers(2, timeout=120)
    client.unregister_worker_plugin("kill")
    assert len(before & set(client.run(os.getpid).values())) == 1
    dates = json.loads(Path("killed/dates.json").read_text())
    assert 3 <= sum("tile_" in Path(path).name for path in dates) < len(survey.tiles)
    assert dates == {path: os.stat(path).st_mtime_ns for path in dates}
    assert_as_in_one_piece(survey, tiles, rng)


def test_tiles_give_the_ground_contours_and_volumes_of_one_piece(client, tiles):
    for tile in tiles:
        cloud = laspy.read(tile)
        on_roof = (np.abs(cloud.x - 500_080) < 6) & (np.abs(cloud.y - 6_600_040) < 6)
        cloud.z = np.where(on_roof, 27, cloud.z)
        cloud.write(tile)
    with pytest.warns(relief3d.InputWarning):
        survey = relief3d.dask.survey("tiles", "out", tile=50, ground=True, interval=0.5, level=20, max_edge=20)
    assert len(survey.classified) == 9 and survey.bounds.max[2] < 21.1 and 0 < survey.open_area < 700
    whole = relief3d.scan(survey.classified, classes=[2], max_edge=20).terrain
    assert survey.volume.fill == pytest.approx(relief3d.volume(whole, level=20).fill, rel=1e-9)
    lines = json.loads(Path(survey.contours[0]).read_text())["features"]
    assert len(lines) == relief3d.contours(whole, interval=0.5).lines


def test_a_restarted_run_makes_only_what_is_missing(client, tiles, rng):
    good = tiles[7].read_bytes()
    options = {"tile": 40, "cell": 1, "max_edge": 3, "client": client}
    first = relief3d.dask.survey("tiles", "out", **options)
    tiles[7].write_bytes(good[:2000])
    with pytest.raises(relief3d.FileError, match=r"7\.laz"):
        relief3d.dask.survey("tiles", "out", **options)
    tiles[7].write_bytes(good)
    mended = relief3d.dask.survey("tiles", "out", **options)
    assert (first.inputs_done, mended.inputs_done) == (9, 1) and 0 < mended.tiles_done < first.tiles_done
    for lost in mended.tiles[2], mended.mosaic:
        os.remove(lost)
    again = relief3d.dask.survey("tiles", "out", **options)
    assert (again.inputs_done, again.tiles_done) == (0, 1)
    assert_as_in_one_piece(again, tiles, rng)


def test_thinned_tiles_meet_without_cracks(client, tiles):
    survey = relief3d.dask.survey(tiles, "out", tile=30, spacing=1.5, max_edge=8)
    vertices, faces = joined(survey)
    edges = Counter(map(tuple, faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)))
    assert survey.kept < 8000 and max(edges.values()) == 1
    x, y = (vertices[[a for a, b in edges if (b, a) not in edges], :2] - [5e5, 66e5]).T
    assert ((np.maximum(abs(x - 60), abs(y - 60)) > 56) | (np.hypot(x - 45, y - 70) < 18)).all()


def test_real_lidar_in_nine_tiles_gives_the_heights_of_one_piece(client, data, rng):
    path = data / "terrain/ign_flat_698k.laz"
    cut_into_nine(laspy.read(path))
    assert_as_in_one_piece(relief3d.dask.survey("tiles", "out", max_edge=5), path, rng)


def test_gap_studies_make_one_table_and_resume(client, sheet, write_obj):
    floor, roofs = sheet(lambda x, y: 0, side=5), [sheet(lambda x, y, z=z: z, down=True, side=5) for z in (1, 2)]
    ground = relief3d.Terrain()
    ground.insert(floor[0])
    studies = [
        (write_obj("floor.obj", floor), write_obj("roof.obj", roofs[0])),
        {"name": "=high", "fixed": ground, "moving": roofs[1], "require": 3, "output": "high.npy"},
        ("floor.obj", "absent.obj"),
    ]
    with pytest.warns(relief3d.InputWarning, match="1 of 3 .*absent.obj"):
        table = relief3d.dask.gaps(studies, "table.csv", require=0.5, cell=0.5)
    assert [(row["closest"], row["met"]) for row in table] == [(1, True), (2, False), (None, None)]
    with open("table.csv") as file:
        assert [(row["name"], row["closest"]) for row in csv.DictReader(file)] == [
            ("0", "1.0"),
            ("'=high", "2.0"),
            ("2", ""),
        ]

    written = os.stat("high.npy").st_mtime_ns
    write_obj("absent.obj", roofs[0])
    write_obj("roof.obj", roofs[1])
    assert [row["closest"] for row in relief3d.dask.gaps(studies, "table.csv", require=0.5, cell=0.5)] == [2, 2, 1]
    assert os.stat("high.npy").st_mtime_ns == written


def test_a_mesh_is_refused_and_not_triangulated_anew(tmp_path):
    design = tmp_path / "design.obj"
    design.write_text("v 0 0 0\nv 9 0 0\nv 9 9 5\nv 0 9 0\nf 1 2 3\nf 1 3 4\n")
    with pytest.raises(relief3d.Error, match="faces a survey would lose"):
        relief3d.dask.survey(design, tmp_path / "out", tile=20, cell=1, max_edge=15)
