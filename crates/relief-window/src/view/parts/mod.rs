//! Two parts, and the gap between them as the user moves one.

mod history;
mod mapper;
mod panel;
mod picture;
mod section;

use std::path::{Path, PathBuf};
use std::time::Instant;

use eframe::egui::{Key, Modifiers, Ui};
use relief::gap::{AdjustOptions, Settings};
use relief::geom::{Aabb, Pose, Rotation, Sphere, Vec3};
use relief_gpu::render::{GpuShape, Uploader};
use relief_jobs::gap::GapRequest;
use relief_jobs::internal::{Pair, Setup};
use relief_jobs::{Observer, Result, Silent};

use super::files::Files;
use super::orbit::{self, Orbit, Stand};
use super::picking::Ruler;
use super::{PickedPoint, Scene, ViewRequest, Viewed};
use crate::shell::{Area, Shell};
use history::{History, upload};
use mapper::Mapper;
use section::Section;

const KEYS: [(&str, &str); 13] = [
    ("Shift+drag", "Slide the moving part"),
    ("Ctrl+drag", "Lift or lower it"),
    ("Ctrl+Shift+drag", "Turn it"),
    ("Arrows, Page up, Page down", "Move it by a cell"),
    ("R", "Put it back"),
    ("G", "Show it as glass, solid or not at all"),
    ("Space", "Play the motion"),
    ("W", "Map the whole motion"),
    ("N", "Fly to the next contact"),
    ("C", "Section"),
    ("A", "Adjust"),
    ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
    ("Ctrl+S", "Save the adjusted part"),
];

/// What dragging does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Orbit,
    Slide,
    Lift,
    Turn,
}

/// How the moving part is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Look {
    Glass,
    Solid,
    Hidden,
}

pub(super) struct Parts {
    history: History,
    moving: GpuShape,
    mapper: Mapper,
    section: Section,
    orbit: Orbit,
    ruler: Ruler,
    /// The settings that it opened with, but for the range and the contact, which follow the sliders.
    settings: Settings,
    /// The range that it opened with, which sizes the sliders and the view of a contact.
    usual_range: f64,
    /// The colours that the renderer has are for these settings.
    colored_for: Option<Settings>,
    /// The box around the moving part, in its own coordinates.
    moving_bounds: Aabb,
    /// Where the user has put the moving part, before any motion.
    seat: Pose,
    time: f64,
    maps_whole_motion: bool,
    /// When the last frame of the playing motion was.
    playing: Option<Instant>,
    tool: Tool,
    /// What the latest drag began as.
    gripped: Tool,
    look: Look,
    /// Whether the moving part is in the user's hand.
    is_held: bool,
    /// The place of the contact that was flown to.
    chosen: Option<Vec3>,
    limits: AdjustOptions,
    /// Adjust only this near the chosen contact.
    radius: Option<f64>,
    probe: Option<PickedPoint>,
    drawn: usize,
}

