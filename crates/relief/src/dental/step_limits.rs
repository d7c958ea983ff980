//! One step of a rigid body against its contacts, by projected Gauss–Seidel as in physics engines (Catto, 2005).
//!
//! A step has six numbers: a shift, and a turn that is scaled to a length. Each contact in turn pushes the step back
//! until it is kept, with an impulse that may never pull, and the sweeps are repeated until all agree.

use crate::align::icp::dot;
use crate::geom::Vec3;

/// The jaw slides on slopes steeper than this, about 7°. With less it would drift along any flat; with more, cusps
/// would not find their fossae.
const FRICTION: f64 = 0.12;

/// A limit on a step: its dot product with `row` may not be below `-room`.
pub(super) struct StepLimit {
    pub row: [f64; 6],
    pub room: f64,
    pub at: Vec3,
}

/// The step nearest to a shift by `push` along `closing` that keeps the limits, less what friction takes from its
/// motion in the occlusal plane.
pub(super) fn project(closing: Vec3, push: f64, limits: &[StepLimit]) -> [f64; 6] {
    const ROUNDS: usize = 40;
    const SWEEPS: usize = 60;
    let mut step = [closing.x * push, closing.y * push, closing.z * push, 0.0, 0.0, 0.0];
    let add = |step: &mut [f64; 6], row: &[f64; 6], times: f64| {
        step.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * times);
    };
    let [across, along] = closing.tangents().map(|way| [way.x, way.y, way.z, 0.0, 0.0, 0.0]);
    let sliding = [across, along, [0.0, 0.0, 0.0, closing.x, closing.y, closing.z]];
    let mut friction = Vec3::ZERO;
    // Few limits ever bear. Each round takes in the one that is broken most, with its impulse.
    let mut working: Vec<(&StepLimit, f64)> = Vec::new();
    for _ in 0..ROUNDS {
        let slack = |limit: &StepLimit| limit.room + dot(&limit.row, &step);
        let worst = limits.iter().min_by(|a, b| slack(a).total_cmp(&slack(b)));
        let Some(worst) = worst.filter(|&worst| slack(worst) < -1e-4 * push) else { break };
        working.retain(|&(_, impulse)| impulse > 0.0);
        working.push((worst, 0.0));
        for _ in 0..SWEEPS {
            let wanted = friction - Vec3::from(sliding.map(|row| dot(&row, &step)));
            let change = wanted * (FRICTION * push / wanted.length()).min(1.0) - friction;
            friction += change;
            (0..3).for_each(|k| add(&mut step, &sliding[k], change[k]));
            for (limit, impulse) in &mut working {
                let change =
                    (-(limit.room + dot(&limit.row, &step)) / dot(&limit.row, &limit.row).max(1.0)).max(-*impulse);
                *impulse += change;
                add(&mut step, &limit.row, change);
            }
        }
    }
    step
}
