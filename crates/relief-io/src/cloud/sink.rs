//! What all readers of points share: placing each point, or counting why it is left out.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use relief::geom::Vec3;

use super::Fields;
use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::table::times::Times;
use crate::{Metadata, Result, memory};

/// More points than this at exactly (0, 0, 0) in one chunk are a scanner's way to say "no return".
const ZEROS_BY_CHANCE: usize = 16;

/// The fewest points that are worth a thread.
const SHARD: usize = 1 << 12;

/// Where a format's reader puts its points.
pub(crate) struct Sink<'a> {
    pub points: &'a mut Vec<Vec3>,
    pub metadata: &'a mut Metadata,
    pub(super) state: &'a mut State,
}

/// What is kept from one chunk to the next.
pub(super) struct State {
    pub context: Context,
    pub stored: Stored,
    /// Missing only while a stream in degrees waits for its first fix.
    pub conversion: Option<Conversion>,
    pub wanted: [bool; 256],
    pub zero_is_no_return: bool,
    pub not_finite: u64,
    pub without_fix: u64,
    pub zeros: u64,
    pub noise: u64,
    pub classes: [u64; 256],
    pub times: Option<Times>,
    pub fields: Option<Fields>,
    /// If fields are wanted, the row in them of each point that was kept, and of the next that is offered.
    pub rows: Vec<usize>,
    pub next_row: usize,
}

impl Sink<'_> {
    /// The times of the points so far, if they are wanted. A reader that knows them adds one for each point.
    pub fn times(&mut self) -> Option<&mut Times> {
        self.state.times.as_mut()
    }

    /// The other fields, if they are wanted. A reader adds a row for each point that it pushes or passes over.
    pub fn fields(&mut self) -> Option<&mut Fields> {
        self.state.fields.as_mut()
    }

    /// Says which row of the fields the next point has, if points do not come in their order.
    #[inline]
    pub fn set_row(&mut self, row: usize) {
        self.state.next_row = row;
    }

    /// Counts a beam without a return.
    pub fn pass_over(&mut self) {
        self.metadata.skipped += 1;
        self.state.next_row += 1;
    }

    /// Places and adds a stored point, or counts it as skipped.
    #[inline]
    pub fn push(&mut self, point: Vec3) -> Result<()> {
        let state = &mut *self.state;
        state.next_row += 1;
        if !point.is_finite() {
            state.not_finite += 1;
            return Ok(());
        }
        if state.conversion.is_none() && [point.x, point.y] != [0.0; 2] {
            let fix = || Extent::around(&[point]).center();
            state.conversion = Some(Conversion::new(&state.stored, &state.context, self.metadata, fix)?);
        }
        match &state.conversion {
            Some(conversion) if !conversion.lacks_fix(point) => {
                self.points.push(conversion.apply(point)?);
                if state.fields.is_some() {
                    memory::push(&mut state.rows, state.next_row - 1)?;
                }
            }
            _ => state.without_fix += 1,
        }
        Ok(())
    }

    /// As [`push`](Self::push) for each point, on all threads.
    pub fn push_all(&mut self, points: &[Vec3]) -> Result<()> {
        let first = self.points.len();
        if let (Some(conversion), None) = (&self.state.conversion, &self.state.fields) {
            let is_plain = AtomicBool::new(true);
            let placed = points.par_iter().with_min_len(SHARD).map(|&point| {
                let placed = (point.is_finite() && !conversion.lacks_fix(point)).then(|| conversion.apply(point).ok());
                placed.flatten().unwrap_or_else(|| {
                    is_plain.store(false, Ordering::Relaxed);
                    point
                })
            });
            self.points.par_extend(placed);
            if is_plain.into_inner() {
                return Ok(());
            }
        }
        // Some are to be counted or refused, in their order.
        self.points.truncate(first);
        points.iter().try_for_each(|&point| self.push(point))
    }

    /// Adds a whole chunk of a sensor's sweep, in which many points at the sensor itself mean no return.
    pub fn push_sweep(&mut self, points: &[Vec3]) -> Result<()> {
        self.metadata.read += points.len() as u64;
        self.state.zero_is_no_return |= !self.state.context.options.as_stored
            && points.iter().filter(|&&point| point == Vec3::ZERO).count() > ZEROS_BY_CHANCE;
        if !self.state.zero_is_no_return {
            return self.push_all(points);
        }
        for &point in points {
            if point == Vec3::ZERO {
                self.state.zeros += 1;
                self.state.next_row += 1;
            } else {
                self.push(point)?;
            }
        }
        Ok(())
    }

    /// Whether a point of this class is to be kept; if not, it is counted.
    #[inline]
    pub fn wants_class(&mut self, class: u8) -> bool {
        self.wants(class, false, false)
    }

    /// The same for a LAS point. Noise is kept if its class is asked for by number.
    #[inline]
    pub fn wants(&mut self, class: u8, is_noise: bool, is_withheld: bool) -> bool {
        let options = &self.state.context.options;
        let chosen = self.state.wanted[usize::from(class)];
        let spoiled = !options.keep_noise && (is_withheld || (is_noise && options.classes.is_empty()));
        self.state.classes[usize::from(class)] += 1;
        self.state.noise += u64::from(chosen && spoiled);
        self.metadata.left_out += u64::from(!chosen || spoiled);
        chosen && !spoiled
    }
}
