//! The frame around a scene: the toolbar, the panel, and opening, saving and closing.

use std::path::PathBuf;

use eframe::egui::{
    self, Align, Align2, Button, CentralPanel, FontId, Id, Key, Layout, Modal, Modifiers, Panel, Ui, ViewportCommand,
    vec2,
};
use relief::motion::Carry;
use relief_jobs::internal::Job;
use relief_jobs::{Observer, Result};

use super::aligner::Aligner;
use super::assembly::AssemblyView;
use super::chooser::{Action, Chooser};
use super::files::Files;
use super::flight::Cockpit;
use super::inspection::{Inspection, Subject};
use super::parts::Parts;
use super::surfaces::Surfaces;
use super::{Scene, ViewKind, ViewRequest, Viewed};
use crate::shell::{self, Area, Mode, Shell, Task, theme};

const PANEL_WIDTH: f32 = 250.0;
const KEYS: [(&str, &str); 3] = [("Ctrl+O", "Open a file"), ("F1", "This help"), ("F9", "Hide the panel")];
/// What open surfaces can be taken for, its name in the menu, and how many of them it takes.
const USES: [(ViewKind, &str, usize); 8] = [
    (ViewKind::Gap, "Measure the gap", 2),
    (ViewKind::Align, "Align", 2),
    (ViewKind::Compare, "Compare", 2),
    (ViewKind::Thickness, "Map the thickness", 1),
    (ViewKind::Assembly, "Find clashes", 1),
    (ViewKind::Assembly, "Find clashes", 2),
    (ViewKind::Surfaces, "Just look", 1),
    (ViewKind::Surfaces, "Just look", 2),
];

/// Opens the window and returns once it is closed. A process can do this once, on its main thread.
pub fn view(options: &ViewRequest, observer: &dyn Observer) -> Result<Viewed> {
    options.thinning.scanner()?;
    let files = Files::sort(&options.files, options.kind, options)?;
    if let Some(path) = &options.output {
        let mut job = Job::new(&options.read, observer)?;
        let pose: &[&str] = if files.kind == ViewKind::Align { &["csv"] } else { &[] };
        job.outputs(std::slice::from_ref(path), &[relief_io::MESH_EXTENSIONS, pose].concat(), &files.paths())?;
    }
    let instead = files.command_without_window();
    shell::run(&options.window, &instead, observer, |shell| Ok(Viewer::new(options, files, shell)))?.finish()
}

/// Something that ends what is open.
enum Step {
    Open(Files),
    Drop(Vec<PathBuf>),
    Swap,
    Quit,
}

pub(super) struct Viewer {
    options: ViewRequest,
    files: Files,
    scene: Option<Box<dyn Scene>>,
    loading: Option<Task<(Files, Box<dyn Scene>)>>,
    /// Whether the files being read are those of the command line, whose faults end the program.
    is_first: bool,
    chooser: Option<Chooser>,
    /// Where what is open was last saved. It is never offered for other files, whose result would replace it.
    saved_as: Option<PathBuf>,
    /// A step that waits for the user to give up unsaved work.
    asked: Option<Step>,
    may_quit: bool,
    shows_help: bool,
    shows_panel: bool,
}

impl Viewer {
    pub fn new(options: &ViewRequest, files: Files, shell: &mut Shell) -> Self {
        let mut viewer = Self {
            options: options.clone(),
            files: Files::NONE,
            scene: None,
            loading: None,
            is_first: false,
            chooser: None,
            saved_as: None,
            asked: None,
            may_quit: false,
            shows_help: false,
            shows_panel: true,
        };
        // From here on a motion is one of the files, and goes when they do.
        viewer.options.study.motion = None;
        if files != Files::NONE {
            viewer.load(shell, move |_| Ok(files));
            viewer.is_first = true;
        }
        viewer
    }

    pub fn finish(self) -> Result<Viewed> {
        self.scene.map_or(Ok(Viewed::default()), Scene::finish)
    }

    fn load(&mut self, shell: &Shell, sort: impl FnOnce(&ViewRequest) -> Result<Files> + Send + 'static) {
        let options = self.options.clone();
        let uploader = shell.uploader().clone();
        let notices = shell.notices.clone();
        self.is_first = false;
        self.loading = Some(Task::start(&shell.notices, move |observer| {
            let files = sort(&options)?;
            let scene: Box<dyn Scene> = match files.kind {
                ViewKind::Surfaces => Box::new(Surfaces::open(&files, &options, &uploader, observer)?),
                ViewKind::Gap => Box::new(Parts::open(&files, &options, &uploader, observer)?),
                ViewKind::Align => Box::new(Aligner::open(&files, &options, &uploader, observer)?),
                ViewKind::Compare => {
                    let subject =
                        Subject::comparison((&files.surfaces[0]).into(), (&files.surfaces[1]).into(), &options);
                    Box::new(Inspection::open(subject, &uploader, observer)?)
                }
                ViewKind::Thickness => Box::new(Inspection::open(
                    Subject::thickness((&files.surfaces[0]).into(), &options),
                    &uploader,
                    observer,
                )?),
                ViewKind::Assembly => Box::new(AssemblyView::open(&files, &options, &uploader, observer)?),
                ViewKind::Flight => Box::new(Cockpit::open(&files, &options, &uploader, &notices, observer)?),
            };
            Ok((files, scene))
        }));
    }

