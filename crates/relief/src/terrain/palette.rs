//! The colours of terrain: water or ground by height, ground by its slope, and both under one fixed light.

use std::str::FromStr;

use rayon::prelude::*;

use super::delaunay::IndexedTin;
use crate::geom::{Mesh, Triangle, Vec3};

/// The unit vector toward the light: from the north-west and 45° up, as maps are shaded.
const LIGHT: Vec3 = Vec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);
/// The brightness of a face turned away from the light. Level ground has brightness 1.
const AMBIENT: f64 = 0.35;

/// Colours by the z of a unit normal: 0 for a wall, 1 for level ground.
///
/// As text it is a list of colours from steep to level, each either placed (`0.8:a08c6e`) or, if none is, spread
/// evenly (`#555555,#77aa55`).
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    stops: Vec<(f64, [u8; 3])>,
}

/// Why stops or text make no [`Gradient`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; write colours from steep to level, placed by the normal's z, as in 0.5:807468,1:6a9a50")]
pub struct GradientError(String);

impl Gradient {
    /// Blends between these red, green and blue values at rising places from 0 to 1, and holds the ends beyond them.
    pub fn new(stops: Vec<(f64, [u8; 3])>) -> Result<Self, GradientError> {
        if stops.is_empty() {
            Err(GradientError("there is no colour".into()))
        } else if !stops.iter().all(|stop| (0.0..=1.0).contains(&stop.0)) || !stops.is_sorted_by(|a, b| a.0 <= b.0) {
            Err(GradientError("the places must rise from 0 to 1".into()))
        } else {
            Ok(Self { stops })
        }
    }

    /// The colour for a normal with this z.
    #[inline]
    pub fn color(&self, normal_z: f64) -> [u8; 3] {
        bytes(self.blend(normal_z))
    }

    #[inline]
    fn blend(&self, normal_z: f64) -> Vec3 {
        let above = self.stops.iter().filter(|stop| stop.0 <= normal_z).count();
        let low = self.stops[above.saturating_sub(1)];
        let high = self.stops[above.min(self.stops.len() - 1)];
        let share = if high.0 > low.0 { (normal_z - low.0) / (high.0 - low.0) } else { 0.0 };
        channels(low.1).lerp(channels(high.1), share)
    }
}

impl Default for Gradient {
    /// Grey rock, then earth, dry grass and green flats.
    fn default() -> Self {
        let stops = [
            (0.35, [142, 136, 134]),
            (0.72, [168, 144, 116]),
            (0.88, [184, 172, 116]),
            (0.96, [146, 168, 96]),
            (1.0, [112, 156, 88]),
        ];
        Self { stops: stops.into() }
    }
}

impl FromStr for Gradient {
    type Err = GradientError;

    fn from_str(text: &str) -> Result<Self, GradientError> {
        let last = text.matches(',').count().max(1);
        let is_placed = text.contains(':');
        let stop = |nth: usize, word: &str| {
            let (place, hex) = match word.split_once(':') {
                Some((place, hex)) => (place.trim().parse().ok()?, hex),
                None if is_placed => return None,
                None => (nth as f64 / last as f64, word),
            };
            let hex = hex.trim().trim_start_matches('#');
            let is_hex = hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
            let [_, rgb @ ..] = u32::from_str_radix(hex, 16).ok().filter(|_| is_hex)?.to_be_bytes();
            Some((place, rgb))
        };
        let stops = text.split(',').enumerate().map(|(nth, word)| {
            let form = if is_placed { "PLACE:RRGGBB" } else { "RRGGBB" };
            stop(nth, word).ok_or_else(|| GradientError(format!("'{word}' is not {form}")))
        });
        Self::new(stops.collect::<Result<_, _>>()?)
    }
}

/// How terrain is coloured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Palette {
    /// A triangle whose centroid is lower is water.
    pub sea_level: f64,
    /// The colours of ground.
    pub ground: Gradient,
    /// The colours of what lies under water.
    pub water: Gradient,
}

impl Default for Palette {
    fn default() -> Self {
        let water = Gradient { stops: vec![(0.6, [44, 86, 140]), (1.0, [78, 142, 190])] };
        Self { sea_level: 0.0, ground: Gradient::default(), water }
    }
}

impl Palette {
    /// With this [`sea_level`](Self::sea_level).
    pub fn with_sea_level(self, sea_level: f64) -> Self {
        Self { sea_level, ..self }
    }

