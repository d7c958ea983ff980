//! What two parts tell about each other: which way open shells face, the direction between them, and the front.

use crate::geom::{Pose, Vec3};
use crate::index::Nearest;
use crate::motion::Trajectory;
use crate::query::PreparedMesh;
use crate::random::Random;

const SAMPLES: usize = 256;

/// A point of one part in the other's coordinates, and the other's point nearest to it.
pub(crate) struct SurfaceSample {
    point: Vec3,
    nearest: Nearest,
}

/// Finds the nearest points of `to` from points spread evenly over `from`, which takes these poses in turn.
fn sample(from: &PreparedMesh, to: &PreparedMesh, poses: &[Pose]) -> Vec<SurfaceSample> {
    let mut random = Random::new(1);
    let mesh = from.mesh();
    let mut samples = Vec::with_capacity(SAMPLES);
    // A few thousand faces stand for a large mesh as well as all of them.
    let faces = || (0..mesh.faces().len()).step_by((mesh.faces().len() / 4096) | 1).map(|face| mesh.triangle(face));
    let share = faces().map(|triangle| triangle.area_normal().length()).sum::<f64>() / SAMPLES as f64;
    let mut owed = share / 2.0;
    for triangle in faces() {
        owed += triangle.area_normal().length();
        while owed > share && samples.len() < SAMPLES {
            owed -= share;
            let [a, b, c] = triangle.0;
            let point = a.lerp(b.lerp(c, random.between(0.0, 1.0)), random.between(0.0, 1.0).sqrt());
            let point = poses[random.below(poses.len())].apply(point);
            samples.extend(to.bvh.nearest(point, f64::INFINITY).map(|nearest| SurfaceSample { point, nearest }));
        }
    }
    samples
}

/// Turns the open shells of `part` that have three quarters of the other part behind their nearest face. SignedDistance
/// volume cannot tell an inside-out scan from a valley.
fn face_the_other(part: &mut PreparedMesh, samples: &[SurfaceSample]) {
    let mut votes = vec![[0; 2]; part.shells.len()];
    for SurfaceSample { point, nearest } in samples {
        let ahead = part.normal(nearest.face).dot(*point - nearest.point);
        // A point beside a border or an edge says nothing about front and back.
        if ahead.abs() > 0.7 * nearest.distance {
            votes[part.shell_of_face[nearest.face as usize] as usize][usize::from(ahead < 0.0)] += 1;
        }
    }
    let behind = |[ahead, behind]: [usize; 2]| behind > 0 && behind >= 3 * ahead;
    let open = || part.shells.iter().zip(&votes).filter(|(shell, _)| !shell.closed);
    let all = open().fold([0; 2], |sum, (_, votes)| [sum[0] + votes[0], sum[1] + votes[1]]);
    let area = part.area();
    // A small shell may lie wholly in the other part, so it goes with the rest.
    let speaks = |shell_area: f64, votes: [usize; 2]| shell_area > 0.05 * area && votes[0] + votes[1] >= 6;
    let shells = part.shells.iter().zip(&votes);
    let turn = shells.map(|(shell, &own)| !shell.closed && behind(if speaks(shell.area, own) { own } else { all }));
    part.turn_shells(&turn.collect::<Vec<_>>());
}

/// Makes open shells face the other part, finds which parts are terrains, and returns the direction.
pub(crate) fn face_each_other(
    fixed: &mut PreparedMesh,
    moving: &mut PreparedMesh,
    is_ground: bool,
    trajectory: &Trajectory,
    given: Option<Vec3>,
) -> Vec3 {
    let poses: Vec<Pose> = trajectory.spread(8).into_iter().map(|parameter| trajectory.pose(parameter)).collect();
    let back: Vec<Pose> = poses.iter().map(|pose| pose.inverse()).collect();
    let needs_samples = |part: &PreparedMesh| !part.closed || given.is_none();
    let (at_fixed, at_moving) = rayon::join(
        || if needs_samples(fixed) { sample(moving, fixed, &poses) } else { Vec::new() },
        || if needs_samples(moving) { sample(fixed, moving, &back) } else { Vec::new() },
    );
    let upright = fixed.without_overhang(Vec3::Z);
    // Asked to look up from a mesh without overhang, the user takes it for ground, and what is under it has sunk in.
    if is_ground || (upright.is_some() && given.is_some_and(|direction| direction.z > 0.5)) {
        fixed.turn_shells(&vec![upright == Some(-Vec3::Z); fixed.shells.len()]);
        fixed.terrain = Some(Vec3::Z);
    } else {
        face_the_other(fixed, &at_fixed);
        fixed.terrain = upright.and_then(|_| fixed.without_overhang(Vec3::Z));
    }
    face_the_other(moving, &at_moving);
    moving.terrain = moving.without_overhang(Vec3::Z);

    let direction = given.unwrap_or_else(|| find_direction(fixed, moving, is_ground, poses[0], &at_fixed, &at_moving));
    fixed.terrain = fixed.terrain.or_else(|| fixed.without_overhang(direction));
    moving.terrain = moving.terrain.or_else(|| moving.without_overhang(back[0].rotation.apply(direction)));
    direction
}

