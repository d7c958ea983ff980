//! ASTM E57: every scan of the file, each moved by its pose. Lengths are metres, as the standard demands.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::sync::mpsc::{self, Receiver, SyncSender};

use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType, RecordName};
use relief::geom::{Pose, Rotation, Vec3};

use super::{Cloud, Field, Fields, Sink};
use crate::bytes::{Bytes, Scalar};
use crate::error::guarded;
use crate::georeference::Stored;
use crate::xml::check_nesting;
use crate::{Error, Result, limits, memory};

type Reader = E57Reader<BufReader<File>>;

/// Registered points, with `None` for a beam without a return.
type Chunk = Vec<Option<Vec3>>;

/// The library's iterators borrow their reader, so both live on a thread of their own, which decodes a chunk ahead.
pub(crate) struct E57 {
    chunks: Receiver<Result<Chunk>>,
    stored: Stored,
    fields: Option<Fields>,
    promised: u64,
    done: u64,
}

impl E57 {
    pub fn open(bytes: Bytes, with_fields: bool) -> Result<Self> {
        let file = bytes.into_file()?;
        let length = file.metadata()?.len();
        check_nesting(&guarded("E57", || E57Reader::raw_xml(BufReader::new(&file)))?, "E57")?;
        (&file).rewind()?;
        let mut reader = guarded("E57", || Reader::new(BufReader::new(file)))?;
        let mut scans = reader.pointclouds();
        scans.retain(|scan| scan.records > 0);
        let poses = scans.iter().map(checked_pose).collect::<Result<Vec<Pose>>>()?;
        let promised = scans.iter().fold(0_u64, |sum, scan| sum.saturating_add(scan.records));
        // A point takes at least a bit, and no two scans share theirs.
        if promised / 8 > length {
            return Err(Error::cut_short(format!("it has no room for the {promised} points that its scans promise")));
        }
        let stored = Stored::in_metres(reader.coordinate_metadata());
        let fields = with_fields.then(|| read_fields(&mut reader, &scans, &poses)).transpose()?;
        let (sender, chunks) = mpsc::sync_channel(1);
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = decode(reader, &scans, &poses, &sender) {
                _ = sender.send(Err(error));
            }
        })?;
        Ok(Self { chunks, stored, fields, promised, done: 0 })
    }
}

/// A scan's pose, if the scan is one that can be read in bounded memory.
fn checked_pose(scan: &PointCloud) -> Result<Pose> {
    if !scan.has_cartesian() && !scan.has_spherical() {
        return Err(Error::new("a scan has no coordinates", "export it again with positions"));
    }
    // The library would unpack values of no size without end.
    let is_constant = |kind: &RecordDataType| matches!(kind, RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } if min >= max);
    if scan.prototype.len() > limits::E57_FIELDS || scan.prototype.iter().all(|field| is_constant(&field.data_type)) {
        return Err(Error::damaged(format!(
            "a scan's points have more than {} fields, or none that varies",
            limits::E57_FIELDS
        )));
    }
    let Some(e57::Transform { rotation: turn, translation: shift }) = &scan.transform else {
        return Ok(Pose::IDENTITY);
    };
    let shift = Vec3::new(shift.x, shift.y, shift.z);
    let turn = Rotation::from_quaternion([turn.x, turn.y, turn.z, turn.w]).filter(|_| shift.is_finite());
    turn.map(|turn| Pose::new(turn, shift)).ok_or_else(|| Error::damaged("a scan's pose is no rigid motion"))
}

/// What a field is called in other formats, unless it gives the position.
fn field_name(name: &RecordName) -> Option<&str> {
    Some(match name {
        RecordName::Intensity => "intensity",
        RecordName::IsIntensityInvalid => "intensity_invalid",
        RecordName::ColorRed => "red",
        RecordName::ColorGreen => "green",
        RecordName::ColorBlue => "blue",
        RecordName::IsColorInvalid => "color_invalid",
        RecordName::RowIndex => "row",
        RecordName::ColumnIndex => "column",
        RecordName::ReturnCount => "number_of_returns",
        RecordName::ReturnIndex => "return_index",
        RecordName::TimeStamp => "time",
        RecordName::IsTimeStampInvalid => "time_invalid",
        RecordName::Unknown { name, .. } => name,
        _ => return None,
    })
}

