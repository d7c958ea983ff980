//! What a client and a server say to each other, in postcard's encoding.

use relief::collide::{ObstacleKey, Pinch, Stance};
use relief::geom::Vec3;
use serde::{Deserialize, Serialize};

use crate::{CreatureState, Input, PlayerId, PlayerState, Scene, Shot, Snapshot, TICK};

/// The most inputs in a request, which keeps it to one datagram.
pub(super) const MOST_INPUTS: usize = 48;
/// The most creatures in a state. Further ones take turns.
pub(super) const MOST_CREATURES: usize = 256;

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages hold only numbers and lists")
}

/// The message that is exactly these bytes.
pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(message, rest)| rest.is_empty().then_some(message))
}

/// From a client, sent again until it is seen to have come.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    /// Send the scene.
    Scene,
    /// Let me play, with these inputs, numbered on from `first`.
    Play { first: u32, inputs: Vec<Controls> },
}

/// The next part of the packed scene.
#[derive(Serialize, Deserialize)]
pub(super) struct Chunk<'a> {
    pub total: u32,
    pub bytes: &'a [u8],
}

/// An [`Input`] as it travels. A client predicts with these rounded values, as the server will use them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Controls {
    pub velocity: [f32; 2],
    pub heading: u16,
    pub pitch: i16,
    /// Jump, shoot and restart, from the lowest bit.
    pub buttons: u8,
    pub seen: Option<u32>,
}

const PER_DEGREE: f64 = 65536.0 / 360.0;

impl From<Input> for Controls {
    fn from(input: Input) -> Self {
        Self {
            velocity: input.velocity.map(|value| value as f32),
            heading: (input.heading * PER_DEGREE) as u16,
            pitch: (input.pitch * PER_DEGREE) as i16,
            buttons: u8::from(input.jump) | u8::from(input.shoot) << 1 | u8::from(input.restart) << 2,
            seen: input.seen.filter(|_| input.shoot),
        }
    }
}

impl From<Controls> for Input {
    fn from(Controls { velocity, heading, pitch, buttons, seen }: Controls) -> Self {
        let [jump, shoot, restart] = [1, 2, 4].map(|bit| buttons & bit != 0);
        let heading = f64::from(heading) / PER_DEGREE;
        let pitch = f64::from(pitch) / PER_DEGREE;
        Self { velocity: velocity.map(f64::from), heading, pitch, jump, shoot, restart, seen }
    }
}

/// From the server: what is for one client, then what is for all. Postcard joins the two end to end.
pub(super) type State = (Personal, Common);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Personal {
    pub id: u32,
    /// How many of its inputs the server has, and how many of those it has played.
    pub received: u32,
    pub played: u32,
    /// Its character after those, unrounded.
    pub numbers: [f64; 9],
    pub flags: [bool; 4],
    /// What it stands on or last stood on, if that is a mover: the key, and the velocity.
    aboard: Option<(Option<u64>, [f64; 3])>,
    pinch: Option<(u64, [f64; 3])>,
}

impl Personal {
    pub fn new(id: PlayerId, [received, played]: [u32; 2], stance: Stance) -> Self {
        let Stance { feet, rise, foothold, gradient, incline, support, ride, pinch, .. } = stance;
        let is_aboard = support.is_some() || ride != Vec3::ZERO;
        Self {
            id: id.0,
            received,
            played,
            numbers: [feet.x, feet.y, feet.z, rise, foothold, gradient[0], gradient[1], incline[0], incline[1]],
            flags: [stance.grounded, stance.placed, stance.underground, stance.crushed],
            aboard: is_aboard.then(|| (support.map(ObstacleKey::to_bits), ride.to_array())),
            pinch: pinch.map(|pinch| (pinch.by.to_bits(), pinch.way.to_array())),
        }
    }

    pub fn stance(&self) -> Stance {
        let [x, y, z, rise, foothold, east, north, incline @ ..] = self.numbers;
        let (support, ride) = self.aboard.unwrap_or_default();
        let mut stance = Stance::at(Vec3::new(x, y, z));
        stance.rise = rise;
        stance.foothold = foothold;
        stance.gradient = [east, north];
        stance.incline = incline;
        stance.support = support.map(ObstacleKey::from_bits);
        stance.ride = ride.into();
        stance.pinch = self.pinch.map(|(by, way)| Pinch { by: ObstacleKey::from_bits(by), way: way.into() });
        [stance.grounded, stance.placed, stance.underground, stance.crushed] = self.flags;
        stance
    }
}

