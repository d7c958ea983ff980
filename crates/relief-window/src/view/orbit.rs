//! A camera that turns about a point.

use std::time::Instant;

use eframe::egui::{Key, Modifiers, PointerButton};
use relief::geom::{Aabb, Camera, Mesh, Pose, Rotation, Vec3, Window};
use relief_jobs::{Error, Result};

use crate::shell::{Area, Shell};

const FOV: f64 = 35.0;
const DEGREES_PER_POINT: f64 = 0.35;
const FLIGHT_SECONDS: f64 = 0.45;

pub(super) const KEYS: [(&str, &str); 6] = [
    ("Drag", "Orbit"),
    ("Right or middle drag", "Pan"),
    ("Wheel", "Zoom toward the pointer"),
    ("Double click", "Orbit about this point"),
    ("Home", "Show everything"),
    ("T", "Look straight down"),
];

/// Where the camera stands. Angles are in degrees, in the orbit's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stand {
    pub target: Vec3,
    pub distance: f64,
    /// Of the view axis, from x toward y.
    pub heading: f64,
    /// Of the view axis, downward.
    pub dip: f64,
}

pub(super) struct Orbit {
    /// Its z is what stays upright.
    frame: Rotation,
    pub stand: Stand,
    /// The stand that shows everything, but for its distance.
    home: Stand,
    /// A sample of what there is to show.
    points: Vec<Vec3>,
    /// The picture's width over its height, once there has been a picture.
    shape: Option<f64>,
    flight: Option<(Stand, Stand, Instant)>,
}

/// Enough of a mesh's vertices to tell its outline.
pub(super) fn sample(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    // An odd step, so that it does not fall in with the rows of a grid.
    mesh.vertices().iter().step_by((mesh.vertices().len() / 4000) | 1).copied()
}

impl Orbit {
    /// Starts out showing all `points` from this heading and dip.
    pub fn new(frame: Rotation, points: Vec<Vec3>, heading: f64, dip: f64) -> Self {
        let bounds = Aabb::around(points.iter().copied());
        let home = Stand { target: bounds.center(), distance: bounds.size().length().max(1e-9), heading, dip };
        Self { frame, stand: home, home, points, shape: None, flight: None }
    }

    fn rotation(&self, stand: &Stand) -> Rotation {
        self.frame * Rotation::from_angles(0.0, stand.dip, stand.heading)
    }

    pub fn eye(&self) -> Vec3 {
        self.stand.target - self.rotation(&self.stand).apply(Vec3::X) * self.stand.distance
    }

    pub fn camera(&self, size: [usize; 2]) -> Result<Camera> {
        let pose = Pose::new(self.rotation(&self.stand), self.eye());
        let camera = Window::centered(FOV, size).and_then(|window| Camera::new(pose, window, size));
        camera.and_then(|camera| camera.with_range(self.stand.distance * 0.005, f64::INFINITY)).map_err(Error::invalid)
    }

    /// The length at the target of one unit of the window.
    pub fn length_per_point(&self, area: &Area) -> f64 {
        2.0 * self.stand.distance * (FOV / 2.0).to_radians().tan() / f64::from(area.rect().height())
    }

    /// `stand` at the least distance from which it sees all points.
    fn fitted(&self, stand: Stand) -> Stand {
        let back = self.rotation(&stand).inverse();
        let up = 0.88 * (FOV / 2.0).to_radians().tan();
        let needed = |point: &Vec3| {
            let seen = back.apply(*point - stand.target);
            (seen.y.abs() / (up * self.shape.unwrap_or(1.0))).max(seen.z.abs() / up) - seen.x
        };
        Stand { distance: self.points.iter().map(needed).fold(self.home.distance * 0.1, f64::max), ..stand }
    }

    /// The way the view axis points with this heading and no dip.
    pub fn level(&self, heading: f64) -> Vec3 {
        self.rotation(&Stand { heading, dip: 0.0, ..self.stand }).apply(Vec3::X)
    }

    /// The present stand, turned to look along a unit vector.
    pub fn looking_along(&self, way: Vec3) -> Stand {
        let Vec3 { x, y, z } = self.frame.inverse().apply(way);
        Stand { heading: y.atan2(x).to_degrees(), dip: (-z).clamp(-1.0, 1.0).asin().to_degrees(), ..self.stand }
    }

    pub fn fly_to(&mut self, mut goal: Stand) {
        goal.heading = self.stand.heading + (goal.heading - self.stand.heading + 180.0).rem_euclid(360.0) - 180.0;
        self.flight = Some((self.stand, goal, Instant::now()));
    }

