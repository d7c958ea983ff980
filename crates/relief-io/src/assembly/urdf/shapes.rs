//! The shapes of a robot's links: boxes, round primitives and mesh files, each made once.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::path::Path;
use std::sync::Arc;

use relief::geom::{Aabb, Mesh, Pose, Vec3, shapes};
use roxmltree::Node;

use super::locate::locate;
use super::{MeshLoader, numbers_or, origin};
use crate::mesh::{Affine, check_copies};
use crate::text::quote;
use crate::xml::{child, children, fixed_numbers, located, required};
use crate::{Error, Metadata, Result};

/// With so many sides a cylinder is true to 0.8 thousandths of its radius. A sphere, which bends both ways, needs more
/// around it, and a quarter as many from its equator to a pole.
const CYLINDER_SIDES: u32 = 80;
const SPHERE_SIDES: u32 = 104;

pub(super) struct LinkShapes<'a> {
    folder: Option<&'a Path>,
    load: MeshLoader<'a>,
    /// What lengths are multiplied by.
    factor: f64,
    pub meshes: Vec<Arc<Mesh>>,
    /// The mesh of each geometry by its name and attributes, unless it has no size.
    known: HashMap<Vec<String>, Option<usize>>,
    triangles: u64,
}

impl<'a> LinkShapes<'a> {
    pub fn new(folder: Option<&'a Path>, load: MeshLoader<'a>, factor: f64) -> Self {
        Self { folder, load, factor, meshes: Vec::new(), known: HashMap::new(), triangles: 0 }
    }

    /// The index of a link's mesh and its pose on the link: all its collision shapes, or else its visual ones.
    pub fn of_link(&mut self, link: Node, metadata: &mut Metadata) -> Result<Option<(usize, Pose)>> {
        let kind = if child(link, "collision").is_some() { "collision" } else { "visual" };
        let mut placed = Vec::new();
        for shape in children(link, kind) {
            let geometry = child(shape, "geometry").and_then(|geometry| geometry.first_element_child());
            let lack =
                || located(Error::new(format!("a <{kind}> has no geometry"), "give it one, or remove it"), shape);
            let mesh = self.of_geometry(geometry.ok_or_else(lack)?, metadata)?;
            placed.extend(mesh.zip(Some(origin(shape, self.factor)?)));
        }
        if placed.len() < 2 {
            return Ok(placed.pop());
        }
        let mut all = Mesh::default();
        for (mesh, pose) in placed {
            self.count(self.meshes[mesh].faces().len())?;
            all.append(&self.meshes[mesh].posed(pose));
        }
        self.meshes.push(all.into());
        Ok(Some((self.meshes.len() - 1, Pose::IDENTITY)))
    }

    fn count(&mut self, triangles: usize) -> Result<()> {
        self.triangles += triangles as u64;
        check_copies(self.triangles)
    }

    fn of_geometry(&mut self, geometry: Node, metadata: &mut Metadata) -> Result<Option<usize>> {
        let attributes = geometry.attributes().flat_map(|attribute| [attribute.name(), attribute.value()]);
        let key: Vec<String> = [geometry.tag_name().name()].into_iter().chain(attributes).map(String::from).collect();
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let (mesh, scale) = match geometry.tag_name().name() {
            "mesh" => (self.mesh_file(geometry, metadata)?, scale(geometry)?),
            _ => (primitive(geometry)?, [1.0; 3]),
        };
        self.count(mesh.faces().len())?;
        let map = Affine::from_parts([0.0; 3], [0.0; 4], scale.map(|own| own * self.factor));
        let vertices = mesh.vertices().iter().map(|&vertex| map.apply(vertex)).collect();
        let mesh = Mesh::new(vertices, mesh.faces().iter().map(|&face| map.wind(face)).collect());
        let mesh = mesh.map_err(|error| located(Error::damaged(error.to_string()), geometry))?;
        // A shape without a size stands in for none.
        let has_area = mesh.triangles().any(|face| face.area_normal() != Vec3::ZERO);
        let index = has_area.then_some(self.meshes.len());
        self.meshes.extend(has_area.then(|| mesh.into()));
        self.known.insert(key, index);
        Ok(index)
    }

    fn mesh_file(&self, geometry: Node, metadata: &mut Metadata) -> Result<Mesh> {
        let name = required(geometry, "filename")?;
        let path = self.folder.and_then(|folder| locate(name, folder)).ok_or_else(|| {
            let way_out = match name.contains("package://") {
                true => "keep the robot in the folder of that package, or beside it",
                false => "keep the meshes where the robot names them, from its own folder",
            };
            let cause =
                format!("its mesh \"{}\" is missing", name.replace(|sign: char| sign.is_control() || sign == '"', "?"));
            located(Error::new(cause, way_out), geometry)
        })?;
        let (mesh, warnings) = (self.load)(&path)?;
        metadata.warnings.extend(warnings);
        metadata.referenced.push(path);
        Ok(mesh)
    }
}

/// A mesh's three factors. Some files give one for all.
fn scale(geometry: Node) -> Result<[f64; 3]> {
    numbers_or(Some(geometry), "scale", [1.0])
        .map(|[all]| [all; 3])
        .or_else(|_| numbers_or(Some(geometry), "scale", [1.0; 3]))
}

fn primitive(geometry: Node) -> Result<Mesh> {
    let negative = || located(Error::new("a shape has a negative size", "correct it"), geometry);
    let length = |attribute: &str| match fixed_numbers(required(geometry, attribute)?, geometry)? {
        [length] if length >= 0.0 => Ok(length),
        _ => Err(negative()),
    };
    let made = match geometry.tag_name().name() {
        "box" => {
            let half = Vec3::from(fixed_numbers(required(geometry, "size")?, geometry)?) / 2.0;
            if half != half.abs() {
                return Err(negative());
            }
            shapes::cuboid(Aabb::new(-half, half))
        }
        "cylinder" => {
            let radius = length("radius")?;
            let top = length("length")? / 2.0;
            shapes::revolved(&[[0.0, -top], [radius, -top], [radius, top], [0.0, top]], CYLINDER_SIDES)
        }
        "sphere" => shapes::revolved(&capsule_outline(length("radius")?, 0.0), SPHERE_SIDES),
        "capsule" => shapes::revolved(&capsule_outline(length("radius")?, length("length")?), SPHERE_SIDES),
        other => {
            let cause = format!("a link has the unknown shape {}", quote(other.as_bytes()));
            return Err(located(Error::new(cause, "give a box, a cylinder, a sphere, a capsule or a mesh"), geometry));
        }
    };
    made.map_err(|error| Error::damaged(error.to_string()))
}

/// Two half balls with `length` between them, from the bottom up.
fn capsule_outline(radius: f64, length: f64) -> Vec<[f64; 2]> {
    let steps = SPHERE_SIDES / 4;
    let from_pole = (0..=steps).map(|step| {
        let (across, down) = (FRAC_PI_2 * f64::from(step) / f64::from(steps)).sin_cos();
        [radius * across, if step == steps { 0.0 } else { radius * down } + length / 2.0]
    });
    let mut outline: Vec<_> = from_pole.clone().map(|[across, down]| [across, -down]).chain(from_pole.rev()).collect();
    outline.dedup();
    outline
}
