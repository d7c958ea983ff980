//! A map of a part's wall thickness, as `query::thickness` defines that.
//!
//! The least thickness is exact on the faces. The map has one ray from each vertex, and where a face holds a much
//! thinner place than its corners show, as between two slots that cross, the nearest corner takes that.

use rayon::prelude::*;

use super::InspectError;
use super::regions::{regions, vertex_areas};
use crate::geom::{Mesh, Sphere, Triangle, Vec3, median};
use crate::index::Bvh;
use crate::mesh::adjacency::VertexFaces;
use crate::mesh::crop::{refine_at_sphere, refine_to_length};
use crate::mesh::weld;
use crate::progress::{Progress, report};
use crate::query::PreparedMesh;
use crate::query::thickness::{Rays, face_thickness, least_thickness, thickness_along};

/// Faces are split until their edges are at most this share of the side of a square of the part's area.
const LONGEST_EDGE: f64 = 1.0 / 90.0;
const MOST_FACES: usize = 300_000;
/// A vertex whose faces all lie within this cosine of its normal has a ray of its own. At an edge of the part, the
/// least of its faces' rays stands in.
const SMOOTH: f64 = 0.985;
/// Those start this share of the way from the vertex to the middle of their face.
const INSET: f64 = 0.1;
/// A face is searched for a place that is thinner than this share of what its corners show, and of most walls.
const HIDDEN: f64 = 0.8;

/// How thick a part's walls are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WallMap {
    /// The part, wound outward and without the faces inside its solid. Its vertices are the given ones, then those
    /// added where faces were cut or too coarse.
    pub mesh: Mesh,
    /// The thickness behind each vertex. NaN where no ray counts, and outside the sphere that was asked about.
    pub thicknesses: Vec<f64>,
    /// The area that each vertex stands for.
    pub areas: Vec<f64>,
    /// The least thickness, anywhere on a face.
    pub least: f64,
    /// The middle of the wall there, or the nearest point to that within the sphere.
    pub least_at: Vec3,
}

/// A connected region of the surface behind which the wall is thin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct ThinRegion {
    /// Its least thickness.
    pub thickness: f64,
    /// Its area.
    pub area: f64,
    /// Where on the surface it is thinnest.
    pub at: Vec3,
    /// The vertex that is there.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub vertex: usize,
}

impl WallMap {
    /// The regions that are thinner than `limit`, the thinnest first. A wall has one on either side.
    pub fn thinner_than(&self, limit: f64) -> Vec<ThinRegion> {
        let is_thin =
            self.thicknesses.iter().zip(&self.areas).map(|(&thickness, &area)| thickness < limit && area > 0.0);
        let describe = |members: Vec<usize>| {
            let vertex =
                members.iter().copied().min_by(|&a, &b| self.thicknesses[a].total_cmp(&self.thicknesses[b]))?;
            let area = members.iter().map(|&member| self.areas[member]).sum();
            Some(ThinRegion { thickness: self.thicknesses[vertex], area, at: self.mesh.vertices()[vertex], vertex })
        };
        let mut thin: Vec<_> =
            regions(&self.mesh, &is_thin.collect::<Vec<_>>()).into_iter().filter_map(describe).collect();
        thin.sort_by(|a, b| a.thickness.total_cmp(&b.thickness));
        thin
    }
}

