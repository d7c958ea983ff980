//! The plane in which two jaws meet, from points spread over them.
//!
//! 1. The points of each jaw that are nearest to the other give a first plane, by principal components.
//! 2. On a coarse grid over that plane, each jaw keeps its highest point toward the other. The cells with little room
//!    between the two are the occlusal table: a palate, a tongue and a cast's base lie far from their opposites.
//! 3. The plane is fitted to the middles of those cells, and step 2 is repeated.

use crate::geom::{Vec3, eigenvectors, quantile};

/// The first plane comes from this many points of each jaw, of which every pair is compared.
const FIRST_POINTS: usize = 640;
/// The share of those that count as near the other jaw: less than the biting surfaces' share of a cast with a base.
const NEAR_SHARE: f64 = 0.15;
/// A cell's side as a share of the jaws' radius, about 2.5 mm. Finer cells would hold no point.
const CELL: f64 = 0.1;
/// The cells along each side of the grid.
const GRID: usize = 48;
/// A cell has no weight if it leaves this much more room than the tight ones, as a share of the radius: about 5 mm.
const ROOM: f64 = 0.2;
/// Fewer cells make no table.
const FEWEST_CELLS: usize = 30;
const ROUNDS: usize = 3;

/// A point, and how much it counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weighted {
    pub at: Vec3,
    pub weight: f64,
}

/// The weighted mean of `value` over the points.
pub(super) fn mean(points: &[Weighted], value: impl Fn(Vec3) -> f64) -> f64 {
    let sum: f64 = points.iter().map(|point| point.weight * value(point.at)).sum();
    sum / points.iter().map(|point| point.weight).sum::<f64>()
}

/// Coordinates whose third axis is square to the plane, from the first jaw toward the second.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlaneFrame {
    pub origin: Vec3,
    pub axes: [Vec3; 3],
}

impl PlaneFrame {
    /// The least-squares plane, with its normal on the side of `toward`.
    fn fitted(points: &[Weighted], toward: Vec3) -> Self {
        let start = points[0].at;
        let origin = start + Vec3::from([0, 1, 2].map(|axis| mean(points, |at| (at - start)[axis])));
        let row = |axis: usize| {
            points.iter().map(|point| (point.at - origin) * ((point.at - origin)[axis] * point.weight)).sum::<Vec3>()
        };
        let covariance = [0, 1, 2].map(row);
        let spread = |axis: &Vec3| axis.dot(covariance.map(|row| row.dot(*axis)).into());
        let mut axes = eigenvectors(covariance);
        axes.sort_by(|a, b| spread(b).total_cmp(&spread(a)));
        axes[2] = axes[2] * axes[2].dot(toward).signum();
        Self { origin, axes }
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    /// A vector of the frame, in space.
    pub fn turned(&self, vector: Vec3) -> Vec3 {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }
}

/// Where two jaws come near each other.
#[derive(Clone, Debug)]
pub(super) struct OcclusalTable {
    /// Its origin is the table's centroid.
    pub frame: PlaneFrame,
    /// Midway between the jaws, in the frame.
    pub cells: Vec<Weighted>,
    /// The room in the tight cells, which is negative where the jaws reach past each other.
    pub opening: f64,
}

impl OcclusalTable {
    /// `toward` leads roughly from the first jaw to the second, and `radius` is their radius of gyration.
    pub fn find(jaws: [&[Vec3]; 2], toward: Vec3, radius: f64) -> Option<Self> {
        let mut frame = PlaneFrame::fitted(&nearest_points(jaws), toward);
        let mut cells = Vec::new();
        let mut opening = 0.0;
        for _ in 0..ROUNDS {
            (cells, opening) = tight_cells(jaws, &frame, radius)?;
            frame = PlaneFrame::fitted(&cells, toward);
        }
        cells.iter_mut().for_each(|cell| cell.at = frame.local(cell.at));
        Some(Self { frame, cells, opening })
    }
}

fn nearest_points(jaws: [&[Vec3]; 2]) -> Vec<Weighted> {
    let few = jaws.map(|jaw| jaw.iter().step_by(jaw.len().div_ceil(FIRST_POINTS)).copied().collect::<Vec<_>>());
    let mut near = Vec::new();
    for [own, other] in [[&few[0], &few[1]], [&few[1], &few[0]]] {
        let squared = |&point: &Vec3| other.iter().map(|&to| (to - point).length_squared()).fold(f64::MAX, f64::min);
        let distances: Vec<f64> = own.iter().map(squared).collect();
        let limit = quantile(&mut distances.clone(), NEAR_SHARE);
        let kept = own.iter().zip(distances).filter(|&(_, distance)| distance <= limit);
        near.extend(kept.map(|(&at, _)| Weighted { at, weight: 1.0 }));
    }
    near
}

/// The cells of the table in space, and the room in the tight ones.
fn tight_cells(jaws: [&[Vec3]; 2], frame: &PlaneFrame, radius: f64) -> Option<(Vec<Weighted>, f64)> {
    let cell = CELL * radius;
    let half = GRID as f64 / 2.0;
    let tops = |jaw: &[Vec3], sign: f64| {
        let mut tops = vec![f64::NEG_INFINITY; GRID * GRID];
        for local in jaw.iter().map(|&point| frame.local(point)) {
            let [column, row] = [local.x, local.y].map(|length| length / cell + half);
            if (0.0..GRID as f64).contains(&column) && (0.0..GRID as f64).contains(&row) {
                let top = &mut tops[row as usize * GRID + column as usize];
                *top = top.max(sign * local.z);
            }
        }
        tops
    };
    let [first, second] = [tops(jaws[0], 1.0), tops(jaws[1], -1.0)];
    let room = |index: usize| -second[index] - first[index];
    let mut rooms: Vec<f64> = (0..GRID * GRID).map(room).filter(|room| room.is_finite()).collect();
    if rooms.len() < FEWEST_CELLS {
        return None;
    }
    let opening = quantile(&mut rooms, NEAR_SHARE);
    let weighted = |index: usize| {
        let weight = (1.0 - (room(index) - opening) / (ROOM * radius)).min(1.0);
        let [x, y] = [index % GRID, index / GRID].map(|nth| (nth as f64 + 0.5 - half) * cell);
        let middle = Vec3::new(x, y, (first[index] - second[index]) / 2.0);
        (weight > 0.0).then(|| Weighted { at: frame.origin + frame.turned(middle), weight })
    };
    let cells: Vec<_> = (0..GRID * GRID).filter_map(weighted).collect();
    (cells.len() >= FEWEST_CELLS).then_some((cells, opening))
}
