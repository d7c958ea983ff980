//! The mapped part with its legend, its scale and its numbered contacts.

use relief::gap::{Contact, DistanceMap, Settings, Study};

use super::colors::{
    CONTACT, FAR, LOAD, NEAR, PENETRATION, PICTURE_RANGES, REMOVED, SURFACE, gap_color, load_color, ramp,
};
use super::plan::{DOTS, Plan};
use crate::legend::{LABEL, color_bar, number, quantity, scale_bar, swatch};
use crate::{Align, Canvas, Color, Text};

const WIDTH: usize = 1100;
const TALLEST: usize = 860;
const MARGIN: f32 = 28.0;
const HEADER: usize = 52;
const FOOTER: usize = 96;
/// More numbers than this hide the map; the deepest contacts get them.
const NUMBERED: usize = 24;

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

/// The fixed part seen from the moving one, coloured by cell. `unit` names the unit of length, and may be empty.
pub fn map(study: &Study, map: &DistanceMap, contacts: &[Contact], layer: Layer, title: &str, unit: &str) -> Canvas {
    let Some(plan) = Plan::new(study, map, WIDTH, TALLEST) else { return Canvas::new(1, 1, Color::PAPER) };
    let rows = plan.depths.rows() / DOTS;
    let settings = study.settings();
    let values = match layer {
        Layer::Gap => plan.least_of_cells(map, |sample| sample.gap),
        Layer::Load => plan.least_of_cells(map, |sample| -sample.load),
        Layer::MeanLoad => plan.least_of_cells(map, |sample| -sample.mean_load),
        Layer::Moved(lengths) => plan.dots(|column, row| {
            let length = |(vertex, share): (usize, f64)| lengths.get(vertex).map_or(0.0, |length| length * share);
            plan.shares(column, row).map_or(0.0, |(_, shares)| -shares.map(length).iter().sum::<f64>() as f32)
        }),
    };
    let most = -f64::from(values.iter().copied().fold(0.0, f32::min));
    let color = |value: f64| match layer {
        Layer::Gap => gap_color(value, &settings),
        Layer::Load => load_color(-value),
        Layer::MeanLoad => load_color(-value / most),
        Layer::Moved(_) => (-value > most / 200.0).then(|| ramp(&REMOVED, -value / most)),
    };

    let mut canvas = Canvas::new(WIDTH, HEADER + rows + FOOTER, Color::PAPER);
    let light = plan.light();
    let dot_color = |[value, light]: [f32; 2]| match (color(f64::from(value)), light) {
        (Some(color), light) if color == CONTACT || light.is_nan() => color,
        (Some(color), light) => color.lit(0.3 + 0.7 * light),
        (None, light) if light.is_nan() => Color::PAPER,
        (None, light) => SURFACE.lit(light),
    };
    canvas.set_pixels([0, HEADER], [WIDTH, rows], |x, y| {
        let dot = |nth: usize| {
            [values[(y * DOTS + nth / DOTS) * WIDTH * DOTS + x * DOTS + nth % DOTS], light[y * WIDTH + x][nth]]
        };
        let is_like_first = |nth: usize| (0..2).all(|k| dot(nth)[k].to_bits() == dot(0)[k].to_bits());
        let first = dot_color(dot(0));
        if (1..4).all(is_like_first) {
            return first;
        }
        first.mix(dot_color(dot(1)), 0.5).mix(dot_color(dot(2)).mix(dot_color(dot(3)), 0.5), 0.5)
    });
    let place = |contact: &Contact| plan.place(map.frame().local(contact.at)).map(|dots| dots as f32 / DOTS as f32);
    let places: Vec<_> = contacts.iter().take(NUMBERED).map(place).map(|[x, y]| [x, y + HEADER as f32]).collect();
    number_places(&mut canvas, &places, rows as f32);

    let heading = Text::new(21.0).bold();
    heading.draw(&mut canvas, [MARGIN, 30.0], &heading.fitted(title, WIDTH as f32 - 2.0 * MARGIN));
    let top = (HEADER + rows) as f32 + 34.0;
    let in_unit = if unit.is_empty() { String::new() } else { format!(" ({unit})") };
    let even = |most: f64| (0..=4).map(|k| (k as f32 / 4.0, number(most * f64::from(k) / 4.0))).collect::<Vec<_>>();
    let mut plain_bar = |name: &str, stops: &[[u8; 3]], most: f64| {
        LABEL.bold().draw(&mut canvas, [MARGIN, top - 16.0], name);
        color_bar(&mut canvas, [MARGIN, top], [440.0, 18.0], |share| ramp(stops, f64::from(share)), &even(most));
    };
    match layer {
        Layer::Load => plain_bar("Relative load at its peak", &LOAD, 1.0),
        Layer::MeanLoad => plain_bar("Relative load, mean over time", &LOAD, most),
        Layer::Moved(_) => plain_bar(&format!("Taken away{in_unit}"), &REMOVED, most),
        Layer::Gap => gap_legend(&mut canvas, top, &settings, unit, &in_unit),
    }
    scale_bar(&mut canvas, [WIDTH as f32 - MARGIN, top + 18.0], 200.0, plan.dot * DOTS as f64, unit);
    canvas
}

