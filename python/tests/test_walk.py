"""Worlds and characters."""

from pathlib import Path

import numpy as np
import pytest

import relief3d

YARD = """
[outdoors]
boxes = [
    { min = [-9, -9, -1], max = [20, 9, 0] },
    { min = [3, -9, 0], max = [20, 9, 0.3] },
    { min = [10, -9, 0], max = [10.01, 9, 4] },
]
[[spawn]]
position = [0, 0, 0]
"""


@pytest.fixture
def yard():
    """A floor, a step at x = 3 and a thin wall at x = 10."""
    Path("yard.toml").write_text(YARD)
    return relief3d.World("yard.toml")


def test_a_character_climbs_what_it_can_and_stops_at_a_wall(yard):
    for options, end in ({}, [9.7, 0, 0.3]), ({"step": 0.1, "radius": 0.2}, [2.8, 0, 0]):
        runner = relief3d.Character(yard, **options)
        for _ in range(20):
            runner.step(np.array([90, 0], np.int8), 1 / 60)
        assert runner.feet == pytest.approx(end, abs=0.03) and runner.grounded


def test_a_jump_on_a_mesh_reaches_its_height(sheet):
    runner = relief3d.Character(relief3d.World(sheet(lambda x, y: 2)), (0, 0, 2), jump=1.5)
    track = runner.walk([[0.01, 1, 0, step == 0] for step in range(150)])
    assert track[:, 3].max() == pytest.approx(3.5, abs=0.05) and not track[50, 4]
    assert track[-1] == pytest.approx([1.5, 1.5, 0, 2, 1], abs=0.03)


def test_tracks_and_crowds_are_the_program_s(yard, rng, assert_same):
    moves = np.c_[np.full(200, 0.02), rng.uniform(-3, 9, 200), rng.uniform(-3, 3, 200), rng.random(200) < 0.05]
    np.savetxt("moves.csv", moves, delimiter=",", header="dt,vx,vy,jump", comments="")
    walked = relief3d.walk("yard.toml", moves="moves.csv", start=(1, 2, 0))
    assert_same(walked, "walk", "yard.toml", "--moves", "moves.csv", "--from", "1,2,0", "-o", "track.csv")
    held = relief3d.walk("yard.toml", moves=moves, start=(1, 2, 0))
    for track in walked.track, held.track, relief3d.Character(yard, (1, 2, 0)).walk(moves):
        np.testing.assert_array_equal(track, np.loadtxt("track.csv", delimiter=",", skiprows=1))
    crowd = relief3d.walk("yard.toml", crowd=9, ticks=30, seed=4)
    assert_same(crowd, "walk", "yard.toml", "--crowd", 9, "--ticks", 30, "--seed", 4)
    assert crowd.track.shape == (9, 5) and crowd.position is None


def test_rays_give_distances(yard):
    found = yard.cast((0, 0, 1), [[5, 0, 0], [0, 0, -1], [0, 0, 1]])
    np.testing.assert_allclose(found, [10, 1, np.nan])
    assert np.isnan(yard.cast((0, 0, 1), (1, 0, 0), reach=9)) and yard.spawns.tolist() == [[0, 0, 0]]


def test_a_character_rides_reports_crouches_and_flies():
    lift = "[[mover]]\nboxes = [{ min = [-1, -1, -1], max = [1, 1, 0] }]\n"
    path = "path = [{ t = 0, position = [0, 0, 0] }, { t = 3, position = [0, 0, 3] }]\n"
    Path("shaft.toml").write_text("[outdoors]\nboxes = [{ min = [-9, -9, 4.5], max = [9, 9, 5] }]\n" + lift + path)
    rider = relief3d.Character(relief3d.World("shaft.toml"), (0, 0, 0))
    rider.step((0, 0), 2)
    assert (rider.time, rider.crushed) == (2, False) and rider.feet == pytest.approx([0, 0, 2], abs=1e-3)
    np.testing.assert_allclose([rider.ground_normal, rider.ground_velocity], [[0, 0, 1]] * 2, atol=1e-9)
    rider.step((0, 0), 2)
    assert rider.crushed and rider.set_height(1.2)
    rider.step((0, 0), 0.01)
    assert not rider.crushed and not rider.set_height(1.8) and rider.height == 1.2
    rider.step((0, 0), 0.02, rise=30)
    assert rider.ground_normal is None and rider.feet[2] == pytest.approx(3.3, abs=1e-3)
    np.testing.assert_allclose([(impact.normal[2], impact.speed) for impact in rider.impacts], [(-1, 30)])


def test_a_way_is_found_for_a_body_that_can_take_it(yard, assert_same):
    floor = relief3d.NavMesh(yard)
    np.testing.assert_allclose(floor.path((0, 0, 0), (8, 2, 0.3)), [[0, 0, 0], [8, 2, 0.3]], atol=0.1)
    assert floor.path((0, 0, 0), (12, 0, 0.3)) is None
    assert relief3d.NavMesh(yard, step=0.1).path((0, 0, 0), (8, 2, 0.3)) is None
    vertices, faces = floor.mesh
    assert faces.max() == len(vertices) - 1
    walked = relief3d.walk("yard.toml", goal=(8, 2, 0.3))
    assert_same(walked, "walk", "yard.toml", "--to", "8,2,0.3")
    assert (walked.arrived, walked.crushed) == (1, 0)
