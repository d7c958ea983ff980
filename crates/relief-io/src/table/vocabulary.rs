//! The words of which headings are made. Each list is in lower case, with blanks between its words.

/// A quantity that a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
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
    /// An angle about the fixed x, y or z axis. If there is a fourth, headed w, they are a quaternion.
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
    /// A component of a velocity.
    Velocity(usize),
    Jump,
}

impl Role {
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];

    pub fn is_position(self) -> bool {
        matches!(self, Self::X | Self::Y | Self::Z | Self::Longitude | Self::Latitude | Self::Depth)
    }

    pub fn is_rotation(self) -> bool {
        matches!(self, Self::Quaternion(_) | Self::Angle(_) | Self::Roll | Self::Pitch | Self::Azimuth | Self::Yaw)
    }
}

/// How much a name says. Of several in one heading the first kind counts: `X (North)` is y, `Latitude (N)` is no y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    Geographic,
    /// It means the same beside any other word: `Design Elevation`.
    Term,
    /// Another word may change its meaning: `Tree Height`.
    Everyday,
    Letter,
}

/// The names of each role. Of two columns with plain headings, the one whose name comes first here is taken.
pub(super) const NAMES: &[(Role, NameKind, &str)] = &[
    (Role::X, NameKind::Letter, "x"),
    (Role::Y, NameKind::Letter, "y"),
    (Role::Z, NameKind::Letter, "z"),
    (Role::X, NameKind::Term, "easting eastings east rechtswert rechts ostwert ost est este leste oost"),
    (Role::Y, NameKind::Term, "northing northings north hochwert hoch nordwert nord norte noord"),
    (Role::Z, NameKind::Term, "elevation elevations elev elv altitude alt altitud élévation elevación cota quota"),
    (Role::Z, NameKind::Everyday, "height heights hgt ht höhe hoehe hoogte altura hauteur level rl up"),
    (Role::X, NameKind::Letter, "e"),
    (Role::Y, NameKind::Letter, "n"),
    (Role::Z, NameKind::Letter, "h el"),
    (Role::Longitude, NameKind::Geographic, "longitude lon long lng länge laenge längengrad longitud"),
    (Role::Latitude, NameKind::Geographic, "latitude lat breite breitengrad latitud"),
    (Role::Depth, NameKind::Term, "depth depths tiefe wassertiefe profondeur diepte profundidad profondità"),
    (Role::Depth, NameKind::Everyday, "sounding soundings down"),
    (Role::Time, NameKind::Letter, "t"),
    (Role::Time, NameKind::Term, "time times timestamp datetime zeit temps"),
    (Role::Time, NameKind::Everyday, "seconds sec secs stamp date"),
    (Role::Class, NameKind::Term, "classification class"),
    (Role::Roll, NameKind::Term, "roll"),
    (Role::Pitch, NameKind::Term, "pitch"),
    (Role::Azimuth, NameKind::Term, "azimuth heading hdg"),
    (Role::Yaw, NameKind::Term, "yaw"),
    (Role::Range, NameKind::Term, "range"),
    (Role::Range, NameKind::Everyday, "distance dist"),
    (Role::Step, NameKind::Term, "dt deltat deltatime timestep duration"),
    (Role::Jump, NameKind::Term, "jump"),
];

/// The role of a vector's component x, y, z or w, counting from 0.
type Component = fn(usize) -> Role;

/// Words that make x, y, z or w the component of some other vector, and the letter that does so as a prefix.
pub(super) const VECTORS: &[(Component, &str, &str)] = &[
    (Role::Quaternion, "q", "quat quaternion orientation ori"),
    (Role::Angle, "r", "rot rotation angle euler"),
    (Role::Velocity, "v", "vel velocity speed"),
    (Role::Beam, "d", "dir direction beam"),
    (Role::Mount, "o", "mount"),
];

/// Words that say that a heading is of a position, whatever else it says, as in `p_RS_R_x`. `p` and `t` lead.
pub(super) const POSITION: &str = "pos position translation trans location loc";

/// Words that add nothing.
pub(super) const FILLER: &str = "point points pt coord coords coordinate coordinates koordinate gps gnss utm wgs \
    decimal field pose value of in the";

