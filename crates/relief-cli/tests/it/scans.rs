//! `align`, `occlude`, `compare` and `thickness`: their files, their exit status, and named teeth.

use std::fs;
use std::path::Path;

use relief::geom::{Aabb, Mesh, Pose, Rotation, Vec3, shapes};
use relief_io::{MeshExport, NamedPart, Output};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{relief, relief_with_status};

fn output(folder: &TempDir, name: &str) -> Output {
    Output::new(folder.path().join(name), &[] as &[&Path]).unwrap()
}

pub fn write_mesh(folder: &TempDir, name: &str, mesh: &Mesh) {
    output(folder, name).write_mesh(&MeshExport::new(mesh)).unwrap();
}

/// That of the hills' least slope within the hollow's flat floor, by which a depth is less across the surface.
pub const SLOPE_COSINE: f64 = 0.9285;

/// Hills 12 wide that repeat nowhere, with a hollow of this depth at (4, 6).
pub fn hills(depth: f64) -> Mesh {
    let point = |column: u32, row: u32| {
        let [x, y] = [column, row].map(|steps| f64::from(steps) / 4.0);
        let hollow = depth * (1.0 - (x - 4.0).hypot(y - 6.0) / 2.0).clamp(0.0, 0.5) * 2.0;
        Vec3::new(x, y, 0.5 * (0.06 * x * x + 0.4 * y).sin() + 0.4 * (0.08 * x * y).cos() - hollow)
    };
    shapes::sheet(49, 49, point).unwrap()
}

#[track_caller]
pub fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not about {expected}");
}

#[test]
fn a_fit_is_written_and_compared_and_a_failed_one_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let away = Pose::new(Rotation::about(Vec3::new(1.0, 2.0, 3.0), 140.0), Vec3::splat(40.0));
    let [before, after] = [hills(0.0), hills(0.2).posed(away)];
    write_mesh(&folder, "before.ply", &before);
    write_mesh(&folder, "after.ply", &after);
    let row = |vertex: usize| {
        [after.vertices()[vertex], before.vertices()[vertex]].map(|at| format!("{},{},{}", at.x, at.y, at.z))
    };
    let rows = [0, 48, 2400].map(|vertex| format!("P{vertex},{}\n", row(vertex).join(","))).concat();
    fs::write(
        folder.path().join("pairs.csv"),
        format!("name,moving_x,moving_y,moving_z,fixed_x,fixed_y,fixed_z\n{rows}"),
    )
    .unwrap();
    relief(&folder, "align before.ply after.ply --pairs pairs.csv -o back.obj -o pose.csv").unwrap();
    assert_eq!(relief(&folder, "info pose.csv").unwrap()["poses"], 1);

    for files in ["before.ply back.obj", "before.ply after.ply --align"] {
        let wear = relief_with_status(&folder, &format!("compare {files} --tolerance 0.05 --require 0.99"), 1).unwrap();
        assert_near(&wear["min"], -0.2 * SLOPE_COSINE, 0.005);
        assert_eq!(wear["regions"].as_array().unwrap().len(), 1);
    }
    let failed = relief_with_status(&folder, "align before.ply after.ply --near -o wrong.ply", 1).unwrap();
    assert!(failed["fitted"] == false && failed["reason"].is_string() && !folder.path().join("wrong.ply").exists());
    assert!(relief(&folder, "compare before.ply back.obj --require 95 --tolerance 1").unwrap_err().contains("0.95"));
    assert!(relief(&folder, "thickness before.ply").unwrap_err().contains("before.ply: the part is open"));
}

