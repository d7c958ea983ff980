//! Synthetic vision: ranges in; the ground as it is sensed, frames of it and terrain alerts out.
//!
//! [`hud`] is the whole job. A front end with a clock of its own uses the parts: a [`Source`] gives readings, a
//! [`Flight`] takes them, and either a [`Screen`] draws it or [`Flight::drain_changes`] feeds another renderer.

mod film;
mod flight;
mod lookout;
mod screen;
mod source;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Duration;

use relief::geom::{Motion, Pose, Vec3};
use relief::terrain::Scanner;
use relief_io::{MESH_EXTENSIONS, Output, ReadOptions};
use serde::Serialize;

use crate::scan::{self, ExportOptions, Seconds};
use crate::{Bounds, Error, Job, Observer, Place, Result, Stopwatch};
use film::Film;
pub use flight::{Alert, Facet, Flight, FlightOptions};
pub use relief_draw::hud::{DisplayKind, Glass, Instruments, Level, Rig};
pub use screen::{DisplayOptions, Screen};
pub use source::{Next, Source};

/// Frames are dropped while a live source's readings have waited longer than this.
const LONGEST_LAG: Duration = Duration::from_secs(1);
/// How often a silent source is left to look for a request to stop.
const POLL: Duration = Duration::from_millis(50);

/// The source, the display and the outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HudOptions {
    /// A range log, a MAVLink log, `-` for either on standard input, or `udp://ADDRESS:PORT` to listen for MAVLink.
    pub source: PathBuf,
    /// A folder, ending in a slash, for numbered frames; `.apng` for all frames, `.png` for the last moment and `.npy`
    /// for its depths; a mesh or a height grid for the ground.
    pub outputs: Vec<PathBuf>,
    /// How to read the inputs.
    pub read: ReadOptions,
    /// An earlier scan to go on from.
    pub resume: Option<PathBuf>,
    /// The place on the vehicle of MAVLink range finders, by their ids: x forward, y left and z up.
    pub sensors: Vec<(u8, Vec3)>,
    /// End when a live source has been silent for this many seconds.
    pub idle_exit: Option<f64>,
    /// Frames for each second of the source's time.
    pub fps: f64,
    /// The head's pose from its rest, in the vehicle's axes.
    pub head: Pose,
    /// A motion file of such poses in the source's time, which takes the place of `head`.
    pub head_motion: Option<PathBuf>,
    /// The meshing and the alerts.
    pub flight: FlightOptions,
    /// The pictures.
    pub display: DisplayOptions,
    /// How the ground is written.
    pub export: ExportOptions,
}

impl HudOptions {
    /// The default display of `source`, writing nothing.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            outputs: Vec::new(),
            read: ReadOptions::default(),
            resume: None,
            sensors: Vec::new(),
            idle_exit: None,
            fps: 10.0,
            head: Pose::IDENTITY,
            head_motion: None,
            flight: FlightOptions::default(),
            display: DisplayOptions::default(),
            export: ExportOptions::default(),
        }
    }
}

/// A finished flight.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// The frames that were due and not dropped.
    pub frames: usize,
    /// The frames that were left out to keep up with a live source.
    pub frames_dropped: usize,
    /// The least height above the mapped ground directly below.
    pub min_clearance: Option<f64>,
    /// The start of each alert, in time order.
    pub alerts: Vec<Alert>,
    /// Where the time went. Drawing counts as writing, and waiting for a live source as reading.
    pub seconds: Seconds,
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
pub fn hud(options: &HudOptions, observer: &dyn Observer) -> Result<Hud> {
    let unhurried = Unhurried(observer);
    let mut job = Job::new(&options.read, &unhurried)?;
    let names_folder = |path: &PathBuf| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (folders, files): (Vec<_>, Vec<_>) = options.outputs.iter().cloned().partition(names_folder);
    let inputs = [
        Some(&options.source),
        options.resume.as_ref(),
        options.head_motion.as_ref(),
        options.display.background.as_ref(),
    ];
    let extensions = [&["png", "apng", "npy", "tif", "tiff", "asc"], MESH_EXTENSIONS].concat();
    let outputs = job.outputs(&files, &extensions, &inputs.into_iter().flatten().collect::<Vec<_>>())?;
    let of_kind = |kinds: &[&str]| -> Vec<Output> {
        outputs.iter().filter(|output| kinds.contains(&output.extension())).cloned().collect()
    };

    let head = match &options.head_motion {
        Some(path) => Job::new(&ReadOptions::default(), observer)?.motion(path)?.0,
        None => Motion::still(options.head),
    };
    let mut screen = Screen::new(&options.display, head)?;
    let has_opacity = options.display.view.transparent || options.display.opacity.is_some();
    let mut film = Film::new(options.fps, folders, of_kind(&["apng"]), &screen, has_opacity)?;
    let (mut scanner, mut watch) = (Scanner::new(options.flight.thinning).map_err(Error::invalid)?, Stopwatch::start());
    if let Some(path) = &options.resume {
        scan::insert(&mut job, path, &mut scanner)?;
    }
    let mut flight = Flight::resume(&options.flight, scanner)?;
    let mut seconds = Seconds { mesh: watch.lap(), ..Seconds::default() };
    let mut source = Source::open(&mut job, &options.source, &options.sensors)?;
    fly(options, observer, &mut source, (&mut flight, &mut screen, &mut film), &mut seconds)?;

    let Some((time, pose)) = flight.now() else {
        return Err(Error::invalid(format!("{}: it never gives a position together with an attitude", source.name())));
    };
    let ([read, skipped], mut watch) = (source.report(&mut job), Stopwatch::start());
    // The ground first: it is what cannot be had again.
    let ground = of_kind(&extensions[3..]);
    write_ground(&job, &ground, &flight, &options.export, source.name())?;
    flight.settle();
    film.advance((&flight, &mut screen), (f64::INFINITY, pose), &|| false, &|| false)?;
    let (frames, frames_dropped, stills) = (film.frames, film.dropped, of_kind(&["png", "npy"]));
    film.finish(&job)?;
    if !stills.is_empty() {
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
        place: job.place(),
        frames,
        frames_dropped,
        min_clearance: flight.min_clearance(),
        alerts: flight.alerts().to_vec(),
        seconds,
    })
}

/// Takes readings until the source ends, with the frames that fall between them.
fn fly(
    options: &HudOptions,
    observer: &dyn Observer,
    source: &mut Source,
    (flight, screen, film): (&mut Flight, &mut Screen, &mut Film),
    seconds: &mut Seconds,
) -> Result<()> {
    let (mut watch, mut is_closed, mut told) = (Stopwatch::start(), false, flight.alerts().len());
    for count in 0u64.. {
        let next = source.next(POLL)?;
        seconds.read += watch.lap();
        let is_idle = next == Next::Nothing && options.idle_exit.is_some_and(|idle| source.age().as_secs_f64() >= idle);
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
        if count % 256 == 0 {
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
        scan::write(job, &outputs, flight.scanner(), flight.scanner().to_mesh(), export, name)
    }
}
