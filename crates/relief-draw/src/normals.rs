//! Smooth shading with a crease angle: across a scan's facets, but not around a machined edge.

use relief::geom::{Mesh, Vec3};

/// The cosine of the crease angle, about 28°. The page's script has the same.
const CREASE: f64 = 0.88;

/// The normals that shade a mesh.
pub(crate) struct CreasedNormals(Vec<Vec3>);

impl CreasedNormals {
    /// A vertex's normal is the mean of only those faces that lie within the crease angle of the mean of all. So the
    /// narrow sides of a plate do not tilt the corners of its top.
    pub fn new(mesh: &Mesh) -> Self {
        let means = mesh.vertex_normals();
        let mut sums = vec![Vec3::ZERO; means.len()];
        for (corners, face) in mesh.faces().iter().zip(mesh.triangles()) {
            let normal = face.area_normal();
            let least = CREASE * normal.length();
            for &vertex in corners.iter().filter(|&&vertex| means[vertex as usize].dot(normal) > least) {
                sums[vertex as usize] += normal;
            }
        }
        sums.iter_mut().for_each(|sum| *sum = sum.normalized().unwrap_or_default());
        Self(sums)
    }

    /// The unit normal at one corner of a face whose own is `flat`.
    #[inline]
    pub fn at(&self, vertex: u32, flat: Vec3) -> Vec3 {
        let smooth = self.0[vertex as usize];
        if smooth.dot(flat) > CREASE { smooth } else { flat }
    }
}

#[cfg(test)]
mod tests {
    use relief::geom::{Aabb, shapes};

    use super::*;

    /// Each corner's position, the normal of its face, and the normal that shades it.
    fn corners(mesh: &Mesh) -> Vec<[Vec3; 3]> {
        let normals = CreasedNormals::new(mesh);
        let of_face = |(face, corners): (usize, &[u32; 3])| {
            let flat = mesh.triangle(face).area_normal().normalized()?;
            Some(corners.map(|vertex| [mesh.vertices()[vertex as usize], flat, normals.at(vertex, flat)]))
        };
        mesh.faces().iter().enumerate().filter_map(of_face).flatten().collect()
    }

    #[test]
    fn boxes_of_any_shape_stay_flat_and_a_dome_is_smooth() {
        for size in [[10.0, 10.0, 1.5], [10.0, 1.0, 1.0], [1.0, 1.0, 1.0]] {
            let cuboid = shapes::cuboid(Aabb::new(Vec3::ZERO, size.into())).unwrap();
            assert!(corners(&cuboid).iter().all(|&[_, flat, shading]| shading.distance(flat) < 1e-12), "{size:?}");
        }
        let on_dome = |column: u32, row: u32| {
            let [x, y] = [column, row].map(|nth| f64::from(nth) - 1.0);
            Vec3::new(x, y, -0.1 * (x * x + y * y))
        };
        let dome = corners(&shapes::sheet(3, 3, on_dome).unwrap());
        let on_top: Vec<_> = dome.iter().filter(|corner| corner[0].z == 0.0).collect();
        assert!(
            on_top.len() >= 4
                && on_top.iter().all(|[_, flat, shading]| flat.z.abs() < 0.999 && shading.z.abs() > 0.9999)
        );
    }
}
