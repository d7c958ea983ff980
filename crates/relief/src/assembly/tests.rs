//! Random mechanisms against dense sampling, and cases with known answers.

use std::f64::consts::TAU;

use super::*;
use crate::geom::{Aabb, Mesh, Pose, Rotation, Sphere, Vec3, shapes};
use crate::motion::{Chain, Joint, JointKind, JointMotion, Link, Mechanism, Mimic, Trajectory};
use crate::query::{MeshPair, PreparedMesh};
use crate::random::Random;

const GO_ON: crate::progress::Progress = &|_| true;

fn block(low: [f64; 3], high: [f64; 3]) -> PreparedMesh {
    PreparedMesh::new(&shapes::cuboid(Aabb::new(low.into(), high.into())).unwrap()).unwrap()
}

fn random_pose(random: &mut Random, reach: f64) -> Pose {
    Pose::new(Rotation::about(random.direction(), random.between(0.0, 180.0)), random.point(-reach, reach))
}

/// A tree of blocks on joints of every kind, which in one of three all turn about parallel axes.
fn random_assembly(random: &mut Random, count: usize) -> (Assembly, JointMotion) {
    let is_planar = random.below(3) == 0;
    let mut links = Vec::new();
    let mut joints = Vec::new();
    let mut parts = Vec::new();
    for index in 0..count {
        let kind = if random.below(4) == 0 { JointKind::Prismatic } else { JointKind::Revolute };
        let is_upright = is_planar && kind == JointKind::Revolute;
        let mut joint = Joint::new(format!("{index}"), kind, if is_upright { Vec3::Z } else { random.direction() });
        if index > 0 && random.below(4) == 0 {
            joint.mimic = Some(Mimic { joint: index - 1, multiplier: random.between(-1.5, 1.5), offset: 0.3 });
        }
        joints.push(joint);
        let origin = if is_planar { Pose::shift(random.point(-0.6, 0.6)) } else { random_pose(random, 0.6) };
        let parent = index.checked_sub(1 + random.below(2));
        links.push(Link { parent, origin, joint: (random.below(6) > 0).then_some(index) });
        let half = random.point(0.02, 0.3);
        let mesh = block((-half).to_array(), half.to_array());
        parts.push(AssemblyPart::new(format!("{index}"), mesh, random_pose(random, 0.4)).on_link(index));
    }
    let mechanism = Mechanism::new(links, joints).unwrap();
    let mut column = |joint| (joint, (0..4).map(|_| random.between(-1.4, 1.4)).collect());
    let columns: Vec<_> = mechanism.free_joints().map(&mut column).collect();
    let motion = JointMotion::new(&mechanism, vec![0.0, 1.0, 1.5, 3.0], columns).unwrap();
    (Assembly::new(parts, mechanism).unwrap(), motion)
}

/// The distance or minus the depth at one time, with no broad phase and no motion bound.
fn plain_distance(assembly: &Assembly, motion: &JointMotion, [a, b]: [usize; 2], time: f64) -> f64 {
    let poses = assembly.poses(&motion.values_at(time));
    let still = Trajectory::still(poses[a].inverse() * poses[b]);
    let pair = MeshPair::new(&assembly.parts()[a].mesh, &assembly.parts()[b].mesh, &still, 0.01);
    pair.min_distance(GO_ON).unwrap().distance
}

