//! LandXML surfaces, whose points have the northing first.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::SystemTime;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use relief::geom::Vec3;

use super::{RawMesh, keep_used};
use crate::bytes::Bytes;
use crate::georeference::{GridSpace, Statement, Stored};
use crate::text::{count, number, push_number, quote, words};
use crate::write::{Prepared, in_blocks};
use crate::xml::attribute;
use crate::{Error, Georeference, Result, decode_text, memory};

const METRIC: &str =
    r#"<Metric areaUnit="squareMeter" volumeUnit="cubicMeter" temperatureUnit="celsius" pressureUnit="milliBars""#;
const IMPERIAL: &str =
    r#"<Imperial areaUnit="squareFoot" volumeUnit="cubicYard" temperatureUnit="fahrenheit" pressureUnit="inHG""#;
/// Each unit of length: its name, its metres, and the start of its element.
const UNITS: &[(&str, f64, &str)] = &[
    ("meter", 1.0, METRIC),
    ("millimeter", 1e-3, METRIC),
    ("centimeter", 1e-2, METRIC),
    ("kilometer", 1e3, METRIC),
    ("foot", 0.3048, IMPERIAL),
    ("USSurveyFoot", 1200.0 / 3937.0, IMPERIAL),
    ("inch", 0.0254, IMPERIAL),
    ("mile", 1609.344, IMPERIAL),
];

#[derive(Default)]
struct Surface {
    name: String,
    vertices: Vec<Vec3>,
    /// The vertex of each point's id.
    numbers: HashMap<u64, u32>,
    faces: Vec<[u32; 3]>,
}

#[derive(Default)]
struct Document {
    metres: Option<f64>,
    height_metres: Option<f64>,
    system: Statement,
    surfaces: Vec<Surface>,
}

fn metres_of(name: &str) -> Result<f64> {
    let singular = if name == "feet" { "foot" } else { name.trim_end_matches('s') };
    let unit = UNITS.iter().find(|unit| unit.0.eq_ignore_ascii_case(singular));
    unit.map(|unit| unit.1).ok_or_else(|| {
        Error::new(format!("its unit {} is not known", quote(name.as_bytes())), "export it in metres or feet")
    })
}

impl Surface {
    fn add_point(&mut self, tag: &BytesStart, text: &str) -> Result<()> {
        let mut numbers = words(text.as_bytes()).map(|word| number(Some(word)));
        let (Some(north), Some(east), Some(height)) = (numbers.next(), numbers.next(), numbers.next()) else {
            return Err(Error::new(
                "a point of a surface has fewer than three coordinates",
                "export the surface with its points and faces",
            ));
        };
        let id = count(attribute(tag, "id").as_deref().map(|id| id.trim().as_bytes()))?;
        if self.numbers.insert(id, self.vertices.len() as u32).is_some() {
            return Err(Error::damaged(format!("two points of a surface have the id {id}")));
        }
        memory::push(&mut self.vertices, Vec3::new(east?, north?, height?))
    }

    fn add_face(&mut self, tag: &BytesStart, text: &str) -> Result<()> {
        if matches!(attribute(tag, "i").as_deref(), Some("1" | "true")) {
            return Ok(());
        }
        let vertex = |word: &[u8]| {
            let id = count(Some(word))?;
            self.numbers
                .get(&id)
                .copied()
                .ok_or_else(|| Error::damaged(format!("a face has the point {id}, which is missing")))
        };
        match words(text.as_bytes()).map(vertex).collect::<Result<Vec<u32>>>()?[..] {
            [a, b, c] => memory::push(&mut self.faces, [a, b, c]),
            [a, b, c, d] => [[a, b, c], [a, c, d]].into_iter().try_for_each(|face| memory::push(&mut self.faces, face)),
            _ => Err(Error::damaged("a face has neither three nor four corners")),
        }
    }
}

