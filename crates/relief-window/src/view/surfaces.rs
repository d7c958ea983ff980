//! Meshes, height grids and point clouds, to look at and probe.

use std::path::Path;

use eframe::egui::{Checkbox, Ui};
use relief::geom::{Aabb, Rotation, Vec3};
use relief::index::Bvh;
use relief::terrain::Palette;
use relief_draw::legend::count;
use relief_gpu::render::{GpuShape, Item, Picture, Setting, Uploader};
use relief_io::{Kind, MeshAsset};
use relief_jobs::internal::{Job, has_no_overhang};
use relief_jobs::{Error, Observer, Result};

use super::files::{Files, short_name};
use super::orbit::{self, Orbit};
use super::picking::{self, Ruler};
use super::{PickedPoint, Scene, ViewRequest, Viewed};
use crate::shell::theme::{figure, heading};
use crate::shell::{Area, Shell, mesh_view};

/// For meshes without colours of their own, in turn.
const PLASTERS: [[u8; 3]; 4] = [[226, 216, 200], [168, 196, 226], [226, 178, 160], [182, 212, 176]];

struct Layer {
    name: String,
    shape: GpuShape,
    tree: Bvh,
    color: [u8; 3],
    is_shown: bool,
}

pub(super) struct Surfaces {
    layers: Vec<Layer>,
    bounds: Aabb,
    setting: Setting,
    ruler: Ruler,
    orbit: Orbit,
    pointed: Option<Vec3>,
    drawn: usize,
}

impl Surfaces {
    pub fn open(files: &Files, options: &ViewRequest, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let mut job = Job::new(&options.read, observer)?;
        let mut layers = Vec::new();
        let mut is_terrain = true;
        for (path, plaster) in files.surfaces.iter().zip(PLASTERS.into_iter().cycle()) {
            let mut model = read(&mut job, path, options)?;
            job.progress("preparing", None)?;
            let is_ground = has_no_overhang(&model.mesh);
            let is_bare = model.is_plain();
            if is_ground && is_bare {
                model.colors =
                    ground_colors(&model, &options.colors.palette(options.thinning.sea_level.unwrap_or(0.0)));
            }
            is_terrain &= is_ground;
            let (shape, tree) = rayon::join(|| uploader.shape(&mesh_view(&model)), || Bvh::new(model.mesh.clone()));
            let shape = shape.map_err(|error| Error::invalid(format!("{}: {error}", path.display())))?;
            let color = if is_bare && !is_ground { plaster } else { [255; 3] };
            layers.push(Layer { name: short_name(path), shape, tree, color, is_shown: true });
        }
        let bounds = layers.iter().fold(Aabb::EMPTY, |bounds, layer| bounds.union(layer.tree.bounds()));
        let points = layers.iter().flat_map(|layer| orbit::sample(layer.tree.mesh())).collect();
        Ok(Self {
            layers,
            bounds,
            setting: if is_terrain { Setting::Map } else { Setting::Studio },
            ruler: Ruler::new(job.coordinates().unit.unwrap_or_default(), (bounds.size().length() * 1e-4).min(0.01)),
            orbit: Orbit::new(Rotation::IDENTITY, points, 72.0, 36.0),
            pointed: None,
            drawn: 0,
        })
    }

    fn shown(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.is_shown)
    }
}

fn read(job: &mut Job, path: &Path, options: &ViewRequest) -> Result<MeshAsset> {
    let input = job.open(path)?;
    let refuse = |cause: &dyn std::fmt::Display| Error::invalid(format!("{}: {cause}", path.display()));
    let model = match input.kind() {
        Kind::Points => {
            let mut scanner = options.thinning.scanner()?;
            job.points_of(input, |points| scanner.extend(points).map(drop).map_err(|error| refuse(&error)))?;
            scanner.to_mesh().into()
        }
        _ => job.model_of(input)?.0,
    };
    if model.mesh.faces().is_empty() {
        return Err(refuse(
            &"it makes no triangle; that needs three points off one line, within `spacing` and `max_edge`",
        ));
    }
    Ok(model)
}

/// Without light, which the renderer adds.
fn ground_colors(model: &MeshAsset, palette: &Palette) -> Vec<[u8; 3]> {
    let color = |(vertex, normal): (&Vec3, Vec3)| {
        if vertex.z < palette.sea_level { &palette.water } else { &palette.ground }.color(normal.z.abs())
    };
    model.mesh.vertices().iter().zip(model.mesh.vertex_normals()).map(color).collect()
}

impl Scene for Surfaces {
    fn update(&mut self, _: &mut Shell) -> Result<()> {
        Ok(())
    }

    fn panel(&mut self, ui: &mut Ui, _: &mut Shell) {
        heading(ui, "Surfaces");
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
        for layer in &mut self.layers {
            ui.add(Checkbox::new(&mut layer.is_shown, &layer.name));
            figure(ui, "Triangles", count(layer.shape.triangles()));
        }
        heading(ui, "Extent");
        let Aabb { min, max } = self.bounds;
        let ruler = &self.ruler;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            figure(ui, name, format!("{} to {}", ruler.number(min[axis]), ruler.length(max[axis])));
        }
        heading(ui, "Mouse and keys");
        orbit::KEYS.into_iter().for_each(|(key, meaning)| figure(ui, key, meaning));
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let camera = self.orbit.steer(area, shell, self.pointed, true)?;
        let mut picture = Picture::new(camera, self.setting);
        picture.items.extend(self.shown().map(|layer| Item::new(&layer.shape).with_color(layer.color)));
        self.drawn = shell.draw(area, picture).drawn;
        self.pointed = area.pointer_ray(&camera).and_then(|(eye, ray)| {
            let depths = self.shown().filter_map(|layer| Some(layer.tree.first_hit(eye, ray, f64::INFINITY)?.1));
            depths.reduce(f64::min).map(|depth| eye + ray * depth)
        });
        self.pointed.inspect(|&at| picking::label_height(area, &self.ruler, at));
        Ok(())
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        orbit::KEYS.into()
    }

    fn finish(self: Box<Self>) -> Result<Viewed> {
        Ok(Viewed {
            triangles: self.layers.iter().map(|layer| layer.shape.triangles()).sum(),
            triangles_drawn: self.drawn,
            eye: Some(self.orbit.eye().to_array()),
            at: Some(self.orbit.stand.target.to_array()),
            probe: self.pointed.map(|at| PickedPoint { at: at.to_array(), gap: None }),
            ..Viewed::default()
        })
    }
}
