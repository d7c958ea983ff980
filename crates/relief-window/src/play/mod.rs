//! Walking through a world in first or third person, alone or with others.

mod eye;
mod hud;
mod keyboard_mouse;
mod seat;
mod stage;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use eframe::egui::{CentralPanel, Ui};
use relief::geom::Vec3;
use relief_demo::BuiltInWorld;
use relief_gpu::render::Uploader;
use relief_io::{ReadOptions, values};
use relief_jobs::internal::Job;
use relief_jobs::{Error, Observer, Result};
use relief_sim::Session;
use serde::Serialize;

use crate::WindowOptions;
use crate::input::Bindings;
use crate::shell::{self, Area, Mode, Shell, Task};
use eye::Eye;
use hud::Hud;
use keyboard_mouse::KeyboardMouse;
use seat::Seat;
use stage::Stage;

/// Walk through a world in a window, alone or with others.
#[derive(Clone, clap::Args)]
pub struct PlayRequest {
    /// A scene file (.toml), a mesh, a terrain, or a built-in world: compound or farm. By default the compound.
    pub scene: Option<PathBuf>,
    /// Where the feet start. By default at the scene's spawns.
    #[arg(long = "from", value_name = "X,Y,Z", value_parser = values::vector)]
    pub start: Option<Vec3>,
    /// The way to face from there, counter-clockwise from x.
    #[arg(long, value_name = "DEG", default_value_t, requires = "start")]
    pub heading: f64,
    /// Start by looking through the player's eyes.
    #[arg(long)]
    pub first_person: bool,
    /// A file that changes which keys and buttons do what.
    #[arg(long, value_name = "FILE")]
    pub bindings: Option<PathBuf>,
    /// Let others join here, over UDP; by default at 127.0.0.1:4747. Any address but loopback needs a key.
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Together")]
    #[arg(num_args = 0..=1, default_missing_value = relief_sim::DEFAULT_ADDRESS)]
    pub host: Option<String>,
    /// Enter this server's world.
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Together")]
    #[arg(conflicts_with_all = ["scene", "host", "start"])]
    pub join: Option<String>,
    /// What players must know to join; it also keys the encryption.
    #[arg(long, value_name = "TEXT", env = "RELIEF_KEY", hide_env_values = true, help_heading = "Together")]
    pub key: Option<String>,
    /// The window.
    #[command(flatten)]
    pub window: WindowOptions,
    /// How to read a mesh or a terrain.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// How the game stood when the window closed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Played {
    /// The scene's name.
    pub scene: String,
    /// The player's feet.
    pub position: [f64; 3],
    /// The way it faced, in degrees counter-clockwise from x.
    pub heading: f64,
    /// The round, counting from 1.
    pub round: u32,
    /// Its points in that round.
    pub score: i32,
    /// The most players seen at once.
    pub players: usize,
    /// The pictures drawn.
    pub frames: u64,
}

/// Plays until the window is closed. `listening` is told where a host listens. A process can do this once, on its main
/// thread.
pub fn play(options: &PlayRequest, observer: &dyn Observer, listening: impl FnMut(SocketAddr)) -> Result<Played> {
    let bindings = options.bindings.as_ref().map(Bindings::from_file).transpose().map_err(Error::invalid)?;
    let instead = match &options.join {
        Some(address) => format!("relief walk --join {address} --moves moves.csv -o track.csv"),
        None if options.host.is_some() => format!("relief serve {}", options.scene().display()),
        None => format!("relief walk {} --crowd 100 -o crowd.png", options.scene().display()),
    };
    let window = shell::run(&options.window, &instead, observer, |shell| {
        let copy = options.clone();
        let uploader = shell.uploader().clone();
        let loading = Some(Task::start(&shell.notices, move |observer| Game::new(&copy, &uploader, observer)));
        Ok(Window { loading, game: None, keyboard: KeyboardMouse::new(bindings.unwrap_or_default()), listening })
    })?;
    Ok(window.game.ok_or(Error::Cancelled)?.result())
}

