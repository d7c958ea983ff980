//! Walkers who stroll through the [`town`](crate::town), in any engine.

use relief::collide::{Body, Character, Intent, World};
use relief::geom::Vec3;
use relief::random::Random;

use crate::processor_seconds;
use crate::town::{HEIGHT, RADIUS, Town};

pub const TICK: f64 = 1.0 / 60.0;
pub const WALKERS: usize = 10_000;

/// Some characters in one engine.
pub trait Engine {
    /// Steps each by the intent of its index.
    fn step(&mut self, intents: &[Intent]);
    fn feet(&self, walker: usize) -> Vec3;
    fn is_grounded(&self, walker: usize) -> bool;
}

pub struct Relief(pub World, pub Vec<Character>);

impl Relief {
    pub fn new(town: &Town, starts: &[Vec3]) -> Self {
        let body = Body::default().with_size(RADIUS, HEIGHT);
        Self(town.world(), starts.iter().map(|&feet| Character::new(body, feet).expect("a sound body")).collect())
    }
}

impl Engine for Relief {
    fn step(&mut self, intents: &[Intent]) {
        self.1.iter_mut().zip(intents).for_each(|(walker, &intent)| _ = walker.step(&self.0, intent, TICK));
    }

    fn feet(&self, walker: usize) -> Vec3 {
        self.1[walker].feet()
    }

    fn is_grounded(&self, walker: usize) -> bool {
        self.1[walker].is_grounded()
    }
}

/// What the walkers want. All engines get the same, except that each walker is turned back from the town's edge.
pub struct Plan<'a> {
    town: &'a Town,
    intents: Vec<Intent>,
    random: Random,
    tick: usize,
    top_speed: f64,
}

impl<'a> Plan<'a> {
    pub fn new(town: &'a Town, top_speed: f64) -> Self {
        Self { town, intents: vec![Intent::default(); WALKERS], random: Random::new(2), tick: 0, top_speed }
    }

    /// Steps every walker once, and returns the seconds that the engine took.
    pub fn tick(&mut self, engine: &mut dyn Engine) -> f64 {
        for (walker, intent) in self.intents.iter_mut().enumerate() {
            if self.tick == 0 || (self.tick + walker).is_multiple_of(60) {
                let (sin, cos) = self.random.between(0.0, std::f64::consts::TAU).sin_cos();
                let speed = 5.0 * (self.top_speed / 5.0).powf(self.random.between(0.0, 1.0));
                intent.velocity = [speed * cos, speed * sin];
            }
            intent.jump = self.top_speed > 5.0 && self.random.below(200) == 0;
            let feet = engine.feet(walker);
            let half = self.town.width / 2.0 - 8.0;
            for (velocity, at) in intent.velocity.iter_mut().zip([feet.x, feet.y]).filter(|(_, at)| at.abs() > half) {
                *velocity = -velocity.copysign(at);
            }
        }
        self.tick += 1;
        let start = processor_seconds();
        engine.step(&self.intents);
        processor_seconds() - start
    }
}

/// An engine's walkers at 5 m/s, who have had half a second to settle.
pub struct Stroll<'a> {
    plan: Plan<'a>,
    engine: Box<dyn Engine>,
}

impl<'a> Stroll<'a> {
    pub fn new(town: &'a Town, engine: impl Engine + 'static) -> Self {
        let mut stroll = Self { plan: Plan::new(town, 5.0), engine: Box::new(engine) };
        stroll.seconds(30);
        stroll
    }

    /// The seconds of one step, over this many ticks.
    pub fn seconds(&mut self, ticks: usize) -> f64 {
        (0..ticks).map(|_| self.plan.tick(&mut *self.engine)).sum::<f64>() / (ticks * WALKERS) as f64
    }

    /// How far they have got from `starts` on average, and the share that stands on something.
    fn outcome(&self, starts: &[Vec3]) -> [f64; 2] {
        let mean = |value: &dyn Fn(usize) -> f64| (0..WALKERS).map(value).sum::<f64>() / WALKERS as f64;
        [mean(&|one| self.engine.feet(one).distance(starts[one])), mean(&|one| self.engine.is_grounded(one).into())]
    }

    /// Whether a peer's walkers did about the same, and the figures in words.
    pub fn compare(&self, peer: &Self, name: &str, starts: &[Vec3]) -> (bool, String) {
        let [ours, theirs] = [self, peer].map(|side| side.outcome(starts));
        let words = |[away, grounded]: [f64; 2]| format!("{away:.2} m away, {:.1}% grounded", grounded * 100.0);
        let agree = (ours[0] / theirs[0] - 1.0).abs() < 0.15 && (ours[1] - theirs[1]).abs() < 0.1;
        (agree, format!("{}; {name} {}", words(ours), words(theirs)))
    }
}
