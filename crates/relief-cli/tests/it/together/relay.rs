//! A bad line between one client and a server: 100 ms of delay and 10% loss, each way.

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
}

impl Relay {
    pub fn to(server: SocketAddr, seed: u64) -> Self {
        let (socket, random) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Random::new(seed));
        socket.set_nonblocking(true).unwrap();
        Self { socket, server, client: None, travelling: Vec::new(), random, lost: 0 }
    }

    pub fn address(&self) -> String {
        self.socket.local_addr().unwrap().to_string()
    }

    /// Takes in what has come, and passes on what is due at this time. The delay varies enough to change the order.
    pub fn pass(&mut self, seconds: f64) {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let to = if from == self.server { self.client.unwrap() } else { self.server };
            self.client = self.client.or(Some(from));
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