fn gap_legend(canvas: &mut Canvas, top: f32, settings: &Settings, unit: &str, in_unit: &str) {
    let Settings { range, contact, .. } = *settings;
    LABEL.bold().draw(canvas, [MARGIN, top - 16.0], &format!("Gap{in_unit}"));
    let end = swatch(canvas, [MARGIN, top + 9.0], PENETRATION, "penetration");
    let end = swatch(canvas, [end + 22.0, top + 9.0], CONTACT, &format!("contact, up to {}", quantity(contact, unit)));
    let ticks = [
        (0.0, contact),
        (0.25, contact.midpoint(range)),
        (0.5, range),
        (0.75, 2.5 * range),
        (1.0, PICTURE_RANGES * range),
    ];
    let color = |share: f32| {
        if share < 0.5 { ramp(&NEAR, f64::from(share) * 2.0) } else { ramp(&FAR, f64::from(share) * 2.0 - 1.0) }
    };
    color_bar(
        canvas,
        [end + 40.0, top],
        [(810.0 - end - 40.0).max(300.0), 18.0],
        color,
        &ticks.map(|(share, gap)| (share, number(gap))),
    );
}

/// Numbers each place from 1, in a badge that covers neither another badge nor a place.
fn number_places(canvas: &mut Canvas, places: &[[f32; 2]], rows: f32) {
    const RADIUS: f32 = 11.0;
    let mut badges = Vec::<[f32; 2]>::new();
    let middle = [WIDTH as f32 / 2.0, HEADER as f32 + rows / 2.0];
    for &[x, y] in places {
        let outward = (y - middle[1]).atan2(x - middle[0]);
        let candidate = |nth: usize| {
            let turn = (nth % 12).div_ceil(2) as f32 * if nth.is_multiple_of(2) { 0.5 } else { -0.5 };
            let far = 40.0 + 22.0 * (nth / 12) as f32;
            [x + far * (outward + turn).cos(), y + far * (outward + turn).sin()]
        };
        let free = |&[x, y]: &[f32; 2]| {
            let apart =
                |others: &[[f32; 2]], room: f32| others.iter().all(|other| (other[0] - x).hypot(other[1] - y) > room);
            let inside =
                (RADIUS..WIDTH as f32 - RADIUS).contains(&x) && (RADIUS..rows - RADIUS).contains(&(y - HEADER as f32));
            inside && apart(&badges, 2.0 * RADIUS + 4.0) && apart(places, 2.0 * RADIUS + 2.0)
        };
        badges.push((0..60).map(candidate).find(free).unwrap_or(candidate(0)));
    }
    for (&place, &badge) in places.iter().zip(&badges) {
        canvas.line(&[place, badge], 1.2, Color::INK);
    }
    for (nth, &badge) in badges.iter().enumerate() {
        canvas.disc(badge, RADIUS, Color::PAPER);
        canvas.ring(badge, RADIUS, 1.2, Color::INK);
        Text::new(13.0).bold().align(Align::Center).draw(canvas, badge, &(nth + 1).to_string());
    }
}