impl PlayRequest {
    fn scene(&self) -> PathBuf {
        self.scene.clone().unwrap_or(BuiltInWorld::default().name().into())
    }

    fn session(&self, observer: &dyn Observer) -> Result<Session> {
        let mut job = Job::new(&self.read, observer)?;
        let key = self.key.as_deref();
        if let Some(address) = &self.join {
            return Ok(Session::join(address, key, |share| job.progress("joining", share).is_ok())?);
        }
        let mut scenery = self.scene().into();
        BuiltInWorld::resolve(&mut scenery)?;
        let mut scene = job.scene(&scenery)?;
        if let Some(start) = self.start {
            scene.set_spawn(start, self.heading).map_err(|error| Error::invalid(format!("{error}; check `start`")))?;
        }
        // Finding a spawn can take a while, and must not be left to a server's tick.
        scene.spawns();
        Ok(match &self.host {
            Some(address) => Session::host(Arc::new(scene), address, key)?,
            None => Session::alone(Arc::new(scene)),
        })
    }
}

struct Window<F> {
    loading: Option<Task<Game>>,
    game: Option<Game>,
    keyboard: KeyboardMouse,
    listening: F,
}

impl<F: FnMut(SocketAddr)> Mode for Window<F> {
    fn show(&mut self, ui: &mut Ui, shell: &mut Shell) -> Result<()> {
        if let Some(game) = Task::finished(&mut self.loading).transpose()? {
            game.hosted_at.into_iter().for_each(&mut self.listening);
            shell.set_title(game.seat.lock().session.scene().name());
            self.game = Some(game);
        }
        match (&mut self.game, &self.loading) {
            (Some(game), _) => game.show(ui, shell, &mut self.keyboard)?,
            (None, loading) => {
                CentralPanel::default().show(ui, |ui| {
                    ui.add_space(ui.available_height() / 2.0 - 10.0);
                    loading.iter().for_each(|task| task.bar(ui));
                });
            }
        }
        Ok(())
    }
}

struct Game {
    seat: Seat,
    stage: Stage,
    eye: Eye,
    hud: Hud,
    hosted_at: Option<SocketAddr>,
    last_frame: Option<Instant>,
    frames: u64,
    most_players: usize,
}

impl Game {
    fn new(options: &PlayRequest, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let session = options.session(observer)?;
        let scene = session.scene().clone();
        let eye = Eye::new(&session, options.first_person);
        let hosted_at = session.address().filter(|_| options.host.is_some());
        let seat = Seat::new(session);
        observer.progress("preparing", None);
        let stage = Stage::new(&scene, uploader).map_err(Error::invalid)?;
        let hud = Hud::new(hosted_at);
        Ok(Self { seat, stage, eye, hud, hosted_at, last_frame: None, frames: 0, most_players: 1 })
    }

    fn show(&mut self, ui: &mut Ui, shell: &mut Shell, keyboard: &mut KeyboardMouse) -> Result<()> {
        let seconds =
            self.last_frame.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64().min(0.25));
        let area = Area::fill(ui);
        let commands = keyboard.read(&area, seconds);
        let mut table = self.seat.lock();
        let input = self.eye.steer(&commands, table.session.scene());
        table.advance(input, seconds)?;

        let session = &table.session;
        let camera = self.eye.follow(session, seconds, area.size).map_err(Error::invalid)?;
        self.stage.stride(session, seconds);
        shell.draw(&area, self.stage.picture(session, camera, self.eye.sees_player()));
        self.hud.show(&area, &camera, session, self.eye.target(session), keyboard, shell);
        self.frames += 1;
        self.most_players = self.most_players.max(session.snapshot().players.len());
        ui.ctx().request_repaint();
        Ok(())
    }

    fn result(&self) -> Played {
        let session = &self.seat.lock().session;
        let me = session.me();
        let round = session.snapshot().round.saturating_add(1);
        let scene = session.scene().name().into();
        let position = me.feet.to_array();
        let heading = me.heading.rem_euclid(360.0);
        Played { scene, position, heading, round, score: me.score, players: self.most_players, frames: self.frames }
    }
}
