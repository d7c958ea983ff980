//! Noticing a motion that carries the wrong part, as when a lower crown stays put under its own jaw's motion.

use super::study::Study;
use super::surface_samples::sample;
use crate::geom::Pose;

/// The poses that are looked at.
const POSES: u32 = 32;
/// The motion buries at least this share of a part deeper than the range, and the reverse one so many times less.
const BURIED: f64 = 0.02;
const ODDS: usize = 8;

impl Study {
    /// Whether the motion drives the parts deep into each other, and would not if it carried the other one.
    #[doc(hidden)]
    pub fn seems_to_carry_the_wrong_part(&self) -> bool {
        if self.trajectory.is_still() {
            return false;
        }
        let of_moving = self.moving.size() < self.fixed.size();
        let [smaller, larger] = self.pair().meshes(of_moving);
        let buried_share = |is_reversed: bool| {
            let pose = |parameter| self.trajectory.relative(parameter, of_moving != is_reversed);
            let poses: Vec<Pose> = self.trajectory.spread(POSES).into_iter().map(pose).collect();
            let samples = sample(smaller, larger, &poses);
            let deep = samples.iter().filter(|sample| sample.nearest.distance > self.settings.range);
            deep.filter(|sample| larger.enclosure(sample.point, Some(&sample.nearest)) > 0.5).count() as f64
                / samples.len().max(1) as f64
        };
        // The parts of a mechanism that are apart at first may well collide one way round and not the other.
        let first = [self.trajectory.relative(0.0, of_moving)];
        let start_close =
            || sample(smaller, larger, &first).iter().any(|sample| sample.nearest.distance <= self.settings.range);
        let given = buried_share(false);
        given >= BURIED && buried_share(true) * ODDS as f64 <= given && start_close()
    }
}
