use relief::geom::{Motion, Pose, Rotation, Vec3};
use relief::random::Random;
use relief_io::Kind;

use crate::{assert_near, assert_refused, open};

fn read(text: &str) -> relief_io::Result<Motion> {
    Ok(open("m.txt", text)?.motion()?.0)
}

fn line(numbers: &[&[f64]], decimals: usize) -> String {
    numbers.concat().iter().map(|number| format!("{number:.decimals$} ")).collect::<String>() + "\n"
}

#[test]
fn every_form_gives_the_same_pose_even_when_rounded() {
    let mut random = Random::new(2);
    for round in 0..200 {
        let angles = random.point(-180.0, 180.0);
        let pose = Pose::new(Rotation::from_angles(angles.x, angles.y, angles.z), random.point(-9.0, 9.0));
        let at = pose.translation.to_array();
        let turn = pose.rotation.quaternion();
        let matrix: Vec<f64> =
            pose.rotation.rows().iter().zip(at).flat_map(|(row, shift)| [row.x, row.y, row.z, shift]).collect();
        let (decimals, tolerance) = [(12, 1e-9), (2, 0.06)][round % 2];
        for text in [
            line(&[&[0.0], &at, &turn], decimals),
            line(&[&matrix], decimals),
            line(&[&matrix, &[0.0, 0.0, 0.0, 1.0]], decimals),
            line(&[&[0.0], &matrix, &[0.0, 0.0, 0.0, 1.0]], decimals),
            "t x y z rx ry rz\n".to_owned() + &line(&[&[0.0], &at, &angles.to_array()], decimals),
            "# qw qx qy qz tx ty tz\n".to_owned() + &line(&[&turn[3..], &turn[..3], &at], decimals),
        ] {
            assert_eq!(open("m.txt", &text).unwrap().kind(), Kind::Motion, "{text}");
            assert_near(
                read(&text).unwrap().poses()[0].apply(Vec3::splat(1.0)),
                pose.apply(Vec3::splat(1.0)),
                tolerance,
            );
        }
    }
}

#[test]
fn a_turn_is_read_in_the_order_and_unit_of_its_headings() {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    for text in [
        "t,rz,temperature\n0,90,21\n".to_owned(),
        format!("t,rz (radian)\n0,{}\n", std::f64::consts::FRAC_PI_2),
        "t,Rotation Z [rev]\n0,0.25\n".to_owned(),
        format!(
            "#timestamp [ns],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z [],p_RS_R_x,p_RS_R_y,p_RS_R_z,b_w_RS_S_x\n0,{half},0,0,{half},0,0,0,7\n"
        ),
        format!("Time,rotX,rotY,rotZ,rotW\n0,0,0,{half},{half}\n"),
        "r11,r12,r13,tx,r21,r22,r23,ty,r31,r32,r33,tz\n0,-1,0,0,1,0,0,0,0,0,1,0\n".to_owned(),
        "t,north,east,down,yaw\n0,0,0,0,0\n".to_owned(),
    ] {
        assert_near(read(&text).expect(&text).poses()[0].apply(Vec3::X), Vec3::Y, 1e-12);
    }
}

#[test]
fn a_column_that_may_be_part_of_the_pose_is_never_passed_over() {
    for (text, words) in [
        ("t,x,y,z,alpha\n0,1,2,3,90\n", "alpha"),
        ("t,x,y,z,q0,q1,q2,q3\n0,0,0,0,1,0,0,0\n", "q0"),
        ("t,a,b,c,f,g,i,j\n0,0,0,0,0,0,0,1\n", "names a part of a pose"),
        ("t,Slide X,rz\n0,1,0\n", "Slide X"),
        ("aika,x,y,z,rx,ry,rz\n0,0,0,0,0,0,0\n", "the time"),
        ("t,rz (gradians)\n0,1\n", "gradians"),
        ("t,rz (mm)\n0,1\n", "rz (mm)"),
        ("0 0 0 0 1 0 0 0\n", "w comes first"),
        ("m00,m10,m20,m30,m01,m11,m21,m31,m02,m12,m22,m32\n0,1,0,0,-1,0,0,0,0,0,1,0\n", "names a part of a pose"),
    ] {
        assert_refused(read(text), words);
    }
}

#[test]
fn clock_times_count_from_the_first_row() {
    for text in [
        "Date,Time,x\n9.3.2025,23:59:59.5,0\n10.3.2025,00:00:01,1\n",
        "23:59:59.5 0 0 0 0 0 0 1\n00:00:01 1 0 0 0 0 0 1\n",
    ] {
        assert_eq!(read(text).unwrap().times(), [0.0, 1.5]);
    }
}

