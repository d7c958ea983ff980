//! What a player does.

use relief::collide::Intent;

/// What a player does during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The wanted velocity along x and y. It is cut down to the scene's top speed.
    pub velocity: [f64; 2],
    /// The way it faces and aims, in degrees counter-clockwise from x.
    pub heading: f64,
    /// How far up it aims, in degrees.
    pub pitch: f64,
    /// To jump, if it is on the ground.
    pub jump: bool,
    /// To shoot from its eyes. Held, that is five shots a second.
    pub shoot: bool,
    /// To begin a new round for everyone.
    pub restart: bool,
    /// The tick that the player saw while aiming, if it is not the present one.
    pub(crate) seen: Option<u32>,
}

impl Input {
    /// To move at this velocity and face that way.
    pub fn moving(velocity: [f64; 2]) -> Self {
        Self { velocity, heading: velocity[1].atan2(velocity[0]).to_degrees(), ..Self::default() }
    }

    /// What the rules allow of it.
    pub(crate) fn lawful(self, top_speed: f64) -> Self {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let [x, y] = self.velocity.map(finite);
        let share = (top_speed / x.hypot(y)).min(1.0);
        let heading = finite(self.heading).rem_euclid(360.0);
        let pitch = finite(self.pitch).clamp(-90.0, 90.0);
        Self { velocity: [x * share, y * share], heading, pitch, ..self }
    }

    pub(crate) fn intent(&self) -> Intent {
        Intent::new(self.velocity).with_jump(self.jump)
    }
}
