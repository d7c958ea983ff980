//! Contour lines for GIS and CAD programs. Index lines are on a layer of their own.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::path::Path;

use relief::terrain::Contour;
use shapefile::dbase::{FieldValue, Record, TableWriterBuilder};
use shapefile::{NO_DATA, PointZ, PolylineZ, ShapeWriter};

use crate::georeference::{Crs, GridSpace};
use crate::grid::{prj, sidecar};
use crate::text::{name_of, push_number};
use crate::{Error, Georeference, Output, Result, Unit, foreign_message};

/// The extensions that [`Output::write_contours`] knows.
pub const CONTOUR_EXTENSIONS: &[&str] = &["geojson", "json", "dxf", "shp"];
/// The layers of ordinary lines and of index lines, and their colours in CAD: grey and orange.
const LAYERS: [(&str, u8); 2] = [("CONTOUR", 8), ("CONTOUR-INDEX", 30)];

/// A line as a file is to have it.
struct Placed {
    elevation: f64,
    is_index: bool,
    points: Vec<[f64; 2]>,
}

impl Placed {
    fn layer(&self) -> &'static str {
        LAYERS[usize::from(self.is_index)].0
    }
}

impl Output {
    /// Writes contours, of which every `index`th level is an index line, as GeoJSON, DXF or a shapefile with its `.shx`,
    /// `.dbf` and `.prj`. Metres that were made from degrees go back to them, but not in DXF.
    pub fn write_contours(
        &self,
        lines: impl IntoIterator<Item = impl Borrow<Contour>>,
        index: u32,
        georeference: &Georeference,
    ) -> Result<()> {
        let space = if self.extension() == "dxf" {
            GridSpace::projected(georeference)
        } else {
            GridSpace::geographic(georeference)
        };
        let encoding = space.encoding();
        let lines = lines.into_iter().map(|line| {
            let line: &Contour = line.borrow();
            let points = line.points.iter().map(|&point| encoding.position(space.locate(point))).collect();
            Placed { elevation: line.elevation, is_index: line.is_index(index), points }
        });
        let crs = Crs { vertical: None, ..encoding.crs.clone() };
        match self.extension() {
            "geojson" | "json" => self.write_with(|out| write_geojson(out, lines, &crs)),
            "dxf" => self.write_with(|out| write_dxf(out, lines, georeference.unit)),
            "shp" => self.write_shapefile(lines, &crs),
            _ => {
                Err(self
                    .error(Error::new("its extension names no format of lines", "end it in .geojson, .dxf or .shp")))
            }
        }
    }

    fn write_shapefile(&self, lines: impl Iterator<Item = Placed>, crs: &Crs) -> Result<()> {
        let change = prj::plan(self, crs)?;
        let create = |extension: &str| {
            let path = sidecar::beside(self.path(), &[extension]).unwrap_or(self.path().with_extension(extension));
            Self::new(path, &[] as &[&Path])?.create()
        };
        let mut files = [create("dbf")?, create("shx")?, self.create()?];
        let [table, index, shapes] = &mut files;
        let write = || -> std::result::Result<(), shapefile::Error> {
            let name = |name: &str| name.try_into().expect("the name is short");
            let fields = TableWriterBuilder::new()
                .add_numeric_field(name("elevation"), 24, 9)
                .add_character_field(name("layer"), 16);
            let mut table = fields.build_with_dest(table);
            let mut shapes = ShapeWriter::with_shx(shapes, index);
            for line in lines {
                let points = line.points.iter().map(|&[x, y]| PointZ::new(x, y, line.elevation, NO_DATA));
                shapes.write_shape(&PolylineZ::new(points.collect()))?;
                let mut record = Record::default();
                record.insert("elevation".into(), FieldValue::Numeric(Some(line.elevation)));
                record.insert("layer".into(), FieldValue::Character(Some(line.layer().into())));
                table.write_record(&record)?;
            }
            table.finalize()?;
            shapes.finalize()
        };
        write().map_err(|error| self.error(Error::new(foreign_message(error), "write it elsewhere, or as GeoJSON")))?;
        files.into_iter().try_for_each(|file| file.finish())?;
        change.apply()?;
        // The spatial indexes of the file that was replaced would hide the new lines.
        let stale =
            ["qix", "sbn", "sbx"].into_iter().filter_map(|extension| sidecar::beside(self.path(), &[extension]));
        stale.into_iter().try_for_each(|path| {
            std::fs::remove_file(&path).map_err(|error| Error::from(error).in_file(&name_of(&path)))
        })
    }
}