fn find_direction(
    fixed: &PreparedMesh,
    moving: &PreparedMesh,
    is_ground: bool,
    pose: Pose,
    at_fixed: &[SurfaceSample],
    at_moving: &[SurfaceSample],
) -> Vec3 {
    if let Some(front) = fixed.terrain.filter(|_| is_ground || moving.terrain.is_none()) {
        return front;
    }
    // An open scan looks the way that its opening does not.
    let outlook = |part: &PreparedMesh| {
        let net = if part.closed { Vec3::ZERO } else { part.mesh().triangles().map(|face| face.area_normal()).sum() };
        net.normalized().filter(|_| net.length() > 0.15 * part.area()).unwrap_or_default()
    };
    let outlooks = outlook(fixed) - pose.rotation.apply(outlook(moving));

    // Otherwise the nearest quarter of the samples say how each part lies from the other.
    let from = |part: &PreparedMesh, SurfaceSample { point, nearest }: &SurfaceSample| {
        let normal = part.normal(nearest.face);
        let away = (*point - nearest.point).normalized().filter(|away| away.dot(normal) > 0.0);
        (nearest.distance, away.unwrap_or(normal))
    };
    let to_fixed =
        at_moving.iter().map(|sample| from(moving, sample)).map(|(far, way)| (far, -pose.rotation.apply(way)));
    let mut ways: Vec<_> = at_fixed.iter().map(|sample| from(fixed, sample)).chain(to_fixed).collect();
    ways.sort_by(|a, b| a.0.total_cmp(&b.0));
    ways.truncate(SAMPLES / 2);
    let mean = ways.iter().map(|way| way.1).sum::<Vec3>() / ways.len() as f64;
    // Around a peg in its hole they cancel, and the nearest alone decides.
    let by_samples = if mean.length() > 0.3 { mean } else { ways.first().map_or(Vec3::Z, |way| way.1) };
    match outlooks.normalized() {
        Some(direction)
            if outlooks.length() > 0.9 && !(mean.length() > 0.5 && direction.dot(mean) < 0.5 * mean.length()) =>
        {
            snapped(direction, 2.0)
        }
        _ => snapped(by_samples.normalized().unwrap_or(Vec3::Z), 12.0),
    }
}

/// The axis that is within `degrees` of a unit vector, or else that vector.
fn snapped(vector: Vec3, degrees: f64) -> Vec3 {
    let axis = vector.abs().max_axis();
    let mut along = Vec3::ZERO;
    along[axis] = vector[axis].signum();
    if vector.dot(along) > degrees.to_radians().cos() { along } else { vector }
}

/// The front of an arch: away from the widest sector in which its working surface has nothing. A part that is no
/// arch gets the axis of its frame's rows.
pub(crate) fn find_forward(part: &PreparedMesh, [across, along, direction]: [Vec3; 3]) -> Vec3 {
    let mesh = part.mesh();
    let faces = (0..mesh.faces().len()).step_by((mesh.faces().len() / 4096) | 1).map(|face| mesh.triangle(face));
    let mut points: Vec<Vec3> = faces.map(|face| face.centroid() - part.bvh.origin()).collect();
    // The higher half leaves out a palate or a cast's base.
    points.sort_by(|a, b| b.dot(direction).total_cmp(&a.dot(direction)));
    points.truncate(points.len().div_ceil(2));
    let center = points.iter().copied().sum::<Vec3>() / points.len() as f64;
    let mut angles: Vec<f64> =
        points.iter().map(|&point| (point - center).dot(along).atan2((point - center).dot(across))).collect();
    angles.sort_by(f64::total_cmp);
    // Sectors that hold one point in two hundred count as empty, so that stray faces do not close the arch.
    let count = angles.len();
    let stray = angles.len() / 200 + 1;
    let sector = |i: usize| {
        (
            angles[i],
            angles[(i + stray) % count] - angles[i] + if i + stray >= count { std::f64::consts::TAU } else { 0.0 },
        )
    };
    match (0..count).map(sector).max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((start, width)) if count >= 200 && width > 40f64.to_radians() => {
            let (sin, cos) = (start + width / 2.0).sin_cos();
            let front = snapped(Vec3::new(-cos, -sin, 0.0), 15.0);
            across * front.x + along * front.y
        }
        _ => along,
    }
}
