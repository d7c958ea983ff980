//! Where readings come from: a log, a pipe, a link to a vehicle, or memory.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use relief::geom::Vec3;
use relief_io::{
    Beam, FlightLog, Georeference, LONGEST_GAP, Metadata, PoseConverter, ReadOptions, Reader, Reading, Telemetry,
};

use super::link::{Link, LinkEvent};
use super::pipe::{self, Arrival};
use super::tie::EarlierTerrain;
use crate::file_name::is_link;
use crate::{Data, Error, Job, Result, Silent};

/// Arrivals that a pipe may run ahead by before its writer has to wait.
const PIPE_ROWS: usize = 1 << 15;
/// How often the time is told while a live source gives no pose.
const TICK: Duration = Duration::from_millis(100);

/// What a [`Source`] has to give.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// The next reading.
    Reading(Reading),
    /// What the coordinates of the readings that follow mean.
    Placed(Box<Georeference>),
    /// The link has dropped, as this message says, and is being tried again.
    Dropped(String),
    /// Nothing came in the time allowed.
    Nothing,
    /// There will be no more.
    End,
}

enum Feed {
    Log(Box<FlightLog>),
    Live(Receiver<(Instant, Arrival)>),
    /// With how many have been given.
    Beams(Arc<Vec<Beam>>, usize, Box<PoseConverter>),
}

/// The readings of a flight. A live source is read on a thread of its own, so that none is lost while the caller is busy.
pub struct Source {
    name: String,
    feed: Feed,
    has_ended: bool,
    is_live: bool,
    link: Option<Link>,
    reader: Reader,
    earlier: EarlierTerrain,
    /// Decodes the bytes of a link or a pipe, if that `has_bytes`.
    telemetry: Telemetry,
    has_bytes: bool,
    /// That of a log which comes through a pipe.
    piped: Option<Box<Metadata>>,
    /// The beams that have been given, and those of them that met no ground.
    beams: [u64; 2],
    bad_rows: Option<(relief_io::Error, u64)>,
    ready: VecDeque<Next>,
    /// When what was last given had arrived.
    arrived: Instant,
    /// The time of the last pose, when that arrived, and when the time was last told without one.
    last_pose: Option<(f64, Instant)>,
    ticked: Instant,
}

impl Source {
    /// Opens a log, a folder of sweeps, `-` for standard input, `udp://ADDRESS:PORT` to listen on, `tcp://HOST:PORT` or
    /// `serial://DEVICE:BAUD`. `sensors` gives the position on the vehicle of an autopilot's range finders by their ids.
    pub fn open(source: impl Into<Data<Vec<Beam>>>, read: &ReadOptions, sensors: &[(u8, Vec3)]) -> Result<Self> {
        Self::open_in(&mut Job::new(read, &Silent)?, &source.into(), sensors)
    }

