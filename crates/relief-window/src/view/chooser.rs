//! Choosing a file by typing its path or clicking through folders. It works on Wayland too, where dropping does not.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Align, Button, Context, Id, Key, Layout, Modal, Modifiers, ScrollArea, TextEdit, Ui};

use crate::shell::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Open,
    /// Open beside what is open.
    Add,
    Save,
    Cancel,
}

pub(super) struct Chooser {
    /// What Enter does.
    action: Action,
    can_add: bool,
    text: String,
    /// The folder that was read last, and the names in it, those of folders ending in a separator.
    listed: Option<(String, Vec<String>)>,
    moves_cursor: bool,
}

impl Chooser {
    pub fn open(can_add: bool) -> Self {
        Self { action: Action::Open, can_add, text: String::new(), listed: None, moves_cursor: true }
    }

    pub fn save(offer: &Path) -> Self {
        Self { action: Action::Save, text: offer.display().to_string(), ..Self::open(false) }
    }

    /// What the user has decided, once that has happened.
    pub fn show(&mut self, context: &Context) -> Option<(Action, PathBuf)> {
        let modal = Modal::new(Id::unique("chooser")).show(context, |ui| self.contents(ui));
        let action = if modal.should_close() { Action::Cancel } else { modal.inner? };
        Some((action, self.path()))
    }

    /// What has been typed, without the double quotes in which Windows copies a path.
    fn path(&self) -> PathBuf {
        let text = self.text.trim();
        text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text).into()
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<Action> {
        let is_saving = self.action == Action::Save;
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 60.0).min(460.0));
        ui.strong(if is_saving {
            "Save as .stl, .ply, .obj, .glb or .gltf"
        } else {
            "Open a file, or udp://ADDRESS:PORT"
        });
        let is_entered = ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let mut field = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).hint_text("path").show(ui);
        field.response.request_focus();
        if std::mem::take(&mut self.moves_cursor) {
            field.state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.text.chars().count()))));
            field.state.store(ui.ctx(), field.response.id);
        }
        let is_picked = self.list(ui, (room.y - 170.0).clamp(40.0, 260.0));

        let path = self.path();
        let is_named = !path.as_os_str().is_empty() && !path.is_dir();
        if is_entered && path.is_dir() && !self.text.ends_with(is_separator) {
            self.text = format!("{}{MAIN_SEPARATOR}", path.display());
            self.moves_cursor = true;
        }
        let replaces = is_saving && is_named && path.exists();
        let mut action = (is_named && (is_entered || is_picked && !is_saving)).then_some(self.action);
        ui.horizontal(|ui| {
            if replaces {
                ui.colored_label(theme::WARNING, "This file exists.");
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let first = if replaces {
                    "Replace"
                } else if is_saving {
                    "Save"
                } else {
                    "Open"
                };
                let add = self.can_add.then_some((Action::Add, "Add to what is open"));
                for (choice, name) in [(self.action, first)].into_iter().chain(add).chain([(Action::Cancel, "Cancel")])
                {
                    if ui.add_enabled(is_named || choice == Action::Cancel, Button::new(name)).clicked() {
                        action = Some(choice);
                    }
                }
            });
        });
        action
    }

    /// Lists the folder that the text is in, and returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui, height: f32) -> bool {
        let text = self.text.clone();
        let (folder, start) = text.split_at(text.rfind(is_separator).map_or(0, |at| at + 1));
        self.listed.take_if(|listed| listed.0 != folder);
        let (_, names) = self.listed.get_or_insert_with(|| (folder.to_owned(), names_in(folder)));
        let shows_all = self.action == Action::Save || names.iter().any(|name| name == start);
        let lowered = start.to_lowercase();
        let names: Vec<_> =
            names.iter().filter(|name| shows_all || name.to_lowercase().starts_with(&lowered)).collect();
        let mut is_picked = false;
        let row = ui.spacing().interact_size.y;
        let scroll = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
        scroll.show_rows(ui, row, names.len(), |ui, rows| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for &name in &names[rows] {
                    let response = ui.selectable_label(name == start, name);
                    let is_folder = name.ends_with(is_separator);
                    if response.clicked() {
                        let kept = if is_folder && self.action == Action::Save { start } else { "" };
                        self.text = format!("{folder}{name}{kept}");
                        self.moves_cursor = true;
                    }
                    is_picked |= response.double_clicked() && !is_folder;
                }
            });
        });
        is_picked
    }
}

/// The way up, then the folders, then the files.
fn names_in(folder: &str) -> Vec<String> {
    let Ok(entries) = Path::new(".").join(folder).read_dir() else { return Vec::new() };
    let name = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        Some(if entry.path().is_dir() { format!("{name}{MAIN_SEPARATOR}") } else { name })
    };
    let mut names: Vec<_> = entries.flatten().filter_map(name).collect();
    names.sort_by_cached_key(|name| (!name.ends_with(is_separator), name.to_lowercase()));
    names.insert(0, format!("..{MAIN_SEPARATOR}"));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_path_loses_its_quotes() {
        let chooser = Chooser { text: " \"my scans/jaw.stl\" ".into(), ..Chooser::open(false) };
        assert_eq!(chooser.path(), Path::new("my scans/jaw.stl"));
    }
}
