//! The controls beside two parts.

use eframe::egui::{Align, Button, DragValue, Layout, Response, RichText, ScrollArea, Slider, SliderClamping, Ui};
use relief::geom::{Pose, Vec3};

use super::{Look, Parts, Tool};
use crate::shell::Shell;
use crate::shell::theme::{self, choice, figure, heading, row};

impl Parts {
    pub(super) fn controls(&mut self, ui: &mut Ui, shell: &Shell) {
        self.figures(ui);
        self.moving_part(ui);
        if let Some(times) = self.pair().times() {
            self.motion(ui, times);
        }
        heading(ui, "Section");
        self.section.controls(ui, &mut self.orbit, self.ruler.decimals());
        self.adjustment(ui, shell);
        self.contacts(ui);
    }

    fn figures(&mut self, ui: &mut Ui) {
        heading(ui, "Gap");
        figure(ui, "On", self.pair().names()[0]);
        let ruler = &self.ruler;
        let exact = self.mapper.measured().filter(|_| self.mapper.is_settled());
        let rough = self.mapper.moment.filter(|_| !self.maps_whole_motion);
        let about =
            |text: Option<String>| RichText::new(text.map_or("…".into(), |text| format!("about {text}"))).weak();
        let graded =
            |gap: f64| RichText::new(ruler.length(gap)).color(if gap < 0.0 { theme::BAD } else { theme::TEXT });
        let least = exact.map(|exact| exact.min_gap.map_or("not facing".into(), graded));
        figure(
            ui,
            "Least gap",
            least.unwrap_or_else(|| about(rough.and_then(|rough| rough.gap).map(|gap| ruler.length(gap)))),
        );
        let closest = exact.map(|exact| match exact.intersecting {
            true => RichText::new(format!("intersecting, {}", ruler.length(exact.closest))).color(theme::BAD),
            false => graded(exact.closest),
        });
        figure(ui, "Closest", closest.unwrap_or(about(None)));
        let area = exact.map(|exact| ruler.measure(exact.area.contact, '²').into());
        figure(
            ui,
            "In contact",
            area.unwrap_or_else(|| about(rough.map(|rough| ruler.measure(rough.contact_area, '²')))),
        );
        if let Some(met) = self.mapper.measured().and_then(|measured| measured.met) {
            let verdict =
                if met { RichText::new("met").color(theme::GOOD) } else { RichText::new("not met").color(theme::BAD) };
            figure(ui, "Requirement", exact.map_or(about(None), |_| verdict));
        }

        let settings = &mut self.settings;
        let usual = self.usual_range;
        let range = Slider::new(&mut settings.range, usual / 8.0..=usual * 8.0)
            .logarithmic(true)
            .clamping(SliderClamping::Edits);
        let range = row(ui, "Range", range).on_hover_text("The gap up to which colours run from red to yellow");
        settings.contact = settings.contact.min(settings.range);
        let contact = Slider::new(&mut settings.contact, 0.0..=settings.range).clamping(SliderClamping::Edits);
        let contact = row(ui, "Contact", contact).on_hover_text("The gap that counts as contact");
        self.is_held |= range.dragged() || contact.dragged();
    }

