//! Which way the shells of an open part face, and whether it is a terrain: what the other part tells about that.

use super::surface_samples::{SurfaceSample, sample};
use crate::geom::{Pose, Vec3};
use crate::query::PreparedMesh;

/// An open surface has an outlook if its net normal is at least this share of its area.
const OUTLOOK: f64 = 0.15;
/// A surface faces a way while the cosine between that and its outlook is above this.
const FACING: f64 = 0.3;
/// A sample tells front from back if the cosine to the normal is above this. Beside a border it does not.
const TELLING: f64 = 0.7;
/// A shell is inside out if so many times more of an open part, or of a closed one, is behind it than before it.
const ODDS: [usize; 2] = [3, 12];
/// A shell with less than this share of the area, or fewer votes, may lie wholly in the other part. It goes with the rest.
const MINOR: f64 = 0.05;
const QUORUM: usize = 6;
/// A surface is cupped, like a scan that is inside out, if its signed volume is below this times its area to the 3/2.
const CUPPED: f64 = -0.01;

/// The way that an open part looks, which is the way that its opening does not.
pub(super) fn outlook(part: &PreparedMesh) -> Option<Vec3> {
    let net: Vec3 = part.mesh().triangles().take_while(|_| !part.closed).map(|face| face.area_normal()).sum();
    net.normalized().filter(|_| net.length() > OUTLOOK * part.area())
}

/// Mends open parts that are inside out, and finds which are terrains. The samples lie before the fixed part and the
/// moving one, which starts at `pose`. `given` is the direction from the one to the other, if the user has said.
pub(super) fn face_each_other(
    [fixed, moving]: [&mut PreparedMesh; 2],
    samples: [&[SurfaceSample]; 2],
    pose: Pose,
    is_ground: bool,
    given: Option<Vec3>,
) {
    let upright = fixed.without_overhang(Vec3::Z);
    // Asked to look up from a mesh without overhang, the user takes it for ground, and what is under it has sunk in.
    let is_ground = is_ground || (upright.is_some() && given.is_some_and(|direction| direction.z > 0.5));
    if is_ground {
        fixed.turn_shells(&vec![upright == Some(-Vec3::Z); fixed.shells.len()]);
    }
    // Two surfaces that look at each other stay so however deep they sink, unless their shapes say that both are wrong.
    let outlooks = [outlook(fixed), outlook(moving).map(|way| pose.rotation.apply(way))];
    let are_cupped = given.is_none() && !is_ground && is_cupped(fixed) && is_cupped(moving);
    let [from_fixed, from_moving] = outlooks.map(|way| way.filter(|_| !are_cupped));
    let toward_fixed = given.or(from_fixed).map(|way| -pose.rotation.inverse().apply(way));
    let others_closed = [moving.closed, fixed.closed];
    face_the_other(moving, samples[1], others_closed[1], toward_fixed);
    moving.terrain = moving.without_overhang(Vec3::Z);
    if is_ground {
        fixed.terrain = Some(Vec3::Z);
    } else {
        face_the_other(fixed, samples[0], others_closed[0], given.or(from_moving.map(|way| -way)));
        fixed.terrain = upright.and_then(|_| fixed.without_overhang(Vec3::Z));
    }
}

/// The same for two parts of an assembly that meet at `pose`. Neither is a terrain, so what is far behind them is free.
pub(crate) fn face_open_parts([fixed, moving]: [&mut PreparedMesh; 2], pose: Pose) {
    let samples = [sample(moving, fixed, &[pose]), sample(fixed, moving, &[pose.inverse()])];
    face_each_other([fixed, moving], [&samples[0], &samples[1]], pose, false, None);
    fixed.terrain = None;
    moving.terrain = None;
}

/// Makes a terrain of an open part that has no overhang along `direction` or along its own outlook.
pub(super) fn settle_terrain(part: &mut PreparedMesh, direction: Vec3) {
    let along_outlook = || part.without_overhang(outlook(part)?);
    part.terrain = part.terrain.or_else(|| part.without_overhang(direction)).or_else(along_outlook);
}

/// Whether an open part wraps around its own front. A height field does not: it may be a valley.
fn is_cupped(part: &PreparedMesh) -> bool {
    outlook(part).is_some_and(|way| part.without_overhang(way).is_none()) && {
        let center = part.centroid();
        let volume = part.mesh().triangles().map(|face| face.area_normal().dot(face.0[0] - center)).sum::<f64>() / 3.0;
        volume < CUPPED * part.area().powf(1.5)
    }
}

/// Turns the open shells of `part` that have the other part behind them, unless they already look `toward` it.
fn face_the_other(part: &mut PreparedMesh, samples: &[SurfaceSample], is_other_closed: bool, toward: Option<Vec3>) {
    let mut votes = vec![[0; 2]; part.shells.len()];
    for SurfaceSample { point, nearest, .. } in samples {
        let ahead = part.normal(nearest.face).dot(*point - nearest.point);
        if ahead.abs() > TELLING * nearest.distance {
            votes[part.shell_of_face[nearest.face as usize] as usize][usize::from(ahead < 0.0)] += 1;
        }
    }
    let is_behind = |[ahead, behind]: [usize; 2]| behind > 0 && behind >= ODDS[usize::from(is_other_closed)] * ahead;
    let open = || (0..votes.len()).filter(|&shell| !part.shells[shell].closed);
    let all = open().fold([0; 2], |sum, shell| [sum[0] + votes[shell][0], sum[1] + votes[shell][1]]);
    if !is_behind(all) && !open().any(|shell| is_behind(votes[shell])) {
        return;
    }
    let mut nets = vec![Vec3::ZERO; part.shells.len()];
    part.mesh()
        .triangles()
        .zip(&*part.shell_of_face)
        .for_each(|(face, &shell)| nets[shell as usize] += face.area_normal());
    let net: Vec3 = open().map(|shell| nets[shell]).sum();
    let is_wrong =
        |votes, net: Vec3| is_behind(votes) && !toward.is_some_and(|way| net.dot(way) > FACING * net.length());
    let area = part.area();
    let mut turn = vec![false; votes.len()];
    for shell in open() {
        let speaks = part.shells[shell].area > MINOR * area && votes[shell][0] + votes[shell][1] >= QUORUM;
        turn[shell] = if speaks { is_wrong(votes[shell], nets[shell]) } else { is_wrong(all, net) };
    }
    part.turn_shells(&turn);
}
