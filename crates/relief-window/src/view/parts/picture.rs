//! The parts in the picture: dragging one, the paint, the probe, the contacts' marks and the legend.

use eframe::egui::{Align2, Color32, Event, FontId, PointerButton, Rect, Stroke, pos2, vec2};
use relief::geom::{Camera, Plane, Pose, Rotation};
use relief_draw::gap::{GapScale, PICTURE_RANGES, SURFACE, gap_color};
use relief_draw::{Color, legend};
use relief_gpu::render::{Finish, Item, Picture, Ramp, Setting};
use relief_jobs::Result;

use super::mapper::MapRequest;
use super::{Look, Parts, Tool};
use crate::shell::{Area, Shell, theme};
use crate::view::{PickedPoint, picking};

const MOVING: [u8; 3] = [170, 200, 235];
/// Gaps are small beside the parts, so lifting is geared down by this much.
const LIFT_GEAR: f64 = 0.2;
const DEGREES_PER_POINT: f64 = 0.1;
const MOST_MARKS: usize = 12;

fn rgb(Color([red, green, blue, _]): Color) -> [u8; 3] {
    [red, green, blue]
}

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
        picture.items.push(Item::new(&version.shape).with_color(rgb(SURFACE)).with_finish(Finish::Mapped));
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
            shell.renderer().set_ramp(&Ramp::new(low, high, |gap| gap_color(gap, &settings).map(rgb)));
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
        let painter = &area.painter;
        for (index, contact) in
            measured.contacts.iter().enumerate().filter(|&(index, _)| index < MOST_MARKS || Some(index) == chosen)
        {
            let at = contact.at;
            let Some(spot) =
                area.project(camera, at).filter(|_| cut.is_none_or(|cut| cut.distance(at) > -self.settings.cell))
            else {
                continue;
            };
            let badge = spot + vec2(13.0, -17.0);
            let is_chosen = Some(index) == chosen;
            let (fill, ink) = if is_chosen { (Color32::WHITE, Color32::BLACK) } else { (theme::CARD, theme::TEXT) };
            painter.line_segment([spot, badge], Stroke::new(1.0, fill));
            painter.circle_filled(badge, 9.0, fill);
            painter.text(badge, Align2::CENTER_CENTER, index + 1, FontId::proportional(11.0), ink);
        }
    }

    /// Penetration, contact, the range and what lies beyond it, each at its own scale.
    fn legend(&self, area: &Area) {
        const STEPS: usize = 64;
        let painter = &area.painter;
        let settings = &self.settings;
        let font = FontId::proportional(11.5);
        let width = (area.rect().width() - 60.0).min(340.0);
        let bar = Rect::from_min_size(area.rect().left_bottom() + vec2(22.0, -44.0), vec2(width, 10.0));
        painter.rect_filled(Rect::from_min_max(bar.min - vec2(12.0, 24.0), bar.max + vec2(16.0, 24.0)), 5, theme::CARD);
        let scale = GapScale::new(settings);
        for step in 0..STEPS {
            let share = (step as f64 + 0.5) / STEPS as f64;
            let [red, green, blue] = rgb(gap_color(scale.gap_at(share), settings).unwrap_or(SURFACE));
            let [left, right] = [step, step + 1].map(|edge| (bar.left() + width * edge as f32 / STEPS as f32).round());
            painter.rect_filled(
                Rect::from_x_y_ranges(left..=right, bar.y_range()),
                0,
                Color32::from_rgb(red, green, blue),
            );
        }
        for (share, gap) in &scale.stops[1..] {
            let at = pos2(bar.left() + width * *share as f32, bar.bottom() + 4.0);
            painter.text(at, Align2::CENTER_TOP, legend::number(*gap), font.clone(), theme::TEXT);
        }
        let what =
            if self.maps_whole_motion && self.mapper.is_settled() { "Least gap in the whole motion" } else { "Gap" };
        let unit = if self.ruler.suffix().is_empty() { String::new() } else { format!(", in{}", self.ruler.suffix()) };
        painter.text(bar.left_top() - vec2(0.0, 5.0), Align2::LEFT_BOTTOM, format!("{what}{unit}"), font, theme::TEXT);
    }
}
