//! Which controls do what, and the file that changes it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use eframe::egui::Key;
use serde::Deserialize;

use super::pad;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Forward,
    Back,
    Left,
    Right,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    Run,
    Jump,
    Fire,
    SwitchView,
    Restart,
    Level,
}

/// Each action, its name for people and its usual controls.
const USUAL: [(Action, &str, &[&str]); 14] = [
    (Action::Forward, "forward", &["W", "Up", "LeftStickUp", "PadUp", "NunchukUp", "WiiUp"]),
    (Action::Back, "back", &["S", "Down", "LeftStickDown", "PadDown", "NunchukDown", "WiiDown"]),
    (Action::Left, "left", &["A", "LeftStickLeft", "PadLeft", "NunchukLeft", "WiiLeft"]),
    (Action::Right, "right", &["D", "LeftStickRight", "PadRight", "NunchukRight", "WiiRight"]),
    (Action::TurnLeft, "turn left", &["Left", "RightStickLeft", "TiltLeft"]),
    (Action::TurnRight, "turn right", &["Right", "RightStickRight", "TiltRight"]),
    (Action::LookUp, "look up", &["PageUp", "RightStickUp", "TiltUp"]),
    (Action::LookDown, "look down", &["PageDown", "RightStickDown", "TiltDown"]),
    (Action::Run, "run", &["Shift", "LeftTrigger", "LeftStickPress", "NunchukZ", "Wii1"]),
    (Action::Jump, "jump", &["Space", "PadSouth", "NunchukC", "WiiA"]),
    (Action::Fire, "fire", &["MouseLeft", "F", "RightTrigger", "RightShoulder", "WiiB"]),
    (Action::SwitchView, "switch view", &["V", "PadSelect", "WiiMinus"]),
    (Action::Restart, "restart", &["R", "PadStart", "WiiPlus"]),
    (Action::Level, "level the remote", &["WiiHome"]),
];

/// The controls of the keyboard and mouse that egui does not count as keys.
const OTHER_KEYS: [&str; 5] = ["Shift", "Ctrl", "MouseLeft", "MouseRight", "MouseMiddle"];
const LONGEST_FILE: u64 = 1 << 16;

/// The controls of each action, and how fast they turn the view.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bindings {
    controls: BTreeMap<Action, Vec<&'static str>>,
    /// Degrees for each pixel.
    pub(super) mouse_speed: f64,
    /// Degrees a second, for a key or a stick at its end.
    pub(super) turn_speed: f64,
    /// The share of a stick's travel that does nothing. Too small and a worn stick drifts.
    pub(super) dead_zone: f64,
    pub(super) invert_look: bool,
}

/// Why a file of bindings was refused.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub(crate) struct BindingsError {
    path: PathBuf,
    cause: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    mouse_speed: Option<f64>,
    turn_speed: Option<f64>,
    dead_zone: Option<f64>,
    invert_look: Option<bool>,
    #[serde(default)]
    actions: BTreeMap<Action, Names>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a control's name in quotes, or a list of them")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Default for Bindings {
    fn default() -> Self {
        let controls = USUAL.iter().map(|&(action, _, names)| (action, names.to_vec())).collect();
        Self { controls, mouse_speed: 0.15, turn_speed: 150.0, dead_zone: 0.15, invert_look: false }
    }
}

impl Bindings {
    /// The usual bindings, changed by a TOML file. The controls that it gives to an action replace that action's usual
    /// ones, and lose their own usual action.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, BindingsError> {
        let refuse = |cause: String| BindingsError { path: path.as_ref().to_owned(), cause };
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(LONGEST_FILE + 1).read_to_end(&mut bytes));
        if read.map_err(|error| refuse(format!("cannot read the bindings: {error}")))? as u64 > LONGEST_FILE {
            return Err(refuse("it is longer than 64 KiB, which no file of bindings is".into()));
        }
        Self::parse(&relief_io::decode_text(&bytes)).map_err(refuse)
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let written: Written =
            toml::from_str(text).map_err(|error| relief_io::foreign_message(error).trim_end().to_owned())?;
        let within = |name: &str, value: Option<f64>, usual: f64, most: f64| match value.unwrap_or(usual) {
            value if (0.0..=most).contains(&value) => Ok(value),
            value => Err(format!("{name} is {value}, and must be from 0 to {most}")),
        };
        let mut chosen = BTreeMap::new();
        for (action, names) in written.actions {
            let controls: Result<Vec<_>, _> = match names {
                Names::One(name) => control(&name).map(|control| vec![control]),
                Names::Many(names) => names.iter().map(|name| control(name)).collect(),
            };
            chosen.insert(action, controls?);
        }
        let Self { mut controls, mouse_speed, turn_speed, dead_zone, invert_look } = Self::default();
        for usual in controls.values_mut() {
            usual.retain(|name| !chosen.values().any(|taken| taken.contains(name)));
        }
        controls.append(&mut chosen);
        Ok(Self {
            controls,
            mouse_speed: within("mouse_speed", written.mouse_speed, mouse_speed, 10.0)?,
            turn_speed: within("turn_speed", written.turn_speed, turn_speed, 3600.0)?,
            dead_zone: within("dead_zone", written.dead_zone, dead_zone, 0.9)?,
            invert_look: written.invert_look.unwrap_or(invert_look),
        })
    }

    /// Each action that has keys or mouse buttons, and their names, for a help panel.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let keys = |action| {
            let keys = self.of(action).iter().filter(|&name| !pad::controls().any(|control| control == *name));
            keys.copied().collect::<Vec<_>>().join(", ")
        };
        USUAL.iter().map(|&(action, label, _)| (label, keys(action))).filter(|(_, keys)| !keys.is_empty()).collect()
    }

    pub(super) fn of(&self, action: Action) -> &[&'static str] {
        &self.controls[&action]
    }
}

/// The control of this name, in any case of letters.
pub(super) fn control(name: &str) -> Result<&'static str, String> {
    let mut all = Key::ALL.iter().map(|key| key.name()).chain(OTHER_KEYS).chain(pad::controls());
    all.find(|known| known.eq_ignore_ascii_case(name)).or_else(|| Key::from_name(name).map(Key::name)).ok_or_else(
        || {
            let others: Vec<_> = OTHER_KEYS.into_iter().chain(pad::controls()).collect();
            format!(
                "no control is called {name:?}; name a key, such as W, 1, F5, Space or Up, or one of {}",
                others.join(", ")
            )
        },
    )
}
