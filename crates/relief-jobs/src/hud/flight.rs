//! The ground that a vehicle has sensed, where the vehicle is, and what lies in its way.

use std::collections::VecDeque;

use relief::cull::Model;
use relief::geom::{Pose, Sphere, Triangle, Vec3, closest_on_segment};
use relief::terrain::{Changes, Gradient, Palette, Scanner, Thinning, TriangleId};
use relief_draw::hud::{Instruments, Level};
use relief_io::Reading;
use schemars::JsonSchema;
use serde::Serialize;

use super::lookout::Lookout;
use crate::{Error, Result};

/// A triangle only bridges a gap if it has an edge longer than this share of the range of the beam that made it.
const BRIDGE: f64 = 0.35;
/// Velocity is measured over about this many seconds. Much less, and the jitter of positions swings the flight path.
const VELOCITY_SPAN: f64 = 0.3;
/// The seconds between sweeps of the flight path, however often readings come.
const SWEEP_INTERVAL: f64 = 0.05;
/// An alert lasts this many seconds after its cause, so that grazing a crest does not make it flicker.
const HOLD: f64 = 2.0;
/// A time this many seconds before the last starts a new leg, as in logs that were joined.
pub(super) const NEW_LEG: f64 = 5.0;
/// So does a silence of this many seconds: the way made good across it is not the present velocity.
const LONGEST_SILENCE: f64 = 60.0;
/// A beam within about five degrees of straight down measures the clearance by itself.
const NADIR: f64 = -0.996;

/// How ground is meshed and coloured, and when alerts are raised.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlightOptions {
    /// Which points and triangles to keep. Its sea level also divides water from ground.
    pub thinning: Thinning,
    /// The colours of ground and water. By default ground is all green, which leaves yellow and red to the warnings.
    pub palette: Palette,
    /// The seconds to impact at which a caution is raised.
    pub caution: f64,
    /// The seconds to impact at which a warning is raised.
    pub warning: f64,
    /// Passing less than this far above the ground counts as an impact.
    pub margin: f64,
}

impl Default for FlightOptions {
    fn default() -> Self {
        let greens = Gradient::new(vec![(0.5, [58, 94, 60]), (0.88, [70, 122, 68]), (1.0, [86, 146, 78])]);
        let palette = Palette::default().with_ground(greens.expect("the stops rise"));
        Self { thinning: Thinning::default(), palette, caution: 60.0, warning: 30.0, margin: 0.0 }
    }
}

/// The start of an alert.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alert {
    /// The source's time.
    pub t: f64,
    /// How urgent it is.
    pub level: Level,
    /// The seconds to impact.
    pub impact_in: f64,
    /// Where the flight path meets the ground.
    pub at: [f64; 3],
}

/// A triangle of the sensed ground as a renderer needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facet {
    /// Its corners, counter-clockwise from above.
    pub triangle: Triangle,
    /// Its shaded colour, before any warning tint.
    pub color: [u8; 3],
    /// Whether it only spans a gap between sensed points, and should be shown as unknown.
    pub is_bridge: bool,
}

/// A flight so far. Give it readings as they come, and ask it for the ground and the instruments at any time.
#[derive(Clone, Debug)]
pub struct Flight {
    options: FlightOptions,
    scanner: Scanner,
    changes: Changes,
    /// The terrain's triangles by their slots, and for each whether it is a bridge.
    model: Model,
    bridges: Vec<bool>,
    /// No edge up to this length makes a bridge.
    trusted_edge: f64,
    /// The slots that have changed since a renderer last asked, and for each slot whether it is among them.
    changed: Vec<u32>,
    is_changed: Vec<bool>,
    /// The latest poses, the newest last.
    recent: VecDeque<(f64, Pose)>,
    /// The time of the latest beam straight down, and the height that it gave.
    sounding: Option<(f64, f64)>,
    least_sounding: Option<f64>,
    lookout: Lookout,
    /// Where the vehicle was at each sweep, and the time of the latest.
    track: Vec<Vec3>,
    swept: f64,
    /// The alert in force, and when its cause was last seen.
    alert: Option<(Level, f64)>,
    alerts: Vec<Alert>,
}

impl Flight {
    /// A flight that has sensed nothing yet.
    pub fn new(options: &FlightOptions) -> Result<Self> {
        Self::resume(options, Scanner::new(options.thinning).map_err(Error::invalid)?)
    }

