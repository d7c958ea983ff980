//! The parts in the picture: dragging one, the paint, the probe, the contacts' marks and the legend.

use eframe::egui::{Event, PointerButton};
use relief::geom::{Camera, Plane, Pose, Rotation};
use relief_draw::Color;
use relief_draw::gap::{GapScale, PICTURE_RANGES, SURFACE, gap_color};
use relief_gpu::render::{Finish, Item, Picture, Ramp, Setting};
use relief_jobs::Result;

use super::mapper::MapRequest;
use super::{Look, Parts, Tool};
use crate::shell::{Area, Shell};
use crate::view::picking::{self, MOST_MARKS};
use crate::view::{PickedPoint, legend};

const MOVING: [u8; 3] = [170, 200, 235];
/// Gaps are small beside the parts, so lifting is geared down by this much.
const LIFT_GEAR: f64 = 0.2;
const DEGREES_PER_POINT: f64 = 0.1;

impl Parts {
    pub(super) fn draw(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let press = area.response.ctx.input(|input| {
            input.events.iter().find_map(|event| match event {
                Event::PointerButton { pressed: true, modifiers, .. } => Some(*modifiers),
                _ => None,
            })
        });
        let tool = press.map_or(self.gripped, |held| match (held.shift, held.command) {
            (true, true) => Tool::Turn,
            (true, false) => Tool::Slide,
            (false, true) => Tool::Lift,
            (false, false) => self.tool,
        });
        self.gripped = tool;
        let camera = self.orbit.steer(area, shell, self.probe.map(|probe| probe.at.into()), tool == Tool::Orbit)?;
        if tool != Tool::Orbit && area.response.dragged_by(PointerButton::Primary) {
            self.drag(tool, area);
        }
        self.follow(shell);

        let version = self.history.current().clone();
        let pose = self.pose();
        let mut picture = Picture::new(camera, Setting::Studio);
        let cut = self.section.plane(camera.pose().translation);
        picture.section = cut;
        picture.items.push(Item::new(&version.shape).with_color(SURFACE.to_rgb()).with_finish(Finish::Mapped));
        if self.look != Look::Hidden {
            let finish = if self.look == Look::Glass { Finish::Ghost } else { Finish::Solid };
            picture.items.push(Item::new(&self.moving).with_pose(pose).with_color(MOVING).with_finish(finish));
        }
        self.drawn = shell.draw(area, picture).drawn;
        self.section.outline(&version, pose, area, &camera, shell);
        self.mark_contacts(area, &camera, cut);
        self.legend(area);
        self.pick(area, &camera, cut);
        Ok(())
    }

    fn drag(&mut self, tool: Tool, area: &Area) {
        let drag = area.response.drag_delta();
        let length = self.orbit.length_per_point(area);
        let up = self.settings.direction;
        let away = self.orbit.level(self.orbit.stand.heading);
        let across = f64::from(drag.x);
        let down = f64::from(drag.y);
        let right = away.cross(up);
        self.is_held = true;
        if across == 0.0 && down == 0.0 {
            return;
        }
        self.move_by(match tool {
            Tool::Lift => Pose::shift(up * (-down * length * LIFT_GEAR)),
            Tool::Turn => {
                let turn =
                    Rotation::about(up, across * DEGREES_PER_POINT) * Rotation::about(right, down * DEGREES_PER_POINT);
                Pose::turn_about(self.pose().apply(self.moving_bounds.center()), turn)
            }
            _ => Pose::shift((right * across - away * down * self.orbit.stand.dip.signum()) * length),
        });
    }

    /// Has the map and its colours follow the controls.
    fn follow(&mut self, shell: &mut Shell) {
        let settings = self.settings;
        if self.colored_for.is_none() {
            self.mapper.show(None, shell);
        }
        if self.colored_for.replace(settings) != Some(settings) {
            // Faces that touch come out a little below zero too, so the step of the ramp for contact starts there.
            let [low, high] = [-1.0, 1.0].map(|end| end * PICTURE_RANGES * settings.range - settings.cell / 256.0);
            shell.renderer().set_ramp(&Ramp::new(low, high, |gap| gap_color(gap, &settings).map(Color::to_rgb)));
        }
        // A whole motion is too slow to follow a hand, so the moment that is shown stands in for it meanwhile.
        let is_held = std::mem::take(&mut self.is_held);
        let whole = self.maps_whole_motion && !is_held;
        let question = MapRequest { version: self.history.current().clone(), setup: self.setup(whole) };
        self.mapper.follow(question, is_held || self.playing.is_some() && !whole, shell);
    }

    fn pick(&mut self, area: &Area, camera: &Camera, cut: Option<Plane>) {
        let study = self.history.current().pair.study();
        let back = self.pose().inverse();
        let at = area.pointer_ray(camera).and_then(|(eye, ray)| {
            let start = cut.map_or(0.0, |cut| -cut.distance(eye) / cut.normal.dot(ray));
            let from = Some(eye + ray * start).filter(|from| start >= 0.0 && from.is_finite())?;
            let (_, depth) = study.fixed().bvh().first_hit(from, ray, f64::INFINITY)?;
            let cover = study.moving().bvh().first_hit(back.apply(from), back.rotation.apply(ray), depth);
            (self.look != Look::Solid || cover.is_none()).then(|| from + ray * depth)
        });
        self.probe = at.map(|at| PickedPoint {
            at: at.to_array(),
            gap: self.mapper.paint.as_ref().and_then(|paint| paint.gap_at(at)),
        });
        if let Some(PickedPoint { at, gap }) = self.probe {
            let reading = gap.map_or("Nothing near".into(), |gap| format!("Gap {}", self.ruler.length(gap)));
            picking::label(area, reading, self.ruler.point(at.into()));
        }
    }

    fn mark_contacts(&self, area: &Area, camera: &Camera, cut: Option<Plane>) {
        let Some(measured) = self.mapper.measured().filter(|_| self.mapper.is_settled() && self.look != Look::Solid)
        else {
            return;
        };
        let chosen = self.chosen_index();
        for (index, contact) in
            measured.contacts.iter().enumerate().filter(|&(index, _)| index < MOST_MARKS || Some(index) == chosen)
        {
            let at = contact.at;
            let Some(spot) =
                area.project(camera, at).filter(|_| cut.is_none_or(|cut| cut.distance(at) > -self.settings.cell))
            else {
                continue;
            };
            picking::badge(area, spot, index + 1, Some(index) == chosen);
        }
    }

    /// Penetration, contact, the range and what lies beyond it, each at its own scale.
    fn legend(&self, area: &Area) {
        let scale = GapScale::new(&self.settings);
        let color = |share: f64| gap_color(scale.gap_at(share), &self.settings).unwrap_or(SURFACE);
        let what =
            if self.maps_whole_motion && self.mapper.is_settled() { "Least gap in the whole motion" } else { "Gap" };
        let unit = if self.ruler.suffix().is_empty() { String::new() } else { format!(", in{}", self.ruler.suffix()) };
        legend::color_bar(area, &format!("{what}{unit}"), color, &scale.stops[1..]);
    }
}
