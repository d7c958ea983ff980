//! An adjusted part keeps its texture. That of the plate here has a seam at x = 5, and shows each place's x and y.

use std::fs;

use relief::geom::{Mesh, Vec3, shapes};
use relief_io::{MeshAsset, MeshExport, Output, ReadOptions, Reader, Submesh, Texture};
use tempfile::TempDir;

use crate::relief;

const HALVES: [[[f64; 2]; 4]; 2] =
    [[[0.0, 0.0], [5.0, 0.0], [5.0, 10.0], [0.0, 10.0]], [[5.0, 0.0], [10.0, 0.0], [10.0, 10.0], [5.0, 10.0]]];

fn place([x, y]: [f64; 2], half: usize) -> [f32; 2] {
    [x / 20.0 + 0.5 * half as f64, y / 10.0].map(|along| along as f32)
}

fn output(folder: &TempDir, name: &str) -> Output {
    Output::new(folder.path().join(name), &[""; 0]).unwrap()
}

/// Presses a ball into the seam of `plate`, and writes the result to `out/`. `files` are written first.
fn adjusted(folder: &TempDir, plate: &str, files: &[(&str, &str)]) -> (MeshAsset, Vec<u8>) {
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let ball = shapes::sphere(Vec3::new(5.0, 5.0, 7.8), 8.0, 32).unwrap();
    output(folder, "ball.stl").write_mesh(&MeshExport::new(&ball)).unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    relief(folder, &format!("adjust {plate} ball.stl --direction 0,0,1 --cell 0.1 --range 0.8 -o out/{plate}"))
        .unwrap();
    let path = folder.path().join("out").join(plate);
    let (model, _) = Reader::new(ReadOptions::default()).unwrap().open(&path).unwrap().model().unwrap();
    assert!(model.mesh.faces().len() > 50 && model.mesh.bounds().min.z < -0.19);
    (model, fs::read(path).unwrap())
}

/// `found` gives a face's half, and the places of its corners.
fn assert_textured(mesh: &Mesh, found: impl Fn(usize) -> (usize, [[f32; 2]; 3])) {
    for (face, triangle) in mesh.triangles().enumerate() {
        let (half, places) = found(face);
        assert!((triangle.centroid().x - 5.0) * (half as f64 - 0.5) > -0.02, "{triangle:?} is not in half {half}");
        for (corner, own) in triangle.0.into_iter().zip(places) {
            let expected = place([corner.x, corner.y], half);
            assert!((0..2).all(|axis| (own[axis] - expected[axis]).abs() < 0.01), "{own:?} at {corner:?}");
        }
    }
}

#[test]
fn an_obj_file_keeps_its_materials_and_names() {
    let folder = TempDir::new().unwrap();
    let mut given = "mtllib plate.mtl\nv nan 0 0\n".to_owned();
    for (half, corners) in HALVES.into_iter().enumerate() {
        for corner in corners {
            let [u, v] = place(corner, half);
            given += &format!("v {} {} 0\nvt {u} {v}\n", corner[0], corner[1]);
        }
        given += &format!("o side{half}\nusemtl {half}\nf -4/-4 -3/-3 -2/-2 -1/-1\n");
    }
    let files = [("plate.obj", given.as_str()), ("plate.mtl", "newmtl 0\nmap_Kd gum.png\n"), ("gum.png", "pink")];
    let (model, bytes) = adjusted(&folder, "plate.obj", &files);
    let mut uvs = Vec::new();
    let mut faces = Vec::new();
    let mut half = 2;
    for line in str::from_utf8(&bytes).unwrap().lines() {
        match line.split([' ', '/']).collect::<Vec<_>>()[..] {
            ["vt", u, v] => uvs.push([u, v].map(|word| word.parse().unwrap())),
            ["usemtl", name] => half = name.parse().unwrap(),
            ["f", _, a, _, b, _, c] => {
                faces.push((half, [a, b, c].map(|word| uvs[word.parse::<usize>().unwrap() - 1])))
            }
            _ => {}
        }
    }
    assert_textured(&model.mesh, |face| faces[face]);
    assert_eq!(model.named_parts[1].faces.len(), faces.iter().filter(|face| face.0 == 1).count());
    assert_eq!(fs::read(folder.path().join("out/gum.png")).unwrap(), b"pink");
    let refusal = relief(&folder, "adjust plate.obj ball.stl --direction 0,0,1 -o bare.ply").unwrap_err();
    assert!(refusal.contains("would lose the texture of plate.obj"), "{refusal}");
}

