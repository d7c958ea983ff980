//! What never changes in a world, and the file that describes it.

mod actors;
mod build;
mod floor;
mod format;
mod mover;
mod open;
#[cfg(feature = "net")]
mod pack;
#[cfg(all(test, feature = "net"))]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use relief::collide::{Body, Ground, World};
use relief::effects::{Emitter, Forces, Sway};
use relief::geom::{Aabb, Frustum, OrientedBox, Pose, Rotation, Vec3};
use relief::terrain::HeightGrid;
use relief_io::MeshAsset;

pub(crate) use floor::Floors;
pub(crate) use mover::{Mover, TIME_ROUNDING};

/// What a file that a scene names holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Asset {
    /// A mesh, with whatever colours it has.
    Model(Arc<MeshAsset>),
    /// A height grid.
    Grid(Arc<HeightGrid>),
}

impl From<MeshAsset> for Asset {
    fn from(model: MeshAsset) -> Self {
        Self::Model(model.into())
    }
}

impl From<HeightGrid> for Asset {
    fn from(grid: HeightGrid) -> Self {
        Self::Grid(grid.into())
    }
}

/// Why a text makes no [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The scene file's name.
    pub file: String,
    /// The line at fault, counting from 1, if one is.
    pub line: Option<usize>,
    /// What is wrong, and the way out.
    pub cause: String,
}

impl fmt::Display for SceneError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.file, self.cause),
            None => write!(out, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for SceneError {}

/// One thing to draw: a model, scaled along its own axes and then posed. Boxes and spheres are models too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prop {
    /// Its index in [`Scene::models`].
    pub model: usize,
    /// The factors along the model's axes, none negative.
    pub scale: Vec3,
    /// Where it stands.
    pub pose: Pose,
    /// Red, green and blue in sRGB, which multiply the model's own colours.
    pub color: Option<[u8; 3]>,
    /// How it sways, in the world's axes, from the bottom to the top of its [`bounds`](Scene::bounds_of).
    pub sway: Option<Sway>,
    /// The axis through its origin that it turns about, in the model's axes, as long as its degrees a second.
    pub spin: Vec3,
}

impl Prop {
    /// Its pose once it has spun for so long.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        let turn = self.spin.normalized().map(|axis| Rotation::about(axis, self.spin.length() * seconds));
        turn.map_or(self.pose, |turn| self.pose * Pose::new(turn, Vec3::ZERO))
    }

    /// Where a point of the model stands, at rest.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.pose.apply(Vec3::new(point.x * self.scale.x, point.y * self.scale.y, point.z * self.scale.z))
    }
}

/// Where a player enters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spawn {
    /// The feet.
    pub position: Vec3,
    /// The way it faces, in degrees counter-clockwise from x.
    pub heading: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Creature {
    /// How it looks with its feet at the origin, facing along x.
    pub look: Prop,
    pub body: Body,
    pub start: Vec3,
    pub speed: f64,
    /// If there are none, it is drawn to the nearest player within `sight`.
    pub waypoints: Vec<Vec3>,
    pub attraction: f64,
    pub drag: f64,
    pub sight: f64,
    pub points: i16,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub emitter: Emitter,
    pub forces: Forces,
    pub bounces: bool,
    /// How many come at once, and the seconds between such bursts.
    pub burst: (usize, f64),
    pub capacity: usize,
    pub color: [u8; 3],
    pub size: f64,
}

/// A world at rest: its terrain, buildings, models, movers, spawns, creatures and emitters.
#[derive(Clone, Debug)]
pub struct Scene {
    name: String,
    text: String,
    /// What the text's files held, in the order in which they were asked for.
    assets: Vec<Asset>,
    pub(crate) world: Arc<World>,
    pub(crate) movers: Arc<Vec<Mover>>,
    terrain_color: Option<[u8; 3]>,
    models: Vec<Arc<MeshAsset>>,
    model_bounds: Vec<Aabb>,
    props: Vec<Prop>,
    spawns: Vec<Spawn>,
    found_spawn: OnceLock<[Spawn; 1]>,
    pub(crate) creatures: Vec<Creature>,
    pub(crate) sources: Vec<Source>,
    pub(crate) player: Prop,
    body: Body,
    speed: f64,
    shoots: bool,
}

impl Scene {
    /// The layer of the [`world`](Self::world)'s obstacles that block. The others are there only to be culled.
    pub const SOLID: u32 = 1;
    /// The layer of those that are drawn. Their ids are indices into [`props`](Self::props).
    pub const VISIBLE: u32 = 2;
    /// The index among the models of the cube from -1 to 1, which every box is drawn with. Its faces share no vertices.
    pub const CUBE: usize = 0;
    /// The index of the sphere of radius 1.
    pub const SPHERE: usize = 1;

    /// The name that it gives itself, or else that of its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What there is to run into at time 0. Query it with the mask [`SOLID`](Self::SOLID). For later times there is
    /// [`MovingWorld`](crate::MovingWorld).
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The terrain, if it is a height grid. One that is a mesh is the first prop.
    pub fn terrain(&self) -> Option<&HeightGrid> {
        if let Ground::Grid(grid) = self.world.ground() { Some(grid) } else { None }
    }

    /// The colour that the file gives the terrain.
    pub fn terrain_color(&self) -> Option<[u8; 3]> {
        self.terrain_color
    }

    /// The models that props, creatures and players are drawn with.
    pub fn models(&self) -> &[Arc<MeshAsset>] {
        &self.models
    }

    /// Everything to draw that stays in its place.
    pub fn props(&self) -> &[Prop] {
        &self.props
    }

    /// The creatures as things to draw, where they start.
    pub fn creature_props(&self) -> impl Iterator<Item = Prop> + '_ {
        self.creatures.iter().map(|one| Prop { pose: Pose::shift(one.start) * one.look.pose, ..one.look })
    }

    /// Replaces `found` with the indices, in order, of the props that may be in view at any moment of their sway.
    pub fn props_in_view(&self, frustum: &Frustum, found: &mut Vec<u64>) {
        self.world.in_view(frustum, Self::VISIBLE, found);
    }

    /// A box around a prop of this scene at rest.
    pub fn bounds_of(&self, prop: &Prop) -> Aabb {
        let corners = OrientedBox::from(self.model_bounds[prop.model]).corners();
        Aabb::around(corners.map(|corner| prop.place(corner)))
    }

    /// Has every player enter here, in place of the file's spawns. Players who join get the file's.
    pub fn set_spawn(&mut self, position: Vec3, heading: f64) -> Result<(), SceneError> {
        if !(position.is_finite() && position.abs().max_element() <= 1e9 && heading.is_finite()) {
            let cause = "a spawn needs a finite heading, and a position within a billion of zero".into();
            return Err(SceneError { file: self.name.clone(), line: None, cause });
        }
        self.spawns = vec![Spawn { position, heading }];
        Ok(())
    }

    /// A player's size and abilities.
    pub fn body(&self) -> Body {
        self.body
    }

    /// A player's top speed.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Whether players can shoot.
    pub fn shoots(&self) -> bool {
        self.shoots
    }

    /// How far a player's eyes, and its shots, are above its feet.
    pub fn eye_height(&self) -> f64 {
        self.body.height - self.body.radius / 2.0
    }
}
