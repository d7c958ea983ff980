//! Sets of compass directions.

use std::f32::consts::TAU;

/// Some of the compass, in equal sectors counted clockwise from north. By default, none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bearings(u128);

impl Bearings {
    /// How many sectors there are.
    pub const SECTORS: usize = 128;
    /// The whole compass.
    pub const ALL: Self = Self(u128::MAX);

    /// The sectors that `holds` accepts.
    pub fn from_fn(holds: impl Fn(usize) -> bool) -> Self {
        Self((0..Self::SECTORS).fold(0, |bits, sector| bits | u128::from(holds(sector)) << sector))
    }

    /// A bit for each sector, the first the lowest.
    pub fn bits(self) -> u128 {
        self.0
    }

    /// The sector of a direction.
    pub fn sector(east: f64, north: f64) -> usize {
        (Self::place(east as f32, north as f32) + 0.5) as usize % Self::SECTORS
    }

    /// From 0 outside the set to 1 inside it, blended between the middles of sectors.
    pub(crate) fn share_toward(self, east: f32, north: f32) -> f32 {
        let place = Self::place(east, north);
        let [before, after] = [0, 1].map(|next| f32::from(self.0.rotate_right(place as u32 + next) as u8 & 1));
        before + (after - before) * (place - (place as u32) as f32)
    }

    /// In sectors, and a whole turn more so that it is positive.
    fn place(east: f32, north: f32) -> f32 {
        (east.atan2(north) / TAU + 1.0) * Self::SECTORS as f32
    }
}
