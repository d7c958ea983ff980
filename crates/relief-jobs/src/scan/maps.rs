//! What every map says of its job's coordinates.

use relief_draw::Canvas;
use relief_draw::plan::{MAX_PIXELS, SheetFrame};
use relief_io::Georeference;

use crate::{CoordinateSystem, Error, Result};

/// The pixels along a map's longer side, unless others are asked for.
const MAP_PIXELS: usize = 1400;

pub(crate) fn check_pixels(pixels: Option<usize>) -> Result<()> {
    if pixels.is_some_and(|pixels| !(16..=MAX_PIXELS).contains(&pixels)) {
        return Err(Error::invalid(format!("`pixels` must be from 16 to {MAX_PIXELS}")));
    }
    Ok(())
}

/// The frame of a map that is still to be drawn.
#[derive(Clone, Debug, Default)]
pub(crate) struct Framing {
    pub georeference: Georeference,
    pub title: String,
    pub pixels: Option<usize>,
}

impl Framing {
    pub fn unit(&self) -> &'static str {
        self.georeference.unit.map_or("", |unit| unit.symbol())
    }

    /// The names of the horizontal and the vertical system, as far as they are known.
    pub fn system(&self) -> String {
        let CoordinateSystem { crs, vertical_crs, .. } = (&self.georeference).into();
        crs.into_iter().chain(vertical_crs).collect::<Vec<_>>().join(" + ")
    }

    /// Metres that were made from degrees get a grid of those.
    pub fn draw(&self, draw: impl FnOnce(SheetFrame) -> Canvas) -> Canvas {
        let geolocator = self.georeference.origin.and_then(|_| self.georeference.own_geolocator());
        let lonlat = |position: [f64; 2]| geolocator.as_ref()?.lonlat(position);
        let degrees = geolocator.is_some().then_some(&lonlat as &dyn Fn([f64; 2]) -> Option<[f64; 2]>);
        draw(SheetFrame {
            title: &self.title,
            unit: self.unit(),
            system: &self.system(),
            pixels: self.pixels.unwrap_or(MAP_PIXELS),
            degrees,
        })
    }
}
