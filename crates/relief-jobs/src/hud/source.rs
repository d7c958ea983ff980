//! Where readings come from: a file, a pipe or a UDP port, as a range log or as MAVLink.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::UdpSocket;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use relief::geom::Vec3;
use relief_io::{Beam, Kind, Metadata, RangeLog, ReadOptions, Reader, Reading, Telemetry};

use crate::{Data, Error, Job, Result, Silent};

const CHUNK: usize = 1 << 16;
/// Rows that a pipe may run ahead by before its writer has to wait.
const PIPE_ROWS: usize = 1 << 15;
/// A live range log is given up after this many bad rows on end.
const MOST_BAD_ROWS: usize = 100;

/// What a [`Source`] has to give.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// The next reading.
    Reading(Reading),
    /// Nothing came in the time allowed.
    Nothing,
    /// There will be no more.
    End,
}

/// What a reading thread sends.
enum Arrival {
    Bytes(Vec<u8>),
    Beam(Beam),
    BadRow(relief_io::Error),
    /// A range log has ended.
    End(Box<Metadata>),
    Failed(Error),
}

enum Feed {
    Log(Box<RangeLog>),
    /// With its length.
    MavlinkFile(File, u64),
    Live(Receiver<(Instant, Arrival)>),
    /// With how many have been given.
    Beams(Arc<Vec<Beam>>, usize),
    Ended,
}

/// Readings from a range log or MAVLink. A live source is read on a thread of its own, so that none is lost while the
/// caller is busy.
pub struct Source {
    name: String,
    feed: Feed,
    /// Only once MAVLink has come is this used.
    telemetry: Telemetry,
    is_mavlink: bool,
    is_live: bool,
    log: Option<Metadata>,
    /// The rows of a range log that is cut short, and those of them without a return.
    rows: [u64; 2],
    bad_rows: Option<(relief_io::Error, u64)>,
    /// When what was last given had arrived.
    arrived: Instant,
    address: Option<std::net::SocketAddr>,
    stop: Arc<AtomicBool>,
    listener: Option<std::thread::JoinHandle<()>>,
}

impl Source {
    /// Opens a file, `-` for standard input, or `udp://ADDRESS:PORT` to listen on. `sensors` gives the position on the
    /// vehicle of MAVLink range finders by their ids.
    pub fn open(source: impl Into<Data<Vec<Beam>>>, read: &ReadOptions, sensors: &[(u8, Vec3)]) -> Result<Self> {
        Self::open_in(&mut Job::new(read, &Silent)?, &source.into(), sensors)
    }

