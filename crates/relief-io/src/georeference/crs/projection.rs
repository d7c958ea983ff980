//! A map projection with its parameters, in one form for all the ways to write it.

use super::method::Parameter::{
    self, Azimuth, Easting, Latitude, Longitude, Northing, Parallel1, Parallel2, Scale, Skew,
};
use super::method::{self, Method};
use super::wkt::{Node, node, simplified};

/// Parameters that differ by less move a point by less than a centimetre or two.
const SAME_ANGLE: f64 = 1e-7;
const SAME_SCALE: f64 = 2e-9;
const SAME_LENGTH: f64 = 0.01;

/// In degrees and metres, by [`Parameter`].
pub(super) type Given = [Option<f64>; Parameter::ALL.len()];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Projection {
    pub(super) method: &'static Method,
    values: [f64; Parameter::ALL.len()],
}

impl Projection {
    /// `None` if a parameter that the method lacks would have an effect.
    pub(super) fn new(method: &'static Method, mut given: Given) -> Option<Self> {
        let [latitude, first, second] = [Latitude, Parallel1, Parallel2].map(|parameter| given[parameter as usize]);
        let mut set = |parameter: Parameter, value| given[parameter as usize] = value;
        // ESRI and GeoTIFF have one name for several methods, and let the parameters tell.
        let name = match method.name {
            method::MERCATOR_1SP | method::MERCATOR_2SP if first.is_some_and(|first| first != 0.0) => {
                method::MERCATOR_2SP
            }
            method::MERCATOR_2SP => method::MERCATOR_1SP,
            method::LAMBERT_1SP | method::LAMBERT_2SP
                if [first, second].iter().all(|own| own.is_none() || *own == latitude) =>
            {
                set(Parallel1, None);
                set(Parallel2, None);
                method::LAMBERT_1SP
            }
            method::LAMBERT_2SP => {
                set(Parallel2, second.or(first));
                method.name
            }
            method::STEREOGRAPHIC if latitude.is_some_and(|latitude| latitude.abs() == 90.0) => {
                method::POLAR_STEREOGRAPHIC
            }
            method::POLAR_STEREOGRAPHIC => {
                set(Latitude, first.or(latitude));
                set(Parallel1, None);
                method.name
            }
            other => other,
        };
        let method = Method::named(name)?;
        let takes = |parameter| method.slots.iter().any(|slot| slot.0 == parameter);
        if takes(Skew) {
            given[Skew as usize] = given[Skew as usize].or(given[Azimuth as usize]);
        }
        let values = Parameter::ALL.map(|parameter| given[parameter as usize].unwrap_or(parameter.neutral()));
        let fits = |parameter: Parameter| takes(parameter) || values[parameter as usize] == parameter.neutral();
        Parameter::ALL.into_iter().all(fits).then_some(Self { method, values })
    }

    /// The conformal projection that is true to scale at this longitude and latitude.
    pub fn stereographic([longitude, latitude]: [f64; 2]) -> Self {
        let name = if latitude.abs() == 90.0 { method::POLAR_STEREOGRAPHIC } else { method::OBLIQUE_STEREOGRAPHIC };
        let mut values = Parameter::ALL.map(Parameter::neutral);
        values[Latitude as usize] = latitude;
        values[Longitude as usize] = longitude;
        Self { method: Method::named(name).expect("a listed method"), values }
    }

