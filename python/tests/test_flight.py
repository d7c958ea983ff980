"""A flight that is fed as it goes."""

from pathlib import Path

import numpy as np
import pytest

import relief3d

SAMPLES = Path(__file__).resolve().parents[2] / "crates/relief-io/tests/samples/flights"
BEAMS = np.array([[1.0, 0, 0], [0, 0, -1]])


def test_fed_beams_give_what_their_log_gives():
    flight, began, log = relief3d.Flight(vehicle="drone", size=(400, 300)), [], []
    for t in np.arange(140) / 10:
        place, ranges = [10 * t, np.sin(t) / 5, 30], [150.25 - 10 * t if t > 3 else np.nan, 30]
        began += flight.move(t, place) + flight.sense(BEAMS, ranges)
        log += [[t, *place, 0, 0, 0, 1, *beam, length] for beam, length in zip(BEAMS, ranges, strict=True)]
    flown = relief3d.hud(log, vehicle="drone")
    assert [alert.level for alert in began] == ["caution", "warning"] and flight.alerts == began
    assert [alert.t for alert in began] == pytest.approx([alert.t for alert in flown.alerts], abs=0.11)
    assert (len(flight), len(flight.faces), flight.alert) == (flown.kept, flown.triangles, "warning")
    assert flight.clearance == pytest.approx(30) and flight.impact_in == pytest.approx(1.1, abs=0.1)

    sound = flight.image()
    assert [alert.level for alert in flight.wait(17) + flight.wait(18)] == ["stale"] and flight.alert == "stale"
    assert sound.shape == (300, 400, 4) and flight.image()[30, 40].tolist() == [255, 44, 36, 255]
    assert flight.chart().shape[1] > 1200
    flight.save("ground.ply")
    assert relief3d.info("ground.ply").points == len(flight)


def test_a_sweep_is_placed_by_its_mount_and_the_origin():
    flight = relief3d.Flight(origin=(8, 47, 500))
    flight.move(0, [1, 0, 10, 0, 0, np.sqrt(0.5), np.sqrt(0.5)])
    flight.sweep([[2, 0, -9], [np.nan, 0, 0], [0, 0, 0], [0, 0, 5]], mount=[1, 0, -1])
    np.testing.assert_allclose(flight.vertices, [[1, 3, 500]], atol=1e-6)
    np.testing.assert_allclose(flight.lonlat([0, 0]), [8, 47])


def test_the_bytes_of_a_link_place_the_flight():
    flight, data = relief3d.Flight(), (SAMPLES / "flight.tlog").read_bytes()
    for start in range(0, len(data), 50):
        flight.feed(data[start : start + 50])
    assert flight.vehicle == "drone" and flight.origin == pytest.approx([8, 47], abs=1e-4)
    assert len(flight) >= 9 and flight.vertices[:, 2] == pytest.approx(500, abs=5)


def test_misuse_is_refused_in_words():
    flight = relief3d.Flight()
    with pytest.raises(relief3d.Error, match="no pose yet"):
        flight.sense([0, 0, -1], 5)
    flight.move(5, [0, 0, 0])
    with pytest.raises(relief3d.Error, match="backward"):
        flight.move(4, [0, 0, 0])
    with pytest.raises(relief3d.Error, match="2 directions for 1 ranges"):
        flight.sense(BEAMS, 5)
    with pytest.raises(relief3d.Error, match="2 or 3 values"):
        relief3d.Flight(origin=[8])
    with pytest.raises(TypeError, match="fps"):
        relief3d.Flight(fps=3)
