//! The one place that tells formats apart, by their content.

use std::io::{BufReader, Seek};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

use super::Format;
use crate::bytes::{Bytes, array_at};
use crate::cloud::ptx;
use crate::error::guarded;
use crate::telemetry::{holds_mavlink, holds_nmea};
use crate::text::{encoding_of, number, words};
use crate::{Error, Result};

const SIGNATURES: &[(&[u8], Format)] = &[
    (b"LASF", Format::Las),
    (b"DRACO\x01", Format::Draco),
    (b"DRACO\x02", Format::Draco),
    (b"glTF", Format::Gltf),
    (b"\x89PNG", Format::Png),
    (b"II*\0", Format::Tiff),
    (b"MM\0*", Format::Tiff),
    (b"II+\0", Format::Tiff),
    (b"MM\0+", Format::Tiff),
    (b"ASTM-E57", Format::E57),
    (b"\xa3\x95\x80", Format::Dataflash),
    (b"ULog\x01\x12\x35", Format::Ulog),
    (b"\x89MCAP0\r\n", Format::Mcap),
    (b"AutoCAD Binary DXF", Format::Dxf),
    (b"\0\0\x27\x0a\0\0\0\0", Format::Shapefile),
];
const ZIP: &[u8] = b"PK\x03\x04";

/// The bytes that tell a format.
const HEAD: usize = 4096;
/// The bytes of a binary STL before its triangles, and those of each.
pub(crate) const STL_HEADER: usize = 84;
pub(crate) const STL_TRIANGLE: usize = 50;

const EXPORT_MESH: &str = "export it as STL, PLY, OBJ or GLB";
const EXPORT_CAD: &str = "export a fine mesh from the CAD program as STL or 3MF";
const EXPORT_STEP: &str =
    "export a fine mesh from the CAD program as 3MF or STL, or read it in Python with relief3d[step]";
const EXPORT_DRAWING: &str = "export its surfaces as STL or OBJ, or its points as CSV";
const EXPORT_GRID: &str = "save it as PNG or GeoTIFF";
const UNPACK: &str = "unpack it first, or pipe it in and name the input -";

/// Signature, name and way out for formats that people may bring and that are not read.
const UNSUPPORTED: &[(&[u8], &str, &str)] = &[
    (b"ISO-10303-21", "STEP", EXPORT_STEP),
    (b"Kaydara FBX", "FBX", EXPORT_MESH),
    (b"; FBX", "FBX", EXPORT_MESH),
    (b"BLENDER", "Blender's own format", EXPORT_MESH),
    (b"OFF\n", "OFF", EXPORT_MESH),
    (b"OFF\r", "OFF", EXPORT_MESH),
    (b"# vtk", "VTK", EXPORT_MESH),
    (b"#VRML", "VRML", EXPORT_MESH),
    (b"<HPS", "3Shape's DCM", EXPORT_MESH),
    (b"<?xml", "XML", "export a mesh as STL, PLY, OBJ or GLB, or points as LAS or CSV"),
    (b"\xff\xd8\xff", "JPEG", EXPORT_GRID),
    (b"GIF8", "GIF", EXPORT_GRID),
    (b"RIFF", "WebP or other RIFF data", EXPORT_GRID),
    (b"DSAA", "Surfer's grid format", "save it as GeoTIFF or as an ESRI ASCII grid"),
    (b"\xd0\xcf\x11\xe0", "An older Office or a SolidWorks document", "save a table as .xlsx or CSV, or a part as STL"),
    (b"#ROSBAG", "A ROS 1 bag", "convert it to a ROS 2 recording in MCAP with rosbags-convert"),
    (b"SQLite format 3", "An SQLite database", "convert a ROS 2 recording to MCAP with ros2 bag convert"),
    (b"\x1f\x8b", "gzip", UNPACK),
    (b"\x28\xb5\x2f\xfd", "Zstandard", UNPACK),
    (b"\xfd7zXZ", "xz", UNPACK),
    (b"7z\xbc\xaf", "7-Zip", UNPACK),
    (b"version https://git-lfs", "A Git LFS pointer", "fetch the real file with git lfs pull"),
];

