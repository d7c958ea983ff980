//! When frames are due, and where they go.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use relief::geom::Pose;
use relief_draw::{Animation, Canvas};
use relief_io::{LONGEST_GAP, Ledger, Output};

use super::course::NEW_LEG;
use super::flight::Flight;
use super::screen::Screen;
use crate::{Error, Job, Result};

/// A silence longer than this many seconds, and than as many frames, is cut out.
const LONGEST_PAUSE: f64 = 120.0;
/// Names with more digits are dates and the like. They are checked only if a flight ever gets that far.
const MOST_FRAMES_CHECKED: usize = 1_000_000;

/// The frames of a flight, evenly spaced in the source's time.
pub(super) struct Film {
    fps: f64,
    /// The time of the first frame since the last cut, and how many have been due since then.
    start: Option<(f64, usize)>,
    folders: Vec<(PathBuf, Ledger)>,
    animations: Vec<(Output, Animation<File>)>,
    pub frames: usize,
    pub dropped: usize,
}

impl Film {
    /// Checks the outputs without touching them.
    pub fn new(
        fps: f64,
        folders: Vec<PathBuf>,
        animations: Vec<Output>,
        screen: &Screen,
        has_opacity: bool,
    ) -> Result<Self> {
        if !(fps > 0.0 && fps <= 1000.0) {
            return Err(Error::invalid("`fps` must be above 0 and at most 1000"));
        }
        for folder in &folders {
            let real = |path: &Path| path.canonicalize().ok();
            let holds =
                |picture: &PathBuf| real(picture).is_some_and(|picture| picture.parent() == real(folder).as_deref());
            if screen.backgrounds().iter().any(holds) {
                let name = folder.display();
                return Err(Error::invalid(format!(
                    "{name}: it holds the backgrounds; write the frames to another folder"
                )));
            }
            match folder.components().as_path().ancestors().find(|path| path.exists()) {
                Some(file) if !file.is_dir() => {
                    return Err(Error::invalid(format!("{}: it is a file, not a folder for frames", file.display())));
                }
                _ => {}
            }
        }
        let folders = folders.into_iter().map(|folder| checked_ledger(&folder).map(|ledger| (folder, ledger)));
        let folders = folders.collect::<Result<_>>()?;
        let spooled = |output| Ok((output, Animation::new(tempfile::tempfile()?, has_opacity)));
        let animations = animations.into_iter().map(spooled).collect::<Result<_>>()?;
        Ok(Self { fps, start: None, folders, animations, frames: 0, dropped: 0 })
    }

    /// Makes the frames that are due before `time`, at which the vehicle may have a `pose`. While the source `is_ahead`
    /// they are dropped instead, and once the flight `is_over` no more are due.
    pub fn advance(
        &mut self,
        (flight, screen): (&Flight, &mut Screen),
        (time, pose): (f64, Option<Pose>),
        is_ahead: &dyn Fn() -> bool,
        is_over: &dyn Fn() -> bool,
    ) -> Result<()> {
        let Some((now, here)) = flight.now().filter(|&(now, _)| time > now || time < now - NEW_LEG) else {
            return Ok(());
        };
        let is_cut = time < now || time - now > LONGEST_PAUSE * (1.0 / self.fps).max(1.0);
        if is_cut && pose.is_none() {
            return Ok(());
        }
        let (first, mut due) = self.start.unwrap_or((now, 0));
        // A frame at the very time of the next reading waits for that reading's points.
        let slack = 1e-6 / self.fps + 4.0 * f64::EPSILON * now.abs();
        let end = if is_cut { now + slack } else { time - slack };
        while first + due as f64 / self.fps < end && !is_over() {
            let at = first + due as f64 / self.fps;
            due += 1;
            if self.folders.is_empty() && self.animations.is_empty() {
                self.frames += 1;
            } else if self.frames > 0 && is_ahead() {
                self.dropped += 1;
            } else {
                // Nothing tells where the vehicle was during an outage.
                let next = pose.filter(|_| !is_cut && time - now <= LONGEST_GAP);
                let between = next.map(|next| here.interpolate(next, ((at - now) / (time - now)).max(0.0)));
                let instruments = flight.instruments(at, between.unwrap_or(here));
                self.add(&screen.draw(flight, &instruments, self.frames + self.dropped)?)?;
            }
        }
        self.start = (!is_cut).then_some((first, due));
        Ok(())
    }

    fn add(&mut self, picture: &Canvas) -> Result<()> {
        let png = if self.folders.is_empty() { Vec::new() } else { picture.png() };
        for (_, ledger) in &mut self.folders {
            ledger.write(&frame_name(self.frames), &png)?;
        }
        let time = (self.frames + self.dropped) as f64 / self.fps;
        self.animations.iter_mut().try_for_each(|(_, animation)| animation.push(time, picture))?;
        self.frames += 1;
        Ok(())
    }

    /// Writes the animations.
    pub fn finish(self, job: &Job) -> Result<()> {
        for (folder, _) in self.folders.iter().filter(|(folder, _)| folder.join(frame_name(self.frames)).exists()) {
            job.warn(format!("{}: the frames from number {} on are left from before", folder.display(), self.frames));
        }
        for (output, animation) in self.animations {
            let mut file = output.create()?;
            animation.write(&mut file, 1.0 / self.fps)?;
            file.finish()?;
        }
        Ok(())
    }
}

fn frame_name(number: usize) -> String {
    format!("{number:06}.png")
}

/// Nobody knows how many frames there will be, so every picture that is named like one must be Relief's own.
fn checked_ledger(folder: &Path) -> Result<Ledger> {
    let ledger = Ledger::open(folder);
    let number = |entry: std::fs::DirEntry| entry.path().file_stem()?.to_str()?.parse::<usize>().ok();
    let numbers: BTreeSet<usize> = folder.read_dir().into_iter().flatten().flatten().filter_map(number).collect();
    numbers.range(..MOST_FRAMES_CHECKED).try_for_each(|&number| ledger.check(&frame_name(number)))?;
    Ok(ledger)
}
