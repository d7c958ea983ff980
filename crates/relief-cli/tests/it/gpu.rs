//! `--backend`. These need an adapter, be it a software one.

use std::path::Path;
use std::process::Command;

use relief::geom::{Aabb, Vec3, shapes};
use relief_io::{MeshExport, Output};
use serde_json::Value;

#[test]
fn the_gpu_finds_the_same_contact_and_a_missing_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let plate = shapes::cuboid(Aabb::new(Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, 9.0, 0.0)));
    for (name, mesh) in [("plate.ply", plate), ("ball.ply", shapes::sphere(Vec3::Z * 3.95, 4.0, 24))] {
        Output::new(folder.path().join(name), &[] as &[&Path])
            .unwrap()
            .write_mesh(&MeshExport::new(&mesh.unwrap()))
            .unwrap();
    }
    std::fs::write(folder.path().join("slide.csv"), "t,x\n0,0\n1,2\n").unwrap();
    let gap = |backend: &str, adapter: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
        command.args("gap plate.ply ball.ply --cell 0.1 --motion slide.csv --json --backend".split(' ')).arg(backend);
        command.current_dir(&folder).env("WGPU_ADAPTER_NAME", adapter).output().unwrap()
    };
    let [cpu, gpu, auto] =
        ["cpu", "gpu", "auto"].map(|backend| serde_json::from_slice::<Value>(&gap(backend, "").stdout).unwrap());
    assert_eq!([&cpu["backend"], &gpu["backend"], &auto["backend"]], ["cpu", "gpu", "cpu"]);
    for key in ["/min_gap", "/area/near", "/area/contact", "/area/penetration"] {
        let [cpu, gpu] = [&cpu, &gpu].map(|result| result.pointer(key).unwrap().as_f64().unwrap());
        assert!(cpu != 0.0 && (gpu / cpu - 1.0).abs() < 0.005, "{key}: {gpu}, not {cpu}");
    }
    let missing = gap("gpu", "no such adapter");
    assert!(missing.status.code() == Some(2) && String::from_utf8_lossy(&missing.stderr).contains("use --backend cpu"));
}
