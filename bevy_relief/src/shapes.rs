//! Relief's shapes and poses from Bevy's colliders, meshes and transforms.

use bevy_math::{Affine3A, Mat3A, Vec3};
use bevy_mesh::{Mesh, PrimitiveTopology};
use relief::collide::Shape;
use relief::geom::{self, Aabb, Capsule, Pose, Rotation, Sphere};

use crate::{Collider, to_relief};

/// A transform as a pose, and the scale, shear or mirroring that comes before it.
pub fn split(affine: Affine3A) -> (Pose, Mat3A) {
    let (_, turn, shift) = affine.to_scale_rotation_translation();
    let turn = Some(turn.normalize()).filter(|turn| turn.is_finite()).unwrap_or_default();
    let rotation = Rotation::from_quaternion(turn.to_array().map(f64::from)).unwrap_or_default();
    (Pose::new(rotation, to_relief(shift)), Mat3A::from_quat(turn.inverse()) * affine.matrix3)
}

/// The shape of a collider that is no mesh. A sphere or a capsule stays round, at the greatest scale across it.
pub fn primitive(collider: Collider, stretch: Mat3A) -> Option<Shape> {
    let scale = Vec3::new(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length());
    Some(match collider {
        Collider::Mesh => return None,
        Collider::Cuboid(size) => Aabb::new(to_relief(size * scale * -0.5), to_relief(size * scale * 0.5)).into(),
        Collider::Sphere(radius) => Sphere::new(geom::Vec3::ZERO, (radius * scale.max_element()).into()).into(),
        Collider::Capsule { radius, length } => {
            let ends = [-0.5, 0.5].map(|share| to_relief(Vec3::Y * (share * length * scale.y)));
            Capsule::new(ends, (radius * scale.x.max(scale.z)).into()).into()
        }
    })
}

/// The triangles of a mesh in their order, or why it has none to collide with.
pub fn triangles(mesh: &Mesh, stretch: Mat3A) -> Result<Shape, String> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(|error| error.to_string())?;
    let positions = positions.as_float3().ok_or("its positions are not three floats each")?;
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(|error| error.to_string())? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let faces = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let wound = |(nth, &[a, b, c]): (usize, &[u32; 3])| if nth % 2 == 0 { [a, b, c] } else { [b, a, c] };
            indices.array_windows().enumerate().map(wound).collect()
        }
        _ => return Err("it is made of points or lines".into()),
    };
    let vertices = positions.iter().map(|&position| to_relief(stretch * Vec3::from(position))).collect();
    geom::Mesh::new(vertices, faces).map(Shape::from).map_err(|error| error.to_string())
}
