//! The bearings in which recent beams passed above all terrain. In others, a mountain may be higher than its mesh.

use relief::geom::Vec3;
use relief_draw::hud::Bearings;

/// A beam that dips more than about a degree and brings nothing back has only run out of range.
const LEVEL: f64 = -0.02;
/// After this many seconds a lower beam takes the place of a sector's highest, and after the second it is forgotten.
const STALE: [f64; 2] = [1.0, 2.5];

#[derive(Clone, Debug)]
pub(super) struct Lookout {
    highest: [Option<Sight>; Bearings::SECTORS],
    /// The time of the latest beam.
    now: f64,
}

#[derive(Clone, Copy, Debug)]
struct Sight {
    time: f64,
    rise: f64,
    is_open: bool,
}

impl Lookout {
    pub fn new() -> Self {
        Self { highest: [None; Bearings::SECTORS], now: 0.0 }
    }

    /// Takes a beam by its unit direction in the world. It speaks for its own sector and the two beside it.
    pub fn note(&mut self, time: f64, direction: Vec3, has_return: bool) {
        self.now = time;
        if direction.z < LEVEL {
            return;
        }
        let middle = Bearings::sector(direction.x, direction.y) + Bearings::SECTORS;
        for sector in middle - 1..=middle + 1 {
            let highest = &mut self.highest[sector % Bearings::SECTORS];
            if highest.is_none_or(|old| direction.z >= old.rise || (time - old.time).abs() >= STALE[0]) {
                *highest = Some(Sight { time, rise: direction.z, is_open: !has_return });
            }
        }
    }

    pub fn open_sky(&self) -> Bearings {
        let is_open = |sight: Sight| sight.is_open && (self.now - sight.time).abs() < STALE[1];
        Bearings::from_fn(|sector| self.highest[sector].is_some_and(is_open))
    }
}
