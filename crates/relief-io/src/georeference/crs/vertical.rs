//! Heights and depths from a datum.

use super::database;
use super::unit::{is_same_length, length_of};
use super::wkt::{Node, length_unit, node, simplified};

pub(super) const KEYWORDS: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
/// The types of datum in the first version of well-known text.
const ELLIPSOIDAL: u32 = 2002;
const GRAVITY_RELATED: u32 = 2005;
const ELLIPSOID: &str = "Ellipsoid";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct VerticalCrs {
    pub name: String,
    pub epsg: Option<u32>,
    /// Empty if the file gives only a unit or a direction.
    pub datum: String,
    pub datum_epsg: Option<u32>,
    /// Metres in its unit.
    pub metres: Option<f64>,
    pub downward: bool,
}

impl VerticalCrs {
    pub(super) fn on_datum(datum: &str, metres: Option<f64>) -> Self {
        let is_nameless = ["unknown", "unnamed", "unspecified"].iter().any(|word| simplified(datum).starts_with(word));
        let datum = if is_nameless { "" } else { datum.trim_end_matches(" ensemble") };
        let name = format!("{datum} height");
        Self { name, epsg: None, datum: datum.to_owned(), datum_epsg: None, metres, downward: false }
    }

    pub(super) fn ellipsoidal(metres: Option<f64>) -> Self {
        Self::on_datum(ELLIPSOID, metres)
    }

    pub fn is_ellipsoidal(&self) -> bool {
        self.datum == ELLIPSOID
    }

    pub(super) fn from_epsg(code: u32) -> Option<Self> {
        database::definition(code)?.child(KEYWORDS).map(Self::as_written)
    }

    /// Heights of no stated unit, from the datum with this code.
    pub(super) fn of_datum(code: u32) -> Option<Self> {
        let known = database::vertical_systems(Some(code)).find_map(Self::from_epsg)?;
        Some(Self { datum_epsg: known.datum_epsg, ..Self::on_datum(&known.datum, None) })
    }

    pub(super) fn from_wkt(system: &Node) -> Self {
        let written = Self::as_written(system);
        let Some(known) = written.epsg.and_then(Self::from_epsg) else { return written };
        written.metres.map_or(known.clone(), |metres| known.in_unit(metres))
    }

    fn as_written(system: &Node) -> Self {
        let datum = system.find(&["VERT_DATUM", "VDATUM", "VERTICALDATUM", "VRF", "ENSEMBLE", "DATUM"]);
        let is_ellipsoidal =
            datum.is_some_and(|datum| datum.keyword == "DATUM" || datum.number(1) == Some(ELLIPSOIDAL.into()));
        let parameter = |name: &str| system.all(&["PARAMETER"]).find(|own| simplified(own.name()) == name)?.number(1);
        let mut datum_name = if is_ellipsoidal { ELLIPSOID } else { datum.map_or("", Node::name) }.to_owned();
        let mut datum_epsg = datum.and_then(Node::epsg).filter(|_| !is_ellipsoidal);
        if let Some(shift) = parameter("verticalshift").filter(|&shift| shift != 0.0) {
            datum_name = format!("{datum_name} shifted by {shift}");
            datum_epsg = None;
        }
        Self {
            name: system.name().to_owned(),
            epsg: system.epsg(),
            datum_epsg,
            downward: system.directions() == ["down"] || parameter("direction") == Some(-1.0),
            ..Self::on_datum(&datum_name, system.metres())
        }
    }

    /// The same datum and direction in another unit.
    pub(super) fn in_unit(&self, metres: f64) -> Self {
        self.counting(metres, self.downward)
    }

    /// Heights from the same datum, upward in this unit.
    pub fn heights_in(&self, metres: f64) -> Self {
        self.counting(metres, false)
    }

    fn counting(&self, metres: f64, downward: bool) -> Self {
        if self.counts(metres, downward) {
            return self.clone();
        }
        let unit = length_of(metres).map_or("another unit", |unit| unit.names[0]);
        let name = format!("{} {} ({unit})", self.datum, if downward { "depth" } else { "height" });
        Self { name, epsg: None, metres: Some(metres), downward, ..self.clone() }
    }

    fn counts(&self, metres: f64, downward: bool) -> bool {
        self.downward == downward && self.metres.is_some_and(|own| is_same_length(own, metres))
    }

    /// The database's system whose datum has this name. ESRI and LAS files give the short form that EPSG has in the
    /// system's name: "NAVD_1988" or "NAVD88" for "NAVD88 height".
    pub(super) fn named(name: &str) -> Option<Self> {
        let short = |name: &str| simplified(name).replace("19", "").replace("geoid", "");
        let wanted = Some(short(name)).filter(|wanted| !wanted.is_empty())?;
        let all: Vec<Self> = database::vertical_systems(None).filter_map(Self::from_epsg).collect();
        let stem = |known: &Self| {
            known.name.split_once(" height").or(known.name.split_once(" depth")).map(|(stem, _)| short(stem))
        };
        let found = all.iter().find(|known| short(&known.datum) == wanted);
        found.or_else(|| all.iter().find(|known| stem(known).as_ref() == Some(&wanted))).cloned()
    }

    fn datum_code(&self) -> Option<u32> {
        if self.datum_epsg.is_some() || self.is_ellipsoidal() {
            return self.datum_epsg;
        }
        Self::named(&self.datum)?.datum_epsg
    }

    pub fn has_datum_of(&self, other: &Self) -> bool {
        simplified(&self.datum) == simplified(&other.datum)
            || self.datum_code().is_some_and(|code| other.datum_code() == Some(code))
    }

    /// The same with the codes that the file left out.
    pub(super) fn identified(&self) -> Self {
        let Some(datum) = self.epsg.is_none().then(|| self.datum_code()).flatten() else { return self.clone() };
        let mut known = database::vertical_systems(Some(datum)).filter_map(Self::from_epsg);
        let twin = known.find(|known| self.metres.is_some_and(|metres| known.counts(metres, self.downward)));
        twin.unwrap_or_else(|| Self { datum_epsg: Some(datum), ..self.clone() })
    }

    pub(super) fn to_wkt(&self) -> String {
        let kind = if self.is_ellipsoidal() { ELLIPSOIDAL } else { GRAVITY_RELATED };
        let datum = node("VERT_DATUM", &self.datum, &format!(",{kind}"), self.datum_epsg);
        let unit = self.metres.map_or(String::new(), |metres| format!(",{}", length_unit(metres)));
        let axis = if self.downward { r#"AXIS["Depth",DOWN]"# } else { r#"AXIS["Height",UP]"# };
        node("VERT_CS", &self.name, &format!(",{datum}{unit},{axis}"), self.epsg)
    }
}
