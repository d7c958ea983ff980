use relief::geom::Aabb;

use crate::georeference::{Context, Purpose};
use crate::{Error, Format, Georeference, Result};

/// Ground looks like degrees if it is this many times as high as it is wide, and this many widths from zero.
const STEEP_IN_DEGREES: f64 = 50.0;
const FAR_IN_DEGREES: f64 = 3.0;
/// Inputs that differ more in size may be in metres and millimetres. Less is usual for a tooth in a jaw.
const UNIT_RATIO: f64 = 300.0;

/// What was learned about an input while reading it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// The input's name, for messages.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// The unit and reference system of the coordinates that were delivered.
    pub georeference: Georeference,
    /// The box around the coordinates that were delivered.
    pub bounds: Aabb,
    /// Records in the input: points, vertices, samples or rows.
    pub read: u64,
    /// Records with an empty or non-finite value, or with no return.
    pub skipped: u64,
    /// Sound records that were not wanted: withheld, noise, or of another class.
    pub left_out: u64,
    /// The LAS classes that occur, each with its count, whether or not it was wanted.
    pub classes: Vec<(u8, u64)>,
    /// The names of a mesh's parts, as [`AssemblyAsset`](crate::AssemblyAsset) has them.
    pub parts: Vec<String>,
    /// The mesh files that a robot names.
    pub referenced: Vec<std::path::PathBuf>,
    /// What the user should hear, each naming the file.
    pub warnings: Vec<String>,
    /// Its values counted downward, by its own word, its system or the options.
    pub(crate) held_depths: bool,
    /// Its depths count from the water's surface, not from the sounder.
    pub(crate) holds_draft: bool,
    /// What its lengths were multiplied by.
    pub(crate) length_factor: f64,
    /// The same of its heights, without the sign.
    pub(crate) height_factor: f64,
}

impl Metadata {
    pub(crate) fn new(name: String, format: Format) -> Self {
        Self {
            name,
            format,
            georeference: Georeference::default(),
            bounds: Aabb::EMPTY,
            read: 0,
            skipped: 0,
            left_out: 0,
            classes: Vec::new(),
            parts: Vec::new(),
            referenced: Vec::new(),
            warnings: Vec::new(),
            held_depths: false,
            holds_draft: false,
            length_factor: 1.0,
            height_factor: 1.0,
        }
    }

    pub(crate) fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", self.name));
    }

    /// Refuses an input whose unit is in doubt, unless a scale settles that. One that is only described, or that a scene
    /// places by its own numbers, draws a warning.
    pub(crate) fn doubt(&mut self, context: &Context, cause: String, way_out: &str) -> Result<()> {
        if !context.options.scale.is_empty() {
            return Ok(());
        } else if !context.options.as_stored && context.purpose != Purpose::Asset {
            return Err(Error::new(cause, way_out).in_file(&self.name));
        }
        self.warn(format!("{cause}; {way_out}"));
        Ok(())
    }

    /// Ground a fraction of a unit wide and hundreds of times as high, far from zero, has its x and y in degrees.
    pub(crate) fn check_for_degrees(&mut self, context: &Context) -> Result<()> {
        let size = self.bounds.size();
        let center = self.bounds.center();
        let width = size.x.max(size.y);
        let is_likely = width > 0.0
            && size.z > STEEP_IN_DEGREES * width
            && center.x.abs().max(center.y.abs()) > FAR_IN_DEGREES * width;
        if is_likely
            && self.georeference.unit.is_none()
            && self.georeference.crs.is_none()
            && crate::georeference::is_lonlat([center.x, center.y])
        {
            let way_out = "add `lonlat` if they are, or `scale=1` if they are lengths";
            self.doubt(context, "x and y look like longitude and latitude".to_owned(), way_out)?;
        }
        Ok(())
    }

    /// A warning if the two inputs do not seem to belong in one space: they differ in unit, though scaled, or
    /// several hundredfold in size.
    pub fn mismatch(&self, other: &Self) -> Option<String> {
        let [a, b] = [&self.name, &other.name];
        if let (Some(first), Some(second)) = (self.georeference.unit, other.georeference.unit)
            && first != second
        {
            return Some(format!("{a} is in {first} but {b} in {second}; convert one unit with `scale=A,B`"));
        }
        let [first, second] = [self, other].map(|input| input.bounds.size().max_element());
        let ratio = first.max(second) / first.min(second);
        let both_known = self.georeference.unit.is_some() && other.georeference.unit.is_some();
        (first > 0.0 && second > 0.0 && ratio >= UNIT_RATIO && !both_known).then(|| {
            format!("{a} and {b} differ {ratio:.0}-fold in size, so their units may differ; `scale=A,B` converts each")
        })
    }
}
