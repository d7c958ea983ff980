//! A bad line between one client and a server: 100 ms of delay and 10% loss, each way.
//!
//! It also listens as an eavesdropper would, and fails the test if either side uses a nonce twice.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};

use relief::random::Random;

pub struct Relay {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    /// Each datagram on its way, with the time at which it arrives, and where.
    travelling: Vec<(f64, SocketAddr, Vec<u8>)>,
    random: Random,
    pub lost: usize,
    /// The encrypted packets that it has seen, by their sender and nonce.
    pub sealed: HashMap<(SocketAddr, Vec<u8>), Vec<u8>>,
    /// All that the client has sent.
    pub recorded: Vec<Vec<u8>>,
}

impl Relay {
    pub fn to(server: SocketAddr, seed: u64) -> Self {
        let (socket, random) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Random::new(seed));
        socket.set_nonblocking(true).unwrap();
        Self {
            socket,
            server,
            client: None,
            travelling: Vec::new(),
            random,
            lost: 0,
            sealed: HashMap::new(),
            recorded: Vec::new(),
        }
    }

    pub fn address(&self) -> String {
        self.socket.local_addr().unwrap().to_string()
    }

    fn overhear(&mut self, from: SocketAddr, datagram: &[u8]) {
        self.recorded.extend((from != self.server).then(|| datagram.to_vec()));
        // A netcode packet begins with its sequence number's length and its type. Type 0 is not encrypted.
        if (1..=6).contains(&(datagram[0] & 15)) {
            let mut nonce = datagram[1..=usize::from(datagram[0] >> 4)].to_vec();
            nonce.resize(8, 0);
            let earlier = self.sealed.entry((from, nonce)).or_insert_with(|| datagram.to_vec());
            assert_eq!(earlier, datagram, "{from} used a nonce twice");
        }
    }

    /// Sends the server a datagram at once, as if from the client.
    pub fn repeat(&self, datagram: &[u8]) {
        self.socket.send_to(datagram, self.server).unwrap();
    }

    /// Takes in what has come, and passes on what is due at this time. The delay varies enough to change the order.
    pub fn pass(&mut self, seconds: f64) {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let to = if from == self.server { self.client.unwrap() } else { self.server };
            self.client = self.client.or(Some(from));
            self.overhear(from, &buffer[..length]);
            if self.random.below(10) == 0 {
                self.lost += 1;
            } else {
                self.travelling.push((seconds + self.random.between(0.09, 0.11), to, buffer[..length].to_vec()));
            }
        }
        for (_, to, datagram) in self.travelling.extract_if(.., |(due, ..)| *due <= seconds) {
            self.socket.send_to(&datagram, to).unwrap();
        }
    }
}
