//! What Relief writes, it reads back: today's files, and those kept from its releases, which never change.

use std::path::Path;

use relief::geom::{Aabb, Mesh, Motion, Pose, Rotation, Vec3, shapes};
use relief::terrain::HeightGrid;
use relief_io::{Beam, Georeference, MESH_EXTENSIONS, MeshExport, Output, RangeLogWriter, ReadOptions, Reader, Unit};

use crate::{assert_near, open_path, options, points_of, sample, stream};

fn terrain() -> Mesh {
    let point = |column: u32, row: u32| {
        Vec3::new(500_000.1 + f64::from(column), 6_600_000.2 + f64::from(row), f64::from(column * row) / 3.0)
    };
    shapes::sheet(3, 3, point).unwrap()
}

fn colors() -> Vec<[u8; 3]> {
    (0..terrain().vertices().len() as u8).map(|index| [index, 128, 255 - index]).collect()
}

fn grid() -> HeightGrid {
    HeightGrid::new([-10.0, 20.0], [2.0, 3.0], 3, vec![1.5, 2.0, -3.0, 4.0, 5.0, f64::NAN]).unwrap()
}

fn georeference() -> Georeference {
    let mut georeference = Georeference::default();
    georeference.unit = Some(Unit::Metre);
    georeference.origin = Some([8.5, -53.25]);
    georeference
}

fn pose() -> Pose {
    Pose::new(Rotation::from_quaternion([0.5, -0.5, 0.5, 0.5]).unwrap(), Vec3::new(500_000.1, -2.0, 1e-9))
}

fn motion() -> Motion {
    Motion::new([(0.0, Pose::IDENTITY), (0.1, pose())]).unwrap()
}

fn beams() -> [Beam; 2] {
    let mut beams = [Beam::new(0.0, pose(), -Vec3::Z, Some(12.5)), Beam::new(0.1, pose(), Vec3::X, None)];
    beams[0].origin = Vec3::Y;
    beams
}

fn write_all(folder: &Path) {
    let output = |name: &str| Output::new(folder.join(name), &[""; 0]).unwrap();
    let mesh = terrain();
    let colors = colors();
    let gaps = vec![f32::NAN; colors.len()];
    for extension in MESH_EXTENSIONS {
        let export =
            MeshExport::new(&mesh).with_colors(&colors).with_property("gap", &gaps).with_georeference(&georeference());
        let warning = output(&format!("terrain.{extension}")).write_mesh(&export).unwrap();
        assert_eq!(warning.is_some_and(|warning| warning.contains("offset 5000")), *extension == "stl");
    }
    ["grid.tif", "grid.asc"].iter().for_each(|name| output(name).write_grid(&grid(), &georeference()).unwrap());
    output("motion.csv").write_motion(&motion()).unwrap();
    let mut file = output("ranges.csv").create().unwrap();
    let mut log = RangeLogWriter::new(&mut file, true).unwrap();
    beams().iter().for_each(|beam| log.write(beam).unwrap());
    file.finish().unwrap();
}

fn check_all(folder: &Path) {
    let open = |name: &str| open_path(&folder.join(name), &ReadOptions::default());
    for (extension, tolerance) in [("ply", 0.0), ("obj", 0.0), ("stl", 1e-6), ("glb", 1e-6), ("gltf", 1e-6)] {
        let (model, metadata) = open(&format!("terrain.{extension}")).model().unwrap();
        assert_eq!(model.mesh.faces().len(), terrain().faces().len(), "{extension}");
        assert_eq!(metadata.georeference.unit, georeference().unit, "{extension}");
        assert_eq!(metadata.georeference.origin, georeference().origin, "{extension}");
        for (found, expected) in model.mesh.triangles().zip(terrain().triangles()) {
            (0..3).for_each(|corner| assert_near(found.0[corner], expected.0[corner], tolerance));
        }
        assert_eq!(model.colors, if extension == "stl" { Vec::new() } else { colors() }, "{extension}");
    }
    for name in ["grid.tif", "grid.asc"] {
        let (found, _) = open(name).grid().unwrap();
        assert_eq!(format!("{:?}", found.samples()), format!("{:?}", grid().samples()));
        assert_near(found.bounds().min, grid().bounds().min, 1e-6);
        assert_near(found.bounds().max, grid().bounds().max, 1e-6);
    }
    assert_eq!(open("motion.csv").motion().unwrap().0, motion());
    let mut log = open("ranges.csv").range_log().unwrap();
    assert_eq!(std::iter::from_fn(|| log.next_beam().unwrap()).collect::<Vec<_>>(), beams());
}

#[test]
fn what_is_written_today_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    write_all(folder.path());
    check_all(folder.path());
}

#[test]
fn what_the_first_release_wrote_still_reads() {
    check_all(&sample("kept"));
}

#[test]
fn an_origin_of_the_first_release_keeps_its_equirectangular_plane() {
    for name in ["terrain.ply", "terrain.stl", "grid.tif"] {
        let mut reader = Reader::new(ReadOptions::default()).unwrap();
        reader.open(sample("kept").join(name)).unwrap().surface().unwrap();
        let (found, _) = stream(&mut reader, "lon,lat\n9.5,-52.25\n").unwrap().query_points().unwrap();
        let [x, y] = found[0].at.unwrap();
        assert_near([x, y, 0.0], [66_748.8, 111_291.0, 0.0], 0.1);
    }
}

/// Each was written by `scan` from points in the system that it names: the corners of a square, at a height of 100.
#[test]
fn recorded_systems_keep_their_meaning() {
    let tokyo = ("EPSG:4301", "EPSG:6695", "EPSG:30169", [-12_067.0, -33_273.0]);
    let oregon = ("Oregon, moved", "EPSG:8228", "EPSG:2992", [654_000.0, 830_000.0]);
    for (stem, (horizontal, vertical, projected, corner)) in [("degrees", tokyo), ("system", oregon)] {
        for extension in ["ply", "glb", "tif", "asc"] {
            let path = sample("kept").join(stem).with_extension(extension);
            let crs = points_of(Ok(open_path(&path, &ReadOptions::default()))).unwrap().1.georeference.crs.unwrap();
            assert_eq!(crs.vertical_name().unwrap(), vertical, "{path:?}");
            // An ASCII grid has the local plane as its projection.
            assert!(crs.name().unwrap() == horizontal || path.ends_with("degrees.asc"), "{path:?}");

            let read = options(|options| options.to_crs = Some(projected.into()));
            let (points, _) = points_of(Ok(open_path(&path, &read))).unwrap();
            let bounds = Aabb::around(points.into_iter().map(Vec3::from));
            assert_near(bounds.center(), [corner[0] + 20.0, corner[1] + 20.0, 100.0], 0.05);
        }
    }
}
