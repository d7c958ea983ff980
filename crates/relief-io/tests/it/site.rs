//! The files of a building site as other programs write them, from `samples/make_site.py`, and what must be refused.

use std::f64::consts::FRAC_PI_2;
use std::io::{Cursor, Write};

use relief::geom::Vec3;
use relief_io::{OpenedFile, ReadOptions, Result};

use crate::survey::{lines_on, lines_with_metadata};
use crate::{assert_near, assert_refused, open, open_path, points_of, sample};

const CORNER: Vec3 = Vec3::new(500_000.0, 5_400_000.0, 0.0);

fn site(name: &str) -> OpenedFile {
    open_path(&sample("site").join(name), &ReadOptions::default())
}

#[test]
fn a_drawing_gives_the_same_lines_in_text_and_in_binary() {
    for name in ["text.dxf", "binary.dxf"] {
        let [kerb, bend, pond] = &lines_on(Ok(site(name)), &[]).unwrap()[..] else { panic!("{name} has three lines") };
        assert_eq!(kerb.points, [[0.0, 0.0, 1.0], [10.0, 0.0, 2.0], [10.0, 5.0, 3.0]].map(Vec3::from));
        assert_near(bend.points[0], [-6.0, 0.0, 2.0], 1e-9);
        assert_near(*bend.points.last().unwrap(), [-5.0, 1.0, 2.0], 1e-9);
        assert!(pond.points.len() > 360 && pond.points.first() == pond.points.last());
        assert!(pond.points.iter().all(|point| (point.distance(Vec3::Z * 4.0) - 2.0).abs() < 1e-9));
    }
    let (lines, metadata) = lines_with_metadata(Ok(site("text.dxf")), &["kerb", "OLD"]).unwrap();
    assert!(lines.len() == 1 && metadata.warnings[0].contains("no lines on the layer \"OLD\""));
}

#[test]
fn a_frozen_layer_is_left_out_like_one_that_is_off() {
    // The layer's name, flags and colour: off, and then on with these flags.
    type Change = (&'static str, &'static [u8], fn(u8) -> Vec<u8>);
    let changes: [Change; 2] = [
        ("text.dxf", b"OLD\n 70\n0\n 62\n-7", |flags| format!("OLD\n 70\n{flags}\n 62\n7").into()),
        ("binary.dxf", b"OLD\0F\0\0>\xf9\xff", |flags| [&b"OLD\0F"[..], &[flags], b"\0>\x07\0"].concat()),
    ];
    for (name, off, on) in changes {
        let bytes = std::fs::read(sample("site").join(name)).unwrap();
        let at = bytes.windows(off.len()).position(|window| window == off).unwrap();
        for (flags, count) in [(64, 4), (65, 3)] {
            let changed = [&bytes[..at], &on(flags), &bytes[at + off.len()..]].concat();
            assert_eq!(lines_on(open(name, changed), &[]).unwrap().len(), count, "{name}");
        }
    }
}

#[test]
fn a_drawing_is_refused_for_lines_deep_in_blocks_and_for_too_many_chords() {
    let drawing = |blocks: &str, entities: &str| {
        let groups = format!("0 SECTION 2 BLOCKS {blocks}0 ENDSEC 0 SECTION 2 ENTITIES {entities}0 ENDSEC 0 EOF ");
        lines_on(open("a.dxf", groups.replace(' ', "\n")), &[])
    };
    let line = "0 LINE 10 0 20 0 30 1 11 1 21 0 31 2 ";
    let blocks = format!("0 BLOCK 2 Kerb {line}0 ENDBLK 0 BLOCK 2 Road 0 INSERT 2 KERB 0 INSERT 2 Road 0 ENDBLK ");
    assert_refused(drawing(&blocks, &format!("{line}0 INSERT 2 Road ")), "a block of 3D lines");
    let loops = "10 0 20 0 42 1e9 10 1 20 0 42 1e9 ".repeat(70_000);
    assert_refused(drawing("", &format!("0 LWPOLYLINE {loops}")), "limit of 50000000 points");
}

#[test]
fn a_parcel_has_its_hole_and_its_system_and_a_deleted_one_is_gone() {
    let text = std::fs::read_to_string(sample("site/parcel.geojson")).unwrap();
    let left_open = open("a.geojson", text.replace(", [500000, 5400000]]", "]"));
    for input in [Ok(site("parcel.shp")), Ok(site("parcel.geojson")), left_open] {
        let (lines, metadata) = lines_with_metadata(input, &[]).unwrap();
        let rings: Vec<Vec<[f64; 2]>> =
            lines[0].lines().map(|ring| ring.iter().map(|at| [at.x - CORNER.x, at.y - CORNER.y]).collect()).collect();
        assert_eq!(rings[0], [[0.0, 0.0], [0.0, 10.0], [10.0, 10.0], [10.0, 0.0], [0.0, 0.0]]);
        assert_eq!(rings[1], [[4.0, 4.0], [6.0, 4.0], [6.0, 6.0], [4.0, 6.0], [4.0, 4.0]]);
        assert_eq!((lines.len(), metadata.georeference.crs.unwrap().epsg()), (1, Some(25832)));
    }
    // The header ends the file after its first shape.
    let mut bytes = std::fs::read(sample("site/parcel.shp")).unwrap();
    bytes[24..28].copy_from_slice(&118_u32.to_be_bytes());
    assert_refused(lines_on(open("a.shp", bytes), &[]), "do not fit");
}

