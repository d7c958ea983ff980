//! From one input's stored coordinates to the working ones.

use relief::geom::{Pose, Rotation, Vec3};

use super::context::Context;
use super::crs::{is_same_length, may_be_same_length};
use super::record::Georeference;
use super::reprojection::Reprojection;
use super::space::{PLANE_RADIUS, PlaneKind, Space};
use super::stored::{Stored, upright};
use super::working::{Purpose, Source};
use crate::{Error, Metadata, Result, limits};

/// Degrees from (0, 0) within which a survey may really have a point there.
const NEAR_NULL_ISLAND: f64 = 2.5;
/// The step that shows which way is north: about a metre, in lengths and in angles.
const STEP: f64 = 1.0;
const ANGULAR_STEP: f64 = 1e-5;

/// Takes stored coordinates to z up, one unit on all axes, and the working system.
#[derive(Clone, Debug)]
pub(crate) struct Conversion {
    y_up: bool,
    /// Applied before the reprojection.
    factors: Vec3,
    reprojection: Option<Reprojection>,
    /// Added to heights last.
    lift: f64,
    /// What a length in the file is multiplied by.
    length_factor: f64,
    /// Lengths must hold, and do only near the origin.
    is_bounded: bool,
    skips_null_island: bool,
}

impl Conversion {
    /// Also notes the resulting georeference in `metadata`. `center` is the middle of the stored x and y, and is asked
    /// for only if the origin is still to be chosen.
    pub fn new(
        stored: &Stored,
        context: &Context,
        metadata: &mut Metadata,
        center: impl FnOnce() -> Option<[f64; 2]>,
    ) -> Result<Self> {
        let unscaled = stored.horizontal_crs().filter(|_| context.scale != 1.0).cloned();
        let mut stored = context.complete(stored, metadata);
        let lift = context.place(&mut stored);
        metadata.held_depths = stored.downward;
        let plan_scale = if stored.degrees { 1.0 } else { context.scale };
        let mut conversion = Self {
            y_up: stored.y_up,
            factors: Vec3::new(plan_scale, plan_scale, if stored.downward { -context.scale } else { context.scale }),
            reprojection: None,
            lift: 0.0,
            length_factor: context.scale,
            is_bounded: false,
            skips_null_island: false,
        };
        if let Some((horizontal, vertical)) = stored.horizontal.zip(stored.vertical)
            && !is_same_length(horizontal, vertical)
        {
            metadata.warn(format!(
                "heights have a unit of their own, so jobs multiply them by {:.7}",
                vertical / horizontal
            ));
        }
        let stands_apart = context.purpose == Purpose::Asset && !stored.degrees && stored.plane.is_none();
        if stands_apart {
            conversion.factors.z *= ratio(stored.vertical, stored.horizontal);
        }
        if context.options.as_stored || stands_apart {
            metadata.georeference = stored.georeference();
            return Ok(conversion);
        }

        let metres = if stored.degrees { Some(1.0) } else { stored.horizontal };
        let vertical =
            stored.crs.as_ref().and_then(|crs| crs.vertical.clone()).filter(|_| context.purpose != Purpose::Asset);
        let mut source =
            Source { space: stored.space(), metres, vertical, home: stored.plane, unscaled, purpose: context.purpose };
        // A table may give millimetres where its system counts in metres.
        let into_system = |space: &Space| match space {
            Space::Projected(system) => ratio(metres, system.metres),
            Space::Plane(..) => ratio(metres, Some(1.0)),
            Space::Degrees(_) | Space::Unstated => 1.0,
        };
        let center_factor = plan_scale * into_system(&source.space);
        let mut working = context.working();
        conversion.reprojection =
            working.admit(&mut source, metadata, || Some(center()?.map(|at| at * center_factor)))?;

        if context.purpose == Purpose::Surface && source.space != Space::Unstated {
            working.first_system.get_or_insert_with(|| Stored { y_up: false, downward: false, ..stored.clone() });
        }

        // Whoever gives `scale` sees to the units of inputs that have no system.
        let is_unstated = source.space == Space::Unstated;
        let keeps_unit = |own: f64| {
            is_unstated
                && (!context.options.scale.is_empty() || working.metres().is_some_and(|to| may_be_same_length(own, to)))
        };
        let delivered = metres.filter(|&own| keeps_unit(own)).or(working.metres());
        let unit_factor = ratio(metres, delivered);
        let plan_factor = if conversion.reprojection.is_some() { into_system(&source.space) } else { unit_factor };
        conversion.factors.x *= plan_factor;
        conversion.factors.y *= plan_factor;
        conversion.factors.z *= ratio(stored.vertical.or(metres), delivered);
        conversion.length_factor *= unit_factor;
        conversion.lift = lift * ratio(Some(1.0), delivered);
        metadata.length_factor = conversion.length_factor;
        metadata.height_factor = conversion.factors.z.abs();
        if is_unstated && unit_factor != 1.0 {
            metadata.warn(format!(
                "its unit is not that of the other inputs, so its lengths are multiplied by {unit_factor:.7}"
            ));
        }

        let plane = working.space().plane();
        let is_native = !is_unstated && conversion.reprojection.is_none();
        conversion.is_bounded = context.purpose == Purpose::Surface
            && !is_native
            && plane.is_some_and(|plane| plane.kind == PlaneKind::Stereographic);
        conversion.skips_null_island =
            stored.degrees && plane.is_none_or(|plane| plane.origin.iter().any(|angle| angle.abs() > NEAR_NULL_ISLAND));
        metadata.georeference = working.georeference();
        if is_unstated {
            let unit =
                metres.and(delivered).filter(|&own| working.metres().is_none_or(|to| !may_be_same_length(own, to)));
            metadata.georeference =
                Georeference::new(&source.space, unit.or(metres.and(working.metres())), source.vertical);
        }
        Ok(conversion)
    }

