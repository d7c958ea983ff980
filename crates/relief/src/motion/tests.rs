use super::*;
use crate::geom::{Aabb, Motion, Pose, Rotation, Sphere, Vec3, closest_on_segment};
use crate::random::Random;

const PART: Aabb = Aabb::new(Vec3::splat(1.0), Vec3::splat(4.0));

fn follow(motion: &Motion, between: Between) -> Result<Trajectory, TrajectoryError> {
    Trajectory::new(motion, between, Carry::Moving, PART, Some(0.1))
}

fn written(angles: [f64; 3], shift: Vec3) -> Motion {
    Motion::from_angles(&[(0.0, Vec3::ZERO, [0.0; 3]), (1.0, shift, angles)]).unwrap()
}

#[test]
fn two_poses_on_a_thread_are_joined_by_that_thread_wherever_it_lies() {
    let mut random = Random::new(1);
    for round in 0..100 {
        let degrees = random.between(-179.0, 179.0) * [1.0, 1e-9][round % 2];
        let point = random.point(-50.0, 50.0);
        let thread =
            Motion::hinge(point, random.direction(), [20.0, 20.0 + degrees], random.between(-5.0, 5.0)).unwrap();
        let ends = Motion::new([0.0, 1.0].map(|time| (time, thread.at(time)))).unwrap();
        let share = random.between(0.0, 1.0);
        let found = follow(&ends, Between::Screw).unwrap().carried(share);
        assert!(found.apply(PART.max).distance(thread.at(share).apply(PART.max)) < 1e-9);
        let straight = follow(&ends, Between::Straight).unwrap().carried(share);
        assert!(straight.apply(PART.max).distance(ends.at(share).apply(PART.max)) < 1e-9);
    }
}

#[test]
fn no_point_leaves_its_bounds() {
    let mut random = Random::new(2);
    for round in 0..200 {
        let mut row = |time: f64| (time, random.point(-9.0, 9.0), [30.0, -20.0, random.between(-170.0, 170.0)]);
        let motion = Motion::from_angles(&[row(0.0), row(1.0)]).unwrap();
        let trajectory = follow(&motion, [Between::Screw, Between::Straight][round % 2]).unwrap();
        let from = random.between(0.0, 1.0);
        let interval = [from, random.between(from, 1.0)];
        let point = random.point(1.0, 4.0);
        let (middle, motion_bound) = trajectory.middle(interval);
        for parameter in [(); 9].map(|()| random.between(interval[0], interval[1])) {
            let [here, there] = [middle, parameter].map(|parameter| trajectory.carried(parameter).apply(point));
            assert!(here.distance(there) <= motion_bound + 1e-9);
            for of_moving in [false, true] {
                let sweep = trajectory.sweep(interval, of_moving, Sphere::new(point + random.direction(), 1.0));
                let at = trajectory.relative(parameter, of_moving).apply(point);
                let (_, own_bound) = trajectory.middle_for(interval, of_moving, Sphere::new(point, 0.0));
                let moved = at.distance(trajectory.relative(middle, of_moving).apply(point));
                assert!(moved <= own_bound + 1e-9 || (!of_moving && own_bound == motion_bound));
                let chord = sweep.poses.map(|pose| pose.apply(point));
                assert!(closest_on_segment(chord, at).distance(at) <= sweep.margin.length + 1e-9);
                let on_chord = chord[0].lerp(chord[1], (parameter - from) / (interval[1] - from));
                assert!(sweep.margin.axis.unwrap().dot(at - on_chord).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn a_long_turn_about_two_axes_follows_both_angles() {
    let trajectory = follow(&written([90.0, 0.0, 720.0], Vec3::ZERO), Between::Screw).unwrap();
    let found = trajectory.carried(trajectory.parameter_at(0.3)).apply(Vec3::Y);
    assert!(found.distance(Rotation::from_angles(27.0, 0.0, 216.0).apply(Vec3::Y)) < 1e-4);
}

#[test]
fn ways_that_the_poses_do_not_tell_are_refused() {
    let rolling = written([0.0, 0.0, 360.0], Vec3::X);
    assert_eq!(follow(&rolling, Between::Screw).err(), Some(TrajectoryError::NoScrew(0.0)));
    assert!(follow(&rolling, Between::Straight).is_ok());
    let half = Motion::new([(2.0, Pose::IDENTITY), (3.0, Pose::new(Rotation::about(Vec3::Z, 180.0), Vec3::ZERO))]);
    assert_eq!(follow(&half.unwrap(), Between::Screw).err(), Some(TrajectoryError::HalfTurn(2.0)));
    assert!(follow(&written([0.0, 0.0, 180.0], Vec3::ZERO), Between::Screw).is_ok());
}
