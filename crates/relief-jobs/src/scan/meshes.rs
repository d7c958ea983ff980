//! Meshes among a scan's inputs. Alone, those that make a terrain keep their faces. Beside points, lines or thinning
//! they keep their edges, as far as the ends of those stay.

use relief::geom::{Mesh, Triangle, Vec3};
use relief::index::Bvh;
use relief::terrain::{Scanner, Thinning, face_up, has_overhang, outline};

use crate::{Error, Result};

/// Why meshes are no terrain.
pub(super) const OVERHANG: &str =
    "some faces lie over others or all stand on edge, as in a solid or with another axis up";

/// The meshes facing up, with what `max_edge` and `min_height` do to them. The vertices keep their order.
pub(super) fn prepare(mesh: Mesh, thinning: &Thinning) -> Result<Bvh> {
    let (mut vertices, mut faces) = face_up(mesh).into_parts();
    faces.retain(|face| thinning.keeps(&Triangle(face.map(|corner| vertices[corner as usize]))));
    if let Some(least) = thinning.min_height {
        vertices.iter_mut().for_each(|vertex| vertex.z = vertex.z.max(least));
    }
    Ok(Bvh::new(Mesh::new(vertices, faces).map_err(Error::invalid)?))
}

/// Whether no face lies over another, and not all stand on edge.
pub(super) fn is_terrain(tree: &Bvh) -> bool {
    let is_all_wall =
        !tree.mesh().faces().is_empty() && tree.mesh().triangles().all(|face| face.area_normal().z == 0.0);
    !is_all_wall && !has_overhang(tree)
}

/// Fixes the outline of a mesh whose vertices the scanner has been offered, and each other edge whose ends it has kept.
pub(super) fn keep_edges(mesh: &Mesh, scanner: &mut Scanner) -> Result<()> {
    for edge in outline(mesh) {
        scanner.insert_edges(&edge).map_err(Error::invalid)?;
    }
    // An inner edge has a face on each side, and is taken from one of them.
    for edge in mesh.triangles().flat_map(|face| face.edges()).filter(|[from, to]| (from.x, from.y) < (to.x, to.y)) {
        if edge.iter().all(|end| scanner.has_vertex_at(end.x, end.y)) {
            scanner.insert_edges(&edge).map_err(Error::invalid)?;
        }
    }
    Ok(())
}

/// The scanner's faces that lie on a mesh, or reach a line beyond it. The others only fill its bays and holes.
pub(super) fn within_outline(tree: &Bvh, scanner: &Scanner) -> Result<Mesh> {
    let (vertices, mut faces) = scanner.to_mesh().into_parts();
    let is_on_mesh = |point: Vec3| tree.height(point.x, point.y).is_some();
    let is_beyond: Vec<bool> = vertices.iter().map(|&vertex| !is_on_mesh(vertex)).collect();
    faces.retain(|face| {
        face.iter().any(|&corner| is_beyond[corner as usize])
            || is_on_mesh(Triangle(face.map(|corner| vertices[corner as usize])).centroid())
    });
    Mesh::new(vertices, faces).map_err(Error::invalid)
}
