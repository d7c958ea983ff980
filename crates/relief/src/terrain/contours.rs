//! Contour lines of a mesh, by marching triangles.
//!
//! 1. Give each vertex the number of the highest level that it reaches. One exactly at a level counts as above it.
//! 2. In each face, for each level that parts its corners, note the two edges that the level crosses.
//! 3. Within each level, chain the faces by those edges.
//! 4. Where a line runs out along a crest that is exactly at its level and comes back, leave that spur out.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::geom::{Mesh, Vec3};
use crate::mesh::weld;

/// A height within this share of the interval is at a level: 0.1 + 0.2 is no higher than 0.3.
const AT_LEVEL: f64 = 1e-9;
/// Beyond these, an interval is taken for a mistake. So many segments take a few gigabytes.
const MOST_LEVELS: f64 = 1e6;
const MOST_SEGMENTS: usize = 100_000_000;
const NONE: u32 = u32::MAX;

/// A line along which the ground has one height. Higher ground lies to its left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contour {
    /// That height.
    pub elevation: f64,
    /// The same in intervals.
    pub step: i64,
    /// Its course in plan. A closed line ends with its first point.
    pub points: Vec<[f64; 2]>,
}

impl Contour {
    /// The line through these points, at a whole number of intervals.
    pub fn new(step: i64, interval: f64, points: Vec<[f64; 2]>) -> Self {
        Self { elevation: level(step, interval), step, points }
    }

    /// Whether it ends where it starts.
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// Whether it is an index line, if every `every`th level is one. With 0, none is.
    pub fn is_index(&self, every: u32) -> bool {
        self.step.checked_rem(every.into()) == Some(0)
    }

    /// Its length in plan.
    pub fn length(&self) -> f64 {
        let step = |pair: &[[f64; 2]]| ((pair[1][0] - pair[0][0]).powi(2) + (pair[1][1] - pair[0][1]).powi(2)).sqrt();
        self.points.windows(2).map(step).sum()
    }
}

/// Why a mesh has no contours at an interval.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ContourError {
    /// The interval is not a length above zero.
    #[error("`interval` must be a length above zero, not {0}")]
    BadInterval(f64),
    /// There would be over a million levels or a hundred million segments.
    #[error("an interval of {0} gives too many lines to hold; give a larger `interval`")]
    TooMany(f64),
}

/// Where a level enters and leaves a face: each an edge, from its end above the level to its end below.
type Passage = [[u32; 2]; 2];

/// The height of a level as it would be written: three steps of 0.1 are 0.3.
fn level(step: i64, interval: f64) -> f64 {
    let height = step as f64 * interval;
    format!("{height:.14e}").parse().unwrap_or(height)
}

/// The lines at whole multiples of `interval`, from the lowest up. Faces must run counter-clockwise from above.
/// A line is closed unless it reaches the mesh's outline, and a plateau exactly at a level gives its edge to lower ground.
pub fn contours(mesh: &Mesh, interval: f64) -> Result<Vec<Contour>, ContourError> {
    if !(interval > 0.0 && interval.is_finite()) {
        return Err(ContourError::BadInterval(interval));
    } else if mesh.faces().is_empty() {
        return Ok(Vec::new());
    }
    let bounds = mesh.bounds();
    let reached = |z: f64| (z / interval + AT_LEVEL).floor();
    let lowest = reached(bounds.min.z);
    let count = reached(bounds.max.z) - lowest;
    if !(count <= MOST_LEVELS && lowest.abs() < 1.0 / f64::EPSILON) {
        return Err(ContourError::TooMany(interval));
    }
    // Each vertex's first twin, and how many levels lie at or below it.
    let welded = weld(mesh.vertices()).into_iter().zip(mesh.vertices());
    let corners: Vec<[u32; 2]> = welded.map(|(first, vertex)| [first, (reached(vertex.z) - lowest) as u32]).collect();
    let corners_of = |face: &[u32; 3]| face.map(|corner| corners[corner as usize]);
    let span = |[a, b, c]: [[u32; 2]; 3]| a[1].min(b[1]).min(c[1])..a[1].max(b[1]).max(c[1]);
    if mesh.faces().iter().map(|face| span(corners_of(face)).len()).sum::<usize>() > MOST_SEGMENTS {
        return Err(ContourError::TooMany(interval));
    }

    let mut levels: Vec<Vec<Passage>> = vec![Vec::new(); count as usize];
    for face in mesh.faces().iter().map(corners_of) {
        for nth in span(face) {
            let [a, b, c] = face.map(|[_, reached]| reached > nth);
            let lone = usize::from(a == c) + 2 * usize::from(a == b);
            let [own, next, last] = [lone, (lone + 1) % 3, (lone + 2) % 3].map(|corner| face[corner][0]);
            let passage = if [a, b, c][lone] { [[own, next], [own, last]] } else { [[last, own], [next, own]] };
            levels[nth as usize].extend((passage[0] != passage[1]).then_some(passage));
        }
    }
    let lines = |(nth, passages): (usize, Vec<Passage>)| {
        let step = lowest as i64 + 1 + nth as i64;
        let elevation = level(step, interval);
        let crossing = |edge: [u32; 2]| crossing(edge.map(|end| mesh.vertices()[end as usize]), elevation, interval);
        let mut lines = Vec::new();
        chain(&passages, |edges| {
            let points = without_spurs(edges.iter().map(|&edge| crossing(edge)));
            lines.extend((points.len() > 1).then_some(Contour { elevation, step, points }));
        });
        lines
    };
    Ok(levels.into_par_iter().enumerate().flat_map_iter(lines).collect())
}

