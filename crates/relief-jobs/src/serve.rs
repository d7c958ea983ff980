//! A world that players join over the network.

use std::net::SocketAddr;

use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use relief_sim::{DEFAULT_ADDRESS, PlayerId, Server, TICK};
use serde::Serialize;

use crate::{Data, Job, Observer, Result, Scenery};

/// Share a world with players who join over the network, until Ctrl-C.
#[derive(Clone)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct ServeRequest {
    /// A scene file (.toml), a mesh or a height grid.
    pub scene: Data<Scenery>,
    /// Where to listen, over UDP. Any address but loopback needs a key; port 0 takes a free one.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ADDRESS:PORT", default_value = DEFAULT_ADDRESS))]
    pub listen: String,
    /// What players must know to join; it also keys the encryption.
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", env = "RELIEF_KEY", hide_env_values = true))]
    pub key: Option<String>,
    /// Stop once nobody has played for this many seconds.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::positive))]
    pub idle_exit: Option<f64>,
    /// How to read a mesh or a grid.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl ServeRequest {
    /// This scene, for players on this machine.
    pub fn new(scene: impl Into<Data<Scenery>>) -> Self {
        let listen = DEFAULT_ADDRESS.to_owned();
        Self { scene: scene.into(), listen, key: None, idle_exit: None, read: ReadOptions::default() }
    }
}

/// Something that happened at a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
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
pub fn serve(request: &ServeRequest, observer: &dyn Observer, mut report: impl FnMut(ServerEvent)) -> Result<Served> {
    let scene = Job::new(&request.read, observer)?.scene(&request.scene)?;
    // Finding a spawn can take a while, and must not be left to the tick in which the first player comes.
    scene.spawns();
    let mut server = Server::bind(scene.into(), &request.listen, request.key.as_deref())?;
    report(ServerEvent::Listening(server.address()));
    let mut present = Vec::<PlayerId>::new();
    let mut positions = Vec::new();
    let mut most = 0;
    let mut idle = 0.0;
    server.run(|server| {
        let now = server.game().snapshot();
        present.extract_if(.., |id| now.player(*id).is_none()).for_each(|id| report(ServerEvent::Left(id.number())));
        for player in &now.players {
            let number = player.id.number();
            if !present.contains(&player.id) {
                present.push(player.id);
                positions.resize(positions.len().max(number as usize), [0.0; 3]);
                report(ServerEvent::Joined(number));
            }
            positions[number as usize - 1] = player.feet.to_array();
        }
        most = present.len().max(most);
        idle = if present.is_empty() { idle + TICK } else { 0.0 };
        !observer.is_cancelled() && request.idle_exit.is_none_or(|limit| idle < limit)
    });
    let traffic = server.traffic();
    Ok(Served {
        address: server.address().to_string(),
        ticks: server.game().snapshot().tick,
        players: most,
        positions,
        bytes_sent: traffic.sent,
        bytes_received: traffic.received,
        rejected: traffic.rejected,
    })
}
