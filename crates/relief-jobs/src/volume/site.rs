//! The two surfaces that a volume lies between, and what is measured on them.

use relief::geom::{Aabb, Mesh, Vec3, shapes};
use relief::index::Bvh;
use relief::terrain::{Boundary, Earthwork, PlanPolygon, grid_heights};
use relief_draw::Canvas;
use relief_draw::legend::{percent, round_down};
use relief_draw::plan::{CutFill, SheetFrame, cut_fill_map};
use relief_io::{Georeference, GridSpace, Output};

use crate::scan::{Ground, Parcels, Pixels, bounds_in, grid_formats};
use crate::{Error, Job, Result};

/// A projection may change areas by this share. National grids stay within it, and Web Mercator does nowhere.
const MOST_DISTORTION: f64 = 0.006;
/// A boundary counts as covered to within this share of its area.
const UNCOVERED: f64 = 1e-3;
/// By default a grid has at least so many cells across.
const CELLS_ACROSS: f64 = 200.0;

/// What a terrain is measured from.
#[derive(Debug)]
pub(super) enum Base {
    Terrain(Ground),
    Level(f64),
    /// The surface that spans each polygon's rim.
    Rims,
}

#[derive(Debug)]
pub(super) struct Site {
    pub base: Base,
    pub ground: Ground,
    pub parcels: Parcels,
    /// The base as a mesh, unless it is one.
    spanned: Mesh,
    /// The ground within the boundary, if there is one.
    inside: Option<Mesh>,
    pub whole: Earthwork,
    /// For each polygon, if there are several.
    pub parts: Vec<Earthwork>,
}

/// Refuses a projection whose areas within these bounds are not those on the ground.
pub(crate) fn check_true_areas(georeference: &Georeference, bounds: Aabb) -> Result<()> {
    let scales = [bounds.min, bounds.center(), bounds.max].map(|point| georeference.area_scale([point.x, point.y]));
    match scales.into_iter().flatten().find(|scale| (scale - 1.0).abs() > MOST_DISTORTION) {
        Some(scale) => Err(Error::invalid(format!(
            "the projection shows areas here {scale:.3} times as large as they are; name a local one, such as UTM, as `to_crs`"
        ))),
        None => Ok(()),
    }
}

impl Site {
    pub fn measure(base: Base, ground: Ground, parcels: Parcels) -> Result<Self> {
        let inside = (!parcels.polygons.is_empty()).then(|| parcels.clip(&ground.mesh)).transpose()?;
        let mut site = Self {
            base,
            ground,
            parcels,
            spanned: Mesh::default(),
            inside,
            whole: Earthwork::default(),
            parts: Vec::new(),
        };
        if let Base::Level(level) = site.base {
            let Aabb { min, max } = site.after().bounds();
            let corner =
                |column: u32, row: u32| Vec3::new([min.x, max.x][column as usize], [min.y, max.y][row as usize], level);
            site.spanned = shapes::sheet(2, 2, corner).map_err(Error::invalid)?;
        }
        let are_stockpiles = matches!(site.base, Base::Rims);
        if are_stockpiles || site.parcels.polygons.len() > 1 {
            for (name, polygon) in site.parcels.polygons.clone() {
                let part = site
                    .measure_part(&polygon)
                    .map_err(|cause| site.parcels.refusal(format!("polygon {name:?}: {cause}")))?;
                site.parts.push(part);
            }
        }
        site.whole = if are_stockpiles { site.parts.iter().copied().sum() } else { site.up_to(site.after()) };
        if are_stockpiles && site.whole.area > (1.0 + UNCOVERED) * Earthwork::from_level(0.0, site.after()).area {
            return Err(site.parcels.refusal("its polygons overlap, so stockpiles would be counted twice; part them"));
        } else if site.whole.area == 0.0 {
            let [first, second] = [site.before(), site.after()].map(|mesh| mesh.bounds().center());
            return Err(Error::invalid(format!(
                "{}: they have no ground in common, and lie around {:.0}, {:.0} and {:.0}, {:.0}; check `crs` and `columns`",
                site.subject(),
                first.x,
                first.y,
                second.x,
                second.y
            )));
        }
        site.parts.truncate(if site.parts.len() > 1 { usize::MAX } else { 0 });
        Ok(site)
    }

