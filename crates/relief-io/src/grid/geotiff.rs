//! Writing GeoTIFF.

use std::io::Cursor;

use relief::geom::Vec3;
use relief::terrain::HeightGrid;
use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, Gray32Float, Gray64Float};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::place::{GeoKeys, Projection};
use crate::{Error, Frame, Result, Unit};

/// Heights up to this keep half a thousandth of a unit in `f32`; beyond it they are written as `f64`.
const SINGLE_PRECISION: f64 = 16384.0;

pub(super) fn encode(grid: &HeightGrid, frame: &Frame) -> Result<Vec<u8>> {
    let bounds = grid.bounds();
    let encoded = if bounds.min.z.abs().max(bounds.max.z.abs()) <= SINGLE_PRECISION {
        encode_as::<Gray32Float>(grid, frame, |height| height as f32)
    } else {
        encode_as::<Gray64Float>(grid, frame, |height| height)
    };
    encoded.map_err(|error| Error::new(format!("the grid does not fit a TIFF ({error})"), "give it larger cells"))
}

fn encode_as<C: ColorType>(grid: &HeightGrid, frame: &Frame, convert: fn(f64) -> C::Inner) -> TiffResult<Vec<u8>>
where
    [C::Inner]: TiffValue,
{
    let [mut dx, mut dy] = grid.cell();
    let mut corner = Vec3::new(grid.origin()[0] - dx / 2.0, grid.origin()[1] + (grid.rows() as f64 - 0.5) * dy, 0.0);
    if let Some(projection) = frame.origin.map(Projection::new) {
        let [east, north] = projection.metres_per_degree;
        (corner, dx, dy) = (projection.to_degrees(corner), dx / east, dy / north);
    }
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<C>(grid.columns() as u32, grid.rows() as u32)?;
    let tags = image.encoder();
    let notes: Vec<String> = frame.notes().into_iter().filter(|note| !note.starts_with("wkt")).collect();
    tags.write_tag(Tag::ImageDescription, format!("relief {}", notes.join(" ")).as_str())?;
    tags.write_tag(Tag::ModelPixelScaleTag, &[dx, dy, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
    tags.write_tag(Tag::GdalNodata, "nan")?;
    if let Some(keys) = keys(frame) {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.text.is_empty() {
            // Keys point into the text, so each byte keeps its place.
            let ascii = keys.text.bytes().map(|byte| if matches!(byte, 1..128) { char::from(byte) } else { '|' });
            tags.write_tag(Tag::GeoAsciiParamsTag, String::from_iter(ascii).as_str())?;
        }
    }
    let rows = grid.samples().chunks_exact(grid.columns()).rev();
    image.write_data(&rows.flatten().map(|&height| convert(height)).collect::<Vec<_>>())?;
    Ok(bytes.into_inner())
}

/// The input's own keys if it had any, else its code, else its well-known text in the way that GDAL reads.
fn keys(frame: &Frame) -> Option<GeoKeys> {
    let short = |key, value| [key, 0, 1, value];
    let crs = frame.crs.as_ref();
    let own = crs
        .and_then(|crs| crs.keys.clone())
        .filter(|keys| keys.get(GeoKeys::PROJECTED).is_some() || keys.get(GeoKeys::METHOD).is_some());
    let code = crs.and_then(|crs| u16::try_from(crs.epsg?).ok()).filter(|&code| code < GeoKeys::USER_DEFINED);
    let mut keys = GeoKeys::default();
    let mut entries = if frame.origin.is_some() || frame.unit == Some(Unit::Degree) {
        vec![
            short(GeoKeys::MODEL, 2),
            short(GeoKeys::GEOGRAPHIC, code.filter(|_| frame.origin.is_none()).unwrap_or(4326)),
        ]
    } else if let Some(own) = own {
        keys = own;
        // Heights have been brought to the horizontal unit, so the vertical system may no longer hold.
        let is_kept = |entry: &[u16; 4]| (GeoKeys::CITATION..GeoKeys::VERTICAL).contains(&entry[0]);
        keys.entries().iter().copied().filter(is_kept).chain([short(GeoKeys::MODEL, 1)]).collect()
    } else if let Some(code) = code {
        let unit = [Unit::Metre, Unit::Foot, Unit::UsFoot].iter().position(|&unit| Some(unit) == frame.unit);
        let unit = unit.map(|index| short(GeoKeys::LINEAR_UNIT, 9001 + index as u16));
        [short(GeoKeys::MODEL, 1), short(GeoKeys::PROJECTED, code)].into_iter().chain(unit).collect()
    } else {
        keys.text = format!("{}{}|", GeoKeys::WKT_PREFIX, crs?.wkt.as_ref()?);
        let citation =
            [GeoKeys::PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), keys.text.len().try_into().ok()?, 0];
        vec![short(GeoKeys::MODEL, GeoKeys::USER_DEFINED), citation]
    };
    entries.push(short(GeoKeys::RASTER, 1));
    entries.sort_unstable();
    keys.directory = [1, 1, 0, entries.len() as u16].into_iter().chain(entries.into_iter().flatten()).collect();
    Some(keys)
}
