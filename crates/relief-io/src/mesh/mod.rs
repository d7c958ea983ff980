//! Meshes: each format gives a [`RawMesh`], which is checked and placed in one way.

mod affine;
mod collada;
mod companions;
mod draco;
pub(crate) mod gltf;
pub(crate) mod landxml;
mod lineage;
mod model;
mod names;
pub(crate) mod obj;
mod original;
mod placement;
pub(crate) mod ply;
mod polygon;
mod solids;
pub(crate) mod stl;
mod texturing;
mod three_mf;

use std::path::Path;

use relief::geom::{Mesh, Vec3};

pub(crate) use affine::Affine;
pub use lineage::Lineage;
pub(crate) use lineage::place_vertices;
pub use model::{MeshAsset, NamedPart, Submesh, Texture};
use names::PartNames;
pub(crate) use names::tidy;
pub use original::MeshFile;
pub(crate) use placement::{Detail, Placement, too_many_parts};
pub(crate) use texturing::Texturing;

use crate::assembly::part_names;
use crate::bytes::Bytes;
use crate::georeference::{Context, Conversion, Stored};
use crate::text::counted;
use crate::{Error, Format, Metadata, Result, Up, limits};

/// A mesh as its file has it.
#[derive(Default)]
pub(crate) struct RawMesh {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
    pub stored: Stored,
    pub names: PartNames,
    /// In a format that has copies, every part.
    pub placements: Vec<Placement>,
    /// Everything but the mesh itself.
    pub looks: MeshAsset,
}

/// Reads any format but PLY. `folder` holds the files that it may refer to.
pub(crate) fn read(bytes: Bytes, folder: Option<&Path>, detail: Detail, metadata: &mut Metadata) -> Result<RawMesh> {
    match metadata.format {
        Format::Stl => stl::read(bytes),
        Format::Obj => obj::read(bytes),
        Format::Gltf => gltf::read(bytes, folder, detail, metadata),
        Format::ThreeMf => three_mf::read(bytes, detail),
        Format::Collada => collada::read(bytes, detail),
        _ => draco::read(bytes),
    }
}

/// Refuses a count of vertices or triangles beyond the limit.
pub(crate) fn check_count(count: u64) -> Result<()> {
    if count <= limits::MESH_ELEMENTS as u64 {
        return Ok(());
    }
    let cause = format!("{count} vertices or triangles are beyond the limit of {}", limits::MESH_ELEMENTS);
    Err(Error::new(cause, "export it again if it is damaged, or else split or simplify it"))
}

/// Refuses a scene whose copies of its meshes come to more than the limit. A small file can ask for any number.
pub(crate) fn check_copies(triangles: u64) -> Result<()> {
    if triangles <= limits::SCENE_TRIANGLES {
        return Ok(());
    }
    let cause = format!("its scene comes to more than the limit of {} triangles", limits::SCENE_TRIANGLES);
    Err(Error::new(cause, "export it again if it is damaged, or else export only a part of it"))
}

impl RawMesh {
    /// Checks it, and finds the way to the working coordinates.
    pub fn conversion(&mut self, context: &Context, metadata: &mut Metadata) -> Result<Conversion> {
        check_count(self.vertices.len().max(self.faces.len()) as u64)?;
        metadata.read = self.vertices.len() as u64;
        if !self.vertices.iter().all(|vertex| vertex.is_finite()) {
            self.drop_unsound_vertices(metadata)?;
        }
        if self.vertices.is_empty() {
            return Err(Error::new("it holds no vertices", "check what was selected when it was exported"));
        }
        if self.faces.is_empty() && metadata.format == Format::Obj {
            metadata.warn("it has no faces, so it is read as points; if it should have, it is cut short");
        }
        self.stored.y_up |=
            context.options.up == Up::Y && !matches!(metadata.format, Format::Collada | Format::LandXml);
        Conversion::new(&self.stored, context, metadata, || self.stored.center_of(&self.vertices))
    }

    pub fn converted(mut self, context: &Context, metadata: &mut Metadata) -> Result<MeshAsset> {
        let conversion = self.conversion(context, metadata)?;
        let parts = Some(self.take_placements()).filter(|parts| parts.len() <= limits::PARTS).unwrap_or_default();
        metadata.parts = part_names(parts.iter().map(|part| part.name.as_str()), &metadata.name);
        for vertex in &mut self.vertices {
            *vertex = conversion.apply(*vertex)?;
        }
        let mesh = Mesh::new(self.vertices, self.faces).map_err(|error| Error::damaged(error.to_string()))?;
        metadata.bounds = mesh.bounds();
        Ok(MeshAsset { named_parts: self.names.finish(mesh.faces().len()), mesh, ..self.looks })
    }

    /// Range images keep a vertex for each pixel, with NaN for no return. No face may use one.
    #[cold]
    fn drop_unsound_vertices(&mut self, metadata: &mut Metadata) -> Result<()> {
        let mut kept = 0;
        let mut renumber = |vertex: &Vec3| vertex.is_finite().then(|| (kept, kept += 1).0);
        let numbers: Vec<Option<u32>> = self.vertices.iter().map(&mut renumber).collect();
        for (index, face) in self.faces.iter_mut().enumerate() {
            for corner in face {
                *corner = numbers.get(*corner as usize).copied().flatten().ok_or_else(|| {
                    let cause = format!("triangle {} has a corner that is not finite", index + 1);
                    Error::new(cause, "remove it in a mesh editor, or export the mesh again")
                })?;
            }
        }
        fn retain<T>(items: &mut Vec<T>, numbers: &[Option<u32>]) {
            let mut numbers = numbers.iter();
            items.retain(|_| numbers.next().is_some_and(Option::is_some));
        }
        retain(&mut self.vertices, &numbers);
        retain(&mut self.looks.colors, &numbers);
        retain(&mut self.looks.uvs, &numbers);
        metadata.skipped = metadata.read - u64::from(kept);
        metadata.warn(format!("skipped {} with a value that is not finite", counted(metadata.skipped, "unused point")));
        Ok(())
    }
}

/// The triangles of a strip, all wound like its first, without the empty ones that join strips.
fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangle =
        |(i, run): (usize, &[u32])| if i % 2 == 0 { [run[0], run[1], run[2]] } else { [run[0], run[2], run[1]] };
    corners.windows(3).enumerate().map(triangle).filter(|[a, b, c]| a != b && b != c && c != a)
}

/// Returns the vertices that `corners` name, in order, and renumbers the corners to match.
fn keep_used(corners: &mut [u32]) -> Vec<u32> {
    let (Some(&low), Some(&high)) = (corners.iter().min(), corners.iter().max()) else { return Vec::new() };
    // A few corners from all over a large mesh are sorted, since a table would be as long as the mesh.
    if (high - low) as usize > 16 * corners.len() {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
        return used;
    }
    let mut numbers = vec![0; (high - low) as usize + 1];
    corners.iter().for_each(|&corner| numbers[(corner - low) as usize] = 1);
    let used: Vec<u32> = (low..=high).filter(|&vertex| numbers[(vertex - low) as usize] == 1).collect();
    used.iter().zip(0..).for_each(|(&vertex, number)| numbers[(vertex - low) as usize] = number);
    corners.iter_mut().for_each(|corner| *corner = numbers[(*corner - low) as usize]);
    used
}
