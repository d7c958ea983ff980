//! What every mode of the window shares: opening it, the picture, the overlay, notices, screenshots and background work.

mod notices;
mod overlay;
mod screenshots;
mod start;
mod task;
pub(crate) mod theme;
mod upload;
mod viewport;

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use eframe::egui::{self, Key, Modifiers, Ui, ViewportCommand};
use relief_gpu::render::{GpuRenderer, Picture, Quality, Tally, Uploader};
use relief_io::values;
use relief_jobs::{Error, Result};

pub(crate) use notices::Notices;
use overlay::Overlay;
use screenshots::Screenshots;
pub(crate) use start::{is_x11, run};
pub(crate) use task::{Task, lock};
pub(crate) use upload::mesh_view;
pub(crate) use viewport::Area;
use viewport::Viewport;

/// The window itself, whatever it shows.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(next_help_heading = "The window")]
pub struct WindowOptions {
    /// Its size at first.
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = values::size)]
    pub size: [usize; 2],
    /// Where F12 saves screenshots.
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub screenshots: PathBuf,
    /// How much a picture may cost. By default fine on a GPU, and plain on a software adapter.
    #[arg(long, value_name = "LEVEL", value_parser = quality())]
    pub quality: Option<Quality>,
    /// Start with the edges of triangles shown.
    #[arg(long)]
    pub wireframe: bool,
    /// Start with the frame time and the counts of triangles shown.
    #[arg(long)]
    pub overlay: bool,
}

fn quality() -> impl TypedValueParser<Value = Quality> {
    let plain = PossibleValue::new("plain").help("Jagged edges and no shadows");
    let fine = PossibleValue::new("fine").help("Smooth edges and shadows");
    PossibleValuesParser::new([plain, fine]).map(|word| if word == "fine" { Quality::Fine } else { Quality::Plain })
}

/// What fills the window.
pub(crate) trait Mode {
    /// Lays out and draws one frame. Another comes only with input, or if `request_repaint` asks for it. An error
    /// closes the window and ends the program.
    fn show(&mut self, ui: &mut Ui, shell: &mut Shell) -> Result<()>;
}

/// The keys that work in every mode, and what they do.
pub(crate) const KEYS: [(&str, &str); 7] = [
    ("F2", "Wireframe"),
    ("F3", "Overlay: frame time and culling"),
    ("F4", "Freeze the frustum"),
    ("F5", "Sphere tree, a level deeper each time"),
    ("F11", "Full screen"),
    ("F12", "Screenshot; with Shift, of the picture alone"),
    ("Ctrl+Q", "Quit"),
];

/// What a [`Mode`] draws with.
pub(crate) struct Shell {
    /// Messages that appear over the picture.
    pub notices: Notices,
    pub wireframe: bool,
    pub overlay: Overlay,
    context: egui::Context,
    viewport: Viewport,
    screenshots: Screenshots,
    title: String,
}

impl Shell {
    fn new(context: &egui::Context, state: &eframe::egui_wgpu::RenderState, options: &WindowOptions) -> Self {
        theme::apply(context);
        Self {
            notices: Notices::new(context),
            wireframe: options.wireframe,
            overlay: Overlay::new(options.overlay, state.adapter.get_info().name),
            context: context.clone(),
            viewport: Viewport::new(state, options.quality),
            screenshots: Screenshots::new(&options.screenshots),
            title: String::new(),
        }
    }

    /// What makes shapes. A clone of it works on any thread.
    pub fn uploader(&self) -> &Uploader {
        self.viewport.renderer.uploader()
    }

    pub fn renderer(&mut self) -> &mut GpuRenderer {
        &mut self.viewport.renderer
    }

    /// Draws a picture into `area`, with the wireframe, the frozen frustum and the overlay as the user has set them.
    pub fn draw(&mut self, area: &Area, mut picture: Picture) -> Tally {
        picture.wireframe |= self.wireframe;
        picture.frozen = self.overlay.frustum(&picture);
        // The overlay is there to time frames, so none is skipped while it shows.
        let tally = self.viewport.draw(area, &picture, self.overlay.is_shown);
        self.overlay.show(area, &picture, tally);
        tally
    }

    /// Saves the next frame.
    pub fn take_screenshot(&mut self, picture_alone: bool) {
        self.notices.clear_news();
        self.screenshots.request(&self.context, picture_alone.then_some(self.viewport.rect));
    }

    /// Names the window after what it shows.
    pub fn set_title(&mut self, subject: &str) {
        let title = if subject.is_empty() { "Relief".into() } else { format!("{subject} - Relief") };
        if title != self.title {
            self.context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// Whether this key went down with just these modifiers, while no text is being typed. The press is used up.
    pub fn pressed(&self, modifiers: Modifiers, key: Key) -> bool {
        !self.context.text_edit_focused()
            && self.context.memory(|memory| memory.top_modal_layer().is_none())
            && take_key(&self.context, modifiers, key)
    }

    fn frame(&mut self, ui: &mut Ui, mode: &mut impl Mode) -> Result<()> {
        let context = self.context.clone();
        let pressed = |key| take_key(&context, Modifiers::NONE, key);
        self.wireframe ^= pressed(Key::F2);
        self.overlay.is_shown ^= pressed(Key::F3);
        if pressed(Key::F4) {
            self.overlay.toggle_frozen();
        }
        if pressed(Key::F5) {
            self.overlay.deepen();
        }
        if pressed(Key::F11) {
            let is_full = context.input(|input| input.viewport().fullscreen == Some(true));
            context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
        }
        let picture_alone = take_key(&context, Modifiers::SHIFT, Key::F12);
        if picture_alone || pressed(Key::F12) {
            self.take_screenshot(picture_alone);
        }
        if take_key(&context, Modifiers::COMMAND, Key::Q) {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        mode.show(ui, self)?;
        self.screenshots.poll(&context, &self.notices);
        self.notices.show(self.viewport.rect);
        self.viewport
            .fault()
            .map_or(Ok(()), |fault| Err(Error::invalid(format!("the graphics adapter failed: {fault}"))))
    }
}

/// egui's own way would let a plain key match one with Shift too.
fn take_key(context: &egui::Context, wanted: Modifiers, wanted_key: Key) -> bool {
    let is_it = |event: &egui::Event| match event {
        egui::Event::Key { key, pressed: true, modifiers, .. } => *key == wanted_key && modifiers.matches_exact(wanted),
        _ => false,
    };
    context.input_mut(|input| {
        let found = input.events.iter().position(is_it);
        found.map(|index| input.events.remove(index)).is_some()
    })
}
