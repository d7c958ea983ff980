//! A vertex or a face that is too near another part, and how far it has to go to get clear.

use crate::geom::{Triangle, Vec3};
use crate::query::self_intersection::faces_crossing;
use crate::query::{MeshPair, PreparedMesh};

/// The first guess at a length takes a move to gain at least this much distance for each unit.
const GRAZING: f64 = 0.3;
/// A corner goes at most this many times as far again as its face would have to go as a whole.
const MAX_LEAD: f64 = 2.0;
/// Lengths are found to this share of themselves.
const PRECISION: f64 = 0.01;

/// The part that a place is too near to, and when.
#[derive(Clone, Copy)]
pub(super) struct Witness<'a> {
    pub obstacle: MeshPair<'a>,
    pub parameter: f64,
    /// The distance to reach.
    pub clearance: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    /// A vertex, measured at this point, is too near or inside.
    Vertex(Vec3, Witness<'a>),
    /// A face, measured as this triangle, passes through the other part's surface.
    Crossing(Triangle, Witness<'a>),
    /// A face, measured as the first triangle, is nearer to the second than this distance.
    Near(Triangle, Triangle, f64),
    /// A face has only to go its shortfall.
    Face,
}

/// A vertex or a face that has to move.
#[derive(Clone, Copy)]
pub(super) struct Violation<'a> {
    /// A face's corners, or a vertex three times.
    pub corners: [usize; 3],
    /// How far it has to go at least.
    pub shortfall: f64,
    /// The unit vector along which it gets clear soonest.
    pub away: Vec3,
    pub kind: Kind<'a>,
}

impl Violation<'_> {
    /// Whether it is inside the other part, or passes through its surface.
    pub fn intersects(&self) -> bool {
        match self.kind {
            Kind::Vertex(_, witness) => self.shortfall > witness.clearance,
            Kind::Crossing(..) => true,
            Kind::Near(..) | Kind::Face => false,
        }
    }

    /// Whether it is clear once its corners have gone so far along `direction`.
    fn is_clear(&self, direction: Vec3, lengths: [f64; 3]) -> bool {
        let moved =
            |face: Triangle, less: f64| Triangle([0, 1, 2].map(|k| face.0[k] + direction * (lengths[k] - less)));
        match self.kind {
            Kind::Vertex(point, witness) => witness.spare(point + direction * lengths[0]) >= 0.0,
            Kind::Crossing(face, Witness { obstacle, parameter, clearance }) => {
                let back = obstacle.trajectory.pose(parameter).inverse();
                let face = Triangle(moved(face, clearance).0.map(|corner| back.apply(corner)));
                let mut crosses = false;
                faces_crossing(&obstacle.moving.bvh, &face, obstacle.tolerance / 2.0, |_| crosses = true);
                !crosses && signed_distance(obstacle.moving, face.centroid()) > -obstacle.tolerance
            }
            Kind::Near(face, other, clearance) => {
                let [near, far] = moved(face, 0.0).closest_points(&other);
                near.distance(far) >= clearance
            }
            Kind::Face => lengths.iter().all(|length| length * self.away.dot(direction) >= self.shortfall),
        }
    }

    /// How far it has to go along `direction`; `None` if `limit` is not enough.
    pub fn length_along(&self, direction: Vec3, limit: f64) -> Option<f64> {
        let guess = self.shortfall / self.away.dot(direction).max(GRAZING);
        if let Kind::Vertex(point, witness) = self.kind
            && guess <= limit
            && witness.spare(point + direction * guess).abs() <= PRECISION * self.shortfall
        {
            return Some(guess);
        }
        // A crossing is tested as if it had gone less by the clearance, so it must go at least that far.
        let start = if let Kind::Crossing(_, witness) = self.kind { witness.clearance } else { 0.0 };
        let is_clear = |length: f64| self.is_clear(direction, [start + length; 3]);
        least_length(guess - start, limit - start, is_clear).map(|length| start + length)
    }

    /// How far each corner has to go, where `length` would do for all and they have `gone` so far already.
    ///
    /// Those that lag go first, as water fills a basin. An edge of the obstacle then widens a hollow, and digs no
    /// trench along its foot.
    pub fn corner_lengths(&self, direction: Vec3, length: f64, gone: [f64; 3]) -> [f64; 3] {
        let last = gone[0].min(gone[1]).min(gone[2]);
        let leads = gone.map(|gone| (gone - last).min(MAX_LEAD * length));
        let greatest = leads[0].max(leads[1]).max(leads[2]);
        let filled = |more: f64| leads.map(|lead| (length + more - lead).max(0.0));
        let is_clear = |more: f64| self.is_clear(direction, filled(more));
        let more = (greatest > 0.0).then(|| least_length(length / 4.0, greatest + PRECISION * length, is_clear));
        more.flatten().map_or([length; 3], filled)
    }
}

impl Witness<'_> {
    /// How much farther than the clearance a point is from the obstacle.
    fn spare(&self, point: Vec3) -> f64 {
        let back = self.obstacle.trajectory.pose(self.parameter).inverse();
        signed_distance(self.obstacle.moving, back.apply(point)) - self.clearance
    }
}

fn signed_distance(part: &PreparedMesh, point: Vec3) -> f64 {
    let part = part.exposed();
    part.bvh.nearest(point, f64::INFINITY).map_or(f64::INFINITY, |nearest| {
        if part.enclosure(point, Some(&nearest)) > 0.5 { -nearest.distance } else { nearest.distance }
    })
}

/// The least length that is clear, by doubling from `guess` and then bisection.
fn least_length(guess: f64, limit: f64, is_clear: impl Fn(f64) -> bool) -> Option<f64> {
    if guess.min(limit) <= 0.0 {
        return None;
    }
    let mut short = 0.0;
    let mut enough = guess.min(limit);
    while !is_clear(enough) {
        if enough >= limit {
            return None;
        }
        short = enough;
        enough = limit.min(2.0 * enough);
    }
    while enough - short > PRECISION * enough && enough > PRECISION * guess {
        let middle = short.midpoint(enough);
        *if is_clear(middle) { &mut enough } else { &mut short } = middle;
    }
    Some(enough)
}