/// Finds the format, and leaves text ready to be read as UTF-8. The extension only decides what the content cannot.
pub(crate) fn sniff(mut bytes: Bytes, extension: &str) -> Result<(Format, Bytes)> {
    let length = bytes.length();
    wait_for_head(&mut bytes)?;
    let head = bytes.buffered();
    if head.is_empty() {
        return Err(Error::new("it is empty", "check that it was saved or copied whole"));
    }
    if length.is_some_and(|length| binary_stl_length(head) == Some(length)) {
        return Ok((Format::Stl, bytes));
    }
    if let Some(&(_, format)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Ok((format, bytes));
    }
    if head.starts_with(ZIP) {
        return sniff_archive(bytes);
    }
    let has_text_header = matches!(text_format(head, extension), Some(Format::Ply | Format::Pcd));
    if is_binary(head) && !has_text_header && extension != "stl" && (extension == "tlog" || holds_mavlink(head)) {
        return Ok((Format::Mavlink, bytes));
    }
    if let Some((encoding, mark_length)) = Encoding::for_bom(head) {
        bytes.consume(mark_length);
        if encoding != UTF_8 {
            bytes = bytes.transcoded(encoding);
            wait_for_head(&mut bytes)?;
        }
    }
    let head = bytes.buffered();
    if let Some(format) = model_in_xml(head, extension).or_else(|| survey_format(head, extension)) {
        return Ok((format, bytes));
    }
    if let Some((name, way_out)) = unsupported(head) {
        return Err(Error::new(format!("{name} is not supported"), way_out));
    }
    let format = match text_format(head, extension) {
        Some(format @ (Format::Ply | Format::Pcd)) => format,
        None if holds_nmea(head) => Format::Nmea,
        format if !is_binary(head) => format.unwrap_or(Format::Table),
        _ if extension == "stl" || (length.is_none() && head.len() >= STL_HEADER) => Format::Stl,
        _ => {
            return Err(Error::new(
                "it is in no format that Relief reads",
                "give LAS, LAZ, E57, PTX, PLY, PCD, STL, OBJ, glTF, 3MF, GeoTIFF, PNG, an ASCII grid or a table in UTF-8",
            ));
        }
    };
    // Only a table has words beyond ASCII that matter.
    if format == Format::Table {
        let encoding = encoding_of(head);
        if encoding != UTF_8 {
            bytes = bytes.transcoded(encoding);
        }
    }
    Ok((format, bytes))
}

/// A robot or a COLLADA model is known by its root element, or if long comments hide that by its extension.
fn model_in_xml(head: &[u8], extension: &str) -> Option<Format> {
    let mut reader =
        quick_xml::Reader::from_reader(Some(head).filter(|head| head.trim_ascii_start().starts_with(b"<"))?);
    let mut events = std::iter::from_fn(|| reader.read_event().ok().filter(|event| *event != Event::Eof));
    let root = events.find_map(|event| match event {
        Event::Start(tag) | Event::Empty(tag) => Some(tag.local_name().as_ref().to_owned()),
        _ => None,
    });
    match (root.as_deref(), extension) {
        (Some("robot"), _) | (None, "urdf" | "xacro") => Some(Format::Urdf),
        (Some("COLLADA"), _) | (None, "dae") => Some(Format::Collada),
        _ => None,
    }
}

/// A ZIP archive is what the names in it say.
fn sniff_archive(bytes: Bytes) -> Result<(Format, Bytes)> {
    let mut file = bytes.into_file()?;
    let archive = guarded("ZIP", || zip::ZipArchive::new(BufReader::new(&file)))?;
    let names: Vec<String> = archive.file_names().flatten().map(|name| name.to_lowercase()).collect();
    let has = |end: &str| names.iter().any(|name| name.ends_with(end));
    let format = if has(".model") {
        Format::ThreeMf
    } else if has("workbook.xml") {
        Format::Workbook
    } else if has("workbook.bin") || has("content.xml") {
        return Err(Error::new("this kind of workbook is not supported", "save it as .xlsx or CSV"));
    } else {
        return Err(Error::new("it is a ZIP archive without a 3MF model or a workbook", "unpack it first"));
    };
    file.rewind()?;
    Ok((format, Bytes::file(file)?))
}

/// The formats of text in which surfaces and lines come from CAD and GIS programs.
fn survey_format(head: &[u8], extension: &str) -> Option<Format> {
    let has = |word: &str| memchr::memmem::find(head, word.as_bytes()).is_some();
    let lines: Vec<&[u8]> = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).take(64).collect();
    let is_geojson = || ["\"Feature", "\"coordinates\"", "\"features\""].into_iter().any(has) && !has("\"asset\"");
    match head.trim_ascii_start().first()? {
        b'<' if has("<LandXML") || has(":LandXML") => Some(Format::LandXml),
        b'{' if extension == "geojson" || (extension != "gltf" && is_geojson()) => Some(Format::GeoJson),
        // The code 999 marks a comment.
        _ => (lines.chunks(2).find(|pair| pair[0] != b"999")? == [&b"0"[..], b"SECTION"]).then_some(Format::Dxf),
    }
}