    fn moving_part(&mut self, ui: &mut Ui) {
        heading(ui, "Moving part");
        let looks = [(Look::Glass, "Glass", "G"), (Look::Solid, "Solid", "G"), (Look::Hidden, "Hidden", "G")];
        row(ui, "Shown", choice(&mut self.look, &looks));
        let tools = [
            (Tool::Orbit, "Orbit", "Dragging turns the view"),
            (Tool::Slide, "Slide", "Or drag with Shift"),
            (Tool::Lift, "Lift", "Or drag with Ctrl"),
            (Tool::Turn, "Turn", "Or drag with Ctrl and Shift"),
        ];
        row(ui, "Drag to", choice(&mut self.tool, &tools));
        // The shift of its middle, since that of the origin swings about with every turn.
        let middle = self.moving_bounds.center();
        let before = self.seat.apply(middle) - middle;
        let mut is_held = false;
        let mut shift = before.to_array();
        let fields = row(ui, "Shift", |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let decimals = self.ruler.decimals().saturating_sub(1);
            let limit = 1e6 * self.settings.cell;
            let fields = shift.each_mut().map(|value| {
                let field = DragValue::new(value).speed(self.settings.cell / 5.0).fixed_decimals(decimals);
                ui.add_sized([54.0, 18.0], field.range(-limit..=limit).clamp_existing_to_range(false))
            });
            is_held = fields.iter().any(Response::dragged);
            let [x, y, z] = fields;
            x | y | z
        });
        if fields.on_hover_text("Along x, y and z").changed() {
            self.seat = Pose::shift(Vec3::from(shift) - before) * self.seat;
        }
        self.is_held |= is_held;
        ui.horizontal(|ui| {
            if ui.add_enabled(self.seat != Pose::IDENTITY, Button::new("Put it back")).on_hover_text("R").clicked() {
                self.seat = Pose::IDENTITY;
            }
            if self.seat.rotation.degrees() > 0.005 {
                ui.weak(format!("turned by {:.2}°", self.seat.rotation.degrees()));
            }
        });
    }

    fn motion(&mut self, ui: &mut Ui, [start, end]: [f64; 2]) {
        heading(ui, "Motion");
        let time = row(
            ui,
            "Time",
            Slider::new(&mut self.time, start..=end).smart_aim(false).clamping(SliderClamping::Edits).max_decimals(3),
        );
        self.playing.take_if(|_| time.changed());
        self.is_held |= time.dragged() && !self.maps_whole_motion;
        ui.horizontal(|ui| {
            let name = if self.playing.is_some() { "Pause" } else { "Play" };
            if ui.add_sized([56.0, 18.0], Button::new(name)).on_hover_text("Space").clicked() {
                self.toggle_playing();
            }
            ui.checkbox(&mut self.maps_whole_motion, "Map the whole motion")
                .on_hover_text("Each place's least gap (W)");
        });
        self.mapper.measuring.as_ref().filter(|_| self.maps_whole_motion).inspect(|task| task.bar(ui));
    }

    fn adjustment(&mut self, ui: &mut Ui, shell: &Shell) {
        heading(ui, "Adjust");
        let range = self.usual_range;
        let limits = &mut self.limits;
        let length = |value| Slider::new(value, 0.0..=range).clamping(SliderClamping::Never);
        row(ui, "Clearance", length(&mut limits.clearance)).on_hover_text("The distance to leave in every direction");
        ui.collapsing("Limits", |ui| {
            let mut thickness = Some(limits.min_thickness).filter(|&thickness| thickness > 0.0);
            optional(ui, "Move at most", &mut limits.max_move, range);
            optional(ui, "Keep a thickness of", &mut thickness, range);
            ui.add_enabled_ui(self.chosen.is_some(), |ui| {
                optional(ui, "Near this contact", &mut self.radius, 4.0 * range)
            })
            .response
            .on_disabled_hover_text("Choose a contact first");
            limits.min_thickness = thickness.unwrap_or(0.0);
        });
        ui.horizontal(|ui| {
            if let Some(task) = &self.history.adjusting {
                let is_cancelled = ui.button("Cancel").clicked();
                task.bar(ui);
                self.history.adjusting.take_if(|_| is_cancelled);
                return;
            }
            if ui.button("Adjust").on_hover_text("Move the fixed part's surface back until it is clear (A)").clicked() {
                self.adjust(shell);
            }
            if ui.add_enabled(self.history.can_undo(), Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
                self.history.undo();
            }
            if ui.add_enabled(self.history.can_redo(), Button::new("Redo")).on_hover_text("Ctrl+Y").clicked() {
                self.history.redo();
            }
        });
        if let Some([farthest, volume]) = self.history.current().change {
            figure(ui, "Greatest move", self.ruler.length(farthest));
            figure(ui, "Taken away", self.ruler.measure(volume, '³'));
        }
    }

    fn contacts(&mut self, ui: &mut Ui) {
        let Some(measured) = self.mapper.measured() else { return };
        heading(ui, &format!("Contacts: {}", measured.contacts.len()));
        let chosen = self.chosen_index();
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 1.0;
        let room = (ui.clip_rect().bottom() - ui.cursor().top() - 6.0).max(120.0);
        let list = ScrollArea::vertical().id_salt("contacts").max_height(room).min_scrolled_height(room);
        list.show_rows(ui, ui.spacing().interact_size.y, measured.contacts.len(), |ui, rows| {
            if !self.mapper.is_settled() {
                ui.disable();
            }
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for (index, contact) in measured.contacts.iter().enumerate().take(rows.end).skip(rows.start) {
                    let color = if contact.gap < 0.0 && chosen != Some(index) { theme::BAD } else { theme::TEXT };
                    let gap = RichText::new(format!("{}.  {}", index + 1, self.ruler.length(contact.gap))).color(color);
                    let row = Button::selectable(chosen == Some(index), gap)
                        .right_text(format!("area {}", self.ruler.measure(contact.area, '²')));
                    clicked = clicked.or(ui.add(row).clicked().then_some(index));
                }
            });
        });
        clicked.inspect(|&index| self.fly_to_contact(index));
    }
}

/// A length that can be switched off.
fn optional(ui: &mut Ui, name: &str, length: &mut Option<f64>, usual: f64) {
    ui.horizontal(|ui| {
        let mut is_on = length.is_some();
        ui.checkbox(&mut is_on, name);
        *length = is_on.then(|| length.unwrap_or(usual));
        if let Some(length) = length {
            ui.add(
                DragValue::new(length)
                    .speed(usual / 100.0)
                    .range(usual / 1e3..=usual * 1e3)
                    .clamp_existing_to_range(false),
            );
        }
    });
}
