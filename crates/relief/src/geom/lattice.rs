use super::{Aabb, Mesh, MeshError, Vec3};

/// A box of Bézier control points that bends whatever lies in it (Sederberg and Parry, 1986).
///
/// The points start evenly spaced, which bends nothing. A point of space moves by the mean of their shifts, under
/// [`weights`](Self::weights); outside the box it moves as the nearest point of the box does.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    frame: Aabb,
    counts: [usize; 3],
    rest: Vec<Vec3>,
    controls: Vec<Vec3>,
}

/// Why there is no such [`Lattice`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LatticeError {
    /// The box is empty or not finite.
    #[error("a lattice needs a finite box that holds something")]
    Frame,
    /// These counts of control points are too few or too many.
    #[error("a lattice needs at least 2 control points along each axis and at most 16,777,216 in all, not {0:?}")]
    Counts([usize; 3]),
}

/// The value and the slope of each Bernstein polynomial along each axis, at one point.
struct Basis([Vec<[f64; 2]>; 3]);

impl Lattice {
    /// A lattice at rest that fills `frame`, with these counts of control points along x, y and z.
    pub fn new(frame: Aabb, counts: [usize; 3]) -> Result<Self, LatticeError> {
        if frame.is_empty() || !frame.size().is_finite() {
            return Err(LatticeError::Frame);
        }
        let total = counts.iter().fold(1usize, |total, &count| total.saturating_mul(count));
        if counts.iter().any(|&count| count < 2) || total > 1 << 24 {
            return Err(LatticeError::Counts(counts));
        }
        let place = |index: usize| {
            let steps = [index % counts[0], index / counts[0] % counts[1], index / (counts[0] * counts[1])];
            frame.min + Vec3::from([0, 1, 2].map(|a| frame.size()[a] * steps[a] as f64 / (counts[a] - 1) as f64))
        };
        let rest: Vec<Vec3> = (0..total).map(place).collect();
        Ok(Self { frame, counts, controls: rest.clone(), rest })
    }

    /// The box that it fills at rest.
    pub fn frame(&self) -> Aabb {
        self.frame
    }

    /// How many control points it has along x, y and z.
    pub fn counts(&self) -> [usize; 3] {
        self.counts
    }

    /// Where the control points stand at rest. Here and elsewhere they run along x first, then y, then z.
    pub fn rest(&self) -> &[Vec3] {
        &self.rest
    }

    /// Where the control points stand now.
    pub fn controls(&self) -> &[Vec3] {
        &self.controls
    }

    /// The control points, to be moved.
    pub fn controls_mut(&mut self) -> &mut [Vec3] {
        &mut self.controls
    }

