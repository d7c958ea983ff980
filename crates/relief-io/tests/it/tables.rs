use std::io::Write;

use relief::geom::Vec3;
use relief::random::Random;
use relief_io::{DecimalMark, Move, ReadOptions, Reader};

use crate::{assert_refused, open, open_with, options, points_of};

fn read(text: &str) -> relief_io::Result<Vec<[f64; 3]>> {
    Ok(points_of(open("p.txt", text))?.0)
}

/// The same rows, saved in a way chosen at random.
fn save(rows: &[[f64; 3]], random: &mut Random) -> (String, Vec<u8>) {
    let separator = [",", ";", "\t", " ", "   ", ", "][random.below(6)];
    let is_blank = separator.trim_matches(' ').is_empty();
    let mark = if !separator.contains(',') && random.below(2) == 0 { "," } else { "." };
    let end = ["\n", "\r\n", "\r", "\n\n"][random.below(4)];
    let mut text = ["", "Levé du quai, 3 mai 2021\n\n", "# made by a script\n"][random.below(3)].replace('\n', end);
    let mut order = vec![0, 1, 2];
    match random.below(4) {
        0 => {}
        1 => text += &format!("{}{end}", rows.len()),
        _ => {
            order.extend((random.below(2) == 0).then_some(3));
            random.shuffle(&mut order);
            let names =
                [["x", "y", "z", "id"], ["EASTING", "Northing", "Elev", "Code"], ["X (m)", "Y (m)", "Z (m)", "Nr"]];
            let (names, quote) = (names[random.below(3)], ["", "\""][random.below(2)]);
            text += &order
                .iter()
                .map(|&column| format!("{quote}{}{quote}", names[column]))
                .collect::<Vec<_>>()
                .join(separator);
            text += end;
        }
    }
    let indent = if is_blank && random.below(2) == 0 { "  " } else { "" };
    for (number, row) in rows.iter().enumerate() {
        let cell =
            |&column: &usize| row.get(column).map_or(number.to_string(), |value| value.to_string().replace('.', mark));
        text += &format!("{indent}{}{end}", order.iter().map(cell).collect::<Vec<_>>().join(separator));
    }
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let bytes = match random.below(5) {
        0 => format!("\u{feff}{text}").into_bytes(),
        1 => units().flat_map(u16::to_le_bytes).collect(),
        2 => units().flat_map(u16::to_be_bytes).collect(),
        3 => text.chars().map(|letter| letter as u8).collect(),
        _ => text.clone().into_bytes(),
    };
    (text, bytes)
}

#[test]
fn points_are_the_same_however_they_were_saved() {
    let mut random = Random::new(1);
    for _ in 0..400 {
        let count = [3, 5, 20, 260][random.below(4)];
        let rows: Vec<[f64; 3]> =
            (0..count).map(|_| random.point(-3e6, 3e6).to_array().map(|v| v.round() / 100.0)).collect();
        let (text, bytes) = save(&rows, &mut random);
        let piped = Reader::new(ReadOptions::default()).unwrap().open_stream("-", std::io::Cursor::new(bytes.clone()));
        for input in [open("p.csv", bytes), piped] {
            assert!(points_of(input).map(|(points, _)| points).as_ref() == Ok(&rows), "{text:.400}");
        }
    }
}

#[test]
fn a_code_page_keeps_the_meaning_of_headings_and_numbers() {
    for text in ["Höhe;Ost;Nord\n3;1200;2\n", "x;y;z\n1\u{a0}200,0;2;3\n", "x;y;z;T (°C)\n1200;2;3;9\n"] {
        let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
        assert_eq!(points_of(open("p.csv", bytes)).unwrap().0, [[1200.0, 2.0, 3.0]], "{text}");
    }
}

#[test]
fn rows_without_a_value_are_counted_and_reported() {
    let text = "x,y,z\n-,-,-\n1,2,3\n4,5,\n#DIV/0!,1,1\n6,inf,1\n# remark\n,,\n7,8,9\nend of list\n";
    let (points, metadata) = points_of(open("p.csv", text)).unwrap();
    assert_eq!((points, metadata.read, metadata.skipped), (vec![[1.0, 2.0, 3.0], [7.0, 8.0, 9.0]], 5, 3));
    assert!(metadata.warnings[0].contains("skipped 3 rows") && metadata.warnings[0].contains("line 4"));
}

