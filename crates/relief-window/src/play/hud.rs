//! What lies over the picture: the sight, the score, other players' numbers and the list of controls.

use std::net::SocketAddr;

use eframe::egui::{self, Align2, Color32, FontId, Grid, Id, Key, Modifiers, RichText, Stroke, Ui, vec2};
use relief::geom::{Camera, Vec3};
use relief_sim::{PlayerState, Scene, Session};

use super::keyboard_mouse::KeyboardMouse;
use crate::shell::{Area, KEYS, Shell, theme};

/// The seconds for which the main controls are shown at the start.
const HINT: f64 = 12.0;
/// The most players that the scores list.
const MOST_LISTED: usize = 8;

pub(super) struct Hud {
    hosted_at: Option<SocketAddr>,
    shows_help: bool,
    devices: Vec<String>,
}

/// A card at one side of the picture, which clicks go through.
fn card(area: &Area, name: &str, side: Align2, contents: impl FnOnce(&mut Ui)) {
    let place = egui::Area::new(Id::unique(name)).fade_in(false).interactable(false).constrain_to(area.rect());
    place.anchor(side, side.to_sign() * -10.0).show(area.painter.ctx(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        theme::card().show(ui, contents)
    });
}

impl Hud {
    pub fn new(hosted_at: Option<SocketAddr>) -> Self {
        Self { hosted_at, shows_help: false, devices: Vec::new() }
    }

    pub fn show(
        &mut self,
        area: &Area,
        camera: &Camera,
        session: &Session,
        target: Vec3,
        keyboard: &KeyboardMouse,
        shell: &Shell,
    ) {
        let scene = session.scene();
        let now = session.snapshot();
        let bindings = keyboard.controls.bindings();
        self.shows_help ^= shell.pressed(Modifiers::NONE, Key::F1);
        let devices = keyboard.controls.devices();
        devices
            .iter()
            .filter(|name| !self.devices.contains(name))
            .for_each(|name| shell.notices.tell(format!("Using {name}")));
        self.devices = devices;

        number_players(area, camera, session);
        if let Some(center) = area.project(camera, target).filter(|_| scene.shoots()) {
            for stroke in [Stroke::new(3.5, Color32::from_black_alpha(130)), Stroke::new(1.5, Color32::WHITE)] {
                for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
                    area.painter.line_segment([center + way * 4.0, center + way * 10.0], stroke);
                }
            }
        }
        let is_hunt = scene.shoots() && !now.creatures.is_empty();
        if is_hunt || session.address().is_some() {
            card(area, "score", Align2::RIGHT_TOP, |ui| self.scores(ui, session, is_hunt));
        }
        let controls = || bindings.describe();
        let key = |action: &str| {
            let all = controls().into_iter().find(|(name, _)| *name == action).unwrap_or_default().1;
            all.split(',').next().unwrap_or_default().to_owned()
        };
        if self.shows_help {
            card(area, "help", Align2::CENTER_CENTER, |ui| help(ui, controls()));
        } else if is_hunt && now.creatures_left() == 0 {
            card(area, "over", Align2::CENTER_CENTER, |ui| {
                ui.label(
                    RichText::new(format!("All gone. Score {}", session.me().score)).size(24.0).color(theme::GOOD),
                );
                ui.label(format!("Press {} to play again", key("restart")));
            });
        } else if session.seconds() < HINT {
            let moves = ["forward", "left", "back", "right"].map(key).join(" ");
            let mouse = if keyboard.has_mouse { "Esc frees the mouse" } else { "Click to look around" };
            let text = format!("{mouse}  ·  {moves} move  ·  {} view  ·  F1 help", key("switch view"));
            card(area, "hint", Align2::CENTER_BOTTOM, |ui| _ = ui.small(text));
        }
    }

    fn scores(&self, ui: &mut Ui, session: &Session, is_hunt: bool) {
        let now = session.snapshot();
        let me = session.me();
        if is_hunt {
            ui.label(RichText::new(format!("Score {}", me.score)).size(20.0).color(theme::WARNING));
            ui.weak(format!("{} of {} left", now.creatures_left(), now.creatures.len()));
        }
        let Some(address) = session.address() else { return };
        ui.weak(format!("{} {address}", if self.hosted_at.is_some() { "Hosting at" } else { "Joined" }));
        let mut players = now.players.clone();
        players.sort_by_key(|player| std::cmp::Reverse(player.score));
        Grid::new("players").show(ui, |ui| {
            for player in players.iter().take(MOST_LISTED) {
                ui.colored_label(if player.id == me.id { theme::ACCENT } else { theme::TEXT }, name(player));
                ui.label(if is_hunt { player.score.to_string() } else { String::new() });
                ui.end_row();
            }
        });
        if players.len() > MOST_LISTED {
            ui.weak(format!("and {} more", players.len() - MOST_LISTED));
        }
    }
}

fn name(player: &PlayerState) -> String {
    format!("Player {}", player.id.number())
}

/// Over the head of each other player that no wall hides.
fn number_players(area: &Area, camera: &Camera, session: &Session) {
    let scene = session.scene();
    let eye = camera.pose().translation;
    let me = session.me().id;
    for player in session.snapshot().players.iter().filter(|player| player.id != me) {
        let over = player.feet + Vec3::Z * (1.15 * scene.body().height);
        let is_seen = |_: &_| session.world().cast_ray(eye, over - eye, 1.0, Scene::SOLID).is_none();
        if let Some(place) = area.project(camera, over).filter(is_seen) {
            let text = area.painter.layout_no_wrap(name(player), FontId::proportional(12.0), theme::TEXT);
            let frame = Align2::CENTER_BOTTOM.anchor_size(place, text.size());
            area.painter.rect_filled(frame.expand2(vec2(4.0, 1.0)), 3.0, theme::CARD);
            area.painter.galley(frame.min, text, theme::TEXT);
        }
    }
}

fn help(ui: &mut Ui, controls: Vec<(&str, String)>) {
    let window = [("Esc", "Free the mouse")].into_iter().chain(KEYS).map(|(key, action)| (action, key.to_owned()));
    ui.spacing_mut().interact_size.y = 0.0;
    Grid::new("controls").spacing([14.0, 1.0]).show(ui, |ui| {
        for (action, keys) in controls.into_iter().chain(window) {
            let mut action = action.to_owned();
            action[..1].make_ascii_uppercase();
            ui.label(RichText::new(action).small().weak());
            ui.small(keys);
            ui.end_row();
        }
    });
}
