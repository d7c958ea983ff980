//! A whole reference system, and what a file states of one.

use super::database;
use super::geographic::{self, GeographicCrs};
use super::projected::{self, ProjectedCrs};
use super::vertical::{self, VerticalCrs};
use super::wkt::{Node, node, simplified};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum HorizontalCrs {
    Geographic(GeographicCrs),
    Projected(ProjectedCrs),
}

impl HorizontalCrs {
    pub fn epsg(&self) -> Option<u32> {
        match self {
            Self::Geographic(system) => system.epsg,
            Self::Projected(system) => system.epsg,
        }
    }

    /// Its code, or else its name.
    pub fn label(&self) -> String {
        match (self.epsg(), self) {
            (Some(code), _) => format!("EPSG:{code}"),
            (_, Self::Geographic(GeographicCrs { name, .. }) | Self::Projected(ProjectedCrs { name, .. })) => {
                name.clone()
            }
        }
    }

    /// Whether the two give every position the same numbers, but for their unit of length.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Geographic(own), Self::Geographic(other)) => own.counts_like(other) && own.has_datum_of(other),
            (Self::Projected(own), Self::Projected(other)) => own.is_like(other),
            _ => false,
        }
    }

    fn identified(&self) -> Self {
        match self {
            Self::Geographic(system) => Self::Geographic(system.identified()),
            Self::Projected(system) => Self::Projected(system.identified()),
        }
    }
}

/// A coordinate reference system: a horizontal one, a vertical one, or both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crs {
    pub(crate) horizontal: Option<HorizontalCrs>,
    pub(crate) vertical: Option<VerticalCrs>,
}

impl Crs {
    /// The EPSG code of the horizontal system, looked up by its definition if the file gave none.
    pub fn epsg(&self) -> Option<u32> {
        self.horizontal.as_ref()?.identified().epsg()
    }

    /// The horizontal system as `EPSG:2154`, or else by its name.
    pub fn name(&self) -> Option<String> {
        Some(self.horizontal.as_ref()?.identified().label())
    }

    /// The vertical system as `EPSG:5703`, or else by its name.
    pub fn vertical_name(&self) -> Option<String> {
        let vertical = self.vertical.as_ref()?.identified();
        Some(vertical.epsg.map_or(vertical.name, |code| format!("EPSG:{code}")))
    }

    /// Well-known text in the first version, as a `.prj` file holds it.
    pub fn wkt(&self) -> String {
        self.identified().wkt_as_stated()
    }

    pub(crate) fn wkt_as_stated(&self) -> String {
        let horizontal = self.horizontal.as_ref().map(|horizontal| match horizontal {
            HorizontalCrs::Geographic(system) => (&system.name, system.to_wkt()),
            HorizontalCrs::Projected(system) => (&system.name, system.to_wkt()),
        });
        match (horizontal, &self.vertical) {
            (Some((name, text)), Some(vertical)) => node(
                "COMPD_CS",
                &format!("{name} + {}", vertical.name),
                &format!(",{text},{}", vertical.to_wkt()),
                None,
            ),
            (Some((_, text)), None) => text,
            (None, vertical) => vertical.as_ref().map(VerticalCrs::to_wkt).unwrap_or_default(),
        }
    }

    /// The same with the codes that the file left out. It searches the database, so readers do without it.
    pub(crate) fn identified(&self) -> Self {
        Self {
            horizontal: self.horizontal.as_ref().map(HorizontalCrs::identified),
            vertical: self.vertical.as_ref().map(VerticalCrs::identified),
        }
    }

    /// Whether the two say the same, in whatever words.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.wkt() == other.wkt()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.horizontal.is_none() && self.vertical.is_none()
    }
}

/// What a file states of its reference system, which may be no more than a unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    pub horizontal: Option<HorizontalCrs>,
    /// Its datum may be empty.
    pub vertical: Option<VerticalCrs>,
    /// x and y are degrees, though it names no system.
    pub degrees: bool,
    /// Metres in a unit of x and y, though it names no system.
    pub metres: Option<f64>,
}

impl Statement {
    pub fn from_epsg(code: u32) -> Option<Self> {
        Self::from_nodes(&database::definition(code)?)
    }

    pub fn from_wkt(text: &str) -> Option<Self> {
        Self::from_nodes(&Node::parse(text)?)
    }

