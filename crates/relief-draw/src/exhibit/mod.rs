//! Parts in space with values on them, their motion and the findings: what a report's 3D view shows.
//!
//! One [`Exhibit`] is drawn as a still picture, in a page by [`Report::view`](crate::report::Report::view), and in the
//! window. It may have any number of parts, each with a pose at each time.

mod encode;
mod histogram;
mod scale;
mod still;
mod thin;

use std::sync::Arc;

use relief::geom::{Aabb, Mesh, Pose, Rotation, Vec3};
use serde::Serialize;

use crate::Color;
pub use histogram::histogram;
pub use scale::ColorScale;
pub use thin::with_faces;

/// What is shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exhibit {
    /// The parts.
    pub parts: Vec<ExhibitPart>,
    /// The kinds of value that parts have, of which the first is shown at first.
    pub scales: Vec<ColorScale>,
    /// The places to look at, which are numbered from 1.
    pub findings: Vec<Finding>,
    /// The rising times of the parts' poses. Empty if nothing moves.
    pub times: Vec<f64>,
    /// The way from the parts to the eye, at first.
    pub toward_eye: Vec3,
    /// What is about upright then.
    pub up: Vec3,
    /// Whether a still picture also shows the far side.
    pub shows_back: bool,
    /// Whether the glass parts are the subject, and the solid ones are marks on them. A still picture then shows both, and
    /// a finding stays on the first of its parts as that moves.
    pub is_ghosted: bool,
    /// The time that is shown at first, if that is not the earliest.
    pub first_time: Option<f64>,
    /// Without a scale, what some colours mean.
    pub key: Vec<(Color, String)>,
    /// The name of the unit of length, which may be empty.
    pub unit: String,
}

/// One part of an [`Exhibit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExhibitPart {
    /// What it is called.
    pub name: String,
    /// Its surface.
    pub mesh: Arc<Mesh>,
    /// Its colour where it has no value.
    pub color: Color,
    /// How it is shown at first.
    pub look: PartLook,
    /// For each scale a value at each vertex, or NaN. Empty if it has none at all.
    pub values: Vec<Vec<f32>>,
    /// Its pose at each of the times, one pose for all of them, or none.
    pub poses: Vec<Pose>,
}

/// How a part is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PartLook {
    /// It hides what is behind it.
    Solid,
    /// One sees through it. A still picture leaves it out, unless the exhibit is ghosted.
    Glass,
    /// Not at all.
    Hidden,
}

/// A place that the view flies to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is there, in a few words.
    pub text: String,
    /// Where it is.
    pub at: Vec3,
    /// The way from there to an eye that sees it.
    pub toward_eye: Vec3,
    /// How much around it should be in view.
    pub radius: f64,
    /// When it is, if that matters.
    pub time: Option<f64>,
    /// The parts that it is about, if the others should turn to glass.
    pub parts: Vec<usize>,
}

impl Finding {
    /// A finding at no particular time.
    pub fn new(text: String, at: Vec3, toward_eye: Vec3, radius: f64) -> Self {
        Self { text, at, toward_eye, radius, time: None, parts: Vec::new() }
    }
}

impl ExhibitPart {
    /// A solid part that has no values and stays where it is.
    pub fn new(name: impl Into<String>, mesh: impl Into<Arc<Mesh>>, color: Color) -> Self {
        let name = name.into();
        Self { name, mesh: mesh.into(), color, look: PartLook::Solid, values: Vec::new(), poses: Vec::new() }
    }

    /// With the values of the next scale.
    pub fn with_values(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.values.push(values.into_iter().map(|value| value as f32).collect());
        self
    }

    /// Its first kind of value at the point of a face with these weights, unless most of those are of corners without.
    pub fn value_on(&self, face: usize, weights: [f64; 3]) -> Option<f64> {
        let values = self.values.first()?;
        blend(self.mesh.faces()[face].map(|vertex| values[vertex as usize]), weights)
    }

    fn first_pose(&self) -> Pose {
        self.poses.first().copied().unwrap_or_default()
    }
}

/// The weighted mean of the values that are not NaN, if those have at least half of the weight.
fn blend(values: [f32; 3], weights: [f64; 3]) -> Option<f64> {
    let known = || values.into_iter().zip(weights).filter(|(value, _)| !value.is_nan());
    let known_weight: f64 = known().map(|(_, weight)| weight).sum();
    (known_weight >= 0.5).then(|| known().map(|(value, weight)| f64::from(value) * weight).sum::<f64>() / known_weight)
}

impl Exhibit {
    /// These parts, seen from the side that the first one faces if that is open, or else from above its corner.
    pub fn new(parts: Vec<ExhibitPart>, unit: impl Into<String>) -> Self {
        let faces = || parts.iter().take(1).flat_map(|part| part.mesh.triangles()).map(|face| face.area_normal());
        let net: Vec3 = faces().sum();
        let is_open = net.length() > 0.1 * faces().map(Vec3::length).sum::<f64>();
        Self {
            toward_eye: if is_open { net } else { Vec3::new(0.5, -0.7, 0.6) },
            up: Vec3::Z,
            shows_back: !is_open,
            parts,
            scales: Vec::new(),
            findings: Vec::new(),
            times: Vec::new(),
            is_ghosted: false,
            first_time: None,
            key: Vec::new(),
            unit: unit.into(),
        }
    }

    /// The colour of each vertex of a part, by the first scale.
    pub fn vertex_colors(&self, part: usize) -> Vec<[u8; 3]> {
        let ExhibitPart { mesh, color, values, .. } = &self.parts[part];
        let graded = |vertex: usize| self.scales.first()?.color(values.first()?[vertex].into());
        (0..mesh.vertices().len()).map(|vertex| graded(vertex).unwrap_or(*color).to_rgb()).collect()
    }

    /// The turn from an eye's own axes, with x to the right and y up, for an eye in this direction.
    pub fn orientation(&self, toward_eye: Vec3) -> Rotation {
        /// An eye that looks more steeply than this sine along `up` has y, or else x, upright instead.
        const STEEP: f64 = 0.35;
        let back = toward_eye.normalized().unwrap_or(Vec3::Z);
        let across = [self.up, Vec3::Y, Vec3::X].map(|up| up.normalized().unwrap_or_default().cross(back));
        let right =
            across.into_iter().find(|right| right.length() > STEEP).and_then(Vec3::normalized).unwrap_or(Vec3::X);
        Rotation::from_rows([right, back.cross(right), back]).unwrap_or_default().inverse()
    }

    /// The box around the parts that are the subject, as first shown, in the axes of an eye with this orientation.
    fn seen_bounds(&self, orientation: Rotation) -> Aabb {
        let first = self.first_time.map_or(0, |first| self.times.partition_point(|&time| time < first));
        let of_part = |part: &ExhibitPart| {
            let pose = part.poses.get(first).copied().unwrap_or(part.first_pose());
            let pose = Pose::new(orientation.inverse(), Vec3::ZERO) * pose;
            let corners = part.mesh.faces().as_flattened().iter();
            Aabb::around(corners.map(|&vertex| pose.apply(part.mesh.vertices()[vertex as usize])))
        };
        let solid = self.parts.iter().filter(|part| part.look == PartLook::Solid || self.is_ghosted);
        let bounds = solid.map(of_part).fold(Aabb::EMPTY, Aabb::union);
        if bounds.is_empty() { Aabb::new(Vec3::ZERO, Vec3::splat(1.0)) } else { bounds }
    }
}
