//! Synthetic vision: ranges in; the ground as it is sensed, frames of it and terrain alerts out.
//!
//! [`hud`] is the whole job. A front end with a clock of its own uses the parts: a [`Source`] gives readings, a
//! [`Flight`] takes them, and either a [`Screen`] draws it or [`Flight::drain_changes`] feeds another renderer.

mod film;
mod flight;
mod lookout;
mod request;
mod screen;
mod source;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use relief::geom::Motion;
use relief_io::{MESH_EXTENSIONS, Output, ReadOptions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::scan::{self, ExportOptions, ScanSeconds};
use crate::{Bounds, CoordinateSystem, Data, Error, Job, Observer, Result, Stopwatch};
use film::Film;
pub use flight::{Alert, Facet, Flight, FlightOptions};
pub use relief_draw::hud::{DisplayKind, Glass, Instruments, Level, Rig};
pub use request::{AlertOptions, CockpitOptions, DisplayMount, HudRequest};
pub use screen::{DisplayOptions, Screen};
pub use source::{Next, Source};

/// Frames are dropped while a live source's readings have waited longer than this.
const LONGEST_LAG: Duration = Duration::from_secs(1);
/// How often a silent source is left to look for a request to stop.
const POLL: Duration = Duration::from_millis(50);
const READINGS_BETWEEN_REPORTS: u64 = 256;

/// A finished flight.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Flown")]
#[non_exhaustive]
pub struct Hud {
    /// The ranges in the source.
    pub read: u64,
    /// Those that gave no point.
    pub skipped: u64,
    /// The bytes of MAVLink that belonged to no sound frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stray_bytes: Option<u64>,
    /// The terrain's vertices, with those that it went on from.
    pub kept: usize,
    /// Its triangles, less those that are too long.
    pub triangles: usize,
    /// The box around the vertices, if there are any.
    pub bounds: Option<Bounds>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The frames that were due and not dropped.
    pub frames: usize,
    /// The frames that were left out to keep up with a live source.
    pub frames_dropped: usize,
    /// The least height above the mapped ground directly below.
    pub min_clearance: Option<f64>,
    /// The start of each alert, in time order.
    pub alerts: Vec<Alert>,
    /// Where the time went. Drawing counts as writing, and waiting for a live source as reading.
    pub seconds: ScanSeconds,
}

/// Passes everything on but the request to stop, which only ends the source.
struct Unhurried<'a>(&'a dyn Observer);

impl Observer for Unhurried<'_> {
    fn warn(&self, warning: &str) {
        self.0.warn(warning);
    }

    fn progress(&self, stage: &str, share: Option<f64>) {
        self.0.progress(stage, share);
    }
}