fn unsupported(head: &[u8]) -> Option<(&'static str, &'static str)> {
    if head.starts_with(b"AC10") && is_binary(head) {
        return Some(("DWG", EXPORT_DRAWING));
    }
    if matches!(head.get(72..80), Some(b"S      1" | b"S0000001")) {
        return Some(("IGES", EXPORT_CAD));
    }
    UNSUPPORTED.iter().find(|(signature, ..)| head.starts_with(signature)).map(|&(_, name, way_out)| (name, way_out))
}

/// A live source may send a message or a line a second, so one message must do, and so must a second line that begins
/// with a number. Every other format of text has shown what it is by then.
fn wait_for_head(bytes: &mut Bytes) -> Result<()> {
    let enough = |head: &[u8]| {
        if head.len() >= HEAD || is_binary(head) {
            return head.len() >= HEAD || holds_mavlink(head);
        }
        let lines = head[..memchr::memrchr(b'\n', head).unwrap_or(0)].split(|&byte| byte == b'\n');
        let is_number = |line: &[u8]| matches!(line.trim_ascii_start(), [b'-' | b'0'..=b'9', ..]);
        let may_be_ptx = lines.clone().count() < ptx::HEADER_WIDTHS.len() && begins_as_ptx(lines.clone());
        (lines.skip(1).any(is_number) && !may_be_ptx) || holds_nmea(head)
    };
    while !enough(bytes.buffered()) && bytes.read_more()? {}
    Ok(())
}

/// Whether these lines, as far as they go, are those of a PTX header.
fn begins_as_ptx<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let fits = |(line, width): (&[u8], usize)| {
        words(line).count() == width && words(line).all(|word| number(Some(word)).is_ok())
    };
    lines.zip(ptx::HEADER_WIDTHS).all(fits)
}

pub(crate) fn binary_stl_length(head: &[u8]) -> Option<u64> {
    let count = u32::from_le_bytes(array_at(head.get(..STL_HEADER)?, STL_HEADER - 4));
    Some(STL_HEADER as u64 + STL_TRIANGLE as u64 * u64::from(count))
}

pub(crate) fn is_binary(head: &[u8]) -> bool {
    // A logger that loses power leaves zeros after its text.
    let text =
        head.iter().rposition(|&byte| byte != 0).filter(|&last| last > STL_HEADER).map_or(head, |last| &head[..last]);
    text.iter().take(1024).any(|&byte| byte < 8)
}

fn text_format(head: &[u8], extension: &str) -> Option<Format> {
    let lines = head.split(|&byte| byte == b'\n' || byte == b'\r').map(<[u8]>::trim_ascii);
    let mut statements = lines.filter(|line| !line.is_empty() && line[0] != b'#').take(200);
    let begins = |line: &[u8], keys: &[&str]| {
        words(line).next().is_some_and(|word| keys.iter().any(|key| word.eq_ignore_ascii_case(key.as_bytes())))
    };
    let all = statements.clone();
    let any = |keys: &[&str]| all.clone().any(|line| begins(line, keys));
    let first = statements.next().unwrap_or_default();
    let is_vertex = |line: &[u8]| line.starts_with(b"v") && begins(line, &["v"]) && words(line).count() >= 4;
    if first.eq_ignore_ascii_case(b"ply") {
        Some(Format::Ply)
    } else if first.starts_with(b"{") {
        Some(Format::Gltf)
    } else if head.starts_with(b"# .PCD") || (begins(first, &["version", "fields"]) && any(&["size"])) {
        Some(Format::Pcd)
    } else if any(&["facet", "endsolid"]) || (extension == "stl" && begins(first, &["solid"])) {
        Some(Format::Stl)
    } else if all.clone().count() >= ptx::HEADER_WIDTHS.len() && begins_as_ptx(all.clone()) {
        Some(Format::Ptx)
    } else if any(&["ncols"]) && any(&["nrows"]) {
        Some(Format::AsciiGrid)
    } else if any(&["mtllib"])
        || all.clone().filter(|line| is_vertex(line)).count() >= 3
        || (extension == "obj" && (first.is_empty() || any(&["v", "o", "g"])))
    {
        Some(Format::Obj)
    } else {
        None
    }
}
