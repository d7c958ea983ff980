//! What a column's heading means.

use crate::text::decode;

/// A quantity that a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    X,
    Y,
    Z,
    Longitude,
    Latitude,
    Depth,
    Time,
    Class,
    /// Component x, y, z or w of a quaternion.
    Quaternion(usize),
    /// An angle about the fixed x, y or z axis.
    Angle(usize),
    Roll,
    Pitch,
    /// Clockwise from north.
    Azimuth,
    /// Either an azimuth or an angle about z; the other headings decide.
    Yaw,
    /// A component of a beam's direction.
    Beam(usize),
    /// A component of a beam's origin on the vehicle.
    Mount(usize),
    Range,
    /// The length of a step in time.
    Step,
    /// The x or y component of a velocity.
    Velocity(usize),
    Jump,
}

/// The names of each role, the surest first: a table with `z` and `height` has its z in the first.
const NAMES: &[(Role, &str)] = &[
    (Role::X, "x easting eastings east e tx px translationx rechtswert ost est este"),
    (Role::Y, "y northing northings north n ty py translationy hochwert nord norte"),
    (Role::Z, "z elevation elev altitude alt height tz pz translationz h el höhe hoehe cota hoogte level rl up"),
    (Role::Longitude, "longitude lon long lng länge laenge längengrad longitud"),
    (Role::Latitude, "latitude lat breite breitengrad latitud"),
    (Role::Depth, "depth waterdepth sounding tiefe profondeur diepte profundidad down"),
    (Role::Time, "t time timestamp gpstime seconds sec secs stamp zeit temps"),
    (Role::Class, "classification class"),
    (Role::Quaternion(0), "qx quatx quaternionx orientationx"),
    (Role::Quaternion(1), "qy quaty quaterniony orientationy"),
    (Role::Quaternion(2), "qz quatz quaternionz orientationz"),
    (Role::Quaternion(3), "qw quatw quaternionw orientationw"),
    (Role::Angle(0), "rx rotx rotationx"),
    (Role::Angle(1), "ry roty rotationy"),
    (Role::Angle(2), "rz rotz rotationz"),
    (Role::Roll, "roll"),
    (Role::Pitch, "pitch"),
    (Role::Azimuth, "azimuth heading"),
    (Role::Yaw, "yaw"),
    (Role::Beam(0), "dx"),
    (Role::Beam(1), "dy"),
    (Role::Beam(2), "dz"),
    (Role::Mount(0), "ox"),
    (Role::Mount(1), "oy"),
    (Role::Mount(2), "oz"),
    (Role::Range, "range distance"),
    (Role::Step, "dt deltat timestep duration"),
    (Role::Velocity(0), "vx velx velocityx"),
    (Role::Velocity(1), "vy vely velocityy"),
    (Role::Jump, "jump"),
];

/// Words that add nothing to a heading, as in `POINT_X` or `gps_lat`.
const FILLER: &str = "point points pos position coord coordinate koordinate gps gnss utm wgs84 decimal field pose";

/// The unit in a heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Metres(f64),
    Degrees(f64),
    Seconds(f64),
}

impl Measure {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "m" | "metre" | "metres" | "meter" | "meters" => Self::Metres(1.0),
            "mm" => Self::Metres(0.001),
            "cm" => Self::Metres(0.01),
            "km" => Self::Metres(1000.0),
            "in" | "inch" | "inches" => Self::Metres(0.0254),
            "ft" | "feet" | "foot" => Self::Metres(0.3048),
            "usft" | "ftus" => Self::Metres(1200.0 / 3937.0),
            "fathoms" => Self::Metres(1.8288),
            "deg" | "degree" | "degrees" | "°" | "dd" => Self::Degrees(1.0),
            "rad" | "radians" => Self::Degrees(1f64.to_degrees()),
            "s" | "sec" | "seconds" => Self::Seconds(1.0),
            "ms" => Self::Seconds(1e-3),
            "us" | "µs" => Self::Seconds(1e-6),
            "ns" => Self::Seconds(1e-9),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Heading {
    /// As written.
    pub text: String,
    /// The role, and how far down its list of names this one stands.
    pub role: Option<(Role, usize)>,
    pub measure: Option<Measure>,
}

impl Heading {
    pub fn new(cell: &[u8]) -> Self {
        let text = decode(cell).trim().replace(char::is_control, " ");
        let lower = text.to_lowercase();
        let (name, bracketed) = lower.split_once(['(', '[']).unwrap_or((&lower, ""));
        let is_letter = |c: char| c.is_alphanumeric() || c == '°';
        let mut measure = Measure::named(&bracketed.replace(|c| !is_letter(c), ""));
        let mut words: Vec<&str> = name.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).collect();
        if let [_, .., last] = words[..]
            && let Some(named) = Measure::named(last)
        {
            measure = Some(named);
            words.pop();
            // "Depth in m".
            words.pop_if(|word| *word == "in");
        }
        words.retain(|word| !FILLER.split(' ').any(|filler| filler == *word));
        let name = words.concat();
        let role = NAMES.iter().find_map(|(role, names)| Some((*role, names.split(' ').position(|n| n == name)?)));
        Self { text, role, measure }
    }

    /// Takes the unit from a row of units below the headings. Returns whether the cell was one.
    pub fn take_unit(&mut self, cell: &[u8]) -> bool {
        let measure = Measure::named(decode(cell).to_lowercase().trim_matches(['(', ')', '[', ']']));
        self.measure = self.measure.or(measure);
        measure.is_some()
    }
}
