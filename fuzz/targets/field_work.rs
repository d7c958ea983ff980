//! A table as check points, as soundings with their times, and as the tide that corrects them.
#![no_main]

use relief_fuzz::{Corpus, open};

fn run(bytes: &[u8]) -> relief_io::Result<Corpus> {
    let table = || open("a.csv", bytes);
    if table()?.format() != relief_io::Format::Table {
        return Ok(Corpus::Reject);
    }
    if let Ok((points, _)) = table()?.check_points() {
        assert!(points.iter().all(|point| point.at.is_finite()));
    }
    let tide = table()?.tide();
    let (soundings, _) = table()?.soundings(true)?;
    assert_eq!(tide?.0.levels(&soundings)?.len(), soundings.points.len());
    Ok(Corpus::Keep)
}

relief_fuzz::target!(|bytes| run(bytes).unwrap_or(Corpus::Keep));