    /// Whether `point` is the (0, 0) that a receiver logs without a fix, rather than a position off Ghana.
    #[inline]
    pub fn lacks_fix(&self, point: Vec3) -> bool {
        self.skips_null_island && point.x == 0.0 && point.y == 0.0
    }

    /// Converts a finite point.
    #[inline]
    pub fn apply(&self, stored: Vec3) -> Result<Vec3> {
        let point = upright(stored, self.y_up);
        let [x, y] = self.position([point.x, point.y])?;
        self.check_width([x, y])?;
        let converted = Vec3::new(x, y, self.height(point.z));
        check_reach(converted).map(|()| converted)
    }

    /// Converts a vehicle's pose. It turns with the file's y axis, which in degrees is true north.
    pub fn apply_to_pose(&self, pose: Pose) -> Result<Pose> {
        let translation = self.apply(pose.translation)?;
        let Some(reprojection) = self.reprojection.as_ref().filter(|way| way.stretch().is_none()) else {
            return Ok(Pose { translation, ..pose });
        };
        // Toward the equator, so as not to step over a pole.
        let step = if reprojection.period().is_some() { -ANGULAR_STEP.copysign(pose.translation.y) } else { STEP };
        let [x, y] = self.position([pose.translation.x, pose.translation.y + step])?;
        let convergence = ((translation.x - x) / step).atan2((y - translation.y) / step);
        Ok(Pose::new(Rotation::about(Vec3::Z, convergence.to_degrees()) * pose.rotation, translation))
    }

    /// What a length in the file, such as a range, is multiplied by.
    pub fn length_factor(&self) -> f64 {
        self.length_factor
    }

    #[inline]
    pub fn height(&self, stored: f64) -> f64 {
        stored * self.factors.z + self.lift
    }

    /// Converts x and y, however far from the origin they come to lie.
    #[inline]
    pub fn position(&self, [x, y]: [f64; 2]) -> Result<[f64; 2]> {
        let position = [x * self.factors.x, y * self.factors.y];
        let Some(way) = &self.reprojection else { return Ok(position) };
        way.forward(position).map_err(|stray| way.refusal(stray, position))
    }

    /// The stored x and y of a working position. A longitude comes out within half a turn of `near`.
    pub fn stored_position(&self, position: [f64; 2], near: f64) -> Option<[f64; 2]> {
        let [x, y] = self.reprojection.as_ref().map_or(Some(position), |way| way.inverse(position))?;
        let period = self.reprojection.as_ref().and_then(Reprojection::period);
        let x = period.map_or(x, |period| x + ((near - x) / period).round() * period);
        Some([x / self.factors.x, y / self.factors.y])
    }

    /// Its factors along x and y, if it keeps a grid a grid.
    pub fn stretch(&self) -> Option<[f64; 2]> {
        let [x, y] = self.reprojection.as_ref().map_or(Some([1.0; 2]), Reprojection::stretch)?;
        Some([x * self.factors.x, y * self.factors.y])
    }

    /// The images of the stored x, y and z axes, if it keeps straight lines straight.
    pub fn linear_map(&self) -> Option<[Vec3; 3]> {
        let [x, y] = self.stretch()?;
        let image = |axis: Vec3| Vec3::new(axis.x * x, axis.y * y, axis.z * self.factors.z);
        Some([Vec3::X, Vec3::Y, Vec3::Z].map(|axis| image(upright(axis, self.y_up))))
    }

    /// Refuses a working position at which lengths are no longer true.
    #[inline]
    pub fn check_width(&self, [x, y]: [f64; 2]) -> Result<()> {
        if self.is_bounded && x * x + y * y > PLANE_RADIUS * PLANE_RADIUS {
            Err(self.too_wide(x.hypot(y)))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn too_wide(&self, distance: f64) -> Error {
        let cause = format!(
            "it reaches {:.0} km from the origin of the degrees, and lengths are true to 0.1% only within {} km",
            distance / 1e3,
            PLANE_RADIUS / 1e3
        );
        match self.reprojection {
            Some(_) => Error::new(cause, "name a projection for the region as `to_crs`"),
            None => Error::new(cause, "if its x and y are not metres from that origin, name their system as `crs`"),
        }
    }
}

/// The factor from one unit to another, or 1 if either is unknown.
fn ratio(from: Option<f64>, to: Option<f64>) -> f64 {
    from.zip(to).filter(|&(from, to)| !is_same_length(from, to)).map_or(1.0, |(from, to)| from / to)
}

/// Refuses a coordinate beyond the limit.
#[inline]
pub(crate) fn check_reach(point: Vec3) -> Result<()> {
    if point.abs().max_element() <= limits::COORDINATE { Ok(()) } else { Err(too_far(point)) }
}

#[cold]
fn too_far(point: Vec3) -> Error {
    Error::new(
        format!("a coordinate of {:e} is beyond the limit of {:e}", point.abs().max_element(), limits::COORDINATE),
        "if it marks missing data, make it empty or NaN",
    )
}
