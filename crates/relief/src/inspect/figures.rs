//! The sums of a comparison, over the whole and over each region that changed.

use super::comparison::Comparison;
use super::deviation::Across;
use super::regions::{regions, vertex_areas};
use super::survey::Survey;
use crate::geom::{Mesh, Triangle, Vec3};

/// How a surface deviates from its reference, by area over the places that it covers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct DeviationFigures {
    /// The mean deviation, which is positive where the other surface stands proud.
    pub mean: f64,
    /// Its root mean square.
    pub rms: f64,
    /// The least deviation.
    pub min: f64,
    /// Where that is.
    pub min_at: Vec3,
    /// The greatest deviation.
    pub max: f64,
    /// Where that is.
    pub max_at: Vec3,
    /// The share of the covered area that is within the tolerance.
    pub within: f64,
    /// The volume between the surfaces where the other falls short.
    pub lost_volume: f64,
    /// The volume between them where it stands proud.
    pub gained_volume: f64,
    /// The share of the reference's area that is covered.
    pub covered: f64,
}

/// A connected region that deviates by more than the tolerance, to one side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct ChangedRegion {
    /// Its greatest deviation: negative for a loss, and positive for a gain.
    pub depth: f64,
    /// The volume between the surfaces there.
    pub volume: f64,
    /// Its area on the reference.
    pub area: f64,
    /// Where on the reference it is deepest.
    pub at: Vec3,
    /// The vertex that is there.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub vertex: usize,
}

/// A change that was measured whole.
pub(super) struct Solid {
    /// The reference's vertices that bound it.
    pub members: Vec<usize>,
    /// Those of them that were not covered, with their deviations.
    pub joined: Vec<(usize, f64)>,
    pub volume: f64,
}

/// What each vertex of the reference stands for.
pub(super) struct Shares {
    /// NaN where it is not covered.
    deviations: Vec<f64>,
    pub areas: Vec<f64>,
    pub volumes: Vec<f64>,
}

impl Shares {
    pub fn of(survey: &Survey) -> Self {
        Self {
            deviations: survey.deviations(),
            areas: vertex_areas(&survey.mesh),
            volumes: vertex_volumes(&survey.mesh, &survey.across),
        }
    }

    pub fn covered_area(&self) -> f64 {
        self.areas.iter().zip(&self.deviations).filter(|pair| !pair.1.is_nan()).map(|pair| pair.0).sum()
    }

    /// Puts a solid's volume in place of what its vertices swept, and returns those that are beyond the tolerance.
    fn take_solid(&mut self, solid: Solid, tolerance: f64) -> Vec<usize> {
        let Solid { mut members, joined, volume } = solid;
        joined.into_iter().for_each(|(vertex, deviation)| self.deviations[vertex] = deviation);
        members.iter().for_each(|&vertex| self.volumes[vertex] = 0.0);
        members.retain(|&vertex| self.deviations[vertex].abs() > tolerance);
        members.iter().for_each(|&vertex| self.volumes[vertex] = volume / members.len() as f64);
        members
    }
}

/// `None` if nothing is covered.
pub(super) fn summarize(mesh: Mesh, mut shares: Shares, solids: Vec<Solid>, tolerance: f64) -> Option<Comparison> {
    let solids: Vec<Vec<usize>> = solids.into_iter().map(|solid| shares.take_solid(solid, tolerance)).collect();
    let covered_area = Some(shares.covered_area()).filter(|&area| area > 0.0)?;
    let Shares { deviations, areas, volumes } = shares;
    let covered: Vec<usize> = (0..areas.len()).filter(|&vertex| !deviations[vertex].is_nan()).collect();
    let by_deviation = |&a: &usize, &b: &usize| deviations[a].total_cmp(&deviations[b]);
    let least = covered.iter().copied().min_by(by_deviation)?;
    let greatest = covered.iter().copied().max_by(by_deviation)?;
    let mean = |value: &dyn Fn(f64) -> f64| {
        covered.iter().map(|&vertex| value(deviations[vertex]) * areas[vertex]).sum::<f64>() / covered_area
    };
    let volume_of = |sign: f64| {
        covered
            .iter()
            .filter(|&&vertex| sign * deviations[vertex] > 0.0)
            .fold(0.0, |sum, &vertex| sum + volumes[vertex])
            .max(0.0)
    };
    let figures = DeviationFigures {
        mean: mean(&|deviation| deviation) + 0.0,
        rms: mean(&|deviation| deviation * deviation).sqrt(),
        min: deviations[least] + 0.0,
        min_at: mesh.vertices()[least],
        max: deviations[greatest] + 0.0,
        max_at: mesh.vertices()[greatest],
        within: mean(&|deviation| f64::from(deviation.abs() <= tolerance)),
        lost_volume: volume_of(-1.0),
        gained_volume: volume_of(1.0),
        covered: covered_area / areas.iter().sum::<f64>(),
    };

    let describe = |members: Vec<usize>| {
        let vertex = members.iter().copied().max_by(|&a, &b| deviations[a].abs().total_cmp(&deviations[b].abs()))?;
        let sum = |values: &[f64]| members.iter().map(|&member| values[member]).sum::<f64>();
        let at = mesh.vertices()[vertex];
        Some(ChangedRegion { depth: deviations[vertex], volume: sum(&volumes).max(0.0), area: sum(&areas), at, vertex })
    };
    let swept = [-1.0, 1.0].map(|sign: f64| {
        let mut is_beyond: Vec<bool> = deviations.iter().map(|deviation| sign * deviation > tolerance).collect();
        solids.iter().flatten().for_each(|&vertex| is_beyond[vertex] = false);
        regions(&mesh, &is_beyond)
    });
    let mut changed: Vec<ChangedRegion> = swept.into_iter().flatten().chain(solids).filter_map(describe).collect();
    changed.sort_by(|a, b| b.volume.total_cmp(&a.volume));
    Some(Comparison {
        mesh,
        deviations,
        areas,
        tolerance,
        figures,
        regions: changed,
        turned: None,
        is_other_closed: false,
    })
}

/// Each vertex's share of the volume that its faces sweep on their way to the other surface. Area times depth would
/// overstate the wear of a cusp, which narrows on the way. Simpson's rule is exact, as an area is quadratic in the way.
/// Where the ways cross, a share is negative, and takes back what was swept twice.
fn vertex_volumes(mesh: &Mesh, across: &[Across]) -> Vec<f64> {
    let mut volumes = vec![0.0; across.len()];
    for (corners, face) in mesh.faces().iter().zip(mesh.triangles()) {
        let ways = corners.map(|corner| across[corner as usize].way());
        let mut area = face.area_normal();
        if let [Some(a), Some(b), Some(c)] = ways {
            let [p, q, r] = face.0;
            let on_the_way = |share: f64| Triangle([p + a * share, q + b * share, r + c * share]).area_normal();
            area = (area + on_the_way(0.5) * 4.0 + on_the_way(1.0)) / 6.0;
        }
        for (&vertex, way) in corners.iter().zip(ways) {
            volumes[vertex as usize] += way.map_or(0.0, |way| area.dot(way) / 3.0);
        }
    }
    let toward_its_side = |(volume, across): (f64, &Across)| match across {
        Across::Covered(_, deviation) => volume * deviation.signum(),
        _ => 0.0,
    };
    volumes.into_iter().zip(across).map(toward_its_side).collect()
}