/// Rounded feet, a heading in 256ths of a turn, whether it is grounded or alive, and the mover that it stands on.
type Figure = ([i64; 3], u8, bool, Option<u16>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Common {
    pub tick: u32,
    round: u32,
    began: u32,
    /// Each one's id, figure, pitch in degrees and score.
    players: Vec<(u32, Figure, i8, i32)>,
    first_creature: u16,
    creatures: Vec<Figure>,
    /// Who fired each, how many ticks ago, and where it ended.
    shots: Vec<(u32, u8, [i64; 3])>,
}

/// Quantises positions to a 300th of a player's radius about the scene's middle, where they take few bytes.
struct Ruler(Vec3, f64);

impl Ruler {
    fn of(scene: &Scene) -> Self {
        Self(scene.world().bounds().center(), scene.body().radius / 300.0)
    }

    fn steps(&self, place: Vec3) -> [i64; 3] {
        ((place - self.0) / self.1).to_array().map(|steps| steps.round() as i64)
    }

    fn place(&self, steps: [i64; 3]) -> Vec3 {
        self.0 + Vec3::from(steps.map(|steps| steps as f64)) * self.1
    }
}

impl Common {
    /// `turn` counts the states sent, to choose among too many creatures.
    pub fn new(now: &Snapshot, scene: &Scene, turn: usize) -> Self {
        let ruler = Ruler::of(scene);
        let figure = |feet, heading: f64, flag, riding: Option<usize>| {
            (ruler.steps(feet), (heading * 256.0 / 360.0).round() as i64 as u8, flag, riding.map(|mover| mover as u16))
        };
        let first = turn % now.creatures.len().div_ceil(MOST_CREATURES).max(1) * MOST_CREATURES;
        let player =
            |p: &PlayerState| (p.id.0, figure(p.feet, p.heading, p.grounded, p.riding), p.pitch.round() as i8, p.score);
        let shot = |shot: &Shot| (shot.by.0, now.tick.wrapping_sub(shot.tick) as u8, ruler.steps(shot.to));
        Self {
            tick: now.tick,
            round: now.round,
            began: now.began,
            players: now.players.iter().map(player).collect(),
            first_creature: first as u16,
            creatures: now.creatures[first..]
                .iter()
                .take(MOST_CREATURES)
                .map(|c| figure(c.feet, c.heading, c.alive, c.riding))
                .collect(),
            shots: now.shots.iter().map(shot).collect(),
        }
    }

    /// The snapshot that this makes of the one `before` it.
    pub fn into_snapshot(self, before: Option<&Snapshot>, scene: &Scene) -> Snapshot {
        let ruler = Ruler::of(scene);
        let tick = self.tick;
        let round = self.round;
        let figure = |(steps, heading, flag, riding): Figure| {
            (ruler.place(steps), f64::from(heading) * 360.0 / 256.0, flag, riding.map(usize::from))
        };
        // Until its turn comes, nothing is known of a creature, and it is not shown.
        let mut creatures =
            before.map_or(vec![CreatureState::default(); scene.creatures.len()], |b| b.creatures.clone());
        let told = creatures.iter_mut().skip(self.first_creature.into()).zip(self.creatures);
        told.for_each(|(state, told)| (state.feet, state.heading, state.alive, state.riding) = figure(told));
        let players = self.players.into_iter().map(|(id, told, pitch, score)| {
            let (feet, heading, grounded, riding) = figure(told);
            PlayerState { id: PlayerId(id), feet, heading, pitch: pitch.into(), grounded, score, riding }
        });
        let shot = |(by, age, to): (u32, u8, _)| Shot {
            by: PlayerId(by),
            tick: tick.wrapping_sub(age.into()),
            to: ruler.place(to),
        };
        Snapshot {
            tick,
            round,
            began: self.began,
            seconds: f64::from(tick.wrapping_sub(self.began)) * TICK,
            players: players.collect(),
            creatures,
            shots: self.shots.into_iter().map(shot).collect(),
        }
    }
}
