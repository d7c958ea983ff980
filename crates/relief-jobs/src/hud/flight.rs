//! A flight so far: the ground that a vehicle has sensed, where the vehicle is, and what lies in its way.

use relief::cull::Model;
use relief::geom::{Pose, Vec3};
use relief::terrain::{Keep, Scanner};
use relief_draw::hud::Instruments;
use relief_io::{Beam, Geolocator, Georeference, LONGEST_GAP, Reading, Vehicle};

use super::alerts::{Alert, Alerter, HYSTERESIS};
use super::closing::{CLIMB, Closing, Threat, sooner};
use super::course::{Course, NEW_LEG};
use super::ground::{Facet, Ground};
use super::limits::{FlightOptions, Limits};
use super::lookout::Lookout;
use crate::{Error, Result};

/// The seconds between two looks for a threat, however often readings come.
const CHECK_INTERVAL: f64 = 0.0495;
/// A beam within about five degrees of straight down measures the clearance by itself, and any within thirty shows it.
const NADIR: f64 = -0.996;
const DOWNWARD: f64 = -0.866;
/// The seconds for which that is shown.
const SOUNDING_LASTS: f64 = 2.0;
/// The steps in which the flight path is searched for unsensed ground.
const PATH_STEPS: u32 = 240;

/// The vehicle's height above what a beam met below it.
#[derive(Clone, Copy, Debug)]
struct Sounding {
    time: f64,
    height: f64,
    /// The z of the beam's unit direction.
    rise: f64,
}

/// A flight so far. Give it readings as they come, and ask it for the ground and the instruments at any time.
#[derive(Clone, Debug)]
pub struct Flight {
    options: FlightOptions,
    vehicle: Vehicle,
    pub(super) georeference: Georeference,
    pub(super) geolocator: Option<Geolocator>,
    pub(super) ground: Ground,
    pub(super) course: Course,
    /// The latest time that it has heard of. In an outage that is later than the last pose.
    clock: f64,
    sounding: Option<Sounding>,
    least_sounding: Option<f64>,
    lookout: Lookout,
    closing: Closing,
    /// The time of the last look for a threat, and what that found.
    checked: f64,
    threat: Option<Threat>,
    alerter: Alerter,
}

impl Flight {
    /// A flight that has sensed nothing yet.
    pub fn new(options: &FlightOptions) -> Result<Self> {
        Self::resume(options, Scanner::new(options.thinning).map_err(Error::invalid)?)
    }

    /// A flight that goes on from the points in `scanner`, whose thinning it takes.
    pub fn resume(options: &FlightOptions, scanner: Scanner) -> Result<Self> {
        options.check()?;
        let palette = options.palette.clone().with_sea_level(options.sea_level.unwrap_or(f64::NEG_INFINITY));
        let mut flight = Self {
            options: options.clone(),
            vehicle: Vehicle::default(),
            georeference: Georeference::default(),
            geolocator: None,
            ground: Ground::new(scanner, palette),
            course: Course::new(),
            clock: f64::NEG_INFINITY,
            sounding: None,
            least_sounding: None,
            lookout: Lookout::new(),
            closing: Closing::new(1.0),
            checked: f64::NEG_INFINITY,
            threat: None,
            alerter: Alerter::default(),
        };
        flight.set_vehicle(Vehicle::default());
        Ok(flight)
    }

    /// Says what its coordinates mean. Until then they are metres, of no place on Earth.
    pub fn set_georeference(&mut self, georeference: Georeference) {
        self.ground.metre = 1.0 / georeference.metres().unwrap_or(1.0);
        self.closing.metre = self.ground.metre;
        self.geolocator = Geolocator::new(&georeference);
        self.georeference = georeference;
    }

    /// Takes the next reading. One that comes late adds its points without moving the vehicle back.
    pub fn take(&mut self, reading: &Reading) -> Result<()> {
        reading.time().inspect(|&time| self.pass_to(time));
        if let Some((time, pose)) = reading.timed_pose() {
            self.move_to(time, pose);
        }
        match reading {
            Reading::Beam(beam) => self.take_beam(beam)?,
            Reading::Sweep(sweep) => {
                self.closing.note_sweep(sweep.time, sweep.sensor, &sweep.points, self.velocity().unwrap_or_default());
                self.ground.extend(sweep.sensor, &sweep.points, false)?;
            }
            Reading::Vehicle(vehicle) => self.set_vehicle(*vehicle),
            Reading::Moved(offset) => self.shift(*offset)?,
            _ => {}
        }
        Ok(())
    }

