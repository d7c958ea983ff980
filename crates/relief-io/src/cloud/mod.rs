//! Points in chunks, from any format.

mod e57;
mod fields;
mod las;
mod pcd;
pub(crate) mod ptx;
mod raw;
mod sink;
mod write;

use relief::geom::{Aabb, Vec3};

pub(crate) use self::e57::E57;
pub(crate) use fields::{DIRECTION_KEYS, Field, Fields, TextField, key_of};
pub(crate) use las::Las;
pub(crate) use pcd::Pcd;
pub(crate) use ptx::Ptx;
pub use raw::RawCloud;
pub(crate) use sink::Sink;
use sink::State;
pub use write::CLOUD_EXTENSIONS;

use crate::georeference::{Context, Conversion, Extent, Stored, upright};
use crate::table::times::Times;
use crate::text::counted;
use crate::{Error, Metadata, Result, Soundings, limits, memory};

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
            fields: context.wants_fields.then(Fields::default),
            rows: Vec::new(),
            next_row: 0,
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
                self.report()?;
            }
        }
        Ok(!chunk.is_empty())
    }

    fn report(&mut self) -> Result<()> {
        let State { not_finite, without_fix, zeros, noise, .. } = self.state;
        if !self.cloud.converts_its_points() {
            self.metadata.check_for_degrees(&self.state.context)?;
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
        Ok(())
    }

    /// All the points that are left.
    pub fn read_all(mut self) -> Result<(Vec<Vec3>, Metadata)> {
        Ok((self.read_rest()?, self.metadata))
    }

    pub(crate) fn read_soundings(mut self) -> Result<(Soundings, Metadata)> {
        let points = self.read_rest()?;
        let times = self.state.times.take().filter(|times| times.seconds.len() == points.len());
        let Metadata { height_factor: depth_unit, holds_draft: hold_draft, ref name, .. } = self.metadata;
        Ok((
            Soundings { points, are_depths: self.are_depths(), depth_unit, hold_draft, times, name: name.clone() },
            self.metadata,
        ))
    }

    /// All points in the file's order, with their other fields.
    pub(crate) fn read_raw(mut self) -> Result<(RawCloud, Metadata)> {
        let mut points = self.read_rest()?;
        let mut rows = self.state.rows;
        if !rows.is_sorted() {
            let mut placed: Vec<(usize, Vec3)> = rows.into_iter().zip(points).collect();
            placed.sort_by_key(|&(row, _)| row);
            (rows, points) = placed.into_iter().unzip();
        }
        let mut fields = self.state.fields.unwrap_or_default();
        fields.select(&rows).map_err(|error| error.in_file(&self.metadata.name))?;
        if self.state.stored.y_up {
            fields.turn(|direction| upright(direction, true));
        }
        Ok((RawCloud::with_fields(points, fields, self.cloud.has_classes()), self.metadata))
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
