//! The solid that two meshes have in common at one pose: its volume, and the shortest way to part them.
//!
//! Its surface is made of the pieces of each mesh that lie inside the other. The volume is a stratified Monte Carlo
//! integral over lines through those pieces. Summing signed tetrahedra instead would multiply every hairline gap between
//! the pieces by the size of the parts, which swamps a shallow overlap.

use rayon::prelude::*;

use super::cut::{Cut, crossing, cuts_of, each_piece};
use super::near_faces::near_faces;
use super::pair::MeshPair;
use super::prepared::PreparedMesh;
use super::spans::{cross, rising_spans};
use crate::geom::{ConvexPolygon, Pose, Triangle, Vec3, principal_axes};
use crate::index::bvh::Node;
use crate::random::Random;

/// A unit vector that is unlikely to lie in a designed face.
const SKEW: Vec3 = Vec3::new(0.48, 0.6, 0.64);
/// The number of lines grows fourfold between these, until two estimates differ by less than `AGREEMENT`.
const LINES: [usize; 2] = [2048, 131_072];
const AGREEMENT: f64 = 0.004;
/// Lines are cast in runs of this many, each with its own random numbers.
const RUN: usize = 256;
/// So many pieces of each mesh, and so many of their normals, are tried for the way to part them.
const TRIED_PIECES: usize = 128;
const TRIED_NORMALS: usize = 12;
/// Depth that remains after a shift counts so many times as much as the shift.
const STUCK: f64 = 8.0;

/// A triangle of the common solid's surface, in its own mesh's coordinates.
#[derive(Clone, Copy)]
struct Piece {
    of_moving: bool,
    face: u32,
    triangle: Triangle,
}

struct Intersection<'a> {
    pair: MeshPair<'a>,
    /// Of the moving mesh.
    pose: Pose,
    pieces: Vec<Piece>,
}

impl MeshPair<'_> {
    /// The volume common to both meshes at a time, to about a percent. `None` unless both are closed.
    pub fn common_volume(self, time: f64) -> Option<f64> {
        self.volume_at(self.trajectory.parameter_at(time))
    }

    pub(crate) fn volume_at(self, parameter: f64) -> Option<f64> {
        (self.fixed.closed && self.moving.closed)
            .then(|| Intersection::new(self, self.trajectory.pose(parameter)).volume())
    }

    /// The surface of the common solid, in the fixed mesh's coordinates.
    pub(crate) fn common_surface(self, parameter: f64) -> Vec<Triangle> {
        let pose = self.trajectory.pose(parameter);
        let placed = |piece: Piece| match piece.of_moving {
            true => Triangle(piece.triangle.0.map(|corner| pose.apply(corner))),
            false => piece.triangle,
        };
        Intersection::new(self, pose).pieces.into_iter().map(placed).collect()
    }

    /// About the direction in which the moving mesh has least far to go to get out of the fixed one, if it is in it.
    pub(crate) fn way_out(self, parameter: f64) -> Option<Vec3> {
        Intersection::new(self, self.trajectory.pose(parameter)).way_out()
    }
}

impl<'a> Intersection<'a> {
    fn new(pair: MeshPair<'a>, pose: Pose) -> Self {
        // Asking just behind each face counts faces that are flush, and not those that only touch.
        let lift = -2.0 * pair.tolerance;
        let mut cuts = [Vec::new(), Vec::new()];
        let back = pose.inverse();
        let mut touches = false;
        near_faces(
            &pair.fixed.bvh,
            (&pair.moving.bvh, pair.moving.bvh.root(), [pose; 2]),
            -lift,
            None,
            &mut |one, other| {
                touches = true;
                let fixed = pair.fixed.mesh().triangle(one as usize);
                let moving = Triangle(pair.moving.mesh().triangle(other as usize).0.map(|corner| pose.apply(corner)));
                cuts[0].extend(crossing(&fixed, lift, &moving).map(|cut| (one, cut)));
                cuts[1].extend(crossing(&moving, lift, &fixed).map(|cut| (other, cut.map(|end| back.apply(end)))));
                Some(-lift)
            },
        );
        let mut found = Self { pair, pose, pieces: Vec::new() };
        let is_buried = |of_moving: bool| {
            let ([mesh, other], pose) = found.sides(of_moving);
            mesh.shells.iter().any(|shell| other.contains(pose.apply(mesh.mesh().vertices()[shell.vertex as usize])))
        };
        if !touches && !is_buried(false) && !is_buried(true) {
            return found;
        }
        for (of_moving, mut cuts) in [false, true].into_iter().zip(cuts) {
            cuts.sort_by_key(|cut| cut.0);
            found.add_inside(of_moving, pair.meshes(of_moving)[0].bvh.root(), &cuts, lift);
        }
        found
    }

