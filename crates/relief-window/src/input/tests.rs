//! Event streams as the kernel's drivers write them. Codes are spelled out here, apart from the decoder's tables.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender, TryRecvError};

use super::pad::{Axis, Pad};
use super::plugged::{Device, Nodes, Plugged};
use super::{Action, Bindings, Commands, Controls, bindings};

const KEY: u16 = 1;
const ABS: u16 = 3;
const KEY_UP: u16 = 103;
const KEY_NEXT: u16 = 0x197;
const BTN_A: u16 = 0x130;
const BTN_B: u16 = 0x131;
const BTN_C: u16 = 0x132;
const BTN_Z: u16 = 0x135;
const BTN_START: u16 = 0x13b;
const BTN_MODE: u16 = 0x13c;
const BTN_DPAD_LEFT: u16 = 0x222;
const X: u16 = 0;
const Y: u16 = 1;
const Z: u16 = 2;
const RX: u16 = 3;
const RY: u16 = 4;
const RZ: u16 = 5;
const GAS: u16 = 9;
const HAT0X: u16 = 0x10;
const HAT0Y: u16 = 0x11;

type Event = (u16, u16, i32);

/// The kernel's end of a device. Dropping it unplugs the device.
struct Driver(Sender<Event>);

impl Driver {
    fn report(&self, events: &[Event]) {
        events.iter().chain(&[(0, 0, 0)]).for_each(|&event| self.0.send(event).unwrap());
    }
}

/// Axes are given as their codes, then least, greatest and resting value.
fn device(name: &str, buttons: &[u16], axes: &[(&[u16], [i32; 3])]) -> Option<(Device, Driver)> {
    let axes = axes
        .iter()
        .flat_map(|&(codes, [low, high, value])| codes.iter().map(move |&code| (code, Axis { low, high, value })));
    let pad = Pad::new(name, |code| buttons.contains(&code), axes.collect())?;
    let (sender, events) = mpsc::channel();
    let drain = move |pad: &mut Pad| loop {
        match events.try_recv() {
            Ok((kind, code, value)) => pad.event(kind, code, value),
            Err(TryRecvError::Empty) => return Ok(()),
            Err(TryRecvError::Disconnected) => return Err(io::ErrorKind::NotFound.into()),
        }
    };
    Some((Device { path: name.into(), name: name.into(), pad, drain: Box::new(drain) }, Driver(sender)))
}

struct Desk {
    controls: Controls,
    socket: Sender<Vec<Device>>,
}

impl Desk {
    fn new(bindings: &str) -> Self {
        let (socket, arrivals) = mpsc::channel();
        Self { controls: Controls::with(Bindings::parse(bindings).unwrap(), Plugged::new(arrivals)), socket }
    }

    fn plug(&self, name: &str, buttons: &[u16], axes: &[(&[u16], [i32; 3])]) -> Driver {
        let (device, driver) = device(name, buttons, axes).unwrap();
        self.socket.send(vec![device]).unwrap();
        driver
    }

    fn plug_xbox_pad(&self) -> Driver {
        let axes: [(&[u16], _); 3] =
            [(&[X, Y, RX, RY], [-32768, 32767, 0]), (&[Z, RZ], [0, 255, 0]), (&[HAT0X, HAT0Y], [-1, 1, 0])];
        self.plug("Microsoft X-Box 360 pad", &[BTN_A], &axes)
    }

    fn after(&mut self, driver: &Driver, events: &[Event]) -> Commands {
        driver.report(events);
        self.controls.poll(1.0)
    }
}

fn near(value: f64, expected: f64) -> bool {
    (value - expected).abs() < 0.01
}

#[test]
fn keys_walk_no_faster_on_the_slant_and_a_short_tap_counts_once() {
    let mut controls = Desk::new("").controls;
    for (name, down) in [("W", true), ("D", true), ("Space", true), ("Space", false), ("R", true)] {
        controls.key(name, down);
    }
    let first = controls.poll(0.1);
    assert!(near(first.forward, 0.707) && near(first.left, -0.707) && first.jump && first.restart);
    controls.key("R", true);
    assert_eq!(controls.poll(0.1), Commands { jump: false, restart: false, ..first });
    controls.release_all();
    assert_eq!(controls.poll(0.1), Commands::default());
}

