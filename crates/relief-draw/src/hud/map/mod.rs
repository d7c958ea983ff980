//! The moving map: sensed ground from above with north up, the track and the vehicle. For a boat it is a depth chart.

mod colors;
mod ground;
mod sheet;

use relief::cull::Model;
use relief::geom::Vec3;

use super::Instruments;
use super::ink::{AMBER, DARK, GREEN, HALO, RED, WHITE};
use crate::{Align, Canvas, Color, Text, legend};
use colors::Ramp;
use ground::PlanView;
pub use sheet::chart;

const TRACK: Color = Color::rgb([255, 80, 220]);
/// The track is drawn in steps of at least this many pixels.
const TRACK_STEP: f32 = 1.5;
/// The line before the vehicle reaches to where it will be in this many seconds.
const LEADER: f64 = 5.0;

/// What a map shows.
#[derive(Clone, Copy)]
pub struct MapContent<'a> {
    /// The sensed ground.
    pub model: &'a Model,
    /// For each of its triangles, whether it only spans a gap.
    pub bridges: &'a [bool],
    /// Single returns, which are shown where no triangle covers them. One beam on a straight course makes none.
    pub returns: &'a [Vec3],
    /// The lowest and the highest ground.
    pub heights: [f64; 2],
    /// Where the vehicle has been, in legs between the outages.
    pub track: &'a [Vec<Vec3>],
    /// Where it is, and its alerts.
    pub instruments: &'a Instruments,
    /// The unit's symbol, which may be empty.
    pub unit: &'a str,
    /// The longitude and latitude of an x and y, where that is known.
    pub lonlat: &'a dyn Fn([f64; 2]) -> Option<[f64; 2]>,
}

/// Which part of the world a map shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapView {
    /// The x and y in its middle.
    pub center: [f64; 2],
    /// The length of a pixel.
    pub pixel: f64,
    /// Its pixels across and down.
    pub size: [usize; 2],
}

impl MapView {
    /// Where a point appears, in pixels from the top left.
    pub fn project(&self, point: Vec3) -> [f32; 2] {
        let [width, height] = self.size.map(|side| side as f64 / 2.0);
        [width + (point.x - self.center[0]) / self.pixel, height - (point.y - self.center[1]) / self.pixel]
            .map(|pixels| pixels as f32)
    }

    /// The x and y that appear there.
    pub fn unproject(&self, [x, y]: [f32; 2]) -> [f64; 2] {
        let [width, height] = self.size.map(|side| side as f64 / 2.0);
        [self.center[0] + (f64::from(x) - width) * self.pixel, self.center[1] - (f64::from(y) - height) * self.pixel]
    }

    /// Pixels for each unit in which symbols are measured.
    fn unit(&self) -> f32 {
        (self.size[0].min(self.size[1]) as f32 / 520.0).clamp(0.7, 1.4)
    }
}

/// A longitude and a latitude as people write them, to about a metre.
pub fn lonlat_text([lon, lat]: [f64; 2]) -> String {
    format!("{}  {}", angle_text(lat, ['N', 'S'], 5), angle_text(lon, ['E', 'W'], 5))
}

fn angle_text(degrees: f64, sides: [char; 2], decimals: usize) -> String {
    format!("{:.decimals$}° {}", degrees.abs(), sides[usize::from(degrees < 0.0)])
}

