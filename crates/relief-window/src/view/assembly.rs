//! An assembly with a slider for each joint, and its clashes as it moves.
//!
//! One pose is checked at a time, always the latest, so a slow check drops poses and never queues them.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::Arc;

use eframe::egui::{Align, Button, Key, Layout, Modifiers, RichText, Slider, SliderClamping, TextWrapMode, Ui};
use relief::geom::{Pose, Rotation, Vec3};
use relief::motion::{JointKind, JointMotion};
use relief_draw::Color;
use relief_gpu::render::{Finish, GpuShape, Item, Picture, Setting, Uploader};
use relief_jobs::clash::{ClashPair, Clashes, PairRules, PreparedAssembly};
use relief_jobs::internal::{OVERLAP, part_color};
use relief_jobs::{Data, Error, Observer, Result};

use super::files::Files;
use super::orbit::{self, Orbit, Stand};
use super::picking::{self, MOST_MARKS, Ruler};
use super::{PickedPoint, Scene, ViewRequest, Viewed};
use crate::shell::theme::{self, figure, heading, row};
use crate::shell::{Area, Shell, Task};

const KEYS: [(&str, &str); 3] =
    [("N", "Fly to the next pair"), ("G", "Show the parts as glass"), ("R", "Put the joints back")];
const JOINED: &str = "joined";
const MOST_LISTED: usize = 100;
/// The eye stands this many sizes of the smaller part from a pair.
const SIZES_AWAY: f64 = 2.0;
/// A part that fails keeps this share of its own colour.
const OWN_COLOR: f32 = 0.25;

/// What is checked.
#[derive(Clone, PartialEq)]
struct CheckRequest {
    /// One for each joint.
    values: Vec<f64>,
    rules: PairRules,
}

struct Checked {
    request: CheckRequest,
    clashes: Clashes,
    /// Each common volume, with the part that it stays on.
    overlaps: Vec<(GpuShape, usize)>,
}

pub(super) struct AssemblyView {
    prepared: PreparedAssembly,
    shapes: Vec<GpuShape>,
    /// For each part the index of its shape.
    shape_of: Vec<usize>,
    motion: JointMotion,
    time: f64,
    request: CheckRequest,
    checked: Checked,
    checking: Option<Task<Checked>>,
    /// The last request that a check was begun for.
    begun: CheckRequest,
    orbit: Orbit,
    ruler: Ruler,
    chosen: Option<usize>,
    is_glass: bool,
    /// The place under the pointer, and its part.
    pointed: Option<(Vec3, usize)>,
    drawn: usize,
}

impl CheckRequest {
    fn check(&self, prepared: &PreparedAssembly, with_volumes: bool, observer: &dyn Observer) -> Result<Clashes> {
        let mechanism = prepared.assembly().mechanism();
        let columns = mechanism.free_joints().map(|joint| (joint, vec![self.values[joint]]));
        let motion = JointMotion::new(mechanism, vec![0.0], columns).map_err(Error::invalid)?;
        let mut options = prepared.options(&self.rules)?;
        options.skips_volumes = !with_volumes;
        prepared.check(motion, options, observer)
    }

    fn check_with_overlaps(
        self,
        prepared: &PreparedAssembly,
        uploader: &Uploader,
        observer: &dyn Observer,
    ) -> Result<Checked> {
        let clashes = self.check(prepared, false, observer)?;
        let mut overlaps = Vec::new();
        for clash in clashes.pairs.iter().map(ClashPair::clash).take(MOST_LISTED) {
            let mesh = prepared.assembly().overlap(clash)?;
            if !mesh.faces().is_empty() {
                overlaps.push((uploader.shape(&(&mesh).into()).map_err(Error::invalid)?, clash.parts[0]));
            }
        }
        Ok(Checked { request: self, clashes, overlaps })
    }
}

impl AssemblyView {
    pub fn open(files: &Files, options: &ViewRequest, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let inputs: Vec<_> = files.surfaces.iter().map(Data::from).collect();
        let mut prepared = PreparedAssembly::open(&inputs, &options.read, observer)?;
        prepared.unit = options.study.unit_name.clone().unwrap_or(prepared.unit);
        let motion = prepared.motion(options.joints.as_ref().map(Data::from).as_ref(), &options.read, observer)?;
        let mut rules = PairRules::default();
        rules.range = options.study.range;
        rules.require = options.study.require;
        rules.ignore.clone_from(&options.ignore);
        let time = motion.times()[0];
        let request = CheckRequest { values: motion.values_at(time), rules };

        let mut shapes = Vec::new();
        let mut shape_of = Vec::new();
        let mut known = HashMap::new();
        for mesh in prepared.meshes() {
            shape_of.push(*known.entry(Arc::as_ptr(mesh)).or_insert(shapes.len()));
            if known.len() > shapes.len() {
                shapes.push(uploader.shape(&mesh.as_ref().into()).map_err(Error::invalid)?);
            }
        }
        let assembly = prepared.assembly();
        let placed = assembly.parts().iter().zip(assembly.poses(&request.values));
        let corners =
            placed.flat_map(|(part, pose)| part.mesh.bvh().bounds().corners().map(|corner| pose.apply(corner)));
        Ok(Self {
            orbit: Orbit::new(Rotation::IDENTITY, corners.collect(), 136.0, 28.0),
            ruler: Ruler::new(&prepared.unit, assembly.usual_range() / 100.0),
            checked: request.clone().check_with_overlaps(&prepared, uploader, observer)?,
            begun: request.clone(),
            checking: None,
            chosen: None,
            is_glass: false,
            pointed: None,
            drawn: 0,
            prepared,
            shapes,
            shape_of,
            motion,
            time,
            request,
        })
    }