    fn measure_part(&mut self, polygon: &PlanPolygon) -> std::result::Result<Earthwork, Box<dyn std::error::Error>> {
        let boundary = Boundary::new([polygon])?;
        let own = boundary.clip(self.after())?;
        if !matches!(self.base, Base::Rims) {
            return Ok(self.up_to(&own));
        }
        let base = polygon
            .base(&self.ground.mesh)
            .map_err(|error| format!("{error}; draw it on the ground, or give `level`"))?;
        self.spanned.append(&boundary.clip(&base)?);
        Ok(Earthwork::between(&base, &own))
    }

    fn up_to(&self, after: &Mesh) -> Earthwork {
        if let Base::Level(level) = self.base {
            Earthwork::from_level(level, after)
        } else {
            Earthwork::between(self.before(), after)
        }
    }

    fn before(&self) -> &Mesh {
        if let Base::Terrain(before) = &self.base { &before.mesh } else { &self.spanned }
    }

    fn after(&self) -> &Mesh {
        self.inside.as_ref().unwrap_or(&self.ground.mesh)
    }

    /// The box in plan around the ground that both may cover.
    pub fn common_bounds(&self) -> Aabb {
        let [first, second] = [self.before(), self.after()].map(Mesh::bounds);
        Aabb::new(Vec3 { z: 0.0, ..first.min.max(second.min) }, Vec3 { z: 0.0, ..first.max.min(second.max) })
    }

    pub fn subject(&self) -> String {
        let name = &self.ground.name;
        match &self.base {
            Base::Terrain(before) => format!("{name} against {}", before.name),
            Base::Level(level) => format!("{name} against the level {level}"),
            Base::Rims => format!(
                "{name} over the rim of {}",
                if self.parcels.polygons.len() > 1 { "each polygon" } else { "its boundary" }
            ),
        }
    }

    /// The share of the boundary's area that was not measured, if it is worth a word.
    pub fn uncovered(&self) -> Option<f64> {
        let asked: f64 = self.parcels.polygons.iter().map(|(_, polygon)| polygon.area()).sum();
        let measured =
            if self.parts.is_empty() { self.whole.area } else { self.parts.iter().map(|part| part.area).sum() };
        Some(1.0 - measured / asked).filter(|&share| !self.parcels.polygons.is_empty() && share > UNCOVERED)
    }

    pub fn warn_of_gaps(&self, job: &Job) {
        if let Some(share) = self.uncovered() {
            job.warn(format!(
                "{}: {} of it has no ground to measure, and is not in the figures",
                self.parcels.name,
                percent(share)
            ));
        }
    }

    pub fn map(&self, frame: SheetFrame) -> Canvas {
        let mut boundary = self.parcels.polygons.clone();
        if let [(name, _)] = &mut boundary[..] {
            name.clear();
        }
        let shown = CutFill {
            before: self.before(),
            after: self.after(),
            surroundings: &self.ground.mesh,
            boundary: &boundary,
            earthwork: self.whole,
        };
        cut_fill_map(&shown, frame)
    }

    /// Writes the change in height to each output that is a grid.
    pub fn write_grids(&self, job: &Job, outputs: &[Output], cell: Option<f64>) -> Result<()> {
        for (outputs, space) in grid_formats(job, outputs) {
            job.progress("sampling", None)?;
            let vertices = self.before().vertices().len().max(self.after().vertices().len());
            let area = self.whole.area;
            let cell = cell
                .unwrap_or_else(|| round_down((1.5 * (area / vertices as f64).sqrt()).min(area.sqrt() / CELLS_ACROSS)));
            let pixels = Pixels::covering(bounds_in(&space, &self.common_bounds().corners()), cell)?;
            let [before, after] = [self.before(), self.after()].map(|mesh| heights(mesh, &pixels, &space));
            let grid = pixels.grid(after.into_iter().zip(before).map(|(after, before)| after - before).collect())?;
            outputs.into_iter().try_for_each(|output| output.write_grid(&grid, &space))?;
        }
        Ok(())
    }
}

/// A mesh's heights at the pixels' centres, row by row from the south.
fn heights(mesh: &Mesh, pixels: &Pixels, space: &GridSpace) -> Vec<f64> {
    let [xs, ys] = [0, 1].map(|axis| pixels.centers(axis));
    if space.is_working() {
        return grid_heights(mesh, &xs, &ys);
    }
    let tree = Bvh::new(mesh.clone());
    let centers = ys.iter().flat_map(|&y| xs.iter().map(move |&x| space.to_working([x, y])));
    centers.map(|[x, y]| tree.height(x, y).unwrap_or(f64::NAN)).collect()
}
