//! Links to a vehicle: a UDP port to listen on, a TCP server or a serial port. Each is read on a thread of its own.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use relief_io::StreamRequests;

use crate::{Error, Result};

/// How often a thread that waits looks for the request to stop.
const POLL: Duration = Duration::from_millis(50);
/// How long a server is given to answer, and the pause before a dropped link is tried again.
const CONNECT: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(500);
/// A server that falls silent for this long has gone without a word, as when its radio is out of reach.
const DEAD: Duration = Duration::from_secs(10);
/// The largest datagram.
const BUFFER: usize = 1 << 16;
const SERIAL_EXAMPLE: &str = if cfg!(windows) { "serial://COM3:57600" } else { "serial:///dev/ttyUSB0:57600" };

pub(super) enum LinkEvent {
    Bytes(Vec<u8>),
    /// With the cause.
    Dropped(String),
}

trait Port: Read + Write + Send {}

impl<T: Read + Write + Send> Port for T {}

enum Remote {
    Tcp(String),
    /// A device and its baud rate.
    Serial(String, u32),
}

impl Remote {
    fn connect(&self) -> io::Result<Box<dyn Port>> {
        match self {
            // Many USB devices send nothing until DTR is raised, which Linux does by itself and Windows does not.
            Self::Serial(device, baud) => {
                Ok(Box::new(serialport::new(device, *baud).timeout(POLL).dtr_on_open(true).open()?))
            }
            Self::Tcp(server) => {
                let mut tries = server.to_socket_addrs()?.map(|address| TcpStream::connect_timeout(&address, CONNECT));
                let first = tries.next().unwrap_or_else(|| Err(ErrorKind::NotFound.into()));
                let stream = first.or_else(|error| tries.find_map(io::Result::ok).ok_or(error))?;
                stream.set_read_timeout(Some(POLL))?;
                stream.set_write_timeout(Some(POLL))?;
                Ok(Box::new(stream))
            }
        }
    }

    /// Passes on what comes, and connects again whenever the link drops.
    fn follow(&self, first: Box<dyn Port>, stop: &AtomicBool, send: &dyn Fn(LinkEvent)) {
        let mut port = Some(first);
        let mut is_news = true;
        while !stop.load(Ordering::Relaxed) {
            if let Some(port) = port.take().or_else(|| self.connect().ok()) {
                let mut pass_on = |bytes: &[u8]| {
                    is_news = true;
                    send(LinkEvent::Bytes(bytes.to_vec()));
                };
                // A server that hangs up at once is told of once.
                if let Err(cause) = self.converse(port, stop, &mut pass_on)
                    && std::mem::take(&mut is_news)
                {
                    send(LinkEvent::Dropped(cause.to_string()));
                }
            }
            let paused = Instant::now();
            while paused.elapsed() < RETRY && !stop.load(Ordering::Relaxed) {
                std::thread::sleep(POLL);
            }
        }
    }

    fn converse(&self, mut port: Box<dyn Port>, stop: &AtomicBool, pass_on: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let start = Instant::now();
        let mut heard = None;
        let mut requests = StreamRequests::default();
        let mut buffer = vec![0; BUFFER];
        while !stop.load(Ordering::Relaxed) {
            match port.read(&mut buffer) {
                Ok(0) => return Err(io::Error::other("the other end closed it")),
                Ok(count) => {
                    heard = Some(Instant::now());
                    pass_on(&buffer[..count]);
                    requests.hear(start.elapsed().as_secs_f64(), &buffer[..count]);
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    if matches!(self, Self::Tcp(_)) && heard.is_some_and(|heard| heard.elapsed() > DEAD) {
                        return Err(io::Error::other("it fell silent"));
                    }
                }
                Err(error) => return Err(error),
            }
            // A link may be one-way, so only reading tells whether it is there.
            _ = port.write_all(&requests.due(start.elapsed().as_secs_f64()));
        }
        Ok(())
    }
}

/// An open link. Dropping it frees the port.
pub(super) struct Link {
    /// The address that it listens on, if it does.
    pub address: Option<SocketAddr>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    /// Opens the link that `name` gives. One that cannot be opened at first is more likely mistyped than dropped.
    pub fn open(name: &str, send: impl Fn(LinkEvent) + Send + 'static) -> Result<Self> {
        let refuse = |cause: String, way_out: &str| Error::invalid(format!("{name}: {cause}; {way_out}"));
        let stop = Arc::<AtomicBool>::default();
        let stopped = stop.clone();
        let (scheme, place) = name.split_once("://").unwrap_or_default();
        let (remote, way_out) = match (scheme, place.rsplit_once(':').map(|(device, baud)| (device, baud.parse()))) {
            ("udp", _) => {
                let socket =
                    UdpSocket::bind(place).and_then(|socket| socket.set_read_timeout(Some(POLL)).map(|()| socket));
                let way_out = "give a free port on this computer, as in udp://0.0.0.0:14550";
                let socket = socket.map_err(|error| refuse(format!("cannot listen there ({error})"), way_out))?;
                let address = socket.local_addr().ok();
                return Ok(Self {
                    address,
                    stop,
                    thread: Some(std::thread::spawn(move || listen(&socket, &stopped, &send))),
                });
            }
            ("tcp", _) => (Remote::Tcp(place.to_owned()), "give a server that is running, as in tcp://127.0.0.1:5760"),
            (_, Some((device, Ok(baud @ 1..)))) => {
                (Remote::Serial(device.to_owned(), baud), "check that it is plugged in, free, and yours to use")
            }
            _ => return Err(refuse("it names no baud rate".into(), &format!("write it as {SERIAL_EXAMPLE}"))),
        };
        let port = remote.connect().map_err(|error| refuse(format!("cannot connect ({error})"), way_out))?;
        Ok(Self { address: None, stop, thread: Some(std::thread::spawn(move || remote.follow(port, &stopped, &send))) })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn listen(socket: &UdpSocket, stop: &AtomicBool, send: &dyn Fn(LinkEvent)) {
    let mut datagram = vec![0; BUFFER];
    while !stop.load(Ordering::Relaxed) {
        // Errors are time-outs, signals, or echoes of the network's own troubles; none harms the socket.
        if let Ok(count) = socket.recv(&mut datagram) {
            send(LinkEvent::Bytes(datagram[..count].to_vec()));
        }
    }
}
