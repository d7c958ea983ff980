//! Where on Earth a vehicle's positions lie.
//!
//! An autopilot gives global fixes, local positions about a zero of its own, or both.
//!
//! 1. Hold all reports until something ties this boot's local zero to the Earth: its stated origin, or a fix beside a
//!    local position. A log is held to its end if need be, so that a late fix places what came before it.
//! 2. Pass on the fixes, and between them the local positions as the latest tie places them.
//! 3. A source that never gives a tie stays in its own frame. A live one cannot wait, so it begins there after a few
//!    seconds, and is moved as a whole if a tie does come.

use std::collections::VecDeque;

use relief::geom::{Pose, Vec3};

use super::joiner::Joiner;
use super::report::Report;
use super::track::{LONGEST_GAP, Track};
use crate::georeference::{Context, Conversion, Stored, metres_per_degree};
use crate::{Error, Metadata, Result};

/// The seconds that a live source with only local positions is given to tie them to the Earth.
const PATIENCE: f64 = 3.0;
/// The seconds within which the local position of a fix's moment comes, if it does.
const PAIRING: f64 = 0.5;
/// Local positions count from this many seconds after a fix. So they fill in between slow fixes, and not fast ones.
const FIX_LASTS: f64 = 0.25;
/// The reports of a live source that are held. Older ones are given up.
const MOST_HELD: usize = 1 << 16;
/// Fewer positions than this in a row that cannot be converted are glitches.
const MOST_GLITCHES: u32 = 10;

/// One point, as a fix and as a local position.
#[derive(Clone, Copy, Debug)]
struct Tie {
    fix: Vec3,
    local: Vec3,
}

impl Tie {
    /// By the lengths of a degree half-way there, as ArduPilot does it.
    fn fix_of(self, local: Vec3) -> Vec3 {
        let offset = local - self.local;
        let [east, north] = metres_per_degree(self.fix.y + offset.y / 2.0 / metres_per_degree(self.fix.y)[1]);
        let lon = self.fix.x + offset.x / east;
        Vec3::new(lon - 360.0 * (lon / 360.0).round(), self.fix.y + offset.y / north, self.fix.z + offset.z)
    }
}

/// What is known of the present boot.
#[derive(Debug, Default)]
struct Boot {
    locals: Track<Vec3>,
    first_local: Option<f64>,
    first_fix: Option<(f64, Vec3)>,
    /// A fix that waits for the local position of its moment.
    unpaired: Option<(f64, Vec3)>,
    origin: Option<Vec3>,
    tie: Option<Tie>,
    /// The time of the last fix that was passed on.
    last_fix: Option<f64>,
}

impl Boot {
    fn note(&mut self, time: f64, report: &Report) {
        match *report {
            Report::Local(local) => {
                self.locals.add(time, local);
                self.first_local.get_or_insert(time);
            }
            Report::Fix(fix) => {
                self.first_fix.get_or_insert((time, fix));
                self.unpaired.get_or_insert((time, fix));
            }
            // PX4 repeats its origin with each position, which must not undo the nearer tie of a fix.
            Report::Origin(origin) if self.origin.replace(origin) != Some(origin) => {
                self.tie = Some(Tie { fix: origin, local: Vec3::ZERO });
            }
            _ => {}
        }
        let is_due = |then: f64| self.locals.last_time().is_some_and(|last| last >= then) || time - then > LONGEST_GAP;
        if let Some((then, fix)) = self.unpaired.filter(|&(then, _)| is_due(then)) {
            self.unpaired = None;
            self.tie = self.locals.at(then, Vec3::lerp).map(|local| Tie { fix, local }).or(self.tie);
        }
    }

    /// Whether its reports need wait no longer for a tie.
    fn is_placed(&self, now: f64) -> bool {
        let patience = if self.first_local.is_some() { PATIENCE } else { PAIRING };
        self.tie.is_some() || self.first_fix.is_some_and(|(first, _)| now - first > patience)
    }
}

pub(super) struct Placement {
    context: Context,
    is_live: bool,
    held: VecDeque<(f64, Report)>,
    boot: Boot,
    /// The way from fixes to the working system, once the source is tied to the Earth.
    global: Option<Conversion>,
    /// The way from local positions, while it goes on without a tie.
    local: Option<Conversion>,
    /// It began without a tie, and the inputs before it cannot be moved with it.
    stays_local: bool,
    glitches: u32,
    pub has_position: bool,
}

impl Placement {
    pub fn new(context: Context, is_live: bool) -> Self {
        Self {
            context,
            is_live,
            held: VecDeque::new(),
            boot: Boot::default(),
            global: None,
            local: None,
            stays_local: false,
            glitches: 0,
            has_position: false,
        }
    }

    pub fn is_tied(&self) -> bool {
        self.global.is_some()
    }

    /// Whether it has only local positions, and the other inputs are in a system in which those mean nothing.
    pub fn lacks_tie(&self) -> bool {
        let has_zero = self.context.options.origin_height().is_some();
        let has_fix = self.global.is_some() || self.boot.first_fix.is_some();
        !has_fix && self.local.is_none() && !has_zero && self.context.is_placed()
    }

