//! How thick a part's walls are.

use std::path::PathBuf;
use std::sync::Arc;

use relief::geom::{Mesh, Vec3};
use relief::inspect::{InspectError, ThinRegion, WallMap, wall_thickness};
use relief_draw::Canvas;
use relief_draw::exhibit::{ColorScale, Exhibit, ExhibitPart, histogram};
use relief_draw::legend::{measure, percent, place, quantity};
use relief_draw::report::Report;
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inspection::{
    MAP_EXTENSIONS, MOST_FINDINGS, UNMEASURED, add_findings, made_by, sphere, unit_name, write_map,
};
use crate::observer::stage;
use crate::shape::Given;
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result};

/// Unless something is thinner than required, the regions within this factor of the least thickness are listed.
const NEARLY_THINNEST: f64 = 1.2;
/// A wall that lacks less than this share of the required thickness has it: that is the rounding of a 32-bit file.
const ROUNDING: f64 = 1e-4;
/// The colours end about where this share of the measured area is thinner.
const COLORED: f64 = 0.8;

/// Map how thick a closed part's walls are.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ThicknessRequest {
    /// A closed mesh.
    pub part: Data<Mesh>,
    /// The part with its thickness (.ply .glb .gltf .obj), a picture (.png) or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// The walls have to be this thick. If not, "met" is false and the program exits 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub require: Option<f64>,
    /// Measure only from the surface within the sphere with this centre and radius.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z,RADIUS", value_parser = values::numbers::<4>))]
    pub within: Option<[f64; 4]>,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl ThicknessRequest {
    /// All of this part, writing no file.
    pub fn new(part: impl Into<Data<Mesh>>) -> Self {
        Self { part: part.into(), ..Self::default() }
    }
}

/// How thick a part's walls are.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct WallThickness {
    /// The least thickness, anywhere on a face.
    pub min_thickness: f64,
    /// The middle of the wall there.
    pub min_at: Vec3,
    /// Whether the walls are as thick as required, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
    /// The regions of the surface that are thinner than required or, if none is, within a fifth of the least thickness:
    /// at most a hundred, the thinnest first. A wall has one on either side.
    pub regions: Vec<ThinRegion>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The thickness behind each vertex.
    #[serde(skip)]
    pub map: Arc<WallMap>,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    unit: String,
    #[serde(skip)]
    required: Option<f64>,
}

/// Measures the walls and writes the outputs.
pub fn thickness(request: &ThicknessRequest, observer: &dyn Observer) -> Result<WallThickness> {
    let mut job = Job::new(&request.read, observer)?;
    let outputs = job.outputs(&request.output, MAP_EXTENSIONS, request.part.path().as_slice())?;
    if request.require.is_some_and(|length| !(length > 0.0 && length.is_finite())) {
        return Err(InspectError::Length("require").into());
    }
    let part = Given::read_mesh(&request.part, &mut job, "the part")?;
    let measured = wall_thickness(&part.mesh, request.within.map(sphere), &stage(observer, "measuring"));
    let map = measured.map_err(|error| match error {
        InspectError::Open | InspectError::NoWall => Error::invalid(format!("{}: {error}", part.name)),
        _ => error.into(),
    })?;
    let unmet = request.require.map(|length| length * (1.0 - ROUNDING)).filter(|&length| map.least < length);
    let mut regions = map.thinner_than(unmet.unwrap_or(map.least.next_up().max(NEARLY_THINNEST * map.least)));
    regions.truncate(MOST_FINDINGS);
    let walls = WallThickness {
        min_thickness: map.least,
        min_at: map.least_at,
        met: request.require.map(|_| unmet.is_none()),
        regions,
        coordinates: job.coordinates(),
        map: Arc::new(map),
        name: part.name,
        unit: unit_name(request.unit_name.as_deref(), &job),
        required: request.require,
    };
    if !outputs.is_empty() {
        let exhibit = walls.exhibit();
        write_map(&job, &outputs, &exhibit, ["thickness", &walls.name], || walls.report(&exhibit, request))?;
    }
    Ok(walls)
}

