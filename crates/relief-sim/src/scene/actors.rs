//! The tables of a scene file that are no obstacles: the player, creatures and emitters.

use std::sync::Arc;

use relief::collide::Body;
use relief::effects::{Emitter, Forces};
use relief::geom::{Mesh, Pose, Rotation, Vec3, shapes};
use toml::Spanned;

use super::build::{Builder, Fault, fault, prop};
use super::format::{self, Color, or};
use super::{Creature, Prop, Scene, Source};

const MOST_PARTICLES: usize = 4_000_000;
const MOST_CREATURES: usize = 10_000;

impl Builder<'_, '_> {
    /// How a creature or a player looks: as its file does, or else as its capsule.
    fn figure(
        &mut self,
        file: Option<(usize, Vec3, Rotation)>,
        body: &Body,
        color: Option<Color>,
        plain: [u8; 3],
    ) -> Prop {
        if let Some((model, scale, turn)) = file {
            return prop(model, scale, Pose::new(turn, Vec3::ZERO), color);
        }
        let center = Vec3::Z * body.radius;
        let stretch = Vec3::Z * (body.height - 2.0 * body.radius);
        // With an odd number of rings none lies on the equator, so the halves can be pulled apart.
        let (mut vertices, faces) = shapes::sphere(center, body.radius, 9).unwrap_or_default().into_parts();
        vertices.iter_mut().filter(|vertex| vertex.z > body.radius).for_each(|vertex| *vertex += stretch);
        let model = self.add_model(Arc::new(Mesh::new(vertices, faces).unwrap_or_default().into()));
        prop(model, Vec3::splat(1.0), Pose::IDENTITY, color.or(Some(Color(plain))))
    }

    pub fn player(&mut self, player: Spanned<format::Player>) -> Result<(), Fault> {
        let span = player.span();
        let player = player.into_inner();
        let usual = Body::default();
        let body = usual
            .with_size(or(player.radius, usual.radius), or(player.height, usual.height))
            .with_step(or(player.step, usual.step))
            .with_slope(or(player.slope, usual.slope))
            .with_jump(or(player.jump, usual.jump))
            .with_gravity(or(player.gravity, usual.gravity))
            .with_mask(Scene::SOLID);
        body.validate().map_err(|error| fault(span, error))?;
        let model = player.file.map(|file| self.model_of(&file, player.up)).transpose()?;
        let file = model.map(|model| (model, player.scale.into(), player.turn.into()));
        self.scene.player = self.figure(file, &body, player.color, [64, 120, 214]);
        self.scene.body = body;
        self.scene.speed = or(player.speed, 10.0);
        self.scene.shoots = player.shoots.unwrap_or(self.scene.shoots);
        Ok(())
    }

    pub fn creature(&mut self, creature: format::Creature) -> Result<(), Fault> {
        let span = creature.position.span();
        let radius = or(creature.radius, 0.5);
        let body = self.scene.body.with_size(radius, or(creature.height, 2.0 * radius));
        body.validate().map_err(|error| fault(span.clone(), error))?;
        if self.scene.creatures.len() == MOST_CREATURES {
            return Err(fault(span, format!("a scene can have at most {MOST_CREATURES} creatures")));
        } else if !creature.waypoints.is_empty() && creature.attraction.is_some() {
            return Err(fault(span, "a creature either patrols or is attracted; give waypoints or attraction"));
        }
        let model = creature.file.map(|file| self.model_of(&file, creature.up)).transpose()?;
        let file = model.map(|model| (model, creature.scale.into(), creature.turn.into()));
        let creature = Creature {
            look: self.figure(file, &body, creature.color, [214, 96, 64]),
            body,
            start: self.position(&creature.position)?,
            speed: or(creature.speed, 2.0),
            waypoints: creature.waypoints.iter().map(|point| self.position(point)).collect::<Result<_, _>>()?,
            attraction: or(creature.attraction, 3.0),
            drag: or(creature.drag, 1.0),
            sight: or(creature.sight, f64::INFINITY),
            points: creature.points.unwrap_or(1),
        };
        self.scene.creatures.push(creature);
        Ok(())
    }

    pub fn emitter(&mut self, given: format::Emitter) -> Result<(), Fault> {
        let position = self.position(&given.position)?;
        let burst = (given.burst.unwrap_or(0) as usize, or(given.every, f64::INFINITY));
        let emitter = Emitter::new(position)
            .with_velocity(given.velocity.map_or(Vec3::ZERO, Vec3::from), or(given.spread, 0.5))
            .with_lifetime(or(given.lifetime, 2.0))
            .with_rate(or(given.rate, if burst.0 > 0 { 0.0 } else { 50.0 }));
        let forces = Forces::default()
            .with_acceleration(given.acceleration.map_or(Vec3::ZERO, Vec3::from))
            .with_gravity(or(given.gravity, 0.0))
            .with_drag(or(given.drag, 0.0))
            .with_attraction(position, or(given.attraction, 0.0))
            .with_bounce(or(given.bounce, 0.0).min(1.0));
        let bursts_alive = (emitter.lifetime / burst.1).floor() + 1.0;
        let capacity = (emitter.rate * (emitter.lifetime + 0.05) + burst.0 as f64 * bursts_alive + 1.0) as usize;
        if capacity > MOST_PARTICLES - self.scene.sources.iter().map(|source| source.capacity).sum::<usize>() {
            let cause = format!("more than {MOST_PARTICLES} particles would live at once; lower the rate or lifetime");
            return Err(fault(given.position.span(), cause));
        }
        let color = given.color.map_or([255; 3], |color| color.0);
        let size = or(given.size, 0.1);
        self.scene.sources.push(Source {
            emitter,
            forces,
            bounces: given.bounce.is_some(),
            burst,
            capacity,
            color,
            size,
        });
        Ok(())
    }
}