    /// A flight that goes on from the points in `scanner`, whose thinning it takes.
    pub fn resume(options: &FlightOptions, scanner: Scanner) -> Result<Self> {
        if ![options.caution, options.warning, options.margin].iter().all(|value| (0.0..1e9).contains(value)) {
            return Err(Error::invalid("`caution`, `warning` and `margin` must each be 0 or more"));
        }
        let thinning = *scanner.thinning();
        let palette = options.palette.clone().with_sea_level(thinning.sea_level);
        // Earlier points come without their ranges, so a gap among them is told by the usual size of a triangle.
        let mut edges: Vec<f64> = scanner.terrain().triangles().map(|(_, triangle)| longest_edge(&triangle)).collect();
        let middle = edges.len() / 2;
        let usual = if edges.is_empty() { 0.0 } else { *edges.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let spacing = thinning.spacing.max(thinning.flat_spacing);
        let mut flight = Self {
            options: FlightOptions { thinning, palette, ..options.clone() },
            changes: Changes::default(),
            model: Model::new(),
            bridges: Vec::new(),
            trusted_edge: thinning.max_edge.unwrap_or((10.0 * usual).max(4.0 * spacing)),
            changed: Vec::new(),
            is_changed: Vec::new(),
            recent: VecDeque::new(),
            sounding: None,
            least_sounding: None,
            lookout: Lookout::new(),
            track: Vec::new(),
            swept: f64::NEG_INFINITY,
            alert: None,
            alerts: Vec::new(),
            scanner,
        };
        let ids: Vec<_> = flight.terrain().triangles().map(|(id, _)| id).collect();
        ids.into_iter().for_each(|id| flight.add(id, 0.0));
        Ok(flight)
    }

    /// Takes the next reading. One that comes late adds its point without moving the vehicle back.
    pub fn take(&mut self, reading: &Reading) -> Result<()> {
        let (time, pose) = reading.timed_pose();
        self.pass_to(time);
        if self.now().is_some_and(|(now, _)| time < now - NEW_LEG || time > now + LONGEST_SILENCE) {
            self.recent = VecDeque::new();
            self.sounding = None;
            self.alert = None;
            self.swept = f64::NEG_INFINITY;
        }
        if self.now().is_none_or(|(now, _)| time > now) {
            self.recent.push_back((time, pose));
            while self.recent.get(1).is_some_and(|&(second, _)| second <= time - VELOCITY_SPAN) {
                self.recent.pop_front();
            }
        }
        let Reading::Beam(beam) = reading else { return Ok(()) };
        let direction = pose.rotation.apply(beam.direction);
        self.lookout.note(time, direction, beam.range.is_some());
        let Some((point, range)) = beam.point().zip(beam.range) else { return Ok(()) };
        if direction.z < NADIR {
            let height = pose.translation.z - point.z;
            self.sounding = Some((time, height));
            self.least_sounding = Some(self.least_sounding.map_or(height, |least| least.min(height)));
        }
        let mut changes = std::mem::take(&mut self.changes);
        self.scanner.insert_tracked(point, &mut changes).map_err(Error::invalid)?;
        for slot in changes.removed.iter().map(|id| id.slot()) {
            self.model.remove(slot as u32);
            self.touch(slot);
        }
        changes.added.iter().for_each(|&id| self.add(id, range));
        self.changes = changes;
        Ok(())
    }

    /// Notes that the next reading is at `time`, so that those of the present moment are all in.
    pub(super) fn pass_to(&mut self, time: f64) {
        let is_due = |now: f64| now >= self.swept + SWEEP_INTERVAL * 0.99 && (time > now || time < now - NEW_LEG);
        if self.now().is_some_and(|(now, _)| is_due(now)) {
            self.settle();
        }
    }

    /// Sweeps the flight path against all that has been taken, and raises or ends an alert. That happens by itself as
    /// time moves on; call this when the readings pause or end.
    pub fn settle(&mut self) {
        let Some((now, pose)) = self.now() else { return };
        if std::mem::replace(&mut self.swept, now) < now {
            self.track.push(pose.translation);
        }
        let impact = self.impact(pose.translation);
        let level =
            impact.map(|(seconds, _)| if seconds <= self.options.warning { Level::Warning } else { Level::Caution });
        let held = self.alert.map(|(level, _)| level);
        if level < held && self.alert.is_some_and(|(_, seen)| now - seen < HOLD) {
            return;
        }
        self.alert = level.map(|level| (level, now));
        if let Some((level, (impact_in, at))) = level.zip(impact).filter(|_| level != held) {
            self.alerts.push(Alert { t: now, level, impact_in, at: at.to_array() });
        }
    }

    /// The time and the pose of the latest reading.
    pub fn now(&self) -> Option<(f64, Pose)> {
        self.recent.back().copied()
    }

    /// What the display shows with the vehicle at `pose`: that of [`now`](Self::now), or one a moment later.
    pub fn instruments(&self, time: f64, pose: Pose) -> Instruments {
        let position = pose.translation;
        let mut instruments = Instruments::default();
        let sounding = self.sounding.filter(|&(taken, _)| time - taken <= 1.0).map(|(_, height)| height);
        instruments.time = time;
        instruments.pose = pose;
        instruments.velocity = self.velocity();
        instruments.clearance = self.clearance(position).or(sounding);
        instruments.open_sky = self.lookout.open_sky();
        instruments.alert = self.alert.map(|(level, _)| level);
        instruments.impact = self.impact(position);
        let is_unsensed = |&seconds: &f64| {
            let slot = self.slot_under(position + self.velocity().unwrap_or_default() * seconds);
            slot.is_none_or(|slot| self.bridges[slot]) && (seconds > 0.0 || sounding.is_none())
        };
        instruments.unsensed_in = (0..=240).map(|step| self.horizon() * f64::from(step) / 240.0).find(is_unsensed);
        instruments
    }

    /// The alerts so far, in order.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The vehicle's least height so far above the ground directly below it, as that is mapped now.
    pub fn min_clearance(&self) -> Option<f64> {
        self.track.iter().filter_map(|&position| self.clearance(position)).chain(self.least_sounding).reduce(f64::min)
    }

    /// The points and their mesh.
    pub fn scanner(&self) -> &Scanner {
        &self.scanner
    }

    /// The triangles to cull and draw, each with its slot in the terrain as id.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// For each slot, whether its triangle only spans a gap between sensed points.
    pub fn bridges(&self) -> &[bool] {
        &self.bridges
    }

    /// Calls `apply` once for each slot that has changed since the last call, with its triangle unless it is empty.
    /// The first call gives every triangle. Slots stay below twice the number of points.
    pub fn drain_changes(&mut self, mut apply: impl FnMut(usize, Option<Facet>)) {
        for id in self.changed.drain(..) {
            let slot = id as usize;
            self.is_changed[slot] = false;
            let facet = |triangle| Facet { triangle, color: self.model.color(id), is_bridge: self.bridges[slot] };
            apply(slot, self.model.triangle(id).map(facet));
        }
    }

    fn terrain(&self) -> &relief::terrain::Terrain {
        self.scanner.terrain()
    }

    fn add(&mut self, id: TriangleId, range: f64) {
        if let Some(triangle) = self.terrain().triangle(id).filter(|triangle| self.options.thinning.keeps(triangle)) {
            self.touch(id.slot());
            self.bridges[id.slot()] = longest_edge(&triangle) > self.trusted_edge.max(BRIDGE * range);
            self.model.set(id.slot() as u32, &triangle, self.options.palette.shaded(&triangle));
        }
    }

    fn touch(&mut self, slot: usize) {
        if slot >= self.bridges.len() {
            self.bridges.resize(slot + 1, false);
            self.is_changed.resize(slot + 1, false);
        }
        if !std::mem::replace(&mut self.is_changed[slot], true) {
            self.changed.push(slot as u32);
        }
    }

    fn velocity(&self) -> Option<Vec3> {
        let (then, before) = *self.recent.front()?;
        let (now, pose) = self.now()?;
        Some((pose.translation - before.translation) / (now - then)).filter(|velocity| velocity.is_finite())
    }

    /// How many seconds ahead it looks.
    fn horizon(&self) -> f64 {
        self.options.caution.max(self.options.warning)
    }

    fn slot_under(&self, position: Vec3) -> Option<usize> {
        let slot = self.terrain().triangle_at(position.x, position.y)?.slot();
        self.model.tree().contains(slot as u32).then_some(slot)
    }

    fn clearance(&self, position: Vec3) -> Option<f64> {
        self.slot_under(position)?;
        Some(position.z - self.terrain().height(position.x, position.y)?)
    }

    /// When and where going straight on from `position` meets the ground. Bridges count: they are the best guess.
    fn impact(&self, position: Vec3) -> Option<(f64, Vec3)> {
        if let Some(clearance) = self.clearance(position).filter(|&clearance| clearance < self.options.margin) {
            return Some((0.0, position - Vec3::Z * clearance));
        }
        let start = position - Vec3::Z * self.options.margin;
        let velocity = self.velocity()?;
        let path = [start, start + velocity * self.horizon()];
        let mut first = f64::INFINITY;
        let meets = |sphere: Sphere| sphere.contains(closest_on_segment(path, sphere.center));
        self.model.tree().search(meets, |id| {
            let seconds = self.model.triangle(id).and_then(|triangle| triangle.line_hit(start, velocity));
            first = seconds.filter(|&seconds| seconds >= 0.0).map_or(first, |seconds| seconds.min(first));
        });
        (first <= self.horizon()).then(|| (first, start + velocity * first))
    }
}

/// In plan.
fn longest_edge(triangle: &Triangle) -> f64 {
    let squares = triangle.edges().map(|[from, to]| Vec3 { z: 0.0, ..to - from }.length_squared());
    squares.into_iter().fold(0.0, f64::max).sqrt()
}