/// Flies the source to its end, or until the observer cancels, and writes the outputs in either case.
pub fn hud(request: &HudRequest, observer: &dyn Observer) -> Result<Hud> {
    let unhurried = Unhurried(observer);
    let mut job = Job::new(&request.read, &unhurried)?;
    let names_folder = |path: &PathBuf| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (folders, files): (Vec<_>, Vec<_>) = request.output.iter().cloned().partition(names_folder);
    let cockpit = &request.cockpit;
    let inputs = [
        request.source.path(),
        request.resume.as_ref().and_then(Data::path),
        cockpit.head.as_ref().and_then(Data::path),
        cockpit.background.as_deref(),
    ];
    let extensions = [&["png", "apng", "npy", "tif", "tiff", "asc"], MESH_EXTENSIONS].concat();
    let outputs = job.outputs(&files, &extensions, &inputs.into_iter().flatten().collect::<Vec<_>>())?;
    let of_kind = |kinds: &[&str]| -> Vec<Output> {
        outputs.iter().filter(|output| kinds.contains(&output.extension())).cloned().collect()
    };

    let head = match &cockpit.head {
        Some(motion) => Job::new(&ReadOptions::default(), observer)?.motion(motion)?,
        None => Motion::still(cockpit.held_head()),
    };
    let mut screen = Screen::new(&request.display()?, head)?;
    let has_opacity = request.view.transparent || cockpit.opacity.is_some();
    let mut film = Film::new(request.fps, folders, of_kind(&["apng"]), &screen, has_opacity)?;
    let mut scanner = request.thinning.scanner()?;
    let mut watch = Stopwatch::start();
    if let Some(points) = &request.resume {
        scan::insert(&mut job, points, &mut scanner)?;
    }
    let mut flight = Flight::resume(&request.flight()?, scanner)?;
    let mut seconds = ScanSeconds { mesh: watch.lap(), ..ScanSeconds::default() };
    let mut source = Source::open_in(&mut job, &request.source, &request.sensor)?;
    fly(request, observer, &mut source, (&mut flight, &mut screen, &mut film), &mut seconds)?;

    let Some((time, pose)) = flight.now() else {
        return Err(Error::invalid(format!("{}: it never gives a position together with an attitude", source.name())));
    };
    let [read, skipped] = source.report(&mut job);
    let mut watch = Stopwatch::start();
    // The ground first: it is what cannot be had again.
    let ground = of_kind(&extensions[3..]);
    write_ground(
        &job,
        &ground,
        &flight,
        &ExportOptions { cell: request.cell, pixels: None, colors: request.colors.clone() },
        source.name(),
    )?;
    flight.settle();
    film.advance((&flight, &mut screen), (f64::INFINITY, pose), &|| false, &|| false)?;
    let Film { frames, dropped: frames_dropped, .. } = film;
    film.finish(&job)?;
    if !of_kind(&["png", "npy"]).is_empty() {
        let picture = screen.draw(&flight, &flight.instruments(time, pose), frames + frames_dropped - 1)?;
        of_kind(&["png"]).iter().try_for_each(|output| output.write_bytes(&picture.png()))?;
        of_kind(&["npy"]).iter().try_for_each(|output| crate::render::write_depths(output, screen.frame()))?;
    }
    seconds.write += watch.lap();
    let terrain = flight.scanner().terrain();
    Ok(Hud {
        read,
        skipped,
        stray_bytes: source.stray_bytes(),
        kept: terrain.vertex_count(),
        triangles: flight.model().len(),
        bounds: (terrain.vertex_count() > 0).then(|| terrain.bounds().into()),
        coordinates: job.coordinates(),
        frames,
        frames_dropped,
        min_clearance: flight.min_clearance(),
        alerts: flight.alerts().to_vec(),
        seconds,
    })
}

/// Takes readings until the source ends, with the frames that fall between them.
fn fly(
    request: &HudRequest,
    observer: &dyn Observer,
    source: &mut Source,
    (flight, screen, film): (&mut Flight, &mut Screen, &mut Film),
    seconds: &mut ScanSeconds,
) -> Result<()> {
    let mut watch = Stopwatch::start();
    let mut is_closed = false;
    let mut told = flight.alerts().len();
    for count in 0u64.. {
        let next = source.next(POLL)?;
        seconds.read += watch.lap();
        let is_idle = next == Next::Nothing && request.idle_exit.is_some_and(|idle| source.age().as_secs_f64() >= idle);
        match next {
            Next::End => break,
            Next::Nothing => observer.progress("listening", None),
            Next::Reading(reading) => {
                flight.pass_to(reading.timed_pose().0);
                let is_ahead = || source.is_live() && source.age() > LONGEST_LAG;
                let is_over = || observer.is_cancelled();
                film.advance((flight, screen), reading.timed_pose(), &is_ahead, &is_over)?;
                seconds.write += watch.lap();
                flight.take(&reading)?;
                seconds.mesh += watch.lap();
            }
        }
        // Whoever flies live cannot wait for the result.
        for alert in flight.alerts()[told..].iter().filter(|_| source.is_live()) {
            let words = if alert.level == Level::Warning { "terrain, pull up" } else { "caution, terrain" };
            observer.warn(&format!("{words}: impact in {:.0} s (t = {:.1})", alert.impact_in, alert.t));
        }
        told = flight.alerts().len();
        if count % READINGS_BETWEEN_REPORTS == 0 {
            observer.progress("flying", source.progress());
        }
        if !is_closed && (is_idle || observer.is_cancelled()) {
            source.close()?;
            is_closed = true;
        }
    }
    Ok(())
}

fn write_ground(job: &Job, outputs: &[Output], flight: &Flight, export: &ExportOptions, name: &str) -> Result<()> {
    let mut outputs = outputs.to_vec();
    if flight.model().is_empty() {
        let count = flight.scanner().terrain().vertex_count();
        job.warn(format!("{name}: its {count} points make no triangle; that needs three that are not on one line"));
        outputs.retain(|output| MESH_EXTENSIONS.contains(&output.extension()));
    }
    if outputs.is_empty() {
        Ok(())
    } else {
        let terrain = scan::TerrainView::from(flight.scanner());
        scan::write(job, &outputs, terrain, &terrain.faces(), export, name)
    }
}
