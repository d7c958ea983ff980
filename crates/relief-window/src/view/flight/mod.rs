//! Synthetic vision: the ground as it is sensed, from on board, from outside or on a map.

mod map;
mod picture;
mod replay;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use eframe::egui::{Button, Key, Modifiers, ProgressBar, Slider, SliderClamping, TextureHandle, Ui};
use relief::geom::{Camera, Vec3};
use relief_draw::legend::count;
use relief_gpu::render::{LiveShape, Uploader};
use relief_io::Geolocator;
use relief_jobs::hud::{DisplayKind, DisplayOptions, MapLayout};
use relief_jobs::{Error, Observer, Result};

use super::files::{Files, short_name};
use super::orbit::{self, Orbit};
use super::{Flown, PickedPoint, Scene, ViewRequest, Viewed};
use crate::shell::theme::{choice, figure, heading, row};
use crate::shell::{Area, Notices, Shell, Task, lock};
use map::MovingMap;
use replay::{Exchange, Replay, Status};

/// The fields of view that the wheel and the slider reach, in degrees.
const FIELDS: RangeInclusive<f64> = 15.0..=110.0;
/// The usual distance between the eyes, in metres.
const EYES_APART: f64 = 0.064;

const KEYS: [(&str, &str); 12] = [
    ("Drag, on board", "Turn the head"),
    ("Wheel, on board", "Widen or narrow the view"),
    ("Home, on board", "Look ahead"),
    ("V", "On board or outside"),
    ("M", "The map, or the view"),
    ("I", "The map as an inset"),
    ("Drag and wheel, on the map", "Pan and zoom"),
    ("Home, on the map", "Follow the vehicle"),
    ("S", "Side-by-side stereo"),
    ("Space", "Pause a log"),
    ("End", "Run a log to its end"),
    ("Ctrl+S", "Save the ground"),
];

/// From where the flight is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Viewpoint {
    OnBoard,
    Outside,
    Map,
}

pub(super) struct Cockpit {
    name: String,
    exchange: Arc<Mutex<Exchange>>,
    thread: Option<Task<()>>,
    status: Status,
    ground: LiveShape,
    flown: Flown,
    /// The triangles in the latest upload.
    uploaded: usize,
    speed: f64,
    is_paused: bool,
    runs_to_end: bool,
    display: DisplayOptions,
    is_stereo: bool,
    eyes_apart: f64,
    /// Degrees by which the head is turned to the right and up.
    head: [f64; 2],
    viewpoint: Viewpoint,
    has_inset: bool,
    map: MovingMap,
    geolocator: Option<Geolocator>,
    /// The camera outside, and where the vehicle was when that last followed it.
    chase: Option<(Orbit, Vec3)>,
    /// The drawn symbols, and what they were drawn for.
    symbols: Option<(TextureHandle, picture::Symbols)>,
    pointed: Option<Vec3>,
    pointed_lonlat: Option<[f64; 2]>,
    camera: Option<Camera>,
    drawn: usize,
}

