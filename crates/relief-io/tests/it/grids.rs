use relief::terrain::HeightGrid;
use relief_io::{Error, Georeference, Output, ReadOptions, Surface, Unit};

use crate::{assert_near, assert_refused, open, open_path, open_with, options, points_of, sample};

pub const ASCII: &str = "NCOLS 3\nNROWS 2\nXLLCORNER 10\nYLLCORNER 20\nCELLSIZE 2\n1 2\n-9999 4,5 5 6\n";

fn read(name: &str, options: ReadOptions) -> relief_io::Result<HeightGrid> {
    Ok(open_path(&sample("foreign").join(name), &options).grid()?.0)
}

#[test]
fn an_ascii_grid_stands_on_its_pixel_centres() {
    let (grid, metadata) = open("dem.txt", ASCII).unwrap().grid().unwrap();
    assert_eq!(
        (grid.origin(), &grid.samples()[..5], metadata.skipped),
        ([11.0, 21.0], &[4.5, 5.0, 6.0, 1.0, 2.0][..], 1)
    );
    assert_refused(open("a.asc", format!("{ASCII}7\n")).unwrap().grid(), "line 8: it holds more");
}

#[test]
fn a_tiled_geotiff_keeps_its_place_scale_and_holes() {
    let (grid, metadata) = open_path(&sample("foreign/tiled.tif"), &ReadOptions::default()).grid().unwrap();
    assert_eq!(
        (metadata.georeference.unit, metadata.georeference.crs.unwrap().epsg()),
        (Some(Unit::Metre), Some(32633))
    );
    assert_eq!(grid.height(1001.5, 4998.0), None);
    for (column, row) in [(2.0, 2.0), (17.0, 3.0), (15.5, 15.5), (17.0, 19.0)] {
        let height = grid.height(1001.0 + 2.0 * column, 4998.5 - 3.0 * row).unwrap();
        assert!((height - (5.0 + 10.0 * row + column / 10.0)).abs() < 1e-9);
    }
}

#[test]
fn an_image_takes_its_size_and_heights_from_the_options() {
    let grid =
        read("grey.png", options(|options| (options.pixel_size, options.heights) = (Some(30.0), Some([100.0, 200.0]))))
            .unwrap();
    assert_eq!((grid.origin(), grid.cell(), grid.samples()), ([0.0; 2], [30.0; 2], &[120.0, 140.0, 100.0, 200.0][..]));
    assert_eq!(
        read("rgb.png", options(|options| options.terrain_rgb = true)).unwrap().samples(),
        [3107.2, -10000.0, 0.0, 9.6]
    );
    assert_refused(read("rgb.png", ReadOptions::default()), "`terrain_rgb`");
}

#[test]
fn three_paints_become_three_levels_with_materials() {
    let grid = read("painted.png", options(|options| options.heights = Some([0.0, 4.0]))).unwrap();
    let at = |x| (grid.height(x, 11.0).unwrap(), grid.material(x, 11.0).unwrap().name.as_str());
    assert_eq!([0.0, 5.0, 10.0].map(at), [(0.0, "grass"), (4.0, "cement"), (2.0, "pavement")]);
}

#[test]
fn files_beside_an_image_place_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(sample("foreign/grey.png"), folder.path().join("a.png")).unwrap();
    std::fs::write(folder.path().join("a.pgw"), "2\n0\n0\n-3\n100\n200\n").unwrap();
    std::fs::write(folder.path().join("a.prj"), r#"PROJCS["Local",UNIT["Foot_US",0.3048006096012192]]"#).unwrap();
    let (grid, metadata) = open_path(&folder.path().join("a.png"), &ReadOptions::default()).grid().unwrap();
    assert_eq!(
        (grid.origin(), grid.cell(), metadata.georeference.unit),
        ([100.0, 197.0], [2.0, 3.0], Some(Unit::UsFoot))
    );

    // A system without a code travels on as text.
    let output = Output::new(folder.path().join("b.tif"), &[""; 0]).unwrap();
    output.write_grid(&grid, &metadata.georeference).unwrap();
    let georeference = open_path(output.path(), &ReadOptions::default()).grid().unwrap().1.georeference;
    assert_eq!((georeference.unit, georeference.crs.unwrap().name().as_deref()), (Some(Unit::UsFoot), Some("Local")));
}

#[test]
fn a_grid_written_row_by_row_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("a.tif"), &[""; 0]).unwrap();
    let fill = |row: usize, heights: &mut [f64]| {
        heights.iter_mut().zip(0..).for_each(|(height, column)| *height = row as f64 + f64::from(column) / 4.0);
        Ok::<_, Error>(())
    };
    output.write_grid_rows([10.0, 20.0], [1.0, 2.0], [1100, 1000], &Georeference::default(), fill).unwrap();
    let (grid, _) = open_path(output.path(), &ReadOptions::default()).grid().unwrap();
    assert_eq!((grid.origin(), grid.cell()), ([10.0, 20.0], [1.0, 2.0]));
    assert!(grid.samples().iter().enumerate().all(|(i, &z)| z == (999 - i / 1100) as f64 + (i % 1100) as f64 / 4.0));
}