#[test]
fn a_kitti_drive_is_level_for_a_vehicle_and_as_written_for_a_part() {
    // Straight ahead, then turned to the right.
    let text = "1 0 0 0 0 1 0 0 0 0 1 0\n0 0 1 0 0 1 0 0 -1 0 0 10\n0 0 1 5 0 1 0 0 -1 0 0 10\n";
    let (path, metadata) = open("00.txt", text).unwrap().vehicle_path().unwrap();
    assert_near(path.poses()[2].apply(Vec3::X + Vec3::Z), [10.0, -6.0, 1.0], 1e-12);
    assert!(metadata.warnings[0].contains("KITTI"));
    assert_eq!(read(text).unwrap().poses()[2].translation.to_array(), [5.0, 0.0, 10.0]);
}

const MARKERS: [[f64; 3]; 4] = [[40.0, 30.0, 25.0], [120.0, 5.0, 20.0], [70.0, -40.0, 30.0], [60.0, 0.0, 70.0]];

fn swing(row: usize) -> Pose {
    Pose::turn_about(Vec3::X * 60.0, Rotation::about(Vec3::new(1.0, 2.0, 3.0), 40.0 * row as f64))
}

/// Four rows of markers, after `change` has had the cells of the third.
fn recording(change: impl Fn(&mut [String])) -> String {
    let row = |row: usize| {
        let mut cells =
            MARKERS.map(|marker| swing(row).apply(marker.into()).to_array().map(|v| v.to_string()).join(","));
        if row == 2 {
            change(&mut cells);
        }
        format!("{row},{}\n", cells.join(","))
    };
    "t,x1,y1,z1,x2,y2,z2,Chin_X,Chin_Y,Chin_Z,m4x,m4y,m4z\n".to_owned() + &(0..4).map(row).collect::<String>()
}

#[test]
fn markers_give_the_motion_from_the_first_row() {
    for (lost, rows, warning) in [
        (&[][..], &[0, 1, 2, 3][..], None),
        (&[",,"], &[0, 1, 2, 3], Some("line 4, a marker is missing")),
        (&["0,0,0"], &[0, 1, 2, 3], Some("line 4, a marker is missing")),
        (&["NaN,NaN,NaN", ",,"], &[0, 1, 3], Some("line 4, too few markers")),
    ] {
        let text = recording(|cells| cells.iter_mut().zip(lost).for_each(|(cell, lost)| *cell = lost.to_string()));
        let input = open("m.csv", text).unwrap();
        assert_eq!(input.kind(), Kind::Motion);
        let (motion, metadata) = input.motion().unwrap();
        assert_eq!(motion.times(), rows.iter().map(|&row| row as f64).collect::<Vec<_>>());
        for (pose, &row) in motion.poses().iter().zip(rows) {
            assert_near(pose.apply(Vec3::Y), swing(row).apply(Vec3::Y), 1e-9);
        }
        assert_eq!(metadata.warnings.len(), usize::from(warning.is_some()));
        assert!(warning.is_none_or(|words| metadata.warnings[0].contains(words)), "{:?}", metadata.warnings);
    }
}

#[test]
fn markers_that_fix_no_pose_are_refused() {
    assert_refused(read(&recording(|cells| cells.swap(0, 1))), "line 4: the markers do not keep the shape");
    assert_refused(read("t,x1,y1,z1,x2,y2,z2,x3,y3,z3\n0,0,0,0,10,0.01,0,30,0,0\n"), "markers lie on one line");
    assert_refused(read("t,x1,y1,z1,x2,y2,z2\n0,0,0,0,10,0,0\n"), "two markers");
}

#[test]
fn azimuth_runs_clockwise_from_north_and_pitch_lifts_the_nose() {
    let motion = read("GpsTime,Y,X,Z,Roll,Pitch,Azimuth\n0,2,1,3,0,0,90\n1,0,0,0,0,90,0\n2,0,0,0,90,0,0\n").unwrap();
    assert_near(motion.poses()[0].apply(Vec3::X), [2.0, 2.0, 3.0], 1e-12);
    assert_near(motion.poses()[1].apply(Vec3::X), Vec3::Z, 1e-12);
    assert_near(motion.poses()[2].apply(Vec3::Y), Vec3::Z, 1e-12);
}

#[test]
fn what_is_no_rigid_motion_is_refused_by_line() {
    let still = "1 0 0 0 0 1 0 0 0 0 1 0\n";
    assert_refused(read(&format!("{still}1.02 0 0 0 0 1.02 0 0 0 0 1.02 0\n")), "line 2: the matrix scales");
    assert_refused(read(&format!("{still}{still}-1 0 0 0 0 1 0 0 0 0 1 0\n")), "line 3: the matrix mirrors");
    assert_refused(read("1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1\n"), "transposed");
    assert_refused(read("0 0 0 0 0 0 0 2\n"), "length 2");
    assert_refused(read("t,x\n1,0\n0,1\n"), "line 3: time runs backward");
}
