//! Turns the keyboard, the mouse, gamepads and Wii Remotes into what the player wants to do.
//!
//! Every key, button and direction of a stick is a named control with a strength from zero to one, and
//! [`Bindings`] give each action its controls.

mod bindings;
#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod pad;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod plugged;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use bindings::Action;
pub(crate) use bindings::Bindings;
use plugged::Plugged;

/// What the player wants during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub(crate) struct Commands {
    /// The share of full speed ahead, from −1 to 1. With `left` it makes a vector no longer than one.
    pub forward: f64,
    /// The share of full speed to the left.
    pub left: f64,
    /// Radians to turn to the left.
    pub turn_left: f64,
    /// Radians to raise the view.
    pub look_up: f64,
    /// True while held.
    pub run: bool,
    /// True while held.
    pub jump: bool,
    /// True while held.
    pub fire: bool,
    /// True once for each press.
    pub switch_view: bool,
    /// True once for each press.
    pub restart: bool,
}

/// The state of all input devices. A press that is over within a frame counts for that frame.
pub(crate) struct Controls {
    bindings: Bindings,
    held: BTreeSet<String>,
    /// The keys that went down since the last poll.
    pressed: BTreeSet<String>,
    mouse: [f64; 2],
    plugged: Plugged,
}

impl Controls {
    /// Starts to watch for devices, until it is dropped.
    pub fn new(bindings: Bindings) -> Self {
        #[cfg(target_os = "linux")]
        let plugged = linux::watch();
        #[cfg(not(target_os = "linux"))]
        let plugged = Plugged::default();
        Self::with(bindings, plugged)
    }

    fn with(bindings: Bindings, plugged: Plugged) -> Self {
        Self { bindings, held: BTreeSet::new(), pressed: BTreeSet::new(), mouse: [0.0; 2], plugged }
    }

    /// The bindings in use.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// A key or mouse button is down or up, by its name in the bindings. Repeats change nothing.
    pub fn key(&mut self, name: &str, down: bool) {
        if !down {
            self.held.remove(name);
        } else if self.held.insert(name.to_owned()) {
            self.pressed.insert(name.to_owned());
        }
    }

    /// The mouse moved this many pixels to the right and down.
    pub fn mouse_moved(&mut self, dx: f64, dy: f64) {
        self.mouse = [self.mouse[0] + dx, self.mouse[1] + dy];
    }

    /// Lets go of all keys, as when the window loses the focus and will not hear of their release.
    pub fn release_all(&mut self) {
        self.held.clear();
        self.pressed.clear();
        self.mouse = [0.0; 2];
    }

    /// The names of the gamepads and the parts of Wii Remotes that are connected.
    pub fn devices(&self) -> Vec<String> {
        self.plugged.names().map(str::to_owned).collect()
    }

    /// Reads the devices, and tells what was asked for in the `dt` seconds since the last call.
    pub fn poll(&mut self, dt: f64) -> Commands {
        self.plugged.read();
        if self.began(Action::Level) {
            self.plugged.pads_mut().for_each(pad::Pad::level);
        }
        let between = |more, less| self.strength(more) - self.strength(less);
        let forward = between(Action::Forward, Action::Back);
        let left = between(Action::Left, Action::Right);
        let length = forward.hypot(left).max(1.0);
        let angle = |share: f64, pixels: f64| {
            (share * self.bindings.turn_speed * dt - pixels * self.bindings.mouse_speed).to_radians()
        };
        let look_up = angle(between(Action::LookUp, Action::LookDown), self.mouse[1]);
        let commands = Commands {
            forward: forward / length,
            left: left / length,
            turn_left: angle(between(Action::TurnLeft, Action::TurnRight), self.mouse[0]),
            look_up: if self.bindings.invert_look { -look_up } else { look_up },
            run: self.strength(Action::Run) > pad::PRESSED,
            jump: self.strength(Action::Jump) > pad::PRESSED,
            fire: self.strength(Action::Fire) > pad::PRESSED,
            switch_view: self.began(Action::SwitchView),
            restart: self.began(Action::Restart),
        };
        self.pressed.clear();
        self.mouse = [0.0; 2];
        self.plugged.pads_mut().for_each(pad::Pad::next_frame);
        commands
    }

    /// That of the action's strongest control.
    fn strength(&self, action: Action) -> f64 {
        let of_control = |&name: &&str| {
            let key = f64::from(self.held.contains(name) || self.pressed.contains(name));
            self.plugged.pads().map(|pad| pad.strength(name, self.bindings.dead_zone)).fold(key, f64::max)
        };
        self.bindings.of(action).iter().map(of_control).fold(0.0, f64::max)
    }

    fn began(&self, action: Action) -> bool {
        let began = |&name: &&str| self.pressed.contains(name) || self.plugged.pads().any(|pad| pad.began(name));
        self.bindings.of(action).iter().any(began)
    }
}