    fn is_unsaved(&self) -> bool {
        self.scene.as_ref().is_some_and(|scene| scene.is_unsaved())
    }

    fn take(&mut self, step: Step, ui: &Ui, shell: &Shell) {
        let mut files = self.files.clone();
        match step {
            Step::Open(files) => self.load(shell, move |_| Ok(files)),
            Step::Drop(paths) => self.load(shell, move |options| files.after_drop(&paths, options)),
            Step::Swap => {
                let study = &mut self.options.study;
                let scale = &mut self.options.read.scale;
                study.direction = study.direction.map(|direction| -direction);
                study.carry = if study.carry == Carry::Moving { Carry::Fixed } else { Carry::Moving };
                std::mem::swap(&mut study.fixed_part, &mut study.moving_part);
                scale.get_mut(..2).unwrap_or_default().reverse();
                files.surfaces.reverse();
                self.load(shell, move |_| Ok(files));
            }
            Step::Quit => {
                self.may_quit = true;
                ui.ctx().send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Step> {
        if ui.button("Open…").on_hover_text("Ctrl+O, or drop files on the window").clicked()
            || shell.pressed(Modifiers::COMMAND, Key::O)
        {
            self.chooser = Some(Chooser::open(self.scene.is_some() && self.files.can_reopen()));
        }
        if self.scene.is_some() && matches!(self.files.kind, ViewKind::Gap | ViewKind::Align | ViewKind::Flight) {
            let name = self.scene.as_ref().and_then(|scene| scene.save_name());
            let is_asked = ui.add_enabled(name.is_some(), Button::new("Save…")).on_hover_text("Ctrl+S").clicked();
            if let Some(name) = name.filter(|_| is_asked || shell.pressed(Modifiers::COMMAND, Key::S)) {
                self.chooser =
                    Some(Chooser::save(self.saved_as.as_ref().or(self.options.output.as_ref()).unwrap_or(&name)));
            }
        }
        if ui.button("Screenshot").on_hover_text("F12; with Shift, the picture alone").clicked() {
            shell.take_screenshot(ui.input(|input| input.modifiers.shift));
        }
        ui.separator();
        ui.toggle_value(&mut shell.wireframe, "Wireframe").on_hover_text("F2");
        ui.toggle_value(&mut shell.overlay.is_shown, "Overlay").on_hover_text("Frame time and culling (F3)");
        ui.toggle_value(&mut self.shows_panel, "Panel").on_hover_text("F9");
        ui.toggle_value(&mut self.shows_help, "Help").on_hover_text("F1");
        self.shows_help ^= shell.pressed(Modifiers::NONE, Key::F1);
        self.shows_panel ^= shell.pressed(Modifiers::NONE, Key::F9);

        let files = &self.files;
        let mut step = None;
        let taken_for = |kind| Some(Step::Open(Files { kind, motion: None, ..files.clone() }));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let fits = ui.available_width() > 180.0 && files.can_reopen();
            if fits && files.kind == ViewKind::Flight {
                step = taken_for(ViewKind::Flight).filter(|_| ui.button("Fly again").clicked());
            } else if fits {
                let uses = USES.iter().filter(|&&(kind, _, count)| kind != files.kind && count == files.surfaces.len());
                if uses.clone().next().is_some() {
                    ui.menu_button("Task…", |ui| {
                        for &(kind, name, _) in uses {
                            step = step.take().or(taken_for(kind).filter(|_| ui.button(name).clicked()));
                        }
                    });
                }
                let can_swap =
                    files.surfaces.len() == 2 && !matches!(files.kind, ViewKind::Surfaces | ViewKind::Assembly);
                if can_swap && ui.button("Swap parts").on_hover_text("Let the other one stay").clicked() {
                    step = Some(Step::Swap);
                }
            }
        });
        step
    }

    fn choose(&mut self, ui: &Ui, shell: &Shell) -> Option<Step> {
        let (action, path) = self.chooser.as_mut()?.show(ui.ctx())?;
        self.chooser = None;
        let paths = match action {
            Action::Cancel => return None,
            Action::Save => {
                self.scene.as_mut()?.save(&path, shell);
                self.saved_as = Some(path);
                return None;
            }
            Action::Open => vec![path],
            Action::Add => [self.files.paths(), vec![path]].concat(),
        };
        Files::sort(&paths, None, &self.options).map_err(|error| shell.notices.warn(error)).ok().map(Step::Open)
    }

    /// The step that was waiting, once the user has agreed to it.
    fn confirm(&mut self, ui: &Ui) -> Option<Step> {
        self.asked.as_ref()?;
        let modal = Modal::new(Id::unique("unsaved")).show(ui.ctx(), |ui| {
            ui.strong("There is work that has not been saved.");
            ui.horizontal(|ui| [ui.button("Go back").clicked(), ui.button("Discard it").on_hover_text("D").clicked()])
                .inner
        });
        let [goes_back, discards] = modal.inner;
        let is_typed = ui.input(|input| input.key_pressed(Key::D));
        self.asked.take_if(|_| goes_back || modal.should_close());
        self.asked.take_if(|_| discards || is_typed)
    }

    fn help(&mut self, ui: &Ui) {
        let own = self.scene.as_ref().map(|scene| scene.keys()).unwrap_or_default();
        let window = egui::Window::new("Mouse and keys")
            .open(&mut self.shows_help)
            .collapsible(false)
            .vscroll(true)
            .fade_in(false);
        window.default_size([430.0, 520.0]).default_pos([PANEL_WIDTH + 20.0, 44.0]).show(ui.ctx(), |ui| {
            egui::Grid::new("keys").min_row_height(14.0).spacing([16.0, 4.0]).show(ui, |ui| {
                for (key, meaning) in own.into_iter().chain(KEYS).chain(shell::KEYS) {
                    ui.colored_label(theme::ACCENT, key);
                    ui.label(meaning);
                    ui.end_row();
                }
            });
        });
    }

    fn center(&mut self, ui: &mut Ui, shell: &mut Shell) -> Result<()> {
        let area = Area::fill(ui);
        let rect = area.rect();
        let is_hovered = ui.input(|input| !input.raw.hovered_files.is_empty());
        match &mut self.scene {
            Some(scene) => scene.picture(&area, shell)?,
            None if self.loading.is_none() => welcome(&area),
            None => {}
        }
        if is_hovered {
            area.painter.rect_stroke(
                rect.shrink(6.0),
                8,
                egui::Stroke::new(3.0, theme::ACCENT),
                egui::StrokeKind::Inside,
            );
        }
        if let Some(task) = &self.loading {
            let place = egui::Area::new(Id::unique("loading"))
                .fade_in(false)
                .pivot(Align2::CENTER_CENTER)
                .fixed_pos(rect.center());
            let shown = place.show(ui.ctx(), |ui| {
                theme::card().show(ui, |ui| {
                    ui.set_width(220.0);
                    task.bar(ui);
                    ui.button("Cancel").clicked()
                })
            });
            self.loading.take_if(|_| shown.inner.inner);
        }
        Ok(())
    }
}

impl Mode for Viewer {
    fn show(&mut self, ui: &mut Ui, shell: &mut Shell) -> Result<()> {
        match Task::finished(&mut self.loading) {
            Some(Ok((files, scene))) => {
                self.files = files;
                self.scene = Some(scene);
                self.saved_as = None;
            }
            Some(Err(error)) if self.is_first => return Err(error),
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        if let Some(Err(error)) = self.scene.as_mut().map(|scene| scene.update(shell)) {
            if self.is_first {
                return Err(error);
            }
            shell.notices.warn(error);
        }
        shell.set_title(&format!("{}{}", if self.is_unsaved() { "*" } else { "" }, self.files.title()));

        let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(vec2(8.0, 5.0));
        let mut step =
            Panel::top("toolbar").frame(frame).show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui, shell)).inner).inner;
        if let Some(scene) = self.scene.as_mut().filter(|_| self.shows_panel) {
            Panel::left("panel").resizable(false).exact_size(PANEL_WIDTH).show(ui, |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| scene.panel(ui, shell));
            });
        }
        CentralPanel::no_frame().show(ui, |ui| self.center(ui, shell)).inner?;
        self.help(ui);

        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        step = step.or(self.choose(ui, shell)).or((!dropped.is_empty()).then_some(Step::Drop(dropped)));
        if ui.input(|input| input.viewport().close_requested()) && self.is_unsaved() && !self.may_quit {
            ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose);
            step = Some(Step::Quit);
        }
        if self.is_unsaved() && step.is_some() {
            self.asked = step.take();
        }
        if let Some(step) = step.or(self.confirm(ui)) {
            self.take(step, ui, shell);
            shell.notices.wake();
        }
        Ok(())
    }
}

fn welcome(area: &Area) {
    let lines = [
        ("Drop files here", 26.0, theme::TEXT, -62.0),
        ("A mesh, a height grid or a point cloud, to look at and probe", 14.0, theme::FAINT, -14.0),
        ("Two parts, to align, to compare, or to map their gap through a motion", 14.0, theme::FAINT, 10.0),
        ("A robot in URDF, to move its joints and see what collides", 14.0, theme::FAINT, 34.0),
        ("The log of a drone, a boat or a lidar, to fly it again", 14.0, theme::FAINT, 58.0),
    ];
    for (text, size, color, down) in lines {
        area.painter.text(
            area.rect().center() + vec2(0.0, down),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            color,
        );
    }
}
