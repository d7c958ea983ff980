//! A character's cache of the still things around it, in a fattened box. It stays in that for many steps, so the
//! world's trees are seldom searched.

use super::obstacle::Shape;
use super::volume::{Volume, encloses};
use super::world::{Source, World};
use crate::geom::{Aabb, Vec3};

/// The box reaches this many widths of what is asked to each side. Wider, and each step goes through a longer list;
/// narrower, and the list is made more often.
const MARGIN: f64 = 1.0;
/// A mesh with more faces than this in the box is searched at each step instead, which bounds a crowd's memory.
const MOST_FACES: usize = 256;

/// A volume or a whole mesh, with its box about the cache's corner.
#[derive(Clone, Copy, Debug)]
struct Entry {
    min: [f32; 3],
    max: [f32; 3],
    source: Source,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nearby {
    region: Aabb,
    revision: u64,
    /// In the order of their sources.
    entries: Vec<Entry>,
}

impl Nearby {
    /// Visits at least the still obstacles' volumes that reach into `region`, in an order that does not depend on
    /// what was asked before. `mask` must be the same each time.
    #[inline]
    pub fn volumes_in(&mut self, world: &World, region: Aabb, mask: u32, mut visit: impl FnMut(Source, &Volume)) {
        for entry in self.entries_in(world, region, mask) {
            let source = entry.source;
            match (world.seen(source.slot, mask).map(|obstacle| &obstacle.shape), source.face()) {
                (Some(Shape::Volume(volume)), _) => visit(source, volume),
                (Some(shape), Some(face)) => visit(source, &shape.face(face)),
                (Some(shape), None) => {
                    let mut faces = Vec::new();
                    shape.volumes_in(region, &mut |face, _| faces.push(face));
                    faces.sort_unstable();
                    faces.into_iter().for_each(|face| visit(Source { face, ..source }, &shape.face(face)));
                }
                (None, _) => {}
            }
        }
    }

    /// Whether the box of any still obstacle, or of a face of one, overlaps `region`.
    #[inline]
    pub fn has_any_in(&mut self, world: &World, region: Aabb, mask: u32) -> bool {
        self.entries_in(world, region, mask).any(|&Entry { source, .. }| {
            let mut overlaps = false;
            match (world.seen(source.slot, mask).map(|obstacle| &obstacle.shape), source.face()) {
                (Some(shape), Some(face)) => overlaps = shape.face(face).bounds().overlaps(region),
                (Some(shape), None) => {
                    shape.volumes_in(region, &mut |_, one| overlaps |= one.bounds().overlaps(region))
                }
                (None, _) => {}
            }
            overlaps
        })
    }

    /// At least the entries that overlap `region`.
    #[inline]
    fn entries_in(&mut self, world: &World, region: Aabb, mask: u32) -> impl Iterator<Item = &Entry> {
        if self.revision != world.revision || !encloses(self.region, region) {
            self.fill(world, region, mask);
        }
        // Rounding keeps the order of numbers, so boxes that overlap still do.
        let min = self.local(region.min);
        let max = self.local(region.max);
        self.entries.iter().filter(move |entry| {
            let apart = |axis: usize| (entry.min[axis] > max[axis]) | (entry.max[axis] < min[axis]);
            !(apart(0) | apart(1) | apart(2))
        })
    }

    #[inline]
    fn local(&self, point: Vec3) -> [f32; 3] {
        let local = point - self.region.min;
        [local.x as f32, local.y as f32, local.z as f32]
    }

    fn add(&mut self, bounds: Aabb, source: Source) {
        self.entries.push(Entry { min: self.local(bounds.min), max: self.local(bounds.max), source });
    }

    fn fill(&mut self, world: &World, asked: Aabb, mask: u32) {
        let size = asked.size();
        let region = asked.grown(MARGIN * size.x.min(size.y).min(size.z));
        self.region = region;
        self.revision = world.revision;
        self.entries.clear();
        world.still_slots_in(region, |slot| {
            let Some(obstacle) = world.seen(slot, mask) else { return };
            let first = self.entries.len();
            let mut is_whole = true;
            if let Shape::Mesh(..) = obstacle.shape {
                obstacle.shape.volumes_in(region, &mut |face, volume| {
                    is_whole = self.entries.len() - first == MOST_FACES;
                    if !is_whole {
                        self.add(volume.bounds(), Source { slot, face });
                    }
                });
                is_whole &= self.entries.len() > first;
            }
            if is_whole {
                self.entries.truncate(first);
                self.add(world.slots[slot as usize].bounds, Source { slot, face: Source::NONE });
            }
        });
        self.entries.sort_unstable_by_key(|entry| entry.source);
    }
}
