//! Synthetic vision: ranges in; the ground as it is sensed, frames of it and terrain alerts out.
//!
//! [`hud`] is the whole job, and a [`FlightDeck`] is one that its caller feeds. A front end with a clock of its own uses
//! the parts: a [`Source`] gives readings, a [`Flight`] takes them, and either a [`Screen`] draws it or
//! [`Flight::drain_changes`] feeds another renderer.

mod alerts;
mod closing;
mod cockpit;
mod course;
mod deck;
mod film;
mod flight;
mod ground;
pub(crate) mod keeper;
mod limits;
mod link;
mod lookout;
pub(crate) mod map;
mod pipe;
mod request;
mod run;
mod screen;
mod source;
#[cfg(test)]
mod tests;
mod tie;

use std::path::PathBuf;

use relief_io::Output;
use schemars::JsonSchema;
use serde::Serialize;

use crate::scan::ScanSeconds;
use crate::{Bounds, CoordinateSystem, Data, Error, Job, Observer, Result, Stopwatch, file_name};
pub use alerts::Alert;
pub use cockpit::{CockpitOptions, DisplayMount};
pub use deck::FlightDeck;
use film::Film;
pub use flight::Flight;
pub use ground::Facet;
use keeper::{GROUND_EXTENSIONS, GroundKeeper};
pub use limits::FlightOptions;
pub use relief_draw::hud::{DisplayKind, Glass, Instruments, Level, MapView, Rig};
pub use relief_io::{Reading, Vehicle};
pub use request::{AlertOptions, HudRequest};
use run::Run;
pub use screen::{DisplayOptions, MapLayout, Screen};
pub use source::{Next, Source};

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
    /// What the vehicle was taken to be.
    pub vehicle: Vehicle,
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

/// Flies the source to its end, or until the observer cancels, and writes the outputs in either case. The ground is
/// also written if another output fails, or a live source does.
pub fn hud(request: &HudRequest, observer: &dyn Observer) -> Result<Hud> {
    let unhurried = Unhurried(observer);
    let mut job = Job::new(&request.read, &unhurried)?;
    let names_folder = |path: &PathBuf| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (folders, files): (Vec<_>, Vec<_>) = request.output.iter().cloned().partition(names_folder);
    let inputs = [
        request.source.path(),
        request.read.poses.as_deref(),
        request.resume.as_ref().and_then(Data::path),
        request.cockpit.head.as_ref().and_then(Data::path),
        request.cockpit.background.as_deref(),
    ];
    let inputs: Vec<_> = inputs.into_iter().flatten().collect();
    let outputs = job.outputs(&files, &[&["png", "apng", "npy"], GROUND_EXTENSIONS].concat(), &inputs)?;
    let charts = job.outputs(request.chart.as_slice(), &["png"], &inputs)?;
    let of_kind = |kinds: &[&str]| -> Vec<Output> {
        outputs.iter().filter(|output| kinds.contains(&output.extension())).cloned().collect()
    };

    let screen = request.screen(observer)?;
    if screen.map_layout() == MapLayout::Full && !of_kind(&["npy"]).is_empty() {
        return Err(Error::invalid("a map has no depths along a view; leave out `map=full`, or the .npy"));
    } else if request.chart.as_ref().is_some_and(|chart| files.contains(chart)) {
        return Err(Error::invalid("`chart` names a file that is also an output; give it another name"));
    }
    let has_opacity = request.view.transparent || request.cockpit.opacity.is_some();
    let film = Film::new(request.fps, folders, of_kind(&["apng"]), &screen, has_opacity)?;
    let mut watch = Stopwatch::start();
    let flight = request.begin(&mut job)?;
    let seconds = ScanSeconds { mesh: watch.lap(), ..ScanSeconds::default() };
    let earlier = flight.scanner().terrain().bounds();
    let source = Source::open_in(&mut job, &request.source, &request.sensor)?;
    let keeper = GroundKeeper::new(of_kind(GROUND_EXTENSIONS), request.cell, request.read.up);
    let mut run = Run { observer, source, flight, screen, film, keeper, seconds, film_fault: None };
    let flown = run.fly(request.idle_exit);
    let Run { source, mut flight, mut screen, mut film, mut keeper, mut seconds, film_fault, .. } = run;
    if flown.is_err() && source.is_live() && !keeper.is_current(&flight) {
        keeper.save(&flight, &unhurried).unwrap_or_else(|error| job.warn(error.to_string()));
    }
    flown?;
    flight.settle();
    let name = source.name();
    let Some(instruments) = flight.present() else {
        return Err(Error::invalid(format!("{name}: it never gives a position together with an attitude")));
    };
    let [read, skipped] = source.report(&job);
    let terrain = flight.scanner().terrain();
    if flight.model().is_empty() {
        let count = terrain.vertex_count();
        job.warn(format!("{name}: its {count} points make no triangle; that needs three that are not on one line"));
    }
    if flight.strays_from(earlier) {
        job.warn(format!("{name}: it never comes near the terrain of `resume`, so check that both are in one frame"));
    }

    // The ground first: it is what cannot be had again.
    let mut watch = Stopwatch::start();
    keeper.save(&flight, &unhurried)?;
    film_fault.map_or(Ok(()), Err)?;
    film.advance((&flight, &mut screen), (f64::INFINITY, Some(instruments.pose)), &|| false, &|| false)?;
    let Film { frames, dropped: frames_dropped, .. } = film;
    film.finish(&job)?;
    if !of_kind(&["png", "npy"]).is_empty() {
        let picture = screen.draw(&flight, &instruments, (frames + frames_dropped).saturating_sub(1))?;
        of_kind(&["png"]).iter().try_for_each(|output| output.write_bytes(&picture.png()))?;
        of_kind(&["npy"]).iter().try_for_each(|output| crate::render::write_depths(output, screen.frame()))?;
    }
    let title = file_name(name);
    if let Some((output, chart)) = charts.first().and_then(|output| Some((output, flight.chart(&title)?))) {
        output.write_bytes(&chart.png())?;
    }
    seconds.write += watch.lap();
    Ok(Hud {
        read,
        skipped,
        stray_bytes: source.stray_bytes(),
        kept: terrain.vertex_count(),
        triangles: flight.model().len(),
        bounds: (terrain.vertex_count() > 0).then(|| terrain.bounds().into()),
        coordinates: flight.georeference().into(),
        vehicle: flight.vehicle(),
        frames,
        frames_dropped,
        min_clearance: flight.min_clearance(),
        alerts: flight.alerts().to_vec(),
        seconds,
    })
}
