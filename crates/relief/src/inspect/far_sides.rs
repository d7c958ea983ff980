//! The floor of a deep pocket in a cloud, which lies nearer to the back of its wall than to the front.
//!
//! A cloud has no sides, so each point goes to the nearer face first. A floor then shows as an island of loss on the
//! back, with no other sheet of points across from it, and the front is covered all around. It goes to the front.

use super::deviation::{Across, next_face};
use super::regions::regions;
use super::survey::Survey;
use crate::geom::{Aabb, Vec3};
use crate::index::PointTree;

/// The two faces of a wall lie within this cosine of opposite.
const OPPOSITE: f64 = -0.5;
/// They have found the same sheet of points if less than this share of the wall lies between their feet.
const SAME_SHEET: f64 = 0.25;
/// So many of an island's vertices are asked,
const ASKED: usize = 64;
/// and this share of them must have no other sheet across from them, and this share of its border the front around.
const ALONE: f64 = 0.6;
const SURROUNDED: f64 = 0.6;

struct Walls<'a> {
    survey: &'a Survey<'a>,
    tree: PointTree,
    /// For each vertex, the size of its island.
    island_sizes: Vec<usize>,
}

/// The vertices whose findings change.
pub(super) fn corrections(survey: &Survey, tolerance: f64) -> Vec<(usize, Across)> {
    let is_covered: Vec<bool> = survey.across.iter().map(|across| across.deviation().is_some()).collect();
    let mut islands = regions(&survey.mesh, &is_covered);
    let mut island_sizes = vec![0; is_covered.len()];
    islands.iter().for_each(|island| island.iter().for_each(|&vertex| island_sizes[vertex] = island.len()));
    let largest = islands.iter().map(Vec::len).max().unwrap_or(0);
    let mean = |island: &[usize]| {
        island.iter().filter_map(|&vertex| survey.across[vertex].deviation()).sum::<f64>() / island.len() as f64
    };
    islands.retain(|island| island.len() < largest && mean(island) < -tolerance / 2.0);
    if islands.is_empty() {
        return Vec::new();
    }
    let mut is_border = vec![false; is_covered.len()];
    for face in survey.mesh.faces().iter().filter(|face| face.iter().any(|&corner| !is_covered[corner as usize])) {
        face.iter().for_each(|&corner| is_border[corner as usize] = true);
    }
    let mut walls = Walls { survey, tree: PointTree::new(survey.mesh.vertices()), island_sizes };
    let mut corrections = Vec::new();
    // Halfway through a wall both faces have an island, and only one may give way.
    islands.sort_by_key(Vec::len);
    for island in islands.iter().rev() {
        if walls.is_floor(island, &is_border) {
            corrections.extend(walls.front_of(island, &is_border));
            for &vertex in island {
                walls.island_sizes[vertex] = 0;
                corrections.push((vertex, Across::Nothing));
            }
        }
    }
    corrections
}

/// The share of some of the vertices that pass a test.
fn share(vertices: &[usize], passes: impl Fn(usize) -> bool) -> f64 {
    let asked = vertices.iter().step_by(vertices.len() / ASKED + 1);
    asked.clone().filter(|&&vertex| passes(vertex)).count() as f64 / asked.count() as f64
}

impl Walls<'_> {
    fn point(&self, vertex: usize) -> Vec3 {
        self.survey.mesh.vertices()[vertex]
    }

    /// The nearest vertex to a place that is wanted, and faces against `normal`.
    fn nearest_against(
        &self,
        normal: Vec3,
        place: Vec3,
        reach: f64,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let mut best = (f64::INFINITY, None);
        self.tree.within(place, reach, |slot, way| {
            let vertex = self.tree.order()[slot] as usize;
            if way.length_squared() < best.0 && self.survey.normals[vertex].dot(normal) < OPPOSITE && is_wanted(vertex)
            {
                best = (way.length_squared(), Some(vertex));
            }
        });
        best.1
    }

    /// The vertex on the other side of the wall, and the wall's thickness.
    fn opposite(&self, vertex: usize) -> Option<(usize, f64)> {
        let normal = self.survey.normals[vertex];
        let wall = next_face(self.survey.reference, self.point(vertex), -normal, f64::INFINITY)?;
        Some((self.nearest_against(normal, self.point(vertex) - normal * wall, self.survey.pitch, |_| true)?, wall))
    }

    fn is_floor(&self, island: &[usize], is_border: &[bool]) -> bool {
        let bounds = Aabb::around(island.iter().map(|&vertex| self.point(vertex)));
        let reach = bounds.size().length() + 3.0 * self.survey.pitch;
        let deviation = |vertex: usize| self.survey.across[vertex].deviation();
        let is_alone = |vertex: usize| {
            let Some((front, wall)) = self.opposite(vertex).filter(|&(_, wall)| wall < reach) else { return false };
            deviation(vertex).zip(deviation(front)).is_none_or(|(own, its)| wall + own + its < SAME_SHEET * wall)
        };
        let is_larger = |vertex: usize| self.island_sizes[vertex] > island.len();
        let has_front_beyond = |vertex: usize| {
            let Some((front, _)) = self.opposite(vertex) else { return false };
            let normal = self.survey.normals[vertex];
            let outward = self.point(vertex) - bounds.center();
            let is_beyond = |other: usize| (self.point(other) - self.point(front)).dot(outward) >= 0.0;
            self.nearest_against(normal, self.point(front), reach, is_larger).is_some_and(is_beyond)
        };
        let border: Vec<usize> = island.iter().copied().filter(|&vertex| is_border[vertex]).collect();
        share(island, is_alone) >= ALONE && share(&border, has_front_beyond) >= SURROUNDED
    }

    /// The vertices across from a floor that were not covered, each with its way there.
    fn front_of(&self, floor: &[usize], is_border: &[bool]) -> Vec<(usize, Across)> {
        let mut fronts = Vec::new();
        for (front, _) in floor.iter().filter_map(|&vertex| self.opposite(vertex)) {
            self.tree
                .within(self.point(front), self.survey.pitch, |slot, _| fronts.push(self.tree.order()[slot] as usize));
        }
        fronts.sort_unstable();
        fronts.dedup();
        let to_floor = |front: usize| {
            let (back, _) = self.opposite(front).filter(|(back, _)| floor.binary_search(back).is_ok())?;
            let normal = self.survey.normals[back];
            let wall = (self.point(back) - self.point(front)).dot(normal);
            // At the border, a plane is tilted by the points of the lip.
            let depth = wall + self.survey.across[back].deviation().filter(|_| !is_border[back])?;
            Some((front, Across::Covered(normal * depth, -depth)))
        };
        fronts
            .into_iter()
            .filter(|&front| self.survey.across[front].deviation().is_none())
            .filter_map(to_floor)
            .collect()
    }
}