#[test]
fn an_image_is_placed_by_each_kind_of_sidecar() {
    let (points, metadata) = points_of(Ok(site("ground.png"))).unwrap();
    assert_eq!(Vec3::from(points[0]), CORNER + Vec3::new(1.0, 1.0, 103.0));
    assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(25832));
    for (system, code) in [("ogc1.prj", 25832), ("ogc2.prj", 25832), ("parcel.prj", 25832), ("arcinfo.prj", 32632)] {
        let folder = tempfile::tempdir().unwrap();
        for (from, to) in [("ground.png", "a.png"), ("ground.wld", "a.wld"), (system, "a.prj")] {
            std::fs::copy(sample("site").join(from), folder.path().join(to)).unwrap();
        }
        let (points, metadata) =
            points_of(Ok(open_path(&folder.path().join("a.png"), &ReadOptions::default()))).unwrap();
        assert_eq!(Vec3::from(points[0]), CORNER + Vec3::new(1.0, 1.0, 6.0));
        assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(code), "{system}");
    }
}

#[test]
fn a_boat_s_log_meets_a_gauge_that_once_had_no_level() {
    let (soundings, _) = site("boat.nmea").soundings(true).unwrap();
    assert_near(soundings.points[0], [0.0, 0.0, -2.5], 1e-6);
    assert_near(soundings.points[1], [0.0, 3.702, -3.5], 0.002);
    let (tide, metadata) = site("tide.csv").tide().unwrap();
    assert_eq!((tide.metres, tide.levels(&soundings).unwrap()[0]), (Some(0.3048), 1.25));
    assert!(metadata.warnings[0].contains("1 row with a no-data mark"));
}

#[test]
fn a_tide_is_not_drawn_across_a_long_gap_or_matched_to_any_of_many_days() {
    let level = |tide: &str, time: &str| -> Result<f64> {
        let (soundings, _) = open("log.csv", format!("time,x,y,depth\n{time},0,0,5\n"))?.soundings(true)?;
        Ok(open("tide.csv", format!("time,level\n{tide}"))?.tide()?.0.levels(&soundings)?[0])
    };
    let broken = "08:00,1\n08:10,2\n08:20,3\n14:00,1\n14:10,-1\n";
    assert_eq!([level(broken, "08:20"), level(broken, "14:05")], [Ok(3.0), Ok(0.0)]);
    assert_refused(level(broken, "11:00"), "no level between 08:20:00 and 14:00:00");
    assert_eq!(level("08:00,-940\n08:10,-999\n08:20,-950\n", "08:10"), Ok(-999.0), "millimetres");
    assert_refused(level("2025-03-09 00:00,1\n9025-03-09 00:00,2\n", "11:00"), "several days");
}

#[test]
fn tables_give_check_points_joints_markers_and_landmarks() {
    let (checks, _) = site("checks.csv").check_points().unwrap();
    let checks: Vec<_> = checks.iter().map(|check| (check.name.as_str(), check.at.to_array())).collect();
    assert_eq!(checks, [("CP 1", [10.5, 20.5, 3.25]), ("2", [11.5, 21.5, 4.5])]);

    let (robot, _) = open_path(&sample("robot/gripper.urdf"), &ReadOptions::default()).assembly().unwrap();
    let (joints, _) = site("joints.csv").joints(robot.mechanism.joints()).unwrap();
    assert_eq!(joints.times, [0.0, 2.0]);
    assert_eq!(joints.columns, [("roll".into(), vec![0.0, FRAC_PI_2]), ("grip".into(), vec![0.0, 0.01])]);

    let (motion, _) = site("markers.csv").motion().unwrap();
    assert_eq!(motion.times(), [0.0, 0.5]);
    assert_near(motion.poses()[1].apply(Vec3::new(1.0, 0.0, 1.0)), [0.0, 1.0, 3.0], 1e-9);

    let (pairs, _) = site("landmarks.csv").landmarks().unwrap();
    assert_eq!(pairs[1].map(Vec3::to_array), [[7.0, 8.0, 9.0], [10.0, 11.0, 12.0]]);
}

#[test]
fn a_scan_in_ptx_stands_where_its_matrix_says() {
    assert_eq!(points_of(Ok(site("scan.ptx"))).unwrap().0, [[8.0, 1.0, 8.0], [10.0, 4.0, 4.0]]);
}

#[test]
fn a_workbook_that_would_fill_the_disk_as_text_is_refused() {
    let mut given = zip::ZipArchive::new(std::fs::File::open(sample("foreign/survey.xlsx")).unwrap()).unwrap();
    let mut changed = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for nth in 0..given.len() {
        let entry = given.by_index(nth).unwrap();
        if !entry.name().unwrap().ends_with("sheet1.xml") {
            changed.raw_copy_file(entry).unwrap();
        }
    }
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    changed.start_file("xl/worksheets/sheet1.xml", stored).unwrap();
    // Each row has one cell, in the last of 16,384 columns.
    let rows = (1..70_000).map(|row| format!("<row r=\"{row}\"><c r=\"XFD{row}\"><v>1</v></c></row>"));
    write!(changed, "<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter(rows)).unwrap();
    assert_refused(points_of(open("a.xlsx", changed.finish().unwrap().into_inner())), "bytes of text");
}