    fn put_joints_back(&mut self) {
        self.request.values = self.motion.values_at(self.time);
    }

    fn fly_to(&mut self, index: usize) {
        let Some(clash) = self.checked.clashes.pairs.get(index).map(ClashPair::clash) else { return };
        let [a, b] = clash.parts.map(|part| self.prepared.assembly().parts()[part].mesh.bvh().bounds().size().length());
        self.orbit.fly_to(Stand { target: clash.at, distance: SIZES_AWAY * a.min(b), ..self.orbit.stand });
        self.is_glass |= clash.intersecting;
        self.chosen = Some(index);
    }

    fn sliders(&mut self, ui: &mut Ui) {
        let assembly = self.prepared.assembly();
        let mechanism = assembly.mechanism();
        if mechanism.joints().is_empty() {
            return;
        }
        heading(ui, "Joints");
        for index in mechanism.free_joints() {
            let joint = &mechanism.joints()[index];
            let (factor, suffix, reach) = match joint.kind {
                JointKind::Revolute => (180.0 / PI, "°", PI),
                _ => (1e3, " mm", assembly.bounds().size().length() / joint.axis.length()),
            };
            let [lower, upper] = joint.limits.unwrap_or([-reach, reach]).map(|limit| limit * factor);
            let mut shown = self.request.values[index] * factor;
            ui.weak(&joint.name);
            ui.spacing_mut().slider_width = 150.0;
            let slider = Slider::new(&mut shown, lower..=upper).clamping(SliderClamping::Edits).smart_aim(false);
            if ui.add(slider.suffix(suffix).fixed_decimals(1)).changed() {
                self.request.values[index] = shown / factor;
            }
        }
        let times = self.motion.times();
        let span = times[0]..=times[times.len() - 1];
        let is_scrubbed = self.motion.is_moving()
            && row(ui, "Time", Slider::new(&mut self.time, span).smart_aim(false).max_decimals(3)).changed();
        if ui.button("Put them back").on_hover_text("R").clicked() || is_scrubbed {
            self.put_joints_back();
        }
        let ignore = &mut self.request.rules.ignore;
        let mut skips_joined = ignore.iter().any(|text| text == JOINED);
        if ui.checkbox(&mut skips_joined, "Leave out joined parts").changed() {
            ignore.retain(|text| text != JOINED);
            ignore.extend(skips_joined.then(|| JOINED.to_owned()));
        }
    }

    /// The first place on a ray, and its part.
    fn pick(&self, poses: &[Pose], eye: Vec3, ray: Vec3) -> Option<(Vec3, usize)> {
        let hit = |(index, pose): (usize, &Pose)| {
            let back = pose.inverse();
            let bvh = self.prepared.assembly().parts()[index].mesh.bvh();
            Some((bvh.first_hit(back.apply(eye), back.rotation.apply(ray), f64::INFINITY)?.1, index))
        };
        let first = poses.iter().enumerate().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0));
        first.map(|(depth, part)| (eye + ray * depth, part))
    }
}

