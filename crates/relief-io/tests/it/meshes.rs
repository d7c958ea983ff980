use base64::Engine;
use relief::geom::{Aabb, Mesh, Vec3, shapes};
use relief_io::{Format, ReadOptions, Up};
use serde_json::{Value, json};

use crate::{assert_near, assert_refused, mesh_of, open, open_path, open_with, options, sample, volume};

fn block() -> Mesh {
    shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0))).unwrap()
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part").into_bytes();
    bytes.extend(12u32.to_le_bytes());
    for triangle in block().triangles() {
        let corners =
            triangle.0.map(Vec3::to_array).concat().into_iter().flat_map(|value| (value as f32).to_le_bytes());
        bytes.extend([0; 12].into_iter().chain(corners).chain([0; 2]));
    }
    bytes
}

fn text_stl() -> Vec<u8> {
    let corner = |v: Vec3| format!("VERTEX {:+E} {:+E} {:+E}\r\n", v.x, v.y, v.z);
    let facet = |face| {
        format!(
            "FACET NORMAL -nan 0 0\r\nOUTER LOOP\r\n{}ENDLOOP\r\nENDFACET\r\n",
            block().triangle(face).0.map(corner).concat()
        )
    };
    let solid = |faces: std::ops::Range<usize>| {
        format!("SOLID a vertex part\r\n{}ENDSOLID\r\n", faces.map(facet).collect::<String>())
    };
    (solid(0..5) + &solid(5..12)).into_bytes()
}

/// Faces before vertices, z before x, and extras everywhere.
fn ply(encoding: &str) -> Vec<u8> {
    let mut bytes = format!(
        "ply\nformat {encoding} 1.0\nelement face 12\nproperty uchar flags\nproperty list short ushort vertex_index\n\
         element vertex 8\nproperty short z\nproperty list uchar uchar extra\nproperty short x\nproperty int16 y\n\
         element camera 1\nproperty uchar lens\nend_header\n"
    )
    .into_bytes();
    let mut record = |values: &[(u16, usize)]| {
        for &(value, size) in values {
            match encoding {
                "ascii" => bytes.extend(format!("{value} ").bytes()),
                "binary_big_endian" => bytes.extend(&value.to_be_bytes()[2 - size..]),
                _ => bytes.extend(&value.to_le_bytes()[..size]),
            }
        }
        bytes.extend((encoding == "ascii").then_some(b'\n'));
    };
    block()
        .faces()
        .iter()
        .for_each(|f| record(&[(10, 1), (3, 2), (f[0] as u16, 2), (f[1] as u16, 2), (f[2] as u16, 2)]));
    block()
        .vertices()
        .iter()
        .for_each(|v| record(&[(v.z as u16, 2), (1, 1), (9, 1), (v.x as u16, 2), (v.y as u16, 2)]));
    record(&[(50, 1)]);
    bytes
}

fn obj() -> Vec<u8> {
    let vertex = |(index, v): (usize, &Vec3)| format!("v {} {} \\\n {}{}\n", v.x, v.y, v.z, " 1 0 0".repeat(index % 2));
    let face =
        |face: &[u32; 3]| format!("f {} # remark\n", face.map(|corner| format!("{}//1 ", corner as i32 - 8)).concat());
    let vertices: String = block().vertices().iter().enumerate().map(vertex).collect();
    format!(
        "mtllib not here.mtl\n{vertices}vn 0 0 1\nl 1 2\nf 1 2\n{}",
        block().faces().iter().map(face).collect::<String>()
    )
    .into_bytes()
}

pub fn blocks() -> [(Format, Vec<u8>); 6] {
    let [text, little, big] =
        ["ascii", "binary_little_endian", "binary_big_endian"].map(|encoding| (Format::Ply, ply(encoding)));
    [(Format::Stl, binary_stl()), (Format::Stl, text_stl()), text, little, big, (Format::Obj, obj())]
}

#[test]
fn a_mesh_is_read_whole_however_it_was_saved_and_named() {
    for (format, bytes) in blocks() {
        for name in ["part", "part.stl", "part.OBJ", "part.csv"] {
            let input = open(name, &bytes).unwrap();
            assert_eq!(input.format(), format);
            let mesh = mesh_of(Ok(input)).unwrap();
            assert!(
                mesh.triangles().map(|t| t.0).eq(block().triangles().map(|t| t.0)) && mesh.vertices().len() == 8,
                "{format}"
            );
        }
    }
}

#[test]
fn binary_ply_may_begin_with_the_byte_of_a_line_feed() {
    let ply = ply("binary_big_endian");
    let body = ply.windows(11).position(|word| word == b"end_header\n").unwrap() + 11;
    for (old, new) in [("\n", "\r\n"), ("\n", "\r"), ("end_header\n", "end_header\r\n")] {
        let header = String::from_utf8_lossy(&ply[..body]).replace(old, new);
        assert_eq!(mesh_of(open("a.ply", [header.as_bytes(), &ply[body..]].concat())).unwrap(), block());
    }
}

