//! GDAL's own metadata: a tag in a GeoTIFF, or an `.aux.xml` file beside any grid.

use quick_xml::events::{BytesStart, Event};

use super::raw::{Band, Geotransform};
use crate::text::number;
use crate::xml::{attribute, unescaped};
use crate::{Error, Result};

/// What it says of the grid and of its first band.
#[derive(Default)]
pub(super) struct GdalMetadata {
    pub band: Band,
    pub geotransform: Option<Geotransform>,
    /// Well-known text.
    pub system: Option<String>,
    /// The colour that has no data.
    pub no_data_color: Vec<f64>,
}

fn numbers(text: &str) -> Result<Vec<f64>> {
    let words = text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    words.map(|word| number(Some(word.as_bytes()))).collect()
}

impl GdalMetadata {
    pub fn parse(xml: &str) -> Result<Self> {
        let damaged = |_| Error::damaged("GDAL's metadata is not sound XML");
        let mut reader = quick_xml::Reader::from_str(xml);
        let mut found = Self::default();
        let mut open = 0usize;
        loop {
            let tag = match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => tag,
                Event::End(_) => {
                    open = open.saturating_sub(1);
                    continue;
                }
                Event::Eof if open > 0 => return Err(Error::cut_short("GDAL's metadata ends too early")),
                Event::Eof => return Ok(found),
                _ => continue,
            };
            let is_first_band = attribute(&tag, "band").is_none_or(|band| band == "1");
            if ["GDALMetadata", "PAMDataset", "PAMRasterBand", "Metadata"].contains(&tag.name().0) && is_first_band {
                open += 1;
                continue;
            }
            let text = reader.read_text(tag.name()).map_err(damaged)?;
            found.take(&tag, unescaped(&text).trim())?;
        }
    }

    fn take(&mut self, tag: &BytesStart, text: &str) -> Result<()> {
        let key = match tag.name().0 {
            "Item" if attribute(tag, "sample").is_some_and(|band| band == "0") => attribute(tag, "role"),
            "Item" => attribute(tag, "name").filter(|name| name == "NODATA_VALUES"),
            "MDI" => attribute(tag, "key").filter(|name| name == "NODATA_VALUES"),
            name => Some(name.to_owned()),
        };
        let value = || number(Some(text.as_bytes()));
        match key.filter(|_| !text.is_empty()).unwrap_or_default().to_lowercase().as_str() {
            "nodatavalue" => self.band.no_data = Some(value()?),
            "scale" => self.band.scale = Some(value()?),
            "offset" => self.band.offset = Some(value()?),
            "unittype" => self.band.unit = Some(text.to_owned()),
            "nodata_values" => self.no_data_color = numbers(text)?,
            "srs" => self.system = Some(text.to_owned()),
            "geotransform" => {
                let [x, x_by_column, x_by_row, y, y_by_column, y_by_row] =
                    numbers(text)?.try_into().map_err(|_| Error::damaged("its geotransform has not six numbers"))?;
                let corner =
                    Geotransform { first: [x, y], by_column: [x_by_column, y_by_column], by_row: [x_by_row, y_by_row] };
                self.geotransform = Some(corner.starting_at([0.5; 2]));
            }
            _ => {}
        }
        Ok(())
    }
}
