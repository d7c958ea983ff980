//! The pieces that explain a figure: colour bars, swatches, scale bars and their numbers.

use relief::geom::Vec3;

use crate::{Align, Canvas, Color, Text};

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
        canvas.line(&[place, badge], 1.2, Color::INK);
    }
    for (&(number, _), &badge) in numbered.iter().zip(&badges) {
        canvas.disc(badge, RADIUS, Color::PAPER);
        canvas.ring(badge, RADIUS, 1.2, Color::INK);
        Text::new(13.0).bold().align(Align::Center).draw(canvas, badge, &number.to_string());
    }
}

/// The greatest of 1, 2 or 5 times a power of ten that is at most `value`, which is positive.
pub fn round_down(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [5.0, 2.0, 1.0].into_iter().map(|digit| digit * power).find(|&round| round <= value * (1.0 + 1e-9)).unwrap_or(power)
}

/// `value` to three significant digits, or to the unit from 100 up, without trailing zeros.
pub fn number(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    if decimals > 9.0 {
        return format!("{value:.2e}").replace('-', "−");
    }
    let digits = format!("{:.*}", decimals.max(0.0) as usize, value.abs());
    let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{}{digits}", if value < 0.0 { "−" } else { "" })
}

/// A [`number`] and its unit, which may be empty.
pub fn quantity(value: f64, unit: &str) -> String {
    format!("{} {unit}", number(value)).trim_end().to_owned()
}

/// An area if `power` is ², and a volume if it is ³, in this unit of length.
pub fn measure(value: f64, unit: &str, power: char) -> String {
    if unit.is_empty() { number(value) } else { format!("{}{power}", quantity(value, unit)) }
}

/// A number with so many decimals, and its thousands apart.
pub fn grouped(value: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let groups: Vec<_> =
        whole.as_bytes().rchunks(if whole.len() > 4 { 3 } else { 4 }).rev().map(String::from_utf8_lossy).collect();
    let is_negative = value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}{fraction}", if is_negative { "−" } else { "" }, groups.join("\u{202f}"))
}

/// As [`measure`], but to at least four significant digits, and with its thousands apart.
pub fn in_full(value: f64, unit: &str, power: char) -> String {
    let digits = grouped(value, (3.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize);
    if unit.is_empty() { digits } else { format!("{digits} {unit}{power}") }
}

/// A point's coordinates, with the decimals that tell lengths of `finest` apart.
pub fn place(point: Vec3, finest: f64) -> String {
    let decimals = (-finest.log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
    let scale = 10f64.powi(decimals as i32);
    // Adding zero turns −0 into 0.
    let rounded = point.to_array().map(|value| (value * scale).round() / scale + 0.0);
    rounded.map(|value| format!("{value:.decimals$}").replace('-', "−")).join(", ")
}

/// A share from 0 to 1 as a whole percentage. One that would round to none or to all gets a decimal.
pub fn percent(share: f64) -> String {
    let is_nearly_whole = (0.0005..0.005).contains(&share) || (0.99..0.9995).contains(&share);
    format!("{:.*}%", usize::from(is_nearly_whole), share * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_lengths_round() {
        assert_eq!([0.0, -0.18842, 1200.0, 0.1, 5.64e-5].map(number), ["0", "−0.188", "1200", "0.1", "0.0000564"]);
        assert_eq!([1.0, 19.0, 700.0].map(round_down), [1.0, 10.0, 500.0]);
    }
}
