//! Triggers: volumes that block nothing, and tell when a character enters or leaves them.

use super::obstacle::Shape;
use super::world::{ObstacleKey, World};
use crate::geom::{Capsule, Vec3};

/// What a character did to the [trigger](super::Obstacle::trigger) with this id during a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerEvent {
    /// It began to overlap it.
    Entered(u64),
    /// It ceased to, or the trigger was removed.
    Exited(u64),
}

/// The triggers that a character is in.
#[derive(Clone, Debug, Default)]
pub(super) struct Presence {
    pub inside: Vec<(ObstacleKey, u64)>,
    pub events: Vec<TriggerEvent>,
}

impl Presence {
    /// Replaces the events with those of a straight move by `motion` that ended as `capsule`.
    #[inline]
    pub fn follow(&mut self, world: &World, capsule: Capsule, motion: Vec3, mask: u32) {
        self.events.clear();
        if !(world.triggers.is_empty() && self.inside.is_empty()) {
            self.compare(world, capsule, motion, mask);
        }
    }

    fn compare(&mut self, world: &World, capsule: Capsule, motion: Vec3, mask: u32) {
        let start = capsule.shifted(-motion);
        let path = capsule.bounds().union(start.bounds());
        self.inside.retain(|&(key, id)| {
            let trigger = world.get(key).filter(|obstacle| obstacle.is_trigger && obstacle.layers & mask != 0);
            let stays = trigger.is_some_and(|trigger| holds(&trigger.shape, capsule));
            self.events.extend((!stays).then_some(TriggerEvent::Exited(id)));
            stays
        });
        let left = self.events.len();
        let mut near = Vec::new();
        world.slots_among(&world.triggers, path, |slot| near.push(slot));
        near.sort_unstable();
        for slot in near {
            let key = world.key_of(slot);
            let Some(trigger) = world.seen(slot, mask) else { continue };
            if self.inside.iter().any(|&(held, _)| held == key) {
                continue;
            } else if holds(&trigger.shape, capsule) {
                self.inside.push((key, trigger.id));
                self.events.push(TriggerEvent::Entered(trigger.id));
            } else if !self.events[..left].contains(&TriggerEvent::Exited(trigger.id)) {
                let mut is_crossed = false;
                trigger.shape.volumes_in(path, &mut |_, volume| is_crossed |= volume.sweep(start, motion).is_some());
                if is_crossed {
                    self.events.extend([TriggerEvent::Entered(trigger.id), TriggerEvent::Exited(trigger.id)]);
                }
            }
        }
    }
}

/// Whether `capsule` touches `shape` or is inside it. A mesh has an inside by its generalised winding number.
fn holds(shape: &Shape, capsule: Capsule) -> bool {
    let mut touches = false;
    shape.volumes_in(capsule.bounds(), &mut |_, volume| touches |= volume.contact(capsule).gap <= 0.0);
    match shape {
        Shape::Mesh(tree, pose) => touches || tree.winding_number(pose.inverse().apply(capsule.ends[0])).abs() > 0.5,
        Shape::Volume(_) => touches,
    }
}