    pub fn take(&mut self, time: f64, report: Report, joiner: &mut Joiner, metadata: &mut Metadata) -> Result<()> {
        if report == Report::Restart {
            if self.boot.first_fix.is_some() {
                self.release(f64::INFINITY, joiner, metadata)?;
            }
            self.boot = Boot::default();
        }
        self.has_position |= matches!(report, Report::Local(_) | Report::Fix(_));
        self.boot.note(time, &report);
        self.held.push_back((time, report));
        if self.is_live && self.held.len() > MOST_HELD {
            self.give_up(1, joiner, metadata);
        }
        self.release(time, joiner, metadata)
    }

    pub fn finish(&mut self, joiner: &mut Joiner, metadata: &mut Metadata) -> Result<()> {
        self.release(f64::INFINITY, joiner, metadata)?;
        self.give_up(self.held.len(), joiner, metadata);
        Ok(())
    }

    /// Passes on what can be placed by `now`, which is infinite at the end.
    fn release(&mut self, now: f64, joiner: &mut Joiner, metadata: &mut Metadata) -> Result<()> {
        let is_impatient = self.is_live && self.boot.first_local.is_some_and(|first| now - first > PATIENCE);
        if self.local.is_some() {
            if let Some(tie) = self.boot.tie.filter(|_| !self.stays_local) {
                self.tie_late(tie, joiner, metadata)?;
            }
        } else if self.boot.is_placed(now) {
            if self.global.is_none() {
                let zero = self.boot.tie.map(|tie| tie.fix_of(Vec3::ZERO)).or(self.boot.first_fix.map(|(_, fix)| fix));
                self.global = Some(self.conversion_of_fixes(zero, metadata)?);
            }
            // An earlier boot that had no tie cannot be placed by this one's.
            let earlier = self.held.iter().rposition(|(_, report)| *report == Report::Restart);
            self.give_up(earlier.unwrap_or(0), joiner, metadata);
        } else if self.global.is_some() || !self.has_position || self.boot.first_fix.is_some() {
            return Ok(());
        } else if (is_impatient || now.is_infinite()) && !self.lacks_tie() {
            let metres = Stored { horizontal: Some(1.0), ..Stored::default() };
            self.local = Some(Conversion::new(&metres, &self.context, metadata, || None)?);
        } else {
            return Ok(());
        }
        joiner.length_factor = self.global.iter().chain(&self.local).next().map_or(1.0, Conversion::length_factor);
        while let Some((time, report)) = self.held.pop_front() {
            match report {
                Report::Local(_) | Report::Fix(_) => self.pass_position(time, &report, joiner, metadata)?,
                _ => joiner.take(time, report, metadata),
            }
        }
        Ok(())
    }

    fn conversion_of_fixes(&self, zero: Option<Vec3>, metadata: &mut Metadata) -> Result<Conversion> {
        if self.context.has_ellipsoidal_heights() {
            return Err(Error::new(
                "its heights are above sea level, but those of the other inputs are above the ellipsoid",
                "bring theirs to sea level first, with GDAL or PDAL and a geoid model",
            ));
        }
        Conversion::new(&Stored::wgs84(), &self.context, metadata, || zero.map(|zero| [zero.x, zero.y]))
    }

    fn tie_late(&mut self, tie: Tie, joiner: &mut Joiner, metadata: &mut Metadata) -> Result<()> {
        self.stays_local = !self.context.withdraw(&metadata.name);
        if self.stays_local {
            metadata.warn("its fixes are ignored, since the terrain that it goes on from has no place on Earth");
        } else if let Some(local) = self.local.take() {
            let global = self.conversion_of_fixes(Some(tie.fix_of(Vec3::ZERO)), metadata)?;
            joiner.shift(global.apply(tie.fix)? - local.apply(tie.local)?);
            self.global = Some(global);
        }
        Ok(())
    }

    fn pass_position(
        &mut self,
        time: f64,
        report: &Report,
        joiner: &mut Joiner,
        metadata: &mut Metadata,
    ) -> Result<()> {
        let is_between_fixes = self.boot.last_fix.is_none_or(|last| time - last > FIX_LASTS);
        let position = match (report, &self.local, &self.global) {
            (&Report::Local(local), Some(way), _) => Some((way, local)),
            (&Report::Local(local), _, Some(way)) if is_between_fixes => {
                self.boot.tie.map(|tie| (way, tie.fix_of(local)))
            }
            (&Report::Fix(fix), _, Some(way)) => {
                self.boot.last_fix = Some(time);
                Some((way, fix))
            }
            _ => None,
        };
        match position.map(|(way, position)| way.apply_to_pose(Pose::shift(position))) {
            Some(Ok(position)) => {
                self.glitches = 0;
                joiner.take_position(time, position, metadata);
            }
            Some(Err(error)) if self.glitches >= MOST_GLITCHES => return Err(error),
            Some(Err(_)) => self.glitches += 1,
            None => {}
        }
        Ok(())
    }

    /// Passes on the first `count` reports without their positions, so that their ranges are counted as lost.
    fn give_up(&mut self, count: usize, joiner: &mut Joiner, metadata: &mut Metadata) {
        for (time, report) in self.held.drain(..count) {
            joiner.take(time, report, metadata);
        }
    }
}
