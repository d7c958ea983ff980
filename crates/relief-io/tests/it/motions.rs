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
        let (at, turn) = (pose.translation.to_array(), pose.rotation.quaternion());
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
fn missing_columns_are_zero_and_unknown_ones_are_named() {
    assert_near(read("t,rz\n0,90\n").unwrap().poses()[0].apply(Vec3::X), Vec3::Y, 1e-12);
    let (_, metadata) = open("m.csv", "t,x,y,z,alpha\n0,1,2,3,90\n").unwrap().motion().unwrap();
    assert!(metadata.warnings[0].contains("alpha"));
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