impl Cockpit {
    pub fn open(
        files: &Files,
        options: &ViewRequest,
        uploader: &Uploader,
        notices: &Notices,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let exchange = Arc::new(Mutex::new(Exchange::default()));
        let shared = (exchange.clone(), files.clone(), options.clone(), notices.clone());
        let (opened, has_opened) = mpsc::channel();
        let thread = Task::start(notices, move |observer| {
            let (exchange, files, options, notices) = shared;
            let replay = Replay::open(&files, &options, observer)?;
            _ = opened.send(());
            replay.run(&exchange, &notices)
        });
        loop {
            match has_opened.recv_timeout(Duration::from_millis(50)) {
                Ok(()) => break,
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(thread.wait().err().unwrap_or(Error::Cancelled));
                }
                Err(_) if observer.is_cancelled() => return Err(Error::Cancelled),
                Err(_) => observer.progress("reading", None),
            }
        }
        let mut display = options.hud().display()?;
        if display.rig.projection == DisplayKind::Monitor {
            display.rig.projection = DisplayKind::Head;
        }
        Ok(Self {
            name: short_name(&files.paths()[0]),
            exchange,
            thread: Some(thread),
            status: Status::default(),
            ground: LiveShape::new(uploader),
            flown: Flown { t: None, kept: 0, lonlat: None, triangles_uploaded: 0, uploads: 0 },
            uploaded: 0,
            speed: options.speed,
            is_paused: false,
            runs_to_end: false,
            is_stereo: display.rig.stereo.is_some(),
            eyes_apart: display.rig.stereo.unwrap_or(EYES_APART),
            display,
            head: [0.0; 2],
            viewpoint: if options.map == Some(MapLayout::Full) { Viewpoint::Map } else { Viewpoint::OnBoard },
            has_inset: options.map != Some(MapLayout::Off),
            map: MovingMap::default(),
            geolocator: None,
            chase: None,
            symbols: None,
            pointed: None,
            pointed_lonlat: None,
            camera: None,
            drawn: 0,
        })
    }

    fn take_news(&mut self) -> Result<()> {
        let Some(news) = lock(&self.exchange).news.take() else { return Ok(()) };
        for (slot, facet) in news.changes {
            match facet {
                Some(facet) => self.ground.set(slot, &facet.triangle, facet.color, facet.is_bridge),
                None => self.ground.remove(slot),
            }
        }
        if news.status.georeference != self.status.georeference {
            self.geolocator = Geolocator::new(&news.status.georeference);
        }
        self.map.fresh = news.map.or(self.map.fresh.take());
        self.status = news.status;
        self.flown.t = self.status.instruments.map(|instruments| instruments.time);
        self.flown.kept = self.status.points;
        let count = self.ground.upload().map_err(Error::invalid)?;
        if count > 0 {
            self.uploaded = count;
            self.flown.triangles_uploaded += count;
            self.flown.uploads += 1;
        }
        Ok(())
    }

    fn playback(&mut self, ui: &mut Ui) {
        let share = if self.status.has_ended { 1.0 } else { self.status.progress.unwrap_or(0.0) };
        ui.add(ProgressBar::new(share as f32).desired_height(5.0).corner_radius(2));
        ui.add_enabled_ui(!self.status.has_ended, |ui| {
            row(
                ui,
                "Speed",
                Slider::new(&mut self.speed, 0.1..=100.0).logarithmic(true).clamping(SliderClamping::Edits).suffix("×"),
            );
            ui.horizontal(|ui| {
                let name = if self.is_paused { "Play" } else { "Pause" };
                self.is_paused ^= ui.add_sized([56.0, 18.0], Button::new(name)).on_hover_text("Space").clicked();
                ui.toggle_value(&mut self.runs_to_end, "Run to the end").on_hover_text("End");
            });
        });
    }
}

impl Scene for Cockpit {
    fn update(&mut self, shell: &mut Shell) -> Result<()> {
        let pressed = |key| shell.pressed(Modifiers::NONE, key);
        self.is_paused ^= pressed(Key::Space) && !self.status.is_live;
        for (key, viewpoint) in [(Key::V, Viewpoint::Outside), (Key::M, Viewpoint::Map)] {
            if pressed(key) {
                self.viewpoint = if self.viewpoint == viewpoint { Viewpoint::OnBoard } else { viewpoint };
            }
        }
        self.has_inset ^= pressed(Key::I);
        self.is_stereo ^= pressed(Key::S);
        if pressed(Key::End) {
            self.runs_to_end = true;
            self.is_paused = false;
        }
        self.take_news()?;
        Task::finished(&mut self.thread).unwrap_or(Ok(()))
    }

