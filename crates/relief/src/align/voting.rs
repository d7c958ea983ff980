//! Likely poses from point pair features (Drost, Ulrich, Navab and Ilic, 2010).
//!
//! 1. Describe each pair of the source's keypoints by what no rigid motion changes: their distance, how far the second
//!    rises from the first one's plane, and the second one's normal as the first sees it. File the pairs by that.
//! 2. Take some keypoints of the target as references. Each pair that one is in looks up the like pairs of the source.
//!    Each of those votes for a keypoint of the source, and for the turn about the normal that lays it there.
//! 3. A reference's most voted choice is a pose. Merge the poses that are alike, and add their votes.
//!
//! Normals may point to either side, as those of a cloud do. The feature keeps its handedness all the same, so the
//! left side of a jaw gets few votes on the right.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::keypoints::Keypoint;
use crate::geom::{Pose, Rotation, Vec3};
use crate::index::PointTree;
use crate::random::Random;

/// Pairs are at most this many pitches apart. Longer ones reach out of a small overlap.
const DISTANCES: usize = 14;
/// The steps of the sine of a pair's rise.
const RISES: usize = 5;
/// A normal falls in one of three faces of a cube, each cut into this many by this many cells. An odd number puts the
/// square normals of a machined part in the middle of theirs.
const CELLS: usize = 3;
const FEATURES: usize = DISTANCES * RISES * 3 * CELLS * CELLS;
/// A feature keeps at most this many pairs. Common ones, as on a plane, say little and would drown out the rest.
const MOST_PAIRS: usize = 48;
/// The steps of a turn that votes are counted in.
const TURNS: usize = 32;
/// Only so many of the most voted poses are merged.
const MOST_POSES: usize = 3000;

/// A pose that takes the source to the target, and how much speaks for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub pose: Pose,
    pub votes: f64,
}

/// A pair as its first keypoint sees it.
#[derive(Clone, Copy)]
struct PointPair {
    feature: usize,
    /// Whether the first normal was turned over, so that the second keypoint lies above its plane.
    is_flipped: bool,
    /// The way to the second about that normal, in 256ths of a turn.
    bearing: u8,
}

/// A pair of the source, under its feature.
#[derive(Clone, Copy)]
struct Filed {
    /// Twice its first keypoint, and one more if that was flipped.
    first: u32,
    bearing: u8,
}

/// Keypoints, and the search for those that pair with one.
struct Pairing<'a> {
    keypoints: &'a [Keypoint],
    tree: PointTree,
    pitch: f64,
}

impl<'a> Pairing<'a> {
    fn new(keypoints: &'a [Keypoint], pitch: f64) -> Self {
        let points: Vec<Vec3> = keypoints.iter().map(|keypoint| keypoint.point).collect();
        Self { keypoints, tree: PointTree::new(&points), pitch }
    }

    #[inline]
    fn each_pair(&self, first: &Keypoint, mut visit: impl FnMut(PointPair)) {
        let [across, along] = first.normal.tangents();
        let local = |v: Vec3| Vec3::new(v.dot(across), v.dot(along), v.dot(first.normal));
        let per_pitch = 1.0 / self.pitch;
        self.tree.within(first.point, DISTANCES as f64 * self.pitch, |slot, way| {
            let normal = self.keypoints[self.tree.order()[slot] as usize].normal;
            describe(local(way * per_pitch), local(normal)).into_iter().for_each(&mut visit);
        });
    }
}

/// The second keypoint's place and normal are in the first one's frame, and in pitches.
#[inline]
fn describe(place: Vec3, normal: Vec3) -> Option<PointPair> {
    let is_flipped = place.z.is_sign_negative();
    let flip = 1f64.copysign(place.z);
    let level = (place.x * place.x + place.y * place.y).sqrt();
    if level < 0.5 {
        return None;
    }
    let per_level = 1.0 / level;
    let cos = place.x * per_level;
    let sin = flip * place.y * per_level;
    let seen =
        Vec3::new(normal.x * cos + flip * normal.y * sin, flip * normal.y * cos - normal.x * sin, flip * normal.z);
    let seen = [seen.x, seen.y, seen.z, seen.x, seen.y];
    let face = usize::from(seen[1].abs() > seen[0].abs());
    let face = select_unpredictable(seen[2].abs() > seen[face].abs(), 2, face);
    let step = |value: f64, steps: usize| usize::from(value as u8).min(steps - 1);
    let per_face = 0.5 * CELLS as f64 / seen[face];
    let cell = |axis: usize| step(0.5 * CELLS as f64 + seen[axis] * per_face, CELLS);
    let distance = place.length();
    let position = step(distance, DISTANCES) * RISES + step(RISES as f64 * place.z.abs() / distance, RISES);
    Some(PointPair {
        feature: ((position * 3 + face) * CELLS + cell(face + 1)) * CELLS + cell(face + 2),
        is_flipped,
        bearing: bearing(cos, sin),
    })
}

