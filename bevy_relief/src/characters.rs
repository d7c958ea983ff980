//! Characters: their wishes, their step, and what came of it.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::Time;
use bevy_transform::components::Transform;
use relief::collide::{Body, BodyError, Character, Crowd, Intent, Stance, TriggerEvent, World};
use relief::geom::UpAxis;

use crate::{ReliefWorld, to_bevy, to_relief};

/// A capsule that walks and never passes through anything. Its entity has no parent, and its translation is its feet:
/// set that to put it somewhere else.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform, CharacterState)]
pub struct CharacterController {
    /// Its size and abilities; y is up whatever this says. Lower its height to crouch. It grows again once there is room.
    pub body: Body,
    /// The wanted velocity. Its y counts only if it [moves freely](Self::is_free).
    pub velocity: Vec3,
    /// Whether to jump if it is on the ground. Each step clears this.
    pub jump: bool,
    /// Whether it moves without gravity, as on a ladder, in water or in flight.
    pub is_free: bool,
}

/// What a character's last step came to.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// The collider that it stands on, and that surface's unit normal.
    pub ground: Option<(Entity, Vec3)>,
    /// Whether it is inside something, with no room on its own side.
    pub crushed: bool,
    /// How tall it is.
    pub height: f32,
    /// What it ran into, and what ran into it.
    pub hits: Vec<CharacterHit>,
    /// The sensors that it entered.
    pub entered: Vec<Entity>,
    /// The sensors that it left.
    pub exited: Vec<Entity>,
}

/// Something that a character met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// A collider or another character.
    pub entity: Entity,
    /// Where they touched.
    pub point: Vec3,
    /// The unit vector from there toward the character.
    pub normal: Vec3,
    /// How fast the two closed.
    pub speed: f32,
}

impl CharacterController {
    fn intent(&self) -> Intent {
        let intent = Intent::new([self.velocity.x.into(), self.velocity.z.into()]).with_jump(self.jump);
        if self.is_free { intent.with_rise(self.velocity.y.into()) } else { intent }
    }

    /// The character that it asks for at `feet`: the `known` one, as far as that still fits.
    fn character(&self, known: Option<Character>, feet: Vec3, world: &World) -> Result<Character, BodyError> {
        let body = self.body.with_up(UpAxis::Y);
        let known = known.filter(|known| known.body().with_size(known.body().radius, body.height) == body);
        let mut character = known.map_or_else(|| Character::new(body, to_relief(feet)), Ok)?;
        // Its own position is finer than the transform's, and is kept unless that has been set.
        if to_bevy(character.feet()) != feet {
            character.set_stance(Stance::at(to_relief(feet)));
        }
        character.set_height(world, body.height)?;
        Ok(character)
    }
}

pub(crate) fn step_characters(
    mut controllers: Query<(Entity, &mut CharacterController, &mut Transform, &mut CharacterState)>,
    time: Res<Time>,
    mut relief: ResMut<ReliefWorld>,
    mut crowd: Local<Crowd>,
) {
    let ReliefWorld { world, characters, entities } = &mut *relief;
    let mut known: EntityHashMap<_> = entities.drain(..).zip(characters.drain(..)).collect();
    let mut intents = Vec::new();
    for (entity, controller, transform, _) in &mut controllers {
        match controller.character(known.remove(&entity), transform.translation, world) {
            Ok(character) => {
                characters.push(character);
                entities.push(entity);
                intents.push(controller.intent());
            }
            Err(error) if controller.is_changed() => log::warn!("{entity} makes no character: {error}"),
            Err(_) => {}
        }
    }
    crowd.step(world, characters, &intents, time.delta_secs_f64());
    for (&entity, character) in relief.entities.iter().zip(&relief.characters) {
        if let Ok((_, mut controller, mut transform, mut state)) = controllers.get_mut(entity) {
            controller.jump = false;
            transform.translation = to_bevy(character.feet());
            state.set_if_neq(state_of(character, &relief));
        }
    }
}

fn state_of(character: &Character, relief: &ReliefWorld) -> CharacterState {
    let report = character.report();
    let hits = character.impacts().iter().filter_map(|impact| {
        let entity = relief.entity_of(impact.what)?;
        Some(CharacterHit {
            entity,
            point: to_bevy(impact.point),
            normal: to_bevy(impact.normal),
            speed: impact.speed as f32,
        })
    });
    let mut state = CharacterState {
        ground: report.ground.and_then(|ground| Some((relief.entity_of(ground.what)?, to_bevy(ground.normal)))),
        crushed: report.crushed,
        height: character.body().height as f32,
        hits: hits.collect(),
        ..CharacterState::default()
    };
    for &event in character.trigger_events() {
        match event {
            TriggerEvent::Entered(id) => state.entered.extend(Entity::try_from_bits(id)),
            TriggerEvent::Exited(id) => state.exited.extend(Entity::try_from_bits(id)),
        }
    }
    state
}
