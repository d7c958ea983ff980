//! The deviation of one surface from another, by closest points.
//!
//! 1. Split the reference's faces until they are about as fine as the other surface's, or as a budget allows.
//! 2. From each vertex, find the closest point of the other surface, and whether that covers it (`deviation`).
//! 3. Where the other surface is finer still, see whether one of its vertices stands out from what was found nearby.
//!    Split the faces there further, and measure their vertices too.
//! 4. Sum by area (`figures`).

use rayon::prelude::*;

use super::InspectError;
use super::deviation::{Across, Other};
use super::figures::{ChangedRegion, DeviationFigures, summarize};
use crate::align::surface::ScanSurface;
use crate::geom::{Mesh, Triangle, Vec3, median, round_length_down};
use crate::index::PointTree;
use crate::mesh::crop::refine_to_length;
use crate::mesh::refine;
use crate::progress::{Progress, report};
use crate::query::{PrepareError, PreparedMesh};

/// The reference's edges are at most this many times as long as the other surface's usually are,
const COARSER: f64 = 3.0;
/// and at most this share of its size, so that the outline of what is covered is true on a coarse design too.
const LONGEST_EDGE: f64 = 1.0 / 120.0;
/// About the most faces that each of the two splittings adds.
const MOST_FACES: usize = 600_000;
/// A face that splitting leaves has about this share of its longest edge squared as its area.
const FACE_AREA: f64 = 0.15;
/// The other surface can hold detail that the reference's vertices miss where its edges are this many times shorter.
const DETAIL: f64 = 6.0;
/// The default tolerance is a round length near this share of the reference's size: 0.05 for a jaw in millimetres.
const TOLERANCE: f64 = 1e-3;
/// A surface is inside out if this many times more places face the other way than the same.
const INSIDE_OUT: usize = 10;

/// One of the two surfaces of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
pub enum Compared {
    /// The first, on which results are given.
    Reference,
    /// The second.
    Other,
}

/// How two surfaces are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The deviation to either side that counts as none. By default about a thousandth of the reference's size.
    pub tolerance: Option<f64>,
    /// The open surface that is inside out, and is turned first.
    pub flip: Option<Compared>,
}

/// How a surface deviates from its reference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The reference, wound outward. Its vertices are the given ones, then those added where faces were too coarse.
    pub mesh: Mesh,
    /// Each vertex's signed distance to the other surface, positive where that stands proud. NaN if it is not covered.
    pub deviations: Vec<f64>,
    /// The area that each vertex stands for.
    pub areas: Vec<f64>,
    /// The tolerance that was used.
    pub tolerance: f64,
    /// The sums.
    pub figures: DeviationFigures,
    /// Each connected region beyond the tolerance, the greatest volume first.
    pub regions: Vec<ChangedRegion>,
    /// The open surface that was turned because it faced away from a closed one.
    pub turned: Option<Compared>,
    /// Whether the other surface has no rim, so that no scanner has missed what it does not cover.
    pub is_other_closed: bool,
}

/// Measures how far `other` lies from each place of `reference`. `other` may be a cloud: a mesh without faces.
///
/// A place is not covered if its closest point is on the other surface's rim, faces the other way, or belongs to
/// another part of the reference.
pub fn compare(
    reference: &Mesh,
    other: &Mesh,
    options: &CompareOptions,
    progress: Progress,
) -> Result<Comparison, InspectError> {
    if options.tolerance.is_some_and(|tolerance| !(tolerance > 0.0 && tolerance.is_finite())) {
        return Err(InspectError::Length("tolerance"));
    }
    let prepare = |mesh: &Mesh, which: Compared| {
        let name = if which == Compared::Reference { "the reference" } else { "the other surface" };
        let mut prepared = PreparedMesh::new(mesh).map_err(|error| InspectError::Mesh(name, error))?;
        let open: Vec<bool> =
            prepared.shells.iter().map(|shell| !shell.closed && options.flip == Some(which)).collect();
        prepared.turn_shells(&open);
        Ok::<_, InspectError>(prepared)
    };
    let as_mesh = || (!other.faces().is_empty()).then(|| prepare(other, Compared::Other)).transpose();
    let (whole, other_mesh) = rayon::join(|| prepare(reference, Compared::Reference), as_mesh);
    let whole = whole?;
    let other_mesh = other_mesh?;
    let surface = match &other_mesh {
        Some(mesh) => Other::of_mesh(mesh, visible(mesh)),
        None => Other::Cloud(
            ScanSurface::new(other).ok_or(InspectError::Mesh("the other surface", PrepareError::NoSurface))?,
        ),
    };
    let tolerance = options.tolerance.unwrap_or_else(|| round_length_down(TOLERANCE * whole.diameter()));
    report(progress, 0.3)?;
    let mut map = DeviationMap::new(visible(&whole), &surface, other, progress)?;

    let count = |is_wanted: fn(&Across) -> bool| map.across.iter().filter(|across| is_wanted(across)).count();
    let covered = count(|across| matches!(across, Across::Covered(..)));
    if count(|across| matches!(across, Across::Reversed)) > INSIDE_OUT * covered && options.flip.is_none() {
        let flip = match [whole.closed, other_mesh.is_some_and(|mesh| mesh.closed)] {
            [true, false] => Some(Compared::Other),
            [false, true] => Some(Compared::Reference),
            [false, false] => return Err(InspectError::OppositeSides),
            [true, true] => return Err(InspectError::NothingCovered),
        };
        return Ok(Comparison {
            turned: flip,
            ..compare(reference, other, &CompareOptions { flip, ..*options }, progress)?
        });
    }
    map.seek_detail(tolerance, progress)?;
    let mut comparison = summarize(map.mesh, &map.across, tolerance).ok_or(InspectError::NothingCovered)?;
    whole.copy_to_twins(&mut comparison.deviations);
    let is_other_closed = matches!(&surface, Other::Mesh { is_on_rim, .. } if !is_on_rim.contains(&true));
    Ok(Comparison { is_other_closed, ..comparison })
}