/// Measures a closed part along the inward normal from each place of its surface, or from those `within` a sphere.
///
/// A ray counts if it leaves through a face within 45° of opposite, or through the tip of a notch. The winding is
/// mended, and shells that overlap count as one.
pub fn wall_thickness(part: &Mesh, within: Option<Sphere>, progress: Progress) -> Result<WallMap, InspectError> {
    if within.is_some_and(|sphere| !(sphere.radius > 0.0 && sphere.radius.is_finite())) {
        return Err(InspectError::Length("within"));
    }
    let whole = PreparedMesh::new(part).map_err(|error| InspectError::Mesh("the part", error))?;
    if !whole.is_closed() {
        return Err(InspectError::Open);
    }
    let solid = whole.exposed();
    report(progress, 0.2)?;
    // The pieces of faces that were cut have corners of their own.
    let welded = weld(solid.mesh().vertices());
    let faces = solid.mesh().faces().iter().map(|face| face.map(|vertex| welded[vertex as usize]));
    let mut mesh = Mesh::trusted(solid.mesh().vertices().to_vec(), faces.collect());
    if let Some(sphere) = within {
        mesh = refine_at_sphere(&mesh, sphere);
    }
    let is_asked = |point: Vec3| within.is_none_or(|sphere| sphere.contains(point));
    let asked: Vec<Triangle> = mesh.triangles().filter(|face| face.0.into_iter().all(is_asked)).collect();
    if asked.is_empty() {
        return Err(InspectError::NothingWithin);
    }
    let thinnest = least_thickness(&solid.bvh, &asked, Rays::Starting).ok_or(InspectError::NoWall)?;
    report(progress, 0.4)?;

    let longest = LONGEST_EDGE * solid.area().sqrt();
    let mesh = refine_to_length(&mesh, longest, MOST_FACES, |_| true).mesh;
    let areas = vertex_areas(&mesh);
    let mut thicknesses = vertex_rays(&solid.bvh, &mesh, is_asked);
    report(progress, 0.7)?;
    lower_at_hidden_places(&solid.bvh, &mesh, is_asked, thinnest.distance, &mut thicknesses);
    // A ray between two faces' normals can be a trace shorter than any of theirs.
    thicknesses.iter_mut().filter(|value| **value < thinnest.distance).for_each(|value| *value = thinnest.distance);
    let from_thinnest = |&vertex: &usize| mesh.vertices()[vertex].distance(thinnest.from);
    let candidates = (0..areas.len()).filter(|&vertex| areas[vertex] > 0.0 && is_asked(mesh.vertices()[vertex]));
    if let Some(vertex) = candidates.min_by(|a, b| from_thinnest(a).total_cmp(&from_thinnest(b))) {
        thicknesses[vertex] = thinnest.distance;
    }
    welded.iter().enumerate().for_each(|(vertex, &first)| thicknesses[vertex] = thicknesses[first as usize]);

    let middle = thinnest.from + thinnest.through * (thinnest.distance / 2.0);
    let least_at = within
        .filter(|sphere| !sphere.contains(middle))
        .map_or(middle, |sphere| sphere.center.lerp(middle, sphere.radius / sphere.center.distance(middle)));
    Ok(WallMap { mesh, thicknesses, areas, least: thinnest.distance, least_at })
}

fn vertex_rays(solid: &Bvh, mesh: &Mesh, is_asked: impl Fn(Vec3) -> bool + Sync) -> Vec<f64> {
    let adjacency = VertexFaces::new(mesh);
    let behind = |(vertex, normal): (usize, Vec3)| {
        let point = Some(mesh.vertices()[vertex]).filter(|&point| is_asked(point))?;
        let faces = adjacency.around(vertex).iter().map(|&face| mesh.triangle(face as usize));
        let faces = faces.filter_map(|face| Some((face.centroid(), face.area_normal().normalized()?)));
        if faces.clone().all(|(_, own)| own.dot(normal) > SMOOTH) {
            return thickness_along(solid, point, -normal);
        }
        faces.filter_map(|(middle, own)| thickness_along(solid, point.lerp(middle, INSET), -own)).reduce(f64::min)
    };
    mesh.vertex_normals().into_par_iter().enumerate().map(|vertex| behind(vertex).unwrap_or(f64::NAN)).collect()
}

/// No ray is shorter than `least`, so faces that show little more are not searched.
fn lower_at_hidden_places(
    solid: &Bvh,
    mesh: &Mesh,
    is_asked: impl Fn(Vec3) -> bool + Sync,
    least: f64,
    thicknesses: &mut [f64],
) {
    let usual = median(thicknesses.iter().copied().filter(|value| !value.is_nan())).unwrap_or(f64::INFINITY);
    let hidden = |(index, corners): (usize, &[u32; 3])| {
        let face = Some(mesh.triangle(index)).filter(|face| face.0.into_iter().all(&is_asked))?;
        let shown = corners.iter().map(|&vertex| thicknesses[vertex as usize]).fold(usual, f64::min);
        let limit = Some(HIDDEN * shown).filter(|&limit| limit > least)?;
        let wall = face_thickness(solid, face, Rays::Starting, limit)?;
        let weights = Vec3::from(face.barycentric(wall.from));
        Some((corners[weights.max_axis()] as usize, wall.distance))
    };
    let found: Vec<(usize, f64)> = mesh.faces().par_iter().enumerate().filter_map(hidden).collect();
    found.into_iter().for_each(|(vertex, thickness)| thicknesses[vertex] = thicknesses[vertex].min(thickness));
}
