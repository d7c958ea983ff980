//! Checks that a flight and the terrain that it resumes share a frame. With a guessed frame, alerts would miss hills.

use relief::geom::{Aabb, Vec3};
use relief_io::Metadata;

use crate::{Error, Job, Result};

/// What is known of the terrain that a flight goes on from.
#[derive(Clone, Debug)]
pub(super) struct EarlierTerrain(Option<Metadata>);

impl EarlierTerrain {
    /// The last file that `job` has read, if any.
    pub fn of(job: &Job) -> Self {
        Self(job.last_input().cloned())
    }

    /// Refuses a source with this first position unless both it and the terrain are placed on Earth, or neither is.
    pub fn check(&self, source: &Metadata, first: Vec3) -> Result<()> {
        let Some(terrain) = &self.0 else { return Ok(()) };
        // Eastings and northings tell their system by their size, since nothing local comes near them.
        let around = terrain.bounds.grown(terrain.bounds.size().max_element());
        let holds = |Vec3 { x, y, .. }: Vec3| Aabb::contains(around, Vec3::new(x, y, around.center().z));
        let is_in_its_projection = terrain.georeference.origin.is_none() && holds(first) && !holds(Vec3::ZERO);
        let (placed, other) = match (source.georeference.is_placed(), terrain.georeference.is_placed()) {
            (false, true) if !is_in_its_projection => (terrain, source),
            (true, false) => (source, terrain),
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "{}: nothing ties it to the Earth, as {} is; give the place of its zero as `origin=LON,LAT,HEIGHT`",
            other.name, placed.name
        )))
    }
}