/// The points of one of the samples that `ramp` in `make.py` writes, whose values it takes to heights.
fn ramp(height: impl Fn(f64) -> f64) -> Vec<[f64; 3]> {
    let cells = (0..18).rev().flat_map(|row| (0..18).map(move |column| [f64::from(column), f64::from(row)]));
    let with_data = cells.filter(|cell| cell.iter().any(|&index| index >= 16.0));
    with_data
        .map(|[column, row]| [1001.0 + 2.0 * column, 4999.0 - 2.0 * row, height(100.0 + 20.0 * row + column)])
        .collect()
}

fn points_in(name: &str) -> Vec<[f64; 3]> {
    points_of(Ok(open_path(&sample("foreign").join(name), &ReadOptions::default()))).unwrap().0
}

#[test]
fn what_gdal_reads_as_missing_has_no_ground_in_any_compression() {
    for name in ["mask.tif", "alpha.tif", "sparse.tif", "zstd.tif", "lerc.tif"] {
        assert_eq!(points_in(name), ramp(|value| value), "{name}");
    }
}

#[test]
fn a_band_s_scale_unit_and_direction_give_heights_in_the_unit_of_x() {
    let in_feet = ramp(|value| (value / 2.0 + 5.0) * 1200.0 / 3937.0);
    for (name, expected) in [("feet.tif", in_feet), ("depth.tif", ramp(|value| -1.8288 * value))] {
        let found = points_in(name);
        assert_eq!(found.len(), expected.len());
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected, 1e-9));
    }
}

#[test]
fn a_system_in_keys_of_its_own_is_reprojected() {
    let projected = options(|options| options.to_crs = Some("EPSG:26910".into()));
    let (points, _) = points_of(Ok(open_path(&sample("foreign/lambert.tif"), &projected))).unwrap();
    assert_near(points[17], [752_284.327, 4_544_604.706, 457.0 * 0.3048], 1e-3);
}

#[test]
fn no_data_is_known_however_it_is_spelt_or_rounded() {
    let spellings =
        [("-9999.99", "-9999.990234"), ("nan", "-nan"), ("null", "null"), ("-1,5", "-1.5"), ("0", "-3.4e38")];
    for (declared, written) in spellings {
        let text = format!(
            "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\nNODATA_value {declared}\n{written} 1\n2 3\n"
        );
        assert_eq!(points_of(open("a.asc", text)).unwrap().0.len(), 3, "{declared}");
    }
}

#[test]
fn an_undeclared_mark_is_no_ground_unless_the_sea_is_that_deep_and_an_unknown_unit_is_refused() {
    let grid = |others: &str| {
        format!("ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\nNODATA_value 0\n-9999 {others}\n")
    };
    assert_eq!(points_of(open("a.asc", grid("1 2 3"))).unwrap().0.len(), 3);
    assert_eq!(points_of(open("a.asc", grid("-9990 -9980 -9970"))).unwrap().0.len(), 4);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.asc");
    std::fs::write(&path, grid("1 2 3")).unwrap();
    let band = r#"<PAMDataset><PAMRasterBand band="1"><UnitType>ells</UnitType></PAMRasterBand></PAMDataset>"#;
    std::fs::write(folder.path().join("a.asc.aux.xml"), band).unwrap();
    assert_refused(open_path(&path, &ReadOptions::default()).grid(), "\"ells\", is no known length");
    assert!(open_path(&path, &options(|options| options.scale = vec![1.0])).grid().is_ok());
}

#[test]
fn a_resampled_grid_has_the_heights_of_the_warped_one() {
    let rows: String =
        (0..9).map(|row| (0..9).map(|column| format!("{} ", column + 2 * row)).collect::<String>()).collect();
    let text = format!("ncols 9\nnrows 9\nxllcenter 10\nyllcenter 60\ncellsize 0.01\n{rows}");
    let input = || open_with("a.asc", &text, &options(|options| options.lonlat = true)).unwrap();
    let (Surface::Warped(warped), _) = input().surface().unwrap() else { panic!("not warped") };
    let (upright, _) = input().grid().unwrap();
    for [x, y] in [[0.0, 0.0], [1200.0, -3000.0], [-900.0, 2500.0]] {
        assert!((upright.height(x, y).unwrap() - warped.height(x, y).unwrap()).abs() < 1e-3);
    }
    assert!((warped.height(0.0, 0.0).unwrap() - 12.0).abs() < 1e-6);
}