/// The angle of a unit vector in 256ths of a turn, from the arcsine's series.
#[inline]
fn bearing(cos: f64, sin: f64) -> u8 {
    let lesser = cos.abs().min(sin.abs());
    let within_eighth = (lesser * (40.5 + 9.4 * lesser * lesser)) as u8;
    let within_quarter = select_unpredictable(sin.abs() < cos.abs(), within_eighth, 63 - within_eighth);
    let within_half = select_unpredictable(cos < 0.0, 127 - within_quarter, within_quarter);
    select_unpredictable(sin < 0.0, 255 - within_half, within_half)
}

/// The poses that about `references` of the target's keypoints vote for, the most voted first. The keypoints come in
/// random order, and `are_alike` tells which poses to merge.
pub(super) fn vote(
    [source, target]: [&[Keypoint]; 2],
    pitch: f64,
    references: usize,
    are_alike: impl Fn(Pose, Pose) -> bool,
) -> Vec<Candidate> {
    let table = file_pairs(&Pairing::new(source, pitch));
    let pairing = Pairing::new(target, pitch);
    let ballot = || vec![[0; TURNS]; 2 * source.len()];
    let elect = |ballot: &mut Vec<[u16; TURNS]>, reference: &Keypoint| {
        ballot.fill([0; TURNS]);
        pairing.each_pair(reference, |pair| {
            // If the reference was flipped, so is the source's keypoint, and the turn goes the other way.
            let reverse = if pair.is_flipped { u8::MAX } else { 0 };
            for filed in &table[pair.feature] {
                let turn = pair.bearing.wrapping_sub(filed.bearing) ^ reverse;
                let votes = &mut ballot[filed.first as usize ^ usize::from(pair.is_flipped)];
                votes[usize::from(turn) * TURNS / 256] = votes[usize::from(turn) * TURNS / 256].saturating_add(1);
            }
        });
        winner(ballot, source, reference)
    };
    let references = target[..references.min(target.len())].par_iter().with_min_len(16);
    let mut poses: Vec<Candidate> = references.map_init(ballot, elect).flatten_iter().collect();
    poses.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    let mut merged: Vec<Candidate> = Vec::new();
    for candidate in poses.into_iter().take(MOST_POSES) {
        match merged.iter_mut().find(|other| are_alike(other.pose, candidate.pose)) {
            Some(other) => other.votes += candidate.votes,
            None => merged.push(candidate),
        }
    }
    merged.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    merged
}

/// For each feature a fair sample of its pairs, by reservoir sampling.
fn file_pairs(source: &Pairing) -> Vec<Vec<Filed>> {
    let mut table = vec![Vec::new(); FEATURES];
    let mut seen = vec![0; FEATURES];
    let mut random = Random::new(1);
    for (keypoint, index) in source.keypoints.iter().zip(0..) {
        source.each_pair(keypoint, |pair| {
            let filed = Filed { first: 2 * index + u32::from(pair.is_flipped), bearing: pair.bearing };
            let kept = &mut table[pair.feature];
            seen[pair.feature] += 1;
            if kept.len() < MOST_PAIRS {
                kept.push(filed);
            } else if let Some(place) = kept.get_mut(random.below(seen[pair.feature])) {
                *place = filed;
            }
        });
    }
    table
}

/// The choice with the most votes in two neighbouring steps of the turn, as a pose.
fn winner(ballot: &[[u16; TURNS]], source: &[Keypoint], reference: &Keypoint) -> Option<Candidate> {
    let with_next = |votes: &[u16; TURNS], turn: usize| votes[turn].saturating_add(votes[(turn + 1) % TURNS]);
    let most = |votes: &[u16; TURNS]| (0..TURNS).fold(0, |most, turn| with_next(votes, turn).max(most));
    let mut first = 0;
    let mut count = 0;
    for (nth, votes) in ballot.iter().enumerate() {
        // Two steps can only win if one has more than half, which is quicker to see.
        if votes.iter().fold(false, |any, &own| any | (own > count / 2)) && most(votes) > count {
            first = nth;
            count = most(votes);
        }
    }
    let turn = (0..TURNS).find(|&turn| count > 0 && with_next(&ballot[first], turn) == count)?;
    let later_share = f64::from(ballot[first][(turn + 1) % TURNS]) / f64::from(count);
    let degrees = (turn as f64 + 0.5 + later_share) * 360.0 / TURNS as f64;

    let into_frame = |normal: Vec3| Rotation::from_rows([normal.tangents()[0], normal.tangents()[1], normal]);
    let keypoint = source[first / 2];
    let flip = Rotation::about(Vec3::X, if first % 2 == 1 { 180.0 } else { 0.0 });
    let rotation = into_frame(reference.normal)?.inverse()
        * Rotation::about(Vec3::Z, degrees)
        * flip
        * into_frame(keypoint.normal)?;
    Some(Candidate { pose: Pose::new(rotation, reference.point - rotation.apply(keypoint.point)), votes: count.into() })
}
