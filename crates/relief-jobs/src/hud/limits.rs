//! The settings of a flight, and what each kind of vehicle has where they are left open.

use relief::terrain::{Gradient, Palette, Thinning};
use relief_io::Vehicle;

use crate::{Error, Result};

/// How ground is meshed and coloured, and when alerts are raised. What is `None` follows the vehicle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlightOptions {
    /// Which points and triangles to keep.
    pub thinning: Thinning,
    /// The colours of ground and water. By default ground is all green, which leaves yellow and red to the warnings.
    pub palette: Palette,
    /// Ground below this height is painted as water. Otherwise only that below a boat is.
    pub sea_level: Option<f64>,
    /// What the vehicle is, whatever the source says.
    pub vehicle: Option<Vehicle>,
    /// The seconds to impact at which a caution is raised.
    pub caution: Option<f64>,
    /// The seconds to impact at which a warning is raised.
    pub warning: Option<f64>,
    /// Passing less than this far above the ground counts as an impact.
    pub margin: f64,
    /// Ground is red above the vehicle and down to this far below it.
    pub red: Option<f64>,
    /// From there it is yellow, down to this far below the vehicle.
    pub yellow: Option<f64>,
}

impl Default for FlightOptions {
    fn default() -> Self {
        let greens = Gradient::new(vec![(0.5, [58, 94, 60]), (0.88, [70, 122, 68]), (1.0, [86, 146, 78])]);
        Self {
            thinning: Thinning::default(),
            palette: Palette::default().with_ground(greens.expect("the stops rise")),
            sea_level: None,
            vehicle: None,
            caution: None,
            warning: None,
            margin: 0.0,
            red: None,
            yellow: None,
        }
    }
}

/// What holds for one vehicle, in seconds and in working lengths.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// To impact, for a caution and for a warning.
    pub seconds: [f64; 2],
    /// Below the vehicle, to the ends of red and of yellow.
    pub bands: [f64; 2],
    /// Below this speed only a range ahead raises an alert. So an aircraft may land, and a boat lie at its mooring.
    pub least_speed: f64,
    /// The least and the most that the moving map shows from top to bottom, unless it is told.
    pub map_spans: [f64; 2],
}

impl FlightOptions {
    pub(super) fn check(&self) -> Result<()> {
        let is_sound = |value: &Option<f64>| value.is_none_or(|value| (0.0..1e9).contains(&value));
        if ![self.caution, self.warning, Some(self.margin)].iter().all(is_sound) {
            Err(Error::invalid("`caution`, `warning` and `margin` must each be 0 or more"))
        } else if ![self.red, self.yellow].iter().all(is_sound) {
            Err(Error::invalid("`red` and `yellow` must each be 0 or more"))
        } else {
            Ok(())
        }
    }

    /// `metre` is the working length of a metre.
    pub(super) fn limits(&self, vehicle: Vehicle, metre: f64) -> Limits {
        let in_metres = match vehicle {
            Vehicle::Drone => {
                Limits { seconds: [10.0, 5.0], bands: [3.0, 10.0], least_speed: 2.0, map_spans: [50.0, 1e3] }
            }
            Vehicle::Boat => {
                Limits { seconds: [20.0, 10.0], bands: [1.0, 3.0], least_speed: 0.3, map_spans: [50.0, 1e3] }
            }
            _ => Limits { seconds: [60.0, 30.0], bands: [30.0, 300.0], least_speed: 2.0, map_spans: [50.0, 2e4] },
        };
        let [caution, warning] = in_metres.seconds;
        let [red, yellow] = in_metres.bands.map(|metres| metres * metre);
        Limits {
            seconds: [self.caution.unwrap_or(caution), self.warning.unwrap_or(warning)],
            bands: [self.red.unwrap_or(red), self.yellow.unwrap_or(yellow)],
            least_speed: in_metres.least_speed * metre,
            map_spans: in_metres.map_spans.map(|metres| metres * metre),
        }
    }
}
