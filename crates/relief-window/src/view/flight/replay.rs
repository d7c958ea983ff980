//! The thread that takes readings: a log's at the pace of a clock, and a live source's as they come.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use relief_draw::Canvas;
use relief_io::{Georeference, MESH_EXTENSIONS, Reading, Vehicle};
use relief_jobs::hud::{Facet, Flight, Instruments, Level, MapView, Next, Source};
use relief_jobs::internal::{GroundKeeper, Job};
use relief_jobs::{Error, Observer, Result, Silent};

use crate::shell::{Notices, lock};
use crate::view::ViewRequest;
use crate::view::files::Files;

/// How often the window is offered news.
const TICK: Duration = Duration::from_millis(8);
/// A silence in a log is played for this many seconds and then cut, and such a step back starts a new leg.
const LONGEST_PAUSE: f64 = 5.0;
/// The map is drawn at most this often, and takes at most a quarter of the thread's time.
const MAP_INTERVAL: Duration = Duration::from_millis(33);
const MAP_REST: u32 = 3;

/// The map that the window wants. What is left open follows the flight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MapWish {
    pub size: [usize; 2],
    pub center: Option<[f64; 2]>,
    pub span: Option<f64>,
}

/// What has happened since the window last looked.
#[derive(Default)]
pub(super) struct News {
    /// Each slot that has changed, once, with its triangle unless it is empty now.
    pub changes: Vec<(u32, Option<Facet>)>,
    pub status: Status,
    pub map: Option<(Canvas, MapView)>,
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
    pub vehicle: Vehicle,
    pub georeference: Georeference,
    /// Why a link has given no pose yet.
    pub lack: Option<String>,
    /// The file to which a live source's ground is saved as it grows.
    pub kept_in: Option<PathBuf>,
}

/// What the window and the thread share.
#[derive(Default)]
pub(super) struct Exchange {
    /// Left empty for the thread to fill, so that a slow window gets fewer and larger changes and never a backlog.
    pub news: Option<News>,
    /// The log's seconds in each real one: zero to pause, and infinite to run to the end.
    pub speed: f64,
    pub map: Option<MapWish>,
    pub save_to: Option<PathBuf>,
    pub is_closing: bool,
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
    keeper: Option<GroundKeeper>,
    is_tinted: bool,
    /// What the last map showed, and when the next may be drawn.
    mapped: Option<(MapWish, Status)>,
    map_due: Instant,
}

impl<'a> Replay<'a> {
    /// Surfaces among the files are earlier scans, which the flight goes on from.
    pub fn open(files: &Files, options: &ViewRequest, observer: &'a dyn Observer) -> Result<Self> {
        let mut job = Job::new(&options.read, observer)?;
        let mut scanner = options.thinning.scanner()?;
        for path in &files.surfaces {
            job.points(path, |points| scanner.extend(points).map(drop).map_err(Error::invalid))?;
        }
        let mut flight = Flight::resume(&options.hud().flight()?, scanner)?;
        flight.set_georeference(job.georeference());
        let source = Source::open_in(&mut job, &files.paths().remove(0).into(), &options.sensor)?;
        let mut replay = Self {
            job,
            inputs: files.paths(),
            status: Status { is_live: source.is_live(), ..Status::default() },
            source,
            flight,
            clock: f64::NEG_INFINITY,
            ahead: None,
            keeper: None,
            is_tinted: !options.alerts.natural,
            mapped: None,
            map_due: Instant::now(),
        };
        if let Some(path) = options.output.clone().filter(|_| replay.status.is_live) {
            replay.keeper = Some(replay.keeper_of(&path)?);
            replay.status.kept_in = Some(path);
        }
        Ok(replay)
    }

    /// Goes on until the window closes. A fault of the source ends the readings, and what was sensed can still be saved.
    pub fn run(mut self, exchange: &Mutex<Exchange>, notices: &Notices) -> Result<()> {
        let mut last_tick = Instant::now();
        let mut told = None;
        while !self.job.observer().is_cancelled() {
            let mut shared = lock(exchange);
            let Exchange { speed, map, is_closing, .. } = *shared;
            let save_to = shared.save_to.take();
            let has_room = shared.news.is_none();
            drop(shared);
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
            let alerts = self.flight.alerts().len();
            if let Err(error) = self.advance(seconds * speed, start + TICK, notices) {
                if self.flight.now().is_none() {
                    return Err(error);
                }
                notices.warn(error);
                self.status.has_ended = true;
            }
            let is_lost = self.flight.alerts()[alerts..].iter().any(|alert| alert.level == Level::Stale);
            self.keep(is_lost, notices);
            if has_room {
                let news = self.news(map);
                if !news.changes.is_empty() || news.map.is_some() || told.as_ref() != Some(&news.status) {
                    told = Some(news.status.clone());
                    lock(exchange).news = Some(news);
                    notices.wake();
                }
            }
            let is_idle = self.status.has_ended || speed == 0.0;
            std::thread::sleep(if is_idle { 3 * TICK } else { TICK.saturating_sub(start.elapsed()) });
        }
        let has_ground = self.flight.now().is_some() && self.flight.scanner().terrain().vertex_count() > 0;
        self.keeper.filter(|_| has_ground).map_or(Ok(()), |mut keeper| keeper.save(&self.flight, &Silent))
    }

