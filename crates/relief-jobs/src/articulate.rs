//! Jaw motion from two scans: `relief articulate`.

use std::path::PathBuf;

use relief::dental::ArticulatorOptions;
use relief::geom::Motion;
use relief_draw::legend::number;
use relief_io::ReadOptions;
use serde::Serialize;

use crate::gap::inputs::parts;
use crate::gap::result::plain;
use crate::gap::{Source, stage};
use crate::{Job, Observer, Result};

/// Two jaws in occlusion, and how to move the lower one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ArticulateOptions {
    /// The upper jaw.
    pub upper: Source,
    /// The lower jaw.
    pub lower: Source,
    /// The movement and the joints.
    pub articulator: ArticulatorOptions,
    /// Motion files to write, as `.csv`.
    pub outputs: Vec<PathBuf>,
    /// How to read the inputs.
    pub read: ReadOptions,
}

impl ArticulateOptions {
    /// Every movement with average values, writing no file.
    pub fn new(upper: impl Into<Source>, lower: impl Into<Source>) -> Self {
        let (articulator, read) = Default::default();
        Self { upper: upper.into(), lower: lower.into(), articulator, outputs: Vec::new(), read }
    }
}

/// The motion, and how the articulator was set. [`relief::dental::Articulation`] explains the figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Articulated {
    /// How many poses the motion has.
    pub poses: usize,
    /// The point midway between the condyles.
    pub hinge: [f64; 3],
    /// The way to the front.
    pub forward: [f64; 3],
    /// The way from the upper jaw to the lower.
    pub direction: [f64; 3],
    /// How far the incisors go.
    pub distance: f64,
    /// The least gap at rest, which no pose goes below.
    pub rest_gap: f64,
    /// The most that the teeth open the jaw, in degrees.
    pub max_opening: f64,
    /// The lower jaw's poses.
    #[serde(skip)]
    pub motion: Motion,
}

/// Moves the lower jaw as its teeth guide it, and writes the motion.
pub fn articulate(options: &ArticulateOptions, observer: &dyn Observer) -> Result<Articulated> {
    let mut job = Job::new(&options.read, observer)?;
    let inputs: Vec<_> = [&options.upper, &options.lower].into_iter().filter_map(Source::path).collect();
    let outputs = job.outputs(&options.outputs, &["csv"], &inputs)?;
    let [upper, lower] =
        parts(&[options.upper.read(&mut job, "the upper jaw")?, options.lower.read(&mut job, "the lower jaw")?])?;
    let done = relief::dental::articulate(upper, lower, &options.articulator, &stage(observer, "articulating"))?;
    if done.millimetre != 1.0 {
        job.warn(format!(
            "by the jaws' size a millimetre is {} of their unit, and the defaults follow that",
            number(done.millimetre)
        ));
    }
    if done.rest_gap > 0.5 * done.millimetre {
        job.warn(format!(
            "the jaws are {} apart at rest, and the motion keeps them so; scan them in occlusion",
            number(done.rest_gap)
        ));
    }
    outputs.iter().try_for_each(|output| output.write_motion(&done.motion))?;
    Ok(Articulated {
        poses: done.motion.poses().len(),
        hinge: plain(done.hinge),
        forward: plain(done.forward),
        direction: plain(-done.up),
        distance: done.distance,
        rest_gap: done.rest_gap,
        max_opening: done.max_opening,
        motion: done.motion,
    })
}
