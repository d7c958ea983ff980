//! LAS and LAZ files written again with other classes.
#![no_main]

use relief_fuzz::{Corpus, open};
use relief_io::{Format, Output, Up};

fn run(bytes: &[u8]) -> relief_io::Result<Corpus> {
    let input = open("a.laz", bytes)?;
    if input.format() != Format::Las {
        return Ok(Corpus::Reject);
    }
    let (mut cloud, metadata) = input.raw_cloud()?;
    cloud.classes.iter_mut().step_by(3).for_each(|class| *class = 2);
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join(if bytes.len() % 4 < 2 { "b.laz" } else { "b.las" });
    Output::new(&path, &["las", "laz"])?.write_cloud(&cloud, &metadata.georeference, Up::Z)?;
    let copy = std::fs::read(path).expect("it was written");
    assert_eq!(open("b.laz", &copy)?.raw_cloud()?.0.classes, cloud.classes);
    Ok(Corpus::Keep)
}

relief_fuzz::target!(|bytes| run(bytes).unwrap_or(Corpus::Keep));
