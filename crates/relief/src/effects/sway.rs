//! Plants that bend in the wind.

use crate::geom::{Aabb, Lattice, LatticeError, Vec3};

/// A plant's bending in the wind: its top swings along a sine wave and its roots stay fixed.
///
/// A point at the share `h` of the way up moves by [`offset`](Self::offset) times `h²`. That is a Bézier lattice whose
/// top layer alone moves, and simple enough for a vertex shader.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sway {
    /// How far, and which way, the top swings from where it rests.
    pub swing: Vec3,
    /// The seconds of one swing there and back.
    pub period: f64,
    /// The share of a period that it has gone through at time 0. Give neighbours different ones.
    pub phase: f64,
}

impl Sway {
    /// A sway of this [`swing`](Self::swing) and [`period`](Self::period).
    pub fn new(swing: Vec3, period: f64) -> Self {
        Self { swing, period, phase: 0.0 }
    }

    /// With this [`phase`](Self::phase).
    pub fn with_phase(self, phase: f64) -> Self {
        Self { phase, ..self }
    }

    /// How far the top is from where it rests at this time.
    pub fn offset(&self, seconds: f64) -> Vec3 {
        let turns = (seconds / self.period + self.phase).fract();
        if turns.is_finite() { self.swing * (turns * std::f64::consts::TAU).sin() } else { Vec3::ZERO }
    }

    /// A box that holds, at every time, whatever rests in `rest`. Cull by this one.
    pub fn bounds(&self, rest: Aabb) -> Aabb {
        Aabb::new(rest.min - self.swing.abs(), rest.max + self.swing.abs())
    }

    /// The lattice that bends whatever rests in `rest` as it stands at this time.
    pub fn lattice(&self, rest: Aabb, seconds: f64) -> Result<Lattice, LatticeError> {
        let mut lattice = Lattice::new(rest, [2, 2, 3])?;
        let offset = self.offset(seconds);
        lattice.controls_mut()[8..].iter_mut().for_each(|control| *control += offset);
        Ok(lattice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn roots_stay_and_the_bounds_hold_every_pose() {
        let mut random = Random::new(1);
        let rest = Aabb::new(Vec3::ZERO, Vec3::splat(4.0));
        let sway = Sway::new(Vec3::new(0.5, -0.2, 0.0), 3.0).with_phase(0.1);
        for _ in 0..200 {
            let time = random.between(0.0, 99.0);
            let point = random.point(0.0, 4.0);
            let lattice = sway.lattice(rest, time).unwrap();
            let root = point.in_plan();
            assert_eq!(lattice.apply(root), root);
            assert!(lattice.apply(point).distance(point + sway.offset(time) * (point.z / 4.0).powi(2)) < 1e-12);
            assert!(sway.bounds(rest).contains(lattice.apply(point)));
        }
        assert!(sway.offset(0.45).distance(sway.swing) < 1e-12);
    }
}