/// Without the faces that overlapping shells hide. One shell hides none that are worth the search.
fn visible(mesh: &PreparedMesh) -> &PreparedMesh {
    if mesh.closed && mesh.shells.len() > 1 { mesh.exposed() } else { mesh }
}

struct DeviationMap<'a> {
    reference: &'a PreparedMesh,
    other: &'a Other<'a>,
    /// The reference with its faces split, so that no edge is longer than the pitch.
    mesh: Mesh,
    pitch: f64,
    /// For each of its vertices.
    across: Vec<Across>,
}

impl<'a> DeviationMap<'a> {
    /// `given` is the other surface as it was given.
    fn new(
        reference: &'a PreparedMesh,
        other: &'a Other,
        given: &Mesh,
        progress: Progress,
    ) -> Result<Self, InspectError> {
        let some_faces = given.triangles().step_by(given.faces().len() / 1000 + 1);
        let usual_edge = match other {
            Other::Mesh { .. } => median(some_faces.map(|face| face.longest_edge())).unwrap_or(0.0),
            Other::Cloud(cloud) => (cloud.area() / given.vertices().len() as f64).sqrt(),
        };
        let finest = (reference.area() / MOST_FACES as f64 / FACE_AREA).sqrt();
        let pitch = (COARSER * usual_edge).min(LONGEST_EDGE * reference.size()).max(finest);
        let mesh = refine_to_length(reference.mesh(), pitch, MOST_FACES, |_| true).mesh;
        let mut map = Self { reference, other, mesh, pitch, across: Vec::new() };
        map.measure_new_vertices(progress)?;
        Ok(map)
    }

    fn measure_new_vertices(&mut self, progress: Progress) -> Result<(), InspectError> {
        const RUN: usize = 2048;
        let done = self.across.len();
        let normals = self.mesh.vertex_normals();
        self.across.resize(normals.len(), Across::Nothing);
        self.across[done..].par_chunks_mut(RUN).enumerate().try_for_each(|(run, found)| {
            let mut last = None;
            for (across, vertex) in
                found.iter_mut().zip(done + run * RUN..).filter(|&(_, vertex)| normals[vertex] != Vec3::ZERO)
            {
                *across = self.other.across(self.reference, self.mesh.vertices()[vertex], normals[vertex], &mut last);
            }
            report(progress, 0.0)
        })?;
        Ok(())
    }

    fn seek_detail(&mut self, tolerance: f64, progress: Progress) -> Result<(), InspectError> {
        let Other::Mesh { mesh: other, .. } = self.other else { return Ok(()) };
        // A scan that needed next to no splitting is as fine as the other, and knows of no smaller detail.
        if self.mesh.faces().len() < self.reference.mesh().faces().len() * 3 / 2 {
            return Ok(());
        }
        let mut is_fine = vec![false; other.mesh().vertices().len()];
        for (corners, face) in other.mesh().faces().iter().zip(other.mesh().triangles()) {
            if face.edges().iter().any(|[from, to]| (*to - *from).length_squared() < (self.pitch / DETAIL).powi(2)) {
                corners.iter().for_each(|&vertex| is_fine[vertex as usize] = true);
            }
        }
        let fine: Vec<Vec3> =
            other.mesh().vertices().iter().zip(is_fine).filter(|pair| pair.1).map(|pair| *pair.0).collect();
        let beside = |vertex: u32| match self.across[vertex as usize] {
            Across::Covered(_, deviation) => Some(deviation),
            _ => None,
        };
        let tree = PointTree::new(if fine.is_empty() { &[] } else { self.mesh.vertices() });
        let stands_out = |&vertex: &Vec3| {
            let foot = self.reference.bvh.nearest(vertex, LONGEST_EDGE * DETAIL * self.reference.size())?;
            let own = foot.distance * (vertex - foot.point).dot(self.reference.normal(foot.face)).signum();
            let mut range = [f64::INFINITY, f64::NEG_INFINITY];
            tree.within(foot.point, self.pitch, |slot, _| {
                beside(tree.order()[slot]).inspect(|&value| range = [range[0].min(value), range[1].max(value)]);
            });
            let margin = tolerance.max(0.05 * own.abs());
            (range[0] <= range[1] && (own < range[0] - margin || own > range[1] + margin)).then_some(foot.point)
        };
        let places: Vec<Vec3> = fine.par_iter().filter_map(stands_out).collect();
        if places.is_empty() {
            return Ok(());
        }
        let places = PointTree::new(&places);
        let too_coarse = |face: &Triangle| {
            let length = face.longest_edge();
            length > self.pitch / (4.0 * DETAIL) && places.nearest(face.centroid(), 2.0 * length).is_some()
        };
        self.mesh = refine(&self.mesh, MOST_FACES, too_coarse).mesh;
        self.measure_new_vertices(progress)
    }
}