impl WallThickness {
    /// The map with its colours and its thin regions.
    pub fn exhibit(&self) -> Exhibit {
        let part = ExhibitPart::new(&self.name, self.map.mesh.clone(), UNMEASURED);
        let mut exhibit = Exhibit::new(vec![part.with_values(self.map.thicknesses.iter().copied())], &self.unit);
        let required = self.required.map(|length| length * (1.0 - ROUNDING));
        exhibit.scales.push(ColorScale::thickness(self.min_thickness, self.quantile(COLORED), required, &self.unit));
        let finding = |region: &ThinRegion| {
            let text = format!("{}, {}", self.length(region.thickness), measure(region.area, &self.unit, '²'));
            (text, region.vertex, region.area)
        };
        add_findings(&mut exhibit, self.regions.iter().map(finding));
        exhibit
    }

    /// The picture of that.
    pub fn picture(&self) -> Canvas {
        self.exhibit().picture(&self.name)
    }

    fn length(&self, length: f64) -> String {
        quantity(length, &self.unit)
    }

    /// Each measured vertex's thickness and area.
    fn measured(&self) -> impl Iterator<Item = (f64, f64)> {
        self.map.thicknesses.iter().copied().zip(self.map.areas.iter().copied()).filter(|vertex| !vertex.0.is_nan())
    }

    /// The thickness that this share of the measured area stays below.
    fn quantile(&self, share: f64) -> f64 {
        let mut vertices: Vec<(f64, f64)> = self.measured().collect();
        vertices.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = share * vertices.iter().map(|vertex| vertex.1).sum::<f64>();
        let reached = vertices.into_iter().find(|&(_, area)| {
            left -= area;
            left <= 0.0
        });
        reached.map_or(self.min_thickness, |vertex| vertex.0)
    }

    fn report(&self, exhibit: &Exhibit, request: &ThicknessRequest) -> Report {
        let WallMap { mesh, thicknesses, areas, .. } = &*self.map;
        let point = |point: Vec3| place(point, mesh.bounds().size().length() / 1e3);
        let mut report = Report::new("Thickness report", &self.name);
        let thinnest = format!("The thinnest wall is {}, at {}.", self.length(self.min_thickness), point(self.min_at));
        match self.required.zip(self.met) {
            Some((length, met)) => {
                let kept = if met { "kept" } else { "not kept" };
                report.verdict(met, format!("{thinnest} The required {} is {kept}.", self.length(length)));
            }
            None => report.text(thinnest),
        }
        let area_below =
            |limit: f64| self.measured().filter(|vertex| vertex.0 < limit).fold(0.0, |sum, vertex| sum + vertex.1);
        let too_thin = |length: f64| ("too thin", measure(area_below(length * (1.0 - ROUNDING)), &self.unit, '²'));
        let figures = [
            ("least thickness", self.length(self.min_thickness)),
            ("median thickness", self.length(self.quantile(0.5))),
            ("of the surface is measured", percent(area_below(f64::INFINITY) / areas.iter().sum::<f64>())),
        ];
        report.figures(figures.into_iter().chain(self.required.map(too_thin)));
        report.view(exhibit);
        report.heading("Thickness");
        report.text(
            "It is measured along the inward normal. A ray counts if it leaves through a face within 45° of opposite, \
             or through the tip of a notch, so a sharp edge is no thin wall.",
        );
        report.pictures([("The thickness, from two sides", &exhibit.picture(&self.name))]);
        report.pictures([(
            "The share of the area at each thickness",
            &histogram(&exhibit.scales[0], thicknesses, areas),
        )]);
        report.heading(if self.met == Some(false) { "Regions that are too thin" } else { "The thinnest regions" });
        let row = |(region, number): (&ThinRegion, usize)| {
            vec![
                number.to_string(),
                self.length(region.thickness),
                measure(region.area, &self.unit, '²'),
                point(region.at),
            ]
        };
        report.table(
            ["No.", "Thickness", "Area", "Place"].map(String::from).into(),
            self.regions.iter().zip(1..).map(row).collect(),
        );
        report.heading("Settings");
        let within = |ball: relief::geom::Sphere| {
            ("Only within", format!("{} of {}", self.length(ball.radius), point(ball.center)))
        };
        report.list(request.within.map(sphere).map(within).into_iter().chain([("Made by", made_by())]));
        report
    }
}
