//! Meshes that are light enough for a page: vertex clustering (Rossignac and Borrel, 1993), and specks for a cloud.

use std::collections::HashMap;
use std::sync::Arc;

use relief::geom::{Mesh, Vec3};

/// A cloud is shown by at most so many of its points.
const MOST_SPECKS: usize = 40_000;
/// Where a part has no value, and has some elsewhere, clusters are this many times as wide.
const PLAIN_WIDTH: f64 = 2.5;

/// The mesh itself or, for a cloud, a small tetrahedron at each of some of its points.
pub fn with_faces(shape: &Arc<Mesh>) -> Arc<Mesh> {
    if !shape.faces().is_empty() {
        return shape.clone();
    }
    let points: Vec<Vec3> =
        shape.vertices().iter().step_by(shape.vertices().len() / MOST_SPECKS + 1).copied().collect();
    let mean = points.iter().copied().sum::<Vec3>() / points.len() as f64;
    let spread = points.iter().map(|point| point.distance(mean)).sum::<f64>() / points.len() as f64;
    // Specks about touch each other on a surface.
    let size = 1.6 * spread / (points.len() as f64).sqrt().max(50.0);
    let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let vertices = points.iter().flat_map(|&point| corners.map(|corner| point + Vec3::from(corner) * size));
    let sides = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]];
    let faces = (0..points.len() as u32).flat_map(|speck| sides.map(|side| side.map(|corner| 4 * speck + corner)));
    Arc::new(Mesh::new(vertices.collect(), faces.collect()).unwrap_or_default())
}

/// At most `most` faces on the same vertices. Each cluster keeps its most notable vertex, so no finding is smoothed
/// away. `notability` is NaN for a vertex without a value.
pub(super) fn thinned(mesh: &Mesh, most: usize, notability: impl Fn(usize) -> f64) -> Vec<[u32; 3]> {
    let mut faces = mesh.faces().to_vec();
    if faces.len() <= most {
        return faces;
    }
    let area: f64 = mesh.triangles().map(|face| face.area_normal().length()).sum();
    let mut width = (area / most as f64).sqrt().max(1e-6 * mesh.bounds().size().length()) / PLAIN_WIDTH;
    let vertices = 0..mesh.vertices().len();
    while faces.len() > most {
        width *= 1.4;
        let cell = |vertex: usize| {
            let is_plain = notability(vertex).is_nan();
            let side = if is_plain { PLAIN_WIDTH * width } else { width };
            (mesh.vertices()[vertex].to_array().map(|length| (length / side).floor() as i64), is_plain)
        };
        let mut chosen = HashMap::new();
        for vertex in vertices.clone() {
            let kept = chosen.entry(cell(vertex)).or_insert(vertex);
            if notability(vertex) > notability(*kept) {
                *kept = vertex;
            }
        }
        let kept: Vec<u32> = vertices.clone().map(|vertex| chosen[&cell(vertex)] as u32).collect();
        let moved = mesh.faces().iter().map(|face| face.map(|vertex| kept[vertex as usize]));
        faces = moved.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
    }
    faces
}

#[cfg(test)]
mod tests {
    use relief::geom::shapes;

    use super::*;

    #[test]
    fn thinning_keeps_the_surface_and_its_most_notable_vertex() {
        let sheet = shapes::sheet(101, 101, |column, row| Vec3::new(column.into(), row.into(), 0.0)).unwrap();
        let faces = thinned(&sheet, 2000, |vertex| f64::from(vertex == 5151));
        assert!((500..=2000).contains(&faces.len()) && faces.as_flattened().contains(&5151));
        let thin = Mesh::new(sheet.vertices().to_vec(), faces).unwrap();
        assert!(thin.triangles().map(|face| face.area_normal().z).sum::<f64>() > 9000.0);
    }
}
