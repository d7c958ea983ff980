//! The devices that are connected now, which may come and go at any time.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use super::pad::Pad;

/// Gives a pad the events that wait, without blocking. An error means that the device is gone.
pub(super) type Drain = Box<dyn FnMut(&mut Pad) -> io::Result<()> + Send>;

/// An open device.
pub(super) struct Device {
    pub path: PathBuf,
    pub name: String,
    pub pad: Pad,
    pub drain: Drain,
}

/// The open devices, and the way by which new ones arrive.
pub(super) struct Plugged {
    devices: Vec<Device>,
    arrivals: Receiver<Vec<Device>>,
}

impl Default for Plugged {
    fn default() -> Self {
        Self::new(mpsc::channel().1)
    }
}

impl Plugged {
    pub fn new(arrivals: Receiver<Vec<Device>>) -> Self {
        Self { devices: Vec::new(), arrivals }
    }

    /// Takes in new devices and events. A device that is gone lets go of everything.
    pub fn read(&mut self) {
        for device in self.arrivals.try_iter().flatten() {
            self.devices.retain(|old| old.path != device.path);
            self.devices.push(device);
        }
        self.devices.retain_mut(|device| (device.drain)(&mut device.pad).is_ok());
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.devices.iter().map(|device| device.name.as_str())
    }

    pub fn pads(&self) -> impl Iterator<Item = &Pad> {
        self.devices.iter().map(|device| &device.pad)
    }

    pub fn pads_mut(&mut self) -> impl Iterator<Item = &mut Pad> {
        self.devices.iter_mut().map(|device| &mut device.pad)
    }
}

/// Remembers the event nodes of a folder, so that each is opened once.
#[derive(Default)]
pub(super) struct Nodes {
    /// Each node's identity: the kernel gives the name of one that is gone to the next.
    seen: BTreeMap<PathBuf, u64>,
}

impl Nodes {
    /// Opens the nodes that are new. One that cannot be opened is tried again the next time, because a node appears
    /// before its owner is set.
    pub fn arrivals(
        &mut self,
        present: impl IntoIterator<Item = (PathBuf, u64)>,
        open: impl Fn(&Path) -> io::Result<Option<Device>>,
    ) -> Vec<Device> {
        let before = std::mem::take(&mut self.seen);
        let mut arrived = Vec::new();
        for (path, identity) in present {
            if before.get(&path) != Some(&identity) {
                let Ok(device) = open(&path) else { continue };
                arrived.extend(device);
            }
            self.seen.insert(path, identity);
        }
        arrived
    }
}
