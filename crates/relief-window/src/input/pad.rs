//! What the kernel's input events mean on a gamepad and on the parts of a Wii Remote.
//!
//! The codes are those of `linux/input-event-codes.h`. Gamepads follow the Linux Gamepad Specification. The driver
//! `hid-wiimote` does not: it makes one device of the buttons, one of the accelerometer and one of a Nunchuk, whose
//! stick counts upward, and only their names tell them apart.

use std::collections::{BTreeMap, BTreeSet};

const EV_KEY: u16 = 0x01;
const EV_ABS: u16 = 0x03;
const BTN_GAMEPAD: u16 = 0x130;
const ABS_X: u16 = 0x00;
const ABS_Z: u16 = 0x02;
const ABS_RX: u16 = 0x03;
const ABS_RY: u16 = 0x04;
const ABS_RZ: u16 = 0x05;
const ABS_GAS: u16 = 0x09;
const ABS_BRAKE: u16 = 0x0a;
const ABS_HAT0X: u16 = 0x10;
const ABS_HAT2X: u16 = 0x14;
const ABS_HAT2Y: u16 = 0x15;

/// A control stronger than this counts as a pressed button.
pub(super) const PRESSED: f64 = 0.5;
/// An axis within this share of its travel from its middle, or from its low end, is at rest there.
const AT_REST: f64 = 0.2;
/// The tilt in degrees that counts as a stick at its end, and the part of it that does nothing: no hand is level.
const FULL_TILT: f64 = 50.0;
const IDLE_TILT: f64 = 12.0;
/// The accelerometer reads about 100 at rest. Far from that it is being shaken, and tells nothing of its tilt.
const GRAVITY: std::ops::Range<f64> = 45.0..170.0;

const PAD_BUTTONS: &[(u16, &str)] = &[
    (0x130, "PadSouth"),
    (0x131, "PadEast"),
    (0x133, "PadNorth"),
    (0x134, "PadWest"),
    (0x136, "LeftShoulder"),
    (0x137, "RightShoulder"),
    (0x138, "LeftTrigger"),
    (0x139, "RightTrigger"),
    (0x13a, "PadSelect"),
    (0x13b, "PadStart"),
    (0x13c, "PadMode"),
    (0x13d, "LeftStickPress"),
    (0x13e, "RightStickPress"),
    (0x220, "PadUp"),
    (0x221, "PadDown"),
    (0x222, "PadLeft"),
    (0x223, "PadRight"),
];
const REMOTE_BUTTONS: &[(u16, &str)] = &[
    (103, "WiiUp"),
    (108, "WiiDown"),
    (105, "WiiLeft"),
    (106, "WiiRight"),
    (0x130, "WiiA"),
    (0x131, "WiiB"),
    (0x101, "Wii1"),
    (0x102, "Wii2"),
    (0x197, "WiiPlus"),
    (0x19c, "WiiMinus"),
    (0x13c, "WiiHome"),
];
const NUNCHUK_BUTTONS: &[(u16, &str)] = &[(0x132, "NunchukC"), (0x135, "NunchukZ")];

/// The controls at the low and high end of a stick's first axis, then of its second.
type Ends = [&'static str; 4];
const LEFT_STICK: Ends = ["LeftStickLeft", "LeftStickRight", "LeftStickUp", "LeftStickDown"];
const RIGHT_STICK: Ends = ["RightStickLeft", "RightStickRight", "RightStickUp", "RightStickDown"];
const CROSS: Ends = ["PadLeft", "PadRight", "PadUp", "PadDown"];
const NUNCHUK: Ends = ["NunchukLeft", "NunchukRight", "NunchukDown", "NunchukUp"];
const TILT: Ends = ["TiltLeft", "TiltRight", "TiltUp", "TiltDown"];

/// The names of all controls on these devices.
pub(super) fn controls() -> impl Iterator<Item = &'static str> {
    let buttons = [PAD_BUTTONS, REMOTE_BUTTONS, NUNCHUK_BUTTONS].into_iter().flatten().map(|&(_, name)| name);
    buttons.chain([LEFT_STICK, RIGHT_STICK, NUNCHUK, TILT].into_iter().flatten())
}

