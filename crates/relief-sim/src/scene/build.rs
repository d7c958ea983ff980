//! From the text of a scene file to a scene.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use relief::collide::{AreaId, Body, Ground, Obstacle, Shape, World};
use relief::effects::Sway;
use relief::geom::{Aabb, Mesh, OrientedBox, Pose, Rotation, Sphere, Vec3, shapes};
use relief::index::Bvh;
use relief::random::Random;
use relief_io::{MeshAsset, ReadOptions};
use toml::Spanned;

use super::format::{self, Color, Position, or};
use super::{Asset, Prop, Scene, SceneError, Spawn};

type Load<'a> = dyn FnMut(&str, &ReadOptions) -> Result<Asset, String> + 'a;
type Span = Range<usize>;
/// An obstacle, how it looks if it is seen, and where the text gives it.
type Piece = (Obstacle, Option<Prop>, Span);

/// The layer of a terrain that is a mesh, so that things can be stood on it alone.
const TERRAIN: u32 = 4;
const STONE: [u8; 3] = [200, 192, 178];

/// What is wrong, and where in the text.
pub(super) struct Fault(Option<Span>, String);

pub(super) fn fault(span: Span, cause: impl ToString) -> Fault {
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

pub(super) struct Builder<'a, 'b> {
    pub scene: Scene,
    load: &'a mut Load<'b>,
    files: HashMap<(String, Option<format::Up>), usize>,
    /// For each model and scale.
    trees: HashMap<(usize, [u64; 3]), Arc<Bvh>>,
}

/// What the obstacles of an area, or those outdoors, have in common.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub area: Option<AreaId>,
    pub pose: Pose,
    pub color: Option<Color>,
}

impl Group {
    fn obstacle(&self, shape: Shape, solid: Option<bool>) -> Obstacle {
        Obstacle::new(shape).with_area(self.area).with_layers(if solid == Some(false) { 0 } else { Scene::SOLID })
    }
}

pub(super) fn scene(name: &str, text: &str, load: &mut Load) -> Result<Scene, SceneError> {
    let scene = Scene {
        name: name.to_owned(),
        text: text.to_owned(),
        assets: Vec::new(),
        world: Arc::default(),
        movers: Arc::default(),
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

pub(super) fn prop(model: usize, scale: Vec3, pose: Pose, color: Option<Color>) -> Prop {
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
        file.mover.into_iter().try_for_each(|mover| self.mover(mover))?;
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

    pub fn world(&mut self) -> &mut World {
        Arc::make_mut(&mut self.scene.world)
    }

    pub fn add_model(&mut self, model: Arc<MeshAsset>) -> usize {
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

    pub fn model_of(&mut self, file: &Spanned<String>, up: Option<format::Up>) -> Result<usize, Fault> {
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
            (Asset::Grid(grid), None) => *self.world().ground_mut() = Ground::Grid(grid),
            (Asset::Grid(grid), Some(origin)) => {
                let cell = grid.cell();
                let placed = Arc::unwrap_or_clone(grid).placed(origin.0, cell).map_err(|error| fault(span, error))?;
                *self.world().ground_mut() = placed.into();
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

    pub fn position(&self, position: &Position) -> Result<Vec3, Fault> {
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
        let id = self.world().add_building(building.name);
        for (span, area) in building.area.into_iter().map(|area| (area.span(), area.into_inner())) {
            let extent = match (area.min, area.max) {
                (Some(min), Some(max)) => Some(OrientedBox::from(ordered(min.into(), max.into(), span.clone())?)),
                (None, None) => None,
                _ => return Err(fault(span, "give the area both min and max, or neither")),
            };
            let added = self.world().add_area(id, area.name, extent.map(|extent| extent.posed(pose).bounds()));
            let color = area.color.or(building.color);
            let added = added.map_err(|error| fault(span, error))?;
            self.obstacles(Group { area: Some(added), pose, color }, area.boxes, area.spheres, area.models)?;
        }
        Ok(())
    }

    pub fn primitives(
        &self,
        group: Group,
        boxes: Vec<Spanned<format::Block>>,
        spheres: Vec<Spanned<format::Ball>>,
    ) -> Result<Vec<Piece>, Fault> {
        let mut pieces = Vec::new();
        let look = |model, scale, pose, color: Option<Color>, visible: Option<bool>| {
            (visible != Some(false)).then(|| prop(model, scale, pose, color.or(group.color).or(Some(Color(STONE)))))
        };
        for (span, block) in boxes.into_iter().map(|block| (block.span(), block.into_inner())) {
            let bounds = ordered(block.min.into(), block.max.into(), span.clone())?;
            let pose = group.pose * Pose::new(block.turn.into(), bounds.center());
            let half = bounds.size() * 0.5;
            let shape = OrientedBox::new(pose.translation, half, pose.rotation).into();
            pieces.push((
                group.obstacle(shape, block.solid),
                look(Scene::CUBE, half, pose, block.color, block.visible),
                span,
            ));
        }
        for (span, ball) in spheres.into_iter().map(|ball| (ball.span(), ball.into_inner())) {
            let sphere = Sphere::new(group.pose.apply(ball.center.into()), ball.radius.0);
            let scale = Vec3::splat(sphere.radius);
            let pose = Pose::shift(sphere.center);
            let look = look(Scene::SPHERE, scale, pose, ball.color, ball.visible);
            pieces.push((group.obstacle(sphere.into(), ball.solid), look, span));
        }
        Ok(pieces)
    }

    fn obstacles(
        &mut self,
        group: Group,
        boxes: Vec<Spanned<format::Block>>,
        spheres: Vec<Spanned<format::Ball>>,
        models: Vec<format::Model>,
    ) -> Result<(), Fault> {
        for (obstacle, look, span) in self.primitives(group, boxes, spheres)? {
            self.place(obstacle, look, span)?;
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
                self.place(group.obstacle(shape, None), None, span.clone())?;
            }
            let reach = prop.sway.map_or(rest, |sway| sway.bounds(rest));
            self.place(group.obstacle(reach.into(), Some(false)), Some(prop), span)?;
        }
        Ok(())
    }

    pub fn mesh_of(&mut self, prop: &Prop) -> Result<Shape, relief::geom::MeshError> {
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
        self.world().insert(obstacle).map(drop).map_err(|error| fault(span, error))
    }
}
