//! The way from one pose to the next: an even turn about a fixed direction, while a pivot goes along a line and an arc.
//!
//! In a screw motion (Chasles' theorem) the line lies along the axis, and the arc makes up the rest of the pivot's way.
//! In a straight one there is no arc.

use crate::geom::{Aabb, Pose, Rotation, Turn, Vec3};

/// A turn within about this many radians of a whole one leaves a screw's axis wherever rounding puts it.
const WHOLE_TURN: f64 = 0.01;
/// A turn within this many degrees of a half one could have gone either way round.
const HALF_TURN: f64 = 0.01;
/// A shift of this share of the part's size is rounding.
const NO_SHIFT: f64 = 1e-6;

/// How a part gets from one pose to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
pub enum Between {
    /// It turns about one fixed line and slides along it, as on a hinge or a thread, wherever its file's origin is.
    #[default]
    Screw,
    /// Its origin moves on a straight line, and it turns evenly about that.
    Straight,
}

/// Why two poses do not tell the way between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unknown {
    Direction,
    Axis,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    /// In the part's own coordinates.
    pivot: Vec3,
    /// The pivot's way along the line, and from one end of its arc to the other.
    shift: Vec3,
    chord: Vec3,
    pub axis: Vec3,
    pub radians: f64,
    /// No point of the part turns faster about the axis, in lengths for the whole segment.
    pub swing: f64,
    /// No point of the part goes farther.
    pub length: f64,
}

impl Segment {
    /// Fails only if `strict`, which is when the way between the poses counts.
    pub fn new([from, to]: [Pose; 2], turn: Turn, between: Between, part: Aabb, strict: bool) -> Result<Self, Unknown> {
        let (axis, degrees, hinge) = match turn {
            Turn::About { axis, degrees, hinge } if strict => (axis * degrees.signum(), degrees.abs(), hinge),
            _ => {
                let shortest = to.rotation * from.rotation.inverse();
                if strict && shortest.degrees() > 180.0 - HALF_TURN {
                    return Err(Unknown::Direction);
                }
                (shortest.axis().unwrap_or(Vec3::Z), shortest.degrees(), None)
            }
        };
        let radians = degrees.to_radians();
        let pivot = hinge.unwrap_or_default();
        let way = to.apply(pivot) - from.apply(pivot);
        let mut chord = way - axis * axis.dot(way);
        if hinge.is_some() || between == Between::Straight || radians == 0.0 {
            chord = Vec3::ZERO;
        } else if degrees > 180.0 && (radians / 2.0).sin().abs() < WHOLE_TURN / 2.0 {
            if chord.length() > NO_SHIFT * part.size().length() {
                return Err(Unknown::Axis);
            }
            chord = Vec3::ZERO;
        }
        let mut segment = Self { pivot, shift: way - chord, chord, axis, radians, swing: 0.0, length: 0.0 };
        let swings = part.corners().map(|corner| segment.swing_at(from.rotation.apply(corner - pivot)));
        segment.swing = swings.iter().map(|swing| swing.length()).fold(0.0, f64::max);
        let at_first = swings.iter().map(|&swing| (segment.shift + swing).length()).fold(0.0, f64::max);
        let gained = radians.min(2.0) * segment.drift().min(segment.swing);
        segment.length = (at_first + gained).min(segment.shift.length() + segment.swing);
        Ok(segment)
    }

    /// How far the axis itself moves aside; not at all in a screw.
    fn drift(&self) -> f64 {
        self.axis.cross(self.shift).length()
    }

    /// The velocity about the axis of a point this far from where the pivot starts.
    fn swing_at(&self, offset: Vec3) -> Vec3 {
        let around = self.axis.cross(offset) * self.radians;
        if self.chord == Vec3::ZERO {
            return around;
        }
        let half = self.radians / 2.0;
        around + Rotation::about(self.axis, -half.to_degrees()).apply(self.chord) * (half / half.sin())
    }

    /// Where the pivot has got on its arc. This form stays exact as the turn vanishes and the arc's centre recedes.
    fn arc(&self, share: f64) -> Vec3 {
        if self.chord == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let half = self.radians / 2.0;
        let (sin, cos) = ((share - 1.0) * half).sin_cos();
        (self.chord * cos + self.axis.cross(self.chord) * sin) * ((share * half).sin() / half.sin())
    }

    /// The pose `share` of the way from `from`.
    pub fn pose(&self, from: Pose, share: f64) -> Pose {
        let rotation = Rotation::about(self.axis, (self.radians * share).to_degrees()) * from.rotation;
        Pose::new(rotation, from.apply(self.pivot) + self.shift * share + self.arc(share) - rotation.apply(self.pivot))
    }

    /// How far the part gets from where a straight motion would have it.
    pub fn detour(&self) -> f64 {
        let shares = [0.5, 0.27, 0.73].into_iter();
        shares.map(|share| self.arc(share).distance(self.chord * share)).fold(0.0, f64::max)
    }

    /// Bounds on the speed and the acceleration between the part and what rests, for points within `radius` of
    /// `position` at the middle of `shares`. They hold whichever of the two the points belong to: seen from the part,
    /// Coriolis' term joins in.
    pub fn rates(&self, from: Pose, [first, last]: [f64; 2], position: Vec3, radius: f64) -> [f64; 2] {
        let offset = position - self.shift * first.midpoint(last) - from.apply(self.pivot);
        let drift = self.drift();
        let swing = self.swing_at(offset).length() + self.radians * (radius + drift * (last - first) / 2.0);
        let speed = ((swing + drift).powi(2) + self.axis.dot(self.shift).powi(2)).sqrt();
        [speed, self.radians * (swing + 2.0 * drift)]
    }
}