#[test]
fn a_concave_polygon_is_covered_once_and_colours_may_be_partial() {
    let text = "v 2 0 0\nv 2 1 0 1 0 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n";
    let model = open("a.obj", text).unwrap().model().unwrap().0;
    assert!(model.mesh.triangles().all(|triangle| triangle.area_normal().z >= 0.0));
    assert_eq!((model.mesh.faces().len(), model.colors.len(), model.colors[1]), (4, 6, [255, 0, 0]));
}

#[test]
fn up_and_scale_turn_and_stretch() {
    let turned = options(|options| (options.up, options.scale) = (Up::Y, vec![10.0]));
    let bounds = mesh_of(open_with("a.stl", binary_stl(), &turned)).unwrap().bounds();
    assert_eq!([bounds.min, bounds.max].map(Vec3::to_array), [[0.0, -30.0, 0.0], [10.0, 0.0, 20.0]]);
}

#[test]
fn faults_are_named() {
    assert_refused(mesh_of(open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n")), "line 4: a face names vertex 9");
    assert_refused(mesh_of(open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/1 2/2 3")), "middle of a face");
    assert_refused(mesh_of(open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n")), "not finite");
    assert_refused(mesh_of(open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1e30 0\nf 1 2 3\n")), "beyond the limit");
    assert_refused(mesh_of(open("a.stl", [binary_stl(), binary_stl()].concat())), "more data follows");
    assert_refused(open("a.stl", "ISO-10303-21;\nHEADER;\n"), "STEP is not supported; export");
    assert_refused(mesh_of(open("a.csv", "1,2,3\n")), "not a mesh");
}

/// A unit square in x and y as a strip.
fn square(change: impl FnOnce(&mut Value)) -> relief_io::Result<Mesh> {
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "children": [1] }, { "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{ "byteLength": 48, "uri": format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(corners)) }],
    });
    change(&mut document);
    mesh_of(open("a.gltf", document.to_string()))
}

#[test]
fn gltf_nodes_place_a_strip_and_a_mirror_keeps_its_front() {
    let mesh = square(|document| {
        document["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 20, 30, 1]);
        document["nodes"][1]["scale"] = json!([-2, 1, 1]);
        document["extensionsRequired"] = json!(["KHR_texture_basisu", "KHR_materials_unlit"]);
    });
    let mesh = mesh.unwrap();
    assert_eq!(mesh.vertices()[3].to_array(), [8.0, -30.0, 21.0]);
    assert_eq!(mesh.triangles().map(|triangle| triangle.area_normal().y < 0.0).collect::<Vec<_>>(), [true; 2]);
}

#[test]
fn gltf_instances_morphs_and_sparse_values_count() {
    let copies = square(|d| {
        d["nodes"][1]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } })
    });
    assert_eq!(copies.map(|mesh| (mesh.faces().len(), mesh.bounds().max.x)), Ok((8, 2.0)));
    let morphed = square(|document| {
        document["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
        document["meshes"][0]["weights"] = json!([0.5]);
    });
    assert_eq!(morphed.unwrap().bounds().max.x, 1.5);
    let (indices, values) =
        (json!({ "bufferView": 0, "componentType": 5121 }), json!({ "bufferView": 0, "byteOffset": 36 }));
    let sparse = square(|d| d["accessors"][0]["sparse"] = json!({ "count": 1, "indices": indices, "values": values }));
    assert_eq!(sparse.unwrap().vertices()[0].to_array(), [1.0, 0.0, 1.0]);
}

#[test]
fn gltf_that_cannot_be_followed_is_refused() {
    assert_refused(square(|document| document["nodes"][1]["children"] = json!([0])), "tree");
    assert_refused(square(|document| document["accessors"][0]["count"] = json!(5)), "beyond its buffer");
    assert_refused(square(|document| document["buffers"][0]["uri"] = json!("gone.bin")), "gone.bin");
    assert_refused(square(|document| document["extensionsRequired"] = json!(["EXT_meshopt_compression"])), "meshopt");
}

#[test]
fn textures_are_decoded_from_png_jpeg_and_webp() {
    let (model, metadata) = open_path(&sample("foreign/textured.gltf"), &ReadOptions::default()).model().unwrap();
    assert_eq!((metadata.warnings.len(), model.uvs[2]), (0, [0.0, 2.0]));
    assert_eq!(model.parts.iter().map(|part| part.texture).collect::<Vec<_>>(), [Some(0), Some(1), Some(2)]);
    for texture in model.textures {
        assert_eq!((texture.width, texture.height, texture.rgba.len()), (4, 2, 32));
        assert_near([0, 1, 2].map(|part| f64::from(texture.rgba[part])), [200.0, 100.0, 0.0], 4.0);
    }
}

#[test]
fn draco_and_3mf_give_their_pyramid() {
    for (name, corner) in
        [("pyramid.drc", [1.0, 2.0, 3.0]), ("draco.gltf", [1.0, 0.0, 2.0]), ("pyramid.3mf", [10.0, 2.0, 3.0])]
    {
        let mesh = mesh_of(Ok(open_path(&sample("foreign").join(name), &ReadOptions::default()))).unwrap();
        assert!((volume(&mesh) - 1.0).abs() < 1e-3, "{name}");
        assert_near(mesh.bounds().max, corner, 1e-3);
    }
}

/// A slicer's project of the block and a copy `shift` along x, as ranges of one object or as two components.
fn slicer_project(usage: &str, shift: f64) -> Vec<u8> {
    let block = block();
    let mesh = |shifts: &[f64]| {
        let mut xml = ["<mesh><vertices>".to_owned(), "</vertices><triangles>".to_owned()];
        for (copy, shift) in (0..).zip(shifts) {
            let vertex = |v: &Vec3| format!(r#"<vertex x="{}" y="{}" z="{}"/>"#, v.x + shift, v.y, v.z);
            xml[0].extend(block.vertices().iter().map(vertex));
            let faces = block.faces().iter().map(|face| face.map(|corner| corner + 8 * copy));
            xml[1].extend(faces.map(|[a, b, c]| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#)));
        }
        xml.concat() + "</triangles></mesh>"
    };
    let (objects, name, config) = if usage.contains('_') {
        let group =
            r#"<object id="9"><components><component objectid="1"/><component objectid="2"/></components></object>"#;
        let objects =
            format!(r#"<object id="1">{}</object><object id="2">{}</object>{group}"#, mesh(&[shift]), mesh(&[0.0]));
        (objects, "model_settings", format!(r#"<part id="1" subtype="{usage}"/><part id="2" subtype="normal_part"/>"#))
    } else {
        let config =
            format!(r#"<volume firstid="0" lastid="11"><metadata key="volume_type" value="{usage}"/></volume>"#);
        (format!(r#"<object id="9">{}</object>"#, mesh(&[shift, 0.0])), "Slic3r_PE_model", config)
    };
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        (
            "3D/3dmodel.model".to_owned(),
            format!(r#"<model><resources>{objects}</resources><build><item objectid="9"/></build></model>"#),
        ),
        (format!("Metadata/{name}.config"), format!(r#"<config><object id="9">{config}</object></config>"#)),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_slicer_s_helper_volumes_are_no_solid() {
    let read = |usage, shift| mesh_of(open("a.3mf", slicer_project(usage, shift)));
    for usage in ["SupportBlocker", "ParameterModifier", "support_enforcer", "modifier_part"] {
        assert_eq!(read(usage, 0.5).unwrap(), block(), "{usage}");
    }
    for usage in ["ModelPart", "normal_part"] {
        assert_eq!(read(usage, 5.0).unwrap().faces().len(), 24);
    }
    for usage in ["NegativeVolume", "negative_part"] {
        assert_eq!(read(usage, 5.0).unwrap(), block());
        assert_refused(read(usage, 0.5), "negative volume");
    }
}

#[test]
fn a_binary_stl_that_begins_with_zeros_is_no_telemetry() {
    let mut stl = binary_stl();
    stl[..80].fill(0);
    let mut reader = relief_io::Reader::new(ReadOptions::default()).unwrap();
    for input in [open("part", &stl), reader.open_stream("-", std::io::Cursor::new(stl.clone()))] {
        assert_eq!(input.unwrap().format(), Format::Stl);
    }
}

#[test]
fn parts_keep_the_names_that_their_files_give() {
    let names = |name: &str, text: &str| {
        let parts = open(name, text).unwrap().model().unwrap().0.named_parts;
        parts.iter().map(|part| format!("{} {:?}", part.name, part.faces)).collect::<Vec<_>>()
    };
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
    let groups = format!("{square}f 1 2 3\ng empty\ng Zahn 36\r\nf 1 2 3 4\ng\nf 1 2 3\ng 37\nf 1 3 4\n");
    assert_eq!(names("a.obj", &groups), ["Zahn 36 1..3", "37 4..5"]);
    assert_eq!(names("a.obj", &format!("o jaw\n{groups}")), ["jaw 0..5"]);
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
    assert_eq!(
        names("a.stl", &format!("solid a b\n{facet}endsolid\nsolid c\n{facet}endsolid c\n")),
        ["a b 0..1", "c 1..2"]
    );
}
