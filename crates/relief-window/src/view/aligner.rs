//! Two scans, and laying the second on the first: by picked pairs of points, or by itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{Button, Key, Modifiers, RichText, Ui};
use relief::geom::{Aabb, Camera, Mesh, Pose, Rotation, Vec3};
use relief::index::Bvh;
use relief_draw::exhibit::{Exhibit, ExhibitPart, with_faces};
use relief_draw::legend::{percent, quantity};
use relief_draw::{Color, gap::SURFACE};
use relief_gpu::render::{GpuShape, Item, Picture, Setting, Uploader};
use relief_io::Georeference;
use relief_jobs::align::{AlignRequest, Aligned, align};
use relief_jobs::internal::{Job, MOVED_EXTENSIONS, Movable};
use relief_jobs::{Error, Observer, Result};

use super::files::{Files, short_name};
use super::inspection::{Inspection, Subject};
use super::orbit::{self, Orbit};
use super::{Scene, ViewRequest, Viewed, picking};
use crate::shell::theme::{self, figure, heading};
use crate::shell::{Area, Shell, Task};

const KEYS: [(&str, &str); 7] = [
    ("Click", "Pick a point; three pairs align"),
    ("Backspace", "Take back the last point"),
    ("S", "Spin the second scan by a quarter turn"),
    ("A", "Align by itself"),
    ("R", "Start again"),
    ("M", "Compare them, or go back"),
    ("Ctrl+S", "Save the moved scan"),
];
const COLORS: [[u8; 3]; 2] = [[238, 231, 216], [150, 186, 230]];

struct ShownScan {
    path: PathBuf,
    whole: Arc<Movable>,
    mesh: Arc<Mesh>,
    shape: GpuShape,
    /// Of what is drawn, which for a cloud is specks.
    tree: Bvh,
    /// The turn from the axes of an eye that sees its front.
    front: Rotation,
}

pub(super) struct Aligner {
    scans: [ShownScan; 2],
    options: ViewRequest,
    georeference: Georeference,
    unit: String,
    /// Shows the second scan beside the first, facing the same way.
    aside: Pose,
    /// Each point's scan, and its place in that scan's file.
    picks: Vec<(usize, Vec3)>,
    aligning: Option<Task<Aligned>>,
    fit: Option<Aligned>,
    /// The fit's pose that was last written.
    saved: Option<Pose>,
    saving: Option<Task<(PathBuf, Pose)>>,
    comparing: Option<Task<Inspection>>,
    comparison: Option<Inspection>,
    orbit: Orbit,
    pointed: Option<Vec3>,
    drawn: usize,
}

impl ShownScan {
    fn read(path: &Path, job: &mut Job, uploader: &Uploader) -> Result<Self> {
        let whole = Arc::new(Movable::read(&path.into(), job, "the scan")?);
        let mesh = whole.mesh().clone();
        let shown = with_faces(&mesh);
        let shape = uploader.shape(&(&*shown).into()).map_err(Error::invalid)?;
        let alone = Exhibit::new(vec![ExhibitPart::new("", shown.clone(), SURFACE)], "");
        let front = alone.orientation(alone.toward_eye);
        Ok(Self { path: path.to_owned(), whole, mesh, shape, tree: Bvh::new(Mesh::clone(&shown)), front })
    }

    fn seen_bounds(&self) -> Aabb {
        Aabb::around(orbit::sample(self.tree.mesh()).map(|point| self.front.inverse().apply(point)))
    }
}

impl Aligner {
    pub fn open(files: &Files, options: &ViewRequest, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let mut job = Job::new(&options.read, observer)?;
        let fixed = ShownScan::read(&files.surfaces[0], &mut job, uploader)?;
        let moving = ShownScan::read(&files.surfaces[1], &mut job, uploader)?;
        let [left, right] = [fixed.seen_bounds(), moving.seen_bounds()];
        let beside = left.center() + Vec3::X * (0.55 * (left.size().x + right.size().x));
        let aside = Pose::new(fixed.front, Vec3::ZERO) * Pose::new(moving.front.inverse(), beside - right.center());
        let scans = [fixed, moving];
        Ok(Self {
            orbit: orbit_around(&scans, aside),
            scans,
            options: options.clone(),
            georeference: job.georeference(),
            unit: options.study.unit_name.as_deref().or(job.coordinates().unit).unwrap_or_default().to_owned(),
            aside,
            picks: Vec::new(),
            aligning: None,
            fit: None,
            saved: None,
            saving: None,
            comparing: None,
            comparison: None,
            pointed: None,
            drawn: 0,
        })
    }

