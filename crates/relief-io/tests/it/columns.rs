//! Which columns of a table are x, y and z.

use relief_io::{ReadOptions, Result};

use crate::{assert_refused, open, open_with, options, points_of};

/// East, north and height.
const SITE: [[f64; 3]; 3] = [[2000.5, 5000.25, 100.5], [2010.25, 5030.5, 101.0], [2004.0, 5007.75, 99.0]];

/// The site under `headings`. In `row`, `{e}`, `{n}`, `{z}` and `{d}` stand for east, north, height and depth, and `{k}`
/// for a rising number.
fn table(headings: &str, row: &str) -> String {
    let line = |([east, north, height], number): ([f64; 3], f64)| {
        let values = [("{e}", east), ("{n}", north), ("{z}", height), ("{d}", -height), ("{k}", number)];
        values.iter().fold(row.to_owned(), |row, (name, value)| row.replace(name, &value.to_string())) + "\n"
    };
    format!("{headings}\n{}", SITE.into_iter().zip([1.0, 2.0, 40.0]).map(line).collect::<String>())
}

fn read(text: &str, columns: &str) -> Result<Vec<[f64; 3]>> {
    let options = options(|options| options.columns = columns.split_terminator(',').map(String::from).collect());
    Ok(points_of(open_with("p.csv", text, &options))?.0)
}

#[test]
fn a_table_that_tells_its_layout_is_read() {
    for (headings, row) in [
        ("Name,Grid Northing (m),Grid Easting (m),Ortho. Height,Code", "{k},{n},{e},{z},GND"),
        ("P,N,E,Z,D", "{k},{n},{e},{z},GND"),
        ("X (North),Y (East),Z", "{n},{e},{z}"),
        ("Quay_N,Quay_E,Quay_H,Tree Height", "{n},{e},{z},12"),
        ("Easting RMS,Antenna height,Ellipsoidal height,Easting,Northing,Elevation", "0.01,1.8,147,{e},{n},{z}"),
        ("N,Grid E,Grid N,Elev", "{k},{e},{n},{z}"),
        ("nx,ny,nz,x,y,z", "0,0,1,{e},{n},{z}"),
        ("X,Y,Easting,Northing,Elevation,Depth", "{e},{n},{e},{n},{z},{d}"),
        ("Easting,Northing,Elevation,dX,dY,dZ,Distance", "{e},{n},{z},0.01,0.02,0,0.022"),
        ("Point ID   Grid Northing   Grid Easting   Elevation", "{k}   {n}   {e}   {z}"),
        ("North (US ft) East (US ft) Elev (US ft)", "{n} {e} {z}"),
        ("# Columns: northing easting elevation", "{n},{e},{z}"),
        ("Name\tEast\tNorth\tHeight", "STN {k}\t{e}\t{n}\t{z}"),
        ("N(X),E(Y),Z(H),Note", "{n},{e},{z},3 pipes of 300 and 2 of 150"),
        ("0,1,2", "{e},{n},{z}"),
        ("V1,V2,V3", "{e},{n},{z}"),
        ("Quay survey,,", "{e},{n},{z}"),
        ("Survey of May\n", "{e} {n} {z}"),
        ("", "{e},{n},{z},{k},GND"),
        ("", ",{e},{n},{z},"),
    ] {
        assert_eq!(read(&table(headings, row), ""), Ok(SITE.to_vec()), "{headings} over {row}");
    }
}

/// Each case gives the columns that its refusal must offer, or that fill in its `A,B,C`.
#[test]
fn a_table_that_does_not_is_refused_with_advice_that_works() {
    for (headings, row, columns) in [
        ("", "{k},{n},{e},{z},GND", "PNEZD"),
        ("", "{k} {e} {n} {z}", "PENZD"),
        ("", "GS{k},{n},{e},{z}", "PNEZD"),
        ("", "7,{n},{e},{z}", "PNEZD"),
        ("", ",{k},{n},{e},{z}", "4,3,5"),
        ("", "26/08/2021,09:39:54,{z},{n},{e}", "5,4,3"),
        ("Pohjoinen,Itä,Korkeus", "{n},{e},{z}", "2,1,3"),
        ("Northing,Eastnig,Elevation", "{n},{e},{z}", "Eastnig,y,z"),
        ("Easting,Northing,Tree Height,Ground", "{e},{n},12,{z}", "1,2,Ground"),
        ("x,y,altitude,depth", "{e},{n},{z},3", "x,y,altitude"),
        ("Local E,Local N,Grid E,Grid N,Z", "1,{k},{e},{n},{z}", "Grid E,Grid N,Z"),
        ("X,Y,Easting,Northing,Z", "1,{k},{e},{n},{z}", "Easting,Northing,Z"),
        ("E,N,Ortho Height,Ellipsoid Height", "{e},{n},{z},147", "E,N,Ortho Height"),
        ("E,N,Kote Height,Ellipsoid Height", "{e},{n},{z},147", "1,2,3"),
        ("Quay East,Quay North,Grid East,Grid North,Z", "{e},{n},1,{k},{z}", "1,2,5"),
        ("Latitude,Longitude,Z", "{n},{e},{z}", "2,1,3"),
    ] {
        let text = table(headings, row);
        let message = read(&text, "").expect_err(&text).to_string();
        assert!(message.contains(&format!("`columns={columns}`")) || message.contains("`columns=A,B,C`"), "{message}");
        assert_eq!(read(&text, columns), Ok(SITE.to_vec()), "{text}");
    }
}

