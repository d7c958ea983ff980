//! Map projections as well-known text and GeoTIFF keys name them. The formulas are proj-core's.

use Parameter::{Azimuth, Easting, Latitude, Longitude, Northing, Parallel1, Parallel2, Scale, Skew};

use super::wkt::simplified;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parameter {
    Latitude,
    Longitude,
    Parallel1,
    Parallel2,
    Azimuth,
    Skew,
    Scale,
    Easting,
    Northing,
}

impl Parameter {
    pub const ALL: [Self; 9] = [Latitude, Longitude, Parallel1, Parallel2, Azimuth, Skew, Scale, Easting, Northing];

    /// From EPSG's name, GDAL's or ESRI's.
    pub fn named(name: &str) -> Option<Self> {
        let name = simplified(name);
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        Some(match name.as_str() {
            _ if name.starts_with("scalefactor") => Scale,
            _ if has(&["standardparallel1", "1ststandardparallel", "pseudostandardparallel"]) => Parallel1,
            _ if has(&["standardparallel2", "2ndstandardparallel"]) => Parallel2,
            _ if name.starts_with("latitudeof") => Latitude,
            _ if name.starts_with("longitudeof") || name == "centralmeridian" => Longitude,
            _ if name.starts_with("azimuth") || name == "colatitudeofconeaxis" => Azimuth,
            "rectifiedgridangle" | "anglefromrectifiedtoskewgrid" | "xyplanerotation" => Skew,
            _ if has(&["easting"]) => Easting,
            _ if has(&["northing"]) => Northing,
            _ => return None,
        })
    }

    /// The GeoTIFF keys that may hold it. Writers mix them up, and readers try them all.
    pub fn keys(self) -> &'static [u16] {
        match self {
            Latitude => &[3081, 3085, 3089],
            Longitude => &[3080, 3084, 3088, 3095],
            Parallel1 => &[3078],
            Parallel2 => &[3079],
            Azimuth => &[3094],
            Skew => &[3096],
            Scale => &[3092, 3093],
            Easting => &[3082, 3086, 3090],
            Northing => &[3083, 3087, 3091],
        }
    }

    /// The value that has no effect.
    pub fn neutral(self) -> f64 {
        if self == Scale { 1.0 } else { 0.0 }
    }

    /// What takes it from a file's units to degrees, metres or a bare factor.
    pub fn factor(self, degrees: f64, metres: f64) -> f64 {
        match self {
            Scale => 1.0,
            Easting | Northing => metres,
            _ => degrees,
        }
    }

    /// The same in GeoTIFF keys, where an azimuth is in degrees whatever the unit of other angles.
    pub fn key_factor(self, degrees: f64, metres: f64) -> f64 {
        if self == Azimuth { 1.0 } else { self.factor(degrees, metres) }
    }
}

/// A parameter with GDAL's name and the GeoTIFF key for it.
pub(super) type Slot = (Parameter, &'static str, u16);

const ORIGIN: Slot = (Latitude, "latitude_of_origin", 3081);
const MERIDIAN: Slot = (Longitude, "central_meridian", 3080);
const CENTER_LAT: Slot = (Latitude, "latitude_of_center", 3089);
const CENTER_LON: Slot = (Longitude, "longitude_of_center", 3088);
const FIRST: Slot = (Parallel1, "standard_parallel_1", 3078);
const SECOND: Slot = (Parallel2, "standard_parallel_2", 3079);
const AZIMUTH: Slot = (Azimuth, "azimuth", 3094);
const SCALE: Slot = (Scale, "scale_factor", 3092);
const EAST: Slot = (Easting, "false_easting", 3082);
const NORTH: Slot = (Northing, "false_northing", 3083);

const SCALED: &[Slot] = &[ORIGIN, MERIDIAN, SCALE, EAST, NORTH];
const UNSCALED: &[Slot] = &[ORIGIN, MERIDIAN, EAST, NORTH];
const CENTERED: &[Slot] = &[CENTER_LAT, CENTER_LON, EAST, NORTH];
const WORLD: &[Slot] = &[CENTER_LON, EAST, NORTH];
const CYLINDER: &[Slot] = &[FIRST, MERIDIAN, EAST, NORTH];
const POLAR: &[Slot] = &[ORIGIN, (Longitude, "central_meridian", 3095), SCALE, EAST, NORTH];
const CONE: &[Slot] =
    &[(Latitude, "latitude_of_center", 3081), (Longitude, "longitude_of_center", 3080), FIRST, SECOND, EAST, NORTH];
const LAMBERT: &[Slot] = &[
    (Latitude, "latitude_of_origin", 3085),
    (Longitude, "central_meridian", 3084),
    FIRST,
    SECOND,
    (Easting, "false_easting", 3086),
    (Northing, "false_northing", 3087),
];
const HOTINE: &[Slot] = &[
    CENTER_LAT,
    CENTER_LON,
    AZIMUTH,
    (Skew, "rectified_grid_angle", 3096),
    (Scale, "scale_factor", 3093),
    EAST,
    NORTH,
];
const LABORDE: &[Slot] = &[CENTER_LAT, CENTER_LON, AZIMUTH, (Scale, "scale_factor", 3093), EAST, NORTH];
const KROVAK: &[Slot] =
    &[CENTER_LAT, CENTER_LON, AZIMUTH, (Parallel1, "pseudo_standard_parallel_1", 3078), SCALE, EAST, NORTH];

#[derive(Debug, PartialEq)]
pub(super) struct Method {
    /// GDAL's name.
    pub name: &'static str,
    /// GeoTIFF's code, or 0 if it has none.
    pub geotiff: u16,
    pub slots: &'static [Slot],
    /// The name under which proj-wkt reads it rightly. Without one it is carried from input to output, but not computed.
    pub formula: Option<&'static str>,
    /// EPSG's and ESRI's names, where they differ from GDAL's.
    aliases: &'static [&'static str],
}

