//! Computes the painted map and its figures again, on other threads, as the user moves a part.
//!
//! One map is drawn at a time, always of the latest pose, so a slow one drops poses and never queues them. The figures
//! are refined on the triangles once the part has come to rest.

use std::sync::Arc;

use relief::gap::CpuMaps;
use relief::gap::{LiveMap, Moment};
use relief_draw::gap::PICTURE_RANGES;
use relief_gpu::render::MapPaint;
use relief_jobs::gap::Measured;
use relief_jobs::internal::Setup;
use relief_jobs::{Observer, Result};

use super::history::Version;
use crate::shell::{Shell, Task};

#[derive(Clone)]
pub(super) struct MapRequest {
    pub version: Arc<Version>,
    pub setup: Setup,
}

impl PartialEq for MapRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.version, &other.version) && self.setup == other.setup
    }
}

/// A map of one pose.
struct Sketch {
    paint: MapPaint,
    moment: Option<Moment>,
    /// What drew it, unless the fixed part is too large to be kept drawn.
    live: Option<LiveMap>,
}

#[derive(Default)]
pub(super) struct Mapper {
    wanted: Option<MapRequest>,
    /// The last question that a sketch was begun for.
    sketched: Option<MapRequest>,
    sketching: Option<Task<Sketch>>,
    live: Option<LiveMap>,
    /// The question that is being measured, or has been.
    refined: Option<MapRequest>,
    pub measuring: Option<Task<(Measured, Option<MapPaint>)>>,
    measured: Option<Measured>,
    pub paint: Option<MapPaint>,
    /// The rough figures of the sketch that is painted.
    pub moment: Option<Moment>,
}

impl Mapper {
    /// The latest figures, which are those of an earlier question unless it [`is_settled`](Self::is_settled).
    pub fn measured(&self) -> Option<&Measured> {
        self.measured.as_ref()
    }

    pub fn is_settled(&self) -> bool {
        self.refined == self.wanted && self.measuring.is_none()
    }

    /// Takes in what has been done, and starts what `question` needs next.
    pub fn follow(&mut self, question: MapRequest, is_moving: bool, shell: &mut Shell) {
        if self.refined.take_if(|refined| *refined != question).is_some() {
            self.measuring = None;
        }
        match Task::finished(&mut self.sketching) {
            Some(Ok(Sketch { paint, moment, live })) => {
                self.live = live;
                self.moment = moment;
                self.show(Some(paint), shell);
            }
            Some(Err(error)) => {
                shell.notices.warn(error);
                self.show(None, shell);
            }
            None => {}
        }
        match Task::finished(&mut self.measuring) {
            Some(Ok((measured, paint))) => {
                self.measured = Some(measured);
                if paint.is_some() {
                    self.show(paint, shell);
                    self.sketched = None;
                    self.live = None;
                }
                shell.notices.wake();
            }
            Some(Err(error)) => {
                shell.notices.warn(error);
                self.measured = None;
            }
            None => {}
        }
        let is_sketched = self.sketched.as_ref() == Some(&question) || question.setup.moment.is_none();
        if self.sketching.is_none() && !is_sketched {
            self.sketch(&question, shell);
        } else if self.sketching.is_none() && self.refined.is_none() && !is_moving {
            let asked = self.refined.insert(question.clone()).clone();
            self.measuring = Some(Task::start(&shell.notices, move |observer| {
                let measured = asked.version.pair.measure(&asked.setup, observer)?;
                let paint = asked.setup.moment.is_none().then(|| MapPaint::new(&measured.maps().main));
                Ok((measured, paint))
            }));
        }
        self.wanted = Some(question);
    }

    fn sketch(&mut self, question: &MapRequest, shell: &Shell) {
        let is_alike = |last: MapRequest| {
            let lengths = |setup: &Setup| (setup.range, setup.contact);
            Arc::ptr_eq(&last.version, &question.version) && lengths(&last.setup) == lengths(&question.setup)
        };
        let reuses = self.sketched.replace(question.clone()).is_some_and(is_alike);
        let live = self.live.take().filter(|_| reuses);
        let question = question.clone();
        self.sketching = Some(Task::start(&shell.notices, move |observer| sketch(&question, live, observer)));
    }

    pub fn show(&mut self, paint: Option<MapPaint>, shell: &mut Shell) {
        shell.renderer().set_map(paint.as_ref());
        self.paint = paint;
    }
}

fn sketch(question: &MapRequest, live: Option<LiveMap>, observer: &dyn Observer) -> Result<Sketch> {
    let study = question.version.pair.study_for(&question.setup)?;
    let reach = PICTURE_RANGES * question.setup.range;
    let mut live = live.or_else(|| LiveMap::new(&study, reach).ok());
    let map = match &mut live {
        Some(live) => {
            live.draw(study.pose_at(0.0));
            live.map()
        }
        None => study.draw_main(reach, &CpuMaps, &|_| !observer.is_cancelled())?,
    };
    Ok(Sketch { paint: MapPaint::new(&map), moment: map.moments().first().copied(), live })
}
