//! A cloud's other fields go from any format to any other.

use std::path::Path;

use relief::geom::{Pose, Rotation, Vec3};
use relief_io::{Georeference, OpenedFile, Output, RawCloud, ReadOptions, Result, Up};

use crate::{assert_near, assert_refused, open, open_path, options, sample};

fn cloud(input: Result<OpenedFile>) -> RawCloud {
    input.unwrap().raw_cloud().unwrap().0
}

fn write(cloud: &RawCloud, path: &Path, georeference: &Georeference) -> Result<()> {
    Output::new(path, &[""; 0]).unwrap().write_cloud(cloud, georeference, Up::Z)
}

/// The cloud after a way through a file of this name.
fn through(given: &RawCloud, name: &str) -> RawCloud {
    let folder = tempfile::tempdir().unwrap();
    write(given, &folder.path().join(name), &Georeference::default()).unwrap();
    cloud(open(name, std::fs::read(folder.path().join(name)).unwrap()))
}

fn table(cloud: &RawCloud) -> String {
    let folder = tempfile::tempdir().unwrap();
    write(cloud, &folder.path().join("a.txt"), &Georeference::default()).unwrap();
    std::fs::read_to_string(folder.path().join("a.txt")).unwrap()
}

#[track_caller]
fn column(cloud: &RawCloud, name: &str) -> Vec<f64> {
    let table = table(cloud);
    let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let nth = rows.next().unwrap().iter().position(|&heading| heading == name).expect(&table);
    rows.map(|row| row[nth].parse().unwrap()).collect()
}

#[test]
fn colours_normals_and_values_go_through_each_format_and_normals_turn() {
    let properties = "float x,float y,float z,float nx,float ny,float nz,uchar red,uchar green,uchar blue,\
                      float scalar_Intensity,double scalar_GpsTime,uchar scalar_Classification";
    let header = String::from_iter(properties.split(',').map(|property| format!("property {property}\n")));
    let rows = "1 2 3 1 0 0 255 128 0 0.25 1e9 6\nnan 0 0 0 0 1 9 9 9 9 9 9\n4 5 6 0 0 1 1 2 3 0.5 1000000000.5 2\n";
    let given = cloud(open("a.ply", format!("ply\nformat ascii 1.0\nelement vertex 3\n{header}end_header\n{rows}")));
    let given = given.posed(Pose::new(Rotation::about(Vec3::Z, 90.0), Vec3::X));
    for (name, intensity, time) in [
        ("b.ply", "scalar_Intensity", "scalar_GpsTime"),
        ("b.txt", "scalar_Intensity", "scalar_GpsTime"),
        ("b.las", "scalar_Intensity_2", "gps_time"),
        ("b.laz", "scalar_Intensity_2", "gps_time"),
    ] {
        let read = through(&given, name);
        assert_near(read.points[1], [-4.0, 4.0, 6.0], 1e-5);
        assert_eq!(read.classes, [6, 2], "{name}");
        assert_near(["nx", "ny", "nz"].map(|axis| column(&read, axis)[0]), Vec3::Y, 1e-6);
        assert_eq!(["red", "green", "blue"].map(|channel| column(&read, channel)), [[255., 1.], [128., 2.], [0., 3.]]);
        assert_eq!([column(&read, intensity), column(&read, time)], [[0.25, 0.5], [1e9, 1e9 + 0.5]], "{name}");
    }
}

