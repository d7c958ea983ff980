//! The keys of a scene file, their defaults and their ranges.

use relief::geom::{Rotation, Vec3};
use serde::Deserialize;
use toml::Spanned;

/// The newest format. Raise it when a file written for it would be misread, not merely refused, by an older program.
pub(super) const VERSION: i64 = 1;

/// Read first and leniently, so that a newer file is refused for its version and not for its new keys.
#[derive(Deserialize)]
pub(super) struct Header {
    pub version: Option<Spanned<i64>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub name: Option<String>,
    pub terrain: Option<Terrain>,
    pub building: Vec<Building>,
    pub outdoors: Outdoors,
    pub model: Vec<Model>,
    pub mover: Vec<Spanned<Mover>>,
    pub emitter: Vec<Emitter>,
    pub spawn: Vec<Spawn>,
    pub creature: Vec<Creature>,
    pub player: Option<Spanned<Player>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Terrain {
    pub file: Spanned<String>,
    pub pixel_size: Option<Positive>,
    pub heights: Option<List<2>>,
    #[serde(default)]
    pub terrain_rgb: bool,
    pub origin: Option<List<2>>,
    pub up: Option<Up>,
    pub color: Option<Color>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Building {
    #[serde(default)]
    pub name: String,
    pub position: Option<Position>,
    #[serde(default)]
    pub turn: Turn,
    pub color: Option<Color>,
    #[serde(default)]
    pub area: Vec<Spanned<Area>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Area {
    pub name: String,
    pub min: Option<List<3>>,
    pub max: Option<List<3>>,
    pub color: Option<Color>,
    pub boxes: Vec<Spanned<Block>>,
    pub spheres: Vec<Spanned<Ball>>,
    pub models: Vec<Model>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Outdoors {
    pub color: Option<Color>,
    pub boxes: Vec<Spanned<Block>>,
    pub spheres: Vec<Spanned<Ball>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Block {
    pub min: List<3>,
    pub max: List<3>,
    #[serde(default)]
    pub turn: Turn,
    pub color: Option<Color>,
    pub solid: Option<bool>,
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ball {
    pub center: List<3>,
    pub radius: Positive,
    pub color: Option<Color>,
    pub solid: Option<bool>,
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    pub file: Spanned<String>,
    pub up: Option<Up>,
    pub position: Option<Position>,
    #[serde(default)]
    pub turn: Turn,
    #[serde(default)]
    pub scale: Scale,
    pub color: Option<Color>,
    pub solid: Option<bool>,
    pub sway: Option<Sway>,
    pub spin: Option<List<3>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Mover {
    #[serde(default)]
    pub boxes: Vec<Spanned<Block>>,
    #[serde(default)]
    pub spheres: Vec<Spanned<Ball>>,
    pub file: Option<Spanned<String>>,
    pub up: Option<Up>,
    #[serde(default)]
    pub scale: Scale,
    pub color: Option<Color>,
    pub path: Spanned<Vec<Spanned<Keyframe>>>,
    #[serde(default)]
    pub repeat: Repeat,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keyframe {
    pub t: Amount,
    pub position: Position,
    #[serde(default)]
    pub turn: Number,
}

/// What a mover does at the end of its path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Repeat {
    #[default]
    Stop,
    Loop,
    Bounce,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sway {
    pub amplitude: Option<Amount>,
    pub period: Option<Positive>,
    pub heading: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Emitter {
    pub position: Position,
    pub velocity: Option<List<3>>,
    pub spread: Option<Amount>,
    pub acceleration: Option<List<3>>,
    pub gravity: Option<Number>,
    pub drag: Option<Amount>,
    pub attraction: Option<Number>,
    pub bounce: Option<Amount>,
    pub lifetime: Option<Positive>,
    pub rate: Option<Amount>,
    pub burst: Option<u32>,
    pub every: Option<Positive>,
    pub color: Option<Color>,
    pub size: Option<Positive>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawn {
    pub position: Position,
    #[serde(default)]
    pub heading: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Creature {
    pub position: Position,
    pub file: Option<Spanned<String>>,
    pub up: Option<Up>,
    #[serde(default)]
    pub turn: Turn,
    #[serde(default)]
    pub scale: Scale,
    pub color: Option<Color>,
    pub radius: Option<Positive>,
    pub height: Option<Positive>,
    pub speed: Option<Amount>,
    #[serde(default)]
    pub waypoints: Vec<Position>,
    pub attraction: Option<Number>,
    pub drag: Option<Amount>,
    pub sight: Option<Amount>,
    pub points: Option<i16>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Player {
    pub file: Option<Spanned<String>>,
    pub up: Option<Up>,
    pub turn: Turn,
    pub scale: Scale,
    pub color: Option<Color>,
    pub radius: Option<Positive>,
    pub height: Option<Positive>,
    pub step: Option<Amount>,
    pub slope: Option<Amount>,
    pub jump: Option<Amount>,
    pub gravity: Option<Positive>,
    pub speed: Option<Positive>,
    pub shoots: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Up {
    Y,
    Z,
}

/// Declares a number that a file may give only within a range.
macro_rules! bounded {
    ($name:ident, $range:expr, $rule:literal) => {
        #[derive(Clone, Copy, Default, Deserialize)]
        #[serde(try_from = "f64")]
        pub(super) struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = String;
            fn try_from(value: f64) -> Result<Self, String> {
                if $range.contains(&value) { Ok(Self(value)) } else { Err(format!("give {}, not {value:?}", $rule)) }
            }
        }

        impl From<$name> for f64 {
            fn from(number: $name) -> f64 {
                number.0
            }
        }
    };
}
bounded!(Number, -1e9..=1e9, "a number within a billion of zero");
bounded!(Amount, 0.0..=1e9, "a number from zero to a billion");
bounded!(Positive, 1e-9..=1e9, "a number above zero and up to a billion");

/// The number that was given, or else `default`.
pub(super) fn or(given: Option<impl Into<f64>>, default: f64) -> f64 {
    given.map_or(default, Into::into)
}

/// Exactly `N` numbers. A plain array would let further ones pass unread.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<Number>")]
pub(super) struct List<const N: usize>(pub [f64; N]);

impl<const N: usize> TryFrom<Vec<Number>> for List<N> {
    type Error = String;
    fn try_from(numbers: Vec<Number>) -> Result<Self, String> {
        let numbers =
            <[Number; N]>::try_from(numbers).map_err(|given| format!("give {N} numbers, not {}", given.len()));
        Ok(Self(numbers?.map(f64::from)))
    }
}

impl From<List<3>> for Vec3 {
    fn from(list: List<3>) -> Self {
        list.0.into()
    }
}

/// `[x, y, z]`, or `[x, y]` for a place on the terrain.
pub(super) type Position = Spanned<Vec<Number>>;

/// Degrees about z, or about x, then y, then z.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "give the degrees about z, or those about [x, y, z]")]
pub(super) enum Turn {
    Level(Number),
    Any(List<3>),
}

impl Default for Turn {
    fn default() -> Self {
        Self::Level(Number(0.0))
    }
}

impl From<Turn> for Rotation {
    fn from(turn: Turn) -> Self {
        match turn {
            Turn::Level(Number(degrees)) => Self::about(Vec3::Z, degrees),
            Turn::Any(List([x, y, z])) => Self::from_angles(x, y, z),
        }
    }
}

/// The factors along x, y and z.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Factors")]
pub(super) struct Scale(Vec3);

#[derive(Deserialize)]
#[serde(untagged, expecting = "give one factor, or three for [x, y, z]")]
enum Factors {
    Even(f64),
    Each(Vec<f64>),
}

impl TryFrom<Factors> for Scale {
    type Error = String;
    fn try_from(factors: Factors) -> Result<Self, String> {
        let each = match factors {
            Factors::Even(factor) => [factor; 3],
            Factors::Each(given) => {
                given.try_into().map_err(|given: Vec<_>| format!("give one factor or three, not {}", given.len()))?
            }
        };
        if let Some(factor) = each.iter().find(|&&factor| factor < 0.0) {
            return Err(format!("the negative factor {factor} would mirror the model; mirror it in its file instead"));
        }
        each.into_iter().try_for_each(|factor| Positive::try_from(factor).map(drop))?;
        Ok(Self(each.into()))
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self(Vec3::splat(1.0))
    }
}

impl From<Scale> for Vec3 {
    fn from(scale: Scale) -> Self {
        scale.0
    }
}

/// `"#rrggbb"`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Color(pub [u8; 3]);

impl TryFrom<String> for Color {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let digits =
            text.strip_prefix('#').filter(|d| d.len() == 6 && d.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = value.ok_or(format!("{text:?} is no colour; write it like \"#b5651d\""))?.to_be_bytes();
        Ok(Self(rgb))
    }
}
