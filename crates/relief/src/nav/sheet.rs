//! Telling open ground, which needs no sampling: one gentle sheet, with no rim, hole or other thing over or under it.

use super::columns::faces_of;
use crate::collide::Volume;
use crate::geom::{Aabb, Triangle, Vec3};

/// A point of a region, in shares of its sides, that is unlikely to lie on an edge.
const SAMPLE: [f64; 2] = [0.414_213_562, 0.577_215_665];

/// The faces over a region in plan, wound counter-clockwise from above.
#[derive(Default)]
pub(super) struct Sheet {
    faces: Vec<Triangle>,
    /// The bits of each edge's lesser and greater end, and whether it runs from the lesser.
    edges: Vec<([[u64; 3]; 2], bool)>,
}

/// What covers a region.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cover {
    /// Nothing that one could stand on.
    Barren,
    Open,
    Mixed,
}

impl Sheet {
    /// Takes the faces of `volumes` over `region`. `level` is the least z of a gentle normal.
    pub fn classify(&mut self, volumes: &[Volume], region: Aabb, level: f64) -> Cover {
        let [x, y] = [0, 1].map(|axis| region.min[axis] + SAMPLE[axis] * region.size()[axis]);
        let mut layers = 0;
        let mut steep = 0;
        self.faces.clear();
        self.edges.clear();
        let mut add = |face: Triangle| {
            let [a, b, c] = face.0;
            let normal = face.area_normal();
            let face = if normal.z < 0.0 { Triangle([a, c, b]) } else { face };
            let before = self.edges.len();
            for edge in face.edges().into_iter().filter(|&edge| crosses(edge, region)) {
                let [from, to] = edge.map(|end| (end + Vec3::ZERO).to_array().map(f64::to_bits));
                self.edges.push(([from.min(to), from.max(to)], from < to));
            }
            let covers = height_in(&face, x, y).is_some();
            if covers || self.edges.len() > before {
                layers += usize::from(covers);
                steep += usize::from(normal.z.abs() <= level * normal.length());
                self.faces.push(face);
            }
        };
        for volume in volumes {
            match volume {
                Volume::Triangle(triangle) => add(*triangle),
                // A solid's underside adds nothing to what its top covers.
                Volume::Box(block) => faces_of(block).filter(|face| face.area_normal().z >= 0.0).for_each(&mut add),
                _ => return Cover::Mixed,
            }
        }
        self.edges.sort_unstable();
        let is_seam = |pair: &[([[u64; 3]; 2], bool)]| matches!(pair, [a, b] if a.0 == b.0 && a.1 != b.1);
        let is_whole = layers == 1 && self.edges.chunks(2).all(is_seam);
        if self.faces.is_empty() || (is_whole && steep == self.faces.len()) {
            Cover::Barren
        } else if is_whole && steep == 0 {
            Cover::Open
        } else {
            Cover::Mixed
        }
    }

    /// The height of open ground at a point of the region.
    pub fn height(&self, x: f64, y: f64) -> f64 {
        self.faces.iter().find_map(|face| height_in(face, x, y)).unwrap_or(self.faces[0].0[0].z)
    }

    /// The box around its faces.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.faces.iter().flat_map(|face| face.0))
    }
}

fn height_in(face: &Triangle, x: f64, y: f64) -> Option<f64> {
    face.line_hit(Vec3::new(x, y, 0.0), Vec3::Z)
}

/// Whether a segment meets a region in plan, by the separating axis test. Its direction does not matter.
fn crosses([from, to]: [Vec3; 2], region: Aabb) -> bool {
    let half = region.size() * 0.5;
    let middle = (from + to) * 0.5 - region.center();
    let reach = (to - from) * 0.5;
    (0..2).all(|axis| middle[axis].abs() <= half[axis] + reach[axis].abs())
        && (middle.x * reach.y - middle.y * reach.x).abs() <= half.x * reach.y.abs() + half.y * reach.x.abs()
}