impl Parts {
    pub fn open(files: &Files, options: &ViewRequest, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let mut gap = GapRequest::new(&files.surfaces[0], &files.surfaces[1]);
        gap.study = options.study.clone();
        gap.study.motion = files.motion.clone().map(Into::into);
        gap.read = options.read.clone();
        let pair = Pair::open(&gap, observer)?;
        let study = pair.study();
        let time = pair.times().map_or(0.0, |times| times[0]);
        let (fixed, moving) = rayon::join(|| upload(uploader, study.fixed()), || upload(uploader, study.moving()));
        let settings = study.settings();
        let moving_bounds = study.moving().bvh().bounds();

        // The moving part stands above the fixed one, whose front is toward the eye.
        let up = settings.direction;
        let level = |way: Vec3| (way - up * way.dot(up)).normalized();
        let top_of_picture = if up.z.abs() < 0.7 { Vec3::Z } else { Vec3::Y };
        let front = pair.sides().forward.and_then(level).or(level(top_of_picture)).unwrap_or(Vec3::Y);
        let away = -front;
        let frame = Rotation::from_rows([away.cross(up), away, up]).unwrap_or_default().inverse();
        let around = moving_bounds.grown(moving_bounds.size().length());
        let all: Vec<_> = orbit::sample(study.fixed().bvh().mesh()).collect();
        let start = study.pose_at(time);
        let near: Vec<_> = all.iter().copied().filter(|&point| around.contains(start.inverse().apply(point))).collect();
        // A small part over a wide one would be lost in a view of both.
        let mut points = if near.len() > 10 && pair.times().is_none() { near } else { all };
        points.extend(orbit::sample(study.moving().bvh().mesh()).map(|point| start.apply(point)));
        Ok(Self {
            moving: moving?,
            mapper: Mapper::default(),
            section: Section::new(&points, up, front),
            orbit: Orbit::new(frame, points, 90.0, 58.0),
            ruler: Ruler::new(pair.unit(), settings.cell / 100.0),
            settings,
            usual_range: settings.range,
            colored_for: None,
            moving_bounds,
            seat: Pose::IDENTITY,
            time,
            maps_whole_motion: false,
            playing: None,
            tool: Tool::Orbit,
            gripped: Tool::Orbit,
            look: Look::Glass,
            is_held: false,
            chosen: None,
            limits: AdjustOptions::default().with_clearance(options.clearance),
            radius: None,
            probe: None,
            drawn: 0,
            history: History::new(pair, fixed?),
        })
    }

    fn pair(&self) -> &Pair {
        &self.history.current().pair
    }

    /// The question for the present moment, or for the `whole` motion.
    fn setup(&self, whole: bool) -> Setup {
        let mut setup = self.pair().setup();
        setup.seat = self.seat;
        setup.range = self.settings.range;
        setup.contact = self.settings.contact;
        setup.moment = (!whole).then_some(self.time);
        setup
    }

    /// Where the moving part is.
    fn pose(&self) -> Pose {
        self.pair().study().pose_at(self.time) * self.seat
    }

    /// Moves the moving part by `change`, as the fixed part sees that.
    fn move_by(&mut self, change: Pose) {
        self.seat = self.pair().study().pose_at(self.time).inverse() * change * self.pose();
    }

    fn toggle_playing(&mut self) {
        self.playing = (self.playing.is_none() && self.pair().times().is_some()).then(Instant::now);
    }

    fn fly_to_contact(&mut self, index: usize) {
        let Some(contact) = self.mapper.measured().and_then(|measured| measured.contacts.get(index)) else { return };
        let target = contact.at;
        let time = Some(contact.t).filter(|time| !time.is_nan());
        let distance = (30.0 * self.usual_range).max(6.0 * contact.area.sqrt());
        self.orbit.fly_to(Stand { target, distance, ..self.orbit.goal() });
        self.section.pass_through(target);
        self.chosen = Some(target);
        self.time = time.unwrap_or(self.time);
        self.playing = None;
    }

    /// The place in the list of the contact that was flown to, while there still is one there.
    fn chosen_index(&self) -> Option<usize> {
        self.mapper.measured()?.contacts.iter().position(|contact| Some(contact.at) == self.chosen)
    }

    fn adjust(&mut self, shell: &Shell) {
        let mut limits = self.limits.clone();
        let has_motion = self.pair().times().is_some();
        limits.within =
            self.chosen.zip(self.radius).map(|(center, radius)| Sphere::new(center, radius)).or(limits.within);
        // A part that is clear at one moment only is of no use.
        self.maps_whole_motion = has_motion;
        self.playing = None;
        self.history.adjust(self.setup(has_motion), limits, shell);
    }

