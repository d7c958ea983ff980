//! What one input needs to know of the command that reads it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::crs::{Crs, HorizontalCrs, Statement, may_be_same_length};
use super::record::Georeference;
use super::space::{LocalPlane, PlaneKind, Space};
use super::stored::Stored;
use super::working::{Purpose, Working};
use crate::{Error, ErrorKind, Metadata, ReadOptions, Result};

#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub options: ReadOptions,
    pub scale: f64,
    pub purpose: Purpose,
    /// Points are to come with their times.
    pub wants_times: bool,
    /// Whether a cloud's other fields are read too, and all of its classes.
    pub wants_fields: bool,
    /// How many files with named surfaces came before it.
    pub surfaces_before: usize,
    /// What `crs` says.
    assumed: Option<Arc<Stored>>,
    /// Shared by all of the command's inputs.
    working: Arc<Mutex<Working>>,
}

/// The system that an option names.
fn parse(option: &str, text: Option<&str>) -> Result<Option<Statement>> {
    let Some(text) = text else { return Ok(None) };
    let refuse = |fault: &str| {
        let cause = format!("`{option}` is {}, which {fault}", crate::text::quote(text.as_bytes()));
        Error::new(cause, "give a code such as EPSG:2154 or EPSG:26910+5703, or well-known text")
            .of_kind(ErrorKind::Usage)
    };
    let statement = Statement::parse(text).ok_or_else(|| refuse("is no known reference system"))?;
    match &statement.horizontal {
        Some(HorizontalCrs::Projected(system)) if system.base.is_none() && system.epsg.is_some() => {
            Err(refuse("is neither geographic nor projected"))
        }
        None if option == "to_crs" => Err(refuse("has no horizontal system")),
        _ => Ok(Some(statement)),
    }
}

impl Context {
    pub fn new(options: ReadOptions) -> Result<Self> {
        let working = Working::new(options.origin_lonlat(), parse("to_crs", options.to_crs.as_deref())?);
        Self::sharing(options, Arc::new(Mutex::new(working)))
    }

    /// One with other options, in the same working system.
    pub fn with_options(&self, options: ReadOptions) -> Result<Self> {
        Self::sharing(options, self.working.clone())
    }

    fn sharing(options: ReadOptions, working: Arc<Mutex<Working>>) -> Result<Self> {
        let assumed = parse("crs", options.crs.as_deref())?.map(|statement| Arc::new(statement.into()));
        Ok(Self {
            options,
            scale: 1.0,
            purpose: Purpose::Surface,
            wants_times: false,
            wants_fields: false,
            surfaces_before: 0,
            assumed,
            working,
        })
    }

    pub(super) fn working(&self) -> MutexGuard<'_, Working> {
        self.working.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn georeference(&self) -> Georeference {
        self.working().georeference()
    }

    pub fn resume(&self, earlier: &Georeference, name: &str) -> Result<()> {
        self.working().resume(earlier, name)
    }

    /// The longitude and latitude of x = 0, y = 0, once an option or an input has given them.
    pub fn origin(&self) -> Option<[f64; 2]> {
        self.working().origin()
    }

    /// Whether an input or `to_crs` has placed the working system on Earth.
    pub fn is_placed(&self) -> bool {
        *self.working().space() != Space::Unstated
    }

    pub fn has_ellipsoidal_heights(&self) -> bool {
        self.georeference().crs.and_then(|crs| crs.vertical).is_some_and(|system| system.is_ellipsoidal())
    }

    /// Lets an input that began in plain lengths go on in degrees, unless that would part it from another input.
    pub fn withdraw(&self, name: &str) -> bool {
        self.working().withdraw(name)
    }

    /// Places an input in plain lengths where an `origin` with a height says, and returns that height in metres.
    pub(super) fn place(&self, stored: &mut Stored) -> f64 {
        let is_plain = stored.space() == Space::Unstated && self.purpose != Purpose::Asset && !self.options.as_stored;
        let zero = self.options.origin_lonlat().zip(self.options.origin_height()).filter(|_| is_plain);
        let Some((origin, height)) = zero else { return 0.0 };
        stored.plane = Some(LocalPlane { origin, kind: PlaneKind::Stereographic });
        stored.horizontal = stored.horizontal.or(Some(1.0));
        height
    }

    /// The same for an image whose pixels count from zero, which no option can make degrees.
    pub fn without_degrees(mut self) -> Self {
        self.options.lonlat = false;
        self.assumed = self.assumed.filter(|assumed| !assumed.degrees);
        self
    }

    /// The same for lines on a terrain, which the options that describe that terrain's file do not apply to.
    pub fn for_lines(&self) -> Self {
        let options = ReadOptions { as_stored: self.options.as_stored, ..ReadOptions::default() };
        Self { options, scale: 1.0, purpose: Purpose::Positions, assumed: None, ..self.clone() }
    }

    /// What the first surface that has a system stated.
    pub fn first_system(&self) -> Option<Stored> {
        self.working().first_system.clone()
    }

    pub fn without_crs(self) -> Self {
        Self { assumed: None, ..self }
    }

    pub fn in_degrees(&self, stored: &Stored) -> bool {
        let is_silent = stored.horizontal.is_none() && stored.plane.is_none() && stored.horizontal_crs().is_none();
        let is_told = self.options.lonlat || self.assumed.as_ref().is_some_and(|assumed| assumed.degrees);
        stored.degrees || (is_silent && is_told)
    }

    /// Whether reading this input would have to choose the origin.
    pub fn needs_origin(&self, stored: &Stored) -> bool {
        let has_system = stored.horizontal_crs().is_some() || self.assumed.is_some();
        !self.options.as_stored && self.working().needs_origin(self.in_degrees(stored), has_system)
    }

    /// What a file says once it is scaled, and `lonlat` and `crs` have filled in what it leaves open.
    pub(super) fn complete(&self, stored: &Stored, metadata: &mut Metadata) -> Stored {
        let mut stored = Stored { degrees: self.in_degrees(stored), ..stored.clone() };
        if self.scale != 1.0 && !stored.degrees {
            stored.crs = None;
            stored.plane = None;
            stored.horizontal = stored.horizontal.map(|metres| metres / self.scale);
            stored.vertical = stored.vertical.map(|metres| metres / self.scale);
        }
        let states_none = stored.horizontal_crs().is_none() && stored.plane.is_none();
        let Some(assumed) = self.assumed.as_deref().filter(|_| states_none) else {
            stored.warning.take().into_iter().for_each(|warning| metadata.warn(warning));
            return stored;
        };
        let mut crs = assumed.crs.clone().unwrap_or_default();
        if crs.horizontal.is_some() && assumed.degrees != stored.degrees {
            crs.horizontal = None;
            if self.purpose == Purpose::Surface {
                let held = if stored.degrees { "degrees" } else { "lengths" };
                metadata.warn(format!("it holds {held}, so it is not in `crs`; `to_crs` would bring it there"));
            }
        } else if let Some(metres) = assumed.horizontal {
            let exact = |own: f64| if may_be_same_length(own, metres) { metres } else { own };
            stored.horizontal = Some(stored.horizontal.map_or(metres, exact));
            stored.vertical = stored.vertical.map(exact);
        }
        match stored.crs.take().and_then(|own| own.vertical) {
            Some(own) => crs.vertical = Some(own),
            None => {
                stored.vertical = stored.vertical.or(assumed.vertical);
                stored.downward |= assumed.downward;
            }
        }
        Stored { crs: Some(crs).filter(|crs: &Crs| !crs.is_empty()), ..stored }
    }
}