fn write_geojson(out: &mut dyn Write, lines: impl Iterator<Item = Placed>, crs: &Crs) -> io::Result<()> {
    write!(out, r#"{{"type":"FeatureCollection","#)?;
    if !crs.is_empty() {
        let name = match crs.epsg() {
            Some(4326) => "urn:ogc:def:crs:OGC:1.3:CRS84".to_owned(),
            Some(code) => format!("urn:ogc:def:crs:EPSG::{code}"),
            None => crs.wkt(),
        };
        write!(out, r#""crs":{},"#, serde_json::json!({"type": "name", "properties": {"name": name}}))?;
    }
    write!(out, r#""features":["#)?;
    let mut text = Vec::new();
    for (nth, line) in lines.enumerate() {
        text.clear();
        let comma = if nth == 0 { "" } else { "," };
        let properties = format!(r#"{{"elevation":{:?},"layer":"{}"}}"#, line.elevation, line.layer());
        write!(text, "{comma}\n{{\"type\":\"Feature\",\"properties\":{properties},")?;
        text.extend(br#""geometry":{"type":"LineString","coordinates":["#);
        for &[x, y] in &line.points {
            text.push(b'[');
            push_number(&mut text, x);
            text.push(b',');
            push_number(&mut text, y);
            text.extend(b"],");
        }
        text.pop();
        text.extend(b"]}}");
        out.write_all(&text)?;
    }
    out.write_all(b"\n]}\n")
}

/// Release 12, which every program opens, and which needs no handles and so can be written a line at a time.
fn write_dxf(out: &mut dyn Write, lines: impl Iterator<Item = Placed>, unit: Option<Unit>) -> io::Result<()> {
    let unit = match unit {
        Some(Unit::Metre) => 6,
        Some(Unit::Foot | Unit::UsFoot) => 2,
        _ => 0,
    };
    write!(out, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{unit}\n0\nENDSEC\n")?;
    write!(out, "0\nSECTION\n2\nTABLES\n0\nTABLE\n2\nLTYPE\n70\n1\n")?;
    write!(
        out,
        "0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0.0\n0\nENDTAB\n0\nTABLE\n2\nLAYER\n70\n2\n"
    )?;
    LAYERS
        .iter()
        .try_for_each(|(name, color)| write!(out, "0\nLAYER\n2\n{name}\n70\n0\n62\n{color}\n6\nCONTINUOUS\n"))?;
    write!(out, "0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n")?;
    let mut text = Vec::new();
    for line in lines {
        let layer = line.layer();
        let closed = usize::from(line.points.first() == line.points.last());
        let [start, end] = [format!("0\nVERTEX\n8\n{layer}\n10\n"), format!("\n30\n{}\n", line.elevation)];
        text.clear();
        write!(text, "0\nPOLYLINE\n8\n{layer}\n66\n1\n10\n0.0\n20\n0.0{end}70\n{closed}\n")?;
        for &[x, y] in &line.points[closed..] {
            text.extend(start.as_bytes());
            push_number(&mut text, x);
            text.extend(b"\n20\n");
            push_number(&mut text, y);
            text.extend(end.as_bytes());
        }
        write!(text, "0\nSEQEND\n8\n{layer}\n")?;
        out.write_all(&text)?;
    }
    write!(out, "0\nENDSEC\n0\nEOF\n")
}