impl Scene for AssemblyView {
    fn update(&mut self, shell: &mut Shell) -> Result<()> {
        match Task::finished(&mut self.checking) {
            Some(Ok(checked)) => {
                self.checked = checked;
                self.chosen = None;
            }
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        while shell.pressed(Modifiers::NONE, Key::N) {
            self.fly_to(self.chosen.map_or(0, |index| (index + 1) % self.checked.clashes.pairs.len()));
        }
        self.is_glass ^= shell.pressed(Modifiers::NONE, Key::G);
        if shell.pressed(Modifiers::NONE, Key::R) {
            self.put_joints_back();
        }
        Ok(())
    }

    fn panel(&mut self, ui: &mut Ui, _: &mut Shell) {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        heading(ui, "Assembly");
        let clashes = &self.checked.clashes;
        let intersecting = clashes.pairs.iter().filter(|pair| pair.intersecting).count();
        figure(ui, "Parts", clashes.parts.len().to_string());
        let color = if intersecting > 0 { theme::BAD } else { theme::GOOD };
        figure(ui, "Pairs that intersect", RichText::new(intersecting.to_string()).color(color));
        theme::requirement(ui, clashes.met);
        ui.checkbox(&mut self.is_glass, "Glass").on_hover_text("Shows the overlaps inside (G)");
        self.sliders(ui);

        let clashes = &self.checked.clashes;
        heading(ui, &format!("Pairs within {}: {}", self.ruler.length(clashes.range), clashes.pairs.len()));
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for (index, pair) in clashes.pairs.iter().enumerate().take(MOST_LISTED) {
                let is_chosen = self.chosen == Some(index);
                let color = if pair.clash().is_clear || is_chosen { theme::TEXT } else { theme::BAD };
                let names = RichText::new(format!("{}.  {}, {}", index + 1, pair.a, pair.b)).color(color);
                let entry = Button::selectable(is_chosen, names).right_text(self.ruler.number(pair.closest));
                let hint = format!("{} and {}, {}", pair.a, pair.b, clashes.in_words(pair));
                clicked = clicked.or(ui.add(entry.truncate()).on_hover_text(hint).clicked().then_some(index));
            }
        });
        clicked.inspect(|&index| self.fly_to(index));
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        // The panel comes first in a frame, so a slider's last move is checked too.
        if self.checking.is_none() && self.begun != self.request {
            self.begun = self.request.clone();
            let request = self.request.clone();
            let prepared = self.prepared.clone();
            let uploader = shell.uploader().clone();
            self.checking = Some(Task::start(&shell.notices, move |observer| {
                request.check_with_overlaps(&prepared, &uploader, observer)
            }));
        }
        let camera = self.orbit.steer(area, shell, self.pointed.map(|pointed| pointed.0), true)?;
        let poses = self.prepared.assembly().poses(&self.request.values);
        let found = || self.checked.clashes.pairs.iter().map(ClashPair::clash);
        let mut colors: Vec<Color> = (0..poses.len()).map(part_color).collect();
        for part in found().filter(|clash| !clash.is_clear && !self.is_glass).flat_map(|clash| clash.parts) {
            colors[part] = OVERLAP.mix(part_color(part), OWN_COLOR);
        }
        let mut picture = Picture::new(camera, Setting::Studio);
        let finish = if self.is_glass { Finish::Ghost } else { Finish::Solid };
        for ((&shape, &pose), color) in self.shape_of.iter().zip(&poses).zip(colors) {
            picture
                .items
                .push(Item::new(&self.shapes[shape]).with_pose(pose).with_color(color.to_rgb()).with_finish(finish));
        }
        for (shape, part) in self.checked.overlaps.iter().filter(|_| self.is_glass) {
            picture.items.push(Item::new(shape).with_pose(poses[*part]).with_color(OVERLAP.to_rgb()));
        }
        self.drawn = shell.draw(area, picture).drawn;
        for (index, clash) in found().enumerate() {
            let is_chosen = self.chosen == Some(index);
            let is_marked = is_chosen || (index < MOST_MARKS && !clash.is_clear);
            let checked_at = self.prepared.assembly().pose(clash.parts[0], &self.checked.request.values);
            let at = (poses[clash.parts[0]] * checked_at.inverse()).apply(clash.at);
            area.project(&camera, at)
                .filter(|_| is_marked)
                .inspect(|&spot| picking::badge(area, spot, index + 1, is_chosen));
        }
        self.pointed = area.pointer_ray(&camera).and_then(|(eye, ray)| self.pick(&poses, eye, ray));
        if let Some((at, part)) = self.pointed {
            picking::label(area, self.checked.clashes.parts[part].clone(), self.ruler.point(at));
        }
        Ok(())
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        [&orbit::KEYS[..], &KEYS].concat()
    }

    fn finish(self: Box<Self>) -> Result<Viewed> {
        let mechanism = self.prepared.assembly().mechanism();
        let named = |joint: usize| (mechanism.joints()[joint].name.clone(), self.request.values[joint]);
        Ok(Viewed {
            triangles: self.shape_of.iter().map(|&shape| self.shapes[shape].triangles()).sum(),
            triangles_drawn: self.drawn,
            eye: Some(self.orbit.eye().to_array()),
            at: Some(self.orbit.stand.target.to_array()),
            probe: self.pointed.map(|(at, _)| PickedPoint { at: at.to_array(), gap: None }),
            joints: mechanism.free_joints().map(named).collect(),
            clash: Some(self.request.check(&self.prepared, true, &relief_jobs::Silent)?),
            ..Viewed::default()
        })
    }
}
