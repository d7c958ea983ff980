//! Breaklines and boundaries, from their files to the terrain.

use relief::geom::{Aabb, Mesh, Vec3};
use relief::terrain::{Boundary, PlanPolygon, Scanner, TerrainError};
use relief_io::{LineSelection, Linework};

use super::polyline::Polyline;
use super::request::{AreaOptions, LineOptions};
use crate::{Data, Error, Job, Result};

/// Lines that meet may differ by so many metres in height, unless an option says otherwise.
const TOLERANCE: f64 = 0.02;
/// A vertex at the height 0 has none of its own, if it is so many metres farther from the ground than the line's others.
const FAR_FROM_GROUND: f64 = 2.0;
/// Lines are in other coordinates if they lie farther from the points than so many times their size, or so many metres
/// beyond twice their range of heights.
const FAR_FROM_TERRAIN: f64 = 10.0;
const FAR_IN_HEIGHT: f64 = 50.0;

/// The lines of one input, and its name.
fn read(job: &mut Job, data: &Data<Polyline>, role: &str, selection: LineSelection) -> Result<(Vec<Linework>, String)> {
    match data {
        Data::Memory(line) => Ok((vec![line.0.clone().into()], role.to_owned())),
        Data::File(path) => job.lines(path, selection),
    }
}

fn place(point: Vec3) -> String {
    format!("{:.3}, {:.3}", point.x, point.y)
}

pub(super) fn insert_breaklines(job: &mut Job, options: &LineOptions, scanner: &mut Scanner) -> Result<()> {
    let terrain = scanner.terrain().bounds();
    let selection = LineSelection { layers: &options.breakline_layer, option: "breakline_layer", terrain };
    let inputs =
        options.breaklines.iter().map(|data| read(job, data, "`breaklines`", selection)).collect::<Result<Vec<_>>>()?;
    let metre = job.georeference().metres().map_or(1.0, f64::recip);
    let tolerance = options.breakline_tolerance.unwrap_or(TOLERANCE * metre);
    if tolerance.is_nan() || tolerance < 0.0 {
        return Err(Error::invalid("`breakline_tolerance` must be 0 or more"));
    }
    for (items, name) in &inputs {
        let refuse = |cause: String| Error::invalid(format!("{name}: {cause}"));
        let lines = || items.iter().flat_map(Linework::lines);
        lines().try_for_each(|line| check_heights(line, scanner, metre)).map_err(refuse)?;
        check_near(Aabb::around(lines().flatten().copied()), terrain, metre).map_err(refuse)?;
    }
    for (items, name) in &inputs {
        job.progress("scanning", None)?;
        for line in items.iter().flat_map(Linework::lines) {
            scanner.insert_breakline(line, tolerance).map_err(|error| match error {
                TerrainError::TwoHeights { .. } => {
                    Error::invalid(format!("{name}: {error}; mend one, or raise `breakline_tolerance`"))
                }
                _ => Error::invalid(format!("{name}: {error}")),
            })?;
        }
    }
    Ok(())
}

/// Refuses a line without heights. A drawing gives such a line, and any vertex that was snapped to one, the height 0.
fn check_heights(line: &[Vec3], scanner: &Scanner, metre: f64) -> std::result::Result<(), String> {
    const WAY_OUT: &str = "give it heights, or choose other layers with `breakline_layer`";
    if let Some(&point) = line.iter().find(|point| point.z.is_nan()) {
        return Err(format!("a line has no height at {}; {WAY_OUT}", place(point)));
    }
    let terrain = scanner.terrain();
    let bounds = terrain.bounds();
    if bounds.is_empty() || line.iter().all(|point| point.z != 0.0) {
        return Ok(());
    }
    let off_ground = |point: &Vec3| {
        (point.z - terrain.height(point.x, point.y).unwrap_or(point.z.clamp(bounds.min.z, bounds.max.z))).abs()
    };
    let allowed =
        line.iter().filter(|point| point.z != 0.0).map(off_ground).fold(0.0, f64::max) + FAR_FROM_GROUND * metre;
    match line.iter().find(|point| point.z == 0.0 && off_ground(point) > allowed) {
        Some(&point) => Err(format!(
            "a line has the height 0 at {}, far from the ground, as if it had none; {WAY_OUT}, or if 0 is meant make it 0.0001",
            place(point)
        )),
        None => Ok(()),
    }
}

fn check_near(lines: Aabb, terrain: Aabb, metre: f64) -> std::result::Result<(), String> {
    let size = terrain.size().max(lines.size());
    let reach = Vec3 { z: 2.0 * size.z + FAR_IN_HEIGHT * metre, ..Vec3::splat(FAR_FROM_TERRAIN * size.max_element()) };
    if terrain.is_empty() || lines.overlaps(Aabb::new(terrain.min - reach, terrain.max + reach)) {
        return Ok(());
    }
    let [own, other] = [lines, terrain].map(|bounds| format!("{}, {:.3}", place(bounds.center()), bounds.center().z));
    Err(format!("its lines lie around {own}, but the points around {other}; give both in one system and unit"))
}

/// The polygons of a boundary.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parcels {
    /// Each with the name that its file gives it, or else its number.
    pub polygons: Vec<(String, PlanPolygon)>,
    /// That of its last input, for messages.
    pub name: String,
}

impl Parcels {
    /// `terrain` is the box around the ground that they lie on.
    pub fn read(job: &mut Job, options: &AreaOptions, terrain: Aabb) -> Result<Self> {
        let plan = |ring: &Vec<Vec3>| ring.iter().map(|point| [point.x, point.y]).collect::<Vec<_>>();
        let mut parcels = Self::default();
        let mut rings = Vec::new();
        let mut names_of_rings = Vec::new();
        for data in &options.boundary {
            let (items, name) = read(
                job,
                data,
                "`boundary`",
                LineSelection { layers: &options.boundary_layer, option: "boundary_layer", terrain },
            )?;
            for Linework { name: own, points, holes, .. } in items {
                let ends = [points.first(), points.last()].map(|end| end.map(|point| place(*point)));
                if let Some(holes) = holes {
                    parcels
                        .polygons
                        .push((own, PlanPolygon { outer: plan(&points), holes: holes.iter().map(plan).collect() }));
                } else if ends[0] == ends[1] || data.path().is_none() {
                    rings.push(plan(&points));
                    names_of_rings.push(own);
                } else {
                    let end = ends[0].clone().unwrap_or_default();
                    return Err(Error::invalid(format!(
                        "{name}: the line from {end} is not closed; join it into a polygon, or choose other layers with `boundary_layer`"
                    )));
                }
            }
            parcels.name = name;
        }
        parcels.polygons.extend(
            PlanPolygon::nested(&rings).into_iter().map(|(ring, polygon)| (names_of_rings[ring].clone(), polygon)),
        );
        for (number, (name, _)) in (1..).zip(&mut parcels.polygons).filter(|(_, (name, _))| name.is_empty()) {
            *name = number.to_string();
        }
        Ok(parcels)
    }

    pub fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("{}: {cause}", self.name))
    }

    /// The part of a terrain inside them, of which there must be some.
    pub fn clip(&self, mesh: &Mesh) -> Result<Mesh> {
        let boundary = Boundary::new(self.polygons.iter().map(|(_, polygon)| polygon));
        let inside = boundary.and_then(|boundary| boundary.clip(mesh)).map_err(|error| self.refusal(error))?;
        if inside.faces().is_empty() {
            let middle = place(mesh.bounds().center());
            return Err(self.refusal(format!("it holds none of the ground around {middle}; give both in one system")));
        }
        Ok(inside)
    }
}