#[inline]
fn crossing([above, below]: [Vec3; 2], elevation: f64, interval: f64) -> [f64; 2] {
    let is_at_level = above.z - elevation <= AT_LEVEL * interval;
    let share = if is_at_level { 0.0 } else { ((above.z - elevation) / (above.z - below.z)).min(1.0) };
    [above.x + (below.x - above.x) * share, above.y + (below.y - above.y) * share]
}

/// Hands each chain of passages to `each`, as the edges that it crosses: the open chains, and then the rings.
fn chain(passages: &[Passage], mut each: impl FnMut(&[[u32; 2]])) {
    // An open-addressing table of the passages, by the edge through which they enter.
    let size = (2 * passages.len()).next_power_of_two().max(2);
    let mut table = vec![NONE; size];
    let find = |table: &[u32], edge @ [above, below]: [u32; 2]| {
        let hash = (u64::from(above) << 32 | u64::from(below)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut slot = (hash >> (64 - size.ilog2())) as usize;
        while table[slot] != NONE && passages[table[slot] as usize][0] != edge {
            slot = (slot + 1) & (size - 1);
        }
        slot
    };
    for (&[entry, _], index) in passages.iter().zip(0..) {
        let slot = find(&table, entry);
        table[slot] = index;
    }
    let following: Vec<u32> = passages.iter().map(|&[_, exit]| table[find(&table, exit)]).collect();
    let mut is_first = vec![true; passages.len()];
    following.iter().filter(|&&next| next != NONE).for_each(|&next| is_first[next as usize] = false);

    let mut is_done = vec![false; passages.len()];
    let mut edges = Vec::new();
    for first in (0..passages.len()).filter(|&index| is_first[index]).chain(0..passages.len()) {
        edges.clear();
        edges.push(passages[first][0]);
        let mut index = first;
        while is_done.get(index) == Some(&false) {
            is_done[index] = true;
            edges.push(passages[index][1]);
            index = following[index] as usize;
        }
        if edges.len() > 1 {
            each(&edges);
        }
    }
}

/// A course without repeated points, and without the stretches that it retraces at once.
fn without_spurs(course: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
    let mut points: Vec<[f64; 2]> = Vec::with_capacity(course.size_hint().0);
    for point in course {
        match points[..] {
            [.., last] if last == point => {}
            [.., before, _] if before == point => _ = points.pop(),
            _ => points.push(point),
        }
    }
    // A ring may have begun on a spur.
    let mirrored = points.iter().zip(points.iter().rev()).take_while(|(ahead, back)| ahead == back).count();
    let spur = mirrored.saturating_sub(1).min(points.len() / 2);
    points.truncate(points.len() - spur);
    points.drain(..spur);
    points
}

/// Joins the lines of neighbouring pieces of one mesh, wherever one ends exactly where another of its level starts.
pub fn join_contours(lines: Vec<Contour>) -> Vec<Contour> {
    let key =
        |line: &Contour, point: Option<&[f64; 2]>| (line.step, point.map(|xy| xy.map(|value| (value + 0.0).to_bits())));
    let mut starting: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_closed()) {
        starting.entry(key(line, line.points.first())).or_default().push(index);
    }
    let follower =
        |line: &Contour| starting.get_mut(&key(line, line.points.last())).filter(|_| !line.is_closed())?.pop();
    let following: Vec<Option<usize>> = lines.iter().map(follower).collect();
    let mut is_first = vec![true; lines.len()];
    following.iter().flatten().for_each(|&next| is_first[next] = false);

    let mut unused: Vec<Option<Contour>> = lines.into_iter().map(Some).collect();
    let mut joined = Vec::new();
    for first in (0..unused.len()).filter(|&index| is_first[index]).chain(0..is_first.len()) {
        let Some(mut line) = unused[first].take() else { continue };
        let rest =
            std::iter::successors(following[first], |&index| following[index]).map_while(|index| unused[index].take());
        line.points = without_spurs(line.points.into_iter().chain(rest.flat_map(|piece| piece.points)));
        joined.extend((line.points.len() > 1).then_some(line));
    }
    joined
}