    /// The same among the other inputs of a job.
    #[doc(hidden)]
    pub fn open_in(job: &mut Job, data: &Data<Vec<Beam>>, sensors: &[(u8, Vec3)]) -> Result<Self> {
        let source = data.path().unwrap_or(Path::new("the ranges"));
        let is_stdin = source == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { source.display().to_string() };
        let mut telemetry = job.reader().clone().telemetry(&name);
        sensors.iter().for_each(|&(id, position)| telemetry.mount(id, position));
        let failed = |error: io::Error| Error::invalid(format!("{name}: {error}"));
        let stop = Arc::<AtomicBool>::default();
        let mut listener = None;
        let mut address = None;
        let feed = if let Data::Memory(beams) = data {
            Feed::Beams(beams.clone(), 0)
        } else if let Some(local) = name.strip_prefix("udp://") {
            let refused = |error| {
                Error::invalid(format!(
                    "{name}: cannot listen there ({error}); give a free port on this computer, as in udp://0.0.0.0:14550"
                ))
            };
            let socket = UdpSocket::bind(local).map_err(refused)?;
            socket.set_read_timeout(Some(Duration::from_millis(50))).map_err(failed)?;
            let (sender, receiver) = mpsc::channel();
            let stop = stop.clone();
            address = socket.local_addr().ok();
            listener = Some(std::thread::spawn(move || listen(&socket, &stop, &sender)));
            Feed::Live(receiver)
        } else if is_stdin || source.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            let (sender, receiver) = mpsc::sync_channel(PIPE_ROWS);
            let reader = job.reader().clone();
            let name = name.clone();
            let path = (!is_stdin).then(|| source.to_owned());
            std::thread::spawn(move || {
                let send = |arrival| sender.send((Instant::now(), arrival)).is_ok();
                _ = follow_pipe(reader, &name, path.as_deref(), &send).map_err(|error| send(Arrival::Failed(error)));
            });
            Feed::Live(receiver)
        } else {
            let input = job.open(source)?;
            if input.kind() == Kind::Telemetry {
                let mut file = File::open(source).map_err(failed)?;
                telemetry.preview(&file)?;
                let length = file.rewind().and(file.metadata()).map_err(failed)?.len();
                Feed::MavlinkFile(file, length)
            } else {
                Feed::Log(Box::new(input.range_log()?))
            }
        };
        Ok(Self {
            is_mavlink: address.is_some() || matches!(feed, Feed::MavlinkFile(..)),
            is_live: matches!(feed, Feed::Live(_)) && !(is_stdin && Path::new("/dev/stdin").is_file()),
            name,
            feed,
            telemetry,
            log: None,
            rows: [0; 2],
            bad_rows: None,
            arrived: Instant::now(),
            address,
            stop,
            listener,
        })
    }

    /// Its name, as messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address that it listens on, if it does.
    pub fn address(&self) -> Option<std::net::SocketAddr> {
        self.address
    }

    /// Whether it comes at its own pace rather than from a file.
    pub fn is_live(&self) -> bool {
        self.is_live
    }

    /// How long ago the last reading arrived, or the source was opened if none has.
    pub fn age(&self) -> Duration {
        self.arrived.elapsed()
    }

    /// The share of a file that has been read.
    pub fn progress(&mut self) -> Option<f64> {
        match &mut self.feed {
            Feed::Log(log) => log.progress(),
            Feed::MavlinkFile(file, length) => Some(file.stream_position().ok()? as f64 / (*length).max(1) as f64),
            Feed::Beams(beams, given) => Some(*given as f64 / beams.len().max(1) as f64),
            Feed::Live(_) | Feed::Ended => None,
        }
    }

    /// The next reading. It waits at most `patience` for a live source.
    pub fn next(&mut self, patience: Duration) -> Result<Next> {
        let mut since: Option<Instant> = None;
        loop {
            if let Some(reading) = self.telemetry.next_reading() {
                return Ok(Next::Reading(reading));
            }
            self.telemetry.check()?;
            let arrival = match &mut self.feed {
                Feed::Ended => return Ok(Next::End),
                Feed::Beams(beams, given) => {
                    let Some(&beam) = beams.get(*given) else { return Ok(Next::End) };
                    *given += 1;
                    Arrival::Beam(beam)
                }
                Feed::Log(log) => match log.next_beam()? {
                    Some(beam) => Arrival::Beam(beam),
                    None => Arrival::End(Box::new(log.metadata().clone())),
                },
                Feed::MavlinkFile(file, _) => match read_some(file, &self.name)? {
                    bytes if bytes.is_empty() => return self.end().and_then(|()| self.next(patience)),
                    bytes => Arrival::Bytes(bytes),
                },
                Feed::Live(receiver) => {
                    // A flood of messages that give no reading must not keep the caller waiting either.
                    let left = patience.checked_sub(since.map_or(Duration::ZERO, |since| since.elapsed()));
                    since.get_or_insert_with(Instant::now);
                    match left.map(|left| receiver.recv_timeout(left)) {
                        Some(Ok((arrived, arrival))) => {
                            self.arrived = arrived;
                            arrival
                        }
                        Some(Err(RecvTimeoutError::Disconnected)) => {
                            return self.end().and_then(|()| self.next(patience));
                        }
                        _ => return Ok(Next::Nothing),
                    }
                }
            };
            match arrival {
                Arrival::Beam(beam) => {
                    self.rows = [self.rows[0] + 1, self.rows[1] + u64::from(beam.range.is_none())];
                    return Ok(Next::Reading(Reading::Beam(beam)));
                }
                Arrival::Bytes(bytes) => {
                    self.is_mavlink = true;
                    self.telemetry.feed(&bytes);
                }
                Arrival::BadRow(error) => self.bad_rows.get_or_insert((error, 0)).1 += 1,
                Arrival::End(metadata) => {
                    self.log = Some(*metadata);
                    self.feed = Feed::Ended;
                }
                Arrival::Failed(error) => return Err(error),
            }
        }
    }

    /// Stops taking more. [`next`](Self::next) still gives what has arrived already, and then ends.
    pub fn close(&mut self) -> Result<()> {
        self.stop_listening();
        let Feed::Live(receiver) = &self.feed else { return self.end() };
        let (sender, held) = mpsc::channel();
        let most = if self.address.is_some() { usize::MAX } else { PIPE_ROWS };
        receiver.try_iter().take(most).for_each(|arrival| _ = sender.send(arrival));
        self.feed = Feed::Live(held);
        Ok(())
    }

    /// Passes its unit, origin and warnings to `job`, and returns how many ranges it held and how many gave no point.
    #[doc(hidden)]
    pub fn report(&self, job: &mut Job) -> [u64; 2] {
        if let Some((first, count)) = &self.bad_rows {
            job.warn(format!("{count} bad rows were skipped, the first being {first}"));
        }
        let Some(metadata) = self.is_mavlink.then(|| self.telemetry.metadata()).or(self.log.as_ref()) else {
            return self.rows;
        };
        job.note(metadata);
        [metadata.read, metadata.skipped]
    }

    /// How many bytes of MAVLink belonged to no sound frame; `None` for a range log.
    pub fn stray_bytes(&self) -> Option<u64> {
        self.is_mavlink.then(|| self.telemetry.stray_bytes())
    }

    fn end(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.feed, Feed::Ended) {
            Feed::Log(log) => self.log = Some(log.metadata().clone()),
            Feed::MavlinkFile(..) | Feed::Live(_) if self.is_mavlink => self.telemetry.finish()?,
            _ => {}
        }
        Ok(())
    }

    fn stop_listening(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.listener.take().map(std::thread::JoinHandle::join);
    }
}

