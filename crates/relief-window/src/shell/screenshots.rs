//! Saving what the window shows.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use eframe::egui::{ColorImage, Context, Rect};
use relief_io::Output;
use relief_jobs::{Error, Result};

use super::{Notices, Task};

pub(super) struct Screenshots {
    folder: PathBuf,
    /// That of the last file's name.
    number: usize,
    awaited: Vec<Receiver<ColorImage>>,
    writing: Vec<Option<Task<PathBuf>>>,
}

impl Screenshots {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), number: 0, awaited: Vec::new(), writing: Vec::new() }
    }

    pub fn request(&mut self, context: &Context, part: Option<Rect>) {
        let (sender, receiver) = mpsc::channel();
        let scale = context.pixels_per_point();
        self.awaited.push(receiver);
        context.request_screenshot(move |image| {
            let whole = Rect::from_min_size(
                [0.0; 2].into(),
                [image.width(), image.height()].map(|side| side as f32 / scale).into(),
            );
            let part = part.map(|part| part.intersect(whole)).filter(Rect::is_positive);
            _ = sender.send(part.map_or_else(|| ColorImage::clone(&image), |part| image.region(&part, Some(scale))));
        });
    }

    pub fn poll(&mut self, context: &Context, notices: &Notices) {
        self.write_arrivals(notices);
        if !self.awaited.is_empty() {
            // The device hands pixels back only as it is given more work.
            context.request_repaint_after(Duration::from_millis(30));
        }
        self.writing.iter_mut().filter_map(Task::finished).for_each(|outcome| report(outcome, notices));
        self.writing.retain(Option::is_some);
    }

    /// Waits for the files that are being written.
    pub fn finish(&mut self, notices: &Notices) {
        self.write_arrivals(notices);
        self.writing.drain(..).flatten().for_each(|task| report(task.wait(), notices));
    }

    fn write_arrivals(&mut self, notices: &Notices) {
        for receiver in std::mem::take(&mut self.awaited) {
            match receiver.try_recv() {
                Ok(image) => {
                    let path = self.free_name();
                    self.writing.push(Some(Task::start(notices, move |_| write(&image, &path).map(|()| path))));
                }
                Err(TryRecvError::Empty) => self.awaited.push(receiver),
                Err(TryRecvError::Disconnected) => notices.warn("the screenshot could not be taken"),
            }
        }
    }

    fn free_name(&mut self) -> PathBuf {
        loop {
            self.number += 1;
            let path = self.folder.join(format!("relief-{:03}.png", self.number));
            if !path.exists() {
                return path;
            }
        }
    }
}

fn write(image: &ColorImage, path: &Path) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| {
            Error::invalid(format!(
                "{}: cannot make this folder ({error}); give another with `screenshots`",
                folder.display()
            ))
        })?;
    }
    Ok(Output::new(path, &[] as &[&Path])?.write_png(image.width(), image.height(), image.as_raw())?)
}

fn report(outcome: Result<PathBuf>, notices: &Notices) {
    match outcome {
        Ok(path) => notices.tell(format!("Saved {}", path.display())),
        Err(error) => notices.warn(error),
    }
}
