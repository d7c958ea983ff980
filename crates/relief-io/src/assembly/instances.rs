//! From a file's placements, which may scale, shear or mirror, to shared meshes and rigid poses.
//!
//! A placement is split into a stretch and a pose (a QR decomposition, by Gram and Schmidt). Copies whose stretches agree
//! to the file's rounding share one stretched mesh.

use std::collections::HashMap;

use relief::geom::{Aabb, Mesh, Pose, Rotation, Vec3};

use super::{AssemblyAsset, PlacedPart, part_names};
use crate::georeference::{Context, check_reach};
use crate::mesh::{Affine, Placement, RawMesh, too_many_parts};
use crate::{Error, Metadata, Result, limits};

/// Stretches that differ by less than this share are one: 3MF files give their matrices to six decimals.
const SAME_STRETCH: f64 = 2e-6;
/// A copy is compared with so many of the latest stretches of its mesh.
const COMPARED: usize = 8;

/// A run of faces, and the meshes that have been made of it.
struct Shape {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    center: Vec3,
    stretched: Vec<(Affine, usize)>,
}

/// The assembly of a mesh that was read for its instances.
pub(crate) fn of_mesh_file(mut raw: RawMesh, context: &Context, metadata: &mut Metadata) -> Result<AssemblyAsset> {
    let conversion = raw.conversion(context, metadata)?;
    let placements = raw.take_placements();
    if placements.len() > limits::PARTS {
        return Err(too_many_parts());
    } else if placements.is_empty() {
        return Err(Error::new("it has points but no faces", "give a mesh"));
    }
    metadata.parts = part_names(placements.iter().map(|placement| placement.name.as_str()), &metadata.name);
    let metres = raw.stored.horizontal.map(|metres| metres / conversion.length_factor());
    let mut assembly = AssemblyAsset { metres, ..AssemblyAsset::default() };
    let mut shapes: HashMap<_, Shape> = HashMap::new();
    for (Placement { faces, place, .. }, name) in placements.into_iter().zip(&metadata.parts) {
        let shape = shapes.entry(faces.clone()).or_insert_with(|| {
            let (vertices, faces) = raw.run(faces);
            Shape { center: Aabb::around(vertices.iter().copied()).center(), vertices, faces, stretched: Vec::new() }
        });
        let placed = |point: Vec3| conversion.apply(place.apply(point));
        let whole = conversion.linear_map().map(|[x, y, z]| Affine([x, y, z, Vec3::ZERO]).after(place));
        let (mesh, pose) = match whole.filter(|_| place != Affine::IDENTITY).and_then(split) {
            Some((turn, stretch)) => {
                let pose = Pose::new(turn, placed(shape.center)?);
                (shape.stretched_by(stretch, &mut assembly)?, pose)
            }
            None => {
                let vertices = shape.vertices.iter().map(|&vertex| placed(vertex)).collect::<Result<_>>()?;
                (add_mesh(&mut assembly, vertices, &shape.faces, place)?, Pose::IDENTITY)
            }
        };
        assembly.parts.push(PlacedPart::new(name, mesh, pose));
    }
    metadata.bounds = assembly.bounds();
    Ok(assembly)
}

impl Shape {
    /// The index of its mesh under a stretch about its centre, which is the mesh's origin.
    fn stretched_by(&mut self, stretch: Affine, assembly: &mut AssemblyAsset) -> Result<usize> {
        let is_same = |other: &Affine| {
            (0..3).all(|axis| stretch.0[axis].distance(other.0[axis]) <= SAME_STRETCH * stretch.0[axis].length())
        };
        if let Some(&(_, mesh)) = self.stretched.iter().rev().take(COMPARED).find(|known| is_same(&known.0)) {
            return Ok(mesh);
        }
        let stretch = if is_same(&Affine::IDENTITY) { Affine::IDENTITY } else { stretch };
        let vertices = self.vertices.iter().map(|&vertex| stretch.apply(vertex - self.center)).collect();
        let mesh = add_mesh(assembly, vertices, &self.faces, stretch)?;
        self.stretched.push((stretch, mesh));
        Ok(mesh)
    }
}

/// Adds the mesh of vertices that have been through `map`, and returns its index.
fn add_mesh(assembly: &mut AssemblyAsset, vertices: Vec<Vec3>, faces: &[[u32; 3]], map: Affine) -> Result<usize> {
    let mesh = Mesh::new(vertices, faces.iter().map(|&face| map.wind(face)).collect());
    let mesh = mesh.map_err(|error| Error::damaged(error.to_string()))?;
    mesh.bounds().corners().into_iter().try_for_each(check_reach)?;
    assembly.meshes.push(mesh.into());
    Ok(assembly.meshes.len() - 1)
}

/// The turn and the stretch before it that make up a map, unless that flattens things.
fn split(Affine([x, y, z, _]): Affine) -> Option<(Rotation, Affine)> {
    let first = x.normalized()?;
    let third = x.cross(y).normalized()?;
    let back = Rotation::from_rows([first, third.cross(first), third])?;
    Some((back.inverse(), Affine([back.apply(x), back.apply(y), back.apply(z), Vec3::ZERO])))
}
