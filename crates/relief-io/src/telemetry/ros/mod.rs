//! A ROS 2 recording in MCAP: lidar clouds, laid out by the odometry and the sensors' mounts.
//!
//! It is read twice, since mounts and poses may be stored anywhere: first for those, and then for the clouds.

mod cdr;
mod container;
mod deskew;
mod layout;
mod mounts;
mod rawness;
mod survey;

use std::collections::VecDeque;
use std::fs::File;

use super::reading::Reading;
use crate::georeference::{Context, Conversion, Stored};
use crate::{Deskew, Metadata, Result};
use container::{Container, Content};
use layout::CloudLayout;
use survey::Survey;

enum Pass {
    First(Survey),
    Second(Box<CloudLayout>),
}

pub(super) struct Bag {
    container: Container,
    context: Context,
    pass: Pass,
    /// It is only being described, so what it lacks is no error.
    is_described: bool,
    pub metadata: Metadata,
}

impl Bag {
    pub fn new(files: Vec<File>, mut context: Context, metadata: Metadata) -> Self {
        let is_described = std::mem::take(&mut context.options.as_stored);
        Self { container: Container::new(files), context, pass: Pass::First(Survey::default()), is_described, metadata }
    }

    pub fn progress(&self) -> f64 {
        (self.container.progress() + f64::from(matches!(self.pass, Pass::Second(_)))) / 2.0
    }

    /// Reads a little, and tells whether there may be more.
    pub fn read(&mut self, ready: &mut VecDeque<Reading>) -> Result<bool> {
        match &mut self.pass {
            Pass::First(survey) => {
                if self.container.read(&mut |content, topic, message| survey.take(content, topic, message))? {
                    return Ok(true);
                }
                if self.container.is_cut_short {
                    self.metadata.warn("it was not closed, so it is read as far as it is whole");
                }
                let (odometry, topics) = match survey.choose(&self.context.options.topic) {
                    Err(error) if self.is_described && error.option().is_none() => {
                        self.metadata.warn(error.cause());
                        return Ok(false);
                    }
                    chosen => chosen?,
                };
                let metres = Stored { horizontal: Some(1.0), ..Stored::default() };
                let conversion = Conversion::new(&metres, &self.context, &mut self.metadata, || None)?;
                let mounts = std::mem::take(&mut survey.mounts);
                // A description counts the points wherever they lie.
                let deskew = self.context.options.deskew.or(self.is_described.then_some(Deskew::Off));
                self.pass = Pass::Second(Box::new(CloudLayout::new(odometry, topics, mounts, conversion, deskew)));
                self.container.rewind().map(|()| true)
            }
            Pass::Second(layout) => {
                let metadata = &mut self.metadata;
                let goes_on = self.container.read(&mut |content, topic, message| match content {
                    Content::Cloud if layout.topics.contains(topic) => layout.take(topic, message, ready, metadata),
                    _ => Ok(()),
                })?;
                if !goes_on {
                    layout.finish(ready, metadata)?;
                }
                Ok(goes_on)
            }
        }
    }
}