#[test]
fn a_table_keeps_its_names_and_its_order_and_a_format_without_room_refuses() {
    // The point at 0, 0 is held back until the last shows that the site reaches there.
    let rows = String::from_iter((1..=300).map(|nth| format!("{nth};900,{nth:03};900;1;a\n")));
    let given = cloud(open("a.csv", format!("id;x;y;z;note\n007;0;0;1,5;=gate\n{rows}9;5;5;1;\n")));
    assert!(table(&given).starts_with("x,y,z,id,note\n0,0,1.5,007,'=gate\n900.001,900,1,1,a\n"));
    let folder = tempfile::tempdir().unwrap();
    let write_as = |cloud: &RawCloud, name: &str| write(cloud, &folder.path().join(name), &Georeference::default());
    for name in ["a.ply", "a.laz", "a.obj"] {
        assert_refused(write_as(&given, name), "no place for the points' \"id\", \"note\"");
    }
    let painted = cloud(open("a.csv", "x,y,z,r,g,b,intensity\n1,2,3,4,5,6,7\n"));
    assert_refused(write_as(&painted, "a.obj"), "no place for the points' \"intensity\"");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    assert_eq!(
        table(&cloud(open("a.pts", "2\n1.5 2.5 3.5 -9 4 5 6\n0.5 3.5 4.5 8 7 8 9\n"))).lines().next(),
        Some("x,y,z,intensity,red,green,blue")
    );
    assert_eq!(column(&cloud(open("a.xyz", "1.5 2.5 3.5 0.6 0.8 0\n0.5 3.5 4.5 0 0 1\n")), "ny"), [0.8, 0.0]);
}

#[test]
fn scanners_formats_give_their_fields_without_the_lost_beams() {
    let header = "FIELDS x y z rgb _ v\nSIZE 4 4 4 4 1 2\nTYPE F F F F U U\nCOUNT 1 1 1 1 1 2\nPOINTS 1\nDATA";
    let text = format!("{header} ascii\n1 2 3 {:e} 0 7 8\n", f32::from_bits(0x10_20_30));
    let floats = [1f32, 2.0, 3.0].map(f32::to_le_bytes);
    let binary =
        [format!("{header} binary\n").as_bytes(), floats.as_flattened(), &[48, 32, 16, 0, 0, 7, 0, 8, 0]].concat();
    for bytes in [text.into_bytes(), binary] {
        assert_eq!(table(&cloud(open("a.pcd", bytes))), "x,y,z,red,green,blue,v_0,v_1\n1,2,3,16,32,48,7,8\n");
    }
    let scan = "1\n2\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n0 0 0 0.5\n1 2 3 0.25 4 5 6\n";
    assert_eq!(table(&cloud(open("a.ptx", scan))), "x,y,z,intensity,red,green,blue\n1,2,3,0.25,4,5,6\n");
    let scans = cloud(Ok(open_path(&sample("foreign/scans.e57"), &ReadOptions::default())));
    assert_eq!(column(&scans, "scan"), [1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
}

#[test]
fn a_moved_las_file_keeps_every_point_and_field_and_takes_the_working_system() {
    let pose = Pose::new(Rotation::about(Vec3::Z, 10.0), Vec3::new(5e5, 5e6, 7.0));
    let utm = Georeference::from_notes(&["unit=m".into(), "epsg=25832".into()]);
    let folder = tempfile::tempdir().unwrap();
    for name in ["plain.las", "old.laz", "layered.laz", "feet.las"] {
        let path = sample("foreign").join(name);
        let given = cloud(Ok(open_path(&path, &ReadOptions::default())));
        for chosen in
            [options(|_| {}), options(|read| read.classes = vec![2, 7]), options(|read| read.keep_noise = true)]
        {
            assert_eq!(given.chosen(&chosen), open_path(&path, &chosen).points().unwrap().read_all().unwrap().0);
        }
        write(&given.posed(pose), &folder.path().join(name), &utm).unwrap();
        let (read, metadata) = open_path(&folder.path().join(name), &ReadOptions::default()).raw_cloud().unwrap();
        assert_eq!(metadata.georeference.notes(), utm.notes(), "{name}");
        read.points.iter().zip(&given.points).for_each(|(&found, &at)| assert_near(found, pose.apply(at), 1e-4));
        let rest =
            |cloud| table(cloud).lines().map(|row| row.splitn(4, ',').last().unwrap().to_owned()).collect::<Vec<_>>();
        assert_eq!(rest(&read), rest(&given), "{name}");
        assert_eq!(column(&read, "extra")[3], 297.0);
    }
}
