//! The files in which the steps of a survey leave their work for each other.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use relief::geom::Vec3;
use relief_io::Output;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::result::fnv1a;
use crate::{Error, Result};

pub(super) fn fingerprint(text: impl ToString) -> String {
    fnv1a(text.to_string().bytes())
}

pub(super) fn trouble(path: &Path, error: std::io::Error) -> Error {
    Error::invalid(format!("{}: {error}", path.display()))
}

pub(super) fn output(path: &Path) -> Result<Output> {
    Ok(Output::new(path, &[] as &[&Path])?)
}

/// A record that is missing or cannot be read means that its work is still to do.
pub(super) fn read_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub(super) fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    Ok(output(path)?.write_bytes(&serde_json::to_vec(record).map_err(Error::invalid)?)?)
}

pub(super) fn write_numbers(path: &Path, numbers: impl IntoIterator<Item = f64>) -> Result<()> {
    let mut file = output(path)?.create()?;
    numbers.into_iter().try_for_each(|number| file.write_all(&number.to_le_bytes()))?;
    Ok(file.finish()?)
}

/// `count` numbers from the `first` on.
pub(super) fn read_numbers(path: &Path, first: usize, count: usize) -> Result<Vec<f64>> {
    let mut bytes = vec![0; 8 * count];
    let mut read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(8 * first as u64))?;
        file.read_exact(&mut bytes)
    };
    read().map_err(|error| trouble(path, error))?;
    Ok(bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
}

/// A range of the points in a file of their x, y and z.
pub(super) fn read_points(path: &Path, range: &Range<usize>) -> Result<Vec<Vec3>> {
    let numbers = read_numbers(path, 3 * range.start, 3 * range.len())?;
    Ok(numbers.as_chunks().0.iter().map(|&point: &[f64; 3]| point.into()).collect())
}

pub(super) fn has_numbers(path: &Path, count: usize) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() == 8 * count as u64)
}
