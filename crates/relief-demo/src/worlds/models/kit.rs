//! Putting a model together from simple solids. Colours are written `0xrrggbb`.

use relief::geom::{Aabb, Mesh, Pose, Rotation, Vec3, shapes};
use relief::random::Random;
use relief_io::MeshAsset;

type Point = [f64; 3];

pub(super) fn rgb(color: u32) -> [u8; 3] {
    let [_, rgb @ ..] = color.to_be_bytes();
    rgb
}

/// A mesh in the making, with a colour for each vertex.
#[derive(Default)]
pub(super) struct Kit {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    colors: Vec<[u8; 3]>,
}

impl Kit {
    pub fn into_model(self) -> Option<MeshAsset> {
        let mut model = MeshAsset::from(Mesh::new(self.vertices, self.faces).ok()?);
        model.colors = self.colors;
        Some(model)
    }

    /// Adds faces, with each vertex in the colour that `paint` gives its position.
    pub fn add(&mut self, (vertices, faces): (Vec<Vec3>, Vec<[u32; 3]>), paint: impl Fn(Vec3) -> [u8; 3]) {
        let first = self.vertices.len() as u32;
        self.faces.extend(faces.into_iter().map(|face| face.map(|vertex| first + vertex)));
        self.colors.extend(vertices.iter().map(|&vertex| paint(vertex)));
        self.vertices.extend(vertices);
    }

    /// Adds what `build` adds, in this pose.
    pub fn posed(&mut self, pose: Pose, build: impl FnOnce(&mut Self)) {
        let first = self.vertices.len();
        build(self);
        self.vertices[first..].iter_mut().for_each(|vertex| *vertex = pose.apply(*vertex));
    }

    /// Adds what `build` adds `count` times, turned evenly about an axis through the origin.
    pub fn around(&mut self, axis: Vec3, count: u32, build: impl Fn(&mut Self)) {
        for nth in 0..count {
            self.posed(Pose::new(Rotation::about(axis, 360.0 * f64::from(nth) / f64::from(count)), Vec3::ZERO), &build);
        }
    }

    /// Adds what `build` adds, and its mirror image across y = 0.
    pub fn mirrored(&mut self, build: impl Fn(&mut Self)) {
        build(self);
        let vertex = self.vertices.len();
        let face = self.faces.len();
        build(self);
        self.vertices[vertex..].iter_mut().for_each(|vertex| vertex.y = -vertex.y);
        self.faces[face..].iter_mut().for_each(|face| face.reverse());
    }

    pub fn block(&mut self, min: Point, max: Point, color: u32) {
        self.add(shapes::cuboid(Aabb::new(min.into(), max.into())).unwrap_or_default().into_parts(), |_| rgb(color));
    }

    /// An ellipsoid with these radii.
    pub fn ball(&mut self, center: Point, [x, y, z]: Point, color: u32) {
        let rings = if x.max(y).max(z) < 0.1 { 3 } else { 7 };
        let (mut vertices, faces) = shapes::sphere(Vec3::ZERO, 1.0, rings).unwrap_or_default().into_parts();
        vertices.iter_mut().for_each(|v| *v = Vec3::from(center) + Vec3::new(v.x * x, v.y * y, v.z * z));
        self.add((vertices, faces), |_| rgb(color));
    }

    /// A lumpy ball of few faces, darker below.
    pub fn clump(&mut self, center: Point, radius: f64, color: u32) {
        let center = Vec3::from(center);
        let mut random = Random::new(self.vertices.len() as u64);
        let (mut vertices, faces) = shapes::sphere(center, radius, 4).unwrap_or_default().into_parts();
        vertices.iter_mut().for_each(|vertex| *vertex += random.direction() * (0.13 * radius));
        let light = |at: Vec3| 0.92 + 0.12 * (at.z - center.z) / radius;
        self.add((vertices, faces), |at| rgb(color).map(|channel| (f64::from(channel) * light(at)) as u8));
    }

    /// The surface swept by a `profile` of radii and distances along `axis`, which rises from `base`.
    pub fn lathe(&mut self, base: Point, axis: Vec3, profile: &[[f64; 2]], sides: u32, color: u32) {
        let axis = axis.normalized().unwrap_or(Vec3::Z);
        let across = axis.cross(Vec3::Y).normalized().unwrap_or(Vec3::X);
        let mut vertices = Vec::new();
        let mut faces = Vec::new();
        for (ring, &[radius, along]) in (0..).zip(profile) {
            for side in 0..sides {
                let out = Rotation::about(axis, 360.0 * (f64::from(side) + 0.5) / f64::from(sides)).apply(across);
                vertices.push(Vec3::from(base) + axis * along + out * radius);
                let (a, b) = (ring * sides + side, ring * sides + (side + 1) % sides);
                if let Some(&[next, _]) = profile.get(ring as usize + 1) {
                    faces.extend((radius > 0.0).then_some([a, b, b + sides]));
                    faces.extend((next > 0.0).then_some([a, b + sides, a + sides]));
                }
            }
        }
        self.add((vertices, faces), |_| rgb(color));
    }

    /// A closed cylinder or cone between two points, with a radius at each.
    pub fn rod(&mut self, from: Point, to: Point, [first, last]: [f64; 2], color: u32) {
        let axis = Vec3::from(to) - from.into();
        let profile = [[0.0, 0.0], [first, 0.0], [last, axis.length()], [0.0, axis.length()]];
        self.lathe(from, axis, &profile, if first.max(last) < 0.1 { 5 } else { 12 }, color);
    }

    /// A convex outline of x and z, counter-clockwise, drawn out between two values of y.
    pub fn slab(&mut self, outline: &[[f64; 2]], sides: [f64; 2], color: u32) {
        let count = outline.len() as u32;
        let vertices = sides.iter().flat_map(|&y| outline.iter().map(move |&[x, z]| Vec3::new(x, y, z))).collect();
        let ends = (1..count - 1).flat_map(|k| [[0, k, k + 1], [count, count + k + 1, count + k]]);
        let rim =
            (0..count).map(|k| (k, (k + 1) % count)).flat_map(|(a, b)| [[a, a + count, b], [b, a + count, b + count]]);
        self.add((vertices, ends.chain(rim).collect()), |_| rgb(color));
    }

    /// A board between two points of x and z, drawn out between two values of y.
    pub fn board(&mut self, [x, z]: [f64; 2], [to_x, to_z]: [f64; 2], thickness: f64, sides: [f64; 2], color: u32) {
        let share = thickness / 2.0 / (to_x - x).hypot(to_z - z);
        let (dx, dz) = ((to_z - z) * share, (x - to_x) * share);
        self.slab(&[[x + dx, z + dz], [to_x + dx, to_z + dz], [to_x - dx, to_z - dz], [x - dx, z - dz]], sides, color);
    }
}
