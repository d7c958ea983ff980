//! Files as people save them, and files that must be refused.

mod assemblies;
mod clouds;
mod columns;
mod damage;
mod fields;
mod flights;
mod georeference;
mod grids;
mod kept;
mod meshes;
mod motions;
mod moved;
mod outputs;
mod real;
mod recordings;
mod sidecars;
mod site;
mod survey;
mod systems;
mod tables;

use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Vec3};
use relief_io::{Metadata, OpenedFile, ReadOptions, Reader, Result};

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

/// Opens `bytes` as a real file, which stays readable after its name is gone.
fn open_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<OpenedFile> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Reader::new(options.clone())?.open(folder.path().join(name))
}

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<OpenedFile> {
    open_with(name, bytes, &ReadOptions::default())
}

fn open_path(path: &Path, options: &ReadOptions) -> OpenedFile {
    Reader::new(options.clone()).unwrap().open(path).unwrap()
}

fn sample(name: &str) -> PathBuf {
    Path::new("tests/samples").join(name)
}

/// Opens text as one more input of this reader.
fn stream(reader: &mut Reader, text: &str) -> Result<OpenedFile> {
    reader.open_stream("-", std::io::Cursor::new(text.to_owned()))
}

fn points_of(input: Result<OpenedFile>) -> Result<(Vec<[f64; 3]>, Metadata)> {
    let (points, metadata) = input?.points()?.read_all()?;
    Ok((points.into_iter().map(Vec3::to_array).collect(), metadata))
}

fn mesh_of(input: Result<OpenedFile>) -> Result<Mesh> {
    Ok(input?.model()?.0.mesh)
}

/// Positive if a closed mesh faces outward.
fn volume(mesh: &Mesh) -> f64 {
    mesh.triangles().map(|triangle| triangle.0[0].dot(triangle.0[1].cross(triangle.0[2])) / 6.0).sum()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, tolerance: f64) {
    let found = found.into();
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found:?} is not {expected:?}");
}
