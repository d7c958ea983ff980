//! A distance map as an image that is projected onto its part.

use relief::gap::{DistanceMap, MapFrame};
use relief::geom::Vec3;

/// A map with more cells on a side than this is pooled, each pixel keeping the least gap.
const MAX_SIDE: usize = 2048;
/// The height of a span that is not there.
const NOWHERE: f32 = 1e30;

/// The cells of a distance map, ready to be uploaded. Painting by cell, and not by vertex, shows a contact that lies
/// in the middle of one large face.
#[derive(Clone, Debug)]
pub struct MapPaint {
    pub(super) frame: MapFrame,
    /// The corner of the first pixel, in the frame.
    pub(super) corner: Vec3,
    pub(super) pixel: f64,
    pub(super) size: [usize; 2],
    /// The gap and the height of the two spans with the least gaps.
    pub(super) pixels: Vec<[[f32; 2]; 2]>,
}

impl MapPaint {
    /// The image of `map`.
    pub fn new(map: &DistanceMap) -> Self {
        let first = map.cells().next().map_or([0; 2], |sample| sample.cell);
        let (low, high) = map.cells().fold((first, first), |(low, high), sample| {
            ([0, 1].map(|k| low[k].min(sample.cell[k])), [0, 1].map(|k| high[k].max(sample.cell[k])))
        });
        let cells = [0, 1].map(|k| high[k].abs_diff(low[k]) as usize + 1);
        let pool = cells[0].max(cells[1]).div_ceil(MAX_SIDE);
        let size = cells.map(|side| side.div_ceil(pool));
        let frame = *map.frame();
        let mut pixels = vec![[[NOWHERE; 2]; 2]; size[0] * size[1]];
        for least in map.cells() {
            let [x, y] = [0, 1].map(|k| least.cell[k].abs_diff(low[k]) as usize / pool);
            let pixel = &mut pixels[y * size[0] + x];
            if least.gap < pixel[0][0] {
                let spans = map.spans_in(least.cell);
                *pixel = [0, 1].map(|k| spans.get(k).map_or([NOWHERE; 2], |span| [span.gap, span.height]));
            }
        }
        let corner = Vec3::new(low[0].into(), low[1].into(), 0.0) * frame.cell();
        Self { frame, corner, pixel: frame.cell() * pool as f64, size, pixels }
    }

    /// The gap that is painted at a point on the part, if any is.
    pub fn gap_at(&self, point: Vec3) -> Option<f64> {
        let local = self.frame.local(point) - self.corner;
        let [x, y] = [local.x, local.y].map(|length| (length / self.pixel).floor());
        if x < 0.0 || y < 0.0 || x >= self.size[0] as f64 || y >= self.size[1] as f64 {
            return None;
        }
        let spans = self.pixels[y as usize * self.size[0] + x as usize];
        let apart = |span: &[f32; 2]| (f64::from(span[1]) - local.z).abs();
        let nearest = if apart(&spans[0]) <= apart(&spans[1]) { spans[0] } else { spans[1] };
        (apart(&nearest) < 8.0 * self.pixel).then_some(nearest[0].into())
    }
}

/// The colour of each gap.
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) colors: Vec<[u8; 4]>,
}

impl Ramp {
    pub(super) const STEPS: usize = 2048;

    /// Samples `color` from the gap `low` up to `high`. A gap that has no colour, or is greater, is left unpainted.
    pub fn new(low: f64, high: f64, color: impl Fn(f64) -> Option<[u8; 3]>) -> Self {
        let at = |step: usize| color(low + (high - low) * (step as f64 + 0.5) / Self::STEPS as f64);
        let colors = (0..Self::STEPS).map(|step| at(step).map_or([0; 4], |[red, green, blue]| [red, green, blue, 255]));
        Self { low, high, colors: colors.collect() }
    }
}
