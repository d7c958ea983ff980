//! The window's keys and mouse as controls.

use std::collections::BTreeMap;

use eframe::egui::{Context, CursorGrab, CursorIcon, Event, Key, PointerButton, ViewportCommand};

use crate::input::{Bindings, Commands, Controls};
use crate::shell::{Area, is_x11};

pub(super) struct KeyboardMouse {
    pub controls: Controls,
    /// Whether the mouse turns the view. A click takes it, and Escape gives it back.
    pub has_mouse: bool,
    /// What each physical key meant when it went down. With Shift it may mean something else when it comes up.
    down: BTreeMap<Key, Key>,
    is_x11: bool,
}

impl KeyboardMouse {
    pub fn new(bindings: Bindings) -> Self {
        Self { controls: Controls::new(bindings), has_mouse: false, down: BTreeMap::new(), is_x11: is_x11() }
    }

    /// What the player asked for in the `seconds` since the last frame.
    pub fn read(&mut self, area: &Area, seconds: f64) -> Commands {
        let context = area.painter.ctx();
        let had_mouse = self.has_mouse;
        context.input(|input| {
            input.events.iter().for_each(|event| self.hear(event));
            self.controls.key("Shift", input.modifiers.shift);
            self.controls.key("Ctrl", input.modifiers.ctrl);
        });
        self.has_mouse |= area.response.clicked();
        if self.has_mouse != had_mouse {
            grab(context, self.has_mouse);
        }
        if self.has_mouse {
            context.set_cursor_icon(CursorIcon::None);
        }
        self.controls.poll(seconds)
    }

    fn hear(&mut self, event: &Event) {
        match *event {
            Event::Key { key: Key::Escape, pressed: true, .. } => self.has_mouse = false,
            Event::Key { key, physical_key, pressed: true, .. } => {
                self.controls.key(self.down.entry(physical_key.unwrap_or(key)).or_insert(key).name(), true);
            }
            Event::Key { key, physical_key, .. } => {
                self.controls.key(self.down.remove(&physical_key.unwrap_or(key)).unwrap_or(key).name(), false);
            }
            Event::PointerButton { button, pressed, .. } if self.has_mouse || !pressed => match button {
                PointerButton::Primary => self.controls.key("MouseLeft", pressed),
                PointerButton::Secondary => self.controls.key("MouseRight", pressed),
                PointerButton::Middle => self.controls.key("MouseMiddle", pressed),
                _ => {}
            },
            Event::MouseMoved(by) if self.has_mouse => {
                // An X server reports each motion twice while the pointer is confined.
                let by = if self.is_x11 { by / 2.0 } else { by };
                self.controls.mouse_moved(by.x.into(), by.y.into());
            }
            Event::WindowFocused(false) => {
                self.controls.release_all();
                self.down.clear();
                self.has_mouse = false;
            }
            _ => {}
        }
    }
}

fn grab(context: &Context, take: bool) {
    // X11 can only confine the pointer, and macOS only lock it. A way that a system lacks changes nothing.
    let ways: &[_] = if take { &[CursorGrab::Confined, CursorGrab::Locked] } else { &[CursorGrab::None] };
    ways.iter().for_each(|&way| context.send_viewport_cmd(ViewportCommand::CursorGrab(way)));
}