    /// The same among the other inputs of a job, of which the last is the terrain that it goes on from.
    #[doc(hidden)]
    pub fn open_in(job: &mut Job, data: &Data<Vec<Beam>>, sensors: &[(u8, Vec3)]) -> Result<Self> {
        let source = data.path().unwrap_or(Path::new("the ranges"));
        let is_stdin = source == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { source.display().to_string() };
        if job.reader().options().poses.is_some() && source.is_file() {
            return Err(Error::invalid(format!("{name}: it is no folder of sweeps; leave out `poses`")));
        }
        let reader = job.reader().clone();
        let earlier = EarlierTerrain::of(job);
        let mut telemetry = reader.clone().telemetry(&name);
        sensors.iter().for_each(|&(id, position)| telemetry.mount(id, position));
        let mut link = None;
        let feed = if let Data::Memory(beams) = data {
            let mut only_origin = ReadOptions::default();
            only_origin.origin = reader.options().origin.clone();
            Feed::Beams(beams.clone(), 0, Box::new(reader.with_options(only_origin)?.pose_converter(&name)))
        } else if is_link(&name) {
            let (sender, receiver) = mpsc::channel();
            link = Some(Link::open(&name, move |event| {
                let arrival = match event {
                    LinkEvent::Bytes(bytes) => Arrival::Bytes(bytes),
                    LinkEvent::Dropped(cause) => Arrival::Dropped(cause),
                };
                _ = sender.send((Instant::now(), arrival));
            })?);
            Feed::Live(receiver)
        } else if is_stdin || source.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            Feed::Live(follow_pipe(reader.clone(), name.clone(), (!is_stdin).then_some(source), sensors.to_vec()))
        } else {
            let mut log = job.open(source)?.flight_log()?;
            sensors.iter().for_each(|&(id, position)| log.mount(id, position));
            Feed::Log(Box::new(log))
        };
        Ok(Self {
            is_live: matches!(feed, Feed::Live(_)) && !(is_stdin && pipe::is_stdin_a_file()),
            has_bytes: link.is_some(),
            name,
            feed,
            has_ended: false,
            link,
            reader,
            earlier,
            telemetry,
            piped: None,
            beams: [0; 2],
            bad_rows: None,
            ready: VecDeque::new(),
            arrived: Instant::now(),
            last_pose: None,
            ticked: Instant::now(),
        })
    }

    /// Its name, as messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address that it listens on, if it does.
    pub fn address(&self) -> Option<std::net::SocketAddr> {
        self.link.as_ref()?.address
    }

    /// Whether it comes at its own pace rather than from a file.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// How long ago the last reading arrived, or the source was opened if none has.
    pub fn age(&self) -> Duration {
        self.arrived.elapsed()
    }

    /// Why a link has given no pose yet.
    pub fn lack(&self) -> Option<Error> {
        self.telemetry.lack().filter(|_| self.has_bytes && self.last_pose.is_none()).map(Error::from)
    }

    /// The share of a file that has been read.
    pub fn progress(&self) -> Option<f64> {
        match &self.feed {
            Feed::Log(log) => log.progress(),
            Feed::Beams(beams, given, _) => Some(*given as f64 / beams.len().max(1) as f64),
            Feed::Live(_) => None,
        }
    }

    /// What comes next. It waits at most `patience` for a live source, and reads a log for about as long.
    pub fn next(&mut self, patience: Duration) -> Result<Next> {
        let mut since: Option<Instant> = None;
        loop {
            if let Some(next) = self.ready.pop_front() {
                return Ok(next);
            } else if let Some(reading) = self.telemetry.next_reading() {
                self.admit(reading)?;
                continue;
            }
            self.telemetry.check()?;
            if self.has_ended {
                return Ok(Next::End);
            }
            // A flood of messages that give no reading must not keep the caller waiting either.
            let Some(left) = patience.checked_sub(since.map_or(Duration::ZERO, |since| since.elapsed())) else {
                return Ok(self.silence(self.arrived));
            };
            match &mut self.feed {
                Feed::Beams(beams, given, converter) => {
                    let beam = beams.get(*given).map(|&beam| converter.beam(beam)).transpose()?;
                    *given += 1;
                    self.has_ended = beam.is_none();
                    beam.map_or(Ok(()), |beam| self.admit(Reading::Beam(beam)))?;
                }
                Feed::Log(log) => match log.poll()? {
                    Some(reading) => self.admit(reading)?,
                    None => self.has_ended = log.has_ended(),
                },
                Feed::Live(receiver) => match receiver.recv_timeout(left) {
                    Ok((arrived, arrival)) => self.receive(arrived, arrival)?,
                    Err(RecvTimeoutError::Timeout) => return Ok(self.silence(Instant::now())),
                    Err(RecvTimeoutError::Disconnected) => {
                        self.has_ended = true;
                        if self.has_bytes {
                            self.telemetry.finish()?;
                        }
                    }
                },
            }
            if self.ready.is_empty() {
                since.get_or_insert_with(Instant::now);
            }
        }
    }

    fn receive(&mut self, arrived: Instant, arrival: Arrival) -> Result<()> {
        if !matches!(arrival, Arrival::Dropped(_)) {
            self.arrived = arrived;
        }
        match arrival {
            Arrival::Bytes(bytes) => {
                self.has_bytes = true;
                self.telemetry.feed(&bytes);
            }
            Arrival::Reading(reading) => self.admit(reading)?,
            Arrival::Metadata(metadata) => self.piped = Some(metadata),
            Arrival::BadRow(error) => self.bad_rows.get_or_insert((error, 0)).1 += 1,
            Arrival::Dropped(cause) => {
                self.ready.push_back(Next::Dropped(format!("{}: the link is lost ({cause}); trying again", self.name)));
            }
            Arrival::Failed(error) => return Err(error),
        }
        Ok(())
    }

    /// Queues a reading, and before it what has become known of its coordinates.
    fn admit(&mut self, reading: Reading) -> Result<()> {
        let timed_pose = reading.timed_pose();
        let first = timed_pose.filter(|_| self.last_pose.is_none());
        if let Some(((_, pose), metadata)) = first.zip(self.metadata()) {
            self.earlier.check(metadata, pose.translation)?;
        }
        if first.is_some() || matches!(reading, Reading::Moved(_)) {
            self.ready.push_back(Next::Placed(Box::new(self.reader.georeference())));
        }
        self.last_pose = timed_pose.map(|(time, _)| (time, self.arrived)).or(self.last_pose);
        if let Reading::Beam(beam) = &reading {
            self.beams[0] += 1;
            self.beams[1] += u64::from(beam.ground().is_none());
        }
        self.ready.push_back(Next::Reading(reading));
        Ok(())
    }

    /// A link that is lost tells no time, so then the computer's clock does. All that came before `until` has been read.
    fn silence(&mut self, until: Instant) -> Next {
        let Some((time, arrived)) = self.last_pose.filter(|_| self.is_live) else { return Next::Nothing };
        let seconds = until.saturating_duration_since(arrived).as_secs_f64();
        if seconds <= LONGEST_GAP || self.ticked.elapsed() < TICK {
            return Next::Nothing;
        }
        self.ticked = Instant::now();
        Next::Reading(Reading::Time(time + seconds))
    }

    /// Stops taking more. [`next`](Self::next) still gives what has arrived already, and then ends.
    pub fn close(&mut self) -> Result<()> {
        let most = if self.link.take().is_some() { usize::MAX } else { PIPE_ROWS };
        let Feed::Live(receiver) = &self.feed else {
            self.has_ended = true;
            return Ok(());
        };
        let (sender, held) = mpsc::channel();
        receiver.try_iter().take(most).for_each(|arrival| _ = sender.send(arrival));
        self.feed = Feed::Live(held);
        Ok(())
    }

    fn metadata(&self) -> Option<&Metadata> {
        match &self.feed {
            Feed::Log(log) => Some(log.metadata()),
            Feed::Beams(_, _, converter) => Some(converter.metadata()),
            Feed::Live(_) => self.has_bytes.then(|| self.telemetry.metadata()).or(self.piped.as_deref()),
        }
    }

    /// Passes its warnings to `job`, and returns how many ranges it held and how many gave no point.
    #[doc(hidden)]
    pub fn report(&self, job: &Job) -> [u64; 2] {
        if let Some((first, count)) = &self.bad_rows {
            job.warn(format!("{count} bad rows were skipped, the first being {first}"));
        }
        let Some(metadata) = self.metadata() else { return self.beams };
        metadata.warnings.iter().for_each(|warning| job.warn(warning));
        // A pipe that is closed early has not told its counts.
        [metadata.read, metadata.skipped].max(self.beams)
    }

    /// How many bytes of MAVLink belonged to no sound frame; `None` for any other source.
    pub fn stray_bytes(&self) -> Option<u64> {
        if let Feed::Log(log) = &self.feed { log.stray_bytes() } else { self.telemetry.stray_bytes() }
    }
}

/// A thread that waits on a pipe cannot be woken; it ends with the next row after the receiver has gone.
fn follow_pipe(
    reader: Reader,
    name: String,
    path: Option<&Path>,
    sensors: Vec<(u8, Vec3)>,
) -> Receiver<(Instant, Arrival)> {
    let (sender, receiver) = mpsc::sync_channel(PIPE_ROWS);
    let path = path.map(Path::to_owned);
    std::thread::spawn(move || {
        let send = |arrival| sender.send((Instant::now(), arrival)).is_ok();
        _ = pipe::follow(reader, &name, path.as_deref(), &sensors, &send).map_err(|error| send(Arrival::Failed(error)));
    });
    receiver
}
