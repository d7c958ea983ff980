//! The frame time, what was drawn and culled, the sphere tree and the frozen frustum.

use std::collections::VecDeque;
use std::time::Instant;

use eframe::egui::{self, Color32, Id, RichText, Sense, Slider, Stroke, Ui, pos2, vec2};
use relief::geom::{Camera, Frustum, Sphere, Vec3};
use relief_draw::legend::count;
use relief_gpu::render::{Item, Picture, Tally};

use super::Area;
use super::theme::{self, figure};

/// How many frames the graph shows.
const HISTORY: usize = 90;
/// More circles than this say nothing, and would slow the frame that is being timed.
const MOST_CIRCLES: usize = 3000;

pub(crate) struct Overlay {
    pub is_shown: bool,
    wants_frozen: bool,
    /// With the camera that it was taken from, and how deep its lines are drawn.
    frozen: Option<(Frustum, Camera, f64)>,
    /// The level of the sphere trees that is shown, the root being 1; none at 0.
    level: usize,
    levels: usize,
    last_frame: Option<Instant>,
    milliseconds: VecDeque<f32>,
    adapter: String,
}

impl Overlay {
    pub(super) fn new(is_shown: bool, adapter: String) -> Self {
        let milliseconds = VecDeque::new();
        Self {
            is_shown,
            wants_frozen: false,
            frozen: None,
            level: 0,
            levels: 1,
            last_frame: None,
            milliseconds,
            adapter,
        }
    }

    pub(super) fn toggle_frozen(&mut self) {
        self.wants_frozen = !self.wants_frozen;
        self.is_shown = true;
    }

    pub(super) fn deepen(&mut self) {
        self.level = if self.is_shown && self.level >= self.levels { 0 } else { self.level + 1 };
        self.is_shown = true;
    }

    /// The frozen frustum, which is `picture`'s own in the frame in which it freezes.
    pub(super) fn frustum(&mut self, picture: &Picture) -> Option<Frustum> {
        self.wants_frozen &= self.is_shown;
        let freeze = || {
            let eye = picture.camera.pose().translation;
            let farthest = spheres(picture, 0).map(|sphere| sphere.center.distance(eye)).fold(0.0, f64::max);
            (picture.frustum(), picture.camera, farthest)
        };
        self.frozen = self.wants_frozen.then(|| self.frozen.unwrap_or_else(freeze));
        self.frozen.map(|frozen| frozen.0)
    }

    pub(super) fn show(&mut self, area: &Area, picture: &Picture, tally: Tally) {
        let last_frame = std::mem::replace(&mut self.last_frame, self.is_shown.then(Instant::now));
        if !self.is_shown {
            return self.milliseconds.clear();
        }
        self.milliseconds.extend(last_frame.map(|last| last.elapsed().as_secs_f32() * 1e3));
        self.milliseconds.drain(..self.milliseconds.len().saturating_sub(HISTORY));
        let trees =
            picture.items.iter().map(|item| item.shape.tree()).chain(picture.live.map(|live| live.model().tree()));
        self.levels = trees.map(|tree| tree.height() + 1).max().unwrap_or(1);
        let counts = self.level.checked_sub(1).map(|depth| draw_spheres(area, picture, depth));
        if let Some((_, camera, depth)) = &self.frozen {
            draw_frustum(area, &picture.camera, camera, *depth);
        }
        let card = egui::Area::new(Id::unique("overlay")).fade_in(false).fixed_pos(area.rect().min + vec2(10.0, 10.0));
        card.show(area.painter.ctx(), |ui| theme::card().show(ui, |ui| self.card(ui, tally, counts)));
        area.painter.ctx().request_repaint();
    }