    /// Notes that the next reading is at `time`, so that those of the present moment are all in.
    pub(super) fn pass_to(&mut self, time: f64) {
        let Some((now, pose)) = self.now().filter(|&(now, _)| time > now || time < now - NEW_LEG) else { return };
        if now >= self.checked + CHECK_INTERVAL {
            self.settle();
        }
        if time - now > LONGEST_GAP {
            self.alerter.note_outage(now, pose.translation);
        }
        self.clock = self.clock.max(time);
    }

    fn move_to(&mut self, time: f64, pose: Pose) {
        let before = self.now().map(|(now, _)| now);
        if self.course.move_to(time, pose) {
            self.sounding = None;
            self.closing = Closing::new(self.ground.metre);
            self.checked = f64::NEG_INFINITY;
            self.threat = None;
            if before.is_some_and(|before| time < before) {
                self.alerter.reset();
            }
        }
        if before.is_none() {
            self.set_vehicle(self.vehicle);
        }
        if self.now().is_some_and(|(now, _)| Some(now) != before) {
            self.clock = time;
        }
    }

    fn take_beam(&mut self, beam: &Beam) -> Result<()> {
        let direction = beam.pose.rotation.apply(beam.direction);
        self.lookout.note(beam.time, direction, beam.range.is_some());
        self.closing.note_beam(beam, direction, self.velocity().unwrap_or_default());
        let Some(point) = beam.ground() else { return Ok(()) };
        let height = beam.pose.translation.z - point.z;
        let is_better = |last: Sounding| beam.time > last.time + CHECK_INTERVAL || direction.z <= last.rise;
        if direction.z < DOWNWARD && self.sounding.is_none_or(is_better) {
            self.sounding = Some(Sounding { time: beam.time, height, rise: direction.z });
        }
        if direction.z < NADIR {
            self.least_sounding = Some(self.least_sounding.map_or(height, |least| least.min(height)));
        }
        self.ground.insert(beam.pose.apply(beam.origin), point)
    }

    fn set_vehicle(&mut self, told: Vehicle) {
        self.vehicle = self.options.vehicle.unwrap_or(told);
        let is_afloat = self.vehicle == Vehicle::Boat;
        let surface = self.now().filter(|_| is_afloat).map(|(_, pose)| pose.translation.z);
        self.ground.set_sea_level(self.options.sea_level.or(surface).unwrap_or(f64::NEG_INFINITY));
        self.ground.set_keep(if is_afloat { Keep::Highest } else { Keep::First });
    }

    fn shift(&mut self, offset: Vec3) -> Result<()> {
        self.ground.shift(offset)?;
        self.course.shift(offset);
        self.threat = self.threat.map(|(seconds, at)| (seconds, at + offset));
        self.alerter.alerts.iter_mut().for_each(|alert| alert.at = (Vec3::from(alert.at) + offset).to_array());
        self.set_vehicle(self.vehicle);
        Ok(())
    }

    /// Looks for a threat in all that has been taken, and raises or ends an alert. That happens by itself as time moves
    /// on; call this when the readings pause or end.
    pub fn settle(&mut self) {
        let Some((now, pose)) = self.now().filter(|&(now, _)| self.clock - now <= LONGEST_GAP) else { return };
        self.checked = now;
        self.closing.forget_before(now);
        self.threat = self.find_threat(now, pose.translation);
        self.alerter.update(now, self.threat, self.limits().seconds);
    }

    /// The soonest of what the ranges and the mesh foretell.
    fn find_threat(&self, now: f64, position: Vec3) -> Option<Threat> {
        let mut velocity = self.velocity()?;
        if self.vehicle == Vehicle::Boat {
            // Waves and the wander of a receiver's altitude are no descent.
            velocity.z = 0.0;
        }
        let margin = self.options.margin;
        let reach = self.horizon() * HYSTERESIS;
        let mut threat = self.closing.ahead(now, velocity);
        if velocity.length() >= self.limits().least_speed {
            let is_gaining = |clearance: f64| {
                self.ground.clearance(position + velocity, margin).map_or(velocity.z, |next| next - clearance)
                    > CLIMB * self.ground.metre
            };
            let too_low =
                self.ground.clearance(position, margin).filter(|&height| height < margin && !is_gaining(height));
            threat = sooner(threat, too_low.map(|height| (0.0, position - Vec3::Z * height)));
            threat = sooner(threat, self.closing.below(now, margin));
            threat = sooner(threat, self.ground.first_hit(position, velocity, margin, reach));
        }
        threat.filter(|&(seconds, _)| seconds <= reach)
    }

