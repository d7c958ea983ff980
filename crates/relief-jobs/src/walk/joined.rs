//! A table of moves played on a server, whose steps are all 1/60 s long.

use std::sync::Arc;

use relief::collide::{Body, Stance};
use relief_io::Move;
use relief_sim::{Input, Scene, Session, TICK};

use super::request::{BodyOptions, WalkRequest};
use super::result::Walked;
use crate::{Error, Job, Result};

/// The longest that moves may last on a server, in seconds.
const DAY: f64 = 86_400.0;
/// Tables round 1/60, so a time within this share of a tick of a whole one counts as that.
const TICK_ROUNDING: f64 = 1e-3;
/// They round speeds too, so one is only too high beyond this factor.
const SPEED_ROUNDING: f64 = 1.000001;

/// The scene, the body, and how the character stands at its start and after each move.
pub(super) fn follow(
    job: &Job,
    request: &WalkRequest,
    moves: &[Move],
    walked: &mut Walked,
) -> Result<(Arc<Scene>, Body, Vec<Stance>)> {
    if request.start.is_some() || request.body != BodyOptions::default() {
        return Err(Error::invalid(
            "the server's scene sets a player's start and body; leave those options out with `join`",
        ));
    }
    let ends = ends_in_ticks(moves);
    if ends[moves.len()] * TICK > DAY {
        return Err(Error::invalid(
            "the moves last more than a day, and joined ones play in real time; give dt in seconds",
        ));
    }
    let inputs = inputs(moves, &ends);
    let address = request.join.as_deref().unwrap_or_default();
    let go_on = |played: usize| job.progress("walking", played as f64 / inputs.len().max(1) as f64).is_ok();
    let replay = Session::replay(address, request.key.as_deref(), inputs.iter().copied(), go_on)?;
    let top = replay.scene.speed();
    if moves.iter().any(|step| step.velocity[0].hypot(step.velocity[1]) > top * SPEED_ROUNDING) {
        job.warn(format!("some moves were slowed to the scene's top speed, {top}; its [player] speed sets that"));
    }
    walked.players = Some(replay.most_players);
    walked.positions = Some(replay.last.players.iter().map(|player| player.feet.to_array()).collect());
    let at = |&tick: &f64| {
        let before = replay.track[tick as usize];
        let mut after = replay.track[tick.ceil() as usize];
        after.feet = after.feet.lerp(before.feet, tick.ceil() - tick);
        after
    };
    let mut track: Vec<_> = ends.iter().map(at).collect();
    track[moves.len()] = replay.track[inputs.len()];
    Ok((replay.scene.clone(), replay.scene.body(), track))
}

/// 0, and then the time at which each move ends.
fn ends_in_ticks(moves: &[Move]) -> Vec<f64> {
    let whole = |ticks: f64| if (ticks - ticks.round()).abs() < TICK_ROUNDING { ticks.round() } else { ticks };
    let ends = moves.iter().scan(0.0, |time, step| {
        *time = whole(*time + step.dt / TICK);
        Some(*time)
    });
    [0.0].into_iter().chain(ends).collect()
}

/// For each tick, the mean velocity of the moves during it, and whether one of them began with a jump.
fn inputs(moves: &[Move], ends: &[f64]) -> Vec<Input> {
    let mut ticks = vec![([0.0; 2], false); ends[moves.len()].ceil() as usize];
    for (step, &[from, to]) in moves.iter().zip(ends.array_windows()) {
        for (tick, (velocity, jump)) in ticks.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
            let share = to.min(tick as f64 + 1.0) - from.max(tick as f64);
            *velocity = [0, 1].map(|axis| velocity[axis] + step.velocity[axis] * share);
            *jump |= step.jump && tick == from as usize;
        }
    }
    let mut heading = 0.0;
    let input = |(velocity, jump)| {
        let mut input = Input::moving(velocity);
        heading = if velocity == [0.0; 2] { heading } else { input.heading };
        input.heading = heading;
        input.jump = jump;
        input
    };
    ticks.into_iter().map(input).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_of_any_length_become_ticks_that_go_as_far() {
        let moves = [(0.01, 3.0, false), (0.5, -1.0, true), (0.0, 9.0, false), (0.016667, 2.0, false)];
        let moves = moves.map(|(dt, x, jump)| Move::new(dt, [x, 0.0], jump));
        let inputs = inputs(&moves, &ends_in_ticks(&moves));
        let gone: f64 = inputs.iter().map(|input| input.velocity[0] * TICK).sum();
        assert!((gone - (0.03 - 0.5 + 0.033334)).abs() < 1e-9);
        assert_eq!((inputs.len(), inputs.iter().filter(|input| input.jump).count(), inputs[0].jump), (32, 1, true));
        assert_eq!(ends_in_ticks(&[moves[3]; 6000])[6000], 6000.0);
    }
}
