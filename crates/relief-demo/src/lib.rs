//! The demo, which makes its own inputs, runs every job on them and shows the results on one page; and the built-in
//! worlds.

mod arm;
mod bite;
mod flight;
mod folder;
mod harbour;
mod land;
mod machines;
mod page;
mod play;
mod scans;
mod school;
mod teeth;
mod vehicles;
mod village;
mod worlds;
mod yard;

use std::path::PathBuf;
use std::time::Instant;

use relief_io::{Ledger, Output};
use relief_jobs::{Error, Observer, Result};
use serde::Serialize;

use folder::DemoFolder;
use page::Section;
pub use worlds::BuiltInWorld;

/// The parts of the demo, in the order of the page. A part may use the files of those before it.
const PARTS: &[fn(&DemoFolder) -> Result<Section>] = &[
    land::run,
    yard::run,
    harbour::run,
    scans::occlusion,
    bite::at_rest,
    bite::chewing,
    bite::checked,
    scans::wear,
    arm::run,
    machines::run,
    flight::run,
    vehicles::run,
    village::run,
    school::run,
    play::run,
];

/// Run every job on inputs of its own making, and show the results on a page.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct DemoRequest {
    /// The folder for the inputs, the results and index.html.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR", default_value = "relief-demo"))]
    pub out: PathBuf,
}

impl DemoRequest {
    /// A demo in this folder.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into() }
    }
}

/// A finished demo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Demo {
    /// The page to open in a browser.
    pub page: String,
    /// How long it all took.
    pub seconds: f64,
}

/// Writes the inputs, the results and `index.html` into the folder, which is made if need be.
/// It replaces only files that an earlier demo made and nobody has changed; if any other is in the way, it writes none.
pub fn demo(request: &DemoRequest, observer: &dyn Observer) -> Result<Demo> {
    let start = Instant::now();
    let root = &request.out;
    std::fs::create_dir_all(root).map_err(|error| {
        Error::invalid(format!("{}: cannot make this folder ({error}); give another with `out`", root.display()))
    })?;
    let page = root.join("index.html");
    let mut ledger = Ledger::open(root);
    ledger.check("index.html")?;
    Output::new(&page, &[] as &[PathBuf])?;

    let scratch = tempfile::Builder::new().prefix("relief-demo").tempdir()?;
    let folder = DemoFolder { root: scratch.path(), observer };
    let sections = PARTS.iter().map(|part| part(&folder)).collect::<Result<Vec<_>>>()?;
    folder.output("index.html")?.write_bytes(page::html(&sections).as_bytes())?;
    let names = folder.names_under("")?;
    names.iter().try_for_each(|name| ledger.check(name))?;
    for name in names {
        ledger.write(&name, &std::fs::read(folder.path(&name))?)?;
    }
    Ok(Demo { page: page.display().to_string(), seconds: start.elapsed().as_secs_f64() })
}