    /// The time and the pose of the latest reading that had one.
    pub fn now(&self) -> Option<(f64, Pose)> {
        self.course.now()
    }

    /// What the display shows at the latest time that it has heard of.
    pub fn present(&self) -> Option<Instruments> {
        self.now().map(|(_, pose)| self.instruments(self.clock, pose))
    }

    /// What the display shows with the vehicle at `pose`: that of [`now`](Self::now), or one a moment later.
    pub fn instruments(&self, time: f64, pose: Pose) -> Instruments {
        let mut instruments = Instruments::default();
        instruments.time = time;
        instruments.pose = pose;
        instruments.bands = self.limits().bands;
        instruments.is_afloat = self.vehicle == Vehicle::Boat;
        instruments.stale_for = self.now().map(|(now, _)| time - now).filter(|&seconds| seconds > LONGEST_GAP);
        if instruments.stale_for.is_some() {
            return instruments;
        }
        let position = pose.translation;
        let sounding = self.sounding.filter(|sounding| time - sounding.time <= SOUNDING_LASTS);
        let by_mesh = self.ground.clearance(position, self.options.margin);
        // A beam straight down knows better than any mesh, and a slanting one better than a guess.
        let is_best = |sounding: &Sounding| sounding.rise < NADIR || !self.ground.is_sensed_under(position);
        instruments.clearance = sounding.filter(is_best).map(|sounding| sounding.height).or(by_mesh);
        instruments.velocity = self.velocity();
        instruments.open_sky = self.lookout.open_sky();
        instruments.alert = self.alerter.level;
        instruments.impact = self.threat.map(|(seconds, at)| ((seconds - (time - self.checked)).max(0.0), at));
        let is_unsensed = |&seconds: &f64| {
            let way = self.velocity().unwrap_or_default() * seconds;
            let is_sounded = sounding.is_some() && way.x.hypot(way.y) < self.ground.metre;
            !is_sounded && !self.ground.is_sensed_under(position + way)
        };
        let mut steps = (0..=PATH_STEPS).map(|step| self.horizon() * f64::from(step) / f64::from(PATH_STEPS));
        instruments.unsensed_in = steps.find(is_unsensed);
        instruments
    }

    /// The alerts so far, in order.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerter.alerts
    }

    /// What the vehicle is: as the options say, or else the source.
    pub fn vehicle(&self) -> Vehicle {
        self.vehicle
    }

    /// What its coordinates mean.
    pub fn georeference(&self) -> &Georeference {
        &self.georeference
    }

    /// The vehicle's least height so far above the ground directly below it, as that is mapped now.
    pub fn min_clearance(&self) -> Option<f64> {
        let track = self.course.legs.iter().flatten();
        track.filter_map(|&position| self.ground.clearance(position, 0.0)).chain(self.least_sounding).reduce(f64::min)
    }

    /// The points and their mesh.
    pub fn scanner(&self) -> &Scanner {
        &self.ground.scanner
    }

    /// The triangles to cull and draw, each with its slot in the terrain as id.
    pub fn model(&self) -> &Model {
        &self.ground.model
    }

    /// For each slot, whether its triangle only spans a gap between sensed points.
    pub fn bridges(&self) -> &[bool] {
        &self.ground.bridges
    }

    /// Calls `apply` once for each slot that has changed since the last call, with its triangle unless it is empty.
    /// The first call gives every triangle. Slots stay below twice the number of points.
    pub fn drain_changes(&mut self, apply: impl FnMut(usize, Option<Facet>)) {
        self.ground.drain_changes(apply);
    }

    pub(super) fn limits(&self) -> Limits {
        self.options.limits(self.vehicle, self.ground.metre)
    }

    fn velocity(&self) -> Option<Vec3> {
        self.course.velocity()
    }

    /// How many seconds ahead it looks.
    fn horizon(&self) -> f64 {
        let [caution, warning] = self.limits().seconds;
        caution.max(warning)
    }
}
