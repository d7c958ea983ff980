//! Where the player looks, and the camera that shows it.

use relief::geom::{Camera, CameraError, Capsule, Rotation, Vec3};
use relief_sim::{Input, Scene, Session};

use crate::input::Commands;

const FIELD_OF_VIEW: f64 = 60.0;
/// In third person, how far the camera is ahead of, left of and above the eyes, in heights of the body.
const BOOM: [f64; 3] = [-2.6, -0.35, 0.4];
/// The share of the top speed at which one walks.
const WALK: f64 = 0.5;

pub(super) struct Eye {
    /// Degrees counter-clockwise from x, and up.
    heading: f64,
    pitch: f64,
    first_person: bool,
    /// The share of the boom that is free. It shrinks at once, and grows gently.
    boom: f64,
    /// The height of the eyes, which follows the body's smoothly over steps.
    height: f64,
    round: u32,
}

/// The share of the way to its goal that something goes in `seconds`, at this rate.
fn ease(rate: f64, seconds: f64) -> f64 {
    1.0 - (-rate * seconds).exp()
}

impl Eye {
    /// Faces the way that the player's spawn does.
    pub fn new(session: &Session, first_person: bool) -> Self {
        let scene = session.scene();
        let feet = session.me().feet;
        let spawn =
            scene.spawns().iter().min_by(|a, b| a.position.distance(feet).total_cmp(&b.position.distance(feet)));
        let heading = spawn.map_or(0.0, |spawn| spawn.heading);
        let round = session.snapshot().round;
        Self { heading, pitch: -4.0, first_person, boom: 1.0, height: feet.z + scene.eye_height(), round }
    }

    /// Turns as the player wants, and tells the game.
    pub fn steer(&mut self, commands: &Commands, scene: &Scene) -> Input {
        self.heading = (self.heading + commands.turn_left.to_degrees()).rem_euclid(360.0);
        self.pitch = (self.pitch + commands.look_up.to_degrees()).clamp(-85.0, 85.0);
        self.first_person ^= commands.switch_view;
        let way = Rotation::about(Vec3::Z, self.heading).apply(Vec3::new(commands.forward, commands.left, 0.0));
        let velocity = way * (scene.speed() * if commands.run { 1.0 } else { WALK });
        let mut input = Input::moving([velocity.x, velocity.y]);
        input.heading = self.heading;
        input.pitch = self.pitch;
        input.jump = commands.jump;
        input.shoot = commands.fire;
        input.restart = commands.restart;
        input
    }

    fn rotation(&self) -> Rotation {
        Rotation::from_angles(0.0, -self.pitch, self.heading)
    }

    /// Whether the camera is far enough from the player to show it.
    pub fn sees_player(&self) -> bool {
        !self.first_person && self.boom > 0.18
    }

    /// The camera for this frame. It never has a wall between itself and the player's eyes.
    pub fn follow(&mut self, session: &Session, seconds: f64, size: [usize; 2]) -> Result<Camera, CameraError> {
        if session.snapshot().round != self.round {
            *self = Self::new(session, self.first_person);
        }
        let scene = session.scene();
        let body = session.scene().body();
        let eyes = session.me().feet + Vec3::Z * scene.eye_height();
        let lens = body.radius / 2.0;
        // The share of a motion that the lens is free to make.
        let free = |from: Vec3, motion: Vec3| {
            let found =
                session.world().sweep(Capsule::standing(from - Vec3::Z * lens, lens, 2.0 * lens), motion, Scene::SOLID);
            found.map_or(1.0, |found| found.hit.share)
        };
        let lag = Vec3::Z * ((self.height - eyes.z) * (1.0 - ease(14.0, seconds))).clamp(-body.step, body.step);
        let pivot = eyes + lag * free(eyes, lag);
        let boom = self.rotation().apply(Vec3::from(BOOM) * body.height);
        self.height = pivot.z;
        self.boom = free(pivot, boom).min(self.boom + (1.0 - self.boom) * ease(4.0, seconds));
        let eye = if self.first_person { pivot } else { pivot + boom * self.boom };
        Camera::looking(eye, eye + self.rotation().apply(Vec3::X), FIELD_OF_VIEW, size)?
            .with_range(lens / 3.0, f64::INFINITY)
    }

    /// About where a shot would end, which seen from behind the player is not the middle of the picture.
    pub fn target(&self, session: &Session) -> Vec3 {
        let scene = session.scene();
        let me = session.me();
        let eyes = me.feet + Vec3::Z * scene.eye_height();
        let aim = self.rotation().apply(Vec3::X);
        let range = 200.0 * scene.body().height;
        let wall = session.world().cast_ray(eyes, aim, range, Scene::SOLID).map_or(range, |found| found.hit.share);
        let figures = session.snapshot().props(scene, Some(me.id)).map(|prop| scene.bounds_of(&prop));
        let passed = figures.map(|bounds| (bounds, aim.dot(bounds.center() - eyes)));
        let met = passed.filter(|&(bounds, along)| along > 0.0 && bounds.contains(eyes + aim * along));
        eyes + aim * met.map(|(_, along)| along).fold(wall, f64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room() -> Session {
        let text = "[outdoors]\nboxes = [{ min = [-9, -9, -1], max = [9, 30, 0] }, { min = [-9, -3, 0], max = [9, -2, 9] }]\n\
                    [[spawn]]\nposition = [0, 0, 0]\nheading = 90";
        Session::alone(Scene::parse("room", text.as_bytes(), |_, _| Err(String::new())).unwrap().into())
    }

    #[test]
    fn the_camera_stays_before_a_wall_and_backs_off_when_there_is_room() {
        let mut session = room();
        let mut eye = Eye::new(&session, false);
        let behind = eye.follow(&session, 0.0, [4, 3]).unwrap().pose().translation;
        assert!((behind.y + 1.85).abs() < 0.03 && eye.sees_player(), "{behind:?}");
        let mut camera = None;
        for _ in 0..120 {
            let input = eye.steer(&Commands { forward: 1.0, ..Commands::default() }, session.scene());
            session.advance(input, 0.025).unwrap();
            camera = eye.follow(&session, 0.025, [4, 3]).ok();
        }
        let feet = session.me().feet;
        let behind = camera.unwrap().pose().translation;
        assert!(feet.distance(Vec3::Y * 15.0) < 0.2 && (feet.y - behind.y - 4.6).abs() < 0.1, "{feet:?} {behind:?}");
    }

    #[test]
    fn in_first_person_the_target_is_the_middle_of_the_picture() {
        let session = room();
        let mut eye = Eye::new(&session, false);
        eye.steer(
            &Commands { switch_view: true, turn_left: 0.4, look_up: -0.3, ..Commands::default() },
            session.scene(),
        );
        let camera = eye.follow(&session, 0.0, [40, 30]).unwrap();
        let target = eye.target(&session);
        let seen = camera.project(target).unwrap();
        assert!((seen.x - 20.0).hypot(seen.y - 15.0) < 1e-6 && target.z.abs() < 1e-9 && target.x < -1.0, "{target:?}");
    }
}