#[test]
fn no_point_leaves_the_bounds_of_its_chain() {
    let mut random = Random::new(1);
    for _ in 0..60 {
        let (assembly, motion) = random_assembly(&mut random, 12);
        let parts = [random.below(12), 11].map(|part| &assembly.parts()[part]);
        let chain = Chain::new(assembly.mechanism(), &motion, parts.map(AssemblyPart::mount));
        if chain.fixed_pose().is_some() {
            continue;
        }
        let bounds = parts[1].mesh.bvh().bounds();
        let trajectory = Trajectory::through_rows(chain, &motion, bounds).unwrap();
        for _ in 0..50 {
            let step = random.below(trajectory.whole()[1] as usize) as f64;
            let interval = [step + random.between(0.0, 0.5), step + random.between(0.5, 1.0)];
            let share = random.between(0.0, 1.0);
            let parameter = interval[0] + (interval[1] - interval[0]) * share;
            let of_moving = random.below(2) == 0;
            let sphere = Sphere::new(random.point(-1.0, 1.0), 0.1);
            let point = sphere.center + random.direction() * sphere.radius;
            let at = |parameter: f64| trajectory.relative(parameter, of_moving).apply(point);
            let sweep = trajectory.sweep(interval, of_moving, sphere);
            let off = at(parameter) - sweep.poses[0].apply(point).lerp(sweep.poses[1].apply(point), share);
            for way in [off, Vec3::Z, sweep.margin.axis.unwrap_or(off)] {
                assert!(off.dot(way).abs() <= sweep.margin.along(way) + 1e-12);
            }
            let corner = |parameter: f64| trajectory.carried(parameter).apply(bounds.max);
            let (middle, motion_bound) = trajectory.middle_for(interval, true, Sphere::new(bounds.max, 0.0));
            assert!(corner(parameter).distance(corner(middle)) <= motion_bound + 1e-12);
            let chord = corner(interval[0]).lerp(corner(interval[1]), share);
            assert!(corner(parameter).distance(chord) <= trajectory.sagitta(interval).unwrap().length + 1e-12);
        }
    }
}

#[test]
fn no_sampled_moment_is_worse_or_fails_earlier_than_what_is_found() {
    const RANGE: f64 = 0.15;
    const ERROR: f64 = 2e-4;
    let mut random = Random::new(2);
    let mut counts = [0; 3];
    for required in [0.0, 0.05, -0.01, 0.0, 0.1, -0.02] {
        let (assembly, motion) = random_assembly(&mut random, 5);
        let options = ClashOptions { range: Some(RANGE), require: Some(required), ..ClashOptions::default() };
        let clashes = assembly.clashes(&motion, &options, GO_ON).unwrap();
        assert_eq!(assembly.is_clear(&motion, &options, GO_ON), Ok(clashes.iter().all(|clash| clash.is_clear)));
        for parts in (0..5).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let distance = |time: f64| plain_distance(&assembly, &motion, parts, time);
            let clash = clashes.iter().find(|clash| clash.parts == parts);
            for time in (0..=150).map(|step| f64::from(step) / 50.0) {
                let sampled = distance(time);
                assert!(clash.map_or(RANGE, |clash| clash.closest) <= sampled + ERROR, "{parts:?} at {time}");
                let has_failed = clash.and_then(|clash| clash.first_time).is_some_and(|first| first <= time);
                assert!(has_failed || sampled > required - ERROR, "{parts:?} at {time}");
            }
            counts[clash.map_or(0, |clash| 1 + usize::from(clash.intersecting))] += 1;
            let Some(clash) = clash else { continue };
            assert!((distance(clash.time) - clash.closest).abs() < ERROR, "{clash:?}");
            if let Some(first) = clash.first_time {
                assert!(distance(first) < required + ERROR && (first == 0.0 || distance(first) > required - ERROR));
            }
        }
    }
    assert!(counts.iter().all(|&count| count >= 5), "{counts:?}");
}

/// A thin blade on a hinge about z, and a pin at a quarter turn that it cuts by 0.001.
fn blade_and_pin() -> Assembly {
    let hinge = Joint::new("hinge", JointKind::Revolute, Vec3::Z);
    let mechanism = Mechanism::new(vec![Link { joint: Some(0), ..Link::default() }], vec![hinge]).unwrap();
    let pin = AssemblyPart::new("pin", block([-0.002, 0.9, -0.1], [0.002, 0.904, 0.001]), Pose::IDENTITY);
    let blade = AssemblyPart::new("blade", block([0.0, -0.002, 0.0], [1.0, 0.002, 0.05]), Pose::IDENTITY);
    Assembly::new(vec![pin, blade.on_link(0)], mechanism).unwrap()
}