    /// With this gradient for the [`ground`](Self::ground).
    pub fn with_ground(self, ground: Gradient) -> Self {
        Self { ground, ..self }
    }

    /// With this gradient for the [`water`](Self::water).
    pub fn with_water(self, water: Gradient) -> Self {
        Self { water, ..self }
    }

    /// Whether the triangle's centroid is below sea level.
    #[inline]
    pub fn is_water(&self, triangle: &Triangle) -> bool {
        // Summing the differences keeps a triangle that lies exactly at sea level from rounding below it.
        triangle.0.iter().map(|corner| corner.z - self.sea_level).sum::<f64>() < 0.0
    }

    /// The triangle's colour without light, for a renderer that has its own.
    #[inline]
    pub fn color(&self, triangle: &Triangle) -> [u8; 3] {
        self.gradient(self.is_water(triangle)).color(upward(triangle.area_normal()).z)
    }

    /// The triangle's colour under the fixed light.
    #[inline]
    pub fn shaded(&self, triangle: &Triangle) -> [u8; 3] {
        self.lit(self.is_water(triangle), triangle.area_normal())
    }

    /// Each vertex's shaded colour, by its own height and the mean normal around it, for formats that colour vertices.
    pub fn vertex_colors(&self, mesh: &Mesh) -> Vec<[u8; 3]> {
        let vertices = mesh.vertices().par_iter().zip(mesh.vertex_normals()).with_min_len(1 << 14);
        vertices.map(|(vertex, normal)| self.lit(vertex.z < self.sea_level, normal)).collect()
    }

    /// As [`vertex_colors`](Self::vertex_colors), for a terrain's mesh in place.
    #[doc(hidden)]
    pub fn tin_colors(&self, tin: &IndexedTin) -> Vec<[u8; 3]> {
        tin.map_vertices(|vertex, normal| self.lit(vertex.z < self.sea_level, normal))
    }

    #[inline]
    fn gradient(&self, is_water: bool) -> &Gradient {
        if is_water { &self.water } else { &self.ground }
    }

    #[inline]
    fn lit(&self, is_water: bool, normal: Vec3) -> [u8; 3] {
        let normal = upward(normal);
        let brightness = AMBIENT + (1.0 - AMBIENT) / LIGHT.z * normal.dot(LIGHT).max(0.0);
        bytes(self.gradient(is_water).blend(normal.z) * brightness)
    }
}

#[inline]
fn upward(normal: Vec3) -> Vec3 {
    normal.normalized().map_or(Vec3::Z, |unit| unit * 1f64.copysign(unit.z))
}

#[inline]
fn channels([red, green, blue]: [u8; 3]) -> Vec3 {
    Vec3::new(red.into(), green.into(), blue.into())
}

#[inline]
fn bytes(color: Vec3) -> [u8; 3] {
    color.to_array().map(|channel| (channel + 0.5) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slope(height: f64, east: f64) -> Triangle {
        Triangle([Vec3::new(-1.0, 0.0, height - east), Vec3::new(1.0, 0.0, height + east), Vec3::new(0.0, 1.0, height)])
    }

    #[test]
    fn colours_by_height_slope_and_light() {
        let palette = Palette::default().with_sea_level(0.7).with_ground("000000,#c8c8c8".parse().unwrap());
        assert!(palette.is_water(&slope(0.69, 5.0)) && !palette.is_water(&slope(0.7, 0.0)));
        assert_eq!(palette.shaded(&slope(0.0, 0.0)), palette.water.color(1.0));
        assert_eq!(palette.shaded(&slope(1.0, 0.0)), [200; 3]);
        assert_eq!(palette.color(&slope(1.0, 0.75)), [160; 3]);
        assert!(palette.shaded(&slope(1.0, 0.75))[0] > 160 && palette.shaded(&slope(1.0, -0.75))[0] < 100);
    }

    #[test]
    fn reads_placed_stops_and_refuses_others() {
        let gradient: Gradient = "0.5:ff0000, 1:#0000ff".parse().unwrap();
        assert_eq!([0.0, 0.75, 1.0].map(|z| gradient.color(z)), [[255, 0, 0], [128, 0, 128], [0, 0, 255]]);
        for text in ["", "red", "1:ff0000,0:00ff00", "2:ff0000", "nan:ff0000", "0:ff0000,00ff00", "+fffff"] {
            assert!(text.parse::<Gradient>().is_err(), "{text}");
        }
    }
}
