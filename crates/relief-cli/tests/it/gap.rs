//! `relief gap` and `relief adjust`.

use std::fs;
use std::process::Command;

use relief::geom::{Aabb, Mesh, Vec3, shapes};
use relief_io::{MeshExport, Output};
use serde_json::Value;
use tempfile::TempDir;

use crate::{relief, relief_with_status};

const FLAGS: &str = "--direction 0,0,1 --cell 0.1 --range 0.8 --contact 0.1";

fn save(folder: &TempDir, name: &str, mesh: &Mesh) {
    Output::new(folder.path().join(name), &[] as &[&str]).unwrap().write_mesh(&MeshExport::new(mesh)).unwrap();
}

/// A plate, a block 0.25 above it, and a motion that dips the block 0.125 into the plate at t = 1.
fn parts() -> TempDir {
    let folder = TempDir::new().unwrap();
    save(&folder, "plate.ply", &shapes::sheet(21, 21, |x, y| Vec3::new(x.into(), y.into(), 0.0) * 0.5).unwrap());
    save(&folder, "block.stl", &shapes::cuboid(Aabb::new(Vec3::new(4.0, 4.0, 0.25), Vec3::splat(6.0))).unwrap());
    fs::write(folder.path().join("dip.csv"), "t,z\n0,0\n1,-0.375\n2,0\n").unwrap();
    folder
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn a_requirement_holds_at_rest_and_fails_in_motion() {
    let (folder, command) = (parts(), format!("gap plate.ply block.stl {FLAGS} --require 0.25"));
    assert_near(&relief(&folder, &command).unwrap()["area"]["near"], 4.0, 1e-9);
    let found = relief_with_status(&folder, &format!("{command} --motion dip.csv -o contacts.csv"), 1).unwrap();
    assert_near(&found["closest"], -0.125, 1e-3);
    assert_near(&found["worst_t"], 1.0, 0.01);
    let table = fs::read_to_string(folder.path().join("contacts.csv")).unwrap();
    assert!(table.lines().count() == 2 && table.lines().nth(1).unwrap().starts_with("1,-0.125,4"), "{table}");
}

#[test]
fn an_adjusted_file_passes_the_check_and_a_limit_is_an_exit_status() {
    let (folder, study) = (parts(), format!("block.stl {FLAGS} --motion dip.csv"));
    let done = relief(&folder, &format!("adjust plate.ply {study} --clearance 0.05 -o out.stl")).unwrap();
    assert!((0.175..0.22).contains(&done["max_move"].as_f64().unwrap()), "{done}");
    assert_near(&relief(&folder, &format!("gap out.stl {study} --require 0.05")).unwrap()["closest"], 0.051, 0.001);
    relief(&folder, &format!("adjust plate.ply {study} --require 0.05 -o out.stl")).unwrap();
    relief(&folder, &format!("gap out.stl {study} --require 0.05")).unwrap();
    let held = relief_with_status(&folder, &format!("adjust plate.ply {study} --max-move 0.1 -o out.stl"), 1).unwrap();
    assert_eq!(held["unresolved"][0]["limit"], "max-move");
}

#[test]
#[cfg(unix)]
fn a_file_s_name_is_text_in_the_report() {
    let folder = parts();
    fs::rename(folder.path().join("block.stl"), folder.path().join("<script>&.stl")).unwrap();
    relief(&folder, &format!("gap plate.ply <script>&.stl {FLAGS} --motion dip.csv -o report.html")).unwrap();
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;&amp;.stl") && page.matches("<script").count() == 1);
    assert!(page.contains("src=\"data:image/png") && !page.contains("=\"http"));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_output() {
    let folder = parts();
    fs::write(folder.path().join("map.ply"), "old").unwrap();
    let message = relief(&folder, "gap plate.ply block.stl --cell 0.00002 -o map.ply").unwrap_err();
    assert!(message.contains("too fine"), "{message}");
    assert_eq!(fs::read_to_string(folder.path().join("map.ply")).unwrap(), "old");
}

/// The figures are those of Open3D and libigl.
#[test]
#[ignore = "needs RELIEF_TEST_DATA"]
fn real_jaws() {
    let data = std::env::var("RELIEF_TEST_DATA").expect("RELIEF_TEST_DATA names the folder of real files");
    let folder = TempDir::new().unwrap();
    for name in ["upper.ply", "lower.ply"] {
        fs::copy(format!("{data}/jaws/{name}"), folder.path().join(name)).unwrap();
    }
    let found = relief(&folder, "gap upper.ply lower.ply --direction 0,0,-1").unwrap();
    assert_near(&found["min_gap"], -0.188, 0.001);
    assert_near(&found["closest"], -0.102, 0.001);
    assert_near(&found["area"]["near"], 89.1, 0.7);
}

#[test]
fn a_motion_seems_to_be_in_another_unit_only_if_it_leaves_the_fixed_part() {
    let folder = parts();
    let far = shapes::sheet(21, 21, |x, y| Vec3::new(5e5 + f64::from(x), y.into(), 0.0)).unwrap();
    save(&folder, "far.ply", &far);
    for (rows, is_suspect) in [("0,500000\n1,500005", false), ("0,500000\n1,505000", true)] {
        fs::write(folder.path().join("drive.csv"), format!("t,x\n{rows}\n")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
        command.args(format!("gap far.ply block.stl {FLAGS} --motion drive.csv").split(' '));
        let said = command.current_dir(&folder).output().unwrap();
        assert!(said.status.success(), "{said:?}");
        assert_eq!(String::from_utf8_lossy(&said.stderr).contains("its unit may differ"), is_suspect, "{said:?}");
    }
}
