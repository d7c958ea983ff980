//! The parts and motions that are measured.

use std::path::PathBuf;

use relief::dental::{ArticulatorOptions, Movement, articulate};
use relief::gap::Part;
use relief::geom::{Mesh, Motion, Vec3, shapes};
use relief_io::{MeshExport, Output, ReadOptions, Reader};

use crate::Suite;

/// Two jaws in millimetres, the lower one below along z.
pub struct Jaws {
    pub upper: Mesh,
    pub lower: Mesh,
    pub files: [PathBuf; 2],
    pub folder: tempfile::TempDir,
}

impl Jaws {
    pub fn new(suite: &Suite) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let given = suite.file("jaws/upper.ply").zip(suite.file("jaws/lower.ply"));
        println!("jaws: {}", if given.is_some() { "real scans" } else { "generated" });
        let files = given.map(<[PathBuf; 2]>::from).unwrap_or_else(|| {
            [("upper.ply", 1.0), ("lower.ply", -1.0)].map(|(name, side)| {
                let path = folder.path().join(name);
                output(&path).write_mesh(&MeshExport::new(&ridge(side))).expect("a mesh file");
                path
            })
        });
        let [upper, lower] = files.each_ref().map(|path| {
            let input = Reader::new(ReadOptions::default()).and_then(|mut reader| reader.open(path)?.model());
            input.expect("a jaw").0.mesh
        });
        Self { upper, lower, files, folder }
    }

    pub fn parts(&self) -> [Part; 2] {
        [&self.upper, &self.lower].map(|mesh| Part::new(mesh).expect("a surface"))
    }

    /// The lower jaw glides 3 mm forward, left and right, and back each time. It is in contact at every pose.
    pub fn glides(&self, poses: u32) -> Motion {
        let mut options = ArticulatorOptions::default();
        options.movement = Movement::All;
        options.direction = Some(-Vec3::Z);
        options.forward = Some(Vec3::Y);
        let [upper, lower] = self.parts();
        let motion = articulate(upper, lower, &options, &|_| true).expect("jaws in occlusion").motion;
        let times = (0..poses).map(|nth| 3.0 * f64::from(nth) / f64::from(poses));
        Motion::new(times.map(|t| (t, motion.at(t)))).expect("rising times")
    }
}

pub fn output(path: &std::path::Path) -> Output {
    Output::new(path, &[] as &[PathBuf]).expect("a writable file")
}

/// A bumpy horseshoe of 120,000 triangles, above z = 0 if `side` is 1 and below if it is −1.
fn ridge(side: f64) -> Mesh {
    let point = |column: u32, row: u32| {
        let along = f64::from(column) / 600.0 - 0.5;
        let across = f64::from(row) / 50.0 - 1.0;
        let (sin, cos) = (along * 3.2).sin_cos();
        let cusps = 0.5 * (1.0 - (along * 130.0 + side).sin() * (across * 8.0).cos());
        let radius = 27.0 - side * 9.0 * across;
        Vec3::new(radius * sin, 1.3 * radius * cos, side * (cusps + 9.0 * across * across - 0.3))
    };
    shapes::sheet(601, 101, point).expect("finite points")
}

/// A plate, and over it a sheet that comes down to it in `bumps` by `bumps` places. All of it is near, and the same
/// share of it is in contact, whatever their number.
pub fn plate_and_bumps(bumps: u32) -> [Mesh; 2] {
    let sheet = |height: &dyn Fn(f64, f64) -> f64| {
        shapes::sheet(257, 257, |column, row| {
            let [x, y] = [column, row].map(|index| f64::from(index) / 256.0);
            Vec3::new(64.0 * x, 64.0 * y, height(x, y))
        })
    };
    let wave = |at: f64| (at * f64::from(bumps) * std::f64::consts::TAU).cos();
    [sheet(&|_, _| 0.0), sheet(&|x, y| 0.35 + 0.16 * (wave(x) + wave(y)))].map(|mesh| mesh.expect("finite points"))
}
