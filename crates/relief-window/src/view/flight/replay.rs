//! The thread that takes readings: a log's at the pace of a clock, and a live source's as they come.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use relief_io::{MESH_EXTENSIONS, MeshExport, Reading};
use relief_jobs::hud::{Facet, Flight, Instruments, Next, Source};
use relief_jobs::internal::Job;
use relief_jobs::{Error, Observer, Result};

use crate::shell::Notices;
use crate::view::ViewRequest;
use crate::view::files::Files;

/// How often the window is offered news.
const TICK: Duration = Duration::from_millis(8);
/// A silence in a log of more than this many seconds is cut to one second, and such a step back starts a new leg.
const LONGEST_PAUSE: f64 = 5.0;

/// What has happened since the window last looked.
#[derive(Default)]
pub(super) struct News {
    /// Each slot that has changed, once, with its triangle unless it is empty now.
    pub changes: Vec<(u32, Option<Facet>)>,
    pub status: Status,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Status {
    /// Once the vehicle has had a pose.
    pub instruments: Option<Instruments>,
    pub points: usize,
    pub alerts: usize,
    pub progress: Option<f64>,
    pub is_live: bool,
    pub has_ended: bool,
    pub unit: &'static str,
    /// How many points there were at the last save.
    pub saved_points: usize,
}

/// What the window and the thread share.
#[derive(Default)]
pub(super) struct Exchange {
    /// Left empty for the thread to fill, so that a slow window gets fewer and larger changes and never a backlog.
    pub news: Option<News>,
    /// The log's seconds in each real one: zero to pause, and infinite to run to the end.
    pub speed: f64,
    pub save_to: Option<PathBuf>,
    pub is_closing: bool,
}

pub(super) fn lock(exchange: &Mutex<Exchange>) -> MutexGuard<'_, Exchange> {
    exchange.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Replay<'a> {
    job: Job<'a>,
    inputs: Vec<PathBuf>,
    source: Source,
    flight: Flight,
    /// The log's time that the picture has reached.
    clock: f64,
    /// A reading that has been read and is not due.
    ahead: Option<Reading>,
    status: Status,
}

impl<'a> Replay<'a> {
    /// Surfaces among the files are earlier scans, which the flight goes on from.
    pub fn open(files: &Files, options: &ViewRequest, observer: &'a dyn Observer) -> Result<Self> {
        let mut job = Job::new(&options.read, observer)?;
        let mut scanner = options.thinning.scanner()?;
        for path in &files.surfaces {
            job.points(path, |points| scanner.extend(points).map(drop).map_err(Error::invalid))?;
        }
        let flight = Flight::resume(&options.hud().flight()?, scanner)?;
        let source = Source::open_in(&mut job, &files.paths().remove(0).into(), &options.sensor)?;
        let status =
            Status { is_live: source.is_live(), unit: job.coordinates().unit.unwrap_or_default(), ..Status::default() };
        Ok(Self { job, inputs: files.paths(), source, flight, clock: f64::NEG_INFINITY, ahead: None, status })
    }

    /// Goes on until the window closes. A fault of the source ends the readings, and what was sensed can still be saved.
    pub fn run(mut self, exchange: &Mutex<Exchange>, notices: &Notices) -> Result<()> {
        let mut last_tick = Instant::now();
        let mut told = None;
        while !self.job.observer().is_cancelled() {
            let (speed, save_to, is_closing, has_room) = {
                let mut shared = lock(exchange);
                (shared.speed, shared.save_to.take(), shared.is_closing, shared.news.is_none())
            };
            match save_to.map(|path| self.save(path)) {
                Some(Err(error)) if is_closing => return Err(error),
                Some(Err(error)) => notices.warn(error),
                Some(Ok(path)) => notices.tell(format!("Saved {}", path.display())),
                None => {}
            }
            if is_closing {
                break;
            }
            let start = Instant::now();
            let seconds = (start - std::mem::replace(&mut last_tick, start)).as_secs_f64().max(1e-9);
            if let Err(error) = self.advance(seconds * speed, start + TICK) {
                if self.flight.now().is_none() {
                    return Err(error);
                }
                notices.warn(error);
                self.status.has_ended = true;
            }
            if has_room {
                let news = self.news();
                if !news.changes.is_empty() || told.as_ref() != Some(&news.status) {
                    told = Some(news.status.clone());
                    lock(exchange).news = Some(news);
                    notices.wake();
                }
            }
            let is_idle = self.status.has_ended || speed == 0.0;
            std::thread::sleep(if is_idle { 6 * TICK } else { TICK.saturating_sub(start.elapsed()) });
        }
        Ok(())
    }

    /// Takes the readings of the next `seconds` of a log, or all that have come live, as far as time allows.
    fn advance(&mut self, seconds: f64, deadline: Instant) -> Result<()> {
        self.clock = self.flight.now().map_or(f64::NEG_INFINITY, |_| self.clock + seconds);
        while !self.status.has_ended {
            let reading = match self
                .ahead
                .take()
                .map_or_else(|| self.source.next(Duration::from_millis(1)), |reading| Ok(Next::Reading(reading)))?
            {
                Next::Reading(reading) => reading,
                Next::End => return self.end(),
                _ => {
                    self.flight.settle();
                    break;
                }
            };
            let time = reading.timed_pose().0;
            let now = self.flight.now().map_or(f64::NEG_INFINITY, |now| now.0);
            if time < now - LONGEST_PAUSE || !now.is_finite() {
                self.clock = time;
            } else if time > now + LONGEST_PAUSE {
                self.clock = self.clock.max(time - 1.0);
            }
            if time > self.clock && !self.status.is_live {
                self.ahead = Some(reading);
                return Ok(());
            }
            self.flight.take(&reading)?;
            if Instant::now() > deadline {
                break;
            }
        }
        // Where meshing cannot keep up, the clock waits for it.
        self.clock = self.flight.now().map_or(self.clock, |now| now.0);
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        self.status.has_ended = true;
        self.flight.settle();
        self.source.report(&mut self.job);
        self.status.unit = self.job.coordinates().unit.unwrap_or_default();
        let silent =
            || Error::invalid(format!("{}: it never gives a position together with an attitude", self.source.name()));
        self.flight.now().map(drop).ok_or_else(silent)
    }

    fn news(&mut self) -> News {
        let mut changes = Vec::new();
        self.flight.drain_changes(|slot, facet| changes.push((slot as u32, facet)));
        self.status.instruments =
            self.flight.now().map(|(now, pose)| match self.ahead.map(|reading| reading.timed_pose()) {
                Some((next, next_pose)) if self.clock > now => {
                    self.flight.instruments(self.clock, pose.interpolate(next_pose, (self.clock - now) / (next - now)))
                }
                _ => self.flight.instruments(now, pose),
            });
        self.status.points = self.flight.scanner().terrain().vertex_count();
        self.status.alerts = self.flight.alerts().len();
        self.status.progress = self.source.progress();
        News { changes, status: self.status.clone() }
    }

    fn save(&mut self, path: PathBuf) -> Result<PathBuf> {
        let outputs = self.job.outputs(std::slice::from_ref(&path), MESH_EXTENSIONS, &self.inputs)?;
        if !self.status.has_ended {
            self.source.report(&mut self.job);
        }
        let mesh = self.flight.scanner().to_mesh();
        self.job.write_mesh(&outputs[0], MeshExport::new(&mesh))?;
        self.status.saved_points = mesh.vertices().len();
        Ok(path)
    }
}
