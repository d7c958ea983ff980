"""Ground, breaklines, check points, contours and volumes, on arrays and on files."""

import numpy as np
import pytest

import relief3d

pytestmark = pytest.mark.filterwarnings("ignore:.*names no unit")


@pytest.fixture
def yard(rng):
    """A cone, 12 in radius and 4 high, beside a shed."""
    x, y = rng.uniform(-40, 40, (2, 12_000))
    shed = 5 * ((np.abs(x - 25) < 6) & (np.abs(y) < 8))
    return np.c_[x, y, 0.5 + shed + np.maximum(4 - np.hypot(x, y) / 3, 0)]


def test_a_raw_cloud_becomes_contours_and_a_volume(yard):
    cloud = relief3d.classify(yard)
    np.testing.assert_array_equal(cloud.classes, np.where(yard[:, 2] > 5, 1, 2))
    lines = relief3d.contours(cloud.ground_points, interval=1)
    for line in lines.paths:
        np.testing.assert_allclose(np.hypot(*line[:, :2].T), 3 * (4.5 - line[:, 2]), atol=0.4)
    toe = [(-15, -15), (15, -15), (15, 15), (-15, 15)]
    pile = relief3d.volume(yard, ground=True, boundary=toe)
    assert len(lines.paths) == 4 and pile.fill == pytest.approx(np.pi * 144 * 4 / 3, rel=0.01)
    assert all(result.image.shape[2] == 4 and result._repr_png_()[1:4] == b"PNG" for result in (cloud, lines, pile))


def test_the_functions_give_what_the_commands_give(yard, assert_same):
    np.savetxt("yard.csv", yard, delimiter=",", header="x,y,z", comments="")
    assert_same(relief3d.classify("yard.csv"), "classify", "yard.csv")
    assert_same(relief3d.contours("yard.csv", ground=True), "contours", "yard.csv", "--ground")
    assert_same(relief3d.volume("yard.csv", level=1), "volume", "yard.csv", "--level", 1)


def test_a_breakline_stays_an_edge_among_later_points(rng):
    ridge = [(-9, 0, 2), (9, 0, 2)]
    points = np.c_[rng.uniform(-10, 10, (500, 2)), np.zeros(500)]
    terrain = relief3d.Terrain()
    terrain.insert_breakline(ridge)
    terrain.insert(points)
    along = np.c_[np.linspace(-9, 9, 50), np.zeros(50)]
    for ground in terrain, relief3d.scan(points, breaklines=ridge).terrain:
        np.testing.assert_allclose(ground.height(along), 2)
    with pytest.raises(relief3d.Error, match="height"):
        terrain.insert_breakline([(0, -5, 0), (0, 5, 0)])


def test_check_points_give_the_error_of_the_terrain(sheet):
    checked = relief3d.check_heights(sheet(lambda x, y: x), [(1, 2, 0.7), (3, 4, 3.4), (50, 0, 0)])
    assert checked.outside == 1 and checked.rmse == pytest.approx(np.sqrt((0.09 + 0.16) / 2))
