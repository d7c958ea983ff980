//! An adapter without a window, and the few things that maps ask of it.

use std::sync::{Arc, OnceLock, mpsc};

use relief::gap::GapError;
use wgpu::util::DeviceExt;

/// Which graphics adapters will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapters {
    /// A real GPU if there is one, and otherwise one that the processor stands in for.
    Any,
    /// Only a real GPU.
    Hardware,
}

/// An open adapter.
pub(super) struct Device {
    pub name: String,
    pub software: bool,
    pub depth_format: wgpu::TextureFormat,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that wgpu reported, which it would otherwise panic on.
    fault: Arc<OnceLock<String>>,
}

pub(super) fn failure(cause: impl ToString) -> GapError {
    GapError::Backend(cause.to_string())
}

/// The fastest kind first; `None` for a kind that will not do.
fn rank(kind: wgpu::DeviceType, adapters: Adapters) -> Option<usize> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let kinds = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
    kinds[..if adapters == Adapters::Any { 5 } else { 3 }].iter().position(|&known| known == kind)
}

impl Device {
    pub fn open(adapters: Adapters) -> Result<Self, GapError> {
        let quiet = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(quiet.with_env());
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let ranked = |adapter: wgpu::Adapter| {
            use wgpu::DownlevelFlags as Can;
            let needs =
                Can::COMPUTE_SHADERS | Can::INDIRECT_EXECUTION | Can::FRAGMENT_WRITABLE_STORAGE | Can::VERTEX_STORAGE;
            let info = adapter.get_info();
            let able = adapter.get_downlevel_capabilities().flags.contains(needs);
            let rank = rank(info.device_type, adapters)?;
            (able && info.name.to_lowercase().contains(&wanted)).then_some((rank, info, adapter))
        };
        let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let (_, info, adapter) = all.into_iter().filter_map(ranked).min_by_key(|found| found.0).ok_or_else(|| {
            let named = if wanted.is_empty() { String::new() } else { format!(" named {wanted:?}") };
            let kind = if adapters == Adapters::Any { "graphics adapter" } else { "real GPU" };
            failure(format!("no {kind}{named} was found through Vulkan, Metal or Direct3D 12"))
        })?;

        let required_features = adapter.features() & wgpu::Features::DEPTH32FLOAT_STENCIL8;
        let depth_format = match required_features.is_empty() {
            true => wgpu::TextureFormat::Depth24PlusStencil8,
            false => wgpu::TextureFormat::Depth32FloatStencil8,
        };
        let request =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| failure(format!("{} would not start: {error}", info.name)))?;
        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        let on_loss = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("the device was lost: {cause}")));
        let name = format!("{} ({:?})", info.name, info.backend);
        let software = info.device_type == wgpu::DeviceType::Cpu;
        Ok(Self { name, software, depth_format, device, queue, fault })
    }

    /// Fails if anything has gone wrong on the device.
    pub fn check(&self) -> Result<(), GapError> {
        self.fault.get().map_or(Ok(()), |fault| Err(failure(format!("{}: {}", self.name, fault.trim()))))
    }

    /// The bytes of the largest buffer that a shader can be given.
    pub fn largest_buffer(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
    }

    /// A buffer of zeros.
    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A storage buffer with these items.
    pub fn upload<T: bytemuck::Pod>(&self, items: &[T]) -> Result<wgpu::Buffer, GapError> {
        let contents: &[u8] = bytemuck::cast_slice(items);
        let most = self.largest_buffer();
        if contents.len() as u64 > most {
            let needed = contents.len().div_ceil(1 << 20);
            let most = most >> 20;
            return Err(failure(format!("the parts need a buffer of {needed} MiB, and {} allows {most}", self.name)));
        }
        let usage = wgpu::BufferUsages::STORAGE;
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }))
    }

    /// Waits for a submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GapError> {
        self.check()?;
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(failure)?;
        self.check()
    }

    /// Reads these buffers back at once, one after the other.
    pub fn read(&self, buffers: &[&wgpu::Buffer]) -> Result<Vec<u32>, GapError> {
        let copy = self.buffer(buffers.iter().map(|buffer| buffer.size() as usize).sum(), wgpu::BufferUsages::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut offset = 0;
        for buffer in buffers {
            encoder.copy_buffer_to_buffer(buffer, 0, &copy, offset, buffer.size());
            offset += buffer.size();
        }
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        copy.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.wait(None)?;
        mapped.recv().map_err(failure)?.map_err(failure)?;
        let bytes = copy.get_mapped_range(..).map_err(failure)?;
        Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect())
    }
}

#[test]
fn a_software_adapter_is_never_taken_for_hardware() {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};
    assert_eq!([Cpu, Other].map(|kind| rank(kind, Adapters::Hardware)), [None, None]);
    assert!([DiscreteGpu, IntegratedGpu, Cpu].map(|kind| rank(kind, Adapters::Any).unwrap()).is_sorted());
}
