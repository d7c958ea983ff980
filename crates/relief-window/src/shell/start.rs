//! Opening the window, or saying why there can be none.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use eframe::egui::{Ui, ViewportBuilder, ViewportCommand};
use eframe::egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
use relief_jobs::{Error, Observer, Result};

use super::{Mode, Shell, WindowOptions};

const SMALLEST: [f32; 2] = [320.0, 240.0];

struct App<'a, M> {
    shell: Shell,
    /// The mode, until it fails.
    mode: &'a mut Result<M>,
    observer: &'a dyn Observer,
}

impl<M: Mode> eframe::App for App<'_, M> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Ok(mode) = self.mode
            && let Err(error) = self.shell.frame(ui, mode)
        {
            *self.mode = Err(error);
        }
        self.shell.notices.pass_on(self.observer);
        if self.mode.is_err() || self.observer.is_cancelled() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn on_exit(&mut self) {
        self.shell.screenshots.finish(&self.shell.notices);
        self.shell.notices.pass_on(self.observer);
    }
}

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

/// Whether the window is, or would be, an X server's.
pub(crate) fn is_x11() -> bool {
    cfg!(all(unix, not(target_vendor = "apple"))) && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET")
}

/// Shows the mode that `make` gives until the window is closed, and hands it back. `instead` is the command that does
/// the most alike without a window. A process can do this once, on its main thread.
pub(crate) fn run<M: Mode>(
    options: &WindowOptions,
    instead: &str,
    observer: &dyn Observer,
    make: impl FnOnce(&mut Shell) -> Result<M>,
) -> Result<M> {
    let refuse = |cause: &str| Error::invalid(format!("{cause}; this works without a window: {instead}"));
    if is_x11() && !is_set("DISPLAY") {
        return Err(refuse("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    let [width, height] = options.size.map(|side| side as f32);
    if width < SMALLEST[0] || height < SMALLEST[1] || width.max(height) > 8192.0 {
        return Err(Error::invalid("`size` must be from 320x240 to 8192x8192"));
    }
    let viewport = ViewportBuilder::default().with_title("Relief").with_app_id("relief").with_drag_and_drop(true);
    let viewport = viewport.with_inner_size([width, height]).with_min_inner_size(SMALLEST);
    let mut native = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    native.wgpu_options.wgpu_setup = setup();

    let mut mode = Err(refuse("the window closed before it had opened"));
    let slot = &mut mode;
    // egui reads screenshots back on a thread that nothing joins. As the device's last owner, that would unload the
    // driver while the main thread runs the driver's exit handlers. So this share of the device is never given up.
    let mut device = ManuallyDrop::new(None);
    let kept = &mut *device;
    let create: eframe::AppCreator = Box::new(move |creation| {
        let state = creation.wgpu_render_state.as_ref().ok_or("it has no wgpu device")?;
        *kept = Some(state.device.clone());
        let mut shell = Shell::new(&creation.egui_ctx, state, options);
        *slot = make(&mut shell);
        Ok(Box::new(App { shell, mode: slot, observer }))
    });
    let outcome = eframe::run_native("relief", native, create);
    if let Some(device) = &*device {
        _ = device.poll(wgpu::PollType::wait_indefinitely());
    }
    match outcome {
        Ok(()) => mode,
        Err(eframe::Error::Wgpu(_)) => {
            let remedy =
                if cfg!(target_os = "linux") { " (on Debian, install mesa-vulkan-drivers and libvulkan1)" } else { "" };
            Err(refuse(&format!(
                "no graphics adapter can draw the window through Vulkan, Metal or Direct3D 12{remedy}"
            )))
        }
        Err(error) => {
            // winit puts the place in its own source before the cause.
            let text = error.to_string();
            Err(refuse(&format!("the display cannot be opened ({})", text.rsplit(": ").next().unwrap_or(&text))))
        }
    }
}

fn setup() -> WgpuSetup {
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.instance_descriptor.flags = wgpu::InstanceFlags::empty().with_env();
    // The default limits would refuse a buffer of more than 256 MB, which a survey soon needs.
    setup.device_descriptor =
        Arc::new(|adapter| wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() });
    setup.into()
}