/// Words that tell which of several such quantities a column holds, and leave it that quantity.
pub(super) const QUALIFIERS: &str = "grid local global world map site plane state projected geodetic geographic \
    ground surface terrain natural existing design final measured surveyed observed adjusted corrected reduced \
    mean avg average raw true orth ortho orthometric ellipsoid ellipsoidal ellip ellps ell water bed bottom seabed seafloor \
    above below sea datum chart zone epsg nad navd ngvd etrs itrf gda mga osgb lambert msl amsl asl mllw mlw lat cd \
    nap nhn nn ngf ahd aod od odn egm positive utc unix elapsed marker";

/// Words that make a heading that of another quantity than it names: `Antenna Height`, `Easting RMS`, `Normal X`.
pub(super) const OTHER_QUANTITIES: &str = "err error errors sigma sd std stdev stddev sdev dev deviation rms rmse \
    acc accuracy precision prec uncertainty variance var cov covariance residual res quality qual diff difference \
    delta offset correction shift min max scale antenna ant instrument target rod pole prism reflector staff base \
    geoid undulation separation mask satellite tide transducer agl hag normal norm ecef geocentric \
    accel acceleration gyro mag magnetic angular linear twist rate force torque wind current pixel image \
    id no nr num number index idx count seq frame sample row name code status flag valid fix mode sats satellites \
    hdop vdop pdop intensity temperature temp pressure voltage battery nsec nsecs nanosec";

/// A unit that a heading can give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    Metres(f64),
    Degrees(f64),
    Seconds(f64),
    MetresPerSecond,
}

pub(super) const FOOT: Measure = Measure::Metres(0.3048);
pub(super) const US_FOOT: Measure = Measure::Metres(1200.0 / 3937.0);

/// `None` marks units that are not converted, and must not pass for some other word.
pub(super) const UNITS: &[(Option<Measure>, &str)] = &[
    (Some(Measure::Metres(1.0)), "m metre metres meter meters metros mètres masl mamsl"),
    (Some(Measure::Metres(1e3)), "km kilometre kilometer kilometres kilometers"),
    (Some(Measure::Metres(0.1)), "dm decimetre decimeter decimetres decimeters"),
    (Some(Measure::Metres(1e-2)), "cm centimetre centimetres centimeter centimeters"),
    (Some(Measure::Metres(1e-3)), "mm millimetre millimetres millimeter millimeters"),
    (Some(Measure::Metres(1e-6)), "um µm μm micron microns micrometres micrometers"),
    (Some(Measure::Metres(0.0254)), "in inch inches"),
    (Some(FOOT), "ft feet foot ift pieds pies fuß fuss"),
    (Some(US_FOOT), "usft ftus sft usfeet ussft"),
    (Some(Measure::Metres(0.9144)), "yd yds yard yards"),
    (Some(Measure::Metres(1.8288)), "fathom fathoms fm fms ftm fath"),
    (Some(Measure::Degrees(1.0)), "deg degs degree degrees ° dd"),
    (Some(Measure::Degrees(180.0 / std::f64::consts::PI)), "rad rads radian radians"),
    (Some(Measure::Degrees(0.18 / std::f64::consts::PI)), "mrad"),
    (Some(Measure::Degrees(0.9)), "gon"),
    (Some(Measure::Degrees(360.0)), "rev revs revolutions turns"),
    (Some(Measure::Seconds(86_400.0)), "day days"),
    (Some(Measure::Seconds(3600.0)), "hr hours"),
    (Some(Measure::Seconds(60.0)), "minutes"),
    (Some(Measure::Seconds(1.0)), "s sec secs second seconds"),
    (Some(Measure::Seconds(1e-3)), "ms msec millis milliseconds"),
    (Some(Measure::Seconds(1e-6)), "us µs μs usec micros microseconds"),
    (Some(Measure::Seconds(1e-9)), "ns nanoseconds"),
    (Some(Measure::MetresPerSecond), "mps"),
    // A Grad is a degree in German, and a gon in English.
    (
        None,
        "grad grads cdeg arcsec arcmin dms ddm ddmm semicircles mil mils thou mi miles nmi chains links rods furlongs px pixels \
        dbar bar psi kn knots kph mph fps",
    ),
];

/// Whether `word` is in `list`.
pub(super) fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Every word above.
pub(super) fn all_words() -> impl Iterator<Item = &'static str> {
    let names = NAMES.iter().map(|name| name.2);
    let vectors = VECTORS.iter().map(|vector| vector.2);
    let units = UNITS.iter().map(|unit| unit.1);
    let lists = names.chain(vectors).chain(units).chain([POSITION, FILLER, QUALIFIERS, OTHER_QUANTITIES]);
    lists.flat_map(str::split_ascii_whitespace)
}