#[test]
fn depth_counts_downward_and_a_height_takes_the_horizontal_unit() {
    assert_eq!(read("x,y,depth\n1,2,3\n").unwrap(), [[1.0, 2.0, -3.0]]);
    assert_eq!(read("x (m),y (m),z (cm)\n1,2,300\n").unwrap(), [[1.0, 2.0, 3.0]]);
    let chosen = options(|options| (options.columns, options.depth) = (vec!["3".into(), "b".into(), "A".into()], true));
    assert_eq!(points_of(open_with("p.csv", "a,b,c\n1,2,3\n", &chosen)).unwrap().0, [[3.0, 2.0, -1.0]]);
}

#[test]
fn doubt_names_the_flag_that_settles_it() {
    let thousands = "x\ty\tz\n1,234\t2,345\t3\n";
    assert_refused(read(thousands), "`decimal=comma`");
    let comma = options(|options| options.decimal = Some(DecimalMark::Comma));
    assert_eq!(points_of(open_with("p.txt", thousands, &comma)).unwrap().0, [[1.234, 2.345, 3.0]]);
    assert_refused(read("1,5,2,25,3,5\n7,5,2,75,3,0\n"), "decimal commas");
    assert_refused(read("x,y,z\n1,5,2,25,3,5\n"), "decimal commas");
}

#[test]
fn a_decimal_mark_cannot_change_far_down_the_table() {
    assert_refused(read(&format!("x;y;z\n{}1,5;2;3\n", "1.200;2;3\n".repeat(300))), "line 302");
}

#[test]
fn each_column_has_its_own_decimal_mark() {
    assert_eq!(read("8.5001;47.25;10,125\n8.5;47.125;10,5\n").unwrap(), [[8.5001, 47.25, 10.125], [8.5, 47.125, 10.5]]);
    let doubtful = "8.5001;47.25;10,125\n";
    assert_refused(read(doubtful), "`decimal=comma`");
    let comma = options(|options| options.decimal = Some(DecimalMark::Comma));
    assert_eq!(points_of(open_with("p.txt", doubtful, &comma)).unwrap().0, [[8.5001, 47.25, 10.125]]);
    assert_eq!(read("1.200,5;1.300;2,5\n").unwrap(), [[1200.5, 1300.0, 2.5]]);
}

#[test]
fn zeros_and_no_data_marks_are_points_only_near_the_others() {
    let site = |east: usize, step: usize| -> String {
        (0..300).rev().map(|k| format!("{},{},{}\n", east + k * step, k * step + k % 7 + 1, k % 3)).collect()
    };
    let (points, metadata) = points_of(open("p.csv", format!("0,0,0\n{}1,1,-9999\n", site(650_000, 1)))).unwrap();
    assert_eq!((points.len(), metadata.read, metadata.skipped), (300, 302, 2));
    assert!(metadata.warnings[0].contains("line 1") && metadata.warnings[1].contains("no-data"));
    assert_eq!(read(&format!("0,0,0\n{}", site(0, 1))).unwrap()[0], [0.0; 3]);
    // The first rows are all far from the origin, and the last come up to it.
    assert_eq!(read(&format!("0,0,0\n{}{}", site(5000, 1), site(0, 1))).unwrap().len(), 601);
    assert_eq!(read("0,0,-9999\n1,0,-9990\n0,1,-10020\n").unwrap().len(), 3);
}

#[test]
fn a_row_of_totals_or_statistics_is_no_point() {
    // The long table is past the lines that are read ahead.
    for (count, separator) in [(3, ","), (3, " "), (3000, ";"), (3000, "\t")] {
        let rows = String::from_iter((1..=count).map(|nth| format!("P{nth},{nth},{},1\n", nth % 7)));
        let footer =
            "\nMin,1,0,1\n25%,1,1,1\nStd. deviation,2,2,0\n\"Average:\",4,3,1\nGrand Total (all),99,99,9\nEnd\n";
        let text = format!("name,x,y,z\n{rows}\"Total station\",5,5,8\nSubtotal,50,50,9\nTotal1,6,6,2\n{footer}");
        let (points, metadata) = points_of(open("a.csv", text.replace(',', separator))).unwrap();
        assert_eq!(points[count..], [[5.0, 5.0, 8.0], [6.0, 6.0, 2.0]]);
        let warning = format!("skipped 6 rows with a total or a statistic, the first at line {}", count + 3);
        assert!(metadata.warnings.last().unwrap().contains(&warning), "{:?}", metadata.warnings);
    }
    assert_refused(read("name,x,y,z\nA,1,2,3\nMean,1,2,3\nSpread,0,0,0\n"), "\"Mean\" may label a summary");
}

