//! Meshes of simple shapes, facing outward or up.

use super::{Aabb, Mesh, MeshError, Vec3};

/// The twelve triangles of a box.
pub fn cuboid(bounds: Aabb) -> Result<Mesh, MeshError> {
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Mesh::new(bounds.corners().to_vec(), sides.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// A sheet through `columns` by `rows` points. It faces up if columns run along x and rows along y.
pub fn sheet(columns: u32, rows: u32, mut point: impl FnMut(u32, u32) -> Vec3) -> Result<Mesh, MeshError> {
    let grid = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let faces = grid(columns.saturating_sub(1), rows.saturating_sub(1)).flat_map(|(column, row)| {
        let a = row * columns + column;
        [[a, a + 1, a + columns + 1], [a, a + columns + 1, a + columns]]
    });
    Mesh::new(grid(columns, rows).map(|(column, row)| point(column, row)).collect(), faces.collect())
}

/// A closed sphere of `rings` bands from pole to pole, at least two, each with twice as many sectors.
pub fn sphere(center: Vec3, radius: f64, rings: u32) -> Result<Mesh, MeshError> {
    let rings = rings.max(2);
    let sectors = 2 * rings;
    let step = std::f64::consts::PI / f64::from(rings);
    let mut directions = vec![-Vec3::Z, Vec3::Z];
    let mut faces = Vec::new();
    let index = |ring: u32, sector: u32| match ring {
        0 => 0,
        _ if ring == rings => 1,
        _ => 2 + (ring - 1) * sectors + sector % sectors,
    };
    for ring in 1..rings {
        let (across, down) = (f64::from(ring) * step).sin_cos();
        for sector in 0..sectors {
            let (sin, cos) = (f64::from(sector) * step).sin_cos();
            directions.push(Vec3::new(across * cos, across * sin, -down));
            let (a, b) = (index(ring, sector), index(ring, sector + 1));
            faces.extend([[a, b, index(ring + 1, sector + 1)], [b, a, index(ring - 1, sector)]]);
        }
    }
    Mesh::new(directions.into_iter().map(|d| center + d * radius).collect(), faces)
}

/// The solid that an outline sweeps about z. The outline is of radii and heights, and runs up its outside from a point on
/// the axis to another, or back to its own start. Each circle has this many corners, at least three.
pub fn revolved(outline: &[[f64; 2]], sectors: u32) -> Result<Mesh, MeshError> {
    let sectors = sectors.max(3);
    let mut vertices = Vec::new();
    let mut rings = Vec::new();
    for &[radius, z] in outline {
        let count = if radius == 0.0 { 1 } else { sectors };
        rings.push([vertices.len() as u32, count]);
        let turn = |sector: u32| (std::f64::consts::TAU * f64::from(sector) / f64::from(sectors)).sin_cos();
        vertices.extend((0..count).map(turn).map(|(sin, cos)| Vec3::new(radius * cos, radius * sin, z)));
    }
    let mut faces = Vec::new();
    for band in rings.windows(2) {
        for sector in 0..sectors {
            let [[a, b], [d, c]] =
                [band[0], band[1]].map(|[first, count]| [0, 1].map(|k| first + (sector + k) % count));
            faces.extend([[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c));
        }
    }
    Mesh::new(vertices, faces)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn volume(mesh: &Mesh) -> f64 {
        mesh.triangles().map(|t| t.0[0].dot(t.area_normal()) / 3.0).sum()
    }

    #[test]
    fn solids_are_closed_and_face_outward() {
        let block = cuboid(Aabb::new(Vec3::splat(5.0), Vec3::new(6.0, 7.0, 8.0))).unwrap();
        assert!((volume(&block) - 6.0).abs() < 1e-12);
        assert!((volume(&sphere(Vec3::splat(5.0), 1.0, 64).unwrap()) - 4.18879).abs() < 0.01);
        let prism = revolved(&[[0.0, 0.0], [1.0, 0.0], [1.0, 3.0], [0.0, 3.0]], 4).unwrap();
        assert!((volume(&prism) - 6.0).abs() < 1e-12 && prism.faces().len() == 16);
    }
}
