//! Whether two meshes are dental arches in occlusion, and how they lie.
//!
//! Points are spread evenly over both, so that neither their winding nor the size of their faces counts. They are a
//! bite if they are of one size, lie on either side of a plane, meet there in a narrow horseshoe, and both have teeth
//! along it. The upper is the one whose teeth stand farther out.

use std::f64::consts::TAU;
use std::ops::Range;

use super::arch_form::ArchForm;
use super::occlusal_plane::{OcclusalTable, mean};
use crate::geom::{Mesh, Motion, Pose, Vec3, quantile};
use crate::motion::Carry;
use crate::random::Random;

/// Points on each jaw: about one to a square millimetre.
const POINTS: usize = 8192;
/// One jaw's radius of gyration is at most this many times the other's, as a cast's is beside a trimmed scan's.
const SIZE_RATIO: f64 = 1.8;

// These lengths are in spreads: the table's root mean square distance from its midline, about 21 mm in an adult.

/// The smaller jaw's radius: 1.1 for a scan, 1.3 for a cast. Parts that meet in a small patch have more.
const RADIUS: Range<f64> = 0.8..2.0;
/// The table's spread from front to back: 0.4 to 0.7. A ring has 1, a quadrant 3, and the front teeth alone 0.3.
const DEPTH: Range<f64> = 0.33..0.95;
/// The table's scatter about the arch's curve: 0.1 to 0.15. A ring or a disc has over 0.3.
const SCATTER: Range<f64> = 0.0..0.2;
/// Its scatter about the plane: up to 0.06, from the overbite and the curve of Spee.
const WARP: Range<f64> = 0.0..0.1;
/// How far apart the jaws are: from a closed bite to a mouth half open.
const OPENING: Range<f64> = -0.25..1.0;
/// A tooth's crest is sought this far to either side of the curve.
const CREST_REACH: f64 = 0.35;
/// And it is this high.
const CREST_HEIGHT: f64 = 0.15;
/// With less overjet than this, about 0.4 mm, the teeth meet edge to edge. An ordinary bite has 0.1.
const LEAST_OVERJET: f64 = 0.02;

/// The share of the table on one side of the midline. Three molars less on that side leave a third.
const ONE_SIDE: Range<f64> = 0.25..0.75;
/// At least this share of a jaw lies on its own side of the plane. Two scans of the same jaw have a half.
const OWN_SIDE: f64 = 0.75;
/// A normal is oblique if its components along the arch, across it and upward all exceed this.
const OBLIQUE: f64 = 0.2;
/// At least this share of the crests is oblique. Teeth have 0.3 to 0.5; what is extruded, swept or milled has under 0.1.
const OBLIQUE_SHARE: f64 = 0.2;
/// Crests are compared in this many sectors around the back of the arch, each about a tooth wide.
const SECTORS: usize = 24;

/// Which of two parts is the upper jaw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
pub enum Upper {
    /// The first, on which results are given.
    Fixed,
    /// The second.
    Moving,
}

/// Two dental arches that face each other, in the fixed one's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bite {
    /// The unit vector square to the occlusal plane, from the fixed jaw toward the moving one.
    pub direction: Vec3,
    /// The unit vector to the front, along the midline in that plane.
    pub forward: Vec3,
    /// The point of the plane between the front teeth, to a few millimetres.
    pub incisors: Vec3,
    /// The point of the midline that is level with the middle of the teeth, from front to back.
    pub center: Vec3,
    /// The jaw that overlaps the other from outside; `None` if they meet edge to edge.
    pub upper: Option<Upper>,
}

impl Bite {
    /// The bite of two jaws, or `None` if they are not two whole arches, closed or a little open. They may be open scans
    /// or casts with bases, in any unit and placement, wound either way.
    pub fn find(fixed: &Mesh, moving: &Mesh) -> Option<Self> {
        Self::find_in_motion(fixed, moving, &Motion::still(Pose::IDENTITY), Carry::Moving)
    }

    /// The same at the start of a motion or, if the mouth is too wide open then, where it is most nearly closed.
    pub fn find_in_motion(fixed: &Mesh, moving: &Mesh, motion: &Motion, carry: Carry) -> Option<Self> {
        let (fixed, moving) = rayon::join(|| JawPoints::spread(fixed), || JawPoints::spread(moving));
        let [fixed, moving] = [fixed?, moving?];
        if fixed.radius.max(moving.radius) > SIZE_RATIO * fixed.radius.min(moving.radius) {
            return None;
        }
        let poses = motion.poses().iter().map(|&pose| if carry == Carry::Fixed { pose.inverse() } else { pose });
        let first = poses.clone().next()?;
        Self::between(&fixed, &moving.posed(first)).or_else(|| {
            let apart = |pose: &Pose| pose.apply(moving.centroid).distance(fixed.centroid);
            let closed = poses.min_by(|a, b| apart(a).total_cmp(&apart(b))).filter(|&pose| pose != first)?;
            Self::between(&fixed, &moving.posed(closed))
        })
    }

