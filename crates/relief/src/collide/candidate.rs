//! A volume near a character, with a cached separating plane.
//!
//! The gap to a convex volume is a convex function of the position, so each contact that is worked out gives a
//! separating plane that bounds it from below everywhere. Most later tests of a step end at that one dot product.

use super::body::Body;
use super::narrow_phase::CapsuleContact;
use super::volume::Volume;
use super::world::Source;
use crate::geom::{Aabb, Capsule, Vec3};

/// A contact this many radii deep is of something that reaches the axis, and its normal no longer tells a side.
pub(super) const PIERCED: f64 = 0.999;

/// A volume that the broad phase found near the character, in the stepper's frame.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub bounds: Aabb,
    /// The separating plane: the gap at any feet is at least `apart · feet + offset`.
    pub apart: Vec3,
    offset: f64,
    pub source: Source,
    /// Whether it belongs to a posed obstacle, and whether that is under way.
    pub is_posed: bool,
    pub moves: bool,
    /// A triangle's unit normal, or zero.
    pub normal: Vec3,
    pub volume: Volume,
}

impl Candidate {
    /// `middle` chooses the side of a triangle whose plane is its first separating one.
    #[inline]
    pub fn new(volume: Volume, bounds: Aabb, source: Source, body: &Body, middle: Vec3) -> Self {
        let normal = volume.face_normal();
        let mut apart = Vec3::ZERO;
        let mut offset = f64::NEG_INFINITY;
        if let Volume::Triangle(triangle) = &volume {
            apart = normal * 1f64.copysign(normal.dot(middle - triangle.0[0]));
            let nearer_end = if apart.z < 0.0 { body.height - body.radius } else { body.radius };
            offset = apart.z * nearer_end - apart.dot(triangle.0[0]) - body.radius;
        }
        Self { bounds, apart, offset, source, is_posed: false, moves: false, normal, volume }
    }

    #[inline]
    pub fn contact(&self, capsule: &Capsule) -> CapsuleContact {
        self.volume.contact_with(self.normal, capsule)
    }

    /// The contact of the capsule whose feet are at `feet`, which becomes the separating plane.
    #[inline]
    pub fn measure(&mut self, capsule: &Capsule, feet: Vec3) -> CapsuleContact {
        let contact = self.contact(capsule);
        if contact.gap > -PIERCED * capsule.radius {
            self.apart = contact.normal;
            self.offset = contact.gap - contact.normal.dot(feet);
        }
        contact
    }

    #[inline]
    pub fn least_gap(&self, feet: Vec3) -> f64 {
        self.apart.dot(feet) + self.offset
    }
}
