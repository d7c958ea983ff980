//! The reference, split finely enough, with what lies across from each of its vertices.

use rayon::prelude::*;

use super::InspectError;
use super::deviation::{Across, Other};
use crate::geom::{Mesh, Triangle, Vec3, median};
use crate::index::PointTree;
use crate::mesh::crop::refine_to_length;
use crate::mesh::refine;
use crate::progress::{Progress, report};
use crate::query::PreparedMesh;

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

pub(super) struct Survey<'a> {
    pub reference: &'a PreparedMesh,
    pub other: &'a Other<'a>,
    /// The reference with its faces split, so that no edge is longer than the pitch.
    pub mesh: Mesh,
    pub pitch: f64,
    /// For each of its vertices.
    pub normals: Vec<Vec3>,
    pub across: Vec<Across>,
}

impl<'a> Survey<'a> {
    /// `given` is the other surface as it was given.
    pub fn new(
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
        let mut survey = Self { reference, other, mesh, pitch, normals: Vec::new(), across: Vec::new() };
        survey.measure_new_vertices(progress)?;
        Ok(survey)
    }

    /// NaN where a vertex is not covered.
    pub fn deviations(&self) -> Vec<f64> {
        self.across.iter().map(|across| across.deviation().unwrap_or(f64::NAN)).collect()
    }

    pub fn replace(&mut self, findings: Vec<(usize, Across)>) {
        findings.into_iter().for_each(|(vertex, across)| self.across[vertex] = across);
    }

    fn measure_new_vertices(&mut self, progress: Progress) -> Result<(), InspectError> {
        const RUN: usize = 2048;
        let done = self.across.len();
        self.normals = self.mesh.vertex_normals();
        let normals = &self.normals;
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

    /// Where the other surface is finer still, measures again around each of its vertices that stands out.
    pub fn seek_detail(&mut self, tolerance: f64, progress: Progress) -> Result<(), InspectError> {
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
        let beside = |vertex: u32| self.across[vertex as usize].deviation();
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
        self.split_around(&places, self.pitch / (4.0 * DETAIL), progress)
    }

    /// Splits the faces around some places until no edge there is longer than `finest`, and measures the new vertices.
    pub fn split_around(&mut self, places: &[Vec3], finest: f64, progress: Progress) -> Result<(), InspectError> {
        if places.is_empty() {
            return Ok(());
        }
        let places = PointTree::new(places);
        let too_coarse = |face: &Triangle| {
            let length = face.longest_edge();
            length > finest && places.nearest(face.centroid(), 2.0 * length).is_some()
        };
        self.mesh = refine(&self.mesh, MOST_FACES, too_coarse).mesh;
        self.measure_new_vertices(progress)
    }
}
