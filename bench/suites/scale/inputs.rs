//! Made inputs of any size, in each format.

use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use relief::geom::{Mesh, Motion, Pose, Rotation, Vec3, shapes};
use relief::random::Random;
use relief::terrain::HeightGrid;
use relief_io::{Georeference, MeshExport, Output};

/// A square of rolling ground with four points to the square metre, in the order of a scanner's sweeps, in centimetres.
fn survey(count: usize) -> impl Iterator<Item = [i32; 3]> {
    let side = count.isqrt();
    let mut random = Random::new(1);
    (0..count).map(move |index| {
        let row = index / side;
        let column = index % side;
        let column = if row.is_multiple_of(2) { column } else { side - 1 - column };
        let [x, y] = [column, row].map(|step| 50.0 * step as f64 + random.between(0.0, 45.0));
        [x, y, 9e3 + 800.0 * (x / 7e3).sin() * (y / 9e3).cos() + random.between(0.0, 6.0)].map(|value| value as i32)
    })
}

/// Writes that many points as `.csv`, `.las` or `.laz`.
pub fn write_survey(path: &Path, count: usize) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let extension = path.extension().unwrap_or_default();
    if extension == "csv" {
        writeln!(out, "x,y,z")?;
        for [x, y, z] in survey(count) {
            let (x, y) = (x + 50_000_000, y + 660_000_000);
            writeln!(out, "{}.{:02},{}.{:02},{}.{:02}", x / 100, x % 100, y / 100, y % 100, z / 100, z % 100)?;
        }
        return out.flush();
    }
    // LAS 1.4 with point format 6: one return, ground, and a time.
    let mut records = Vec::with_capacity(count * 30);
    for (index, point) in survey(count).enumerate() {
        records.extend(point.map(i32::to_le_bytes).as_flattened());
        records.extend([index as u8, 0, 0x11, 0, 2, 0, 0, 0, 0, 0].iter().chain(&(index as f64 * 1e-5).to_le_bytes()));
    }
    let vlr =
        laz::LazVlr::from_laz_items(laz::LazItemRecordBuilder::default_for_point_format_id(6, 0).expect("a format"));
    let mut header = vec![0; 375];
    let is_packed = extension == "laz";
    if is_packed {
        let mut body = Vec::new();
        vlr.write_to(&mut body)?;
        let head = [&b"\0\0laszip encoded\0\0"[..], &22204u16.to_le_bytes(), &[body.len() as u8], &[0; 33]];
        header.extend(head.concat().into_iter().chain(body));
    }
    let numbers = [0.01, 0.01, 0.01, 5e5, 6.6e6, 0.0].map(f64::to_le_bytes);
    for (at, bytes) in [
        (0, &b"LASF"[..]),
        (24, &[1, 4]),
        (94, &375u16.to_le_bytes()),
        (96, &(header.len() as u32).to_le_bytes()),
        (100, &[u8::from(is_packed), 0, 0, 0, 6 | u8::from(is_packed) << 7, 30]),
        (131, numbers.as_flattened()),
        (247, &(count as u64).to_le_bytes()),
    ] {
        header[at..at + bytes.len()].copy_from_slice(bytes);
    }
    out.write_all(&header)?;
    if is_packed {
        laz::compress_buffer(&mut out, &records, vlr).map_err(std::io::Error::other)?;
    } else {
        out.write_all(&records)?;
    }
    out.flush()
}

/// A field of cusps, 60 across. The `upper` one faces down and comes within a few hundredths of the other here and there.
pub fn part(triangles: usize, upper: bool) -> Mesh {
    let side = (triangles / 2).isqrt() as u32 + 1;
    let point = |column: u32, row: u32| {
        let [x, y] =
            [if upper { side - column } else { column }, row].map(|step| 60.0 * f64::from(step) / f64::from(side));
        let gap = if upper { 2.05 + (x / 3.1).sin() + (y / 4.3).cos() } else { 0.0 };
        Vec3::from([x, y, 1.5 * (x / 1.7).sin() * (y / 1.9).sin() + gap].map(|value| (value * 1e6).round() / 1e6))
    };
    shapes::sheet(side, side, point).expect("a finite sheet")
}

/// Writes a square height grid of rolling ground with about that many samples, a metre apart.
pub fn write_grid(path: &Path, count: usize) {
    let side = count.isqrt();
    let height =
        |index: usize| 90.0 + 8.0 * ((index % side) as f64 / 70.0).sin() * ((index / side) as f64 / 90.0).cos();
    let grid = HeightGrid::new([5e5, 66e5], [1.0; 2], side, (0..side * side).map(height).collect()).expect("a grid");
    output(path).write_grid(&grid, &Georeference::default()).expect("room for the grid");
}

pub fn output(path: &Path) -> Output {
    Output::new(path, &[""; 0]).expect("a writable folder")
}

/// Writes a mesh in the format of its extension, as text if the name begins with `text`.
pub fn write_part(path: &Path, mesh: &Mesh) -> Result<()> {
    let name = path.file_name().and_then(|name| name.to_str());
    if !name.is_some_and(|name| name.starts_with("text")) {
        return output(path).write_mesh(&MeshExport::new(mesh)).map(drop).map_err(std::io::Error::other);
    }
    let mut out = BufWriter::new(File::create(path)?);
    if name == Some("text.ply") {
        let vertices = mesh.vertices();
        let faces = mesh.faces();
        writeln!(out, "ply\nformat ascii 1.0\nelement vertex {}", vertices.len())?;
        writeln!(out, "property float x\nproperty float y\nproperty float z\nelement face {}", faces.len())?;
        writeln!(out, "property list uchar int vertex_indices\nend_header")?;
        vertices.iter().try_for_each(|v| writeln!(out, "{} {} {}", v.x, v.y, v.z))?;
        faces.iter().try_for_each(|[a, b, c]| writeln!(out, "3 {a} {b} {c}"))?;
    } else {
        writeln!(out, "solid part")?;
        for triangle in mesh.triangles() {
            writeln!(out, "  facet normal 0.000000e0 0.000000e0 1.000000e0\n    outer loop")?;
            triangle.0.iter().try_for_each(|v| writeln!(out, "      vertex {:e} {:e} {:e}", v.x, v.y, v.z))?;
            writeln!(out, "    endloop\n  endfacet")?;
        }
        writeln!(out, "endsolid part")?;
    }
    out.flush()
}

/// Chewing, at a hundred poses a stroke, no two strokes alike.
pub fn write_motion(path: &Path, count: usize) {
    let pose = |index: usize| {
        let angle = index as f64 * std::f64::consts::TAU / 100.0;
        let shift = Vec3::new(0.3 * angle.sin(), 0.2 * (angle * 0.137).sin(), 0.4 * (1.0 - angle.cos()));
        (index as f64 / 100.0, Pose::new(Rotation::about(Vec3::X, 0.2 * (1.0 - angle.cos())), shift))
    };
    output(path).write_motion(&Motion::new((0..count).map(pose)).expect("rising times")).expect("room for it");
}