    fn from_nodes(root: &Node) -> Option<Self> {
        // The target of a bound system is not the file's.
        let source = root.child(&["BOUNDCRS"]).and_then(|bound| bound.child(&["SOURCECRS"])).unwrap_or(root);
        let mut statement =
            Self { vertical: source.find(vertical::KEYWORDS).map(VerticalCrs::from_wkt), ..Self::default() };
        let geodetic = source.find(&["GEODCRS", "GEODETICCRS", "GEOCCS"]);
        let is_geocentric =
            |system: &&Node| system.keyword == "GEOCCS" || system.directions().contains(&"geocentricx".into());
        let system = if let Some(system) = source.find(projected::KEYWORDS) {
            statement.horizontal = Some(HorizontalCrs::Projected(ProjectedCrs::from_wkt(system)));
            system
        } else if let Some(system) = source.find(projected::LOCAL_KEYWORDS).or(geodetic.filter(is_geocentric)) {
            let is_nameless = ["", "unnamed", "unknown"].contains(&simplified(system.name()).as_str());
            statement.horizontal = (!is_nameless).then(|| HorizontalCrs::Projected(ProjectedCrs::from_wkt(system)));
            statement.metres = system.metres();
            system
        } else if let Some(system) =
            source.child(geographic::KEYWORDS).or(source.find(geographic::KEYWORDS)).or(geodetic)
        {
            statement.horizontal = GeographicCrs::from_wkt(system).map(HorizontalCrs::Geographic);
            statement.degrees = true;
            system
        } else {
            return statement.vertical.is_some().then_some(statement);
        };
        if let Some(up) =
            system.all(&["AXIS"]).find(|axis| axis.values.get(1).is_some_and(|way| way.eq_ignore_ascii_case("up")))
        {
            statement.vertical.get_or_insert_with(|| VerticalCrs::ellipsoidal(up.metres()));
        }
        Some(statement)
    }

    /// From a code such as `EPSG:26910+5703`, well-known text, or whatever else proj-wkt reads.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let upper = text.to_uppercase();
        let code =
            |part: &str| part.trim().trim_start_matches("EPSG").trim_start_matches(':').trim().parse::<u32>().ok();
        match upper.split('+').map(code).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[code]) => Self::from_epsg(code),
            Some(&[horizontal, vertical]) => {
                let statement = Self::from_epsg(horizontal).filter(|found| found.vertical.is_none())?;
                let vertical = Self::from_epsg(vertical).and_then(|found| found.vertical)?;
                statement.horizontal.is_some().then_some(Self { vertical: Some(vertical), ..statement })
            }
            _ if text.ends_with([']', ')']) => Self::from_wkt(text),
            _ => Self::from_wkt(&proj_wkt::to_wkt2(&proj_wkt::parse_crs(text).ok()?).ok()?),
        }
    }

    /// Fills in what it leaves open from another statement of the same file.
    pub fn or(mut self, other: Self) -> Self {
        let is_whole = |horizontal: &Option<HorizontalCrs>| match horizontal {
            Some(HorizontalCrs::Projected(system)) => system.base.is_some(),
            other => other.is_some(),
        };
        if !is_whole(&self.horizontal) && (is_whole(&other.horizontal) || self.horizontal.is_none()) {
            self.degrees |= other.degrees && self.metres.is_none();
            self.horizontal = other.horizontal;
        }
        self.metres = self.metres.or(other.metres);
        self.vertical = match (self.vertical, other.vertical) {
            (Some(own), Some(other)) if own.datum.is_empty() => {
                Some(own.metres.map_or(other.clone(), |metres| other.in_unit(metres)))
            }
            (Some(own), Some(other)) => Some(VerticalCrs { metres: own.metres.or(other.metres), ..own }),
            (own, other) => own.or(other),
        };
        self
    }

    /// With x and y in this unit, if they are lengths.
    pub fn in_unit(mut self, metres: Option<f64>) -> Self {
        let Some(metres) = metres else { return self };
        if let Some(HorizontalCrs::Projected(system)) = &mut self.horizontal {
            // Without its projection a system cannot be restated, but the unit still holds.
            let bare = || ProjectedCrs { metres: Some(metres), ..system.clone() };
            *system = system.in_unit(metres).unwrap_or_else(bare);
        }
        self.metres = Some(metres);
        self
    }

    /// With z in this unit.
    pub fn with_height_unit(mut self, metres: f64) -> Self {
        self.vertical = Some(self.vertical.unwrap_or_else(|| VerticalCrs::on_datum("", None)).in_unit(metres));
        self
    }

    /// A system of which only the code is known, with this unit.
    pub fn withdrawn(code: u32) -> Self {
        Self { horizontal: Some(HorizontalCrs::Projected(ProjectedCrs::withdrawn(code))), ..Self::default() }
    }

    pub fn is_geographic(&self) -> bool {
        self.horizontal.as_ref().map_or(self.degrees, |system| matches!(system, HorizontalCrs::Geographic(_)))
    }

    /// Metres in a unit of x and y.
    pub fn horizontal_unit(&self) -> Option<f64> {
        match &self.horizontal {
            Some(HorizontalCrs::Projected(system)) => system.metres.or(self.metres),
            _ => self.metres.filter(|_| !self.is_geographic()),
        }
    }

    pub fn crs(&self) -> Option<Crs> {
        let vertical = self.vertical.clone().filter(|vertical| !vertical.datum.is_empty());
        Some(Crs { horizontal: self.horizontal.clone(), vertical }).filter(|crs| !crs.is_empty())
    }
}
