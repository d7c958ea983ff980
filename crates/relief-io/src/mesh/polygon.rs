//! Cutting a file's polygons into triangles, concave ones too.

use std::collections::BTreeSet;

use earcut::Earcut;
use relief::geom::Vec3;

use crate::{Error, Result, limits, memory};

/// Faces as they are read. Polygons wait until all vertices are known, as some files list those last.
#[derive(Default)]
pub(super) struct Faces {
    triangles: Vec<[u32; 3]>,
    /// Where each polygon's fan begins among the triangles, and how many it has.
    fans: Vec<[usize; 2]>,
}

impl Faces {
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.triangles, count)
    }

    /// How many triangles there are so far.
    pub fn count(&self) -> usize {
        self.triangles.len()
    }

    /// Adds triangles, and returns how many they were.
    #[inline]
    pub fn extend(&mut self, triangles: impl Iterator<Item = [u32; 3]>) -> Result<u64> {
        self.reserve(triangles.size_hint().1.unwrap_or(0))?;
        let before = self.triangles.len();
        self.triangles.extend(triangles);
        Ok((self.triangles.len() - before) as u64)
    }

    /// Fewer than three corners make no face.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) -> Result<()> {
        self.reserve(corners.len().saturating_sub(2))?;
        if corners.len() > 3 {
            memory::push(&mut self.fans, [self.triangles.len(), corners.len() - 2])?;
        }
        self.triangles.extend((2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]]));
        Ok(())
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

/// Replaces a fan that folds over by triangles that cover its polygon once, by ear clipping.
fn clip_ears(fan: &mut [[u32; 3]], vertices: &[Vec3], normal: Vec3) -> Result<()> {
    let corners: Vec<u32> = fan[0][..2].iter().copied().chain(fan.iter().map(|face| face[2])).collect();
    let count = corners.len();
    if count > limits::CONCAVE_CORNERS {
        let cause = format!("a concave face has {count} corners, beyond the limit of {}", limits::CONCAVE_CORNERS);
        return Err(Error::new(cause, "export it as triangles"));
    }
    let axis = normal.abs().max_axis();
    let flat = |&corner: &u32| [1, 2].map(|step| vertices[corner as usize][(axis + step) % 3]);
    let mut ears: Vec<usize> = Vec::new();
    Earcut::new().earcut(corners.iter().map(flat), &[], &mut ears);

    // Earcut may pass over corners on a straight edge, which would open a closed mesh. So only its diagonals are
    // taken, and each run of corners is split at the farthest one that its first is joined to.
    let edges = ears.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let diagonals: BTreeSet<[usize; 2]> = edges.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    let mut runs = vec![[0, count - 1]];
    for face in fan {
        let Some([first, last]) = runs.pop() else { break };
        let joined = diagonals.range([first, first + 1]..[first, last]).next_back();
        let apex = joined.map_or(first + 1, |diagonal| diagonal[1]);
        *face = [first, apex, last].map(|corner| corners[corner]);
        runs.extend([[first, apex], [apex, last]].into_iter().filter(|[from, to]| to - from > 1));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use relief::geom::{Rotation, Triangle};
    use relief::random::Random;

    use super::*;

    #[test]
    fn corners_on_a_straight_edge_stay_corners() {
        let outline = [[2, 1], [1, 1], [1, 2], [1, 3], [0, 3], [0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [3, 0], [3, 1]];
        let vertices = outline.map(|[x, y]| Vec3::new(f64::from(x), f64::from(y), 0.0));
        for start in 0..12 {
            let mut faces = Faces::default();
            faces.push(&std::array::from_fn::<u32, 12, _>(|i| (start + i as u32) % 12)).unwrap();
            let faces = faces.finish(&vertices).unwrap();
            let area = |face: &[u32; 3]| Triangle(face.map(|v| vertices[v as usize])).area_normal().z;
            assert_eq!(faces.iter().map(|face| area(face).abs()).sum::<f64>(), 5.0);
            let has_edge =
                |from: u32| faces.iter().any(|f| (0..3).any(|i| [f[i], f[(i + 1) % 3]] == [from, (from + 1) % 12]));
            assert!((0..12).all(has_edge));
        }
    }

    #[test]
    fn a_star_in_any_plane_is_covered_once() {
        let mut random = Random::new(7);
        for _ in 0..300 {
            let count = 4 + random.below(60);
            let turn = Rotation::about(random.direction(), random.between(0.0, 180.0));
            let spoke = |i: usize| Rotation::about(Vec3::Z, 360.0 * i as f64 / count as f64).apply(Vec3::X);
            let vertices: Vec<Vec3> = (0..count).map(|i| turn.apply(spoke(i) * random.between(0.1, 1.0))).collect();
            let mut faces = Faces::default();
            faces.push(&(0..count as u32).collect::<Vec<_>>()).unwrap();
            let area = |face: &[u32; 3]| Triangle(face.map(|v| vertices[v as usize])).area_normal().length();
            let covered: f64 = faces.finish(&vertices).unwrap().iter().map(area).sum();
            let sector =
                |i: usize| Triangle([Vec3::ZERO, vertices[i], vertices[(i + 1) % count]]).area_normal().length();
            assert!((covered - (0..count).map(sector).sum::<f64>()).abs() < 1e-9);
        }
    }
}
