//! Colour scales whose bands each have their own grading.

use relief::gap::Settings;

use crate::Color;
use crate::color::{ramp, value_along};
use crate::gap::colors::{LOAD, REMOVED};
use crate::gap::{GapScale, SURFACE, gap_color};
use crate::legend::{number, round_down, with_unit};

/// The colours along a bar. A stop at a whole percent falls between two of them, so its edge is sharp and true.
const STEPS: usize = 1000;

/// From the tolerance outward.
const LOSS: [[u8; 3]; 4] = [[140, 220, 240], [70, 160, 235], [40, 90, 210], [36, 30, 130]];
const GAIN: [[u8; 3]; 4] = [[255, 232, 90], [255, 165, 40], [232, 70, 30], [150, 10, 30]];
const WITHIN: Color = Color::rgb([150, 212, 150]);
/// A deviation's colours end at most this many tolerances out, so that one deep speck does not wash out the rest.
const MOST_TOLERANCES: f64 = 20.0;
/// From the thinnest, below and above a required thickness.
const TOO_THIN: [[u8; 3]; 2] = [[110, 0, 40], [240, 30, 30]];
const THICK: [[u8; 3]; 5] = [[255, 190, 50], [240, 232, 90], [120, 205, 120], [60, 170, 200], [70, 110, 215]];

/// What the colours of a kind of value mean.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColorScale {
    /// What the value is called.
    pub name: String,
    /// Its unit, which may be empty.
    pub unit: String,
    /// What it means to have no value.
    pub absent: String,
    /// Rising shares of the bar's length from 0 to 1, each with its value. They are evenly graded between.
    pub stops: Vec<(f64, f64)>,
    /// The value that is least worth seeing. A thinned mesh keeps those farthest from it.
    pub(super) calm: f64,
    pub(super) colors: Vec<Color>,
}

impl ColorScale {
    /// The most stops that a page can draw.
    const MAX_STOPS: usize = 8;

    /// The scale with two or more `stops`, on which the first value is the one to worry about.
    fn new([name, unit, absent]: [&str; 3], stops: &[(f64, f64)], color: impl Fn(f64) -> Color) -> Self {
        assert!((2..=Self::MAX_STOPS).contains(&stops.len()), "a scale has from 2 to 8 stops");
        let colors = (0..STEPS).map(|step| color(value_along(stops, (step as f64 + 0.5) / STEPS as f64))).collect();
        let calm = stops[stops.len() - 1].1;
        Self { name: name.into(), unit: unit.into(), absent: absent.into(), stops: stops.to_vec(), calm, colors }
    }

    /// The colours of a gap's pictures.
    pub fn gap(settings: &Settings, unit: &str) -> Self {
        let color = |gap: f64| gap_color(gap, settings).unwrap_or(SURFACE);
        Self::new(["Gap", unit, "nothing near"], &GapScale::new(settings).stops, color)
    }

