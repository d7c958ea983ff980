//! From the text of a scene file to a scene.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use relief::collide::{AreaId, Body, Ground, Obstacle, Shape, World};
use relief::effects::{Emitter, Forces, Sway};
use relief::geom::{Aabb, Mesh, OrientedBox, Pose, Rotation, Sphere, Vec3, shapes};
use relief::index::Bvh;
use relief::random::Random;
use relief_io::{Model, ReadOptions};
use toml::Spanned;

use super::format::{self, Color, Position, or};
use super::{Asset, Creature, Prop, Scene, SceneError, Source, Spawn};

type Load<'a> = dyn FnMut(&str, &ReadOptions) -> Result<Asset, String> + 'a;
type Span = Range<usize>;

/// The layer of a terrain that is a mesh, so that things can be stood on it alone.
const TERRAIN: u32 = 4;
const MOST_PARTICLES: usize = 4_000_000;
const MOST_CREATURES: usize = 10_000;
const STONE: [u8; 3] = [200, 192, 178];

/// What is wrong, and where in the text.
struct Fault(Option<Span>, String);

fn fault(span: Span, cause: impl ToString) -> Fault {
    Fault(Some(span), cause.to_string())
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let cause = relief_io::foreign_message(error.message())
            .replace("unknown field", "unknown key")
            .replace("missing field", "missing key");
        Self(error.span(), cause.replace("expected f64", "expected a number"))
    }
}

struct Builder<'a, 'b> {
    scene: Scene,
    load: &'a mut Load<'b>,
    files: HashMap<(String, Option<format::Up>), usize>,
    /// For each model and scale.
    trees: HashMap<(usize, [u64; 3]), Arc<Bvh>>,
}

/// What the obstacles of an area, or those outdoors, have in common.
#[derive(Clone, Copy, Default)]
struct Group {
    area: Option<AreaId>,
    pose: Pose,
    color: Option<Color>,
}