    /// Goes along with what it shows.
    pub fn shift(&mut self, by: Vec3) {
        let flight = self.flight.iter_mut().flat_map(|(from, to, _)| [from, to]);
        flight.chain([&mut self.stand, &mut self.home]).for_each(|stand| stand.target += by);
        self.points.iter_mut().for_each(|point| *point += by);
    }

    /// Where it will stand once it has arrived.
    pub fn goal(&self) -> Stand {
        self.flight.map_or(self.stand, |flight| flight.1)
    }

    /// Acts on the pointer and the keys. `pointed` is the point of a surface under the pointer, and unless `turns`
    /// the first button is another's.
    pub fn steer(&mut self, area: &Area, shell: &Shell, pointed: Option<Vec3>, turns: bool) -> Result<Camera> {
        if self.shape.replace(f64::from(area.rect().aspect_ratio())).is_none() {
            self.stand = self.fitted(self.home);
        }
        let response = &area.response;
        let camera = self.camera(area.size)?;
        let drag = response.drag_delta();
        let [_, right, up] = camera.axes();
        let [across, down] = [drag.x, drag.y].map(f64::from);
        if turns && response.dragged_by(PointerButton::Primary) {
            self.flight = None;
            self.stand.heading -= across * DEGREES_PER_POINT;
            self.stand.dip = (self.stand.dip + down * DEGREES_PER_POINT).clamp(-90.0, 90.0);
        } else if response.dragged_by(PointerButton::Secondary) || response.dragged_by(PointerButton::Middle) {
            self.flight = None;
            self.stand.target += (up * down - right * across) * self.length_per_point(area);
        }
        let zoom = response.ctx.input(|input| (input.smooth_scroll_delta().y * 0.004).exp() * input.zoom_delta());
        if let Some((eye, ray)) = area.pointer_ray(&camera).filter(|_| zoom != 1.0) {
            self.zoom(pointed.unwrap_or(eye + ray * self.stand.distance), zoom.into());
        }
        if let Some(target) = pointed.filter(|_| response.double_clicked()) {
            self.fly_to(Stand { target, distance: 0.6 * target.distance(self.eye()), ..self.stand });
        }
        if shell.pressed(Modifiers::NONE, Key::Home) {
            self.fly_to(self.fitted(self.home));
        }
        if shell.pressed(Modifiers::NONE, Key::T) {
            self.fly_to(self.fitted(Stand { heading: 90.0, dip: 90.0, ..self.home }));
        }
        if let Some((from, to, start)) = self.flight {
            let share = (start.elapsed().as_secs_f64() / FLIGHT_SECONDS).min(1.0);
            self.stand = from.toward(to, share * share * (3.0 - 2.0 * share));
            self.flight.take_if(|_| share == 1.0);
            shell.notices.wake();
        }
        self.camera(area.size)
    }

    /// Scales the stand about `pivot`, which so keeps its place in the picture.
    fn zoom(&mut self, pivot: Vec3, factor: f64) {
        let distance = (self.stand.distance / factor).clamp(self.home.distance * 1e-5, self.home.distance * 100.0);
        self.stand =
            Stand { target: pivot.lerp(self.stand.target, distance / self.stand.distance), distance, ..self.stand };
        self.flight = None;
    }
}

impl Stand {
    fn toward(self, other: Self, share: f64) -> Self {
        Self {
            target: self.target.lerp(other.target, share),
            distance: self.distance * (other.distance / self.distance).powf(share),
            heading: self.heading + (other.heading - self.heading) * share,
            dip: self.dip + (other.dip - self.dip) * share,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shows_everything_and_zooms_about_the_pointer_at_survey_coordinates() {
        let corner = Vec3::new(636_000.0, 4_852_000.0, 120.0);
        let points = Aabb::new(corner, corner + Vec3::new(900.0, 200.0, 40.0)).corners();
        let mut orbit = Orbit::new(Rotation::from_angles(10.0, 20.0, 30.0), points.into(), 70.0, 40.0);
        orbit.shape = Some(0.5);
        orbit.stand = orbit.fitted(orbit.home);
        let seen = |orbit: &Orbit, point| orbit.camera([300, 600]).unwrap().project(point).unwrap();
        let outward =
            |point| (seen(&orbit, point).x / 150.0 - 1.0).abs().max((seen(&orbit, point).y / 300.0 - 1.0).abs());
        assert!((points.map(outward).into_iter().fold(0.0, f64::max) - 0.88).abs() < 1e-6);

        let before = seen(&orbit, corner);
        orbit.zoom(corner, 4.0);
        assert!(seen(&orbit, corner).distance(Vec3 { z: before.z / 4.0, ..before }) < 1e-6);
    }
}