/// The map, with ground in the warning colours of its depth below the vehicle if it `is_tinted`.
pub fn moving_map(content: &MapContent, view: &MapView, is_tinted: bool) -> Canvas {
    let mut canvas = draw(content, view, &Ramp::new(content, is_tinted));
    let [width, height] = view.size.map(|side| side as f32);
    let unit = view.unit();
    let text = Text::new(12.5 * unit).color(WHITE).halo(DARK).bold();
    let edge = 9.0 * unit;

    let length = legend::round_down(f64::from(width.min(height) * 0.36) * view.pixel);
    let end = edge + (length / view.pixel) as f32;
    let bar = [[edge, 2.0 * edge], [edge, 2.5 * edge], [end, 2.5 * edge], [end, 2.0 * edge]];
    outlined(&mut canvas, &bar, 1.5 * unit, WHITE);
    text.draw(&mut canvas, [1.5 * edge, 1.5 * edge], &legend::quantity(length, content.unit));

    let north = width - 1.5 * edge;
    let arrow =
        [[north, edge], [north + 0.6 * edge, 2.6 * edge], [north, 2.2 * edge], [north - 0.6 * edge, 2.6 * edge]];
    filled(&mut canvas, &arrow, unit, WHITE);
    text.align(Align::Center).draw(&mut canvas, [north, 3.6 * edge], "N");

    let position = content.instruments.pose.translation;
    let place = (content.lonlat)([position.x, position.y]).map(lonlat_text).unwrap_or_default();
    if text.width(&place) < width - 2.0 * edge {
        // In a whole picture the read-outs take the lower edge.
        let y = if width > 1.1 * height { 4.0 * edge } else { height - 1.3 * edge };
        text.draw(&mut canvas, [edge, y], &place);
    }
    canvas
}

/// The ground, the track and the vehicle.
fn draw(content: &MapContent, view: &MapView, ramp: &Ramp) -> Canvas {
    let unit = view.unit();
    let ground = PlanView::new(content, view);
    let mut canvas = ground.paint(ramp);
    for leg in content.track {
        draw_track(&mut canvas, view, leg);
    }
    if content.instruments.is_afloat {
        ground.label_depths(&mut canvas, ramp, unit);
    }
    let Instruments { pose, velocity, impact, alert, .. } = *content.instruments;
    let here = view.project(pose.translation);
    if let Some(velocity) = velocity {
        outlined(&mut canvas, &[here, view.project(pose.translation + velocity * LEADER)], 1.4 * unit, WHITE);
    }
    if let Some(((_, at), level)) = impact.zip(alert) {
        canvas.ring(view.project(at), 8.0 * unit, 5.0 * unit, DARK);
        canvas.ring(view.project(at), 8.0 * unit, 2.6 * unit, if level == super::Level::Warning { RED } else { AMBER });
    }
    let (east, north) = content.instruments.heading().to_radians().sin_cos();
    let [east, north] = [east as f32 * unit, north as f32 * unit];
    let dart = [[0.0, 11.0], [7.5, -8.0], [0.0, -3.5], [-7.5, -8.0]]
        .map(|[right, ahead]| [here[0] + right * north + ahead * east, here[1] + right * east - ahead * north]);
    filled(&mut canvas, &dart, unit, GREEN);
    canvas
}

/// Only what is in view goes to the canvas, and no finer than its pixels, so hours of track cost little.
fn draw_track(canvas: &mut Canvas, view: &MapView, leg: &[Vec3]) {
    let size = view.size.map(|side| side as f32);
    let stroke =
        |canvas: &mut Canvas, run: &[[f32; 2]]| canvas.line(run, view.unit().max(1.2), TRACK.with_opacity(220));
    let mut run: Vec<[f32; 2]> = Vec::new();
    for (nth, next) in leg.iter().map(|&position| view.project(position)).enumerate() {
        let last = run.last().copied().unwrap_or(next);
        if (0..2).any(|axis| last[axis].max(next[axis]) < 0.0 || last[axis].min(next[axis]) > size[axis]) {
            if run.len() > 1 {
                stroke(canvas, &run);
            }
            run.clear();
        }
        if run.is_empty() || (next[0] - last[0]).hypot(next[1] - last[1]) >= TRACK_STEP || nth + 1 == leg.len() {
            run.push(next);
        }
    }
    stroke(canvas, &run);
}

fn outlined(canvas: &mut Canvas, points: &[[f32; 2]], width: f32, color: Color) {
    canvas.line(points, width + 2.0, HALO);
    canvas.line(points, width, color);
}

fn filled(canvas: &mut Canvas, corners: &[[f32; 2]], unit: f32, color: Color) {
    canvas.line(&[corners, &corners[..2]].concat(), 3.0 * unit, DARK);
    canvas.polygon(corners, color);
}