    /// One mesh, the other, and the pose at which the other sees the one.
    fn sides(&self, of_moving: bool) -> ([&'a PreparedMesh; 2], Pose) {
        (self.pair.meshes(of_moving), if of_moving { self.pose } else { self.pose.inverse() })
    }

    fn add_inside(&mut self, of_moving: bool, node: Node, cuts: &[Cut], lift: f64) {
        let ([mesh, other], pose) = self.sides(of_moving);
        let sphere = mesh.bvh.node_sphere(node);
        let faces = mesh.bvh.faces_of(node).iter().map(|&face| (face, mesh.mesh().triangle(face as usize)));
        if !other.bvh.reaches(pose.apply(sphere.center), sphere.radius - lift) {
            if other.contains(pose.apply(sphere.center)) {
                self.pieces.extend(faces.map(|(face, triangle)| Piece { of_moving, face, triangle }));
            }
        } else if node.level > 0 {
            mesh.bvh.children(node).for_each(|child| self.add_inside(of_moving, child, cuts, lift));
        } else {
            for (face, triangle) in faces {
                each_piece(triangle, cuts_of(cuts, face), self.pair.tolerance / 2.0, |piece: &ConvexPolygon| {
                    if other.contains(pose.apply(piece.center() + mesh.normal(face) * lift)) {
                        self.pieces.extend(piece.triangles().map(|triangle| Piece { of_moving, face, triangle }));
                    }
                });
            }
        }
    }

    /// A vector of the fixed mesh's coordinates in those of a piece.
    fn for_piece(&self, piece: &Piece, vector: Vec3) -> Vec3 {
        if piece.of_moving { self.pose.rotation.inverse().apply(vector) } else { vector }
    }

    fn volume(&self) -> f64 {
        // The pieces by which lines enter, each with the area of their shadows up to its own end.
        let mut entries = Vec::new();
        let mut shadow = 0.0;
        for piece in &self.pieces {
            let area = -piece.triangle.area_normal().dot(self.for_piece(piece, SKEW));
            if area > 0.0 {
                shadow += area;
                entries.push((shadow, piece));
            }
        }
        if entries.is_empty() {
            return 0.0;
        }
        let estimate = |lines: usize| {
            let run = |run: usize| {
                let mut random = Random::new((lines + run) as u64);
                let length = |line: usize| {
                    let target = (line as f64 + random.between(0.0, 1.0)) / lines as f64 * shadow;
                    let nth = entries.partition_point(|entry| entry.0 < target).min(entries.len() - 1);
                    let start = nth.checked_sub(1).map_or(0.0, |before| entries[before].0);
                    let (end, piece) = entries[nth];
                    // Steps of the golden ratio spread the lines of one piece evenly across it.
                    let shares =
                        [((target - start) / (end - start)).min(1.0), (line as f64 * 0.618_033_988_75 + 0.3).fract()];
                    self.length_behind(piece, piece.triangle.point_at(shares))
                };
                (run * RUN..(run + 1) * RUN).map(length).sum::<f64>()
            };
            let sums: Vec<f64> = (0..lines / RUN).into_par_iter().map(run).collect();
            sums.iter().sum::<f64>() * shadow / lines as f64
        };
        let mut lines = LINES[0];
        let mut volume = estimate(lines);
        while lines < LINES[1] {
            lines *= 4;
            let before = std::mem::replace(&mut volume, estimate(lines));
            if (volume - before).abs() <= AGREEMENT * volume {
                break;
            }
        }
        volume
    }

    /// How far the line that enters by a point of a piece stays in both solids; zero if it was in both already.
    fn length_behind(&self, piece: &Piece, point: Vec3) -> f64 {
        let ([mesh, other], pose) = self.sides(piece.of_moving);
        let direction = self.for_piece(piece, SKEW);
        let tolerance = self.pair.tolerance;
        let mut crossings = Vec::new();
        let mut spans = Vec::new();
        cross(&mesh.bvh, point, direction, 0.0, &mut crossings);
        rising_spans(&mut crossings, true, tolerance, &mut spans);
        let Some(own) = spans.iter().find(|span| span.face == piece.face).copied() else { return 0.0 };
        cross(&other.bvh, pose.apply(point), pose.rotation.apply(direction), 0.0, &mut crossings);
        rising_spans(&mut crossings, true, tolerance, &mut spans);
        // Of two faces that are flush, the fixed one counts.
        let entry = if piece.of_moving { -tolerance } else { tolerance };
        let around = spans.iter().find(|span| span.low <= entry && span.high > 0.0);
        around.map(|span| span.high.min(own.high)).filter(|length| length.is_finite()).unwrap_or(0.0)
    }

    fn way_out(&self) -> Option<Vec3> {
        // The moving mesh leaves along the normals of the fixed pieces, and against those of its own.
        let push = |piece: &Piece| match piece.of_moving {
            true => -self.pose.rotation.apply(piece.triangle.area_normal()),
            false => piece.triangle.area_normal(),
        };
        let mut largest: Vec<&Piece> = self.pieces.iter().collect();
        largest.sort_by(|a, b| push(b).length_squared().total_cmp(&push(a).length_squared()));
        // Their sum is the way in which the common volume shrinks fastest.
        let mut ways: Vec<Vec3> = self.pieces.iter().map(push).sum::<Vec3>().normalized().into_iter().collect();
        let nearest_wall = largest.first().and_then(|piece| {
            let ([_, other], pose) = self.sides(piece.of_moving);
            let normal = other.normal(other.bvh.nearest(pose.apply(piece.triangle.centroid()), f64::INFINITY)?.face);
            Some(if piece.of_moving { normal } else { -self.pose.rotation.apply(normal) })
        });
        for way in nearest_wall.into_iter().chain(largest.iter().filter_map(|piece| push(piece).normalized())) {
            if ways.len() <= TRIED_NORMALS && ways.iter().all(|tried| tried.distance(way) > 1e-3) {
                ways.push(way);
            }
        }
        // Around a shaft or a thread the normals cancel, and the axis of their symmetry is the way out.
        let normals: Vec<Vec3> = self
            .pieces
            .iter()
            .map(push)
            .filter_map(|normal| Some(normal.normalized()? * normal.length().sqrt()))
            .collect();
        if !normals.is_empty() {
            let both_ways: Vec<Vec3> = normals.iter().flat_map(|&normal| [normal, -normal]).collect();
            ways.extend(principal_axes(&both_ways).into_iter().flat_map(|axis| [axis, -axis]));
        }
        let tried: Vec<&Piece> =
            largest.iter().copied().step_by(largest.len().div_ceil(2 * TRIED_PIECES).max(1)).collect();
        let shift = |way: Vec3| {
            let exits = |piece: &Piece| {
                let ([mesh, other], pose) = self.sides(piece.of_moving);
                let direction = if piece.of_moving { way } else { -self.pose.rotation.inverse().apply(way) };
                let behind = mesh.normal(piece.face) * (-2.0 * self.pair.tolerance);
                let points = piece.triangle.0.map(|corner| corner.lerp(piece.triangle.centroid(), 0.02) + behind);
                let exit = |point| other.bvh.first_hit(pose.apply(point), direction, f64::INFINITY);
                points.map(|point| exit(point).map(|hit| hit.1))
            };
            // A few rays may leave an open mesh by its holes, but a way along which many do is no way out.
            let exits: Vec<f64> = tried.iter().flat_map(|piece| exits(piece)).flatten().collect();
            if exits.len() < 2 * tried.len() { f64::INFINITY } else { exits.into_iter().fold(0.0, f64::max) }
        };
        // A shift that frees the overlap may drive the parts into each other elsewhere, as across a bore.
        let of_moving = self.pair.moving.area() < self.pair.fixed.area();
        let [smaller, larger] = self.pair.meshes(of_moving);
        let faces = smaller.mesh().faces().len();
        let depth_after = |shift: Vec3| {
            let pose = Pose::shift(shift) * self.pose;
            let pose = if of_moving { pose } else { pose.inverse() };
            let some = (0..faces).step_by((faces / TRIED_PIECES) | 1);
            let depth = |point: Vec3| {
                let nearest = larger.bvh.nearest(point, shift.length())?;
                (larger.enclosure(point, Some(&nearest)) > 0.5).then_some(nearest.distance)
            };
            some.filter_map(|face| depth(pose.apply(smaller.mesh().triangle(face).centroid()))).fold(0.0, f64::max)
        };
        let cost = |way: Vec3| match shift(way) {
            length if length.is_finite() => length + STUCK * depth_after(way * length),
            endless => endless,
        };
        ways.into_iter().map(|way| (cost(way), way)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }
}
