use std::io::Cursor;

use relief_io::{ReadOptions, Unit};

use crate::{assert_refused, open, open_path, options, points_of, sample};

fn point(index: u32) -> [f64; 3] {
    let i = f64::from(index);
    [1000.0 + i, 2000.0 + i * i / 4.0, i / 2.0]
}

#[test]
fn las_leaves_out_noise_and_withheld_points_unless_asked() {
    for name in ["plain.las", "old.laz", "layered.laz"] {
        let read = |options: ReadOptions| points_of(Ok(open_path(&sample("foreign").join(name), &options))).unwrap();
        let (points, metadata) = read(ReadOptions::default());
        assert_eq!(points, (2..40).map(point).collect::<Vec<_>>(), "{name}");
        assert_eq!((metadata.read, metadata.left_out, metadata.classes), (40, 2, vec![(2, 20), (5, 19), (7, 1)]));
        assert!(metadata.warnings[0].contains("left out 2 points"));
        assert_eq!(read(options(|options| options.keep_noise = true)).0.len(), 40);
        assert_eq!(read(options(|options| options.classes = vec![2, 7])).0[..2], [point(0), point(3)]);
        assert!(read(options(|options| options.classes = vec![9])).1.warnings[0].contains("2,5,7"));
    }
}

#[test]
fn points_that_a_las_header_does_not_count_are_refused_but_padding_is_not() {
    let bytes = std::fs::read(sample("foreign/plain.las")).unwrap();
    for padding in [0, 0x55] {
        assert_eq!(points_of(open("a.las", [&bytes[..], &[padding; 100]].concat())).unwrap().1.read, 40);
    }
    let last = &bytes[bytes.len() - usize::from(bytes[105])..];
    assert_refused(points_of(open("a.las", [&bytes, last].concat())), "holds 41 points");
}

#[test]
fn heights_in_metres_join_a_plan_in_feet() {
    let (points, metadata) = points_of(Ok(open_path(&sample("foreign/feet.las"), &ReadOptions::default()))).unwrap();
    assert_eq!((points[0][2], metadata.georeference.unit), (1.0 / 0.3048, Some(Unit::Foot)));
    assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(2992));
}

/// The header of `old.laz` over `count` new points, in chunks of this size.
fn long_laz(count: u32, chunk: u32) -> Vec<u8> {
    let mut bytes = std::fs::read(sample("foreign/old.laz")).unwrap();
    bytes.truncate(u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize);
    bytes[107..111].copy_from_slice(&count.to_le_bytes());
    let laszip = bytes.windows(14).position(|word| word == b"laszip encoded").unwrap() + 52;
    bytes[laszip + 12..laszip + 16].copy_from_slice(&chunk.to_le_bytes());
    let vlr = laz::LazVlr::from_buffer(&bytes[laszip..]).unwrap();
    let records: Vec<u8> = (0..count).flat_map(|index| index.to_le_bytes().into_iter().chain([0; 32])).collect();
    let mut file = Cursor::new(bytes);
    file.set_position(file.get_ref().len() as u64);
    laz::compress_buffer(&mut file, &records, vlr).unwrap();
    file.into_inner()
}

#[test]
fn laz_keeps_its_order_through_small_and_huge_chunks() {
    for (count, chunk) in [(1000, 7), (410_000, 405_000)] {
        let (points, _) = points_of(open("a.laz", long_laz(count, chunk))).unwrap();
        assert!(points.iter().map(|point| point[0]).eq((0..count).map(|index| 1000.0 + f64::from(index) / 4.0)));
    }
}

#[test]
fn a_count_that_does_not_fit_the_chunks_is_refused() {
    for (count, words) in [(0u32, "more than"), (10, "more than"), (4_000_000_000, "fewer than")] {
        let mut bytes = long_laz(100, 20);
        bytes[107..111].copy_from_slice(&count.to_le_bytes());
        assert_refused(points_of(open("a.laz", bytes)), words);
    }
}

pub fn pcds() -> [Vec<u8>; 3] {
    let header = |data| {
        format!(
            "VERSION .7\nFIELDS n z x y\nSIZE 1 4 4 4\nTYPE U F F F\nCOUNT 2 1 1 1\nWIDTH 2\nHEIGHT 1\nDATA {data}\n"
        )
    };
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    // One literal 9 and a copy of three more, then the 24 bytes of the three columns.
    let packed = [&[0, 9, 0x20, 0, 23][..], &floats(&[3.0, 6.0, 1.0, 4.0, 2.0, 5.0])].concat();
    [
        (header("ascii") + "9 9 3 1 2\n9 9 6 4 5\n").into_bytes(),
        [header("binary").as_bytes(), &[9, 9], &floats(&[3.0, 1.0, 2.0]), &[9, 9], &floats(&[6.0, 4.0, 5.0])].concat(),
        [header("binary_compressed").as_bytes(), &[29, 0, 0, 0, 28, 0, 0, 0], &packed].concat(),
    ]
}

#[test]
fn pcd_is_read_in_all_three_encodings() {
    for bytes in pcds() {
        assert_eq!(points_of(open("cloud", bytes)).unwrap().0, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    }
}

#[test]
fn many_points_at_the_sensor_are_no_returns_but_one_is_a_point() {
    for (zeros, kept) in [(1, 2), (100, 1)] {
        let header = "property float x\nproperty float y\nproperty float z\nend_header";
        let text = format!(
            "ply\nformat ascii 1.0\nelement vertex {}\n{header}\n1 2 3\nnan 0 0\n{}",
            zeros + 2,
            "0 0 0\n".repeat(zeros)
        );
        let (points, metadata) = points_of(open("a.ply", text)).unwrap();
        assert_eq!((points.len(), metadata.skipped as usize), (kept, zeros + 2 - kept));
    }
}

#[test]
fn each_e57_scan_is_moved_by_its_pose() {
    let (points, metadata) = points_of(Ok(open_path(&sample("foreign/scans.e57"), &ReadOptions::default()))).unwrap();
    assert_eq!((metadata.read, metadata.skipped, metadata.georeference.unit), (8, 1, Some(relief_io::Unit::Metre)));
    assert_eq!(points[..4], [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]]);
    for (found, expected) in points[4..].iter().zip([[100.0, 201.0, 10.0], [98.0, 200.0, 10.0], [100.0, 200.0, 13.0]]) {
        crate::assert_near(*found, expected, 1e-9);
    }
}

#[test]
fn each_ptx_scan_is_moved_by_its_matrix() {
    let scan = |shift: u32| {
        let axes = "0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0";
        format!("2\n1\n{shift} 0 5\n{axes}\n{shift} 0 5 1\n0 0 0 0.5\n1 2 3 0.5 9 9 9\n")
    };
    let text = scan(10) + &scan(20);
    let (points, metadata) = points_of(open("a.txt", &text)).unwrap();
    assert_eq!((points, metadata.read, metadata.skipped), (vec![[8.0, 1.0, 8.0], [18.0, 1.0, 8.0]], 4, 2));
    crate::assert_refused(points_of(open("a.ptx", text.trim_end().rsplit_once('\n').unwrap().0)), "ends before");
}
