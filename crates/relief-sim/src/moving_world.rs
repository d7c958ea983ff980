//! A scene's world at one moment, with its movers where their paths have taken them.

use std::sync::Arc;

use relief::collide::{Character, Intent, StepReport, World};

use crate::Scene;
use crate::scene::{Mover, TIME_ROUNDING};

/// Among movers a step is cut into pieces no longer than this, since in each they move before the characters do.
const LONGEST_PIECE: f64 = 1.0 / 29.0;
/// The most pieces of one step. It only keeps an absurd step from hanging the caller.
const MOST_PIECES: f64 = 4096.0;

/// A scene's world, and the clock that drives its movers. That of a scene without movers shares the scene's own.
#[derive(Clone, Debug)]
pub struct MovingWorld {
    world: Arc<World>,
    movers: Arc<Vec<Mover>>,
    seconds: f64,
}

impl MovingWorld {
    /// The world of `scene` at time 0.
    pub fn new(scene: &Scene) -> Self {
        Self { world: scene.world.clone(), movers: scene.movers.clone(), seconds: 0.0 }
    }

    /// What there is to run into now. Query it with the mask [`Scene::SOLID`].
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The scene's time.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Jumps to a time. The movers carry and push nobody on their way there.
    pub fn seek(&mut self, seconds: f64) {
        self.seconds = seconds;
        for mover in self.movers.iter() {
            mover.place(Arc::make_mut(&mut self.world), seconds, 0.0);
        }
    }

    /// Lets `seconds` pass. They are cut wherever a mover turns a corner of its path, and `step` is to move the
    /// characters for each piece: it gets the world, the piece's seconds, and whether that is the first.
    pub fn advance(&mut self, seconds: f64, step: impl FnMut(&World, f64, bool)) {
        self.advance_from(self.seconds, seconds, step);
    }

    /// The same from another time.
    pub(crate) fn advance_from(&mut self, start: f64, seconds: f64, mut step: impl FnMut(&World, f64, bool)) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.seconds = start + seconds;
        if self.movers.is_empty() || seconds == 0.0 {
            return step(&self.world, seconds, true);
        }
        let mut done = 0.0;
        while done < seconds {
            let now = start + done;
            let corners = self.movers.iter().map(|mover| mover.leg_at(now + TIME_ROUNDING).until - now);
            let piece = corners.fold(LONGEST_PIECE, f64::min).max(seconds / MOST_PIECES);
            let is_last = done + piece + TIME_ROUNDING >= seconds;
            let piece = if is_last { seconds - done } else { piece };
            for mover in self.movers.iter() {
                mover.place(Arc::make_mut(&mut self.world), now + piece, piece);
            }
            step(&self.world, piece, done == 0.0);
            done = if is_last { seconds } else { done + piece };
        }
    }

    /// Lets `seconds` pass for the movers and one character. The report is of the whole step.
    pub fn step(&mut self, character: &mut Character, intent: Intent, seconds: f64) -> StepReport {
        let mut whole = StepReport::default();
        self.advance(seconds, |world, piece, is_first| {
            let report = character.step(world, intent.with_jump(intent.jump && is_first), piece);
            whole.tests = whole.tests.saturating_add(report.tests);
            whole.pushed |= report.pushed;
            whole.undone |= report.undone;
            whole.crushed |= report.crushed;
            whole.ground = report.ground;
        });
        whole
    }

    /// The index of the mover that a character stands on.
    pub(crate) fn mover_under(&self, character: &Character) -> Option<usize> {
        let key = character.stance().support.filter(|_| character.is_grounded())?;
        self.world.get(key).map(|obstacle| obstacle.id as usize)
    }
}
