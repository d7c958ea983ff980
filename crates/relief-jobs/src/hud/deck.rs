//! A flight that its caller feeds, with poses and ranges or with the bytes of a link.

use std::path::PathBuf;

use relief::geom::{Pose, Vec3};
use relief_draw::Canvas;
use relief_io::{Beam, PoseConverter, Reader, Reading, Sweep, Telemetry};

use super::alerts::Alert;
use super::flight::Flight;
use super::keeper::{GROUND_EXTENSIONS, GroundKeeper};
use super::request::HudRequest;
use super::screen::Screen;
use super::tie::EarlierTerrain;
use crate::{Data, Error, Job, Observer, Result};

const NAME: &str = "the flight";

/// A flight with its display. Each call that feeds it returns the alerts that began.
pub struct FlightDeck {
    request: HudRequest,
    flight: Flight,
    screen: Screen,
    reader: Reader,
    earlier: EarlierTerrain,
    converter: PoseConverter,
    telemetry: Telemetry,
    pictures: usize,
}

impl FlightDeck {
    /// A flight with the settings of `request`, whose source and outputs are not used. Its reading options also say
    /// where the poses that it is given lie.
    pub fn new(request: &HudRequest, observer: &dyn Observer) -> Result<Self> {
        let mut job = Job::new(&request.read, observer)?;
        let screen = request.screen(observer)?;
        let flight = request.begin(&mut job)?;
        let mut reader = job.reader().clone();
        let mut telemetry = reader.clone().telemetry(NAME);
        request.sensor.iter().for_each(|&(id, position)| telemetry.mount(id, position));
        let converter = reader.pose_converter(NAME);
        let earlier = EarlierTerrain::of(&job);
        Ok(Self { request: request.clone(), flight, screen, reader, earlier, converter, telemetry, pictures: 0 })
    }

    /// The flight so far.
    pub fn flight(&self) -> &Flight {
        &self.flight
    }

    /// Puts the vehicle at `pose`, at a time in seconds that is no earlier than the last.
    pub fn move_to(&mut self, time: f64, pose: Pose) -> Result<&[Alert]> {
        self.check_time(time)?;
        let pose = self.converter.pose(pose)?;
        if self.flight.now().is_none() {
            self.earlier.check(self.converter.metadata(), pose.translation)?;
            self.flight.set_georeference(self.reader.georeference());
        }
        self.take([Reading::Pose(time, pose)])
    }

    /// Lets the time come without a pose.
    pub fn wait(&mut self, time: f64) -> Result<&[Alert]> {
        self.check_time(time)?;
        self.take([Reading::Time(time)])
    }

    /// Takes beams from `origin` on the vehicle at its latest pose: each a direction there, and a range if it has one.
    pub fn sense(&mut self, origin: Vec3, beams: &[(Vec3, Option<f64>)]) -> Result<&[Alert]> {
        let (time, pose) = self.pose()?;
        let factor = self.converter.length_factor();
        let beam = |&(direction, range): &(Vec3, Option<f64>)| {
            let direction = direction.normalized().ok_or_else(|| Error::invalid("a beam has no direction"))?;
            let mut beam = Beam::new(time, pose, direction, range.map(|range| range * factor));
            beam.origin = origin * factor;
            Ok(Reading::Beam(beam))
        };
        let readings = beams.iter().map(beam).collect::<Result<Vec<_>>>()?;
        self.take(readings)
    }

    /// Takes the points of a lidar whose pose on the vehicle is `mount`, at the vehicle's latest pose.
    pub fn sweep(&mut self, mount: Pose, mut points: Vec<Vec3>) -> Result<&[Alert]> {
        let (time, pose) = self.pose()?;
        let factor = self.converter.length_factor();
        points.iter_mut().for_each(|point| *point = *point * factor);
        let mount = Pose::new(mount.rotation, mount.translation * factor);
        self.take([Reading::Sweep(Sweep::new(time, pose, mount, points))])
    }

    /// Takes the next bytes of MAVLink or NMEA, cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<&[Alert]> {
        self.telemetry.feed(bytes);
        self.telemetry.check()?;
        let readings: Vec<_> = std::iter::from_fn(|| self.telemetry.next_reading()).collect();
        let first = readings.iter().find_map(Reading::timed_pose).filter(|_| self.flight.now().is_none());
        first.map_or(Ok(()), |(_, pose)| self.earlier.check(self.telemetry.metadata(), pose.translation))?;
        if first.is_some() || readings.iter().any(|reading| matches!(reading, Reading::Moved(_))) {
            self.flight.set_georeference(self.reader.georeference());
        }
        self.take(readings)
    }

    /// The display at the latest time. Each call takes the next background.
    pub fn picture(&mut self) -> Result<Canvas> {
        let instruments = self.flight.present().ok_or_else(no_pose)?;
        self.pictures += 1;
        self.screen.draw(&self.flight, &instruments, self.pictures - 1)
    }

    /// The map of the whole flight.
    pub fn chart(&self, title: &str) -> Result<Canvas> {
        self.flight.chart(title).ok_or_else(no_pose)
    }

    /// Writes the ground as meshes or height grids.
    pub fn save(&self, paths: &[PathBuf], observer: &dyn Observer) -> Result<()> {
        let inputs = Vec::from_iter(self.request.resume.as_ref().and_then(Data::path));
        let outputs = Job::new(&self.request.read, observer)?.outputs(paths, GROUND_EXTENSIONS, &inputs)?;
        if self.flight.model().is_empty()
            && outputs.iter().any(|output| ["tif", "tiff", "asc"].contains(&output.extension()))
        {
            return Err(Error::invalid("the ground has no triangle yet, and so no grid; save it as a mesh"));
        }
        GroundKeeper::new(outputs, self.request.cell, self.request.read.up).save(&self.flight, observer)
    }

    fn pose(&self) -> Result<(f64, Pose)> {
        self.flight.now().ok_or_else(no_pose)
    }

    fn check_time(&self, time: f64) -> Result<()> {
        match self.flight.now() {
            _ if !time.is_finite() => Err(Error::invalid("the time must be finite")),
            Some((now, _)) if time < now => Err(Error::invalid(format!("time runs backward, from {now} to {time}"))),
            _ => Ok(()),
        }
    }

    fn take(&mut self, readings: impl IntoIterator<Item = Reading>) -> Result<&[Alert]> {
        let told = self.flight.alerts().len();
        readings.into_iter().try_for_each(|reading| self.flight.take(&reading))?;
        self.flight.settle();
        Ok(&self.flight.alerts()[told..])
    }
}

fn no_pose() -> Error {
    Error::invalid("the flight has had no pose yet; give it one first")
}
