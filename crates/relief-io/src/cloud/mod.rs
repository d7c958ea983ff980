//! Points in chunks, from any format.

mod e57;
mod las;
mod pcd;
pub(crate) mod ptx;
mod raw;

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use relief::geom::{Aabb, Vec3};

pub(crate) use self::e57::E57;
pub(crate) use las::Las;
pub(crate) use pcd::Pcd;
pub(crate) use ptx::Ptx;
pub use raw::RawCloud;

use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::table::times::Times;
use crate::text::counted;
use crate::{Error, Metadata, Result, Soundings, limits, memory};

/// More points than this at exactly (0, 0, 0) in one chunk are a scanner's way to say "no return".
const ZEROS_BY_CHANCE: usize = 16;

/// The fewest points that are worth a thread.
const SHARD: usize = 1 << 12;

/// A format's reader of points.
pub(crate) trait Cloud: Send {
    fn stored(&self) -> Stored;

    /// Hands over the next chunk, and tells whether there may be more.
    fn read(&mut self, sink: &mut Sink) -> Result<bool>;

    fn progress(&self) -> Option<f64>;

    fn has_classes(&self) -> bool {
        false
    }

    /// Whether it adds placed points to the sink and keeps the metadata itself.
    fn converts_its_points(&self) -> bool {
        false
    }

    /// The box around its stored points, if a header tells.
    fn bounds(&self) -> Option<Aabb> {
        None
    }
}

/// Where a [`Cloud`] puts its points.
pub(crate) struct Sink<'a> {
    pub points: &'a mut Vec<Vec3>,
    pub metadata: &'a mut Metadata,
    state: &'a mut State,
}

struct State {
    context: Context,
    stored: Stored,
    /// Missing only while a stream in degrees waits for its first fix.
    conversion: Option<Conversion>,
    wanted: [bool; 256],
    zero_is_no_return: bool,
    not_finite: u64,
    without_fix: u64,
    zeros: u64,
    noise: u64,
    classes: [u64; 256],
    times: Option<Times>,
}