/// An axis, as its driver declares it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub low: i32,
    pub high: i32,
    pub value: i32,
}

/// One device's state.
#[derive(Clone, Debug, Default)]
pub(super) struct Pad {
    buttons: &'static [(u16, &'static str)],
    sticks: Vec<([u16; 2], Ends)>,
    triggers: Vec<(u16, &'static str)>,
    axes: BTreeMap<u16, Axis>,
    /// Whether it has yet to show which of its axes are the right stick.
    is_unsure: bool,
    tilt: Option<Tilt>,
    held: BTreeSet<&'static str>,
    /// The buttons that went down in this frame.
    pressed: BTreeSet<&'static str>,
    /// The controls that were pressed when the last frame ended.
    before: BTreeSet<&'static str>,
}

/// Degrees of roll to the right and of pitch downward.
#[derive(Clone, Copy, Debug, Default)]
struct Tilt {
    now: [f64; 2],
    level: [f64; 2],
}

impl Pad {
    /// The state of a device with this name, these buttons and these axes; `None` if it is nothing to play with.
    pub fn new(name: &str, has_button: impl Fn(u16) -> bool, axes: BTreeMap<u16, Axis>) -> Option<Self> {
        let mut pad = Self { axes, ..Self::default() };
        match name.strip_prefix("Nintendo Wii Remote") {
            Some("") => pad.buttons = REMOTE_BUTTONS,
            Some(" Accelerometer") => pad.tilt = Some(Tilt::default()),
            Some(" Nunchuk") => {
                pad.buttons = NUNCHUK_BUTTONS;
                pad.sticks = vec![([ABS_HAT0X, ABS_HAT0X + 1], NUNCHUK)];
                // It declares 120 each way, and its gate stops the stick well before that.
                pad.axes.values_mut().for_each(|axis| (axis.low, axis.high) = (-90, 90));
            }
            None | Some(" Pro Controller") if has_button(BTN_GAMEPAD) => {
                pad.buttons = PAD_BUTTONS;
                pad.is_unsure = true;
                pad.lay_out();
            }
            _ => return None,
        }
        Some(pad)
    }

    /// Gives a gamepad its sticks and triggers.
    ///
    /// Pads with a driver of their own have the right stick on RX and RY and the triggers on Z and RZ, and plain HID pads
    /// the other way round. Only the axes' rest tells which: a stick's is its middle, and a trigger's its low end. Until
    /// the first report all may read as 0.
    fn lay_out(&mut self) {
        let pairs = [[ABS_RX, ABS_RY], [ABS_Z, ABS_RZ]];
        let rests_at = |pair: [u16; 2], rest: f64| {
            pair.into_iter().all(|code| self.share(code).is_some_and(|share| (share - rest).abs() < AT_REST))
        };
        let is_missing = pairs.map(|pair| !self.axes.contains_key(&pair[0]));
        let is_low = pairs.map(|pair| rests_at(pair, 0.0));
        let is_stick = |own: usize| is_missing[1 - own] || (is_low[1 - own] && rests_at(pairs[own], 0.5));
        let known = (0..2).find(|&own| !is_missing[own] && is_stick(own));
        let guess = (0..2).find(|&own| !is_low[own] && (own == 0 || is_low[0]));
        self.is_unsure = known.is_none();
        self.sticks = vec![([ABS_X, ABS_X + 1], LEFT_STICK), ([ABS_HAT0X, ABS_HAT0X + 1], CROSS)];
        self.sticks.extend(known.or(guess).map(|own| (pairs[own], RIGHT_STICK)));
        let triggers =
            [[ABS_HAT2Y, ABS_HAT2X], [ABS_BRAKE, ABS_GAS]].into_iter().chain(known.map(|own| pairs[1 - own]));
        self.triggers = triggers.flat_map(|codes| codes.into_iter().zip(["LeftTrigger", "RightTrigger"])).collect();
    }