impl Document {
    fn parse(xml: &str) -> Result<Self> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut document = Self::default();
        let mut open = 0usize;
        let mut has_root = false;
        let mut step = |reader: &mut quick_xml::Reader<&[u8]>| {
            let damaged = |_| Error::damaged("it is not sound XML");
            match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => match (tag.local_name().as_ref(), document.surfaces.last_mut()) {
                    ("P", Some(surface)) => surface.add_point(&tag, &reader.read_text(tag.name()).map_err(damaged)?)?,
                    ("F", Some(surface)) => surface.add_face(&tag, &reader.read_text(tag.name()).map_err(damaged)?)?,
                    (name, _) => {
                        open += 1;
                        has_root = true;
                        document.take(name, &tag)?;
                    }
                },
                Event::End(_) => open = open.saturating_sub(1),
                Event::Eof if open > 0 || !has_root => return Err(Error::cut_short("its XML ends too early")),
                Event::Eof => return Ok(false),
                _ => {}
            }
            Ok(true)
        };
        loop {
            match step(&mut reader) {
                Ok(true) => {}
                Ok(false) => return Ok(document),
                Err(error) => {
                    let read = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
                    return Err(error.at_line(memchr::memchr_iter(b'\n', read).count() as u64 + 1));
                }
            }
        }
    }

    fn take(&mut self, name: &str, tag: &BytesStart) -> Result<()> {
        match name {
            "Metric" | "Imperial" => {
                self.metres = attribute(tag, "linearUnit").as_deref().map(metres_of).transpose()?;
                self.height_metres = attribute(tag, "elevationUnit").as_deref().map(metres_of).transpose()?;
            }
            "CoordinateSystem" => {
                let [coded, written] = ["epsgCode", "ogcWktCode"].map(|key| Statement::parse(&attribute(tag, key)?));
                self.system = coded.unwrap_or_default().or(written.unwrap_or_default());
            }
            "Surface" => {
                self.surfaces.push(Surface { name: attribute(tag, "name").unwrap_or_default(), ..Surface::default() })
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes out the surface of the `nth` of the names, or else the only one.
    fn choose(&mut self, names: &[String], nth: usize) -> Result<Surface> {
        let find = |wanted: &str| self.surfaces.iter().position(|surface| surface.name == wanted);
        let find_loosely = |wanted: &str| {
            self.surfaces.iter().position(|surface| surface.name.to_lowercase() == wanted.trim().to_lowercase())
        };
        let listed: Vec<String> = self.surfaces.iter().map(|surface| quote(surface.name.as_bytes())).collect();
        let refuse =
            |cause: String| Error::new(format!("{cause} {}", listed.join(", ")), "name one with `surface=NAME`");
        let index = match names.get(nth).or(names.last()) {
            _ if listed.is_empty() => {
                return Err(Error::new("it holds no surface", "export one with its points and faces"));
            }
            // A name with a comma has been taken for two.
            Some(name) => find(&names.join(","))
                .or(find(name))
                .or(find_loosely(name))
                .ok_or_else(|| refuse(format!("there is no surface {} among", quote(name.as_bytes()))))?,
            None if listed.len() == 1 => 0,
            None => return Err(refuse("it holds several surfaces:".into())),
        };
        Ok(self.surfaces.swap_remove(index))
    }
}

/// Reads the surface that the `nth` of the `names` picks, without its invisible faces and the points that only those have.
pub(crate) fn read(mut bytes: Bytes, names: &[String], nth: usize) -> Result<RawMesh> {
    let mut document = Document::parse(&decode_text(bytes.take_all()?))?;
    let Surface { name, vertices, mut faces, .. } = document.choose(names, nth)?;
    if faces.is_empty() {
        return Err(Error::new(
            format!("the surface {} has no faces", quote(name.as_bytes())),
            "export it with its points and faces",
        ));
    }
    let vertices = keep_used(faces.as_flattened_mut()).into_iter().map(|used| vertices[used as usize]).collect();
    let mut stored = Stored::with_plain_heights(document.system.in_unit(document.metres));
    // Programs name the geographic system under a site's own grid, but a surface's points are always lengths.
    if stored.degrees {
        stored = Stored { horizontal: document.metres, ..Stored::default() };
    }
    document.height_metres.into_iter().for_each(|metres| stored.set_height_unit(metres));
    let mut mesh = RawMesh { vertices, faces, stored, ..RawMesh::default() };
    mesh.names.begin(name.as_bytes(), 0);
    Ok(mesh)
}

/// The date and the time in UTC, by Hinnant's inverse of the count of days.
fn now() -> String {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let days = seconds / 86_400 + 719_468;
    let of_era = days % 146_097;
    let years = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let since_march = of_era - (365 * years + years / 4 - years / 100);
    let months = (5 * since_march + 2) / 153;
    let year = days / 146_097 * 400 + years + u64::from(months >= 10);
    let [month, day] = [(months + 2) % 12 + 1, since_march - (153 * months + 2) / 5 + 1];
    format!(
        r#"date="{year}-{month:02}-{day:02}" time="{:02}:{:02}:{:02}""#,
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// The element that names a unit of this length.
pub(crate) fn unit_element(georeference: &Georeference) -> Option<String> {
    let metres = georeference.metres()?;
    let (name, _, start) = UNITS.iter().find(|unit| (unit.1 / metres - 1.0).abs() < 1e-8)?;
    Some(format!(r#"<Units>{start} linearUnit="{name}"/></Units>"#))
}

pub(crate) fn write(out: &mut dyn Write, mesh: &Prepared, name: &str) -> io::Result<()> {
    let georeference = Georeference::from_notes(mesh.notes);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2" {}>"#, now())?;
    writeln!(out, "{}", unit_element(&georeference).unwrap_or_default())?;
    let crs = GridSpace::projected(&georeference).encoding().crs;
    if !crs.is_empty() {
        let code = crs.epsg().map(|code| format!(r#" epsgCode="{code}""#)).unwrap_or_default();
        writeln!(out, r#"<CoordinateSystem{code} ogcWktCode="{}"/>"#, escape(crs.wkt()))?;
    }
    writeln!(out, r#"<Application name="Relief" version="{}"/>"#, env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "<Surfaces><Surface name=\"{}\"><Definition surfType=\"TIN\">\n<Pnts>", escape(name))?;
    in_blocks(out, mesh.vertex_count, |vertex, text| {
        let Vec3 { x, y, z } = mesh.vertex(vertex);
        _ = write!(text, "<P id=\"{}\">", vertex + 1);
        for (value, after) in [(y, " "), (x, " "), (z, "</P>\n")] {
            push_number(text, value);
            text.extend(after.as_bytes());
        }
    })?;
    writeln!(out, "</Pnts>\n<Faces>")?;
    in_blocks(out, mesh.face_count, |face, text| {
        let [a, b, c] = mesh.face(face).map(|corner| corner + 1);
        _ = writeln!(text, "<F>{a} {b} {c}</F>");
    })?;
    writeln!(out, "</Faces>\n</Definition></Surface></Surfaces>\n</LandXML>")
}
