//! A scene on the device, and what a frame shows of it.

use relief::geom::{Camera, Mesh, Pose, Rotation, Sphere, Vec3, shapes};
use relief::terrain::{HeightGrid, Palette};
use relief_gpu::render::{Finish, GpuShape, Item, Picture, Setting, TooLarge, Uploader};
use relief_io::MeshAsset;
use relief_jobs::internal::has_no_overhang;
use relief_sim::{Prop, Scene, Session};

use crate::shell::mesh_view;

/// The colour of a mesh that has none and is no terrain.
const PLASTER: [u8; 3] = [222, 212, 196];
/// Of more particles than this, only every so many are drawn.
const MOST_PARTICLES: usize = 30_000;

/// How a figure rocks as it walks.
#[derive(Clone, Copy, Default)]
struct Stride {
    feet: Vec3,
    /// Radians; π to a step.
    phase: f64,
    /// From zero when it stands to one when it walks.
    vigour: f64,
}

pub(super) struct Stage {
    /// For each of the scene's models: its shape, and its colour unless a prop has one.
    shapes: Vec<(GpuShape, [u8; 3])>,
    terrain: Option<GpuShape>,
    particle: GpuShape,
    /// The scene's props by model, so that copies share a draw call.
    props: Vec<Prop>,
    /// For the creatures, then the players.
    strides: Vec<Stride>,
    /// The scene's time when they were last followed.
    seconds: f64,
}

impl Stage {
    pub fn new(scene: &Scene, uploader: &Uploader) -> Result<Self, TooLarge> {
        let tile = 4.0 * scene.body().height;
        let upload = |(index, model): (usize, &MeshAsset)| {
            let is_plain = model.is_plain();
            let is_ground = has_no_overhang(&model.mesh);
            // The first prop is the terrain, or the one mesh that is the whole scene.
            let first = scene.props().first().filter(|prop| prop.model == index && index > Scene::SPHERE);
            let is_world = first.is_some() && scene.terrain().is_none();
            if is_plain && is_ground && is_world && first.is_some_and(|prop| prop.color.is_none()) {
                return Ok((uploader.ground(&mesh_view(&by_slope(model.mesh.clone())), tile)?, [255; 3]));
            }
            let view = mesh_view(model);
            let shape =
                if is_ground || is_plain && is_world { uploader.ground(&view, tile) } else { uploader.shape(&view) };
            Ok((shape?, if is_plain { PLASTER } else { [255; 3] }))
        };
        let terrain = scene.terrain().map(|grid| match scene.terrain_color() {
            Some(_) => grid.to_mesh().into(),
            None => painted(grid).unwrap_or_else(|| by_slope(grid.to_mesh())),
        });
        let ball = shapes::sphere(Vec3::ZERO, 0.5, 3).unwrap_or_default();
        let mut props = scene.props().to_vec();
        props.sort_by_key(|prop| prop.model);
        Ok(Self {
            shapes: scene.models().iter().map(AsRef::as_ref).enumerate().map(upload).collect::<Result<_, _>>()?,
            terrain: terrain.map(|model| uploader.ground(&mesh_view(&model), tile)).transpose()?,
            particle: uploader.shape(&(&ball).into())?,
            props,
            strides: Vec::new(),
            seconds: 0.0,
        })
    }

    /// Follows the figures' steps through the `seconds` of a frame.
    pub fn stride(&mut self, session: &Session, seconds: f64) {
        let now = session.snapshot();
        let height = session.scene().body().height;
        self.strides.resize(now.creatures.len() + now.players.len(), Stride::default());
        let times = [std::mem::replace(&mut self.seconds, now.seconds), now.seconds];
        let creatures = now.creatures.iter().map(|creature| (creature.feet, creature.riding));
        let figures = creatures.chain(now.players.iter().map(|player| (player.feet, player.riding)));
        for (stride, (feet, riding)) in self.strides.iter_mut().zip(figures).filter(|_| seconds > 0.0) {
            let Vec3 { x, y, .. } =
                feet - session.scene().carried(riding, std::mem::replace(&mut stride.feet, feet), times);
            let pace = (x.hypot(y) / seconds / height).min(4.0);
            stride.phase += seconds * 8.0 * pace.sqrt();
            stride.vigour += ((3.0 * pace).min(1.0) - stride.vigour) * (10.0 * seconds).min(1.0);
        }
    }

