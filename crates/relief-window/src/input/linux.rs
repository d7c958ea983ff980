//! Finding and reading devices through evdev.

use std::io;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use super::pad::{Axis, Pad};
use super::plugged::{Device, Nodes, Plugged};

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// Looks for new devices until the result is dropped. That takes a thread, because opening one can take many frames.
pub(super) fn watch() -> Plugged {
    let (sender, arrivals) = mpsc::channel();
    std::thread::spawn(move || {
        let mut nodes = Nodes::default();
        while sender.send(nodes.arrivals(event_nodes(), open)).is_ok() {
            std::thread::sleep(BETWEEN_LOOKS);
        }
    });
    Plugged::new(arrivals)
}

fn event_nodes() -> impl Iterator<Item = (PathBuf, u64)> {
    let entries = std::fs::read_dir("/dev/input").into_iter().flatten().flatten();
    let events = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"));
    events.map(|entry| (entry.path(), entry.ino()))
}

/// Anything but a gamepad or a part of a Wii Remote is closed again unread.
fn open(path: &Path) -> io::Result<Option<Device>> {
    let mut device = evdev::Device::open(path)?;
    let name = device.name().unwrap_or("Gamepad").to_owned();
    let has_button = |code| device.supported_keys().is_some_and(|keys| keys.contains(evdev::KeyCode(code)));
    let axis = |info: evdev::AbsInfo| Axis { low: info.minimum(), high: info.maximum(), value: info.value() };
    let axes = device.get_absinfo()?.map(|(code, info)| (code.0, axis(info))).collect();
    let Some(pad) = Pad::new(&name, has_button, axes) else { return Ok(None) };
    device.set_nonblocking(true)?;
    // After the kernel has dropped events, evdev makes up those that lead to the present state.
    let drain = move |pad: &mut Pad| loop {
        match device.fetch_events() {
            Ok(events) => events.for_each(|event| pad.event(event.event_type().0, event.code(), event.value())),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
                return Ok(());
            }
            Err(error) => return Err(error),
        }
    };
    Ok(Some(Device { path: path.to_owned(), name, pad, drain: Box::new(drain) }))
}