    /// From a projected system or a bare conversion, whose parameters are in these units unless they have their own.
    pub(super) fn from_wkt(system: &Node, degrees: f64, metres: f64) -> Option<Self> {
        let conversion = system.child(&["CONVERSION"]).unwrap_or(system);
        let name = conversion.child(&["PROJECTION", "METHOD"])?.name();
        // GDAL's first version knows Web Mercator only by a PROJ string with a sphere in it.
        let extension = system.child(&["EXTENSION"]).and_then(|extension| extension.values.get(1));
        let is_web = extension.is_some_and(|text| text.contains("+proj=merc") && text.contains("+b=6378137"));
        let method = Method::named(if is_web { method::PSEUDO_MERCATOR } else { name })?;
        let mut given = Given::default();
        let mut is_mirrored = false;
        for parameter in conversion.all(&["PARAMETER"]) {
            let value = parameter.number(1)?;
            let Some(known) = Parameter::named(parameter.name()) else {
                match (simplified(parameter.name()).as_str(), value) {
                    ("xscale", -1.0) if method.name == method::KROVAK_EAST_NORTH => is_mirrored = true,
                    ("yscale", 1.0) | (_, 0.0) => {}
                    _ => return None,
                }
                continue;
            };
            let factor = known.factor(parameter.degrees().unwrap_or(degrees), parameter.metres().unwrap_or(metres));
            if given[known as usize].replace(value * factor).is_some() {
                return None;
            }
        }
        // ESRI turns Krovak's southings and westings into eastings and northings by a mirror and a quarter turn.
        let is_turned = is_mirrored && given[Skew as usize].take() == Some(90.0);
        let directions = system.directions();
        let has_axes = |names: [&str; 2]| names.iter().all(|name| directions.iter().any(|own| own == name));
        let has_usual_axes = match method.name {
            method::KROVAK_EAST_NORTH => is_turned || has_axes(["east", "north"]),
            method::SOUTH_ORIENTATED => !has_axes(["east", "north"]),
            // About a pole both axes point north, or both south.
            _ => directions.len() < 2 || has_axes(["east", "north"]) || directions[0] == directions[1],
        };
        Self::new(method, given).filter(|_| has_usual_axes)
    }

    pub(super) fn value(&self, parameter: Parameter) -> f64 {
        self.values[parameter as usize]
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let mut swapped = other.values;
        swapped.swap(Parallel1 as usize, Parallel2 as usize);
        let is_near = |values: &[f64; 9], parameter: Parameter| {
            let apart = (self.value(parameter) - values[parameter as usize]).abs();
            match parameter {
                Scale => apart < SAME_SCALE,
                Easting | Northing => apart < SAME_LENGTH,
                _ => apart.min((apart - 360.0).abs()) < SAME_ANGLE,
            }
        };
        let is_same = |values: &[f64; 9]| Parameter::ALL.into_iter().all(|parameter| is_near(values, parameter));
        self.method == other.method && (is_same(&other.values) || is_same(&swapped))
    }

    /// Whether x and y are westings and southings.
    pub fn is_turned_over(&self) -> bool {
        self.method.name == method::SOUTH_ORIENTATED
    }

    /// proj-core's form of it, with x to the east.
    pub fn formula(&self) -> Option<proj_core::ProjectionMethod> {
        // Programs disagree on the sign of Krovak's false origin.
        if self.method.name == method::KROVAK_EAST_NORTH && [Easting, Northing].map(|own| self.value(own)) != [0.0; 2] {
            return None;
        }
        let mut upright = self.clone();
        if self.is_turned_over() {
            upright.values[Easting as usize] *= -1.0;
            upright.values[Northing as usize] *= -1.0;
        }
        // Only the method and its parameters are taken from the answer, so any datum will do.
        let base = r#"GEOGCS["any",DATUM["any",SPHEROID["any",6378137,298]]]"#;
        let text = node("PROJCS", "any", &format!(",{base}{}", upright.nodes(self.method.formula?, 1.0)), None);
        Some(proj_wkt::parse_crs(&text).ok()?.as_projected()?.method())
    }

    /// Its nodes in the first version, in degrees and this unit, each after a comma.
    pub(super) fn to_wkt(&self, metres: f64) -> String {
        self.nodes(self.method.name, metres)
    }

    fn nodes(&self, method: &str, metres: f64) -> String {
        let parameters = self.method.slots.iter().map(|&(parameter, name, _)| {
            format!(r#",PARAMETER["{name}",{}]"#, self.value(parameter) / parameter.factor(1.0, metres))
        });
        format!(r#",PROJECTION["{method}"]{}"#, parameters.collect::<String>())
    }

    /// The nodes that [`Self::to_wkt`] would give, for a method in the second version that is not known.
    pub(super) fn foreign_wkt(system: &Node, metres: f64) -> Option<String> {
        let conversion = system.child(&["CONVERSION"]).unwrap_or(system);
        let mut text =
            format!(",{}", node("PROJECTION", conversion.child(&["PROJECTION", "METHOD"])?.name(), "", None));
        for parameter in conversion.all(&["PARAMETER"]) {
            let angle = parameter.child(&["ANGLEUNIT"]).and(parameter.degrees());
            let length = parameter.child(&["LENGTHUNIT"]).and(parameter.metres()).map(|own| own / metres);
            let value = parameter.number(1)? * angle.or(length).unwrap_or(1.0);
            text += &format!(",{}", node("PARAMETER", parameter.name(), &format!(",{value}"), None));
        }
        Some(text)
    }
}
