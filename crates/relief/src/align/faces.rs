//! A mesh as a surface to sample and to measure against.

use std::sync::OnceLock;

use super::surface::{Foot, Surfel};
use crate::geom::{Mesh, Vec3, median};
use crate::index::Bvh;
use crate::mesh::adjacency::VertexFaces;
use crate::mesh::weld;
use crate::random::Random;

/// The noise is measured at so many faces.
const PROBES: usize = 300;
/// Faces that bend by more than this many radians meet at an edge of the part, which is no noise.
const CREASE: f64 = 0.75;

pub(super) struct Faces<'a> {
    mesh: &'a Mesh,
    /// The area of each face and of all before it.
    running_area: Vec<f64>,
    pub area: f64,
    bvh: OnceLock<Bvh>,
}

impl<'a> Faces<'a> {
    /// `None` if it has no area.
    pub fn new(mesh: &'a Mesh) -> Option<Self> {
        let mut area = 0.0;
        let mut running_area = Vec::with_capacity(mesh.faces().len());
        for face in mesh.triangles() {
            area += face.area_normal().length();
            running_area.push(area);
        }
        area.is_normal().then(|| Self { mesh, running_area, area, bvh: OnceLock::new() })
    }

    /// The first call builds it on all threads, so that must not come from parallel work.
    pub fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| Bvh::new(self.mesh.clone()))
    }

    /// Points spread evenly by area: one somewhere in each of `count` equal shares of the faces.
    pub fn surfels(&self, count: usize) -> impl Iterator<Item = Surfel> {
        let mut random = Random::new(count as u64);
        self.spread(count).map(move |face| {
            let shares = [random.between(0.0, 1.0), random.between(0.0, 1.0)];
            self.surfel(face, self.mesh.triangle(face).point_at(shares))
        })
    }

    #[inline]
    pub fn nearest(&self, to: Vec3, limit: f64, leeway: f64) -> Option<Foot> {
        let nearest = self.bvh().nearest(to, limit)?;
        Some(Foot { surfel: self.surfel(nearest.face as usize, nearest.point), leeway })
    }

    /// How far the faces usually stray from the smooth surface that they stand for, by noise or by their size. It is
    /// half of how far a face's corner lies off its neighbour's plane, and so zero on the flat faces of a design.
    pub fn noise(&self) -> f64 {
        let welded = weld(self.mesh.vertices());
        let corners = self.mesh.faces().iter().map(|face| face.map(|vertex| welded[vertex as usize]));
        let joined = Mesh::trusted(self.mesh.vertices().to_vec(), corners.collect());
        let adjacency = VertexFaces::new(&joined);
        let across = |face: usize, edge: usize| {
            let [from, to] = [edge, (edge + 1) % 3].map(|corner| joined.faces()[face][corner]);
            let mut others = adjacency.around(from as usize).iter().map(|&other| other as usize);
            let other = others.find(|&other| other != face && joined.faces()[other].contains(&to))?;
            let [own, beside] = [face, other].map(|face| joined.triangle(face).area_normal());
            let bend = own.normalized()?.dot(beside.normalized()?).abs().min(1.0).acos();
            let length = joined.vertices()[from as usize].distance(joined.vertices()[to as usize]);
            (bend < CREASE).then(|| bend * own.length().min(beside.length()) / length)
        };
        let at_face = |face: usize| (0..3).filter_map(|edge| across(face, edge)).sum::<f64>() / 3.0;
        median(self.spread(PROBES).map(at_face)).unwrap_or(0.0)
    }

    fn spread(&self, count: usize) -> impl Iterator<Item = usize> {
        let mut random = Random::new(1);
        (0..count).map(move |nth| {
            let before = (nth as f64 + random.between(0.0, 1.0)) / count as f64 * self.area;
            self.running_area.partition_point(|&area| area <= before).min(self.running_area.len() - 1)
        })
    }

    #[inline]
    fn surfel(&self, face: usize, point: Vec3) -> Surfel {
        let normal = self.mesh.triangle(face).area_normal().normalized();
        Surfel { point, normal: normal.unwrap_or(Vec3::Z), roughness: 0.0, is_flat: normal.is_some() }
    }
}
