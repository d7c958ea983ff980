//! The window's colours and the few pieces that all panels use.

use eframe::egui::{
    self, Align2, Color32, FontId, Frame, Margin, Response, RichText, TextStyle, Theme, Ui, Widget, vec2,
};

pub(crate) const TEXT: Color32 = Color32::from_rgb(226, 231, 238);
pub(crate) const FAINT: Color32 = Color32::from_rgb(146, 156, 171);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(110, 190, 255);
pub(crate) const GOOD: Color32 = Color32::from_rgb(110, 226, 150);
pub(crate) const WARNING: Color32 = Color32::from_rgb(255, 196, 92);
pub(crate) const BAD: Color32 = Color32::from_rgb(255, 110, 120);
/// Behind text that lies over the picture.
pub(crate) const CARD: Color32 = Color32::from_rgba_premultiplied(13, 16, 21, 225);
const PANEL: Color32 = Color32::from_rgb(27, 31, 38);

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.selection.bg_fill = Color32::from_rgb(38, 98, 158);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.weak_text_color = Some(FAINT);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.inactive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 55, 66);
        for (widget, fill) in [(&mut widgets.inactive, [48, 55, 67]), (&mut widgets.hovered, [64, 74, 90])] {
            widget.bg_fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            widget.weak_bg_fill = widget.bg_fill;
        }
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        // A floating bar would lie over the figures.
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.5);
    });
}

/// A colour of the pictures as one of the window.
pub(crate) fn color(relief_draw::Color([red, green, blue, _]): relief_draw::Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The ground for something that lies over the picture.
pub(crate) fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(5).inner_margin(Margin::symmetric(10, 7))
}

/// Begins a part of a panel.
pub(crate) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(text.to_uppercase()).small().extra_letter_spacing(1.0).color(ACCENT));
}

/// A line with a name at the left and its value at the right.
pub(crate) fn figure(ui: &mut Ui, name: &str, value: impl Into<RichText>) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        ui.horizontal(|ui| {
            ui.weak(name);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(value.into()).truncate())
            });
        });
    });
}

/// The line that says whether a requirement is met, if there is one.
pub(crate) fn requirement(ui: &mut Ui, met: Option<bool>) {
    if let Some(met) = met {
        let text = if met { RichText::new("met").color(GOOD) } else { RichText::new("not met").color(BAD) };
        figure(ui, "Requirement", text);
    }
}

/// A control after its name, in line with the others.
pub(crate) fn row(ui: &mut Ui, name: &str, control: impl Widget) -> Response {
    let add = |ui: &mut Ui| {
        let (place, _) = ui.allocate_exact_size(vec2(56.0, 18.0), egui::Sense::hover());
        ui.painter().text(place.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(13.0), FAINT);
        ui.spacing_mut().slider_width = 104.0;
        ui.add(control)
    };
    ui.horizontal(add).inner
}

/// One of a few things, in a row.
pub(crate) fn choice<T: PartialEq + Copy>(value: &mut T, choices: &[(T, &str, &str)]) -> impl Widget {
    move |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for &(choice, name, hint) in choices {
            ui.selectable_value(value, choice, name).on_hover_text(hint);
        }
        ui.response()
    }
}
