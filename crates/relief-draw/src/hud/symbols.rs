//! The horizon, pitch ladder, headings and flight path marker.

use relief::geom::{Camera, Vec3};

use super::Instruments;
use super::ink::{DARK, GREEN, HALO, WHITE, symbol_unit};
use super::readouts::draw_readouts;
use crate::{Align, Canvas, Color, Text};

/// Below this speed the direction of travel is mostly noise.
const LEAST_SPEED: f64 = 0.05;

/// Draws the symbols over the picture of `camera`. Those that stand for directions lie where the world's are.
/// From a camera that is not `on_board`, the vehicle and its path are marked instead.
pub fn draw_symbols(canvas: &mut Canvas, camera: &Camera, instruments: &Instruments, on_board: bool) {
    let size = camera.size().map(|side| side as f32);
    let mut pen = Pen { canvas, camera, size, unit: symbol_unit(size) };
    let nose = instruments.pose.rotation.apply(Vec3::X);
    let heading = instruments.heading();
    if on_board {
        pen.horizon(heading);
        pen.ladder(heading, nose.z.clamp(-1.0, 1.0).asin().to_degrees());
        pen.nose(instruments);
        pen.flight_path(instruments);
    } else {
        pen.vehicle(instruments);
    }
    draw_readouts(canvas, instruments);
}

/// The direction at `azimuth` degrees clockwise from north and `elevation` above the horizon.
fn toward(azimuth: f64, elevation: f64) -> Vec3 {
    let (east, north) = azimuth.to_radians().sin_cos();
    let (up, level) = elevation.to_radians().sin_cos();
    Vec3::new(east * level, north * level, up)
}

struct Pen<'a> {
    canvas: &'a mut Canvas,
    camera: &'a Camera,
    size: [f32; 2],
    /// Pixels for each unit in which symbols are measured.
    unit: f32,
}

impl Pen<'_> {
    /// Where a direction appears, unless it is behind or nearly abeam.
    fn place(&self, direction: Vec3) -> Option<[f32; 2]> {
        let seen = self.camera.project(self.camera.pose().translation + direction.normalized()?)?;
        (seen.z > 0.05).then_some([seen.x as f32, seen.y as f32])
    }

    fn line(&mut self, points: &[[f32; 2]], width: f32, color: Color) {
        self.canvas.line(points, (width + 1.6) * self.unit, HALO);
        self.canvas.line(points, (width * self.unit).max(1.0), color);
    }

    /// A line through these offsets from `at`, in units.
    fn figure(&mut self, at: [f32; 2], offsets: &[[f32; 2]], color: Color) {
        let points: Vec<_> = offsets.iter().map(|[x, y]| [at[0] + x * self.unit, at[1] + y * self.unit]).collect();
        self.line(&points, 2.0, color);
    }

    fn between(&mut self, directions: &[Vec3], width: f32) {
        if let Some(points) = directions.iter().map(|&direction| self.place(direction)).collect::<Option<Vec<_>>>() {
            self.line(&points, width, WHITE);
        }
    }

    fn text(&self, size: f32) -> Text {
        Text::new(size * self.unit).color(WHITE).align(Align::Center).bold()
    }

    fn label(&mut self, direction: Vec3, text: &str) {
        if let Some(at) = self.place(direction).filter(|at| (0..2).all(|k| (0.0..self.size[k]).contains(&at[k]))) {
            self.text(11.5).halo(HALO).draw(self.canvas, at, text);
        }
    }

    /// The degrees that one unit spans at the view axis.
    fn degrees(&self) -> f64 {
        (f64::from(self.unit) / self.camera.scale()[1]).to_degrees().min(0.2)
    }

    fn horizon(&mut self, heading: f64) {
        let forward = self.camera.axes()[0];
        let ahead = forward.x.atan2(forward.y).to_degrees();
        let points: Vec<_> = (-17..=17).filter_map(|k| self.place(toward(ahead + 5.0 * f64::from(k), 0.0))).collect();
        self.line(&points, 1.5, WHITE);
        let degrees = self.degrees();
        for azimuth in (0..360u32).step_by(if degrees < 0.16 { 10 } else { 30 }) {
            let at = |units: f64| toward(azimuth.into(), units * degrees);
            // The middle is left to the nose and the flight path marker.
            if at(0.0).dot(toward(heading, 0.0)) < (44.0 * degrees).to_radians().cos() {
                self.between(&[at(0.0), at(6.0)], 1.3);
                let point = ["N", "E", "S", "W"].get(azimuth as usize / 90).filter(|_| azimuth % 90 == 0);
                self.label(at(15.0), &point.map_or(format!("{azimuth:03}"), |&point| point.into()));
            }
        }
    }

    /// Rungs below the horizon are dashed, and each has its tips toward the horizon.
    fn ladder(&mut self, heading: f64, pitch: f64) {
        let degrees = self.degrees();
        let side = toward(heading + 90.0, 0.0) * degrees.to_radians();
        for rung in (-90..=90i32).step_by(if degrees < 0.16 { 5 } else { 10 }) {
            if rung == 0 || (f64::from(rung) - pitch).abs() > 135.0 * degrees {
                continue;
            }
            let (middle, tip) =
                [0.0, 6.0 * degrees].map(|by| toward(heading, f64::from(rung) - by.copysign(rung.into()))).into();
            for side in [side, -side] {
                let dashes: &[[f64; 2]] =
                    if rung > 0 { &[[26.0, 66.0]] } else { &[[26.0, 35.0], [41.5, 50.5], [57.0, 66.0]] };
                dashes.iter().for_each(|ends| self.between(&ends.map(|units| middle + side * units), 1.3));
                self.between(&[middle + side * 66.0, tip + side * 66.0], 1.3);
                self.label(middle + side * 82.0, &rung.to_string().replace('-', "−"));
            }
        }
    }

    fn nose(&mut self, instruments: &Instruments) {
        if let Some(at) = self.place(instruments.pose.rotation.apply(Vec3::X)) {
            self.figure(
                at,
                &[[-20.0, 0.0], [-10.0, 0.0], [-5.0, 7.0], [0.0, 0.0], [5.0, 7.0], [10.0, 0.0], [20.0, 0.0]],
                WHITE,
            );
        }
    }

    /// The circle lies on the spot that the vehicle is going to.
    fn flight_path(&mut self, instruments: &Instruments) {
        let Some(at) = instruments.velocity.filter(|v| v.length() > LEAST_SPEED).and_then(|v| self.place(v)) else {
            return;
        };
        self.canvas.ring(at, 8.0 * self.unit, 3.6 * self.unit, HALO);
        for stroke in [[[-22.0, 0.0], [-8.5, 0.0]], [[8.5, 0.0], [22.0, 0.0]], [[0.0, -8.5], [0.0, -17.0]]] {
            self.figure(at, &stroke, GREEN);
        }
        self.canvas.ring(at, 8.0 * self.unit, 2.0 * self.unit, GREEN);
    }

    fn vehicle(&mut self, instruments: &Instruments) {
        let eye = self.camera.pose().translation;
        let place = instruments.pose.translation;
        let ground = instruments.clearance.map(|height| place - Vec3::Z * height);
        for end in ground.into_iter().chain(instruments.impact.map(|(_, at)| at)) {
            self.between(&[place - eye, end - eye], 1.3);
        }
        if let Some(at) = self.place(place - eye) {
            self.canvas.disc(at, 6.5 * self.unit, DARK);
            self.canvas.disc(at, 5.0 * self.unit, GREEN);
        }
    }
}
