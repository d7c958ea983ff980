//! The mapped part with its legend, its scale and its numbered contacts.

use relief::gap::{Contact, DistanceMap, Settings, Study};

use super::cells::{Blending, Dots, on_dots};
use super::colors::{CONTACT, GapScale, LOAD, REMOVED, SURFACE, gap_color, gap_edges, load_color};
use super::plan::{DOTS, FULL_LIGHT, Lights, Plan, dots_of};
use crate::chart::{WIDTH, titled};
use crate::color::ramp;
use crate::legend::{LABEL, color_bar, number, number_places, scale_bar, with_unit};
use crate::{Align, Canvas, Color};

const TALLEST: usize = 860;
const MARGIN: f32 = 28.0;
const HEADER: usize = 52;
const FOOTER: usize = 96;
/// More numbers than this hide the map; the deepest contacts get them.
const NUMBERED: usize = 24;
/// Neighbouring gaps that differ by more cells than this lie across an edge, and not on a slope.
const GAP_JUMP_CELLS: f64 = 6.0;
/// Loads are negated, so that the greatest is never lost.
const LOADS: Blending = Blending { jump: 0.5, limit: 0.0 };
const LEGEND_WIDTH: f32 = 760.0;

/// What a picture's colours show.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Layer<'a> {
    /// The least gap.
    Gap,
    /// The load at its peak.
    Load,
    /// The load's mean over time, as a share of the greatest.
    MeanLoad,
    /// How far each vertex was moved.
    Moved(&'a [f64]),
}

/// The fixed part seen from the moving one and shaded, ready to be coloured by any layer of its map.
pub struct MapSheet<'a> {
    study: &'a Study,
    map: &'a DistanceMap,
    plan: Plan<'a>,
    lights: Vec<Lights>,
}

impl<'a> MapSheet<'a> {
    /// The sheet for one of the study's maps.
    pub fn new(study: &'a Study, map: &'a DistanceMap) -> Self {
        let plan = Plan::new(study, map, WIDTH, TALLEST);
        Self { study, map, lights: plan.lights(), plan }
    }

