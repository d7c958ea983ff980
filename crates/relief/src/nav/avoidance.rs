//! Giving way: velocity obstacles as half-planes, after ORCA (van den Berg, Guy, Lin and Manocha, 2011), but by rank.
//!
//! In ORCA two share the effort, and at a door both wait for ever. Here whoever has farther to go makes all of it, and
//! backs away if need be. One that is pushed borrows the pusher's rank, so that those behind it make room too
//! (priority inheritance).
//!
//! 1. Each of the nearest who outrank it forbids a half-plane of velocities.
//! 2. It takes the allowed velocity nearest to the one that it wants, by incremental linear programming. If there is
//!    none, the farther neighbours are ignored.

use super::funnel::cross;
use crate::geom::Vec3;

/// How many neighbours one gives way to.
pub(super) const NEIGHBOURS: usize = 6;
/// It steers round someone whom it would meet within this many seconds. Longer, and it shies from a crowd afar.
const HORIZON: f64 = 1.0;
/// It closes up on someone who goes its way in this many seconds.
const HEADWAY: f64 = 0.2;
/// Two go the same way if the cosine between their velocities is above this.
const SAME_WAY: f64 = 0.5;
/// Within this share of their radii two touch, and it steers round another as if that were so much larger.
const TOUCH: f64 = 0.1;
/// One pushes another if it moves toward it at more than this share of its speed.
const PUSHING: f64 = 0.3;
/// One that is pushed steps aside at this share of the pusher's speed, rather than be driven ahead.
const ASIDE: f64 = 0.7;
/// A borrowed rank is this many radii worse than the pusher's, so that it runs out if it goes round in a ring.
const RANK_FEE: f64 = 0.05;

/// What others see of an agent. Vectors have z up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub radius: f64,
    pub height: f64,
    /// The lesser goes first.
    pub rank: f64,
    pub mask: u32,
    pub layers: u32,
}

/// What an agent wants.
pub(super) struct Wish {
    pub velocity: Vec3,
    pub top_speed: f64,
    /// How far it has to go.
    pub remaining: f64,
}

/// The velocities with `normal · velocity ≥ least`.
#[derive(Clone, Copy, Default)]
struct HalfPlane {
    normal: Vec3,
    least: f64,
}

/// The velocity to take among `others`, the nearest first, and the rank that it borrows.
pub(super) fn give_way<'a>(
    own: &Mark,
    wish: &Wish,
    others: impl Iterator<Item = &'a Mark>,
    seconds: f64,
) -> (Vec3, Option<f64>) {
    let mut planes = [HalfPlane::default(); NEIGHBOURS];
    let mut count = 0;
    let mut wanted = wish.velocity;
    let mut lent = None;
    for (plane, other) in planes.iter_mut().zip(others) {
        let toward = (other.feet - own.feet).in_plan();
        let Some(away) = (-toward).normalized() else { break };
        let radii = own.radius + other.radius;
        let gap = (toward.length() - radii).max(0.0);
        let closing = other.velocity.dot(away);
        let speed = other.velocity.length();
        *plane = HalfPlane { normal: away, least: closing - gap / HEADWAY.max(seconds) };
        count += 1;
        if gap <= TOUCH * radii && closing > PUSHING * speed {
            let rank = other.rank + RANK_FEE * own.radius;
            if lent.is_none() && wanted.dot(away) < plane.least {
                let side = if cross(other.velocity, away) > 0.0 { ASIDE } else { -ASIDE };
                wanted = Vec3::Z.cross(other.velocity) * side;
            }
            lent = Some(lent.map_or(rank, |lent: f64| lent.min(rank)));
        } else if speed == 0.0 && wish.remaining < gap + 2.0 * radii {
            // Its goal is where the other stands.
            plane.least = -gap / seconds;
        } else if gap > TOUCH * radii && other.velocity.dot(wish.velocity) <= SAME_WAY * speed * wish.velocity.length()
        {
            *plane = passing(toward, radii * (1.0 + TOUCH), wish.velocity, other.velocity).unwrap_or(*plane);
        }
    }
    (nearest_allowed(wanted, wish.top_speed.max(wish.velocity.length()), &planes[..count]), lent)
}

/// The velocities that pass the other on the nearer side, if `wanted` would meet it soon. Head on, it keeps right.
fn passing(toward: Vec3, radii: f64, wanted: Vec3, theirs: Vec3) -> Option<HalfPlane> {
    let relative = wanted - theirs;
    let nearest = (toward.dot(relative) / relative.length_squared()).clamp(0.0, HORIZON);
    ((toward - relative * nearest).length() < radii).then(|| {
        let side = if cross(toward, relative) > 0.0 { 1.0 } else { -1.0 };
        let tangent = (toward.length_squared() - radii * radii).max(0.0).sqrt();
        let normal = (Vec3::Z.cross(toward) * (side * tangent) - toward * radii) / toward.length_squared();
        HalfPlane { normal, least: normal.dot(theirs) }
    })
}

fn nearest_allowed(wanted: Vec3, top_speed: f64, planes: &[HalfPlane]) -> Vec3 {
    let mut best = wanted * (top_speed / wanted.length()).min(1.0);
    for (nth, plane) in planes.iter().enumerate() {
        if plane.normal.dot(best) >= plane.least {
            continue;
        } else if plane.least >= top_speed {
            return if nth == 0 { plane.normal * top_speed } else { best };
        }
        // The best now lies on this plane's line, within the top speed and the earlier planes.
        let foot = plane.normal * plane.least;
        let along = Vec3::Z.cross(plane.normal);
        let half = (top_speed * top_speed - plane.least * plane.least).max(0.0).sqrt();
        let [mut low, mut high] = [-half, half];
        for earlier in &planes[..nth] {
            let rate = earlier.normal.dot(along);
            let bound = (earlier.least - earlier.normal.dot(foot)) / rate;
            if rate.is_sign_positive() { low = low.max(bound) } else { high = high.min(bound) }
        }
        if low > high {
            return best;
        }
        best = foot + along * along.dot(wanted).clamp(low, high);
    }
    best
}