    fn between(fixed: &JawPoints, moving: &JawPoints) -> Option<Self> {
        let radius = fixed.radius.min(moving.radius);
        let table = OcclusalTable::find([&fixed.points, &moving.points], moving.centroid - fixed.centroid, radius)?;
        let form = ArchForm::fit(&table.cells)?;
        let root_mean_square = |value: &dyn Fn(Vec3) -> f64| mean(&table.cells, |at| value(at).powi(2)).sqrt();
        let spread = root_mean_square(&|at| form.aside(at));
        let depth = root_mean_square(&|at| form.forward.dot(at));
        let lengths = [
            (RADIUS, radius),
            (DEPTH, depth),
            (SCATTER, form.scatter),
            (WARP, root_mean_square(&|at| at.z)),
            (OPENING, table.opening),
        ];
        let is_horseshoe = lengths.iter().all(|(usual, length)| usual.contains(&(length / spread)))
            && ONE_SIDE.contains(&mean(&table.cells, |at| f64::from(form.aside(at) > 0.0)));
        if !is_horseshoe {
            return None;
        }
        let arch = Arch { table: &table, form, spread, depth };
        let crests = [arch.crests(fixed, 1.0)?, arch.crests(moving, -1.0)?];
        let mut overjets: Vec<f64> = (0..SECTORS).filter_map(|nth| Some(crests[0][nth]? - crests[1][nth]?)).collect();
        if overjets.is_empty() {
            return None;
        }
        let overjet = quantile(&mut overjets, 0.5).midpoint(quantile(&mut overjets, 0.499));
        let outer = if overjet > 0.0 { Upper::Fixed } else { Upper::Moving };
        let frame = table.frame;
        Some(Self {
            direction: frame.axes[2],
            forward: frame.turned(form.forward),
            incisors: frame.origin + frame.turned(form.tip()),
            center: frame.origin - frame.turned(form.across) * form.aside(Vec3::ZERO),
            upper: (overjet.abs() > LEAST_OVERJET * spread).then_some(outer),
        })
    }
}

/// Points spread evenly over a jaw, with the unit normals of their faces.
struct JawPoints {
    points: Vec<Vec3>,
    normals: Vec<Vec3>,
    centroid: Vec3,
    /// The radius of gyration.
    radius: f64,
}

impl JawPoints {
    /// `None` for a mesh without area. Every face is measured: a base may be a dozen faces beside a scan's million.
    fn spread(mesh: &Mesh) -> Option<Self> {
        let areas: Vec<f64> = mesh.triangles().map(|triangle| triangle.area_normal().length()).collect();
        let share = Some(areas.iter().sum::<f64>() / POINTS as f64).filter(|share| share.is_normal())?;
        let mut random = Random::new(1);
        let mut points = Vec::with_capacity(POINTS);
        let mut normals = Vec::with_capacity(POINTS);
        let mut owed = share / 2.0;
        for (face, &area) in areas.iter().enumerate() {
            owed += area;
            while owed > share {
                owed -= share;
                let triangle = mesh.triangle(face);
                let [a, b, c] = triangle.0;
                points.push(a.lerp(b.lerp(c, random.between(0.0, 1.0)), random.between(0.0, 1.0).sqrt()));
                normals.push(triangle.area_normal() / area);
            }
        }
        let count = points.len() as f64;
        let centroid = points[0] + points.iter().map(|&point| point - points[0]).sum::<Vec3>() / count;
        let radius = (points.iter().map(|&point| (point - centroid).length_squared()).sum::<f64>() / count).sqrt();
        Some(Self { points, normals, centroid, radius })
    }

    fn posed(&self, pose: Pose) -> Self {
        Self {
            points: self.points.iter().map(|&point| pose.apply(point)).collect(),
            normals: self.normals.iter().map(|&normal| pose.rotation.apply(normal)).collect(),
            centroid: pose.apply(self.centroid),
            radius: self.radius,
        }
    }
}

/// A horseshoe in which two parts meet.
struct Arch<'a> {
    table: &'a OcclusalTable,
    form: ArchForm,
    spread: f64,
    depth: f64,
}

/// A point of a jaw near the arch's curve.
struct RidgePoint {
    sector: usize,
    /// Toward the other jaw.
    height: f64,
    outside: f64,
    is_oblique: bool,
}

impl Arch<'_> {
    /// How far outside the curve the jaw's crest runs in each sector, or `None` if it has no teeth or is not on its
    /// own side. `toward` is the sign of the heights toward the other jaw.
    fn crests(&self, jaw: &JawPoints, toward: f64) -> Option<[Option<f64>; SECTORS]> {
        let frame = &self.table.frame;
        let mut ridge = Vec::new();
        let mut tops = [f64::NEG_INFINITY; SECTORS];
        let mut on_own_side = 0.0;
        for (&point, &normal) in jaw.points.iter().zip(&jaw.normals) {
            let local = frame.local(point);
            let height = toward * local.z;
            on_own_side += f64::from(height < 0.0);
            let (outside, outward) = self.form.outside(local);
            let ahead = self.form.forward.dot(local) + self.depth;
            if outside.abs() < CREST_REACH * self.spread && ahead > -0.5 * self.depth {
                let sector = ((self.form.aside(local).atan2(ahead) / TAU + 0.5) * SECTORS as f64) as usize % SECTORS;
                let ways = [outward, outward.cross(Vec3::Z), Vec3::Z];
                let is_oblique = ways.into_iter().all(|way| frame.turned(way).dot(normal).abs() > OBLIQUE);
                tops[sector] = tops[sector].max(height);
                ridge.push(RidgePoint { sector, height, outside, is_oblique });
            }
        }
        ridge.retain(|point| point.height > tops[point.sector] - CREST_HEIGHT * self.spread);
        let oblique = ridge.iter().filter(|point| point.is_oblique).count();
        let has_teeth = oblique as f64 > OBLIQUE_SHARE * ridge.len() as f64;
        let crest = |sector: usize| {
            let within = || ridge.iter().filter(|point| point.sector == sector);
            let count = within().count();
            (count > 2).then(|| within().map(|point| point.outside).sum::<f64>() / count as f64)
        };
        (has_teeth && on_own_side > OWN_SIDE * jaw.points.len() as f64).then(|| std::array::from_fn(crest))
    }
}
