//! One player's seat at a game.

use std::sync::Arc;

use crate::sparks::Sparks;
use crate::{Game, Input, PlayerId, PlayerState, Scene, Snapshot, Spray, TICK};

/// Why a game over the network could not begin or go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {}

/// One player's seat at a game: it takes that player's input at any frame rate, and says what to draw.
pub struct Session {
    scene: Arc<Scene>,
    game: Game,
    earlier: Snapshot,
    me: PlayerId,
    shown: Snapshot,
    sparks: Sparks,
    /// The seconds since the last tick.
    spare: f64,
    seconds: f64,
    /// The buttons pressed in frames that held no tick.
    pressed: Input,
}

impl Session {
    /// A game for one, on this machine.
    pub fn alone(scene: Arc<Scene>) -> Self {
        let mut game = Game::new(scene.clone());
        let (me, sparks) = (game.join(), Sparks::new(&scene));
        let (earlier, shown) = (game.snapshot().clone(), game.snapshot().clone());
        Self { scene, game, earlier, me, shown, sparks, spare: 0.0, seconds: 0.0, pressed: Input::default() }
    }

    /// Lets the `seconds` of a frame pass with this input. Of a longer stall only a quarter of a second counts.
    pub fn advance(&mut self, mut input: Input, seconds: f64) -> Result<(), NetError> {
        let seconds = if seconds > 0.0 { seconds.min(0.25) } else { 0.0 };
        (self.spare, self.seconds) = (self.spare + seconds, self.seconds + seconds);
        let Input { jump, shoot, restart, .. } = self.pressed;
        (input.jump, input.shoot, input.restart) = (input.jump || jump, input.shoot || shoot, input.restart || restart);
        self.pressed = if self.spare < TICK { input } else { Input::default() };
        while self.spare >= TICK {
            self.spare -= TICK;
            self.earlier.clone_from(self.game.snapshot());
            self.game.control(self.me, input);
            self.game.step();
        }
        self.shown.blend(&self.earlier, self.game.snapshot(), self.spare / TICK, &self.scene);
        self.sparks.step(&self.scene, &self.shown, seconds);
        Ok(())
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// Everything that moves, as it is to be drawn now: between two ticks, so that it moves smoothly.
    pub fn snapshot(&self) -> &Snapshot {
        &self.shown
    }

    /// This seat's player in that snapshot.
    pub fn me(&self) -> PlayerState {
        self.shown.player(self.me).copied().unwrap_or_default()
    }

    /// The particles to draw.
    pub fn sprays(&self) -> &[Spray] {
        &self.sparks.sprays
    }

    /// The seconds that have passed, to sway things by.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}
