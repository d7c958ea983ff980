//! Reading an input as a vehicle's log.

use std::path::Path;

use super::{Body, OpenedFile, Reader};
use crate::georeference::Context;
use crate::telemetry::SweepFolder;
use crate::{FlightLog, Format, Kind, Metadata, RangeLog, ReadOptions, Result};

impl OpenedFile {
    /// Starts to read a range log.
    pub fn range_log(self) -> Result<RangeLog> {
        let begin =
            |table, context: &Context, metadata: &mut Metadata| RangeLog::new(table, context.clone(), metadata.clone());
        Ok(self.with_table("ranges", begin)?.0)
    }

    /// Starts to read a range log, or any other log of a vehicle.
    pub fn flight_log(self) -> Result<FlightLog> {
        if self.is_table() {
            return self.range_log().map(FlightLog::from);
        } else if self.kind() != Kind::Telemetry {
            return Err(
                self.is_not("a vehicle's log", "give a range log, telemetry, or a folder of sweeps with `poses`")
            );
        }
        let (log, _) = self.with(|body, context, metadata| match (body, &context.options.poses) {
            (Body::Unread(bytes), _) => FlightLog::of_file(bytes, context.clone(), metadata.clone()),
            (Body::Folder(folder), Some(poses)) if metadata.format == Format::Sweeps => {
                sweeps(&folder, poses, context, metadata.clone()).map(FlightLog::of_sweeps)
            }
            (Body::Folder(folder), _) => {
                FlightLog::of_parts(&SweepFolder::list(&folder, &["mcap"], None)?, context.clone(), metadata.clone())
            }
            _ => unreachable!("logs are left unread"),
        })?;
        Ok(log)
    }

    /// The bytes of MAVLink or NMEA from their start, to be fed to a [`Telemetry`](crate::Telemetry) as they come.
    pub fn telemetry_bytes(self) -> Result<impl std::io::Read + Send> {
        let error = self.is_not("telemetry", "give a log or a link of MAVLink or NMEA");
        match self.body {
            Body::Unread(bytes) if matches!(self.metadata.format, Format::Mavlink | Format::Nmea) => {
                Ok(bytes.into_reader())
            }
            _ => Err(error),
        }
    }
}

/// The poses are in the working system. The clouds are in the sensor's frame, so no option on places is theirs.
fn sweeps(folder: &Path, poses: &Path, context: &Context, metadata: Metadata) -> Result<SweepFolder> {
    let mut of_poses = context.clone();
    of_poses.options.as_stored = false;
    of_poses.options.columns.clear();
    let path = OpenedFile::open(poses, of_poses)?.vehicle_path()?;
    let ReadOptions { up, columns, decimal, classes, keep_noise, .. } = context.options.clone();
    let of_clouds = ReadOptions { up, columns, decimal, classes, keep_noise, ..ReadOptions::default() };
    let read_cloud = move |path: &Path| {
        let (points, metadata) = Reader::new(of_clouds.clone())?.open(path)?.into_asset().points()?.read_all()?;
        Ok((points, metadata.georeference.metres()))
    };
    SweepFolder::new(folder, poses, path, Box::new(read_cloud), metadata)
}
