//! The deepest vertex of one part inside the other.
//!
//! Depth changes no faster than a point moves, so the depth at the middle of a node and a stretch bounds that of all
//! its vertices through all the stretch. The greatest bound is opened first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::gap::path::Stretch;
use crate::gap::{Part, Study};
use crate::geom::{Pose, Vec3};
use crate::index::triangle_tree::Node;

#[derive(Clone, Copy, Debug)]
pub(super) struct Deepest {
    pub depth: f64,
    pub place: f64,
    /// The vertex, in the fixed part's coordinates.
    pub at: Vec3,
}

#[derive(Clone, Copy)]
enum Points {
    Node(Node),
    Vertex(u32),
}

struct Lead {
    bound: f64,
    points: Points,
    stretch: Stretch,
    radius: f64,
    /// The surface is no farther than this from any of them.
    within: f64,
}

impl PartialEq for Lead {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Lead {}

impl PartialOrd for Lead {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Lead {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

pub(super) struct Dive<'a> {
    study: &'a Study,
    /// Whether the vertices are the moving part's.
    of_moving: bool,
    pub best: Option<Deepest>,
    leads: BinaryHeap<Lead>,
    probes: usize,
}

impl<'a> Dive<'a> {
    pub fn new(study: &'a Study, of_moving: bool, best: Option<Deepest>) -> Self {
        Self { study, of_moving, best, leads: BinaryHeap::new(), probes: 0 }
    }

    /// The part whose vertices are tried, and the one that they may be in.
    fn parts(&self) -> [&'a Part; 2] {
        if self.of_moving { [&self.study.moving, &self.study.fixed] } else { [&self.study.fixed, &self.study.moving] }
    }

    fn pose(&self, place: f64) -> Pose {
        if self.of_moving { self.study.path.pose(place) } else { self.study.path.pose(place).inverse() }
    }

    fn depth(&self) -> f64 {
        self.best.map_or(self.study.tolerance, |best| best.depth)
    }

    /// Searches a stretch with at most about `budget` probes, and says whether that was enough.
    pub fn search(&mut self, stretch: Stretch, budget: usize) -> bool {
        let (part, path) = (self.parts()[0], &*self.study.path);
        let slack = if stretch[0] == stretch[1] {
            self.study.tolerance
        } else {
            self.study.tolerance.max(self.study.settings.cell * 1e-3)
        };
        self.probes = 0;
        self.leads.clear();
        self.offer(Points::Node(part.tree.root()), stretch, f64::INFINITY);
        while let Some(lead) = self.leads.pop().filter(|lead| lead.bound > self.depth() + slack) {
            if self.probes > budget {
                return false;
            }
            match lead.points {
                Points::Node(node) if lead.radius >= path.middle(lead.stretch).1 && node.level > 0 => {
                    part.tree
                        .children(node)
                        .for_each(|child| self.offer(Points::Node(child), lead.stretch, lead.within));
                }
                Points::Node(node) if lead.radius >= path.middle(lead.stretch).1 => {
                    part.vertices_of(node)
                        .iter()
                        .for_each(|&vertex| self.offer(Points::Vertex(vertex), lead.stretch, lead.within));
                }
                points => path.halves(lead.stretch).into_iter().for_each(|half| self.offer(points, half, lead.within)),
            }
        }
        true
    }

    /// Tries one vertex at one place.
    pub fn try_vertex(&mut self, vertex: u32, place: f64) {
        let [part, other] = self.parts();
        if other.enclosure(self.pose(place).apply(part.mesh().vertices()[vertex as usize]), None) > 0.5 {
            self.offer(Points::Vertex(vertex), [place; 2], f64::INFINITY);
        }
    }

    fn offer(&mut self, points: Points, stretch: Stretch, within: f64) {
        let ([part, other], path) = (self.parts(), &*self.study.path);
        let (own, radius) = match points {
            Points::Node(node) => {
                (part.tree.node_bounds(node).center(), part.tree.node_bounds(node).size().length() / 2.0)
            }
            Points::Vertex(vertex) => (part.mesh().vertices()[vertex as usize], 0.0),
        };
        let (place, stray) = path.middle(stretch);
        let (point, reach) = (self.pose(place).apply(own), radius + stray);
        let outside = other.tree.bounds().distance_squared(point).sqrt();
        if other.terrain.is_none() && outside > 0.0 && outside + self.depth() > reach {
            return;
        }
        self.probes += 1;
        if other.terrain.is_some() && stray == 0.0 {
            // One ray tells whether a vertex is under a terrain, sooner than its nearest point or its batch's would.
            match points {
                Points::Node(node @ Node { level: 0, .. }) => {
                    let vertices = part.vertices_of(node).iter();
                    return vertices.for_each(|&vertex| self.offer(Points::Vertex(vertex), stretch, within));
                }
                Points::Vertex(_) if other.enclosure(point, None) == 0.0 => return,
                _ => {}
            }
        }
        let Some(nearest) = other.tree.nearest(point, within).or_else(|| other.tree.nearest(point, f64::INFINITY))
        else {
            return;
        };
        if nearest.distance + reach <= self.depth() {
            return;
        }
        // Just behind a face, a point is as good as inside: it sets no record, and its bound only gets safer.
        let is_shallow =
            nearest.distance <= self.depth() && other.normal(nearest.face).dot(point - nearest.point) < 0.0;
        let enclosure = if is_shallow { 1.0 } else { other.enclosure(point, Some(&nearest)) };
        // Near the opening of a scan, a node whose middle is outside can hold vertices that are not.
        let inside = enclosure > if radius > 0.0 { 0.35 } else { 0.5 };
        let mut bound = reach + if inside { nearest.distance } else { -nearest.distance };
        if matches!(points, Points::Vertex(_)) {
            if inside && nearest.distance > self.depth() {
                self.best =
                    Some(Deepest { depth: nearest.distance, place, at: if self.of_moving { point } else { own } });
            }
            if stray > 0.0 && bound > self.depth() && path.sag(stretch).is_some_and(|(_, sag)| sag < stray / 8.0) {
                // The distance to one face is convex along a line. This ends the search where a vertex slides at one depth.
                let (ends, face) =
                    (stretch.map(|end| self.pose(end).apply(own)), other.mesh().triangle(nearest.face as usize));
                let farthest = ends.iter().map(|&end| face.closest_point(end).distance(end)).fold(0.0, f64::max);
                bound = bound.min(farthest + 1.5 * point.distance(ends[0].lerp(ends[1], 0.5)));
            }
        }
        if bound > self.depth() && reach > 0.0 {
            self.leads.push(Lead { bound, points, stretch, radius, within: nearest.distance + reach });
        }
    }
}