    fn item(&self, prop: &Prop) -> Item<'_> {
        let (shape, plain) = &self.shapes[prop.model];
        Item::new(shape).with_scale(prop.scale).with_pose(prop.pose).with_color(prop.color.unwrap_or(*plain))
    }

    pub fn picture(&self, session: &Session, camera: Camera, with_player: bool) -> Picture<'_> {
        let scene = session.scene();
        let seconds = session.seconds();
        let height = scene.body().height;
        let ahead = camera.axes()[0];
        let shadows = Sphere::new(camera.pose().translation + ahead * (16.0 * height), 26.0 * height);
        let haze = (0.65 * scene.world().bounds().size().max_element()).max(150.0 * height);
        let mut picture = Picture::new(camera, Setting::Outdoors { haze, shadows });
        picture.seconds = seconds;
        let items = &mut picture.items;
        self.add_figures(session, with_player, items);
        items.extend(self.props.iter().map(|prop| {
            let bend = prop.sway.map_or(Vec3::ZERO, |sway| sway.offset(seconds));
            self.item(prop).with_pose(prop.pose_at(seconds)).with_bend(bend)
        }));
        items.extend(scene.mover_props(session.snapshot().seconds).map(|prop| self.item(&prop)));
        let color = scene.terrain_color().unwrap_or([255; 3]);
        items.extend(self.terrain.iter().map(|terrain| Item::new(terrain).with_color(color)));
        self.add_shots(session, items);
        self.add_particles(session, items);
        picture
    }

    fn add_figures<'a>(&'a self, session: &Session, with_player: bool, items: &mut Vec<Item<'a>>) {
        let now = session.snapshot();
        let scene = session.scene();
        let hidden = (!with_player).then(|| session.me().id);
        let creatures = now.creatures.iter().map(|creature| (creature.alive, creature.heading));
        let figures = creatures.chain(now.players.iter().map(|player| (Some(player.id) != hidden, player.heading)));
        let shown = figures.zip(&self.strides).filter(|((is_shown, _), _)| *is_shown);
        for (prop, ((_, heading), stride)) in now.props(scene, hidden).zip(shown) {
            let swing = stride.vigour * stride.phase.sin();
            let ahead = Rotation::about(Vec3::Z, heading).apply(Vec3::X);
            let hop = Pose::shift(Vec3::Z * (0.025 * scene.body().height * swing.abs()));
            let rock = Pose::turn_about(stride.feet, Rotation::about(ahead, 3.5 * swing));
            items.push(self.item(&prop).with_pose(hop * rock * prop.pose));
        }
    }

    /// Each shot as a streak from its player's right hand, which shortens toward where it ended.
    fn add_shots<'a>(&'a self, session: &Session, items: &mut Vec<Item<'a>>) {
        let now = session.snapshot();
        let body = session.scene().body();
        for (shot, player) in now.shots.iter().filter_map(|shot| Some((shot, now.player(shot.by)?))) {
            let hand = Vec3::new(1.2 * body.radius, -1.15 * body.radius, 0.52 * body.height);
            let hand = player.feet + Rotation::about(Vec3::Z, player.heading).apply(hand);
            let from = hand.lerp(shot.to, (f64::from(now.tick.wrapping_sub(shot.tick)) / 12.0).min(0.95).powi(3));
            if let Ok(pose) = Camera::aim(from.lerp(shot.to, 0.5), shot.to) {
                let half = Vec3 { x: from.distance(shot.to) / 2.0, ..Vec3::splat(body.radius / 16.0) };
                let streak = Item::new(&self.shapes[Scene::CUBE].0).with_scale(half).with_pose(pose);
                items.push(streak.with_color([255, 236, 120]).with_finish(Finish::Glowing));
            }
        }
    }

    fn add_particles<'a>(&'a self, session: &Session, items: &mut Vec<Item<'a>>) {
        let count: usize = session.sprays().iter().map(|spray| spray.particles.len()).sum();
        for spray in session.sprays() {
            items.extend(spray.particles.iter().step_by(count.div_ceil(MOST_PARTICLES).max(1)).map(|particle| {
                // It shrinks away through the last third of its life.
                let size = Vec3::splat(spray.size * (3.0 * particle.life / spray.lifetime).clamp(0.01, 1.0));
                Item::new(&self.particle)
                    .with_scale(size)
                    .with_pose(Pose::shift(particle.position))
                    .with_color(spray.color)
            }));
        }
    }
}

fn by_slope(mesh: Mesh) -> MeshAsset {
    let mut model = MeshAsset::from(mesh);
    model.colors = Palette::default().vertex_colors(&model.mesh);
    model
}

/// A grid in its materials, if it has any. A face has that of its highest corner, so a bank belongs to the level above
/// it and paints do not run into each other.
fn painted(grid: &HeightGrid) -> Option<MeshAsset> {
    let mut colors = grid.vertex_colors()?;
    let (mut vertices, mut faces) = grid.to_mesh().into_parts();
    for face in &mut faces {
        let highest = face.iter().max_by(|&&a, &&b| vertices[a as usize].z.total_cmp(&vertices[b as usize].z))?;
        let color = colors[*highest as usize];
        for corner in face {
            if colors[*corner as usize] != color {
                vertices.push(vertices[*corner as usize]);
                colors.push(color);
                *corner = vertices.len() as u32 - 1;
            }
        }
    }
    let mut model = MeshAsset::from(Mesh::new(vertices, faces).ok()?);
    model.colors = colors;
    Some(model)
}
