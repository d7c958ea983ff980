//! A cloud that is read whole, to be given classes or moved, and written again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use relief::geom::{Aabb, Pose, Rotation, Vec3};

use super::las::{Las, Original, is_noise};
use super::{Field, Fields};
use crate::bytes::{Bytes, Scalar};
use crate::georeference::{Context, Conversion, Extent};
use crate::{Metadata, ReadOptions, Result, memory};

/// Every point of a file, in its order, with its class and its other fields.
#[derive(Clone, Debug, Default)]
pub struct RawCloud {
    /// Where each is, in the working coordinates; NaN for one without a fix.
    pub points: Vec<Vec3>,
    /// The LAS class of each, or 0.
    pub classes: Vec<u8>,
    /// Whether each is withheld, which means as good as deleted.
    pub withheld: Vec<bool>,
    /// Empty for a LAS file, whose fields stay in the `original` until another format needs them.
    pub(super) fields: Fields,
    original: Option<Arc<Mutex<Original>>>,
    /// Whether the working coordinates are the original's own.
    pub(super) is_as_stored: bool,
    /// How it was turned, if it has been moved.
    pub(super) turn: Option<Rotation>,
    /// Whether the option `classes` chooses among its points.
    has_classes: bool,
}

impl From<Vec<Vec3>> for RawCloud {
    fn from(points: Vec<Vec3>) -> Self {
        Self::with_fields(points, Fields::default(), false)
    }
}

impl RawCloud {
    /// Points with a colour each, or with none at all.
    pub fn with_colors(points: Vec<Vec3>, colors: &[[u8; 3]]) -> Self {
        let colors = if colors.len() == points.len() { colors } else { &[] };
        Self::with_fields(points, Fields::of_colors(colors), false)
    }

    pub(super) fn with_fields(points: Vec<Vec3>, mut fields: Fields, has_classes: bool) -> Self {
        fields.unify_colors();
        let classes = match fields.classes() {
            Some(nth) => fields.numbers[nth].values.iter().map(|&class| class as u8).collect(),
            None => vec![0; points.len()],
        };
        Self { classes, withheld: vec![false; points.len()], points, fields, has_classes, ..Self::default() }
    }

    pub(crate) fn of_las(bytes: Bytes, context: &Context, metadata: &mut Metadata) -> Result<Self> {
        let mut las = Las::open(bytes)?;
        let mut cloud = Self { has_classes: true, is_as_stored: true, ..Self::default() };
        let mut contexts = Vec::new();
        while !las.has_ended() {
            let records = las.next_records()?;
            memory::reserve(&mut cloud.points, records.len())?;
            cloud.points.extend(records.iter().map(|record| las.position(record)));
            cloud.classes.extend(records.iter().map(|record| record.class));
            cloud.withheld.extend(records.iter().map(|record| record.is_withheld));
            contexts.extend(records.iter().map(|record| record.context));
        }
        let original = las.into_original(contexts);
        let conversion =
            Conversion::new(original.stored(), context, metadata, || Extent::around(&cloud.points).center())?;
        for point in &mut cloud.points {
            let placed = if conversion.lacks_fix(*point) { Vec3::splat(f64::NAN) } else { conversion.apply(*point)? };
            cloud.is_as_stored &= placed == *point;
            *point = placed;
        }
        metadata.read = cloud.points.len() as u64;
        metadata.bounds = Aabb::around(cloud.points.iter().copied().filter(|point| point.is_finite()));
        metadata.check_for_degrees(context)?;
        Ok(Self { original: Some(Mutex::new(original).into()), ..cloud })
    }

    /// The points that [`OpenedFile::points`](crate::OpenedFile::points) gives with these options.
    pub fn chosen(&self, options: &ReadOptions) -> Vec<Vec3> {
        let is_chosen = |row: &usize| {
            let class = self.classes[*row];
            let is_noise = self.original.is_some() && is_noise(class) && options.classes.is_empty();
            let is_wanted = !self.has_classes || options.classes.is_empty() || options.classes.contains(&class);
            is_wanted && (options.keep_noise || !(is_noise || self.withheld[*row])) && self.points[*row].is_finite()
        };
        (0..self.points.len()).filter(is_chosen).map(|row| self.points[row]).collect()
    }

    /// Whether it has fields of text, such as the points' names, which only a table can hold.
    pub fn has_text(&self) -> bool {
        !self.fields.texts.is_empty()
    }

    /// The cloud with its points moved, and their normals turned.
    pub fn posed(&self, pose: Pose) -> Self {
        let mut moved = self.clone();
        moved.points.iter_mut().for_each(|point| *point = pose.apply(*point));
        moved.fields.turn(|direction| pose.rotation.apply(direction));
        moved.turn = Some(self.turn.map_or(pose.rotation, |before| pose.rotation * before));
        moved
    }

    /// Clones share the position in the file, so they take turns.
    pub(super) fn original(&self) -> Option<MutexGuard<'_, Original>> {
        Some(self.original.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Its fields, with the present classes among them unless it has none.
    pub(super) fn fields_with_classes(&self) -> Result<Fields> {
        let mut fields = self.fields.clone();
        if let Some(original) = self.original() {
            fields = original.fields()?;
            fields.unify_colors();
            self.turn.inspect(|turn| fields.turn(|direction| turn.apply(direction)));
        }
        let values = memory::collect(self.classes.iter().map(|&class| f64::from(class)))?;
        match fields.classes().filter(|_| self.original.is_none()) {
            Some(nth) => fields.numbers[nth].values = values,
            None if self.classes.iter().all(|&class| class == 0) => {}
            None => fields.numbers.insert(0, Field { name: "classification".into(), scalar: Scalar::U8, values }),
        }
        Ok(fields)
    }
}