    /// Where each scan is shown.
    fn poses(&self) -> [Pose; 2] {
        [Pose::IDENTITY, self.fit.as_ref().map_or(self.aside, |fit| fit.pose)]
    }

    fn picks_on(&self, scan: usize) -> Vec<Vec3> {
        self.picks.iter().filter(|pick| pick.0 == scan).map(|pick| pick.1).collect()
    }

    fn align(&mut self, pairs: Option<Vec<[Vec3; 2]>>, shell: &Shell) {
        let mut request = AlignRequest::new(self.scans[0].mesh.clone(), self.scans[1].mesh.clone());
        request.pairs = pairs.map(Into::into);
        self.aligning = Some(Task::start(&shell.notices, move |observer| align(&request, observer)));
    }

    fn set_fit(&mut self, fit: Option<Aligned>) {
        self.fit = fit;
        self.picks.clear();
        self.aligning = None;
        self.comparing = None;
        self.orbit = orbit_around(&self.scans, self.poses()[1]);
    }

    fn spin(&mut self) {
        let [fixed, moving] = &self.scans;
        let middle = self.aside.apply(moving.front.apply(moving.seen_bounds().center()));
        self.aside = Pose::turn_about(middle, Rotation::about(fixed.front.apply(Vec3::Z), 90.0)) * self.aside;
    }

    fn compare(&mut self, shell: &Shell) {
        let Some(fit) = &self.fit else { return };
        let subject = Subject::comparison(self.scans[0].path.clone().into(), fit.moved().into(), &self.options);
        let uploader = shell.uploader().clone();
        self.comparing =
            Some(Task::start(&shell.notices, move |observer| Inspection::open(subject, &uploader, observer)));
    }

    fn pick(&mut self, area: &Area, camera: &Camera, shell: &Shell) {
        let poses = self.poses();
        let hit = area.pointer_ray(camera).and_then(|(eye, ray)| {
            let on = |scan: usize| {
                let back = poses[scan].inverse();
                let (_, depth) =
                    self.scans[scan].tree.first_hit(back.apply(eye), back.rotation.apply(ray), f64::INFINITY)?;
                Some((depth, scan, eye + ray * depth))
            };
            (0..2).filter_map(on).min_by(|a, b| a.0.total_cmp(&b.0))
        });
        self.pointed = hit.map(|(_, _, at)| at);
        let is_picked = area.response.clicked() && self.fit.is_none();
        let Some((_, scan, at)) = hit.filter(|_| is_picked) else { return };
        self.picks.push((scan, poses[scan].inverse().apply(at)));
        let [fixed, moving] = [self.picks_on(0), self.picks_on(1)];
        if fixed.len() == moving.len() && fixed.len() >= 3 {
            self.align(Some(fixed.into_iter().zip(moving).map(Into::into).collect()), shell);
        }
        shell.notices.wake();
    }
}

fn orbit_around([fixed, moving]: &[ShownScan; 2], pose: Pose) -> Orbit {
    let moved = orbit::sample(moving.tree.mesh()).map(|point| pose.apply(point));
    Orbit::new(fixed.front, orbit::sample(fixed.tree.mesh()).chain(moved).collect(), 90.0, 70.0)
}

