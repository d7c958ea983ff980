//! Cut and fill between two terrains, exactly, on the overlay of their triangulations.
//!
//! 1. Halve the plane again and again, handing each half the faces that reach into it, until few are left in a cell.
//! 2. There, clip each face of one terrain to each of the other. The piece counts in the cell that holds its middle.
//! 3. Over a piece the difference in height is linear, so its volumes above and below zero have closed forms.
//!
//! Long faces are tested against the cells themselves, since their boxes would cover most of a survey with a bay.

use std::iter::Sum;
use std::ops::Add;

use rayon::prelude::*;

use crate::geom::{Aabb, ConvexPolygon, Mesh, Triangle, Vec3};

/// A cell with at most so many pairs of faces is not halved.
const FEW_PAIRS: usize = 4096;
const DEEPEST: u32 = 64;
/// The fewest faces that are worth a thread.
const SHARD: usize = 1 << 12;
/// A cell is halved at the mean of about so many of its faces.
const WITNESSES: usize = 64;
/// Faces are handed to cells that they miss by this share of the terrain's size, far more than rounding can move a piece.
const MARGIN: f64 = 1e-10;

/// The earth that is moved from one terrain to another, over the ground that both cover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Earthwork {
    /// The volume where the second terrain is lower.
    pub cut: f64,
    /// The volume where it is higher.
    pub fill: f64,
    /// The area that both cover, in plan.
    pub area: f64,
    /// The most by which it is lower, or 0.
    pub deepest_cut: f64,
    /// The most by which it is higher, or 0.
    pub highest_fill: f64,
}

impl Add for Earthwork {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            cut: self.cut + other.cut,
            fill: self.fill + other.fill,
            area: self.area + other.area,
            deepest_cut: self.deepest_cut.max(other.deepest_cut),
            highest_fill: self.highest_fill.max(other.highest_fill),
        }
    }
}

impl Sum for Earthwork {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl Earthwork {
    /// Fill less cut.
    pub fn net(&self) -> f64 {
        self.fill - self.cut
    }

    /// From one terrain to another. Neither may have overhang; their faces may run either way.
    pub fn between(before: &Mesh, after: &Mesh) -> Self {
        let [first, second] = [before, after].map(Mesh::bounds);
        let common = Aabb::new(first.min.max(second.min), first.max.min(second.max));
        if !(common.min.x < common.max.x && common.min.y < common.max.y) {
            return Self::default();
        }
        let overlay = Overlay {
            meshes: [before, after],
            origin: common.center().in_plan(),
            margin: MARGIN * common.size().max_element(),
        };
        let half = [common.size().x, common.size().y].map(|size| size / 2.0 + overlay.margin);
        let whole = Cell { low: half.map(|half| -half), high: half };
        overlay.within(whole, [0, 1].map(|side| overlay.members(side, whole)), 0)
    }

    /// From a level surface at this height to a terrain.
    pub fn from_level(level: f64, after: &Mesh) -> Self {
        let of_face = |face: &[u32; 3]| {
            let mut sum = Self::default();
            sum.add_prism(face.map(|corner| after.vertices()[corner as usize] - Vec3::Z * level));
            sum
        };
        let shards: Vec<Self> = after.faces().par_chunks(SHARD).map(|faces| faces.iter().map(of_face).sum()).collect();
        shards.into_iter().sum()
    }

