mod alerts;
mod display;
mod sources;

use relief::geom::{Motion, Pose, Vec3};
use relief_draw::Canvas;
use relief_io::Beam;

use super::*;

/// The reading of a beam from a level vehicle at `from` that ends at `to`.
fn beam(time: f64, from: Vec3, to: Vec3) -> Reading {
    Reading::Beam(Beam::new(time, Pose::shift(from), (to - from).normalized().unwrap(), Some(from.distance(to))))
}

/// A flight that has sensed `ground` every 10 over 600 by 200, from far enough to trust it.
fn surveyed(ground: impl Fn(f64) -> f64) -> Flight {
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    for (x, y) in (0..=60).flat_map(|x| (-10..=10).map(move |y| (f64::from(x) * 10.0, f64::from(y) * 10.0))) {
        flight.take(&beam(-100.0, Vec3::new(-500.0, 0.0, 500.0), Vec3::new(x, y, ground(x)))).unwrap();
    }
    flight
}

fn screen(change: impl FnOnce(&mut DisplayOptions), head: Pose) -> Screen {
    let mut options =
        DisplayOptions { symbols: false, grid: false, map: Some(MapLayout::Off), ..DisplayOptions::default() };
    options.view.size = [400, 300];
    change(&mut options);
    Screen::new(&options, Motion::still(head)).unwrap()
}

/// The picture from `pose`, at the time of the flight's last.
fn picture(flight: &Flight, pose: Pose, mut screen: Screen) -> Canvas {
    screen.draw(flight, &flight.instruments(flight.now().unwrap().0, pose), 0).unwrap()
}
