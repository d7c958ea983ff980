//! Messages over the picture.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Id, Label, Order, Rect, RichText, Sense, vec2};
use relief_jobs::{Observer, Speller};

use super::theme;

const MOST_SHOWN: usize = 4;

struct Notice {
    text: String,
    is_warning: bool,
    is_passed_on: bool,
    until: Instant,
}

/// News and warnings, from any thread. Each stays for some seconds, or until it is clicked.
#[derive(Clone)]
pub(crate) struct Notices {
    context: egui::Context,
    list: Arc<Mutex<Vec<Notice>>>,
}

impl Notices {
    pub(super) fn new(context: &egui::Context) -> Self {
        Self { context: context.clone(), list: Arc::default() }
    }

    /// Something went well.
    pub fn tell(&self, text: impl ToString) {
        self.add(text.to_string(), false);
    }

    /// Something needs the user's attention. It also goes to the terminal, where it stays.
    pub fn warn(&self, text: impl ToString) {
        self.add(text.to_string(), true);
    }

    /// Asks for a frame.
    pub fn wake(&self) {
        self.context.request_repaint();
    }

    fn add(&self, text: String, is_warning: bool) {
        let until = Instant::now() + Duration::from_secs(if is_warning { 15 } else { 4 });
        let mut list = self.list();
        match list.iter_mut().find(|notice| notice.text == text) {
            Some(same) => same.until = until,
            None => list.push(Notice { text, is_warning, is_passed_on: !is_warning, until }),
        }
        drop(list);
        self.wake();
    }

    fn list(&self) -> MutexGuard<'_, Vec<Notice>> {
        super::lock(&self.list)
    }

    pub(super) fn clear_news(&self) {
        self.list().retain(|notice| notice.is_warning);
    }

    pub(super) fn pass_on(&self, observer: &dyn Observer) {
        for notice in self.list().iter_mut().filter(|notice| !notice.is_passed_on) {
            observer.warn(&notice.text);
            notice.is_passed_on = true;
        }
    }

    pub(super) fn show(&self, over: Rect) {
        let now = Instant::now();
        let mut list = self.list();
        list.retain(|notice| notice.until > now || !notice.is_passed_on);
        let Some(next) = list.iter().map(|notice| notice.until).min() else { return };
        self.context.request_repaint_after(next.saturating_duration_since(now));
        let over = if over.is_positive() { over } else { self.context.content_rect() };
        let area = egui::Area::new(Id::unique("notices")).order(Order::Tooltip).fade_in(false).pivot(Align2::RIGHT_TOP);
        // Only a warning takes the pointer, to be clicked away. A drag goes through news.
        let area = area.interactable(list.iter().any(|notice| notice.is_warning));
        area.fixed_pos(over.right_top() + vec2(-10.0, 10.0)).show(&self.context, |ui| {
            ui.set_width((over.width() - 20.0).clamp(100.0, 380.0));
            ui.with_layout(egui::Layout::top_down(egui::Align::Max), |ui| {
                for notice in list.iter_mut().rev().take(MOST_SHOWN) {
                    let text =
                        if notice.is_warning { Speller::flags().spell(&notice.text) } else { notice.text.clone() };
                    let text = RichText::new(text).color(if notice.is_warning { theme::WARNING } else { theme::TEXT });
                    let sense = if notice.is_warning { Sense::CLICK } else { Sense::empty() };
                    let label = Label::new(text).wrap().halign(egui::Align::Min).sense(sense);
                    if theme::card().show(ui, |ui| ui.add(label)).inner.clicked() {
                        notice.until = now;
                    }
                }
            });
        });
    }
}