pub(super) fn scene(name: &str, text: &str, load: &mut Load) -> Result<Scene, SceneError> {
    let scene = Scene {
        name: name.to_owned(),
        text: text.to_owned(),
        assets: Vec::new(),
        world: World::new(),
        terrain_color: None,
        models: Vec::new(),
        model_bounds: Vec::new(),
        props: Vec::new(),
        spawns: Vec::new(),
        found_spawn: Default::default(),
        creatures: Vec::new(),
        sources: Vec::new(),
        player: prop(Scene::SPHERE, Vec3::ZERO, Pose::IDENTITY, None),
        body: Body::default(),
        speed: 0.0,
        shoots: false,
    };
    let mut builder = Builder { scene, load, files: HashMap::new(), trees: HashMap::new() };
    builder.read(text).map(|()| builder.scene).map_err(|Fault(span, cause)| {
        let line = span.map(|span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        SceneError { file: name.to_owned(), line, cause }
    })
}

fn prop(model: usize, scale: Vec3, pose: Pose, color: Option<Color>) -> Prop {
    Prop { model, scale, pose, color: color.map(|color| color.0), sway: None, spin: Vec3::ZERO }
}

fn ordered(min: Vec3, max: Vec3, span: Span) -> Result<Aabb, Fault> {
    match (0..3).find(|&axis| min[axis] > max[axis]) {
        Some(axis) => {
            let name = ["x", "y", "z"][axis];
            let min = min[axis];
            let max = max[axis];
            Err(fault(span, format!("the box is inverted: its min {name}, {min}, is above its max, {max}; swap them")))
        }
        None => Ok(Aabb::new(min, max)),
    }
}

impl Builder<'_, '_> {
    fn read(&mut self, text: &str) -> Result<(), Fault> {
        if let Some(version) = toml::from_str::<format::Header>(text)?.version
            && !(1..=format::VERSION).contains(version.get_ref())
        {
            let given = version.get_ref();
            let known = format::VERSION;
            let cause = format!("it is in format version {given}, but this program reads up to {known}; update Relief");
            return Err(fault(version.span(), cause));
        }
        let file: format::File = toml::from_str(text)?;
        let unit = Aabb::new(Vec3::splat(-1.0), Vec3::splat(1.0));
        let corners: Vec<_> = shapes::cuboid(unit).unwrap_or_default().triangles().flat_map(|face| face.0).collect();
        let cube = Mesh::new(corners, (0..12).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect());
        for mesh in [cube, shapes::sphere(Vec3::ZERO, 1.0, 10)] {
            self.add_model(Arc::new(mesh.unwrap_or_default().into()));
        }

        self.scene.name = file.name.unwrap_or(std::mem::take(&mut self.scene.name));
        file.terrain.map(|terrain| self.terrain(terrain)).transpose()?;
        file.building.into_iter().try_for_each(|building| self.building(building))?;
        let outdoors = Group { color: file.outdoors.color, ..Group::default() };
        self.obstacles(outdoors, file.outdoors.boxes, file.outdoors.spheres, file.model)?;
        if self.scene.world.bounds().is_empty() {
            return Err(Fault(None, "there is nothing to stand on; give it a [terrain], boxes or a [[model]]".into()));
        }
        for spawn in file.spawn {
            self.scene.spawns.push(Spawn { position: self.position(&spawn.position)?, heading: spawn.heading.0 });
        }
        self.scene.shoots = !file.creature.is_empty();
        self.player(file.player.unwrap_or(Spanned::new(0..0, format::Player::default())))?;
        file.creature.into_iter().try_for_each(|creature| self.creature(creature))?;
        file.emitter.into_iter().try_for_each(|emitter| self.emitter(emitter))
    }

    fn add_model(&mut self, model: Arc<Model>) -> usize {
        self.scene.model_bounds.push(model.mesh.bounds());
        self.scene.models.push(model);
        self.scene.models.len() - 1
    }

    fn asset(&mut self, file: &Spanned<String>, up: Option<format::Up>, mut how: ReadOptions) -> Result<Asset, Fault> {
        how.up = if up == Some(format::Up::Y) { relief_io::Up::Y } else { relief_io::Up::Z };
        let asset = (self.load)(file.get_ref(), &how).map_err(|cause| fault(file.span(), cause))?;
        let is_empty = match &asset {
            Asset::Model(model) => model.mesh.faces().is_empty(),
            Asset::Grid(grid) => grid.bounds().is_empty(),
        };
        self.scene.assets.push(asset.clone());
        if is_empty { Err(fault(file.span(), format!("{} has no surface", file.get_ref()))) } else { Ok(asset) }
    }

    fn model_of(&mut self, file: &Spanned<String>, up: Option<format::Up>) -> Result<usize, Fault> {
        let key = (file.get_ref().clone(), up);
        if let Some(&index) = self.files.get(&key) {
            return Ok(index);
        }
        let index = match self.asset(file, up, ReadOptions::default())? {
            Asset::Model(model) => self.add_model(model),
            Asset::Grid(grid) => self.add_model(Arc::new(grid.to_mesh().into())),
        };
        self.files.insert(key, index);
        Ok(index)
    }

    fn terrain(&mut self, terrain: format::Terrain) -> Result<(), Fault> {
        let mut how = ReadOptions::default();
        let span = terrain.file.span();
        how.pixel_size = terrain.pixel_size.map(f64::from);
        how.terrain_rgb = terrain.terrain_rgb;
        how.heights = terrain.heights.map(|heights| heights.0);
        self.scene.terrain_color = terrain.color.map(|color| color.0);
        match (self.asset(&terrain.file, terrain.up, how)?, terrain.origin) {
            (Asset::Grid(grid), None) => *self.scene.world.ground_mut() = Ground::Grid(grid),
            (Asset::Grid(grid), Some(origin)) => {
                let cell = grid.cell();
                let placed = Arc::unwrap_or_clone(grid).placed(origin.0, cell).map_err(|error| fault(span, error))?;
                *self.scene.world.ground_mut() = placed.into();
            }
            (Asset::Model(_), Some(_)) => {
                return Err(fault(span, "only a height grid takes an origin; leave that out"));
            }
            (Asset::Model(model), None) => {
                let prop = prop(self.add_model(model), Vec3::splat(1.0), Pose::IDENTITY, terrain.color);
                let shape = self.mesh_of(&prop).map_err(|error| fault(span.clone(), error))?;
                self.place(Obstacle::new(shape).with_layers(Scene::SOLID | TERRAIN), Some(prop), span)?;
            }
        }
        Ok(())
    }

    fn position(&self, position: &Position) -> Result<Vec3, Fault> {
        match position.get_ref()[..] {
            [x, y, z] => Ok(Vec3::new(x.0, y.0, z.0)),
            [x, y] => {
                let above = Vec3::new(x.0, y.0, self.scene.world.bounds().max.z + 1.0);
                let found = self.scene.world.cast_ray(above, -Vec3::Z, f64::INFINITY, TERRAIN);
                let cause = || format!("there is no terrain at [{}, {}] to stand this on; give [x, y, z]", x.0, y.0);
                Ok(found.ok_or_else(|| fault(position.span(), cause()))?.hit.point)
            }
            _ => Err(fault(position.span(), "give [x, y, z], or [x, y] for a place on the terrain")),
        }
    }

    fn building(&mut self, building: format::Building) -> Result<(), Fault> {
        let position = building.position.map(|position| self.position(&position)).transpose()?;
        let pose = Pose::new(building.turn.into(), position.unwrap_or_default());
        let id = self.scene.world.add_building(building.name);
        for (span, area) in building.area.into_iter().map(|area| (area.span(), area.into_inner())) {
            let extent = match (area.min, area.max) {
                (Some(min), Some(max)) => Some(OrientedBox::from(ordered(min.into(), max.into(), span.clone())?)),
                (None, None) => None,
                _ => return Err(fault(span, "give the area both min and max, or neither")),
            };
            let added = self.scene.world.add_area(id, area.name, extent.map(|extent| extent.posed(pose).bounds()));
            let color = area.color.or(building.color);
            let added = added.map_err(|error| fault(span, error))?;
            self.obstacles(Group { area: Some(added), pose, color }, area.boxes, area.spheres, area.models)?;
        }
        Ok(())
    }

    fn obstacles(
        &mut self,
        group: Group,
        boxes: Vec<Spanned<format::Block>>,
        spheres: Vec<Spanned<format::Ball>>,
        models: Vec<format::Model>,
    ) -> Result<(), Fault> {
        let obstacle = |shape: Shape, solid: Option<bool>| {
            Obstacle::new(shape).with_area(group.area).with_layers(if solid == Some(false) { 0 } else { Scene::SOLID })
        };
        let look = |model, scale, pose, color: Option<Color>, visible: Option<bool>| {
            (visible != Some(false)).then(|| prop(model, scale, pose, color.or(group.color).or(Some(Color(STONE)))))
        };
        for (span, block) in boxes.into_iter().map(|block| (block.span(), block.into_inner())) {
            let bounds = ordered(block.min.into(), block.max.into(), span.clone())?;
            let pose = group.pose * Pose::new(block.turn.into(), bounds.center());
            let half = bounds.size() * 0.5;
            let shape = OrientedBox::new(pose.translation, half, pose.rotation).into();
            self.place(obstacle(shape, block.solid), look(Scene::CUBE, half, pose, block.color, block.visible), span)?;
        }
        for (span, ball) in spheres.into_iter().map(|ball| (ball.span(), ball.into_inner())) {
            let sphere = Sphere::new(group.pose.apply(ball.center.into()), ball.radius.0);
            let scale = Vec3::splat(sphere.radius);
            let pose = Pose::shift(sphere.center);
            let look = look(Scene::SPHERE, scale, pose, ball.color, ball.visible);
            self.place(obstacle(sphere.into(), ball.solid), look, span)?;
        }
        for model in models {
            let position = match &model.position {
                Some(position) if group.area.is_some() && position.get_ref().len() != 3 => {
                    return Err(fault(position.span(), "give [x, y, z]: a model in an area is placed in its building"));
                }
                Some(position) => self.position(position)?,
                None => Vec3::ZERO,
            };
            let pose = group.pose * Pose::new(model.turn.into(), position);
            let span = model.file.span();
            let mut prop = prop(self.model_of(&model.file, model.up)?, model.scale.into(), pose, model.color);
            let mut rest = self.scene.bounds_of(&prop);
            prop.sway = model.sway.map(|sway| {
                let way = Rotation::about(Vec3::Z, sway.heading.0).apply(Vec3::X);
                let phase = Random::new(self.scene.props.len() as u64).between(0.0, 1.0);
                Sway::new(way * or(sway.amplitude, rest.size().z / 25.0), or(sway.period, 3.0)).with_phase(phase)
            });
            prop.spin = model.spin.map_or(Vec3::ZERO, Vec3::from);
            if prop.spin != Vec3::ZERO && model.solid != Some(false) {
                return Err(fault(span, "a model that spins cannot block; add solid = false"));
            } else if prop.spin != Vec3::ZERO {
                let reach =
                    rest.corners().map(|corner| corner.distance(pose.translation)).into_iter().fold(0.0, f64::max);
                rest = Aabb::new(pose.translation - Vec3::splat(reach), pose.translation + Vec3::splat(reach));
            } else if model.solid != Some(false) {
                let shape = self.mesh_of(&prop).map_err(|error| fault(span.clone(), error))?;
                self.place(obstacle(shape, None), None, span.clone())?;
            }
            let reach = prop.sway.map_or(rest, |sway| sway.bounds(rest));
            self.place(obstacle(reach.into(), Some(false)), Some(prop), span)?;
        }
        Ok(())
    }

    fn mesh_of(&mut self, prop: &Prop) -> Result<Shape, relief::geom::MeshError> {
        let key = (prop.model, prop.scale.to_array().map(f64::to_bits));
        if !self.trees.contains_key(&key) {
            let mesh = &self.scene.models[prop.model].mesh;
            let unposed = Prop { pose: Pose::IDENTITY, ..*prop };
            let scaled = Mesh::new(mesh.vertices().iter().map(|&v| unposed.place(v)).collect(), mesh.faces().to_vec())?;
            self.trees.insert(key, Arc::new(Bvh::new(scaled)));
        }
        Ok(Shape::Mesh(self.trees[&key].clone(), prop.pose))
    }

    /// Adds an obstacle, and the prop that is drawn when it is in view.
    fn place(&mut self, mut obstacle: Obstacle, prop: Option<Prop>, span: Span) -> Result<(), Fault> {
        obstacle.id = self.scene.props.len() as u64;
        obstacle.layers |= if prop.is_some() { Scene::VISIBLE } else { 0 };
        self.scene.props.extend(prop);
        self.scene.world.insert(obstacle).map(drop).map_err(|error| fault(span, error))
    }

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

    fn player(&mut self, player: Spanned<format::Player>) -> Result<(), Fault> {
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

    fn creature(&mut self, creature: format::Creature) -> Result<(), Fault> {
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

    fn emitter(&mut self, given: format::Emitter) -> Result<(), Fault> {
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