    /// The picture of a layer. `unit` names the unit of length, and may be empty.
    pub fn picture(&self, contacts: &[Contact], layer: Layer, title: &str, unit: &str) -> Canvas {
        let &Self { study, map, ref plan, ref lights } = self;
        let rows = plan.depths.rows() / DOTS;
        let settings = study.settings();
        let gaps = Blending { jump: (GAP_JUMP_CELLS * settings.cell) as f32, limit: (map.reach() as f32).next_up() };
        let values = match layer {
            Layer::Gap => on_dots(plan, map, gaps, |sample| sample.gap),
            Layer::Load => on_dots(plan, map, LOADS, |sample| -sample.load),
            Layer::MeanLoad => on_dots(plan, map, LOADS, |sample| -sample.mean_load),
            Layer::Moved(lengths) => Dots::OfVertices(plan, lengths),
        };
        let most = match layer {
            Layer::Moved(lengths) => lengths.iter().copied().fold(0.0, f64::max),
            _ => map.cells().map(|sample| f64::from(sample.mean_load)).fold(0.0, f64::max),
        };
        let color = |value: f64| match layer {
            Layer::Gap => gap_color(value, &settings),
            Layer::Load => load_color(-value),
            Layer::MeanLoad => load_color(-value / most),
            Layer::Moved(_) => (-value > most / 200.0).then(|| ramp(&REMOVED, -value / most)),
        };

        let mut canvas = titled(title, HEADER + rows + FOOTER);
        // The colour is graded between these values, so that over a step this small the mean has the mean's colour.
        let (edges, step) = match layer {
            Layer::Gap => (gap_edges(&settings).to_vec(), settings.range / 8.0),
            Layer::Load => (vec![0.0], 0.1),
            Layer::MeanLoad => (vec![0.0], most / 10.0),
            Layer::Moved(_) => (vec![-most / 200.0], most / 10.0),
        };
        let is_graded =
            |low: f64, high: f64| high - low <= step && !edges.iter().any(|&edge| (low..=high).contains(&edge));
        let is_sunk = |value: f32| matches!(layer, Layer::Gap) && value < 0.0;
        let dot_color = |value: f32, light: f32| match color(f64::from(value)) {
            // Shade would pass for depth.
            Some(color) if color == CONTACT || light == 0.0 || is_sunk(value) => color,
            Some(color) => color.lit(0.3 + 0.7 / FULL_LIGHT * light),
            None if light == 0.0 => Color::PAPER,
            None => SURFACE.lit(light * (1.0 / FULL_LIGHT)),
        };
        canvas.set_pixels([0, HEADER], [WIDTH, rows], |x, y| {
            let lights = lights[y * WIDTH + x];
            let mut dots = [f32::INFINITY; DOTS * DOTS];
            if !values.is_bare(x, y) {
                for ((dot, place), light) in dots.iter_mut().zip(dots_of(x, y)).zip(lights) {
                    *dot = values.at(place, light != 0);
                }
            }
            let low = dots.into_iter().fold(dots[0], |least, value| if value < least { value } else { least });
            let high = dots.into_iter().fold(dots[0], |most, value| if value > most { value } else { most });
            let is_whole = lights.iter().all(|&light| light != 0) || lights == [0; DOTS * DOTS];
            if is_whole && (low == high || is_graded(low.into(), high.into())) {
                let light = f32::from(lights.map(u16::from).iter().sum::<u16>()) / lights.len() as f32;
                return dot_color(0.5 * low + 0.5 * high, light);
            }
            let [a, b, c, d] = std::array::from_fn(|nth| dot_color(dots[nth], lights[nth].into()));
            a.mix(b, 0.5).mix(c.mix(d, 0.5), 0.5)
        });
        let place = |contact: &Contact| plan.place(map.frame().local(contact.at)).map(|dots| dots as f32 / DOTS as f32);
        let places: Vec<_> = contacts.iter().take(NUMBERED).map(place).map(|[x, y]| [x, y + HEADER as f32]).collect();
        let numbered: Vec<_> = (1..).zip(places).collect();
        number_places(&mut canvas, &numbered, [[0.0, HEADER as f32], [WIDTH as f32, (HEADER + rows) as f32]]);

        let top = (HEADER + rows) as f32 + 34.0;
        let even = |most: f64| (0..=4).map(|k| (k as f32 / 4.0, number(most * f64::from(k) / 4.0))).collect::<Vec<_>>();
        let mut plain_bar = |name: &str, stops: &[[u8; 3]], most: f64| {
            LABEL.bold().draw(&mut canvas, [MARGIN, top - 16.0], name);
            color_bar(&mut canvas, [MARGIN, top], [440.0, 18.0], |share| ramp(stops, f64::from(share)), &even(most));
        };
        match layer {
            Layer::Load => plain_bar("Relative load at its peak", &LOAD, 1.0),
            Layer::MeanLoad => plain_bar("Relative load, mean over time", &LOAD, most),
            Layer::Moved(_) => plain_bar(&with_unit("Taken away", unit), &REMOVED, most),
            Layer::Gap => gap_legend(&mut canvas, top, &settings, unit),
        }
        scale_bar(&mut canvas, [WIDTH as f32 - MARGIN, top + 18.0], 200.0, plan.dot * DOTS as f64, unit);
        canvas
    }
}

fn gap_legend(canvas: &mut Canvas, top: f32, settings: &Settings, unit: &str) {
    let scale = GapScale::new(settings);
    // The first tick's label is centred on the bar's end.
    let left = MARGIN + 14.0;
    let color = |share: f32| gap_color(scale.gap_at(share.into()), settings).unwrap_or(SURFACE);
    color_bar(
        canvas,
        [left, top],
        [LEGEND_WIDTH, 18.0],
        color,
        &scale.stops.map(|(share, gap)| (share as f32, number(gap))),
    );
    LABEL.bold().draw(canvas, [left, top - 16.0], &with_unit("Gap", unit));
    for (name, [from, to]) in
        [("penetration", [1, 3]), ("contact", [3, 4]), ("within range", [4, 5]), ("beyond", [5, 6])]
    {
        let middle = scale.stops[from].0.midpoint(scale.stops[to].0) as f32;
        LABEL.align(Align::Center).draw(canvas, [left + LEGEND_WIDTH * middle, top - 16.0], name);
    }
}