    /// A box that holds the bent shape of everything in the frame.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.controls.iter().copied())
    }

    /// Replaces `weights` with the share of each control point's shift that `point` follows.
    /// They are not negative and sum to 1.
    pub fn weights(&self, point: Vec3, weights: &mut Vec<f64>) {
        let mut basis = self.basis();
        self.evaluate(point, &mut basis);
        let Basis([along_x, along_y, along_z]) = &basis;
        weights.clear();
        for ([z, _], [y, _]) in along_z.iter().flat_map(|z| along_y.iter().map(move |y| (z, y))) {
            weights.extend(along_x.iter().map(|[x, _]| x * y * z));
        }
    }

    /// Where it takes `point`.
    pub fn apply(&self, point: Vec3) -> Vec3 {
        point + self.shift_and_slopes(point, &mut self.basis())[0]
    }

    /// A bent copy of `mesh`. It fails if a control point is not finite.
    pub fn bend(&self, mesh: &Mesh) -> Result<Mesh, MeshError> {
        let mut basis = self.basis();
        let vertices = mesh.vertices().iter().map(|&v| v + self.shift_and_slopes(v, &mut basis)[0]).collect();
        Mesh::new(vertices, mesh.faces().to_vec())
    }

    /// Bends each point of a surface and its unit normal, in place. A normal becomes zero where the surface is
    /// crushed to a line. For the same points frame after frame, `effects::Deformer` is several times faster.
    pub fn bend_with_normals(&self, points: &mut [Vec3], normals: &mut [Vec3]) {
        let mut basis = self.basis();
        for (point, normal) in points.iter_mut().zip(normals) {
            let [shift, x, y, z] = self.shift_and_slopes(*point, &mut basis);
            // Normals follow the cofactors of the Jacobian, whose columns are the bent axes.
            let [x, y, z] = [x + Vec3::X, y + Vec3::Y, z + Vec3::Z];
            let bent = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
            *point += shift;
            *normal = bent.normalized().unwrap_or_default();
        }
    }

    /// The share of the way across the frame at which `point` lies on `axis`, and how fast that grows with it.
    pub(crate) fn parameter(&self, point: Vec3, axis: usize) -> [f64; 2] {
        let size = self.frame.size()[axis];
        if size == 0.0 {
            return [0.5, 0.0];
        }
        let share = (point[axis] - self.frame.min[axis]) / size;
        [share.clamp(0.0, 1.0), if (0.0..=1.0).contains(&share) { 1.0 / size } else { 0.0 }]
    }

    fn basis(&self) -> Basis {
        Basis(self.counts.map(|count| vec![[0.0; 2]; count]))
    }

    /// By de Casteljau's recurrence, which needs no binomials and is stable at any degree.
    fn evaluate(&self, point: Vec3, basis: &mut Basis) {
        for (axis, terms) in basis.0.iter_mut().enumerate() {
            let [t, rate] = self.parameter(point, axis);
            terms[0] = [1.0, 0.0];
            for degree in 1..terms.len() {
                let mut before = 0.0;
                for term in &mut terms[..degree] {
                    let value = term[0];
                    *term = [before * t + value * (1.0 - t), (before - value) * degree as f64 * rate];
                    before = value;
                }
                terms[degree] = [before * t, before * degree as f64 * rate];
            }
        }
    }

    /// How far `point` moves, then how that changes along x, y and z.
    fn shift_and_slopes(&self, point: Vec3, basis: &mut Basis) -> [Vec3; 4] {
        self.evaluate(point, basis);
        let Basis([along_x, along_y, along_z]) = basis;
        let mut shifts = self.controls.iter().zip(&self.rest).map(|(&now, &rest)| now - rest);
        let mut sum = [Vec3::ZERO; 4];
        for &[z, dz] in along_z.iter() {
            let mut layer = [Vec3::ZERO; 3];
            for &[y, dy] in along_y.iter() {
                let mut row = [Vec3::ZERO; 2];
                for (&[x, dx], shift) in along_x.iter().zip(&mut shifts) {
                    row = [row[0] + shift * x, row[1] + shift * dx];
                }
                layer = [layer[0] + row[0] * y, layer[1] + row[1] * y, layer[2] + row[0] * dy];
            }
            sum = [sum[0] + layer[0] * z, sum[1] + layer[1] * z, sum[2] + layer[2] * z, sum[3] + layer[0] * dz];
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn bent(random: &mut Random) -> Lattice {
        let frame = Aabb::new(random.point(-3.0, -1.0), random.point(1.0, 3.0));
        let mut lattice = Lattice::new(frame, [(); 3].map(|()| 2 + random.below(5))).unwrap();
        lattice.controls_mut().iter_mut().for_each(|control| *control += random.point(-0.2, 0.2));
        lattice
    }

    #[test]
    fn a_point_is_the_weighted_mean_of_the_control_points() {
        let mut random = Random::new(1);
        let mut weights = Vec::new();
        for _ in 0..100 {
            let lattice = bent(&mut random);
            let point = random.point(-1.0, 1.0);
            lattice.weights(point, &mut weights);
            let mean = |points: &[Vec3]| points.iter().zip(&weights).map(|(&p, &w)| p * w).sum::<Vec3>();
            assert!(mean(lattice.rest()).distance(point) < 1e-12);
            assert!(mean(lattice.controls()).distance(lattice.apply(point)) < 1e-12);
            assert!(lattice.bounds().contains(lattice.apply(point)));
        }
    }

    #[test]
    fn normals_stay_square_to_the_bent_surface() {
        let mut random = Random::new(2);
        for _ in 0..100 {
            let lattice = bent(&mut random);
            let point = random.point(-4.0, 4.0);
            let normal = random.direction();
            let u = normal.cross(random.direction()) * 1e-6;
            let [a, b] = [u, normal.cross(u)].map(|step| lattice.apply(point + step) - lattice.apply(point - step));
            let mut points = [point];
            let mut normals = [normal];
            lattice.bend_with_normals(&mut points, &mut normals);
            assert!(normals[0].distance(a.cross(b).normalized().unwrap()) < 1e-5);
            assert_eq!(points[0], lattice.apply(point));
        }
    }

    #[test]
    fn a_flat_frame_works_and_an_empty_one_is_refused() {
        let mut flat = Lattice::new(Aabb::new(Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0)), [2; 3]).unwrap();
        flat.controls_mut().iter_mut().for_each(|control| control.z += 2.0);
        assert_eq!(flat.apply(Vec3::X), Vec3::new(1.0, 0.0, 2.0));
        assert_eq!(Lattice::new(Aabb::EMPTY, [2; 3]), Err(LatticeError::Frame));
        assert_eq!(Lattice::new(flat.frame(), [2, 1, 2]), Err(LatticeError::Counts([2, 1, 2])));
    }
}
