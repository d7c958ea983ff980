//! A cloud that is read whole, to be given classes and written again.

use std::io::{BufWriter, Seek};

use relief::geom::{Aabb, Vec3};

use super::las::{Las, Original};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::{Context, Conversion, Extent, GridSpace};
use crate::{Georeference, Metadata, Output, Result, memory};

/// The finest step of a new file's coordinates, and about the most steps that they may lie from its middle.
const FINEST_STEP: f64 = 1e-4;
const MOST_STEPS: f64 = 2e9;

/// Every point of a file, in its order, with the class that it has there.
#[derive(Debug, Default)]
pub struct RawCloud {
    /// Where each is, in the working coordinates; NaN for one without a fix.
    pub points: Vec<Vec3>,
    /// The LAS class of each, or 0.
    pub classes: Vec<u8>,
    /// Whether each is withheld, which means as good as deleted.
    pub withheld: Vec<bool>,
    original: Option<Original>,
}

impl From<Vec<Vec3>> for RawCloud {
    fn from(points: Vec<Vec3>) -> Self {
        Self { classes: vec![0; points.len()], withheld: vec![false; points.len()], points, original: None }
    }
}

impl RawCloud {
    pub(crate) fn of_las(bytes: Bytes, context: &Context, metadata: &mut Metadata) -> Result<Self> {
        let mut las = Las::open(bytes, metadata)?;
        let mut cloud = Self::default();
        let mut contexts = Vec::new();
        while !las.has_ended() {
            let records = las.next_records()?;
            memory::reserve(&mut cloud.points, records.len())?;
            cloud.points.extend(records.iter().map(|record| las.position(record)));
            cloud.classes.extend(records.iter().map(|record| record.class));
            cloud.withheld.extend(records.iter().map(|record| record.is_withheld));
            contexts.extend(records.iter().map(|record| record.context));
        }
        let original = las.into_original(contexts);
        let conversion =
            Conversion::new(original.stored(), context, metadata, || Extent::around(&cloud.points).center())?;
        for point in &mut cloud.points {
            *point = if conversion.lacks_fix(*point) { Vec3::splat(f64::NAN) } else { conversion.apply(*point)? };
        }
        metadata.read = cloud.points.len() as u64;
        metadata.bounds = Aabb::around(cloud.points.iter().copied().filter(|point| point.is_finite()));
        metadata.warn_if_degrees();
        Ok(Self { original: Some(original), ..cloud })
    }

    /// Whether it came from a LAS file, all of whose fields and records [`Output::write_cloud`] keeps.
    pub fn has_original(&self) -> bool {
        self.original.is_some()
    }

    /// A plain LAS 1.4 file of its points alone.
    fn as_new_file(&self, georeference: &Georeference) -> Result<Original> {
        let encoding = GridSpace::projected(georeference).encoding();
        let stored = |point: &Vec3| Vec3 { z: encoding.height(point.z), ..*point };
        let bounds = Aabb::around(self.points.iter().map(stored));
        let scale = 10f64.powf((bounds.size().max_element() / MOST_STEPS).log10().ceil()).max(FINEST_STEP);
        let [x, y, z] = bounds.center().to_array().map(|middle| las::Transform { scale, offset: middle.round() });
        let file = tempfile::tempfile()?;
        let mut file = guarded("LAS", || {
            let mut header = las::Builder::from((1, 4));
            header.point_format = las::point::Format::new(6)?;
            header.transforms = las::Vector { x, y, z };
            header.generating_software = format!("Relief {}", env!("CARGO_PKG_VERSION"));
            header.has_wkt_crs = true;
            header.vlrs.extend(encoding.wkt().map(|wkt| las::Vlr {
                user_id: "LASF_Projection".into(),
                record_id: 2112,
                description: String::new(),
                data: format!("{wkt}\0").into_bytes(),
            }));
            let mut writer = las::Writer::new(BufWriter::new(file), header.into_header()?)?;
            for Vec3 { x, y, z } in self.points.iter().map(stored) {
                let point = las::Point { x, y, z, gps_time: Some(0.0), ..las::Point::default() };
                writer.write_point(las::Point { return_number: 1, number_of_returns: 1, ..point })?;
            }
            writer.into_inner()
        })?
        .into_inner()
        .map_err(|failure| failure.into_error())?;
        file.rewind()?;
        let mut unused = Metadata::new(String::new(), crate::Format::Las);
        Ok(Las::open(Bytes::file(file)?, &mut unused)?.into_original(Vec::new()))
    }
}

impl Output {
    /// Writes a cloud with its present classes, as `.las` or `.laz`. One that came from such a file keeps all else that
    /// the file holds, but for a COPC index. Any other is written in the `georeference`'s coordinates.
    pub fn write_cloud(&self, cloud: &RawCloud, georeference: &Georeference) -> Result<()> {
        let write = || {
            let mut file = self.create()?;
            let compress = self.extension() == "laz";
            match &cloud.original {
                Some(original) => original.copy(&mut file, &cloud.classes, compress)?,
                None => cloud.as_new_file(georeference)?.copy(&mut file, &cloud.classes, compress)?,
            }
            file.finish()
        };
        write().map_err(|error| self.error(error))
    }
}
