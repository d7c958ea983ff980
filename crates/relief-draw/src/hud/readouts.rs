//! What a display says in words and figures: its read-outs, its alerts, and that it is stale.

use relief::geom::Vec3;

use super::ink::{AMBER, DARK, RED, WHITE, symbol_unit};
use super::{Instruments, Level};
use crate::{Align, Canvas, Color, Text};

/// Draws the read-outs and the alert in force over a whole picture.
pub fn draw_readouts(canvas: &mut Canvas, instruments: &Instruments) {
    let mut panel = Panel::over(canvas);
    panel.read_outs(instruments);
    panel.alerts(instruments);
}

/// Crosses the whole picture out and says why, if its pose is too old. A frozen picture must not pass for a true one.
pub fn cross_out_if_stale(canvas: &mut Canvas, instruments: &Instruments) {
    let Some(seconds) = instruments.stale_for else { return };
    let mut panel = Panel::over(canvas);
    let [width, height] = panel.size;
    panel.canvas.rectangle([0.0, 0.0], panel.size, DARK.with_opacity(80));
    for (stroke, color) in [(9.0, DARK), (6.0, Color::rgb([255, 44, 36]))] {
        for ends in [[[0.0, 0.0], [width, height]], [[width, 0.0], [0.0, height]]] {
            panel.canvas.line(&ends, stroke * panel.unit, color);
        }
    }
    panel.banner(height / 2.0, 20.0, &format!("NO POSITION FOR {} s", seconds.floor()), [WHITE, RED]);
}

/// Whole numbers, except where tenths matter.
fn rounded(value: f64) -> String {
    let scale = if value.abs() < 19.95 { 10.0 } else { 1.0 };
    format!("{:.*}", usize::from(scale > 1.0), (value * scale).round() / scale + 0.0)
}

struct Panel<'a> {
    canvas: &'a mut Canvas,
    size: [f32; 2],
    /// Pixels for each unit in which symbols are measured.
    unit: f32,
}

impl<'a> Panel<'a> {
    fn over(canvas: &'a mut Canvas) -> Self {
        let size = [canvas.width(), canvas.height()].map(|side| side as f32);
        Self { canvas, size, unit: symbol_unit(size) }
    }

    fn text(&self, size: f32) -> Text {
        Text::new(size * self.unit).color(WHITE).align(Align::Center).bold()
    }

    fn plate(&mut self, [x, y]: [f32; 2], [width, height]: [f32; 2], color: Color) {
        let corner = [(x - width / 2.0).round(), (y - height / 2.0).round()];
        self.canvas.rectangle(corner, [width.round(), height.round()], color);
    }

    fn banner(&mut self, y: f32, size: f32, text: &str, [ink, paper]: [Color; 2]) {
        let style = self.text(size).color(ink);
        let middle = [self.size[0] / 2.0, y];
        self.plate(middle, [style.width(text) + 1.2 * size * self.unit, 1.8 * size * self.unit], paper);
        style.draw(self.canvas, middle, text);
    }

    fn read_outs(&mut self, instruments: &Instruments) {
        let [width, height] = self.size;
        let unit = self.unit;
        let known =
            |value: Option<f64>| value.filter(|_| instruments.stale_for.is_none()).map_or("– – –".into(), rounded);
        let is_guess = instruments.clearance.is_some() && instruments.unsensed_in == Some(0.0);
        let below = known(instruments.clearance) + if is_guess { " ?" } else { "" };
        let heading = format!("{:03}°", (instruments.heading().round() as i32).rem_euclid(360));
        let left = 62.0 * unit;
        let right = width - 62.0 * unit;
        let low = height - 34.0 * unit;
        let boxes = [
            ([width / 2.0, 30.0 * unit], "HEADING", heading),
            ([left, low], "SPEED", known(instruments.velocity.map(Vec3::length))),
            ([right, low], if instruments.is_afloat { "DEPTH" } else { "ABOVE GROUND" }, below),
            ([right, low - 46.0 * unit], "ALTITUDE", known(Some(instruments.pose.translation.z))),
        ];
        for ([x, y], name, value) in boxes.into_iter().take(if instruments.is_afloat { 3 } else { 4 }) {
            self.plate([x, y], [100.0 * unit, 42.0 * unit], DARK.with_opacity(175));
            self.text(9.5).color(Color::rgb([190, 200, 212])).draw(self.canvas, [x, y - 11.0 * unit], name);
            self.text(18.0).draw(self.canvas, [x, y + 6.5 * unit], &value);
        }
    }

    /// Nothing here ever says that the way is clear.
    fn alerts(&mut self, instruments: &Instruments) {
        let height = self.size[1];
        if let Some(level) = instruments.alert {
            let colors = if level == Level::Caution { [DARK, AMBER] } else { [WHITE, RED] };
            let words = level.words(instruments.is_afloat).to_uppercase().replace(',', " ·");
            let left = instruments.impact.map_or(String::new(), |(seconds, _)| format!("   {} s", seconds.floor()));
            self.banner(height - 62.0 * self.unit, 18.0, &format!("{words}{left}"), colors);
        }
        let sooner = |&seconds: &f64| instruments.impact.is_none_or(|(impact, _)| seconds < impact);
        if let Some(seconds) = instruments.unsensed_in.filter(sooner) {
            let what = if instruments.is_afloat { "UNSOUNDED WATER" } else { "UNSENSED GROUND" };
            let place = match seconds {
                0.0 => "BELOW".into(),
                ..=1.0 => "AHEAD".into(),
                _ => format!("IN {} s", seconds.ceil()),
            };
            self.banner(height - 26.0 * self.unit, 12.5, &format!("{what} {place}"), [AMBER, DARK.with_opacity(205)]);
        }
    }
}
