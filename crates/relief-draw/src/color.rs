//! Colours, and the gradients between them.

use tiny_skia::Paint;

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Nothing at all.
    pub const CLEAR: Self = Self([0; 4]);
    /// The background of figures.
    pub const PAPER: Self = Self::rgb([255, 255, 255]);
    /// Text and lines on paper.
    pub const INK: Self = Self::rgb([33, 41, 52]);
    /// Text that matters less.
    pub(crate) const FAINT_INK: Self = Self::rgb([104, 114, 128]);

    /// The opaque colour.
    pub const fn rgb([red, green, blue]: [u8; 3]) -> Self {
        Self([red, green, blue, 255])
    }

    /// Its red, green and blue.
    pub const fn to_rgb(self) -> [u8; 3] {
        [self.0[0], self.0[1], self.0[2]]
    }

    /// This colour with another opacity.
    pub const fn with_opacity(self, opacity: u8) -> Self {
        Self([self.0[0], self.0[1], self.0[2], opacity])
    }

    /// The colour `share` of the way to `other`.
    #[inline]
    pub fn mix(self, other: Self, share: f32) -> Self {
        let channel = |k: usize| f32::from(self.0[k]) + (f32::from(other.0[k]) - f32::from(self.0[k])) * share;
        Self([(channel(0) + 0.5) as u8, (channel(1) + 0.5) as u8, (channel(2) + 0.5) as u8, (channel(3) + 0.5) as u8])
    }

    /// This colour with red, green and blue multiplied by `light`.
    #[inline]
    pub fn lit(self, light: f32) -> Self {
        let channel = |k: usize| (f32::from(self.0[k]) * light + 0.5) as u8;
        Self([channel(0), channel(1), channel(2), self.0[3]])
    }

    #[inline]
    pub(crate) fn pixel(self) -> tiny_skia::PremultipliedColorU8 {
        tiny_skia::ColorU8::from_rgba(self.0[0], self.0[1], self.0[2], self.0[3]).premultiply()
    }

    pub(crate) fn paint(self) -> Paint<'static> {
        let mut paint = Paint::default();
        paint.set_color_rgba8(self.0[0], self.0[1], self.0[2], self.0[3]);
        paint
    }
}

/// The colour at `share` of the way along two or more evenly spaced stops.
#[inline]
pub(crate) fn ramp(stops: &[[u8; 3]], share: f64) -> Color {
    let along = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let first = usize::from(along as u8).min(stops.len() - 2);
    Color::rgb(stops[first]).mix(Color::rgb(stops[first + 1]), (along - first as f64) as f32)
}

/// The same at a value, with the stops spread over a range. A range of no length has the middle colour.
#[inline]
pub(crate) fn ramp_over(stops: &[[u8; 3]], [from, to]: [f64; 2], value: f64) -> Color {
    ramp(stops, if to > from { (value - from) / (to - from) } else { 0.5 })
}

/// The value at a share of a colour bar's length, between `stops` that are each a share and its value.
pub(crate) fn value_along(stops: &[(f64, f64)], share: f64) -> f64 {
    let next = stops.partition_point(|stop| stop.0 < share).clamp(1, stops.len() - 1);
    let [(from, low), (to, high)] = [stops[next - 1], stops[next]];
    low + (high - low) * (share - from) / (to - from)
}
