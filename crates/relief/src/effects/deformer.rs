//! Free-form deformation (FFD) by a Bézier lattice, on vector instructions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};

use crate::geom::{Aabb, Lattice, Mesh, Vec3};
use crate::lanes::Vec3x8;

/// Bends the same surface frame after frame, eight vertices at a time.
///
/// It agrees with [`Lattice::bend_with_normals`] to a few millionths of the control points' shifts, wherever the
/// surface lies. [`Lattice::bounds`] holds the result.
///
/// ```
/// use relief::effects::Deformer;
/// use relief::geom::{Lattice, Vec3, shapes};
///
/// let ball = shapes::sphere(Vec3::ZERO, 1.0, 16)?;
/// let mut lattice = Lattice::new(ball.bounds(), [4, 4, 4])?;
/// let mut deformer = Deformer::new(&ball);
/// lattice.controls_mut()[48..].iter_mut().for_each(|top| top.z += 1.0);
/// let mut points = Vec::new();
/// let mut normals = Vec::new();
/// deformer.bend(&lattice, &mut points, &mut normals);
/// assert!((points[1].z - 2.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Deformer {
    points: Vec<Vec3>,
    batches: Vec<Batch>,
    /// The frame that the batches' shares and rates are for.
    frame: Aabb,
    shifts: Vec<[f32; 3]>,
    /// The value and slope of each Bernstein polynomial: those along x, then y, then z.
    basis: Vec<[[f32; 8]; 2]>,
    simd: Level,
}

/// Eight vertices, as `[axis][lane]`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Batch {
    normal: [[f32; 8]; 3],
    /// How far across the frame each lies, and how fast that grows with its position.
    share: [[f32; 8]; 3],
    rate: [[f32; 8]; 3],
}

impl Deformer {
    /// For the vertices of `mesh` and their smooth normals.
    pub fn new(mesh: &Mesh) -> Self {
        Self::with_normals(mesh.vertices().iter().copied().zip(mesh.vertex_normals()))
    }

    /// For these points, each with its unit normal.
    pub fn with_normals(surface: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let (points, normals): (Vec<_>, Vec<Vec3>) = surface.into_iter().unzip();
        let mut batches = vec![Batch::default(); points.len().div_ceil(8)];
        for (index, normal) in normals.into_iter().enumerate() {
            (0..3).for_each(|axis| batches[index / 8].normal[axis][index % 8] = normal[axis] as f32);
        }
        Self { points, batches, frame: Aabb::EMPTY, shifts: Vec::new(), basis: Vec::new(), simd: Level::new() }
    }

    /// Replaces `points` and `normals` with the surface as `lattice` bends it, in their first order.
    pub fn bend(&mut self, lattice: &Lattice, points: &mut Vec<Vec3>, normals: &mut Vec<Vec3>) {
        if self.frame != lattice.frame() {
            self.frame = lattice.frame();
            for (index, &point) in self.points.iter().enumerate() {
                let batch = &mut self.batches[index / 8];
                let lane = index % 8;
                for axis in 0..3 {
                    [batch.share[axis][lane], batch.rate[axis][lane]] =
                        lattice.parameter(point, axis).map(|v| v as f32);
                }
            }
        }
        let shifts = lattice.controls().iter().zip(lattice.rest()).map(|(&now, &rest)| now - rest);
        self.shifts.clear();
        self.shifts.extend(shifts.map(|shift| shift.to_array().map(|value| value as f32)));
        self.basis.resize(lattice.counts().iter().sum(), Default::default());
        points.resize(self.points.len(), Vec3::ZERO);
        normals.resize(self.points.len(), Vec3::ZERO);
        dispatch!(self.simd, simd => self.bend_with(simd, lattice.counts(), points, normals));
    }

