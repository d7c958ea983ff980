//! Where each field lies in a LAS record: those of the standard, and the extra bytes that a file describes.

use super::header::RECORD_SIZES;
use crate::bytes::{Scalar, array_at};
use crate::text::decode;

/// The size of one description in the record of extra bytes.
pub(super) const DESCRIPTION: usize = 192;
/// The types of extra bytes, by their number from 1.
const EXTRA_TYPES: [Scalar; 10] = {
    use Scalar::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
};
/// The degrees in a step of the scan angle, from format 6 on.
const ANGLE_STEP: f64 = 0.006;

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    at: usize,
    pub scalar: Scalar,
    /// The lowest bit and the number of bits, if it shares a byte.
    bits: Option<(u8, u8)>,
    scale: f64,
    offset: f64,
}

impl Slot {
    pub fn new(name: &str, at: usize, scalar: Scalar) -> Self {
        Self { name: name.to_owned(), at, scalar, bits: None, scale: 1.0, offset: 0.0 }
    }

    fn of_bits(name: &str, at: usize, lowest: u8, count: u8) -> Self {
        Self { bits: Some((lowest, count)), ..Self::new(name, at, Scalar::U8) }
    }

    pub fn get(&self, record: &[u8]) -> f64 {
        match self.bits {
            Some((lowest, count)) => (record[self.at] >> lowest & ((1 << count) - 1)).into(),
            None => self.scalar.read(&record[self.at..], false) * self.scale + self.offset,
        }
    }

    pub fn set(&self, record: &mut [u8], value: f64) {
        let Some((lowest, count)) = self.bits else {
            return self.scalar.write((value - self.offset) / self.scale, &mut record[self.at..]);
        };
        let mask = ((1 << count) - 1) << lowest;
        record[self.at] = record[self.at] & !mask | (value as u8) << lowest & mask;
    }

    /// Whether `value` would come back from it, to within its step if it has one.
    pub fn holds(&self, value: f64) -> bool {
        let mut record = [0; RECORD_SIZES[10]];
        self.set(&mut record, value);
        (self.get(&record) - value).abs() <= if self.scale == 1.0 { 0.0 } else { self.scale }
    }

    /// Its entry in the record of extra bytes.
    pub fn description(&self) -> [u8; DESCRIPTION] {
        let mut entry = [0; DESCRIPTION];
        entry[2] = EXTRA_TYPES.iter().position(|&scalar| scalar == self.scalar).map_or(0, |nth| nth as u8 + 1);
        entry[4..36].iter_mut().zip(self.name.bytes()).for_each(|(to, from)| *to = from);
        entry
    }
}

/// The fields of a point format, but for the position and the class.
pub(super) fn standard(format: u8) -> Vec<Slot> {
    let mut slots = vec![Slot::new("intensity", 12, Scalar::U16)];
    let is_old = format < 6;
    let [returns, flags, sweep] = if is_old { [3, 5, 14] } else { [4, 0, 15] };
    slots.extend([
        Slot::of_bits("return_number", 14, 0, returns),
        Slot::of_bits("number_of_returns", 14, returns, returns),
        Slot::of_bits("scan_direction_flag", sweep.into(), 6, 1),
        Slot::of_bits("edge_of_flight_line", sweep.into(), 7, 1),
        Slot::of_bits("synthetic", 15, flags, 1),
        Slot::of_bits("key_point", 15, flags + 1, 1),
        Slot::of_bits("withheld", 15, flags + 2, 1),
        Slot::new("user_data", 17, Scalar::U8),
    ]);
    if is_old {
        slots.extend([Slot::new("scan_angle", 16, Scalar::I8), Slot::new("point_source_id", 18, Scalar::U16)]);
    } else {
        slots.extend([
            Slot::of_bits("overlap", 15, 3, 1),
            Slot::of_bits("scanner_channel", 15, 4, 2),
            Slot { scale: ANGLE_STEP, ..Slot::new("scan_angle", 18, Scalar::I16) },
            Slot::new("point_source_id", 20, Scalar::U16),
        ]);
    }
    let mut at = if is_old { 20 } else { 22 };
    let mut append = |formats: &[u8], scalar: Scalar, names: &[&str]| {
        for name in names.iter().filter(|_| formats.contains(&format)) {
            slots.push(Slot::new(name, at, scalar));
            at += scalar.size();
        }
    };
    let with_waveforms = &[4, 5, 9, 10];
    append(&[1, 3, 4, 5, 6, 7, 8, 9, 10], Scalar::F64, &["gps_time"]);
    append(&[2, 3, 5, 7, 8, 10], Scalar::U16, &["red", "green", "blue"]);
    append(&[8, 10], Scalar::U16, &["nir"]);
    append(with_waveforms, Scalar::U8, &["waveform_descriptor"]);
    append(with_waveforms, Scalar::U64, &["waveform_offset"]);
    append(with_waveforms, Scalar::U32, &["waveform_size"]);
    append(with_waveforms, Scalar::F32, &["waveform_location", "waveform_x", "waveform_y", "waveform_z"]);
    slots
}

/// The fields after the standard's. Bytes that nothing describes are a field each.
pub(super) fn extra(format: u8, record_size: usize, descriptions: &[u8]) -> Vec<Slot> {
    let mut at = RECORD_SIZES[usize::from(format)];
    let mut slots = Vec::new();
    for entry in descriptions.as_chunks::<DESCRIPTION>().0 {
        let [_, _, kind, options] = array_at(entry, 0);
        let name = decode(entry[4..36].split(|&byte| byte == 0).next().unwrap_or_default());
        // Type 0 is a run of bytes, and those from 11 on are arrays of two or three.
        let (scalar, count, options) = match usize::from(kind) {
            0 => (Scalar::U8, usize::from(options), 0),
            kind @ 1..=30 => (EXTRA_TYPES[(kind - 1) % 10], kind.div_ceil(10), options),
            _ => break,
        };
        if at + count * scalar.size() > record_size {
            break;
        }
        for nth in 0..count {
            let given =
                |bit: u8, at: usize| (options & bit != 0).then(|| f64::from_le_bytes(array_at(entry, at + 8 * nth)));
            let name = if count == 1 { name.to_string() } else { format!("{name}_{nth}") };
            let scale = given(8, 112).filter(|scale| scale.is_normal()).unwrap_or(1.0);
            slots.push(Slot { scale, offset: given(16, 136).unwrap_or(0.0), ..Slot::new(&name, at, scalar) });
            at += scalar.size();
        }
    }
    slots.extend((at..record_size).map(|byte| Slot::new(&format!("extra_{}", byte - at), byte, Scalar::U8)));
    slots
}
