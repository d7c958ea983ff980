//! Moving a part's surface back until it clears the other.

mod fade;
mod needs;
mod surface;

use std::sync::Arc;

use super::MapBackend;
use super::options::{demand, not_negative};
use super::{Gap, GapError, Maps, Study};
use crate::geom::{Sphere, Vec3};
use crate::motion::Trajectory;
use crate::progress::Progress;
use crate::progress::report;
use needs::Needs;
use surface::Surface;

const MAX_ROUNDS: usize = 16;
/// With more places than this to check, the first round trusts the map and checks only a few.
const FEW_POSES: usize = 200;

/// What an adjustment has to reach, and what it may do. Lengths are in the parts' unit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AdjustOptions {
    /// The gap to leave along the study's direction; in any direction, if the study is exact or has projections.
    pub clearance: f64,
    /// A distance to leave in any direction, as [`Gap::closest`] measures it.
    pub distance: Option<f64>,
    /// How far the change fades out. Less leaves steeper hollows; more takes more material. By default 1¼ ranges.
    pub blend: Option<f64>,
    /// The farthest that a vertex may move.
    pub max_move: Option<f64>,
    /// The greatest load that any place may carry, from 0 to 1.
    pub max_load: Option<f64>,
    /// How much has to stay between the surface and the underside.
    pub min_thickness: f64,
    /// Only vertices in this sphere may move.
    pub within: Option<Sphere>,
    /// Move the control points of a Bézier lattice with this many on each side, from 2 to 12, around each collision.
    pub lattice: Option<usize>,
}

impl AdjustOptions {
    /// The same, leaving this gap.
    pub fn with_clearance(self, clearance: f64) -> Self {
        Self { clearance, ..self }
    }

    fn check(&self) -> Result<(), GapError> {
        not_negative("clearance", Some(self.clearance))?;
        not_negative("require", self.distance)?;
        not_negative("blend", self.blend)?;
        not_negative("max_move", self.max_move)?;
        not_negative("min_thickness", Some(self.min_thickness))?;
        let is_sound = |sphere: Sphere| sphere.center.is_finite() && sphere.radius > 0.0 && sphere.radius < 1e15;
        demand(self.within.is_none_or(is_sound), "within", "a finite centre and a radius above zero")?;
        demand(self.max_load.is_none_or(|load| (0.0..=1.0).contains(&load)), "max_load", "between 0 and 1")?;
        demand(self.lattice.is_none_or(|side| (2..=12).contains(&side)), "lattice", "from 2 to 12")
    }
}

/// What kept a place from being cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Limit {
    /// It would have to move farther than [`AdjustOptions::max_move`].
    MaxMove,
    /// The part would get thinner than [`AdjustOptions::min_thickness`], or be ground through.
    MinThickness,
    /// It lies outside [`AdjustOptions::within`], or too near its rim.
    Within,
    /// Moving the surface back does not clear it.
    Unreachable,
}

/// A region that is not clear after an adjustment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema), schemars(rename = "Unresolved"))]
#[non_exhaustive]
pub struct Hindrance {
    /// Its worst place.
    pub at: Vec3,
    /// How much farther that would have to move.
    pub shortfall: f64,
    /// Why it did not.
    pub limit: Limit,
}

/// An adjusted part, and how it compares with the given one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adjustment {
    /// All vertices in their order. Those that did not move are the given ones, bit for bit.
    pub vertices: Vec<Vec3>,
    /// The study of the adjusted part.
    pub study: Study,
    /// The maps and figures of the given part.
    pub before: (Maps, Gap),
    /// Those of the adjusted part.
    pub after: (Maps, Gap),
    /// How many times the surface was moved.
    pub rounds: usize,
    /// How many vertices moved. Those with equal coordinates count as one.
    pub moved: usize,
    /// The farthest that one moved.
    pub max_move: f64,
    /// The volume taken away.
    pub removed_volume: f64,
    /// How many vertices of the margin or the underside moved, because a collision reached them.
    pub margin_moved: usize,
    /// Whether the part has an underside from which thickness is measured. An open scan has none.
    pub has_underside: bool,
    /// The regions that are still not clear, the worst first. Empty if the adjustment succeeded.
    pub hindrances: Vec<Hindrance>,
}

