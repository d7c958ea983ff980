//! The way that a chain takes through rows of its drivers' values: what a [`Trajectory`](super::Trajectory) follows in
//! the place of screws.

use super::chain::{Chain, Rates};
use super::sweep::Margin;
use crate::geom::{Aabb, Pose, Sphere};

/// A step between two rows is cut into pieces in which all joints together turn by at most so many radians, so that the
/// bounds of each stay tight.
const PIECE_RADIANS: f64 = 0.25;
/// Long turns add at most so many pieces: 200,000 turns.
const MOST_PIECES: f64 = 5e6;

/// A chain and rows of its drivers' values. A parameter is `k` in row `k`.
#[derive(Clone, Debug)]
pub(super) struct JointedPath {
    chain: Chain,
    values: Vec<f64>,
    /// A label for each row, which changes evenly between them.
    pub times: Vec<f64>,
    /// For each step, how far any point of the carried part goes, and its greatest acceleration.
    pub lengths: Vec<f64>,
    bends: Vec<Margin>,
}

impl JointedPath {
    /// The path through a column for each driver, of a part with these bounds. It has the first row, the last, and those
    /// between that begin or end a move. Fails with the number of pieces, if they are too many.
    pub fn new(chain: Chain, times: &[f64], columns: &[&[f64]], part: Aabb) -> Result<Self, f64> {
        let mut path =
            Self { chain, values: Vec::new(), times: vec![times[0]], lengths: Vec::new(), bends: Vec::new() };
        let mut from: Vec<f64> = columns.iter().map(|column| column[0]).collect();
        let mut to = from.clone();
        path.values.extend(&from);
        for row in 1..times.len() {
            let stays = |row: usize| columns.iter().all(|column| column.get(row) == Some(&column[row - 1]));
            if stays(row) && stays(row + 1) {
                continue;
            }
            to.iter_mut().zip(columns).for_each(|(value, column)| *value = column[row]);
            let pieces = (path.chain.turning([&from, &to]) / PIECE_RADIANS).ceil().max(1.0);
            if path.times.len() as f64 + pieces > times.len() as f64 + MOST_PIECES {
                return Err(path.times.len() as f64 + pieces);
            }
            let start = path.times[path.times.len() - 1];
            for share in (1..pieces as u32).map(|piece| f64::from(piece) / pieces) {
                path.times.push(start + (times[row] - start) * share);
                path.values.extend(from.iter().zip(&to).map(|(from, to)| from + (to - from) * share));
            }
            path.times.push(times[row]);
            path.values.extend(&to);
            from.copy_from_slice(&to);
        }
        // The bounds are convex in the point, so the corners answer for the box.
        let corners = part.corners().map(|corner| Sphere::new(corner, 0.0));
        let of_step = |step: usize| path.chain.rates(path.rows(step), [0.0, 1.0], true, &corners);
        let rates: Vec<Rates> = (0..path.times.len() - 1).map(of_step).collect();
        path.lengths = rates.iter().map(|rates| rates.speed).collect();
        path.bends = rates.iter().map(|rates| rates.bend).collect();
        Ok(path)
    }

    /// A row and the next, or the last one twice.
    fn rows(&self, first: usize) -> [&[f64]; 2] {
        let width = self.chain.drivers.len();
        [first, (first + 1).min(self.times.len() - 1)].map(|row| &self.values[row * width..][..width])
    }

    pub fn pose(&self, parameter: f64) -> Pose {
        self.chain.pose(self.rows(parameter as usize), parameter.fract())
    }

    /// The greatest acceleration of the carried part in the step that holds all of an interval, if one does.
    pub fn bend(&self, [from, to]: [f64; 2]) -> Option<Margin> {
        self.bends.get(from as usize).filter(|_| to <= from.floor() + 1.0).copied()
    }

    /// How the points of one part within a sphere move during an interval, if that lies in one step.
    pub fn rates(&self, [from, to]: [f64; 2], of_carried: bool, points: Sphere) -> Option<Rates> {
        let shares = [from, to].map(|end| end - from.floor());
        (shares[1] <= 1.0).then(|| self.chain.rates(self.rows(from as usize), shares, of_carried, &[points]))
    }
}