#[test]
fn an_aligned_or_classified_cloud_keeps_its_other_fields() {
    let folder = TempDir::new().unwrap();
    write_mesh(&folder, "design.ply", &hills(0.0));
    let scan = hills(0.0).posed(Pose::new(Rotation::about(Vec3::Z, 2.0), Vec3::splat(0.1)));
    let rows = scan.vertices().iter().enumerate().map(|(nth, at)| format!("P{nth},{},{},{},{nth}\n", at.x, at.y, at.z));
    fs::write(folder.path().join("scan.csv"), format!("name,x,y,z,intensity\n{}", String::from_iter(rows))).unwrap();
    let last_row = |name: &str| {
        let table = fs::read_to_string(folder.path().join(name)).unwrap();
        table.lines().last().unwrap().split(',').map(str::to_owned).collect::<Vec<_>>()
    };

    for job in ["align design.ply scan.csv --near", "classify scan.csv"] {
        let refusal = relief(&folder, &format!("{job} -o moved.txt -o moved.laz")).unwrap_err();
        assert!(refusal.contains("\"name\"") && !folder.path().join("moved.txt").exists(), "{refusal}");
    }
    relief(&folder, "align design.ply scan.csv --near -o moved.txt").unwrap();
    let moved = last_row("moved.txt");
    assert_near(&json!(moved[0].parse::<f64>().unwrap()), 12.0, 1e-3);
    assert_eq!(moved[3..], ["2400", "P2400"]);
    relief(&folder, "classify moved.txt -o classes.csv").unwrap();
    assert_eq!(last_row("classes.csv")[4..], ["2400", "P2400"]);
    assert!(relief(&folder, "align scan.csv design.ply -o mesh.laz").unwrap_err().contains("is a mesh"));
}

#[test]
fn a_textured_scan_is_refused_a_format_that_would_lose_its_texture() {
    let folder = TempDir::new().unwrap();
    write_mesh(&folder, "design.ply", &hills(0.0));
    write_mesh(&folder, "scan.obj", &hills(0.0));
    let path = |name: &str| folder.path().join(name);
    fs::write(path("scan.obj"), format!("mtllib scan.mtl\n{}", fs::read_to_string(path("scan.obj")).unwrap())).unwrap();
    fs::write(path("scan.mtl"), "newmtl gum\nmap_Kd gum.jpg\n").unwrap();
    relief(&folder, "align design.ply scan.obj --near -o plain.ply").unwrap();
    fs::write(path("gum.jpg"), "pink").unwrap();
    for job in ["align design.ply scan.obj --near", "occlude design.ply scan.obj"] {
        let refusal = relief(&folder, &format!("{job} -o moved.glb")).unwrap_err();
        assert!(refusal.contains("would lose the texture of scan.obj; write it as .obj"), "{refusal}");
    }
    relief(&folder, "align design.ply scan.obj --near -o moved.obj -o moved.stl").unwrap();
}

#[test]
fn named_teeth_keep_their_names_through_occlusion_and_have_their_contacts_summed() {
    let folder = TempDir::new().unwrap();
    let mut teeth = Mesh::default();
    let mut names = Vec::new();
    for (name, center) in [("=36", [-20.0, -12.0]), ("46", [20.0, -12.0]), ("=36", [0.0, 20.0])] {
        let first = teeth.faces().len();
        teeth.append(&shapes::sphere(Vec3::new(center[0], center[1], -3.5 + center[0] / 99.0), 3.0, 16).unwrap());
        names.push(NamedPart::new(name, first..teeth.faces().len()));
    }
    output(&folder, "lower.obj").write_mesh(&MeshExport::new(&teeth).with_named_parts(&names)).unwrap();
    write_mesh(
        &folder,
        "upper.stl",
        &shapes::cuboid(Aabb::new(Vec3::new(-30.0, -25.0, 0.0), Vec3::new(30.0, 30.0, 5.0))).unwrap(),
    );
    let closed = relief(&folder, "occlude upper.stl lower.obj -o closed.obj").unwrap();
    assert_near(&closed["closest"], 0.0, 0.005);

    let gap = relief(&folder, "gap closed.obj upper.stl -o contacts.csv").unwrap();
    for result in [closed, gap] {
        let sums = result["parts"].as_array().unwrap();
        assert_eq!(
            sums.iter().map(|part| json!([part["name"], part["contacts"]])).collect::<Value>(),
            json!([["=36", 2], ["46", 1]])
        );
        assert_near(&json!(sums.iter().map(|part| part["share"].as_f64().unwrap()).sum::<f64>()), 1.0, 1e-6);
    }
    assert_eq!(fs::read_to_string(folder.path().join("contacts.csv")).unwrap().matches(",'=36,\n").count(), 2);
}