    /// How far along its travel an axis is, from zero to one.
    fn share(&self, code: u16) -> Option<f64> {
        let Axis { low, high, value } = *self.axes.get(&code).filter(|axis| axis.high > axis.low)?;
        Some((f64::from(value) - f64::from(low)) / (f64::from(high) - f64::from(low)))
    }

    /// Takes an event's type, code and value.
    pub fn event(&mut self, kind: u16, code: u16, value: i32) {
        match (kind, self.buttons.iter().find(|button| button.0 == code), self.axes.get_mut(&code)) {
            (EV_KEY, Some(&(_, name)), _) if value == 0 => _ = self.held.remove(name),
            (EV_KEY, Some(&(_, name)), _) if !self.held.contains(name) => {
                self.held.insert(name);
                self.pressed.insert(name);
            }
            (EV_ABS, _, Some(axis)) => axis.value = value,
            (0, ..) if self.is_unsure => self.lay_out(),
            (0, ..) => self.weigh(),
            _ => {}
        }
    }

    /// Finds the tilt at the end of a report. The axes point left, toward the player and out of the buttons.
    fn weigh(&mut self) {
        let [x, y, z]: [f64; 3] =
            [ABS_RX, ABS_RY, ABS_RZ].map(|code| self.axes.get(&code).map_or(0.0, |axis| axis.value.into()));
        if let Some(tilt) = self.tilt.as_mut().filter(|_| GRAVITY.contains(&x.hypot(y).hypot(z))) {
            tilt.now = [x.atan2(y.hypot(z)), y.atan2(x.hypot(z))].map(f64::to_degrees);
        }
    }

    /// Takes the present tilt as none.
    pub fn level(&mut self) {
        self.tilt.iter_mut().for_each(|tilt| tilt.level = tilt.now);
    }

    /// How far a control is pushed, from zero to one.
    pub fn strength(&self, name: &str, dead_zone: f64) -> f64 {
        if self.held.contains(name) || self.pressed.contains(name) {
            return 1.0;
        }
        let share = |code: u16| self.share(code);
        let beyond = |amount: f64, idle: f64| ((amount - idle) / (1.0 - idle)).clamp(0.0, 1.0);
        let toward = |place: [f64; 2], end: usize| if end % 2 == 1 { place[end / 2] } else { -place[end / 2] };
        let end_of = |ends: &Ends| ends.iter().position(|&end| end == name);
        // A stick's dead zone is round, so that its direction is kept.
        let sticks = self.sticks.iter().filter_map(|(codes, ends)| {
            let end = end_of(ends)?;
            let place = codes.map(|code| share(code).map_or(0.0, |share| 2.0 * share - 1.0));
            let length = place[0].hypot(place[1]).max(f64::MIN_POSITIVE);
            Some(toward(place, end) / length * beyond(length, dead_zone))
        });
        let triggers = self.triggers.iter().filter(|trigger| trigger.1 == name);
        let triggers = triggers.filter_map(|&(code, _)| Some(beyond(share(code)?, dead_zone)));
        let tilt = self.tilt.zip(end_of(&TILT)).map(|(Tilt { now, level }, end)| {
            beyond(toward([now[0] - level[0], now[1] - level[1]], end) / FULL_TILT, IDLE_TILT / FULL_TILT)
        });
        sticks.chain(triggers).chain(tilt).fold(0.0, f64::max)
    }

    /// Whether a control became pressed in this frame.
    pub fn began(&self, name: &str) -> bool {
        self.pressed.contains(name) || (self.strength(name, 0.0) > PRESSED && !self.before.contains(name))
    }

    /// Ends a frame.
    pub fn next_frame(&mut self) {
        self.pressed.clear();
        self.before = controls().filter(|name| self.strength(name, 0.0) > PRESSED).collect();
    }
}