    fn card(&mut self, ui: &mut Ui, tally: Tally, spheres: Option<[usize; 2]>) {
        ui.set_width(196.0);
        let mut sorted = Vec::from(self.milliseconds.clone());
        sorted.sort_by(f32::total_cmp);
        let [median, worst] = [sorted.get(sorted.len() / 2), sorted.last()].map(|time| time.copied().unwrap_or(0.0));
        figure(ui, "Frame", format!("{median:.1} ms, worst {worst:.0}"));
        let (graph, painter) = ui.allocate_painter(vec2(ui.available_width(), 22.0), Sense::hover());
        for (age, time) in self.milliseconds.iter().rev().enumerate() {
            let x = graph.rect.right() - graph.rect.width() * (age as f32 + 0.5) / HISTORY as f32;
            let top = pos2(x, graph.rect.bottom() - graph.rect.height() * (time / (2.0 * median)).min(1.0));
            painter.line_segment([pos2(x, graph.rect.bottom()), top], Stroke::new(1.5, theme::ACCENT));
        }
        figure(ui, "Triangles drawn", RichText::new(count(tally.drawn)).color(theme::GOOD));
        figure(ui, "Triangles culled", RichText::new(count(tally.culled)).color(theme::BAD));
        ui.horizontal(|ui| {
            ui.weak("Sphere tree");
            ui.spacing_mut().slider_width = 76.0;
            let name = |level: f64, _| if level == 0.0 { "off".into() } else { format!("{level}") };
            ui.add(Slider::new(&mut self.level, 0..=self.levels).custom_formatter(name))
                .on_hover_text("The level to show (F5)");
        });
        if let Some([seen, all]) = spheres {
            figure(ui, "Spheres in view", format!("{} of {}", count(seen), count(all)));
        }
        ui.checkbox(&mut self.wants_frozen, "Freeze the frustum").on_hover_text("F4");
        if self.wants_frozen {
            ui.small("Move away: what was culled is red.");
        }
        ui.add(egui::Label::new(RichText::new(&self.adapter).small().weak()).truncate());
    }
}

/// The spheres at one depth of each tree in the picture, in their places.
fn spheres<'a>(picture: &'a Picture, depth: usize) -> impl Iterator<Item = Sphere> + 'a {
    let of_item =
        move |item: &'a Item| item.shape.tree().spheres_at(depth).into_iter().map(|sphere| item.place_sphere(sphere));
    let sensed = picture.live.into_iter().flat_map(move |live| live.model().tree().spheres_at(depth));
    picture.items.iter().flat_map(of_item).chain(sensed)
}

/// Returns how many of them are in the frustum, and how many there are.
fn draw_spheres(area: &Area, picture: &Picture, depth: usize) -> [usize; 2] {
    let camera = &picture.camera;
    let frustum = picture.frustum();
    let all = spheres(picture, depth).collect::<Vec<_>>();
    let own = camera.frustum();
    let forward = camera.axes()[0];
    let visible: Vec<_> = all.iter().filter(|&&sphere| own.may_see(sphere)).collect();
    for sphere in visible.iter().step_by(visible.len().div_ceil(MOST_CIRCLES).max(1)) {
        let ahead = forward.dot(sphere.center - camera.pose().translation);
        if let Some(center) = area.project(camera, sphere.center).filter(|_| ahead > 1.05 * sphere.radius) {
            let radius = camera.scale()[1] * sphere.radius / (ahead * ahead - sphere.radius * sphere.radius).sqrt();
            let color = if frustum.may_see(**sphere) { theme::GOOD } else { theme::BAD };
            area.painter.circle_stroke(
                center,
                radius as f32 * area.pixel(),
                Stroke::new(1.0, color.gamma_multiply(0.75)),
            );
        }
    }
    [all.iter().filter(|&&sphere| frustum.may_see(sphere)).count(), all.len()]
}

fn draw_frustum(area: &Area, camera: &Camera, frozen: &Camera, depth: f64) {
    let [width, height] = frozen.size().map(|side| side as f64);
    let forward = camera.axes()[0];
    let corners =
        [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]].map(|[x, y]| frozen.unproject(x, y, depth));
    let ahead = |point: Vec3| forward.dot(point - camera.pose().translation) - 0.01 * depth;
    for (nth, &corner) in corners.iter().enumerate() {
        for other in [frozen.pose().translation, corners[(nth + 1) % 4]] {
            let cut = corner.lerp(other, ahead(corner) / (ahead(corner) - ahead(other)));
            let ends = [corner, other].map(|end| area.project(camera, if ahead(end) < 0.0 { cut } else { end }));
            if let ([Some(from), Some(to)], true) = (ends, ahead(corner).max(ahead(other)) > 0.0) {
                area.painter.line_segment([from, to], Stroke::new(1.5, Color32::WHITE));
            }
        }
    }
}
