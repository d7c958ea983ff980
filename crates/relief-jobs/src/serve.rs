//! A world that players join over the network.

use std::net::SocketAddr;
use std::path::PathBuf;

use relief_io::ReadOptions;
use relief_sim::{DEFAULT_ADDRESS, PlayerId, Server, TICK};
use serde::Serialize;

use crate::{Job, Observer, Result};

/// What to serve, where, and for how long.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ServeOptions {
    /// A scene file, a mesh or a height grid.
    pub scene: PathBuf,
    /// How to read a mesh or a grid.
    pub read: ReadOptions,
    /// `ADDRESS:PORT`; by default `127.0.0.1:4747`. Port 0 takes any free one.
    pub listen: Option<String>,
    /// What players must know. Any address but loopback needs one.
    pub key: Option<String>,
    /// Stop once nobody has played for this many seconds. Otherwise it runs until the observer cancels.
    pub idle_exit: Option<f64>,
}

/// Something that happened at a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It is ready, at this address.
    Listening(SocketAddr),
    /// The player with this number has come.
    Joined(u32),
    /// The player with this number has gone.
    Left(u32),
}

/// What a server did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Served {
    /// Where it listened.
    pub address: String,
    /// The steps of 1/60 s that it took.
    pub ticks: u32,
    /// The most players at once.
    pub players: usize,
    /// Where each player stood when it left or the server stopped, in the order in which they came.
    pub positions: Vec<[f64; 3]>,
    /// Bytes of UDP payload sent.
    pub bytes_sent: u64,
    /// Bytes of UDP payload received.
    pub bytes_received: u64,
    /// Datagrams and messages that were malformed, too large or too frequent, or made with another key.
    pub rejected: u64,
}

/// Serves a scene in real time, telling `report` what happens. Cancelling is its ordinary end.
pub fn serve(options: &ServeOptions, observer: &dyn Observer, mut report: impl FnMut(Event)) -> Result<Served> {
    let scene = Job::new(&options.read, observer)?.scene(&options.scene)?;
    // Finding a spawn can take a while, and must not be left to the tick in which the first player comes.
    scene.spawns();
    let address = options.listen.as_deref().unwrap_or(DEFAULT_ADDRESS);
    let mut server = Server::bind(scene.into(), address, options.key.as_deref())?;
    report(Event::Listening(server.address()));
    let (mut present, mut positions, mut most, mut idle) = (Vec::<PlayerId>::new(), Vec::new(), 0, 0.0);
    server.run(|server| {
        let now = server.game().snapshot();
        present.extract_if(.., |id| now.player(*id).is_none()).for_each(|id| report(Event::Left(id.number())));
        for player in &now.players {
            let number = player.id.number();
            if !present.contains(&player.id) {
                present.push(player.id);
                positions.resize(positions.len().max(number as usize), [0.0; 3]);
                report(Event::Joined(number));
            }
            positions[number as usize - 1] = player.feet.to_array();
        }
        (most, idle) = (present.len().max(most), if present.is_empty() { idle + TICK } else { 0.0 });
        !observer.is_cancelled() && options.idle_exit.is_none_or(|limit| idle < limit)
    });
    let (traffic, address, ticks) = (server.traffic(), server.address().to_string(), server.game().snapshot().tick);
    let (bytes_sent, bytes_received, rejected) = (traffic.sent, traffic.received, traffic.rejected);
    Ok(Served { address, ticks, players: most, positions, bytes_sent, bytes_received, rejected })
}
