//! What the targets share: reading a file in every way that a command may, and what must hold of the outcome.

mod thrift;

use std::io::{Cursor, Write};
use std::sync::LazyLock;

pub use libfuzzer_sys::Corpus;
use relief::geom::{Aabb, Vec3};
use relief::motion::{Joint, JointKind};
use relief_io::{
    AssemblyAsset, DecimalMark, Format, Kind, LineSelection, MeshAsset, Metadata, OpenedFile, ReadOptions, Reader,
    Result, Up,
};
use tempfile::TempDir;

/// Declares a target.
#[macro_export]
macro_rules! target {
    (|$bytes:ident| $body:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::begin(), |$bytes: &[u8]| -> $crate::Corpus { $body });
    };
}

/// One thread, so that an input always takes the same path. A format library's panic is an ordinary error.
pub fn begin() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !relief_io::is_decoding() {
            abort(panic);
        }
    }));
}

/// The length chooses the options, so that an input stays a plain file which the program can be given.
pub fn options(length: usize) -> ReadOptions {
    let mut options = ReadOptions::default();
    match length % 11 {
        0 => options.lonlat = true,
        1 => {
            options.up = Up::Y;
            options.scale = vec![1000.0];
            options.depth = true;
        }
        2 => {
            options.as_stored = true;
            options.keep_noise = true;
        }
        3 => {
            options.columns = ["2", "x", "3"].map(String::from).into();
            options.decimal = Some(DecimalMark::Comma);
        }
        4 => {
            options.classes = vec![2];
            options.heights = Some([5.0, -5.0]);
            options.origin = Some(vec![180.0, 90.0]);
        }
        5 => {
            options.terrain_rgb = true;
            options.pixel_size = Some(0.5);
        }
        _ => {}
    }
    options
}

/// A ZIP archive of these names and contents.
pub fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        archive.start_file(*name, stored).expect("a new name");
        archive.write_all(bytes).expect("memory takes any bytes");
    }
    archive.finish().expect("memory takes any bytes").into_inner()
}

/// Opens `bytes` as a file, or if their length is odd as a pipe.
pub fn open(name: &str, bytes: &[u8]) -> Result<OpenedFile> {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::with_prefix("relief-fuzz").expect("a folder"));
    let mut reader = Reader::new(options(bytes.len()))?;
    if bytes.len() % 2 == 1 {
        return reader.open_stream(name, Cursor::new(bytes.to_vec()));
    }
    let path = FOLDER.path().join(name);
    // Some file systems flush a file that is overwritten.
    _ = std::fs::remove_file(&path);
    std::fs::write(&path, bytes).expect("room for the input");
    reader.open(path)
}

/// Reads `bytes` as a file of this name. Those in another format are left to that format's target.
pub fn read(format: Format, name: &str, bytes: &[u8]) -> Corpus {
    let check = |outcome: Result<Metadata>| match outcome {
        Ok(Metadata { bounds, read, skipped, left_out, .. }) => {
            assert!(bounds.is_empty() || (bounds.min.is_finite() && bounds.max.is_finite()), "{bounds:?}");
            assert!(skipped + left_out <= read, "{skipped} skipped and {left_out} left out of {read}");
        }
        Err(error) => assert!(error.file().ends_with(name) && !error.cause().is_empty(), "{error}"),
    };
    let input = match open(name, bytes) {
        Ok(input) if input.format() != format => return Corpus::Reject,
        Ok(input) => input,
        Err(error) => return (check(Err(error)), Corpus::Keep).1,
    };
    check(match (input.kind(), bytes.len() % 5) {
        (Kind::Mesh, 0 | 1) => input.assembly().map(|(assembly, metadata)| (check_assembly(&assembly), metadata).1),
        (Kind::Points | Kind::Motion, _) if format == Format::Table && bytes.len() % 7 == 6 => {
            let joints = [("elbow", JointKind::Revolute), ("2", JointKind::Prismatic)];
            input.joints(&joints.map(|(name, kind)| Joint::new(name, kind, Vec3::X))).map(|read| read.1)
        }
        (Kind::Mesh, _) => input.model().map(|(model, metadata)| (check_model(&model), metadata).1),
        (Kind::Grid, _) => input.grid().map(|read| read.1),
        (Kind::Lines, _) => input.lines(LineSelection { layers: &[], option: "layer", terrain: Aabb::EMPTY }).map(
            |(lines, metadata)| {
                assert!(lines.iter().flat_map(|line| &line.points).all(|point| (point.x + point.y).is_finite()));
                metadata
            },
        ),
        (Kind::Motion, 1..) => input.motion().map(|read| read.1),
        (Kind::Points, 1) if format == Format::Table => input.query_points().map(|read| read.1),
        (Kind::Points, 2) if format == Format::Table => input.moves().map(|read| read.1),
        (Kind::Points, 3) if format == Format::Table => input.motion().map(|read| read.1),
        (Kind::Points, 4) if format == Format::Table => input.landmarks().map(|read| read.1),
        _ => input.points().and_then(|points| points.read_all()).map(|(points, metadata)| {
            assert!(points.iter().all(|point| point.is_finite()));
            assert_eq!(points.len() as u64 + metadata.skipped + metadata.left_out, metadata.read, "records are lost");
            metadata
        }),
    });
    Corpus::Keep
}

/// Each part has a name of its own, a mesh and a finite place.
fn check_assembly(assembly: &AssemblyAsset) {
    let names: std::collections::HashSet<&str> = assembly.parts.iter().map(|part| part.name.as_str()).collect();
    assert_eq!(names.len(), assembly.parts.len());
    assert!(assembly.parts.iter().all(|part| !assembly.meshes[part.mesh].faces().is_empty()));
    assert!(assembly.rest_poses().iter().all(|pose| pose.apply(Vec3::X).is_finite()));
}

/// What a model promises to whoever draws it.
fn check_model(model: &MeshAsset) {
    let count = model.mesh.vertices().len();
    assert!([0, count].contains(&model.colors.len()) && [0, count].contains(&model.uvs.len()));
    let mut end = 0;
    for part in &model.parts {
        assert!(part.faces.start == end && part.texture.is_none_or(|index| index < model.textures.len()));
        end = part.faces.end;
    }
    assert!(model.parts.is_empty() || end == model.mesh.faces().len());
    for texture in &model.textures {
        assert!(texture.width * texture.height * 4 == texture.rgba.len() && !texture.rgba.is_empty());
    }
}