    /// Takes the readings of the next `seconds` of a log, or all that have come live, as far as time allows.
    fn advance(&mut self, seconds: f64, deadline: Instant, notices: &Notices) -> Result<()> {
        self.clock = self.flight.now().map_or(f64::NEG_INFINITY, |_| self.clock + seconds);
        while !self.status.has_ended && Instant::now() <= deadline {
            let next = self.ahead.take().map_or_else(|| self.source.next(TICK / 8), |ahead| Ok(Next::Reading(ahead)));
            let reading = match next? {
                Next::Reading(reading) => reading,
                Next::Placed(georeference) => {
                    self.flight.set_georeference(*georeference);
                    continue;
                }
                Next::Dropped(message) => {
                    notices.warn(message);
                    self.keep(true, notices);
                    continue;
                }
                Next::End => return self.end(),
                _ if self.status.is_live => {
                    self.flight.settle();
                    break;
                }
                _ => continue,
            };
            if let Some(time) = reading.time().filter(|_| !self.status.is_live) {
                let now = self.flight.now().map_or(f64::NEG_INFINITY, |now| now.0);
                if time < now - LONGEST_PAUSE || !now.is_finite() {
                    self.clock = time;
                } else if self.clock > now + LONGEST_PAUSE {
                    self.clock = self.clock.max(time);
                }
                if time > self.clock {
                    self.ahead = Some(reading);
                    return self.flight.take(&Reading::Time(self.clock));
                }
            }
            self.flight.take(&reading)?;
        }
        // Where meshing cannot keep up, the clock waits for it.
        self.clock = self.flight.present().map_or(self.clock, |instruments| instruments.time);
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        self.status.has_ended = true;
        self.flight.settle();
        self.source.report(&self.job);
        let silent =
            || Error::invalid(format!("{}: it never gives a position together with an attitude", self.source.name()));
        self.flight.now().map(drop).ok_or_else(silent)
    }

    fn news(&mut self, wish: Option<MapWish>) -> News {
        let mut changes = Vec::new();
        self.flight.drain_changes(|slot, facet| changes.push((slot as u32, facet)));
        self.status.instruments = match self.flight.now().zip(self.ahead.as_ref().and_then(Reading::timed_pose)) {
            Some(((now, pose), (next, next_pose))) if self.clock > now && next - now <= relief_io::LONGEST_GAP => Some(
                self.flight.instruments(self.clock, pose.interpolate(next_pose, (self.clock - now) / (next - now))),
            ),
            _ => self.flight.present(),
        };
        self.status.points = self.flight.scanner().terrain().vertex_count();
        self.status.alerts = self.flight.alerts().len();
        self.status.progress = self.source.progress();
        self.status.vehicle = self.flight.vehicle();
        self.status.georeference.clone_from(self.flight.georeference());
        self.status.lack = self.source.lack().map(|lack| lack.spelled(&relief_jobs::Speller::flags()));
        News { changes, status: self.status.clone(), map: wish.and_then(|wish| self.map(wish)) }
    }

    fn map(&mut self, wish: MapWish) -> Option<(Canvas, MapView)> {
        let start = Instant::now();
        let is_drawn = self.mapped.as_ref().is_some_and(|(last, status)| *last == wish && *status == self.status);
        let instruments = self.status.instruments.filter(|_| !is_drawn && start >= self.map_due)?;
        let mut view = self.flight.map_view(instruments.pose.translation, wish.size, wish.span);
        view.center = wish.center.unwrap_or(view.center);
        let canvas = self.flight.map(&instruments, &view, self.is_tinted);
        self.mapped = Some((wish, self.status.clone()));
        self.map_due = Instant::now() + MAP_INTERVAL.max(MAP_REST * start.elapsed());
        Some((canvas, view))
    }

    fn keep(&mut self, is_urgent: bool, notices: &Notices) {
        if let Some(Err(error)) = self.keeper.as_mut().map(|keeper| keeper.keep(&self.flight, is_urgent)) {
            notices.warn(error);
        }
    }

    fn keeper_of(&mut self, path: &Path) -> Result<GroundKeeper> {
        let outputs = self.job.outputs(&[path.to_owned()], MESH_EXTENSIONS, &self.inputs)?;
        Ok(GroundKeeper::new(outputs, None, self.job.reader().options().up))
    }

    /// A live source's ground goes on being saved there.
    fn save(&mut self, path: PathBuf) -> Result<PathBuf> {
        let mut keeper = self.keeper_of(&path)?;
        // A save that is under way holds less, and must not end after this one.
        self.keeper.iter_mut().for_each(|keeper| _ = keeper.wait());
        keeper.save(&self.flight, self.job.observer())?;
        if self.status.is_live {
            self.keeper = Some(keeper);
            self.status.kept_in = Some(path.clone());
        }
        Ok(path)
    }
}
