//! The deepest vertex of one part inside the other.
//!
//! Depth changes no faster than a point moves, so the depth at the middle of a node and an interval bounds that of all
//! its vertices through all the interval. The greatest bound is opened first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::pair::MeshPair;
use super::prepared::PreparedMesh;
use crate::geom::{Pose, Vec3};
use crate::index::bvh::Node;
use crate::motion::Interval;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deepest {
    pub depth: f64,
    pub parameter: f64,
    /// The vertex, in the fixed part's coordinates.
    pub at: Vec3,
}

#[derive(Clone, Copy)]
enum Points {
    Node(Node),
    Vertex(u32),
}

struct Candidate {
    bound: f64,
    points: Points,
    interval: Interval,
    radius: f64,
    /// The surface is no farther than this from any of them.
    within: f64,
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

pub(crate) struct DepthSearch<'a> {
    pair: MeshPair<'a>,
    /// Whether the vertices are the moving part's.
    of_moving: bool,
    pub best: Option<Deepest>,
    candidates: BinaryHeap<Candidate>,
    evaluations: usize,
}

impl<'a> DepthSearch<'a> {
    pub fn new(pair: MeshPair<'a>, of_moving: bool, best: Option<Deepest>) -> Self {
        Self { pair, of_moving, best, candidates: BinaryHeap::new(), evaluations: 0 }
    }

    /// The part whose vertices are tried, and the one that they may be in.
    fn parts(&self) -> [&'a PreparedMesh; 2] {
        if self.of_moving { [self.pair.moving, self.pair.fixed] } else { [self.pair.fixed, self.pair.moving] }
    }

    fn pose(&self, parameter: f64) -> Pose {
        if self.of_moving {
            self.pair.trajectory.pose(parameter)
        } else {
            self.pair.trajectory.pose(parameter).inverse()
        }
    }

    fn depth(&self) -> f64 {
        self.best.map_or(self.pair.tolerance, |best| best.depth)
    }

    /// Searches an interval with at most about `budget` evaluations, and says whether that was enough.
    pub fn search(&mut self, interval: Interval, budget: usize) -> bool {
        let part = self.parts()[0];
        let trajectory = self.pair.trajectory;
        let slack = if interval[0] == interval[1] {
            self.pair.tolerance
        } else {
            self.pair.tolerance.max(self.pair.resolution * 1e-3)
        };
        self.evaluations = 0;
        self.candidates.clear();
        self.offer(Points::Node(part.bvh.root()), interval, f64::INFINITY);
        while let Some(candidate) = self.candidates.pop().filter(|candidate| candidate.bound > self.depth() + slack) {
            if self.evaluations > budget {
                return false;
            }
            match candidate.points {
                Points::Node(node) if candidate.radius >= trajectory.middle(candidate.interval).1 && node.level > 0 => {
                    part.bvh
                        .children(node)
                        .for_each(|child| self.offer(Points::Node(child), candidate.interval, candidate.within));
                }
                Points::Node(node) if candidate.radius >= trajectory.middle(candidate.interval).1 => {
                    part.vertices_of(node)
                        .iter()
                        .for_each(|&vertex| self.offer(Points::Vertex(vertex), candidate.interval, candidate.within));
                }
                points => trajectory
                    .halves(candidate.interval)
                    .into_iter()
                    .for_each(|half| self.offer(points, half, candidate.within)),
            }
        }
        true
    }

    /// Tries one vertex at one parameter.
    pub fn try_vertex(&mut self, vertex: u32, parameter: f64) {
        let [part, other] = self.parts();
        if other.enclosure(self.pose(parameter).apply(part.mesh().vertices()[vertex as usize]), None) > 0.5 {
            self.offer(Points::Vertex(vertex), [parameter; 2], f64::INFINITY);
        }
    }

    fn offer(&mut self, points: Points, interval: Interval, within: f64) {
        let [part, other] = self.parts();
        let trajectory = self.pair.trajectory;
        let (own, radius) = match points {
            Points::Node(node) => {
                (part.bvh.node_bounds(node).center(), part.bvh.node_bounds(node).size().length() / 2.0)
            }
            Points::Vertex(vertex) => (part.mesh().vertices()[vertex as usize], 0.0),
        };
        let (parameter, motion_bound) = trajectory.middle(interval);
        let point = self.pose(parameter).apply(own);
        let reach = radius + motion_bound;
        let outside = other.bvh.bounds().distance_squared(point).sqrt();
        if other.terrain.is_none() && outside > 0.0 && outside + self.depth() > reach {
            return;
        }
        self.evaluations += 1;
        if other.terrain.is_some() && motion_bound == 0.0 {
            // One ray tells whether a vertex is under a terrain, sooner than its nearest point or its batch's would.
            match points {
                Points::Node(node @ Node { level: 0, .. }) => {
                    let vertices = part.vertices_of(node).iter();
                    return vertices.for_each(|&vertex| self.offer(Points::Vertex(vertex), interval, within));
                }
                Points::Vertex(_) if other.enclosure(point, None) == 0.0 => return,
                _ => {}
            }
        }
        let Some(nearest) = other.bvh.nearest(point, within).or_else(|| other.bvh.nearest(point, f64::INFINITY)) else {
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
                    Some(Deepest { depth: nearest.distance, parameter, at: if self.of_moving { point } else { own } });
            }
            if motion_bound > 0.0
                && bound > self.depth()
                && trajectory.sagitta(interval).is_some_and(|(_, sagitta)| sagitta < motion_bound / 8.0)
            {
                // The distance to one face is convex along a line. This ends the search where a vertex slides at one depth.
                let ends = interval.map(|end| self.pose(end).apply(own));
                let face = other.mesh().triangle(nearest.face as usize);
                let farthest = ends.iter().map(|&end| face.closest_point(end).distance(end)).fold(0.0, f64::max);
                bound = bound.min(farthest + 1.5 * point.distance(ends[0].lerp(ends[1], 0.5)));
            }
        }
        if bound > self.depth() && reach > 0.0 {
            self.candidates.push(Candidate { bound, points, interval, radius, within: nearest.distance + reach });
        }
    }
}