#[test]
fn a_hinge_that_goes_to_and_fro_fails_when_it_first_gets_there_from_either_side() {
    let assembly = blade_and_pin();
    let first_time = |turns: &[f64]| {
        let times = (0..turns.len()).map(|row| row as f64).collect();
        let angles = turns.iter().map(|turns| turns * TAU).collect();
        let motion = JointMotion::new(assembly.mechanism(), times, [(0, angles)]).unwrap();
        let clashes = assembly.clashes(&motion, &ClashOptions::default(), GO_ON).unwrap();
        clashes.first().map(|clash| (clash.first_time.unwrap() * 100.0).round() / 100.0)
    };
    assert_eq!(first_time(&[0.0, 0.2, -0.1, 0.3, 0.0]), Some(2.87));
    assert_eq!(first_time(&[0.0, 0.2, -0.8, 5.0]), Some(1.95));
    assert_eq!(first_time(&[0.0, -1.5, 1000.0]), Some(0.5));
    // Across the end of the recorder's range, and not back the long way past the pin.
    assert_eq!(first_time(&[0.4, 0.45, -0.5, -0.45]), None);
}

#[test]
fn a_long_step_within_a_joints_limits_is_no_wrap() {
    let joint = Joint { limits: Some([-2.5, 2.5]), ..Joint::new("hinge", JointKind::Revolute, Vec3::Z) };
    let mechanism = Mechanism::new(vec![Link { joint: Some(0), ..Link::default() }], vec![joint]).unwrap();
    let motion = JointMotion::new(&mechanism, vec![0.0, 1.0, 2.0, 3.0], [(0, vec![2.3, 2.4, -2.4, -2.3])]).unwrap();
    assert_eq!(motion.values_at(1.5), [0.0]);
}

#[test]
fn an_open_sheet_buries_nothing_and_two_copies_keep_no_distance() {
    let sheet: Mesh = shapes::sheet(2, 2, |x, y| Vec3::new(x.into(), y.into(), 0.0) * 100.0).unwrap();
    let cube = block([50.0, 50.0, -1.1], [51.0, 51.0, -0.1]);
    let meshes = [PreparedMesh::new(&sheet).unwrap(), cube.clone(), cube];
    let parts = meshes.map(|mesh| AssemblyPart::new("", mesh, Pose::IDENTITY));
    let assembly = Assembly::new(parts.into(), Mechanism::default()).unwrap();
    let options = ClashOptions { range: Some(1.0), require: Some(-5.0), ..ClashOptions::default() };
    let clashes = assembly.clashes(&JointMotion::rest(assembly.mechanism()), &options, GO_ON).unwrap();
    let found: Vec<_> = clashes.iter().map(|clash| (clash.parts, clash.intersecting, clash.is_clear)).collect();
    assert_eq!(found, [([1, 2], true, false), ([0, 1], false, true), ([0, 2], false, true)]);
}

#[test]
fn threads_do_not_change_the_result() {
    let (assembly, motion) = random_assembly(&mut Random::new(3), 5);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assembly.clashes(&motion, &ClashOptions::default(), GO_ON).unwrap())
    });
    assert!(one == three && !one.is_empty());
}

/// Much of the paddle is equally deep at some moment, so only a proof for both walls at once ends this search soon.
#[test]
fn a_paddle_that_swings_through_a_plate_is_as_deep_as_half_the_plate() {
    let hinge = Joint::new("hinge", JointKind::Revolute, Vec3::Z);
    let mechanism = Mechanism::new(vec![Link { joint: Some(0), ..Link::default() }], vec![hinge]).unwrap();
    let plate = AssemblyPart::new("plate", block([-0.2, 1.0, -2.0], [0.2, 5.0, 2.0]), Pose::IDENTITY);
    let paddle = AssemblyPart::new("paddle", block([2.0, -0.05, -1.0], [4.0, 0.05, 1.0]), Pose::IDENTITY).on_link(0);
    let assembly = Assembly::new(vec![plate, paddle], mechanism).unwrap();
    let motion = JointMotion::new(assembly.mechanism(), vec![0.0, 1.0], [(0, vec![0.0, 2.9])]).unwrap();
    let clashes = assembly.clashes(&motion, &ClashOptions::default(), GO_ON).unwrap();
    assert!((clashes[0].closest + 0.2).abs() < 1e-4, "{clashes:?}");
}