impl Sink<'_> {
    /// The times of the points so far, if they are wanted. A reader that knows them adds one for each point.
    pub fn times(&mut self) -> Option<&mut Times> {
        self.state.times.as_mut()
    }

    /// Places and adds a stored point, or counts it as skipped.
    #[inline]
    pub fn push(&mut self, point: Vec3) -> Result<()> {
        let state = &mut *self.state;
        if !point.is_finite() {
            state.not_finite += 1;
            return Ok(());
        }
        if state.conversion.is_none() && [point.x, point.y] != [0.0; 2] {
            let fix = || Extent::around(&[point]).center();
            state.conversion = Some(Conversion::new(&state.stored, &state.context, self.metadata, fix)?);
        }
        match &state.conversion {
            Some(conversion) if !conversion.lacks_fix(point) => self.points.push(conversion.apply(point)?),
            _ => state.without_fix += 1,
        }
        Ok(())
    }

    /// As [`push`](Self::push) for each point, on all threads.
    pub fn push_all(&mut self, points: &[Vec3]) -> Result<()> {
        let first = self.points.len();
        if let Some(conversion) = &self.state.conversion {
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

/// Points being read a chunk at a time, so that memory need not follow the size of the file.
pub struct Points {
    cloud: Box<dyn Cloud>,
    state: State,
    metadata: Metadata,
    ended: bool,
}

impl Points {
    /// `again` opens the same file anew, for the pass that finds the centre of a cloud in degrees.
    pub(crate) fn new(
        cloud: Box<dyn Cloud>,
        context: Context,
        mut metadata: Metadata,
        again: Option<impl FnOnce() -> Result<Box<dyn Cloud>>>,
    ) -> Result<Self> {
        let classes = &context.options.classes;
        if !classes.is_empty() && !cloud.has_classes() {
            metadata.warn("it has no classes, so `classes` keeps all of its points");
        }
        let wanted = std::array::from_fn(|class| classes.is_empty() || classes.contains(&(class as u8)));
        let stored = cloud.stored();
        // Bounds that span half the globe may belong to a survey across the date line.
        let bounds = cloud.bounds().filter(|bounds| !context.in_degrees(&stored) || bounds.size().x < 180.0);
        let mut center = bounds.and_then(|bounds| Extent::around(&[bounds.min, bounds.max]).center());
        let must_choose = !cloud.converts_its_points() && context.needs_origin(&stored);
        if let Some(again) = again.filter(|_| must_choose && center.is_none()) {
            center = Self::find_center(again()?, context.clone(), metadata.clone())?;
        }
        let is_ready = !cloud.converts_its_points() && (!must_choose || center.is_some());
        let conversion = is_ready.then(|| Conversion::new(&stored, &context, &mut metadata, || center)).transpose();
        let conversion = conversion.map_err(|error| error.in_file(&metadata.name))?;
        let (not_finite, without_fix, zeros, noise) = Default::default();
        let state = State {
            times: context.wants_times.then(Times::default),
            context,
            stored,
            conversion,
            wanted,
            zero_is_no_return: false,
            not_finite,
            without_fix,
            zeros,
            noise,
            classes: [0; 256],
        };
        Ok(Self { cloud, state, metadata, ended: false })
    }

    fn find_center(cloud: Box<dyn Cloud>, mut context: Context, metadata: Metadata) -> Result<Option<[f64; 2]>> {
        context.options.as_stored = true;
        context.scale = 1.0;
        let mut points = Self::new(cloud, context, metadata, None::<fn() -> Result<Box<dyn Cloud>>>)?;
        let mut extent = Extent::default();
        let mut chunk = Vec::new();
        while points.read(&mut chunk)? {
            extent.include(&chunk);
        }
        Ok(extent.center())
    }

    /// Replaces `chunk` with the next points, in the file's order. Returns false, with `chunk` empty, at the end.
    pub fn read(&mut self, chunk: &mut Vec<Vec3>) -> Result<bool> {
        chunk.clear();
        while chunk.is_empty() && !self.ended {
            let mut sink = Sink { points: chunk, metadata: &mut self.metadata, state: &mut self.state };
            self.ended = !self.cloud.read(&mut sink).map_err(|error: Error| error.in_file(&self.metadata.name))?;
            self.metadata.bounds = chunk.iter().fold(self.metadata.bounds, |bounds, &point| bounds.including(point));
            if self.ended {
                self.report();
            }
        }
        Ok(!chunk.is_empty())
    }

    fn report(&mut self) {
        let State { not_finite, without_fix, zeros, noise, .. } = self.state;
        if !self.cloud.converts_its_points() {
            self.metadata.warn_if_degrees();
        }
        self.metadata.classes = (0..=u8::MAX).zip(self.state.classes).filter(|&(_, count)| count > 0).collect();
        if !self.metadata.classes.is_empty()
            && !self.metadata.classes.iter().any(|&(class, _)| self.state.wanted[usize::from(class)])
        {
            let found: Vec<String> = self.metadata.classes.iter().map(|(class, _)| class.to_string()).collect();
            self.metadata.warn(format!("`classes` keeps none of its points, whose classes are {}", found.join(",")));
        }
        self.metadata.skipped += not_finite + without_fix + zeros;
        for (count, verb, why) in [
            (not_finite, "skipped", "with a value that is not finite"),
            (without_fix, "skipped", "at longitude and latitude 0, which means no fix"),
            (zeros, "skipped", "at (0, 0, 0), which means no return"),
            (noise, "left out", "marked as noise or withheld; `keep_noise` keeps them"),
        ] {
            if count > 0 {
                self.metadata.warn(format!("{verb} {} {why}", counted(count, "point")));
            }
        }
    }

    /// All the points that are left.
    pub fn read_all(mut self) -> Result<(Vec<Vec3>, Metadata)> {
        Ok((self.read_rest()?, self.metadata))
    }

    pub(crate) fn read_soundings(mut self) -> Result<(Soundings, Metadata)> {
        let points = self.read_rest()?;
        let times = self.state.times.take().filter(|times| times.seconds.len() == points.len());
        let Metadata { height_factor: depth_unit, ref name, .. } = self.metadata;
        Ok((Soundings { points, are_depths: self.are_depths(), depth_unit, times, name: name.clone() }, self.metadata))
    }

    fn read_rest(&mut self) -> Result<Vec<Vec3>> {
        let mut all = Vec::new();
        let mut chunk = Vec::new();
        while self.read(&mut chunk)? {
            memory::reserve(&mut all, chunk.len()).map_err(|error| error.in_file(&self.metadata.name))?;
            all.extend_from_slice(&chunk);
        }
        Ok(all)
    }

    /// What is known so far; the counts and warnings are complete at the end.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Whether the file's values count downward, as soundings do. The points have z up all the same.
    pub fn are_depths(&self) -> bool {
        self.state.stored.downward || self.metadata.held_depths
    }

    /// The share that has been read, if that can be known.
    pub fn progress(&self) -> Option<f64> {
        self.cloud.progress()
    }
}

/// The points of a surface that has been read and placed already.
pub(crate) struct Held {
    points: Vec<Vec3>,
    next: usize,
}

impl Held {
    pub fn new(points: Vec<Vec3>) -> Self {
        Self { points, next: 0 }
    }
}

impl Cloud for Held {
    fn stored(&self) -> Stored {
        Stored::default()
    }

    fn converts_its_points(&self) -> bool {
        true
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        let end = self.points.len().min(self.next + limits::CHUNK_POINTS);
        sink.points.extend_from_slice(&self.points[std::mem::replace(&mut self.next, end)..end]);
        Ok(end < self.points.len())
    }

    fn progress(&self) -> Option<f64> {
        Some(self.next as f64 / self.points.len().max(1) as f64)
    }
}