impl Study {
    /// Moves the fixed part's surface back until it clears the moving one, and checks that on the triangles.
    /// Maps are drawn out to `reach`, as by [`draw`](Self::draw).
    pub fn adjust(
        &self,
        options: &AdjustOptions,
        reach: f64,
        backend: &dyn MapBackend,
        progress: Progress,
    ) -> Result<Adjustment, GapError> {
        options.check()?;
        let survey = |study: &Study, from: f64| {
            let maps = study.draw(reach.max(options.clearance), backend, &|share| progress(from + 0.15 * share))?;
            let gap = study.measure(&maps, &|_| progress(from + 0.15))?;
            Ok::<_, GapError>((maps, gap))
        };
        let before = survey(self, 0.0)?;
        let surface = Surface::new(self);
        let cell = self.settings.cell;
        let any_way = self.looks_around().then_some(options.clearance);
        let distance = any_way.into_iter().chain(options.distance).reduce(f64::max);
        // A ridge can pass a peak between two steps of the map, so the triangles are checked more closely.
        let pace = self.trajectory.continuous.then_some(if self.poses() < 500 { cell / 4.0 } else { cell / 2.0 });
        let parameters = Trajectory::clone(&self.trajectory).paced(pace)?.spread(u32::MAX);
        let floor = 2.0 * before.1.min_gap.unwrap_or(0.0).min(0.0) - self.settings.range.max(8.0 * cell);
        // What the output's rounding to 32 bits may take back.
        let margin = (cell / 200.0).min(self.settings.range / 1000.0).max(4.0 * self.tolerance);

        let mut study = self.clone();
        let mut rounds = 0;
        let mut required = vec![0.0; surface.points().len()];
        let mut moves = vec![0.0; surface.points().len()];
        let short = loop {
            let progress = |_| progress(0.8 - 0.6 / (rounds + 1) as f64);
            report(&progress, 0.0)?;
            let needs = Needs::new(&study, options, &surface.ways);
            let by_map = rounds == 0
                && parameters.len() > FEW_POSES
                && before.1.min_gap.is_some_and(|gap| gap < options.clearance - cell);
            if rounds == 0 && self.looks_around() {
                needs.add_vertices(&before.1, &progress)?;
            } else if by_map {
                needs.add_map(&before.0.main);
            }
            needs.add_overlaps(
                &if by_map { self.trajectory.spread(16) } else { parameters.clone() },
                floor,
                &progress,
            )?;
            if rounds > 0 || !before.1.intersecting {
                needs.add_distances(distance.unwrap_or(0.0), cell / 8.0);
            }
            let short = needs.into_lengths();
            let mut gained = false;
            for vertex in (0..short.len()).filter(|&vertex| short[vertex] > 0.0) {
                let allowed = self
                    .allowed(&surface, options, vertex, moves[vertex] + short[vertex] + margin * (1 + rounds) as f64)
                    .0;
                gained |= allowed > moves[vertex] + margin / 2.0;
                required[vertex] = allowed.max(required[vertex]);
            }
            if !gained || rounds == MAX_ROUNDS {
                break short;
            }
            moves =
                fade::fade(&surface, &required, options.blend.unwrap_or(1.25 * self.settings.range), options.lattice);
            for (vertex, length) in moves.iter_mut().enumerate().filter(|(_, length)| **length > 0.0) {
                *length = self.allowed(&surface, options, vertex, *length).0;
            }
            let moved =
                |&first: &u32| surface.points()[first as usize] - surface.ways[first as usize] * moves[first as usize];
            let vertices = self.fixed.welded.iter().zip(surface.points());
            let vertices =
                vertices.map(|(first, &given)| if moves[*first as usize] > 0.0 { moved(first) } else { given });
            study.fixed = Arc::new(self.fixed.refitted(vertices.collect()));
            rounds += 1;
        };

        let after = if rounds == 0 { before.clone() } else { survey(&study, 0.8)? };
        let vertices = study.fixed.mesh().vertices().to_vec();
        let hindrance = |region: Vec<usize>| {
            let vertex = region.into_iter().max_by(|&a, &b| short[a].total_cmp(&short[b]))?;
            let limit = self.allowed(&surface, options, vertex, moves[vertex] + short[vertex]).1;
            Some(Hindrance { at: vertices[vertex], shortfall: short[vertex], limit })
        };
        let mut hindrances: Vec<_> =
            surface.groups(|vertex| short[vertex] > 0.0).into_iter().filter_map(hindrance).collect();
        if hindrances.is_empty() && after.1.intersecting {
            hindrances.push(Hindrance {
                at: after.1.closest_at,
                shortfall: -after.1.closest,
                limit: Limit::Unreachable,
            });
        }
        hindrances.sort_by(|a, b| b.shortfall.total_cmp(&a.shortfall));
        let swept = self.fixed.mesh().triangles().zip(study.fixed.mesh().triangles());
        let swept =
            swept.map(|(old, new)| (old.area_normal() + new.area_normal()).dot(old.centroid() - new.centroid()) / 2.0);
        Ok(Adjustment {
            rounds,
            moved: moves.iter().filter(|&&length| length > 0.0).count(),
            max_move: moves.iter().copied().fold(0.0, f64::max),
            removed_volume: swept.sum::<f64>() + 0.0,
            margin_moved: moves
                .iter()
                .zip(&surface.guarded)
                .filter(|&(&length, &guarded)| guarded && length > 0.0)
                .count(),
            has_underside: surface.has_underside(),
            vertices,
            study,
            before,
            after,
            hindrances,
        })
    }

    /// Whether directions besides the main one count.
    fn looks_around(&self) -> bool {
        self.exact || !self.projections.is_empty()
    }

    /// How much of a move the limits allow, and which of them holds it back.
    fn allowed(&self, surface: &Surface, options: &AdjustOptions, vertex: usize, wanted: f64) -> (f64, Limit) {
        // Toward the sphere's rim the change runs out at 45°, and leaves no step there.
        let from_rim = |sphere: Sphere| (sphere.radius - sphere.center.distance(surface.points()[vertex])).max(0.0);
        let limits = [
            (wanted, Limit::Unreachable),
            (options.within.map_or(wanted, from_rim), Limit::Within),
            (options.max_move.unwrap_or(wanted), Limit::MaxMove),
            (surface.room(vertex, wanted, options.min_thickness, self.tolerance), Limit::MinThickness),
        ];
        limits.into_iter().fold(limits[0], |least, limit| if limit.0 < least.0 { limit } else { least })
    }
}
