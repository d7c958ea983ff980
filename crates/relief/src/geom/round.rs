//! Round lengths for defaults: 1, 2 or 5 times a power of ten.

/// The four round lengths that span the decade of `length`, rising.
fn decade(length: f64) -> [f64; 4] {
    let power = length.log10().floor() as i32;
    // Dividing by an exact power gives the double that is nearest to the decimal.
    [1.0, 2.0, 5.0, 10.0].map(|digit| if power < 0 { digit / 10f64.powi(-power) } else { digit * 10f64.powi(power) })
}

/// The round length that is nearest in ratio.
pub(crate) fn round_length(length: f64) -> f64 {
    let error = |candidate: &f64| (candidate / length).ln().abs();
    decade(length).into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(length)
}

/// The greatest round length that is at most `length`.
pub(crate) fn round_length_down(length: f64) -> f64 {
    let [one, two, five, _] = decade(length);
    [five, two].into_iter().find(|&round| round <= length).unwrap_or(one)
}