/// Frees the port. A thread that waits on a pipe cannot be woken; it ends with the next row.
impl Drop for Source {
    fn drop(&mut self) {
        self.stop_listening();
    }
}

/// What one read gives; nothing at the end.
fn read_some(from: &mut impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = [0; CHUNK / 8];
    loop {
        match from.read(&mut bytes) {
            Ok(count) => return Ok(bytes[..count].to_vec()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::invalid(format!("{name}: {error}"))),
        }
    }
}

fn listen(socket: &UdpSocket, stop: &AtomicBool, sender: &mpsc::Sender<(Instant, Arrival)>) {
    let mut datagram = vec![0; CHUNK];
    while !stop.load(Ordering::Relaxed) {
        // Errors are time-outs, signals, or echoes of the network's own troubles; none harms the socket.
        if let Ok(count) = socket.recv(&mut datagram) {
            _ = sender.send((Instant::now(), Arrival::Bytes(datagram[..count].to_vec())));
        }
    }
}

/// Sends what comes through a named pipe, a device or standard input, until it ends or `send` fails.
fn follow_pipe(mut reader: Reader, name: &str, path: Option<&Path>, send: &dyn Fn(Arrival) -> bool) -> Result<()> {
    let pipe: Box<dyn Read + Send> = match path {
        Some(path) => Box::new(File::open(path).map_err(|error| Error::invalid(format!("{name}: {error}")))?),
        None => Box::new(io::stdin()),
    };
    let input = reader.open_stream(name, pipe)?;
    if input.kind() != Kind::Telemetry {
        return follow_log(input.range_log()?, send);
    }
    let mut link = input.telemetry_bytes()?;
    loop {
        let bytes = read_some(&mut link, name)?;
        if bytes.is_empty() || !send(Arrival::Bytes(bytes)) {
            return Ok(());
        }
    }
}

/// One garbled row must not end a flight, so it is skipped.
fn follow_log(mut log: RangeLog, send: &dyn Fn(Arrival) -> bool) -> Result<()> {
    let mut bad_rows = 0;
    loop {
        let next = log.next_beam();
        bad_rows = if next.is_err() { bad_rows + 1 } else { 0 };
        let goes_on = match next {
            Ok(Some(beam)) => send(Arrival::Beam(beam)),
            Ok(None) => {
                send(Arrival::End(Box::new(log.metadata().clone())));
                false
            }
            Err(error) if bad_rows < MOST_BAD_ROWS => send(Arrival::BadRow(error)),
            Err(error) => return Err(error.into()),
        };
        if !goes_on {
            return Ok(());
        }
    }
}