#[test]
fn a_summary_without_a_known_label_is_found_by_its_arithmetic() {
    for count in [20, 3000] {
        let mut random = relief::random::Random::new(count);
        let rows: Vec<[f64; 3]> =
            (0..count).map(|_| random.point(1e5, 2e5).to_array().map(|v| v.round() / 1e3)).collect();
        let line = |[x, y, z]: [f64; 3], code: &str| format!("{x:.3},{y:.3},{z:.3},{code}\n");
        let table = format!("x,y,z,code\n{}", String::from_iter(rows.iter().map(|&row| line(row, "SD"))));
        let of =
            |join: fn(f64, f64) -> f64| [0, 1, 2].map(|axis| rows.iter().map(|row| row[axis]).reduce(join).unwrap());
        let sum = of(|a, b| a + b);
        let mean = sum.map(|sum| sum / count as f64);
        assert_eq!(read(&table).unwrap(), rows);
        assert_eq!(read(&(table.clone() + &line([150.0; 3], "Total"))).unwrap().len(), rows.len() + 1);
        for (footer, what) in [
            (line(sum, "Total"), "is the sum"),
            (line(sum.map(f64::round), ""), "is the sum"),
            (line([29.0; 3], "Rozptyl") + &line(mean, "Průměr"), "is the mean"),
            (line(of(f64::min), "Min") + &line(of(f64::max), "Max"), "is the maximum"),
        ] {
            assert_refused(read(&(table.clone() + &footer)), what);
        }
    }
    let square = "0.125,0.125,0.125\n900.125,0.125,90.125\n0.125,900.125,0.125\n900.125,900.125,90.125\n".repeat(2);
    assert_eq!(read(&format!("{square}450.125,450.125,45.125\n")).unwrap().len(), 9);
    let slope =
        String::from_iter((0..16).map(|nth| format!("{0}.000,{0}.000,{1:.3}\n", 100 * nth, f64::from(nth) * 1.125)));
    assert_eq!(read(&slope).unwrap().len(), 16);
    let site = "901,805,12\n903,801,12\n905,809,16\n907,803,18\n909,807,17\n";
    assert_refused(read(&format!("{site}3.16,3.16,2.83\n")), "is the standard deviation");
    assert_refused(read(&format!("{site}5,5,5\n")), "is the count");
}