    /// Adds a triangle whose z is the difference in height.
    #[inline]
    fn add_prism(&mut self, [a, b, c]: [Vec3; 3]) {
        let area = turn(a, b, c).abs() / 2.0;
        if area == 0.0 {
            return;
        }
        let low = a.z.min(b.z).min(c.z);
        let high = a.z.max(b.z).max(c.z);
        let middle = a.z.min(b.z).max(a.z.max(b.z).min(c.z));
        let mean = (a.z + b.z + c.z) / 3.0;
        // The corner that is alone on its side of zero is the tip of a tetrahedron.
        let tip = |own: f64, other: f64| own.powi(3) / (3.0 * (own - other) * (own - middle));
        let [above, below] = if low >= 0.0 {
            [mean, 0.0]
        } else if high <= 0.0 {
            [0.0, mean]
        } else if middle <= 0.0 {
            [tip(high, low), mean - tip(high, low)]
        } else {
            [mean - tip(low, high), tip(low, high)]
        };
        *self = *self + Self { cut: -below * area, fill: above * area, area, deepest_cut: -low, highest_fill: high };
    }
}

/// Twice the area in plan, positive if the corners run counter-clockwise.
#[inline(always)]
fn turn(a: Vec3, b: Vec3, c: Vec3) -> f64 {
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}

/// A rectangle about the overlay's origin, without its high sides.
#[derive(Clone, Copy)]
struct Cell {
    low: [f64; 2],
    high: [f64; 2],
}

/// A face, and a box that holds it with room to spare.
#[derive(Clone, Copy)]
struct Member {
    low: [f32; 2],
    high: [f32; 2],
    face: u32,
}

impl Member {
    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        (self.low[0] < other.high[0])
            & (other.low[0] < self.high[0])
            & (self.low[1] < other.high[1])
            & (other.low[1] < self.high[1])
    }

    fn middle_within(&self, cell: Cell, axis: usize) -> f64 {
        f64::from(self.low[axis]).max(cell.low[axis]).midpoint(f64::from(self.high[axis]).min(cell.high[axis]))
    }
}

struct Overlay<'a> {
    meshes: [&'a Mesh; 2],
    origin: Vec3,
    margin: f64,
}

impl Overlay<'_> {
    /// A face about the origin, counter-clockwise.
    #[inline]
    fn corners(&self, side: usize, face: u32) -> [Vec3; 3] {
        let [a, b, c] = self.meshes[side].triangle(face as usize).0.map(|corner| corner - self.origin);
        if turn(a, b, c) < 0.0 { [a, c, b] } else { [a, b, c] }
    }

    fn members(&self, side: usize, cell: Cell) -> Vec<Member> {
        let member = |face: u32| {
            let corners @ [a, b, c] = self.corners(side, face);
            let Aabb { min, max } = Triangle(corners).bounds().grown(self.margin);
            let low = min.xy().map(|value| (value as f32).next_down());
            let high = max.xy().map(|value| (value as f32).next_up());
            let is_inside = (0..2).all(|axis| min[axis] < cell.high[axis] && max[axis] > cell.low[axis]);
            (is_inside && turn(a, b, c) > 0.0).then_some(Member { low, high, face })
        };
        (0..self.meshes[side].faces().len() as u32).into_par_iter().with_min_len(SHARD).filter_map(member).collect()
    }

    /// Whether no edge of a face parts it from a cell.
    fn reaches(&self, side: usize, face: u32, cell: Cell) -> bool {
        Triangle(self.corners(side, face)).edges().into_iter().all(|[from, to]| {
            let x = if to.y > from.y { cell.low[0] - self.margin } else { cell.high[0] + self.margin };
            let y = if to.x > from.x { cell.high[1] + self.margin } else { cell.low[1] - self.margin };
            turn(from, to, Vec3::new(x, y, 0.0)) >= 0.0
        })
    }

    fn within(&self, cell: Cell, members: [Vec<Member>; 2], depth: u32) -> Earthwork {
        let pairs = |members: &[Vec<Member>; 2]| members[0].len() * members[1].len();
        if pairs(&members) <= FEW_PAIRS || depth == DEEPEST {
            return self.of_all_pairs(cell, &members);
        }
        let most = &members[usize::from(members[1].len() > members[0].len())];
        let (axis, at) = divide(cell, most);
        let mut halves = [cell; 2];
        halves[0].high[axis] = at;
        halves[1].low[axis] = at;
        let [low, high] = halves.map(|half| [0, 1].map(|side| self.handed(side, &members[side], half, axis)));
        // Around the hub of a fan, halving gains nothing.
        if pairs(&low) + pairs(&high) >= pairs(&members) {
            return self.of_all_pairs(cell, &members);
        }
        drop(members);
        let (low, high) =
            rayon::join(|| self.within(halves[0], low, depth + 1), || self.within(halves[1], high, depth + 1));
        low + high
    }

    /// The members that reach into a cell, which has been halved across `axis`.
    fn handed(&self, side: usize, members: &[Member], cell: Cell, axis: usize) -> Vec<Member> {
        let half_cell = ((cell.high[0] - cell.low[0]) * (cell.high[1] - cell.low[1]) / 2.0) as f32;
        let mut handed = Vec::with_capacity(members.len() * 5 / 8);
        handed.extend(members.iter().filter(|Member { low, high, face }| {
            (f64::from(low[axis]) < cell.high[axis]) & (f64::from(high[axis]) > cell.low[axis])
                && ((high[0] - low[0]) * (high[1] - low[1]) < half_cell || self.reaches(side, *face, cell))
        }));
        handed
    }

    fn of_all_pairs(&self, cell: Cell, [before, after]: &[Vec<Member>; 2]) -> Earthwork {
        let mut sum = Earthwork::default();
        let mut near = vec![0; after.len() + 1];
        let uppers: Vec<[Vec3; 3]> = after.iter().map(|member| self.corners(1, member.face)).collect();
        for member in before {
            let mut count = 0;
            for (nth, other) in after.iter().enumerate() {
                near[count] = nth;
                count += usize::from(member.overlaps(other));
            }
            let lower = self.corners(0, member.face);
            near[..count].iter().for_each(|&nth| add_piece(&mut sum, lower, uppers[nth], cell));
        }
        sum
    }
}