#[test]
fn a_survey_order_leaves_a_table_of_another_shape_to_itself() {
    assert_eq!(read(&table("P,X,Y,Z", "{k},{n},{e},{z}"), "PNEZD").unwrap(), SITE);
    assert_eq!(read(&table("x,y,z,intensity", "{e},{n},{z},{k}"), "PNEZD").unwrap(), SITE);
    let options = options(|options| options.columns = vec!["PNEZD".into()]);
    for headings in ["x,y,z", ""] {
        let input = open_with("q.csv", table(headings, "{e},{n},{z}"), &options).unwrap();
        assert_eq!(input.query_points().unwrap().0[0].given, SITE[0][..2]);
    }
}

#[test]
fn a_station_with_a_name_among_numbered_points_is_no_title() {
    let text = table("STN1 5001 2001 100 steel pin in kerb", "{k} {n} {e} {z} GND");
    assert_eq!(read(&text, "PNEZD").unwrap()[0], [2001.0, 5001.0, 100.0]);
}

#[test]
fn a_wide_grid_of_whole_numbers_has_no_point_names() {
    let text: String = (0..600).map(|k| format!("{} {} {} 9\n", k % 300, k / 300, k * k % 11)).collect();
    assert_eq!(read(&text, "").unwrap()[301], [1.0, 1.0, 5.0]);
    let numbered: String = (0..600).map(|k| format!("{k} {} {} 9\n", k / 300, k % 300)).collect();
    assert_refused(read(&numbered, ""), "PNEZD");
    let timed: String = (0..20).map(|k| format!("{k}.5 {}.5 {} 9\n", k * k % 7, k % 3)).collect();
    assert_refused(read(&timed, ""), "times");
}

#[test]
fn picked_columns_keep_the_unit_and_direction_of_their_headings() {
    let text = "Nr,A (m),North (m),Transducer depth (cm),East (m)\n1,9,2,300,1\n";
    assert_eq!(read(text, "5,3,4").unwrap(), [[1.0, 2.0, -3.0]]);
    assert_refused(read("x,y,Elevation (rods)\n1,2,3\n", "1,2,3"), "rods");
    assert_refused(read("x,y,z\nm,m,chains\n1,2,3\n", ""), "z (chains)");
    assert_refused(read("lon (rad),lat (rad),z\n0.1,0.9,3\n", ""), "lon (rad)");
}

#[test]
fn depths_below_zero_may_be_heights() {
    let text = "x,y,depth\n1,2,-3\n";
    assert_refused(read(text, ""), "`depth`");
    let downward = options(|options: &mut ReadOptions| options.depth = true);
    assert_eq!(points_of(open_with("p.csv", text, &downward)).unwrap().0, [[1.0, 2.0, 3.0]]);
    assert_eq!(read("x,y,depth\n1,2,-0.5\n2,2,3\n", "").unwrap(), [[1.0, 2.0, 0.5], [2.0, 2.0, -3.0]]);
}

#[test]
fn query_points_with_names_are_refused_likewise() {
    let text = table("", "{k},{n},{e}");
    assert_refused(open("q.csv", &text).unwrap().query_points(), "`columns=3,2`");
    for columns in [&["3", "2"][..], &["PNEZD"]] {
        let options = options(|options| options.columns = columns.iter().map(|&name| name.into()).collect());
        assert_eq!(open_with("q.csv", &text, &options).unwrap().query_points().unwrap().0[0].given, SITE[0][..2]);
    }
}