    /// Those of the load, from 0 to 1.
    pub fn load() -> Self {
        let stops = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (share, share));
        Self { calm: 0.0, ..Self::new(["Load", "", "no load"], &stops, |load| ramp(&LOAD, load)) }
    }

    /// Those of a depth that was taken away, up to `most`.
    pub fn removal(most: f64, unit: &str) -> Self {
        let stops = [0.0, 0.5, 1.0].map(|share| (share, share * most));
        Self { calm: 0.0, ..Self::new(["Taken away", unit, "unchanged"], &stops, |depth| ramp(&REMOVED, depth / most)) }
    }

    /// Green within the tolerance, blue for loss and yellow to red for gain, out to about `greatest` on both sides.
    pub fn deviation(tolerance: f64, greatest: f64, unit: &str) -> Self {
        let far = round_up(greatest.clamp(2.0 * tolerance, MOST_TOLERANCES * tolerance));
        let gains = with_round_middle([(0.58, tolerance), (1.0, far)]);
        let stops: Vec<_> = gains.iter().rev().map(|&(share, value)| (1.0 - share, -value)).chain(gains).collect();
        let color = |value: f64| match (value.abs() - tolerance) / (far - tolerance) {
            beyond if beyond <= 0.0 => WITHIN,
            beyond => ramp(if value < 0.0 { &LOSS } else { &GAIN }, beyond),
        };
        Self { calm: 0.0, ..Self::new(["Deviation", unit, "not covered"], &stops, color) }
    }

    /// Red below the `required` thickness, and then orange through green to blue at about `usual`.
    pub fn thickness(least: f64, usual: f64, required: Option<f64>, unit: &str) -> Self {
        let enough = required.unwrap_or(least);
        let far = round_up(usual.max(2.0 * enough).max(f64::MIN_POSITIVE));
        let color = |value: f64| match value < enough {
            true => ramp(&TOO_THIN, value / enough),
            false => ramp(&THICK, (value - enough) / (far - enough)),
        };
        let names = ["Thickness", unit, "no opposite face"];
        match required {
            Some(_) => {
                Self::new(names, &[&[(0.0, 0.0)][..], &with_round_middle([(0.2, enough), (1.0, far)])].concat(), color)
            }
            None => Self::new(names, &with_round_middle([(0.0, enough), (1.0, far)]), color),
        }
    }

    /// The colour of a value; `None` for NaN. Beyond the ends it is that of the end.
    pub fn color(&self, value: f64) -> Option<Color> {
        let next = self.stops.partition_point(|stop| stop.1 < value).clamp(1, self.stops.len() - 1);
        let [(from, low), (to, high)] = [self.stops[next - 1], self.stops[next]];
        let share = if high > low { from + (to - from) * (value - low) / (high - low) } else { from };
        (!value.is_nan()).then(|| self.color_along(share))
    }

    /// The colour at a share of the bar's length.
    pub fn color_along(&self, share: f64) -> Color {
        self.colors[((share * STEPS as f64) as usize).min(STEPS - 1)]
    }

    /// Its name with its unit.
    pub fn title(&self) -> String {
        with_unit(&self.name, &self.unit)
    }

    /// Each stop's share and label.
    pub(super) fn ticks(&self) -> Vec<(f32, String)> {
        self.stops.iter().map(|&(share, value)| (share as f32, number(value))).collect()
    }

    /// The values at its ends.
    pub(super) fn ends(&self) -> [f64; 2] {
        [self.stops[0].1, self.stops[self.stops.len() - 1].1]
    }

    /// The decimals that tell apart a thousand values along it.
    pub fn decimals(&self) -> usize {
        let [low, high] = self.ends();
        (3.0 - (high - low).log10()).ceil().clamp(0.0, 12.0) as usize
    }
}

/// Two stops, and one between them at a round value.
fn with_round_middle([(from, low), (to, high)]: [(f64, f64); 2]) -> [(f64, f64); 3] {
    let step = round_down((high - low) / 3.0);
    let middle = (low.midpoint(high) / step).round() * step;
    [(from, low), (from + (to - from) * (middle - low) / (high - low), middle), (to, high)]
}

/// A number of one or two digits that is at least `value`, and at most a quarter more.
fn round_up(value: f64) -> f64 {
    let step = round_down(value / 4.0);
    (value / step - 1e-9).ceil() * step
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_end_exactly_at_the_tolerance_and_at_the_requirement() {
        let deviation = ColorScale::deviation(0.05, 0.27, "");
        let is_within = |value: f64| deviation.color(value) == Some(WITHIN);
        assert_eq!([-0.0501, -0.0499, 0.0499, 0.0501].map(is_within), [false, true, true, false]);
        assert_eq!(deviation.color(-9.0), Some(deviation.color_along(0.0)));
        assert!((deviation.ends()[1] - 0.3).abs() < 1e-12 && deviation.color(f64::NAN).is_none());
        let thickness = ColorScale::thickness(0.3, 2.0, Some(0.8), "");
        assert_eq!([0.799, 0.801].map(|value| thickness.color(value).unwrap().0[1] > 100), [false, true]);
    }
}