/// The axis along which the members are spread most, and their middle on it.
fn divide(cell: Cell, members: &[Member]) -> (usize, f64) {
    let witnesses = members.iter().step_by(members.len() / WITNESSES + 1);
    let middles = |axis: usize| witnesses.clone().map(move |member| member.middle_within(cell, axis));
    let means = [0, 1].map(|axis| middles(axis).sum::<f64>() / witnesses.len() as f64);
    let spreads = [0, 1].map(|axis| middles(axis).map(|middle| (middle - means[axis]).abs()).sum::<f64>());
    let axis = usize::from(spreads[1] > spreads[0]);
    (axis, means[axis].clamp(cell.low[axis], cell.high[axis]))
}

/// Adds what two faces have in common, if its middle lies in the cell.
#[inline]
fn add_piece(sum: &mut Earthwork, before: [Vec3; 3], after @ [a, b, c]: [Vec3; 3], cell: Cell) {
    let is_parted = |face: [Vec3; 3], [p, q, r]: [Vec3; 3]| {
        let parts =
            |from: Vec3, to: Vec3| (turn(from, to, p) <= 0.0) & (turn(from, to, q) <= 0.0) & (turn(from, to, r) <= 0.0);
        parts(face[0], face[1]) | parts(face[1], face[2]) | parts(face[2], face[0])
    };
    if is_parted(after, before) | is_parted(before, after) {
        return;
    }
    let mut piece = ConvexPolygon::new(Triangle(before));
    for [from, to] in [[a, b], [b, c], [c, a]] {
        piece.clip(|corner| turn(from, to, corner));
    }
    let corners = piece.corners_mut();
    let middle = corners.iter().copied().sum::<Vec3>() / corners.len() as f64;
    if !(0..2).all(|axis| cell.low[axis] <= middle[axis] && middle[axis] < cell.high[axis]) {
        return;
    }
    for corner in &mut *corners {
        // Weights that cannot be negative keep a sliver's height among those of its corners.
        let [u, v, w] = [[b, c], [c, a], [a, b]].map(|[from, to]| turn(from, to, *corner).max(0.0));
        corner.z = a.z - corner.z + (v * (b.z - a.z) + w * (c.z - a.z)) / (u + v + w).max(f64::MIN_POSITIVE);
    }
    corners[1..].windows(2).for_each(|pair| sum.add_prism([corners[0], pair[0], pair[1]]));
}
