//! PLY and OBJ files written again moved or reshaped, with the materials and textures that they name.
#![no_main]

use std::fs;

use relief::geom::{Pose, Rotation, Vec3};
use relief_fuzz::Corpus;
use relief_io::{Lineage, MeshExport, Output, ReadOptions, Reader};

fn run(bytes: &[u8]) -> relief_io::Result<Corpus> {
    let [own, other] = [(); 2].map(|()| tempfile::tempdir().expect("a folder"));
    let name = if bytes.starts_with(b"ply") { "a.ply" } else { "a.obj" };
    // The bytes are the mesh's materials too.
    for (name, bytes) in [(name, bytes), ("a.mtl", bytes), ("a.png", b"")] {
        fs::write(own.path().join(name), bytes).expect("room for the input");
    }
    let path = own.path().join(name);
    let input = Reader::new(ReadOptions::default())?.open(&path)?;
    let Some(file) = input.mesh_file() else { return Ok(Corpus::Reject) };
    let pose = Pose::new(Rotation::about(Vec3::X, 30.0), Vec3::Y);
    let given = input.model()?.0.mesh;
    let mesh = given.posed(pose);
    let lineage = Lineage::new(given.into());
    let output = Output::new(other.path().join(name), &[&path])?;
    file.check(std::slice::from_ref(&output))?;
    let bare = MeshExport::new(&mesh);
    for export in [bare.clone().moved_from(Some(&file), pose.rotation), bare.reshaped_from(Some(&file), &lineage)] {
        output.write_mesh(&export)?;
        let copy = Reader::new(ReadOptions::default())?.open(output.path())?.model()?.0.mesh;
        assert_eq!((copy.vertices().len(), copy.faces().len()), (mesh.vertices().len(), mesh.faces().len()));
    }
    Ok(Corpus::Keep)
}

relief_fuzz::target!(|bytes| run(bytes).unwrap_or(Corpus::Keep));
