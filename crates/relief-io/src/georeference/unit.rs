use std::fmt;

use super::crs::is_same_length;

/// The unit of x and y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// `m`
    Metre,
    /// `ft`: 0.3048 m.
    Foot,
    /// `us-ft`: 1200/3937 m.
    UsFoot,
    /// `deg` of longitude and latitude.
    Degree,
}

impl Unit {
    pub(super) const ALL: [Self; 4] = [Self::Metre, Self::Foot, Self::UsFoot, Self::Degree];

    /// The short name that results and files use.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Metre => "m",
            Self::Foot => "ft",
            Self::UsFoot => "us-ft",
            Self::Degree => "deg",
        }
    }

    /// Its length in metres, which a degree does not have.
    pub fn metres(self) -> Option<f64> {
        match self {
            Self::Metre => Some(1.0),
            Self::Foot => Some(0.3048),
            Self::UsFoot => Some(1200.0 / 3937.0),
            Self::Degree => None,
        }
    }

    pub(crate) fn of_length(metres: f64) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.metres().is_some_and(|own| is_same_length(metres, own)))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.symbol())
    }
}
