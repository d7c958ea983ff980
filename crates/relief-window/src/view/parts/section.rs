//! A plane along the direction that cuts both parts open.

use std::sync::Arc;

use eframe::egui::{Color32, Slider, Stroke, Ui};
use relief::geom::{Aabb, Camera, Plane, Pose, Rotation, Vec3};

use super::history::Version;
use crate::shell::{Area, Shell, Task, theme};
use crate::view::orbit::{Orbit, Stand};

const OUTLINES: [Color32; 2] = [Color32::WHITE, theme::ACCENT];

/// The ends of the segments of the fixed part's outline, and of the moving part's.
type Outlines = [Vec<[Vec3; 2]>; 2];

pub(super) struct Section {
    is_on: bool,
    up: Vec3,
    forward: Vec3,
    /// What the plane turns about.
    pivot: Vec3,
    /// Half the size of what is cut.
    radius: f64,
    /// Degrees about the direction. At zero the plane faces forward.
    angle: f64,
    /// How far behind the pivot it lies.
    offset: f64,
    /// What the outlines are of, or are being cut for.
    cut_for: Option<(Arc<Version>, Pose, Plane)>,
    cutting: Option<Task<Outlines>>,
    outlines: Outlines,
}

impl Section {
    /// Through the middle of `points`, and off.
    pub fn new(points: &[Vec3], up: Vec3, forward: Vec3) -> Self {
        let bounds = Aabb::around(points.iter().copied());
        Self {
            is_on: false,
            up,
            forward,
            pivot: bounds.center(),
            radius: bounds.size().length() / 2.0,
            angle: 0.0,
            offset: 0.0,
            cut_for: None,
            cutting: None,
            outlines: Outlines::default(),
        }
    }

    fn normal(&self) -> Vec3 {
        Rotation::about(self.up, self.angle).apply(-self.forward)
    }

    fn origin(&self) -> Vec3 {
        self.pivot + self.normal() * self.offset
    }

    pub fn pass_through(&mut self, point: Vec3) {
        self.pivot = point;
        self.offset = 0.0;
    }

    pub fn toggle(&mut self, orbit: &mut Orbit) {
        self.is_on = !self.is_on;
        if self.is_on {
            self.face(orbit, 18.0);
        }
    }

    fn face(&self, orbit: &mut Orbit, dip: f64) {
        let stand = orbit.goal();
        let normal = self.normal();
        let target = stand.target - normal * normal.dot(stand.target - self.origin());
        orbit.fly_to(Stand { target, heading: 90.0 + self.angle, dip, ..stand });
    }

    /// The plane, facing so that the side of the `eye` is cut away.
    pub fn plane(&self, eye: Vec3) -> Option<Plane> {
        self.is_on
            .then(|| Plane::through(self.origin(), self.normal() * self.normal().dot(self.origin() - eye).signum()))
    }

    pub fn controls(&mut self, ui: &mut Ui, orbit: &mut Orbit, decimals: usize) {
        ui.horizontal(|ui| {
            if ui.checkbox(&mut { self.is_on }, "Cut the parts open").on_hover_text("C").clicked() {
                self.toggle(orbit);
            }
            if self.is_on && ui.button("Face it").clicked() {
                self.face(orbit, 0.0);
            }
        });
        if self.is_on {
            let place = Slider::new(&mut self.offset, -2.0 * self.radius..=2.0 * self.radius)
                .max_decimals(decimals.saturating_sub(1));
            theme::row(ui, "Place", place);
            theme::row(ui, "Angle", Slider::new(&mut self.angle, -90.0..=90.0).max_decimals(0).suffix("°"));
        }
    }

    /// Draws the outlines, and starts to cut new ones if the parts or the plane have moved.
    pub fn outline(&mut self, version: &Arc<Version>, pose: Pose, area: &Area, camera: &Camera, shell: &Shell) {
        if !self.is_on {
            (self.cut_for, self.cutting, self.outlines) = Default::default();
            return;
        }
        if let Some(outcome) = Task::finished(&mut self.cutting) {
            self.outlines = outcome.map_err(|error| shell.notices.warn(error)).unwrap_or_default();
        }
        let origin = self.origin();
        let plane = Plane::through(self.origin(), self.normal());
        let is_fresh =
            self.cut_for.as_ref().is_some_and(|cut| Arc::ptr_eq(&cut.0, version) && (cut.1, cut.2) == (pose, plane));
        if !is_fresh && self.cutting.is_none() {
            let study = version.pair.study().at(pose);
            let axes = [self.normal().cross(self.up), self.up];
            let radius = 4.0 * self.radius;
            self.cut_for = Some((version.clone(), pose, plane));
            self.cutting = Some(Task::start(&shell.notices, move |_| {
                let section = study.section(0.0, origin, axes, radius);
                let place = |[x, y]: [f64; 2]| origin + axes[0] * x + axes[1] * y;
                Ok([section.fixed, section.moving]
                    .map(|segments| segments.into_iter().map(|ends| ends.map(place)).collect()))
            }));
        }
        for (segments, color) in self.outlines.iter().zip(OUTLINES) {
            let seen = segments
                .iter()
                .filter_map(|&[from, to]| Some([area.project(camera, from)?, area.project(camera, to)?]));
            area.painter.extend(seen.map(|ends| eframe::egui::Shape::line_segment(ends, Stroke::new(2.0, color))));
        }
    }
}
