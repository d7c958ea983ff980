//! Numbers as pictures, reports and the window write them.

use relief::geom::Vec3;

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

/// A quantity's name with its unit, which may be empty.
pub fn with_unit(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.to_owned() } else { format!("{name} ({unit})") }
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

/// A whole number without a sign, with commas between its thousands.
pub fn count(whole: impl ToString) -> String {
    let digits = whole.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// As [`measure`], but to at least four significant digits, and with its thousands apart.
pub fn in_full(value: f64, unit: &str, power: char) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 3.0 - value.abs().log10().floor() };
    let digits = grouped(value, decimals.clamp(0.0, 3.0) as usize);
    if unit.is_empty() { digits } else { format!("{digits} {unit}{power}") }
}

/// The fewest decimals that show every multiple of `step`, up to nine.
pub(crate) fn decimals_of(step: f64) -> usize {
    let is_enough = |&decimals: &usize| {
        let scaled = step * 10f64.powi(decimals as i32);
        (scaled - scaled.round()).abs() < 1e-6 * scaled
    };
    (0..9).find(is_enough).unwrap_or(9)
}

/// The decimals that tell apart values which differ by `finest`.
pub fn decimals_for(finest: f64) -> usize {
    (-finest.log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize
}

/// A point's coordinates, with the decimals that tell lengths of `finest` apart.
pub fn place(point: Vec3, finest: f64) -> String {
    let decimals = decimals_for(finest);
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
        assert_eq!([0, 999, 1_002_003].map(count), ["0", "999", "1,002,003"]);
        assert_eq!([0.0, 68.568].map(|volume| in_full(volume, "m", '³')), ["0 m³", "68.57 m³"]);
        assert_eq!([1.0, 19.0, 700.0].map(round_down), [1.0, 10.0, 500.0]);
    }

    #[test]
    fn coordinates_are_grouped_and_have_the_decimals_of_their_step() {
        assert_eq!(
            [grouped(6_600_250.0, 0), grouped(-1250.26, 1), grouped(-0.001, 1)],
            ["6\u{202f}600\u{202f}250", "−1250.3", "0.0"]
        );
        assert_eq!([20.0, 0.5, 0.25, 0.0002].map(decimals_of), [0, 1, 2, 4]);
    }
}