    #[inline(always)]
    fn bend_with<S: Simd>(&mut self, simd: S, counts: [usize; 3], points: &mut [Vec3], normals: &mut [Vec3]) {
        let (along_x, rest) = self.basis.split_at_mut(counts[0]);
        let (along_y, along_z) = rest.split_at_mut(counts[1]);
        let zero = Vec3x8::splat(simd, Vec3::ZERO);
        let outputs = points.chunks_mut(8).zip(normals.chunks_mut(8));
        for ((batch, rest), (points, normals)) in self.batches.iter().zip(self.points.chunks(8)).zip(outputs) {
            bernstein(simd, &batch.share[0], &batch.rate[0], along_x);
            bernstein(simd, &batch.share[1], &batch.rate[1], along_y);
            bernstein(simd, &batch.share[2], &batch.rate[2], along_z);
            // The shift, then the bent x, y and z axes.
            let [mut shift, mut x, mut y, mut z] =
                [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|v| Vec3x8::splat(simd, v));
            let mut shifts = &self.shifts[..];
            for [bz, dz] in along_z.iter() {
                let mut layer = [zero; 3];
                for [by, dy] in along_y.iter() {
                    let mut row = [zero; 2];
                    let line = &shifts[..along_x.len()];
                    shifts = &shifts[along_x.len()..];
                    for ([bx, dx], &[x, y, z]) in along_x.iter().zip(line) {
                        let shift =
                            Vec3x8 { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) };
                        row = [add(simd, row[0], shift, bx), add(simd, row[1], shift, dx)];
                    }
                    layer = [
                        add(simd, layer[0], row[0], by),
                        add(simd, layer[1], row[1], by),
                        add(simd, layer[2], row[0], dy),
                    ];
                }
                shift = add(simd, shift, layer[0], bz);
                x = add(simd, x, layer[1], bz);
                (y, z) = (add(simd, y, layer[2], bz), add(simd, z, layer[0], dz));
            }
            let normal = Vec3x8::load(simd, &batch.normal);
            let bent = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
            let bent = bent * (f32x8::splat(simd, 1.0) / bent.dot(bent).sqrt().max(f32x8::splat(simd, 1e-30)));
            let [shift, bent]: [[[f32; 8]; 3]; 2] = [shift, bent].map(|v| [v.x.into(), v.y.into(), v.z.into()]);
            for (lane, ((&rest, point), normal)) in (0..8).zip(rest.iter().zip(points).zip(normals)) {
                let pick = |[x, y, z]: &[[f32; 8]; 3]| Vec3::new(x[lane].into(), y[lane].into(), z[lane].into());
                *point = rest + pick(&shift);
                *normal = pick(&bent);
            }
        }
    }
}

/// `sum + vector × weight`.
#[inline(always)]
fn add<S: Simd>(simd: S, sum: Vec3x8<S>, vector: Vec3x8<S>, weight: &[f32; 8]) -> Vec3x8<S> {
    let weight = f32x8::load_array_ref(simd, weight);
    Vec3x8 {
        x: vector.x.mul_add(weight, sum.x),
        y: vector.y.mul_add(weight, sum.y),
        z: vector.z.mul_add(weight, sum.z),
    }
}

/// De Casteljau's recurrence, as in [`Lattice`].
#[inline(always)]
fn bernstein<S: Simd>(simd: S, share: &[f32; 8], rate: &[f32; 8], terms: &mut [[[f32; 8]; 2]]) {
    let t = f32x8::load_array_ref(simd, share);
    let rate = f32x8::load_array_ref(simd, rate);
    let rest = f32x8::splat(simd, 1.0) - t;
    terms[0] = [[1.0; 8], [0.0; 8]];
    for degree in 1..terms.len() {
        let mut before = f32x8::splat(simd, 0.0);
        let scale = rate * degree as f32;
        for term in &mut terms[..degree] {
            let value = f32x8::load_array_ref(simd, &term[0]);
            *term = [before.mul_add(t, value * rest).into(), ((before - value) * scale).into()];
            before = value;
        }
        terms[degree] = [(before * t).into(), (before * scale).into()];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::shapes;
    use crate::random::Random;

    #[test]
    fn it_agrees_with_the_lattice_at_survey_coordinates() {
        let mut random = Random::new(1);
        let center = Vec3::new(5e5, 6e6, 300.0);
        let ball = shapes::sphere(center, 2.0, 9).unwrap();
        let mut deformer = Deformer::new(&ball);
        let mut points = Vec::new();
        let mut normals = Vec::new();
        for _ in 0..30 {
            let frame = Aabb::new(center + random.point(-3.0, -1.0), center + random.point(1.0, 3.0));
            let mut lattice = Lattice::new(frame, [(); 3].map(|()| 2 + random.below(7))).unwrap();
            lattice.controls_mut().iter_mut().for_each(|control| *control += random.point(-0.1, 0.1));
            deformer.bend(&lattice, &mut points, &mut normals);
            let mut slow_points = ball.vertices().to_vec();
            let mut slow_normals = ball.vertex_normals();
            lattice.bend_with_normals(&mut slow_points, &mut slow_normals);
            assert_eq!(points.len(), slow_points.len());
            assert!(points.iter().zip(slow_points).all(|(a, b)| a.distance(b) < 1e-6));
            assert!(normals.iter().zip(slow_normals).all(|(a, b)| a.distance(b) < 1e-5));
        }
    }
}
