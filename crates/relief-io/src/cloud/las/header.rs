//! The header of a LAS file, and the records that give its reference system and its compression.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use relief::geom::Vec3;

use crate::bytes::array_at;
use crate::georeference::{GeoKeys, Stored};
use crate::text::decode;
use crate::{Error, Result};

/// The least size of a record of each point format.
pub(super) const RECORD_SIZES: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];

/// `count` bytes at `offset`, refused before any allocation if the file is shorter.
pub(super) fn read_at(mut file: &File, offset: u64, count: u64) -> Result<Vec<u8>> {
    let length = file.metadata()?.len();
    if offset.saturating_add(count) > length {
        return Err(Error::cut_short("it ends before the data that its header promises").at_offset(length));
    }
    let mut bytes = vec![0; count as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

#[derive(Debug)]
pub(super) struct Header {
    pub points_at: u64,
    /// Where something other than points begins, or else the file's length.
    pub points_end: u64,
    pub count: u64,
    pub format: u8,
    pub record_size: usize,
    pub scale: [f64; 3],
    pub offset: [f64; 3],
    pub bounds: [Vec3; 2],
    /// The body of the LASzip record, if the points are compressed.
    pub laszip: Option<Vec<u8>>,
    /// The body of the record that describes extra bytes.
    pub extra_bytes: Vec<u8>,
    pub stored: Stored,
}

#[derive(Default)]
struct Records {
    keys: GeoKeys,
    wkt: Option<String>,
    laszip: Option<Vec<u8>>,
    extra_bytes: Vec<u8>,
}

impl Records {
    /// Reads variable-length records from `at` up to `end`; `extended` ones have a longer size field.
    fn read(&mut self, file: &File, mut at: u64, end: u64, count: u32, extended: bool) -> Result<()> {
        let head_size = if extended { 60 } else { 54 };
        for _ in 0..count {
            // Some writers count a record that they never wrote.
            if !extended && at + head_size > end {
                break;
            }
            let head = read_at(file, at, head_size)?;
            let size = if extended {
                u64::from_le_bytes(array_at(&head, 20))
            } else {
                u16::from_le_bytes(array_at(&head, 20)).into()
            };
            let body = || read_at(file, at + head_size, size);
            let text = || body().map(|bytes| decode(&bytes).trim_end_matches('\0').to_owned());
            let user = head[2..18].split(|&byte| byte == 0).next().unwrap_or_default();
            match (user, u16::from_le_bytes(array_at(&head, 18))) {
                (b"LASF_Projection", 34735) => {
                    self.keys.directory =
                        body()?.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect();
                }
                (b"LASF_Projection", 34736) => {
                    self.keys.doubles = body()?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
                }
                (b"LASF_Projection", 34737) => self.keys.text = text()?,
                (b"LASF_Projection", 2112) => self.wkt = Some(text()?),
                (b"liblas", 2112) if self.wkt.is_none() => self.wkt = Some(text()?),
                (b"laszip encoded", 22204) => self.laszip = Some(body()?),
                (b"LASF_Spec", 4) => self.extra_bytes = body()?,
                _ => {}
            }
            at = (at + head_size).saturating_add(size).min(u64::MAX / 2);
        }
        if extended { read_at(file, at, 0).map(drop) } else { Ok(()) }
    }
}

impl Header {
    pub fn read(file: &File) -> Result<Self> {
        let size = u16::from_le_bytes(array_at(&read_at(file, 94, 2)?, 0)).max(227);
        let head = read_at(file, 0, size.into())?;
        let (u16_at, u32_at) =
            (|at| u16::from_le_bytes(array_at(&head, at)), |at| u32::from_le_bytes(array_at(&head, at)));
        let (u64_at, f64_at) =
            (|at| u64::from_le_bytes(array_at(&head, at)), |at| f64::from_le_bytes(array_at(&head, at)));
        let format = head[104] & 0x3f;
        let record_size = usize::from(u16_at(105));
        if head[24] != 1 || RECORD_SIZES.get(usize::from(format)).is_none_or(|&least| record_size < least) {
            let cause = format!(
                "LAS {}.{} with points of format {format} and {record_size} bytes is not supported",
                head[24], head[25]
            );
            return Err(Error::new(cause, "export it as LAS 1.0 to 1.4").at_offset(104));
        }
        let [scale, offset] = [131, 155].map(|at| [0, 8, 16].map(|axis| f64_at(at + axis)));
        if !scale.iter().all(|scale| scale.is_normal()) || !offset.iter().all(|offset| offset.is_finite()) {
            return Err(Error::damaged("its scale is zero, or its offset not finite").at_offset(131));
        }
        let points_at = u64::from(u32_at(96));
        if points_at < size.into() {
            return Err(Error::damaged("its points begin inside its header").at_offset(96));
        }
        let mut records = Records::default();
        let mut count = u32_at(107).into();
        let mut points_end = file.metadata()?.len();
        records.read(file, size.into(), points_at, u32_at(100), false)?;
        if head[25] >= 3 && size >= 235 && u64_at(227) >= points_at {
            points_end = points_end.min(u64_at(227));
        }
        if head[25] >= 4 && size >= 255 {
            count = Some(u64_at(247)).filter(|&count| count > 0).unwrap_or(count);
            if u32_at(243) > 0 && u64_at(235) >= points_at {
                records.read(file, u64_at(235), u64::MAX, u32_at(243), true)?;
                points_end = points_end.min(u64_at(235));
            }
        }
        let is_compressed = head[104] & 0xc0 != 0;
        if is_compressed && records.laszip.is_none() {
            return Err(Error::damaged("its points are compressed, but it does not say how").at_offset(104));
        }
        Ok(Self {
            points_at,
            points_end,
            count,
            format,
            record_size,
            scale,
            offset,
            bounds: [187, 179].map(|at| Vec3::new(f64_at(at), f64_at(at + 16), f64_at(at + 32))),
            laszip: records.laszip.filter(|_| is_compressed),
            extra_bytes: records.extra_bytes,
            stored: Stored::from_system(Some(records.keys), records.wkt, u16_at(6) & 0x10 != 0),
        })
    }
}