    fn act_on_keys(&mut self, shell: &Shell) {
        let pressed = |key| shell.pressed(Modifiers::NONE, key);
        let up = self.settings.direction;
        let away = self.orbit.level(self.orbit.stand.heading);
        let ways = [
            (Key::ArrowLeft, Key::ArrowRight, away.cross(up)),
            (Key::ArrowDown, Key::ArrowUp, away),
            (Key::PageDown, Key::PageUp, up),
        ];
        for (key, way) in ways.into_iter().flat_map(|(less, more, way)| [(less, -way), (more, way)]) {
            while pressed(key) {
                self.move_by(Pose::shift(way * self.settings.cell));
            }
        }
        if pressed(Key::R) {
            self.seat = Pose::IDENTITY;
        }
        while pressed(Key::G) {
            self.look = [Look::Solid, Look::Hidden, Look::Glass][self.look as usize];
        }
        if pressed(Key::Space) {
            self.toggle_playing();
        }
        self.maps_whole_motion ^= pressed(Key::W) && self.pair().times().is_some();
        while pressed(Key::N) {
            let count = self.mapper.measured().map_or(0, |measured| measured.contacts.len());
            self.fly_to_contact(self.chosen_index().map_or(0, |index| (index + 1) % count));
        }
        if pressed(Key::C) {
            self.section.toggle(&mut self.orbit);
        }
        if pressed(Key::A) {
            self.adjust(shell);
        }
        while shell.pressed(Modifiers::COMMAND, Key::Z) {
            self.history.undo();
        }
        while shell.pressed(Modifiers::COMMAND, Key::Y) || shell.pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
        {
            self.history.redo();
        }
    }
}

impl Scene for Parts {
    fn update(&mut self, shell: &mut Shell) -> Result<()> {
        self.history.poll(shell);
        self.act_on_keys(shell);
        if let Some((last, [start, end])) = self.playing.zip(self.pair().times()) {
            // Times may be in any unit, so a motion takes from two to thirty seconds whatever they say.
            let pace = (end - start) / (end - start).clamp(2.0, 30.0);
            let next = self.time + pace * last.elapsed().as_secs_f64().min(0.25);
            self.time = if self.time >= end { start } else { next.min(end) };
            self.playing = Some(Instant::now());
            shell.notices.wake();
        }
        Ok(())
    }

    fn panel(&mut self, ui: &mut Ui, shell: &mut Shell) {
        self.controls(ui, shell);
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        self.draw(area, shell)
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        [&orbit::KEYS[..], &KEYS].concat()
    }

    fn save_name(&self) -> Option<PathBuf> {
        let name = Path::new(self.pair().names()[0]);
        let extension = name.extension().and_then(|name| name.to_str()).map(str::to_lowercase);
        let extension = extension.filter(|name| relief_io::MESH_EXTENSIONS.contains(&name.as_str()));
        let stem = name.file_stem().unwrap_or_default().display();
        self.history.can_undo().then(|| format!("{stem}-adjusted.{}", extension.as_deref().unwrap_or("ply")).into())
    }

    fn save(&mut self, path: &Path, shell: &Shell) {
        self.history.save(path, shell);
    }

    fn is_unsaved(&self) -> bool {
        self.history.is_unsaved()
    }

    fn finish(mut self: Box<Self>) -> Result<Viewed> {
        self.history.finish_saving()?;
        let [x, y, z] = self.seat.translation.to_array();
        let [qx, qy, qz, qw] = self.seat.rotation.quaternion();
        // Nobody should wait for a whole motion after closing the window, so that is told only if it is known.
        let known = self.mapper.measured().filter(|_| self.mapper.is_settled()).cloned();
        Ok(Viewed {
            triangles: self.history.current().shape.triangles() + self.moving.triangles(),
            triangles_drawn: self.drawn,
            eye: Some(self.orbit.eye().to_array()),
            at: Some(self.orbit.stand.target.to_array()),
            probe: self.probe,
            pose: Some([x, y, z, qx, qy, qz, qw]),
            gap: Some(known.map_or_else(|| self.pair().measure(&self.setup(false), &Silent), Ok)?),
            ..Viewed::default()
        })
    }
}
