//! The three ROS 2 messages that are read, in CDR: fields in order, each number aligned to its own size.

use relief::geom::{Pose, Rotation, Vec3};

use crate::bytes::Scalar;
use crate::limits;

/// The bytes before the fields, of which the second tells the encoding.
const ENCAPSULATION: usize = 4;
/// What lidars' drivers call the time of a point.
const TIME_FIELDS: [&str; 5] = ["t", "time", "timestamp", "time_stamp", "offset_time"];

struct Fields<'a> {
    bytes: &'a [u8],
    at: usize,
    is_big_endian: bool,
    /// The second version of CDR aligns nothing to more than four bytes.
    most_alignment: usize,
}

impl<'a> Fields<'a> {
    fn of(message: &'a [u8]) -> Option<Self> {
        let (&[0, encoding, _, _], bytes) = message.split_first_chunk::<ENCAPSULATION>()? else { return None };
        let most_alignment = match encoding {
            0 | 1 => 8,
            6 | 7 => 4,
            _ => return None,
        };
        Some(Self { bytes, at: 0, is_big_endian: encoding % 2 == 0, most_alignment })
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.bytes.get(self.at..)?.get(..count)?;
        self.at += count;
        Some(bytes)
    }

    fn number(&mut self, scalar: Scalar) -> Option<f64> {
        self.at = self.at.next_multiple_of(scalar.size().min(self.most_alignment));
        Some(scalar.read(self.take(scalar.size())?, self.is_big_endian))
    }

    fn count(&mut self) -> Option<usize> {
        self.number(Scalar::U32).map(|count| count as usize)
    }

    fn sequence(&mut self) -> Option<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }

    /// A frame's name may begin with a slash, which means nothing.
    fn name(&mut self) -> Option<&'a str> {
        Some(str::from_utf8(self.sequence()?).ok()?.trim_end_matches('\0').trim_start_matches('/'))
    }

    fn header(&mut self) -> Option<Header<'a>> {
        let time = self.number(Scalar::I32)? + self.number(Scalar::U32)? / 1e9;
        Some(Header { time, frame: self.name()? })
    }

    /// The inner value is missing if the numbers make no pose, as before an estimator has started.
    fn pose(&mut self) -> Option<Option<Pose>> {
        let mut numbers = [0.0; 7];
        for number in &mut numbers {
            *number = self.number(Scalar::F64)?;
        }
        let [x, y, z, quaternion @ ..] = numbers;
        let is_near = [x, y, z].iter().all(|value| value.abs() <= limits::COORDINATE);
        Some(Rotation::from_quaternion(quaternion).filter(|_| is_near).map(|turn| Pose::new(turn, Vec3::new(x, y, z))))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub time: f64,
    pub frame: &'a str,
}

/// The pose of the frame `child` in that of the header.
#[derive(Clone, Copy, Debug)]
pub struct Transform<'a> {
    pub header: Header<'a>,
    pub child: &'a str,
    pub pose: Option<Pose>,
}

fn transform<'a>(fields: &mut Fields<'a>) -> Option<Transform<'a>> {
    Some(Transform { header: fields.header()?, child: fields.name()?, pose: fields.pose()? })
}

/// A `nav_msgs/Odometry`, which begins as a transform does.
pub fn odometry(message: &[u8]) -> Option<Transform<'_>> {
    transform(&mut Fields::of(message)?)
}

/// A `tf2_msgs/TFMessage`.
pub fn transforms(message: &[u8]) -> Option<Vec<Transform<'_>>> {
    let mut fields = Fields::of(message)?;
    (0..fields.count()?).map(|_| transform(&mut fields)).collect()
}

/// The header of a message that begins with one.
pub fn header(message: &[u8]) -> Option<Header<'_>> {
    Fields::of(message)?.header()
}

/// A cloud's field with the time of each point, as it is stored.
#[derive(Debug)]
pub struct PointTimes<'a> {
    pub name: &'a str,
    pub scalar: Scalar,
    pub values: Vec<f64>,
}

#[derive(Debug)]
pub struct PointCloud<'a> {
    pub header: Header<'a>,
    pub points: Vec<Vec3>,
    pub times: Option<PointTimes<'a>>,
}

/// A `sensor_msgs/PointCloud2`.
pub fn cloud(message: &[u8]) -> Option<PointCloud<'_>> {
    use Scalar::*;
    const DATATYPES: [Scalar; 8] = [I8, U8, I16, U16, I32, U32, F32, F64];
    let mut fields = Fields::of(message)?;
    let header = fields.header()?;
    let rows = fields.count()?;
    let columns = fields.count()?;
    let mut axes = [None; 3];
    let mut time = None;
    for _ in 0..fields.count()? {
        let name = fields.name()?;
        let offset = fields.count()?;
        let datatype = fields.number(U8)? as usize;
        fields.count()?;
        let scalar = datatype.checked_sub(1).and_then(|nth| DATATYPES.get(nth).copied());
        if let Some(axis) = ["x", "y", "z"].iter().position(|&axis| axis == name) {
            axes[axis] = Some((offset, scalar?));
        } else if TIME_FIELDS.contains(&name) {
            time = time.or(scalar.map(|scalar| (name, (offset, scalar))));
        }
    }
    let is_big_endian = fields.number(U8)? != 0.0;
    let point_step = fields.count()?;
    let row_step = fields.count()?;
    let data = fields.sequence()?;
    if rows == 0 || columns == 0 {
        return Some(PointCloud { header, points: Vec::new(), times: None });
    }
    let axes = [axes[0]?, axes[1]?, axes[2]?];
    let row_length = columns.checked_mul(point_step)?;
    // Some drivers leave the step of a row at zero.
    let row_step = row_step.max(row_length);
    let fits =
        axes.into_iter().chain(time.map(|time| time.1)).all(|(offset, scalar)| offset + scalar.size() <= point_step);
    if !fits || (rows - 1).checked_mul(row_step)?.checked_add(row_length)? > data.len() {
        return None;
    }
    let records = || data.chunks(row_step).take(rows).flat_map(|row| row[..row_length].chunks_exact(point_step));
    let read = |record: &[u8], (offset, scalar): (usize, Scalar)| scalar.read(&record[offset..], is_big_endian);
    let mut points = Vec::with_capacity(rows * columns);
    records().for_each(|record| points.push(Vec3::from(axes.map(|axis| read(record, axis)))));
    let times = time.map(|(name, field)| PointTimes {
        name,
        scalar: field.1,
        values: records().map(|record| read(record, field)).collect(),
    });
    Some(PointCloud { header, points, times })
}