impl Scene for Aligner {
    fn update(&mut self, shell: &mut Shell) -> Result<()> {
        // The job's own warning says why scans do not fit. Faults here leave the window open.
        match Task::finished(&mut self.aligning) {
            Some(Ok(fit)) if fit.fitted => self.set_fit(Some(fit)),
            Some(Err(error)) => shell.notices.warn(error),
            _ => {}
        }
        match Task::finished(&mut self.comparing) {
            Some(Ok(comparison)) => self.comparison = Some(comparison),
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        match Task::finished(&mut self.saving) {
            Some(Ok((path, pose))) => {
                self.saved = Some(pose);
                shell.notices.tell(format!("Saved {}", path.display()));
            }
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        if shell.pressed(Modifiers::NONE, Key::M) && self.comparison.take().is_none() {
            self.compare(shell);
        }
        if let Some(comparison) = &mut self.comparison {
            return comparison.update(shell);
        }
        if shell.pressed(Modifiers::NONE, Key::A) {
            self.align(None, shell);
        }
        if shell.pressed(Modifiers::NONE, Key::R) {
            self.set_fit(None);
        }
        while shell.pressed(Modifiers::NONE, Key::S) {
            self.spin();
        }
        while shell.pressed(Modifiers::NONE, Key::Backspace) {
            self.picks.pop();
        }
        Ok(())
    }

    fn panel(&mut self, ui: &mut Ui, shell: &mut Shell) {
        if let Some(comparison) = &mut self.comparison {
            ui.add_space(6.0);
            let goes_back = ui.button("Back to both scans").on_hover_text("M").clicked();
            comparison.panel(ui, shell);
            self.comparison.take_if(|_| goes_back);
            return;
        }
        heading(ui, "Align");
        for (role, (scan, color)) in ["Stays", "Moves"].into_iter().zip(self.scans.iter().zip(COLORS)) {
            figure(ui, role, RichText::new(short_name(&scan.path)).color(theme::color(Color::rgb(color))));
        }
        ui.add_space(6.0);
        if let Some(fit) = &self.fit {
            figure(ui, "Fit", RichText::new("good").color(theme::GOOD));
            figure(ui, "Root mean square", quantity(fit.rms, &self.unit));
            figure(ui, "Matched", percent(fit.overlap));
            let [compares, restarts] = ui
                .horizontal(|ui| {
                    [("Compare", "M"), ("Start again", "R")]
                        .map(|(name, key)| ui.button(name).on_hover_text(key).clicked())
                })
                .inner;
            self.comparing.as_ref().inspect(|task| task.bar(ui));
            if compares {
                self.compare(shell);
            } else if restarts {
                self.set_fit(None);
            }
            return;
        }
        if ui.button("Align by itself").on_hover_text("A").clicked() {
            self.align(None, shell);
        }
        ui.weak("Or click three places on each scan, in the same order and well apart.");
        figure(ui, "Points", format!("{} and {}", self.picks_on(0).len(), self.picks_on(1).len()));
        if ui.add_enabled(!self.picks.is_empty(), Button::new("Take one back")).on_hover_text("Backspace").clicked() {
            self.picks.pop();
        }
        if ui.button("Spin the second scan").on_hover_text("S").clicked() {
            self.spin();
        }
        self.aligning.as_ref().inspect(|task| task.bar(ui));
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        if let Some(comparison) = &mut self.comparison {
            return comparison.picture(area, shell);
        }
        let camera = self.orbit.steer(area, shell, self.pointed, true)?;
        let poses = self.poses();
        let mut picture = Picture::new(camera, Setting::Studio);
        picture
            .items
            .extend((0..2).map(|nth| Item::new(&self.scans[nth].shape).with_pose(poses[nth]).with_color(COLORS[nth])));
        self.drawn = shell.draw(area, picture).drawn;
        for (scan, pose) in poses.into_iter().enumerate() {
            let spots = self.picks_on(scan).into_iter().map(|pick| area.project(&camera, pose.apply(pick)));
            for (spot, number) in spots.zip(1..) {
                spot.inspect(|&spot| picking::badge(area, spot, number, false));
            }
        }
        self.pick(area, &camera, shell);
        Ok(())
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        [self.comparison.as_ref().map_or(orbit::KEYS.into(), Scene::keys), KEYS.into()].concat()
    }

    fn save_name(&self) -> Option<PathBuf> {
        let stem = self.scans[1].path.file_stem().unwrap_or_default().display();
        self.fit.as_ref().map(|_| format!("{stem}-aligned.{}", self.scans[1].whole.extension()).into())
    }

    fn save(&mut self, path: &Path, shell: &Shell) {
        let Some(pose) = self.fit.as_ref().map(|fit| fit.pose) else { return };
        if self.saving.is_some() {
            return shell.notices.warn("not saved: the last save is still being written");
        }
        let whole = self.scans[1].whole.clone();
        let inputs = self.scans.each_ref().map(|scan| scan.path.clone());
        let read = self.options.read.clone();
        let georeference = self.georeference.clone();
        let path = path.to_owned();
        self.saving = Some(Task::start(&shell.notices, move |observer| {
            let mut job = Job::new(&read, observer)?.with_georeference(&georeference)?;
            let output = job.outputs(std::slice::from_ref(&path), MOVED_EXTENSIONS, &inputs)?.remove(0);
            whole.check(std::slice::from_ref(&output))?;
            whole.write(&job, &output, pose)?;
            Ok((path, pose))
        }));
    }

    fn is_unsaved(&self) -> bool {
        self.fit.as_ref().is_some_and(|fit| self.saved != Some(fit.pose))
    }

    fn finish(mut self: Box<Self>) -> Result<Viewed> {
        self.saving.take().map(Task::wait).transpose()?;
        let own = Viewed {
            triangles: self.scans.iter().map(|scan| scan.shape.triangles()).sum(),
            triangles_drawn: self.drawn,
            eye: Some(self.orbit.eye().to_array()),
            at: Some(self.orbit.stand.target.to_array()),
            ..Viewed::default()
        };
        let viewed = self.comparison.map_or(Ok(own), |comparison| Box::new(comparison).finish())?;
        Ok(Viewed { align: self.fit, ..viewed })
    }
}
