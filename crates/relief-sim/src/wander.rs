//! A crowd that strolls about a scene.

use relief::collide::{Body, BodyError, Character, Crowd, Intent, Stance};
use relief::geom::Vec3;
use relief::random::Random;

use crate::scene::Floors;
use crate::{MovingWorld, Scene, TICK};

/// A wanderer keeps its direction for the first number of ticks, and up to the second more.
const WHIM_TICKS: [usize; 2] = [90, 300];
/// One that makes less than this share of its way is blocked, and tires of its direction that many times as fast.
const BLOCKED_PROGRESS: f64 = 0.3;
const BLOCKED_IMPATIENCE: usize = 20;

/// Why a crowd cannot be placed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WanderError {
    /// The body makes no character.
    #[error(transparent)]
    Body(#[from] BodyError),
    /// No place was found where one stands clear.
    #[error(
        "there is no level place with room for a character; check the scene's unit and up axis, and the radius and height"
    )]
    NoFloor,
    /// The ground would be covered several times over. It has room for about this many.
    #[error("the scene has room for only about {0} characters; ask for fewer")]
    TooMany(usize),
}

struct Whim {
    start: Vec3,
    random: Random,
    ticks_left: usize,
}

/// Characters scattered over a scene's ground, each walking straight for a few seconds or until it is blocked.
/// One that falls off the world begins again where it began.
pub struct Wanderers<'a> {
    scene: &'a Scene,
    world: MovingWorld,
    speed: f64,
    characters: Vec<Character>,
    intents: Vec<Intent>,
    whims: Vec<Whim>,
    before: Vec<Vec3>,
    crowd: Crowd,
}

impl<'a> Wanderers<'a> {
    /// `count` characters who walk at `speed`. Their places and turns follow from `seed` alone.
    pub fn new(scene: &'a Scene, body: Body, count: usize, speed: f64, seed: u64) -> Result<Self, WanderError> {
        body.validate()?;
        let floors = Floors::new(scene, body);
        let mut random = Random::new(seed);
        let room = (floors.area() / (2.0 * body.radius).powi(2)) as usize;
        if count / 8 > room && room > 0 {
            return Err(WanderError::TooMany(room));
        }
        let mut characters = Vec::new();
        let mut whims = Vec::new();
        for _ in 0..count {
            let start = floors.pick(&mut random).filter(|_| room > 0).ok_or(WanderError::NoFloor)?;
            characters.push(Character::new(body.with_mask(Scene::SOLID), start)?);
            whims.push(Whim { start, random: Random::new(random.bits()), ticks_left: 0 });
        }
        let intents = vec![Intent::default(); count];
        Ok(Self {
            scene,
            world: MovingWorld::new(scene),
            speed,
            characters,
            intents,
            whims,
            before: Vec::new(),
            crowd: Crowd::new(),
        })
    }

    /// The characters.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Takes one step of [`TICK`] seconds, and returns how many shapes they were tested against.
    pub fn step(&mut self) -> u64 {
        for (whim, intent) in self.whims.iter_mut().zip(&mut self.intents).filter(|(whim, _)| whim.ticks_left == 0) {
            let way = Vec3 { z: 0.0, ..whim.random.direction() }.normalized().unwrap_or(Vec3::X) * self.speed;
            *intent = Intent::new([way.x, way.y]);
            whim.ticks_left = WHIM_TICKS[0] + whim.random.below(WHIM_TICKS[1]);
        }
        self.before.clear();
        self.before.extend(self.characters.iter().map(Character::feet));
        let mut tests = 0;
        self.world.advance(TICK, |world, seconds, _| {
            tests += self.crowd.step(world, &mut self.characters, &self.intents, seconds);
        });
        let abyss = crate::game::abyss(self.scene);
        let least = BLOCKED_PROGRESS * self.speed * TICK;
        for ((character, whim), &before) in self.characters.iter_mut().zip(&mut self.whims).zip(&self.before) {
            if character.feet().z < abyss {
                character.set_stance(Stance::at(whim.start));
            }
            whim.ticks_left = whim.ticks_left.saturating_sub(if character.feet().distance(before) < least {
                BLOCKED_IMPATIENCE
            } else {
                1
            });
        }
        tests
    }
}
