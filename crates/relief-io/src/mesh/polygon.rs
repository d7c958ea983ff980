//! Cutting a file's polygons into triangles, concave ones too.

use relief::geom::Vec3;

use crate::{Error, Result, limits};

/// Faces as they are read. Polygons wait until all vertices are known, as some files list those last.
#[derive(Default)]
pub(super) struct Faces {
    triangles: Vec<[u32; 3]>,
    /// Where each polygon's fan begins among the triangles, and how many it has.
    fans: Vec<[usize; 2]>,
}

impl Faces {
    pub fn reserve(&mut self, count: usize) {
        self.triangles.reserve(count);
    }

    /// Adds triangles, and returns how many they were.
    #[inline]
    pub fn extend(&mut self, triangles: impl Iterator<Item = [u32; 3]>) -> u64 {
        let before = self.triangles.len();
        self.triangles.extend(triangles);
        (self.triangles.len() - before) as u64
    }

    /// Fewer than three corners make no face.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        if corners.len() > 3 {
            self.fans.push([self.triangles.len(), corners.len() - 2]);
        }
        self.triangles.extend((2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]));
    }

    /// The triangles in the order of their polygons.
    pub fn finish(mut self, vertices: &[Vec3]) -> Result<Vec<[u32; 3]>> {
        if let Some(&vertex) = self.triangles.as_flattened().iter().find(|&&v| v as usize >= vertices.len()) {
            return Err(Error::cut_short(format!("a face names vertex {vertex}, but there are {}", vertices.len())));
        }
        for [first, count] in self.fans {
            let fan = &mut self.triangles[first..first + count];
            let area = |face: &[u32; 3]| {
                let [a, b, c] = face.map(|v| vertices[v as usize]);
                (b - a).cross(c - a)
            };
            let normal: Vec3 = fan.iter().map(area).sum();
            if fan.iter().any(|face| area(face).dot(normal) < 0.0) {
                clip_ears(fan, vertices, normal)?;
            }
        }
        Ok(self.triangles)
    }
}

/// Replaces a fan that folds over by triangles that cover its polygon once (Meisters, 1975).
fn clip_ears(fan: &mut [[u32; 3]], vertices: &[Vec3], normal: Vec3) -> Result<()> {
    let corners: Vec<u32> = fan[0][..2].iter().copied().chain(fan.iter().map(|face| face[2])).collect();
    let count = corners.len();
    if count > limits::CONCAVE_CORNERS {
        let cause = format!("a concave face has {count} corners, beyond the limit of {}", limits::CONCAVE_CORNERS);
        return Err(Error::new(cause, "export it as triangles"));
    }
    let axis = normal.abs().max_axis();
    let flat = |&v: &u32| {
        let point = vertices[v as usize];
        [point[(axis + 1) % 3] * normal[axis].signum(), point[(axis + 2) % 3]]
    };
    let points: Vec<[f64; 2]> = corners.iter().map(flat).collect();
    let turn = |a: usize, b: usize, c: usize| {
        let [a, b, c] = [points[a], points[b], points[c]];
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    };
    let mut next: Vec<usize> = (1..count).chain([0]).collect();
    let mut before: Vec<usize> = [count - 1].into_iter().chain(0..count - 1).collect();
    let mut hollow: Vec<usize> = (0..count).filter(|&b| turn(before[b], b, next[b]) <= 0.0).collect();
    // A polygon that crosses itself may have no ear; the budget then ends the search, and corners go in turn.
    let (mut b, mut budget) = (0, 20 * count + 1000);
    for (done, face) in fan.iter_mut().enumerate() {
        for _ in 0..(count - done).min(budget) {
            let (a, c) = (before[b], next[b]);
            let is_inside = |&p: &usize| {
                turn(a, b, p) >= 0.0
                    && turn(b, c, p) >= 0.0
                    && turn(c, a, p) >= 0.0
                    && ![a, b, c].iter().any(|&corner| points[corner] == points[p])
            };
            if turn(a, b, c) > 0.0 && !hollow.iter().any(is_inside) {
                break;
            }
            (b, budget) = (c, budget - 1);
        }
        let (a, c) = (before[b], next[b]);
        *face = [a, b, c].map(|corner| corners[corner]);
        (next[a], before[c]) = (c, a);
        hollow.retain(|&p| p != b && ((p != a && p != c) || turn(before[p], p, next[p]) <= 0.0));
        b = a;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use relief::geom::{Rotation, Triangle};
    use relief::random::Random;

    use super::*;

    #[test]
    fn a_star_in_any_plane_is_covered_once() {
        let mut random = Random::new(7);
        for _ in 0..300 {
            let count = 4 + random.below(60);
            let turn = Rotation::about(random.direction(), random.between(0.0, 180.0));
            let spoke = |i: usize| Rotation::about(Vec3::Z, 360.0 * i as f64 / count as f64).apply(Vec3::X);
            let vertices: Vec<Vec3> = (0..count).map(|i| turn.apply(spoke(i) * random.between(0.1, 1.0))).collect();
            let mut faces = Faces::default();
            faces.push(&(0..count as u32).collect::<Vec<_>>());
            let area = |face: &[u32; 3]| Triangle(face.map(|v| vertices[v as usize])).area_normal().length();
            let covered: f64 = faces.finish(&vertices).unwrap().iter().map(area).sum();
            let sector =
                |i: usize| Triangle([Vec3::ZERO, vertices[i], vertices[(i + 1) % count]]).area_normal().length();
            assert!((covered - (0..count).map(sector).sum::<f64>()).abs() < 1e-9);
        }
    }
}
