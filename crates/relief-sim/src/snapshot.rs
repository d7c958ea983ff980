//! Where everything that moves is at one moment.

use relief::geom::{Pose, Rotation, Vec3};

use crate::{Prop, Scene};

/// The seconds of one step of a game.
pub const TICK: f64 = 1.0 / 60.0;

/// Of a longer stall, only this many seconds are made up for. Catching up on all of it could cause the next.
pub(crate) const LONGEST_STALL: f64 = 0.25;

/// Names a player for as long as a game lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PlayerId(pub(crate) u32);

impl PlayerId {
    /// 1 for the first to join, 2 for the second, and so on.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// A player at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PlayerState {
    /// Who it is.
    pub id: PlayerId,
    /// Its lowest point.
    pub feet: Vec3,
    /// The way it faces, in degrees counter-clockwise from x.
    pub heading: f64,
    /// How far up it looks, in degrees.
    pub pitch: f64,
    /// Whether it stands on something.
    pub grounded: bool,
    /// Its points in this round.
    pub score: i32,
    /// The mover that it stands on, in the scene file's order.
    pub riding: Option<usize>,
}

/// A creature at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CreatureState {
    /// Its lowest point.
    pub feet: Vec3,
    /// The way it faces, in degrees counter-clockwise from x.
    pub heading: f64,
    /// False from when it is shot until the next round.
    pub alive: bool,
    /// The mover that it stands on, in the scene file's order.
    pub riding: Option<usize>,
}

/// A shot of the last fifth of a second, to be drawn as a streak.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Who fired it.
    pub by: PlayerId,
    /// The tick at which it was fired.
    pub tick: u32,
    /// Where it ended.
    pub to: Vec3,
}

/// Everything that moves, at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// How many steps the game has taken.
    pub tick: u32,
    /// How many times it has been restarted.
    pub round: u32,
    /// The tick at which this round began.
    pub(crate) began: u32,
    /// The scene's time, which places its movers. Each round begins at 0.
    pub seconds: f64,
    /// The players, in the order of their ids.
    pub players: Vec<PlayerState>,
    /// The creatures, in the scene file's order.
    pub creatures: Vec<CreatureState>,
    /// The latest shots, oldest first.
    pub shots: Vec<Shot>,
}

impl Snapshot {
    /// The scene's time at a tick of this round.
    pub(crate) fn seconds_at(&self, tick: u32) -> f64 {
        f64::from(tick.wrapping_sub(self.began)) * TICK
    }

    /// The player with this id.
    pub fn player(&self, id: PlayerId) -> Option<&PlayerState> {
        self.players.iter().find(|player| player.id == id)
    }

    /// How many creatures have not been shot.
    pub fn creatures_left(&self) -> usize {
        self.creatures.iter().filter(|creature| creature.alive).count()
    }

    /// The living creatures and the players as things to draw. `without` leaves out the one whose eyes are the camera.
    pub fn props<'a>(&'a self, scene: &'a Scene, without: Option<PlayerId>) -> impl Iterator<Item = Prop> + 'a {
        let stand = |look: &Prop, feet: Vec3, heading: f64| Prop {
            pose: Pose::new(Rotation::about(Vec3::Z, heading), feet) * look.pose,
            ..*look
        };
        let creatures = self.creatures.iter().zip(&scene.creatures).filter(|(state, _)| state.alive);
        let players = self.players.iter().filter(move |player| Some(player.id) != without);
        let creatures = creatures.map(move |(state, creature)| stand(&creature.look, state.feet, state.heading));
        creatures.chain(players.map(move |player| stand(&scene.player, player.feet, player.heading)))
    }

    /// Becomes the moment `share` of the way from `earlier` to `later`. What is only in one of them is as in `later`.
    pub(crate) fn blend(&mut self, earlier: &Self, later: &Self, share: f64, scene: &Scene) {
        self.tick = later.tick;
        self.round = later.round;
        self.began = later.began;
        self.seconds = later.seconds;
        self.players.clone_from(&later.players);
        self.creatures.clone_from(&later.creatures);
        self.shots.clone_from(&later.shots);
        if earlier.round != later.round {
            return;
        }
        self.seconds = earlier.seconds + (later.seconds - earlier.seconds) * share;
        let times = [earlier.seconds, later.seconds, self.seconds];
        let seconds = f64::from(later.tick.wrapping_sub(earlier.tick)) * TICK;
        let blend = |feet: &mut Vec3, heading: &mut f64, from: (Vec3, f64), speed: f64, riding: Option<usize>| {
            let start = scene.carried(riding, from.0, [times[0], times[2]]);
            *feet = scene.carried(riding, *feet, [times[1], times[2]]);
            // Farther than it could have run or fallen, it was put back at its start.
            if feet.distance(start) <= (2.0 * speed + 6.0 * scene.body().gravity) * seconds {
                *feet = start.lerp(*feet, share);
                *heading = from.1 + turn_between(from.1, *heading) * share;
            }
        };
        for player in &mut self.players {
            if let Some(from) = earlier.player(player.id) {
                blend(&mut player.feet, &mut player.heading, (from.feet, from.heading), scene.speed(), player.riding);
            }
        }
        for ((state, from), creature) in self.creatures.iter_mut().zip(&earlier.creatures).zip(&scene.creatures) {
            blend(&mut state.feet, &mut state.heading, (from.feet, from.heading), creature.speed, state.riding);
        }
    }

    /// Shows the movers at another time, with those who stand on them.
    pub(crate) fn carry_to(&mut self, seconds: f64, scene: &Scene) {
        let times = [std::mem::replace(&mut self.seconds, seconds), seconds];
        self.players.iter_mut().for_each(|one| one.feet = scene.carried(one.riding, one.feet, times));
        self.creatures.iter_mut().for_each(|one| one.feet = scene.carried(one.riding, one.feet, times));
    }
}

/// The shorter turn from one heading to another, in degrees.
pub(crate) fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}