#[test]
fn a_ply_file_keeps_the_places_of_its_faces_or_of_its_vertices() {
    let [on_vertices, on_faces] = ["property float s\nproperty float t\n", "property list uchar float texcoord\n"];
    for is_by_face in [true, false] {
        let [first, second] = if is_by_face { ["", on_faces] } else { [on_vertices, ""] };
        let mut given = format!(
            "ply\nformat ascii 1.0\ncomment TextureFile gum.png\nelement vertex 8\nproperty float x\nproperty float y\n\
             property float z\n{first}element face 2\nproperty list uchar int vertex_indices\n{second}\
             property int texnumber\nend_header\n"
        );
        let words = |corner, half| place(corner, half).map(|along| format!(" {along}")).concat();
        for (nth, &corner) in HALVES.as_flattened().iter().enumerate() {
            let place = if is_by_face { String::new() } else { words(corner, nth / 4) };
            given += &format!("{} {} 0{place}\n", corner[0], corner[1]);
        }
        for (half, corners) in ["0 1 2 3", "4 5 6 7"].into_iter().enumerate() {
            let places = format!(" 8{}", HALVES[half].map(|corner| words(corner, half)).concat());
            given += &format!("4 {corners}{} {half}\n", if is_by_face { &places } else { "" });
        }
        let folder = TempDir::new().unwrap();
        let (model, bytes) = adjusted(&folder, "plate.ply", &[("plate.ply", &given), ("gum.png", "pink")]);
        let records = bytes[bytes.len() - 42 * model.mesh.faces().len()..].as_chunks::<42>().0;
        assert_textured(&model.mesh, |face| {
            let words = records[face][14..].as_chunks::<4>().0;
            (words[6][0].into(), [0, 2, 4].map(|nth| [words[nth], words[nth + 1]].map(f32::from_le_bytes)))
        });
        assert!(String::from_utf8_lossy(&bytes).contains("comment TextureFile gum.png\n"));
        assert!(folder.path().join("out/gum.png").exists());
    }
}

#[test]
fn a_gltf_file_keeps_its_materials_and_its_seams() {
    let corners = HALVES.as_flattened().iter().map(|&[x, y]| Vec3::new(x, y, 0.0));
    let faces = vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];
    let mut given = MeshAsset::from(Mesh::new(corners.collect(), faces).unwrap());
    given.uvs = HALVES.as_flattened().iter().enumerate().map(|(nth, &corner)| place(corner, nth / 4)).collect();
    given.textures = vec![Texture::new(1, vec![1, 2, 3, 255]).unwrap()];
    given.parts = vec![Submesh::new(0..2, [1.0; 4], Some(0)), Submesh::new(2..4, [0.5, 0.5, 0.5, 1.0], Some(0))];
    let folder = TempDir::new().unwrap();
    output(&folder, "plate.glb").write_mesh(&MeshExport::new(&given.mesh).with_materials(&given)).unwrap();
    let (model, _) = adjusted(&folder, "plate.glb", &[]);
    assert_eq!(model.textures, given.textures);
    assert_textured(&model.mesh, |face| {
        let places = model.mesh.faces()[face].map(|vertex| model.uvs[vertex as usize]);
        (usize::from(model.parts[1].faces.contains(&face)), places)
    });
}