#[test]
fn the_mouse_turns_by_its_travel_and_keys_by_their_time() {
    let mut controls = Desk::new("mouse_speed = 0.5\nturn_speed = 90\ninvert_look = true").controls;
    controls.mouse_moved(30.0, 4.0);
    controls.mouse_moved(10.0, 4.0);
    let moved = controls.poll(0.5);
    assert!(near(moved.turn_left.to_degrees(), -20.0) && near(moved.look_up.to_degrees(), 4.0));
    controls.key("Left", true);
    assert!(near(controls.poll(0.5).turn_left.to_degrees(), 45.0));
}

#[test]
fn a_file_takes_controls_from_their_usual_actions() {
    let bindings = Bindings::parse("[actions]\nforward = 'z'\nfire = ['space', 'ArrowUp']\nrun = []").unwrap();
    assert_eq!((bindings.of(Action::Forward), bindings.of(Action::Fire)), (&["Z"][..], &["Space", "Up"][..]));
    assert_eq!(bindings.of(Action::Jump), ["PadSouth", "NunchukC", "WiiA"]);
    let help = bindings.describe();
    assert!(help.contains(&("back", "S, Down".into())) && help.iter().all(|line| line.0 != "run"));
}

#[test]
fn a_file_may_be_in_utf_16_as_powershell_writes_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.toml");
    let text = "\u{feff}[actions]\r\nforward = 'z'\r\n";
    std::fs::write(&path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    assert_eq!(Bindings::from_file(path).unwrap().of(Action::Forward), ["Z"]);
}

