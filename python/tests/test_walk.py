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