#[test]
fn a_workbook_s_sheet_is_a_table() {
    let open = |sheet: Option<&str>| {
        let options = options(|options| options.sheet = sheet.map(str::to_owned));
        Reader::new(options)?.open(crate::sample("foreign/survey.xlsx"))
    };
    assert_refused(open(None), r#"["Points", "Poses"]; name one with `sheet=NAME`"#);
    let (motion, _) = open(Some("poses")).unwrap().motion().unwrap();
    assert_eq!((motion.times(), motion.poses()[1].translation.x), (&[0.0, 2.5][..], 1.0));
    let (points, metadata) = points_of(open(Some("Points"))).unwrap();
    assert_eq!(points, [[10.0, 20.125, 0.0], [11.5, 21.5, -10.0]]);
    assert!(metadata.warnings[0].contains("line 6"));
}

#[test]
fn a_mistake_is_named_by_its_line() {
    assert_refused(read("x,y,z\n1,2,3\n1,2o,3\n"), "line 3: \"2o\" in column 2");
}

#[test]
fn a_table_cut_short_is_refused_where_that_shows() {
    assert_refused(read("3\n1 2 3\n4 5 6\n"), "promises 3 rows");
    assert_refused(read("x,y,z\n1,2,3\n1,2,3\n4,5"), "middle of a row");
    assert_refused(read(&format!("{}1.25,2.25,13.", "1.25,2.25,13.25\n".repeat(60))), "middle of the number");
    assert_eq!(read("x,y,z\n1,2,3.25\n4,5,6").unwrap().len(), 2);
}

#[test]
fn each_row_of_query_points_keeps_its_place() {
    let (query_points, _) = open("q.csv", "name,y,x\na,2,1\nb,,3\nc,6,5\n").unwrap().query_points().unwrap();
    assert_eq!(
        query_points.iter().map(|query| query.at).collect::<Vec<_>>(),
        [Some([1.0, 2.0]), None, Some([5.0, 6.0])]
    );
}

#[test]
fn moves_are_read_with_or_without_headings() {
    let expected = [Move::new(0.5, [1.0, -2.0], false), Move::new(0.25, [0.0, 3.0], true)];
    for text in ["0.5 1 -2 0\n0.25 0 3 1\n", "Jump;VX;VY;dt (ms)\nFALSE;1;-2;500\nTRUE;0;3;250\n"] {
        assert_eq!(open("m.csv", text).unwrap().moves().unwrap().0, expected);
    }
    assert_refused(open("m.csv", "dt,vx,vy,jump\n-1,0,0,0\n").unwrap().moves(), "line 2");
    assert_refused(open("m.csv", "dt,vx,vy,hop\n1,0,0,1\n").unwrap().moves(), "hop");
    assert_refused(open("m.csv", "dt,vx (km/h),vy (km/h)\n1,0,0\n").unwrap().moves(), "km/h");
}

#[test]
fn a_range_log_is_read_as_it_arrives() {
    let (source, mut sink) = std::io::pipe().unwrap();
    sink.write_all(b"t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range,ox\n0,1,2,9,0,0,0,1,0,0,-1,4,1\n").unwrap();
    let mut log = Reader::new(ReadOptions::default()).unwrap().open_stream("-", source).unwrap().range_log().unwrap();
    assert_eq!(log.next_beam().unwrap().unwrap().point().unwrap().to_array(), [2.0, 2.0, 5.0]);
    sink.write_all(b"1,1,2,9,0,0,0,1,0,0,-1,-1,0\n").unwrap();
    assert_eq!(log.next_beam().unwrap().unwrap().range, None);
    drop(sink);
    assert_eq!((log.next_beam().unwrap(), log.metadata().read, log.metadata().skipped), (None, 2, 1));
}

#[test]
fn a_mesh_that_trickles_in_is_not_taken_for_a_table() {
    let comments = "# a long remark from the program that wrote it\n".repeat(3);
    let stream =
        std::io::Read::chain(std::io::Cursor::new(comments), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".as_bytes());
    let input = Reader::new(ReadOptions::default()).unwrap().open_stream("-", stream).unwrap();
    assert_eq!(input.format(), relief_io::Format::Obj);
}

#[test]
fn a_range_takes_the_unit_of_the_positions() {
    assert_eq!(read("t,x (m),y (m),z (m),dz,range (cm)\n0,0,0,9,-1,400\n").unwrap(), [[0.0, 0.0, 5.0]]);
    assert_eq!(read("t,x (m),z (m),dz,range,ox (mm)\n0,0,9,-1,4,500\n").unwrap(), [[0.5, 0.0, 5.0]]);
}

#[test]
fn landmarks_are_read_with_or_without_headings_and_nothing_else_is() {
    let pairs = |text: &str| open("pairs.csv", text).unwrap().landmarks().map(|read| read.0);
    let expected = vec![[Vec3::new(1.5, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0)]];
    for text in [
        "1.5,2,3,4,5,6\n",
        "cusp 1.5 2 3 4 5 6\n",
        "x;y;z;x2;y2;z2\n1,5;2;3;4;5;6\n",
        "id,x1,y1,z1,x2,y2,z2\n7,1.5,2,3,4,5,6\n",
        "moving x,moving y,moving z,fixed x,fixed y,fixed z\n4,5,6,1.5,2,3\n",
    ] {
        assert_eq!(pairs(text).as_ref(), Ok(&expected), "{text}");
    }
    assert!(pairs("7,1.5,2,3,4,5,6\n").is_err() && pairs("x,y,z\n1,2,3\n").is_err());
}