#[test]
fn every_usual_control_can_be_named_and_is_in_the_manual() {
    let manual = include_str!("../../../../docs/input.md");
    let usual = Bindings::default().describe();
    for name in usual.iter().flat_map(|line| line.1.split(", ")).chain(super::pad::controls().collect::<Vec<_>>()) {
        assert_eq!(bindings::control(name), Ok(name));
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    assert_ne!(Bindings::parse(example).unwrap(), Bindings::default());
}

#[test]
fn bad_bindings_are_refused_by_name() {
    for (text, cause) in [
        ("[actions]\njump = 'Spaec'", "\"Spaec\""),
        ("[actions]\nhop = 'Space'", "hop"),
        ("[actions]\njump = 3", "in quotes"),
        ("mouse = 1", "line 1"),
        ("dead_zone = 1", "dead_zone is 1"),
        ("turn_speed = nan", "turn_speed is NaN"),
    ] {
        let error = Bindings::parse(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Bindings::from_file("absent.toml").unwrap_err().to_string().starts_with("absent.toml: cannot read"));
}

#[test]
fn a_gamepad_walks_turns_and_fires() {
    let mut desk = Desk::new("");
    let pad = desk.plug_xbox_pad();
    assert_eq!(desk.after(&pad, &[(ABS, X, 2500), (ABS, Y, -3000), (ABS, RZ, 20)]), Commands::default());
    let half = desk.after(&pad, &[(ABS, X, 0), (ABS, Y, -18842), (ABS, RX, 32767), (ABS, RZ, 255)]);
    assert!(near(half.forward, 0.5) && near(half.turn_left.to_degrees(), -150.0) && half.fire && !half.run);
    let cross = desk.after(&pad, &[(ABS, Y, 0), (ABS, HAT0Y, 1), (KEY, BTN_A, 1), (KEY, BTN_START, 1)]);
    assert!(near(cross.forward, -1.0) && cross.jump && cross.restart);
    let later = desk.after(&pad, &[(ABS, HAT0Y, 0), (KEY, BTN_DPAD_LEFT, 1), (KEY, BTN_START, 2)]);
    assert!(near(later.left, 1.0) && later.jump && !later.restart);
}

#[test]
fn a_plain_hid_pad_has_its_right_stick_on_z() {
    let mut desk = Desk::new("[actions]\nrestart = 'RightTrigger'");
    let pad = desk.plug("Wireless Gamepad", &[BTN_A], &[(&[X, Y, Z, RZ], [0, 255, 128]), (&[GAS], [0, 1023, 0])]);
    assert_eq!(desk.after(&pad, &[]), Commands::default());
    let pushed = desk.after(&pad, &[(ABS, RZ, 0), (ABS, GAS, 900)]);
    assert!(near(pushed.look_up.to_degrees(), 150.0) && pushed.restart);
    assert!(!desk.after(&pad, &[(ABS, GAS, 1000)]).restart);
}

#[test]
fn a_wii_remote_is_three_devices() {
    let mut desk = Desk::new("");
    let sensor: (&[u16], _) = (&[RX, RY, RZ], [-500, 500, 0]);
    let remote = desk.plug("Nintendo Wii Remote", &[BTN_A], &[]);
    let tilt = desk.plug("Nintendo Wii Remote Accelerometer", &[], &[sensor]);
    assert_eq!(desk.after(&tilt, &[(ABS, RX, -8), (ABS, RY, 6), (ABS, RZ, 100)]), Commands::default());
    let buttons = desk.after(&remote, &[(KEY, KEY_UP, 1), (KEY, BTN_B, 1), (KEY, KEY_NEXT, 1)]);
    assert_eq!(buttons, Commands { forward: 1.0, fire: true, restart: true, ..Commands::default() });
    remote.report(&[(KEY, KEY_UP, 0), (KEY, BTN_B, 0), (KEY, KEY_NEXT, 0)]);

    // Rolled 31° to the right, which is half way; shaken; then pointed steeply up and made level there.
    let rolled = desk.after(&tilt, &[(ABS, RX, 51), (ABS, RY, 0), (ABS, RZ, 85)]);
    assert!((rolled.turn_left.to_degrees() + 75.0).abs() < 1.0 && rolled.look_up == 0.0);
    assert_eq!(desk.after(&tilt, &[(ABS, RX, -400)]), rolled);
    assert!(near(desk.after(&tilt, &[(ABS, RX, 0), (ABS, RY, -87), (ABS, RZ, 50)]).look_up.to_degrees(), 150.0));
    assert_eq!(desk.after(&remote, &[(KEY, BTN_MODE, 1)]), Commands::default());

    let nunchuk =
        desk.plug("Nintendo Wii Remote Nunchuk", &[BTN_C, BTN_Z], &[(&[HAT0X, HAT0Y], [-120, 120, 0]), sensor]);
    let pushed = desk.after(&nunchuk, &[(ABS, HAT0Y, 98), (ABS, RX, 200), (KEY, BTN_Z, 1), (KEY, BTN_C, 1)]);
    assert_eq!(pushed, Commands { forward: 1.0, run: true, jump: true, ..Commands::default() });
}

#[test]
fn unplugging_lets_go_and_plugging_in_again_works() {
    let mut desk = Desk::new("");
    for _ in 0..2 {
        let pad = desk.plug_xbox_pad();
        assert!(near(desk.after(&pad, &[(ABS, Y, -32768)]).forward, 1.0));
        assert_eq!(desk.controls.devices(), ["Microsoft X-Box 360 pad"]);
        drop(pad);
        assert_eq!((desk.controls.poll(1.0), desk.controls.devices().len()), (Commands::default(), 0));
    }
}

#[test]
fn keyboards_and_other_sensors_are_left_alone() {
    assert!(device("AT Translated Set 2 keyboard", &[KEY_UP], &[]).is_none());
    assert!(device("Wireless Controller Motion Sensors", &[], &[(&[X, Y, Z], [-9, 9, 0])]).is_none());
    assert!(device("Nintendo Wii Remote IR", &[], &[(&[HAT0X, HAT0Y], [0, 1023, 1023])]).is_none());
    assert!(device("Nintendo Wii Remote Pro Controller", &[BTN_A], &[]).is_some());
}

#[test]
fn a_node_is_opened_once_it_may_be_and_again_when_its_name_is_reused() {
    let mut nodes = Nodes::default();
    let allowed = Cell::new(false);
    let open = |_: &Path| match allowed.get() {
        true => Ok(device("Pad", &[BTN_A], &[]).map(|(device, _)| device)),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    };
    let mut look = |identity: u64| nodes.arrivals([(PathBuf::from("event7"), identity)], open).len();
    assert_eq!(look(1), 0);
    allowed.set(true);
    assert_eq!([look(1), look(1), look(2)], [1, 0, 1]);
}

#[test]
fn a_pad_with_its_stick_on_z_and_its_triggers_on_rx_is_still_at_rest_also_before_its_first_report() {
    for middle in [128, 0] {
        let mut desk = Desk::new("");
        let axes: [(&[u16], _); 3] = [(&[X, Y], [0, 255, 128]), (&[Z, RZ], [0, 255, middle]), (&[RX, RY], [0, 255, 0])];
        let pad = desk.plug("Wireless Controller", &[BTN_A], &axes);
        assert_eq!(desk.after(&pad, &[]), Commands::default());
        assert_eq!(desk.after(&pad, &[(ABS, Z, 128), (ABS, RZ, 127)]), Commands::default());
        let held = desk.after(&pad, &[(ABS, Z, 0), (ABS, RY, 255)]);
        assert!(near(held.turn_left.to_degrees(), 150.0) && held.look_up.abs() < 0.02 && held.fire && !held.run);
    }
}