/// The other fields of all scans, with zeros where a scan lacks one, and among several scans each one's number.
fn read_fields(reader: &mut Reader, scans: &[PointCloud], poses: &[Pose]) -> Result<Fields> {
    let mut all: Vec<Field> = Vec::new();
    let mut rows = 0;
    for (number, (scan, pose)) in scans.iter().zip(poses).enumerate() {
        let names = scan.prototype.iter().map(|record| field_name(&record.name));
        let named: Vec<(usize, &str)> = names.enumerate().filter_map(|(nth, name)| Some((nth, name?))).collect();
        let names = named.iter().map(|&(_, name)| name).chain((scans.len() > 1).then_some("scan"));
        let mut own =
            Fields { numbers: names.map(|name| Field::empty(name, Scalar::F64)).collect(), texts: Vec::new() };
        let mut records = guarded("E57", || reader.pointcloud_raw(scan))?;
        let first = rows;
        while let Some(record) = guarded("E57", || records.next().transpose())? {
            let value = |&(nth, _): &(usize, &str)| record[nth].to_f64(&scan.prototype[nth].data_type).unwrap_or(0.0);
            own.push_row(named.iter().map(value).chain([number as f64 + 1.0]))?;
            rows += 1;
        }
        own.turn(|normal| pose.rotation.apply(normal));
        for field in own.numbers {
            let nth = all.iter().position(|known| known.name == field.name).unwrap_or(all.len());
            if nth == limits::E57_FIELDS {
                return Err(Error::damaged(format!("its scans have more than {nth} fields between them")));
            } else if nth == all.len() {
                all.push(Field::empty(field.name, Scalar::F64));
            }
            memory::resize(&mut all[nth].values, first, 0.0)?;
            memory::reserve(&mut all[nth].values, field.values.len())?;
            all[nth].values.extend(field.values);
        }
    }
    all.iter_mut().try_for_each(|field| memory::resize(&mut field.values, rows, 0.0))?;
    let numbers = all.into_iter().map(|field| Field::narrowest(field.name, field.values)).collect();
    Ok(Fields { numbers, texts: Vec::new() })
}

/// Sends all chunks, or as many as are received.
fn decode(mut reader: Reader, scans: &[PointCloud], poses: &[Pose], sender: &SyncSender<Result<Chunk>>) -> Result<()> {
    for (scan, pose) in scans.iter().zip(poses) {
        let mut points = guarded("E57", || reader.pointcloud_simple(scan))?;
        points.apply_pose(false);
        points.intensity_to_color(false);
        let registered = |point: e57::Point| match point.cartesian {
            CartesianCoordinate::Valid { x, y, z } => {
                // Some programs mark no return only by putting the point at the scanner of a gridded scan.
                let at = Some(Vec3::new(x, y, z)).filter(|&at| at != Vec3::ZERO || !scan.has_row_column());
                at.map(|at| pose.apply(at))
            }
            _ => None,
        };
        loop {
            let chunk = points.by_ref().take(limits::CHUNK_POINTS).map(|point| point.map(registered));
            let chunk: Chunk = guarded("E57", || chunk.collect::<e57::Result<_>>())?;
            if chunk.is_empty() {
                break;
            }
            if sender.send(Ok(chunk)).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}

impl Cloud for E57 {
    fn stored(&self) -> Stored {
        self.stored.clone()
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        if let (Some(read), Some(wanted)) = (self.fields.take(), sink.fields()) {
            *wanted = read;
        }
        let Ok(chunk) = self.chunks.recv() else {
            let is_whole = self.done == self.promised;
            return if is_whole {
                Ok(false)
            } else {
                Err(Error::cut_short("it ends before the points that it promises"))
            };
        };
        let chunk = chunk?;
        self.done += chunk.len() as u64;
        sink.metadata.read += chunk.len() as u64;
        for point in chunk {
            match point {
                Some(point) => sink.push(point)?,
                None => sink.pass_over(),
            }
        }
        Ok(true)
    }

    fn progress(&self) -> Option<f64> {
        Some(self.done as f64 / self.promised.max(1) as f64)
    }
}