    fn panel(&mut self, ui: &mut Ui, _: &mut Shell) {
        let status = &self.status;
        heading(ui, if status.is_live { "Live source" } else { "Log" });
        figure(ui, "From", &self.name);
        let ended = if status.has_ended { ", ended" } else { "" };
        figure(
            ui,
            "Time",
            status.instruments.map_or("waiting".into(), |instruments| format!("{:.1} s{ended}", instruments.time)),
        );
        figure(ui, "Vehicle", format!("{:?}", status.vehicle).to_lowercase());
        figure(ui, "Alerts so far", count(status.alerts));
        if !status.is_live {
            self.playback(ui);
        }
        heading(ui, "Ground");
        figure(ui, "Points", count(self.status.points));
        figure(ui, "Triangles", count(self.ground.model().len()));
        figure(ui, "In the last upload", count(self.uploaded));
        if let Some(path) = &self.status.kept_in {
            figure(ui, "Saved as it grows", short_name(path));
        }

        heading(ui, "View");
        let viewpoints =
            [(Viewpoint::OnBoard, "On board", "V"), (Viewpoint::Outside, "Outside", "V"), (Viewpoint::Map, "Map", "M")];
        ui.horizontal(|ui| ui.add(choice(&mut self.viewpoint, &viewpoints)));
        ui.checkbox(&mut self.display.symbols, "Symbols");
        if self.viewpoint == Viewpoint::Map {
            ui.horizontal(|ui| {
                let is_moved = self.map.center.is_some() || self.map.span.is_some();
                if ui.add_enabled(is_moved, Button::new("Follow")).on_hover_text("Home").clicked() {
                    self.map.follow();
                }
                ui.weak("Drag to pan, wheel to zoom.");
            });
        } else {
            ui.checkbox(&mut self.has_inset, "Map as an inset").on_hover_text("I");
        }
        if self.viewpoint == Viewpoint::OnBoard {
            ui.checkbox(&mut self.is_stereo, "Side-by-side stereo").on_hover_text("S");
            if self.is_stereo {
                let apart =
                    Slider::new(&mut self.eyes_apart, 0.01..=20.0).logarithmic(true).clamping(SliderClamping::Edits);
                row(ui, "Eyes", apart)
                    .on_hover_text("How far apart they are. Far ground shows depth only to eyes far apart.");
            }
            row(
                ui,
                "Field",
                Slider::new(&mut self.display.view.fov, FIELDS)
                    .clamping(SliderClamping::Edits)
                    .max_decimals(0)
                    .suffix("°"),
            );
            ui.horizontal(|ui| {
                if ui.add_enabled(self.head != [0.0; 2], Button::new("Look ahead")).on_hover_text("Home").clicked() {
                    self.head = [0.0; 2];
                }
                ui.weak("Drag to look around.");
            });
        }
        ui.add_space(8.0);
        ui.label(
            eframe::egui::RichText::new("Hatched ground has not been sensed. Not certified for navigation.")
                .small()
                .weak(),
        );
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let running = if self.runs_to_end { f64::INFINITY } else { self.speed };
        lock(&self.exchange).speed = if self.is_paused { 0.0 } else { running };
        if self.status.is_live {
            // A signal to end is noticed only in a frame, and a silent link brings none.
            area.painter.ctx().request_repaint_after(Duration::from_millis(500));
        }
        self.draw(area, shell)
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        [&KEYS[..], &orbit::KEYS].concat()
    }

    fn save_name(&self) -> Option<PathBuf> {
        (self.status.points > 0).then(|| "ground.ply".into())
    }

    fn save(&mut self, path: &Path, _: &Shell) {
        lock(&self.exchange).save_to = Some(path.to_owned());
    }

    /// What came live cannot be had again.
    fn is_unsaved(&self) -> bool {
        self.status.is_live
            && self.status.instruments.is_some()
            && self.status.points > 0
            && self.status.kept_in.is_none()
    }

    fn finish(mut self: Box<Self>) -> Result<Viewed> {
        lock(&self.exchange).is_closing = true;
        self.thread.take().map_or(Ok(()), Task::wait)?;
        Ok(Viewed {
            triangles: self.ground.model().len(),
            triangles_drawn: self.drawn,
            eye: self.camera.map(|camera| camera.pose().translation.to_array()),
            at: self.camera.map(|camera| camera.pose().apply(Vec3::X).to_array()),
            probe: self.pointed.map(|at| PickedPoint { at: at.to_array(), gap: None }),
            flight: Some(Flown { lonlat: self.pointed_lonlat, ..self.flown }),
            ..Viewed::default()
        })
    }
}
