//! A moved mesh keeps what its file holds.

use std::fs;
use std::path::Path;

use relief::geom::{Mesh, Pose, Rotation, Vec3};
use relief_io::{MeshAsset, MeshExport, Output, Result, Submesh, Texture, Up};

use crate::{assert_refused, open_path, options};

/// Half a turn about Relief's z, which is exact, and a shift along x.
fn pose() -> Pose {
    Pose::new(Rotation::from_quaternion([0.0, 0.0, 1.0, 0.0]).unwrap(), Vec3::X * 10.0)
}

/// Moves `given` from the folder `scans` into `name` beside that. `meanwhile` runs before it is written.
fn moved(given: &str, name: &str, up: Up, meanwhile: impl FnOnce(&Path)) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scans").join(name);
    fs::create_dir(folder.path().join("scans")).unwrap();
    fs::write(&path, given).unwrap();
    let input = open_path(&path, &options(|read| read.up = up));
    let file = input.mesh_file();
    let mesh = input.model()?.0.mesh.posed(pose());
    meanwhile(&path);
    let output = Output::new(folder.path().join(name), &[&path])?;
    output.write_mesh(&MeshExport::new(&mesh).with_up(up).moved_from(file.as_ref(), pose().rotation))?;
    Ok(fs::read(output.path()).unwrap())
}

#[test]
fn an_obj_file_keeps_its_materials_texture_coordinates_and_polygons() {
    let rest = "vt 0.5 1\ng gum\nusemtl pink\nf 1/1/1 3/1/1 4/1/1 -1/1/1\n";
    let given =
        format!("mtllib my jaw.mtl\nv 1 2 3 1 0 0.5\nv nan 0 0\nv 4 \\\n2 3\nv 4 5 3\nv 1 5 3\nvn 1 2 2\n{rest}");
    let text = |up| String::from_utf8(moved(&given, "jaw.obj", up, |_| {}).unwrap()).unwrap();
    let vertices = "v 9 -2 3 1 0 0.5\nv nan 0 0\nv 6 -2 3\nv 6 -5 3\nv 9 -5 3\n";
    assert_eq!(text(Up::Z), format!("mtllib my jaw.mtl\n{vertices}vn -1 -2 2\n{rest}"));
    assert!(text(Up::Y).contains("v 9 5 -3\nvn -1 2 -2\n"));
    assert_refused(moved(&given, "jaw.obj", Up::Z, |path| fs::write(path, "v 0 0 0\n").unwrap()), "has changed");
}

#[test]
fn a_ply_file_keeps_its_other_properties_and_its_texture() {
    let header = |format: &str, texture: &str, axis: &str| {
        format!(
            "ply\nformat {format} 1.0\ncomment TextureFile {texture}\nelement vertex 3\nproperty {axis} x\nproperty {axis} y\n\
             property {axis} z\nproperty float nx\nproperty float ny\nproperty float nz\nproperty short Tooth\nelement face 1\n\
             property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
        )
    };
    let given =
        header("ascii", "jaw.png", "float") + "1 2 3 1 2 2 36\n4 2 3 1 2 2 36\n4 5 3 1 2 2 36\n3 0 1 2 2 0.5 1\n";
    let mut expected = header("binary_little_endian", "jaw.png", "double").into_bytes();
    for vertex in [[9.0, -2.0, 3.0], [6.0, -2.0, 3.0], [6.0, -5.0, 3.0]] {
        expected.extend(vertex.into_iter().flat_map(f64::to_le_bytes));
        expected.extend([-1.0, -2.0, 2.0].into_iter().flat_map(f32::to_le_bytes).chain([36, 0]));
    }
    expected.extend([3].into_iter().chain([0, 1, 2].into_iter().flat_map(i32::to_le_bytes)));
    expected.extend([2].into_iter().chain([0.5, 1.0].into_iter().flat_map(f32::to_le_bytes)));
    assert_eq!(moved(&given, "jaw.ply", Up::Z, |_| {}).unwrap(), expected);
}

#[test]
fn a_copy_in_another_folder_gets_its_textures_and_replaces_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let path = folder.path().join("scans/jaw.obj");
    put("scans/jaw.obj", "mtllib my jaw.mtl notes.txt\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    put("scans/my jaw.mtl", "newmtl gum\r\nmap_Kd -s 1 1 1 maps\\the gum.png\r\nbump C:\\old\\jaw.png\r\n");
    ["scans/maps/the gum.png", "scans/jaw.png", "scans/notes.txt", "out/other", "above.png"]
        .into_iter()
        .for_each(|name| put(name, name));
    let input = open_path(&path, &options(|_| {}));
    let file = input.mesh_file().unwrap();
    let mesh = input.model().unwrap().0.mesh;
    let output = |name: &str| Output::new(folder.path().join(name), &[&path]).unwrap();
    assert!(file.has_texture().unwrap());
    for _ in 0..2 {
        let export = MeshExport::new(&mesh).moved_from(Some(&file), Rotation::IDENTITY);
        output("out/moved.obj").write_mesh(&export).unwrap();
    }
    assert_eq!(fs::read(folder.path().join("out/maps/the gum.png")).unwrap(), b"scans/maps/the gum.png");
    assert!(folder.path().join("out/my jaw.mtl").exists() && !folder.path().join("out/notes.txt").exists());

    assert_refused(file.check(&[output("scans/jaw.png")]), "a texture of this name");
    assert_refused(file.check(&[output("jaw.obj"), output("jaw.png")]), "a texture of this name");
    put("out/jaw.png", "another patient's");
    assert_refused(file.check(&[output("out/moved.obj")]), "another file has that name");
    put("scans/my jaw.mtl", "map_Kd ../above.png\n");
    assert_refused(file.check(&[output("out/maps/moved.obj")]), "outside its folder");
    file.check(&[output("scans/moved.obj")]).unwrap();
}

#[test]
fn gltf_keeps_materials_and_textures() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].into_iter().chain([Vec3::Z, Vec3::X * 2.0, Vec3::Y * 2.0]);
    let mut model = MeshAsset::from(Mesh::new(corners.collect(), vec![[0, 1, 2], [3, 4, 5]]).unwrap());
    model.uvs = vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.5, 0.0], [1.0, 0.5], [0.5, 1.0]];
    model.textures = vec![Texture::new(1, vec![1, 2, 3, 255, 4, 5, 6, 255]).unwrap()];
    model.parts = vec![Submesh::new(0..1, [1.0; 4], Some(0)), Submesh::new(1..2, [0.5, 0.25, 1.0, 0.5], None)];
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.gltf"] {
        let output = Output::new(folder.path().join(name), &[""; 0]).unwrap();
        output.write_mesh(&MeshExport::new(&model.mesh).with_materials(&model)).unwrap();
        let (read, _) = open_path(output.path(), &options(|_| {})).model().unwrap();
        assert_eq!((&read.mesh, &read.parts, &read.textures), (&model.mesh, &model.parts, &model.textures));
        assert_eq!(read.uvs[..3], model.uvs[..3]);
    }
}
