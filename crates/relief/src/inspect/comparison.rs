//! The deviation of one surface from another, by closest points.
//!
//! 1. Split the reference's faces until they are about as fine as the other surface's, or as a budget allows.
//! 2. From each vertex, find the closest point of the other surface, and whether that covers it (`deviation`).
//! 3. Where the other surface is finer still, see whether one of its vertices stands out from what was found nearby.
//!    Split the faces there further, and measure their vertices too.
//! 4. Drop what neighbours rule out (`strays`).
//! 5. Measure the steep changes: between meshes by filling them (`solids`), and in a cloud by sounding it (`clouds`).
//! 6. Sum by area (`figures`).

use super::InspectError;
use super::deviation::{Across, Other};
use super::figures::{ChangedRegion, DeviationFigures, Shares, summarize};
use super::points::Points;
use super::survey::Survey;
use super::{clouds, solids, strays};
use crate::align::surface::ScanSurface;
use crate::geom::{Mesh, round_length_down};
use crate::progress::{Progress, report};
use crate::query::{PrepareError, PreparedMesh};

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
/// another part of the reference. But it is a loss if the other mesh shows the sides of what is missing there, as of a
/// hole right through a wall.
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
    let mut survey = Survey::new(visible(&whole), &surface, other, progress)?;

    let count = |is_wanted: fn(&Across) -> bool| survey.across.iter().filter(|across| is_wanted(across)).count();
    let covered = count(|across| matches!(across, Across::Covered(..)));
    if count(|across| matches!(across, Across::Reversed(_))) > INSIDE_OUT * covered && options.flip.is_none() {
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
    survey.seek_detail(tolerance, progress)?;
    let (shares, solids) = match &surface {
        Other::Mesh { mesh, .. } => {
            survey.replace(strays::outvoted(&survey, tolerance));
            survey.replace(strays::specks(&survey, tolerance));
            let shares = Shares::of(&survey);
            let solids = solids::find(&survey, mesh, &shares, tolerance, progress)?;
            (shares, solids)
        }
        Other::Cloud(cloud) => {
            let points = Points::of(cloud).expect("a mesh without faces is a cloud");
            let solids = clouds::settle(&mut survey, points, tolerance, progress)?;
            (Shares::of(&survey), solids)
        }
    };
    let mut comparison = summarize(survey.mesh, shares, solids, tolerance).ok_or(InspectError::NothingCovered)?;
    whole.copy_to_twins(&mut comparison.deviations);
    let is_other_closed = matches!(&surface, Other::Mesh { is_on_rim, .. } if !is_on_rim.contains(&true));
    Ok(Comparison { is_other_closed, ..comparison })
}

/// Without the faces that overlapping shells hide. One shell hides none that are worth the search.
fn visible(mesh: &PreparedMesh) -> &PreparedMesh {
    if mesh.closed && mesh.shells.len() > 1 { mesh.exposed() } else { mesh }
}