impl Method {
    const fn carried(name: &'static str, geotiff: u16, slots: &'static [Slot]) -> Self {
        Self { name, geotiff, slots, formula: None, aliases: &[] }
    }

    const fn new(name: &'static str, geotiff: u16, slots: &'static [Slot]) -> Self {
        Self::carried(name, geotiff, slots).computed_as(name)
    }

    const fn computed_as(self, formula: &'static str) -> Self {
        Self { formula: Some(formula), ..self }
    }

    const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let name = simplified(name);
        METHODS.iter().find(|method| method.aliases.iter().chain([&method.name]).any(|own| simplified(own) == name))
    }

    pub fn coded(geotiff: u16) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.geotiff == geotiff)
    }
}

pub(super) const TRANSVERSE_MERCATOR: &str = "Transverse_Mercator";
pub(super) const SOUTH_ORIENTATED: &str = "Transverse_Mercator_South_Orientated";
pub(super) const MERCATOR_1SP: &str = "Mercator_1SP";
pub(super) const MERCATOR_2SP: &str = "Mercator_2SP";
pub(super) const PSEUDO_MERCATOR: &str = "Popular_Visualisation_Pseudo_Mercator";
pub(super) const LAMBERT_1SP: &str = "Lambert_Conformal_Conic_1SP";
pub(super) const LAMBERT_2SP: &str = "Lambert_Conformal_Conic_2SP";
pub(super) const STEREOGRAPHIC: &str = "Stereographic";
pub(super) const POLAR_STEREOGRAPHIC: &str = "Polar_Stereographic";
pub(super) const OBLIQUE_STEREOGRAPHIC: &str = "Oblique_Stereographic";
pub(super) const KROVAK_EAST_NORTH: &str = "Krovak";

static METHODS: [Method; 28] = [
    Method::new(TRANSVERSE_MERCATOR, 1, SCALED).also(&["Gauss_Kruger"]),
    Method::new(SOUTH_ORIENTATED, 27, SCALED).computed_as(TRANSVERSE_MERCATOR),
    Method::new("Hotine_Oblique_Mercator", 3, HOTINE).also(&[
        "Hotine Oblique Mercator (variant A)",
        "Hotine_Oblique_Mercator_Azimuth_Natural_Origin",
        "Rectified_Skew_Orthomorphic_Natural_Origin",
    ]),
    Method::new("Hotine_Oblique_Mercator_Azimuth_Center", 9815, HOTINE)
        .computed_as("Hotine_Oblique_Mercator_Variant_B")
        .also(&["Hotine Oblique Mercator (variant B)", "Rectified_Skew_Orthomorphic_Center", "Oblique_Mercator"]),
    Method::new(MERCATOR_1SP, 7, &[MERIDIAN, SCALE, EAST, NORTH]).also(&["Mercator (variant A)", "Mercator"]),
    Method::new(MERCATOR_2SP, 7, CYLINDER).also(&["Mercator (variant B)"]),
    Method::new(PSEUDO_MERCATOR, 0, &[]).also(&["Mercator_Auxiliary_Sphere"]),
    Method::new(LAMBERT_2SP, 8, LAMBERT).also(&["Lambert Conic Conformal (2SP)", "Lambert_Conformal_Conic"]),
    Method::new(LAMBERT_1SP, 9, SCALED).also(&["Lambert Conic Conformal (1SP)"]),
    Method::new("Lambert_Azimuthal_Equal_Area", 10, CENTERED),
    Method::new("Albers_Conic_Equal_Area", 11, CONE)
        .computed_as("Albers_Equal_Area")
        .also(&["Albers Equal Area", "Albers"]),
    Method::new("Azimuthal_Equidistant", 12, CENTERED),
    Method::new(POLAR_STEREOGRAPHIC, 15, POLAR).also(&[
        "Polar Stereographic (variant A)",
        "Polar Stereographic (variant B)",
        "Stereographic_North_Pole",
        "Stereographic_South_Pole",
    ]),
    Method::new(OBLIQUE_STEREOGRAPHIC, 16, SCALED).also(&["Double_Stereographic"]),
    Method::new("Laborde_Oblique_Mercator", 4, LABORDE),
    Method::new("Cassini_Soldner", 18, UNSCALED).also(&["Cassini"]),
    Method::new("Polyconic", 22, UNSCALED).also(&["American Polyconic"]),
    Method::new(KROVAK_EAST_NORTH, 0, KROVAK).also(&["Krovak (North Orientated)"]),
    Method::carried("Equidistant_Conic", 13, CONE),
    Method::carried(STEREOGRAPHIC, 14, SCALED),
    // Programs disagree on whether it lies on the sphere or the ellipsoid.
    Method::carried("Equirectangular", 17, &[ORIGIN, MERIDIAN, FIRST, EAST, NORTH]).also(&["Equidistant_Cylindrical"]),
    Method::carried("Gnomonic", 19, UNSCALED),
    Method::carried("Miller_Cylindrical", 20, CENTERED),
    Method::carried("Orthographic", 21, UNSCALED),
    Method::carried("Robinson", 23, WORLD),
    Method::carried("Sinusoidal", 24, WORLD),
    Method::carried("New_Zealand_Map_Grid", 26, UNSCALED),
    Method::carried("Cylindrical_Equal_Area", 28, CYLINDER).also(&["Lambert Cylindrical Equal Area"]),
];
