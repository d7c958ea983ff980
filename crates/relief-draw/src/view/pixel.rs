//! Colours packed in one number, for loops over every pixel.

/// Red, green, blue and opacity from the lowest byte up, the colours multiplied by the opacity.
pub(super) type Pixel = u32;

pub(super) const BLACK: Pixel = opaque([0; 3]);

#[inline(always)]
pub(super) const fn opaque([red, green, blue]: [u8; 3]) -> Pixel {
    u32::from_le_bytes([red, green, blue, 255])
}

/// The pixel `share` 256ths of the way to `to`, two channels at a time.
#[inline(always)]
pub(super) fn mix(from: Pixel, to: Pixel, share: u32) -> Pixel {
    let pair = |shift: u32| (from >> shift & 0xff_00ff) * (256 - share) + (to >> shift & 0xff_00ff) * share;
    (pair(0) >> 8 & 0xff_00ff) | (pair(8) & 0xff00_ff00)
}

/// Kept from 0 to 1; 0 for NaN.
#[inline(always)]
pub(super) fn saturated(share: f32) -> f32 {
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

/// A share from 0 to 1 in 256ths; 0 for NaN.
#[inline(always)]
pub(super) fn steps(share: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits, without the branches of a cast.
    (saturated(share) * 256.0 + 8_388_608.0).to_bits() & 511
}
