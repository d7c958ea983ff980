//! The pieces that explain a figure: colour bars, swatches, scale bars and their numbers.

mod numbers;

use crate::{Align, Canvas, Color, Text};
pub(crate) use numbers::decimals_of;
pub use numbers::{
    count, decimals_for, grouped, in_full, measure, number, percent, place, quantity, round_down, with_unit,
};

/// The text of a legend.
pub(crate) const LABEL: Text = Text::new(15.0);

/// A level colour bar from `corner`. `color` gives the colour at each share of its width, and each tick is a share
/// with the label that stands under it. With its labels it takes 26 pixels more height than `size` says.
pub(crate) fn color_bar(
    canvas: &mut Canvas,
    corner: [f32; 2],
    size: [f32; 2],
    color: impl Fn(f32) -> Color,
    ticks: &[(f32, String)],
) {
    let [x, y] = corner.map(f32::round);
    let [width, height] = size.map(f32::round);
    for step in 0..width as usize {
        canvas.rectangle([x + step as f32, y], [1.0, height], color((step as f32 + 0.5) / width));
    }
    for (share, label) in ticks {
        let at = (x + share * (width - 1.0)).round();
        canvas.rectangle([at, y + height], [1.0, 5.0], Color::INK);
        LABEL.align(Align::Center).draw(canvas, [at, y + height + 17.0], label);
    }
}

/// A square of colour and its label, from `x` and centred on `y`. Returns the x at which the label ends.
pub fn swatch(canvas: &mut Canvas, [x, y]: [f32; 2], color: Color, label: &str) -> f32 {
    canvas.rectangle([x.round(), y.round() - 9.0], [18.0, 18.0], color);
    LABEL.draw(canvas, [x + 26.0, y], label);
    x + 26.0 + LABEL.width(label)
}

/// A bar of a round length, at most `room` pixels long, that ends at `x` and has its label above `y`.
/// `pixel` is the length of one pixel, in `unit`, which may be empty.
pub fn scale_bar(canvas: &mut Canvas, [x, y]: [f32; 2], room: f32, pixel: f64, unit: &str) {
    let length = round_down(f64::from(room) * pixel);
    let start = x - (length / pixel) as f32;
    let y = y.round();
    canvas.line(&[[start, y - 5.0], [start, y], [x, y], [x, y - 5.0]], 2.0, Color::INK);
    LABEL.align(Align::Center).draw(canvas, [(start + x) / 2.0, y - 15.0], &quantity(length, unit));
}

/// An arrow that points up, with an N under it, in a sheet's heading. Its right side is at `right`.
pub(crate) fn north_arrow(canvas: &mut Canvas, right: f32) {
    let middle = right - 9.0;
    canvas.polygon(&[[middle, 16.0], [right, 42.0], [middle, 36.0], [right - 18.0, 42.0]], Color::INK);
    LABEL.align(Align::Center).draw(canvas, [middle, 57.0], "N");
}

/// Gives each place its number, in a badge between two corners that covers neither another badge nor a place.
pub(crate) fn number_places(canvas: &mut Canvas, numbered: &[(usize, [f32; 2])], [low, high]: [[f32; 2]; 2]) {
    const RADIUS: f32 = 11.0;
    let mut badges = Vec::<[f32; 2]>::new();
    let places: Vec<[f32; 2]> = numbered.iter().map(|&(_, place)| place).collect();
    let middle = [low[0].midpoint(high[0]), low[1].midpoint(high[1])];
    for &[x, y] in &places {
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
                (low[0] + RADIUS..high[0] - RADIUS).contains(&x) && (low[1] + RADIUS..high[1] - RADIUS).contains(&y);
            inside && apart(&badges, 2.0 * RADIUS + 4.0) && apart(&places, 2.0 * RADIUS + 2.0)
        };
        badges.push((0..60).map(candidate).find(free).unwrap_or(candidate(0)));
    }
    for (&place, &badge) in places.iter().zip(&badges) {
        canvas.line(&[place, badge], 3.0, Color::PAPER);
        canvas.line(&[place, badge], 1.2, Color::INK);
    }
    for (&(number, _), &badge) in numbered.iter().zip(&badges) {
        canvas.disc(badge, RADIUS, Color::PAPER);
        canvas.ring(badge, RADIUS, 1.2, Color::INK);
        Text::new(13.0).bold().align(Align::Center).draw(canvas, badge, &number.to_string());
    }
}
