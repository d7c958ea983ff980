//! The targets and the passes of a frame.

use relief::cull::Visible;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::passes::{Call, Plan};
use super::pipelines::{COLOR, DEPTH, Pipelines, Way};
use super::stamp::Stamp;
use super::uniforms::{MapPlace, SHADOW_SIDE, View, sun_camera};
use super::uploader::bind;
use super::{MapPaint, Picture, Ramp, Setting, Tally, Uploader, texture};

/// How much a picture may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// One sample to a pixel and no shadows, for an adapter that draws on the processor.
    Plain,
    /// Smooth edges and shadows.
    Fine,
}

struct Targets {
    size: [usize; 2],
    color: wgpu::TextureView,
    /// What is drawn into first, if a pixel has several samples.
    samples: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

/// Draws [`Picture`]s into a texture.
pub struct GpuRenderer {
    uploader: Uploader,
    quality: Quality,
    pipelines: Pipelines,
    targets: Targets,
    /// For the left eye, the right eye and the sun.
    views: [(wgpu::Buffer, wgpu::BindGroup); 3],
    shadows: wgpu::TextureView,
    comparison: wgpu::Sampler,
    map: wgpu::Texture,
    ramp: wgpu::Texture,
    map_place: MapPlace,
    white: wgpu::BindGroup,
    instances: wgpu::Buffer,
    live_indices: wgpu::Buffer,
    visible: Visible,
    /// What the target shows.
    shown: Option<(Stamp, Tally)>,
}

impl Quality {
    fn samples(self) -> u32 {
        if self == Self::Fine { 4 } else { 1 }
    }
}

impl Targets {
    fn new(device: &wgpu::Device, size: [usize; 2], samples: u32) -> Self {
        let make = |format, usage, samples| {
            texture::view(&texture::create(
                device,
                size,
                format,
                usage | TextureUsages::RENDER_ATTACHMENT,
                (1, samples),
            ))
        };
        Self {
            size,
            color: make(COLOR, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC, 1),
            samples: (samples > 1).then(|| make(COLOR, TextureUsages::empty(), samples)),
            depth: make(DEPTH, TextureUsages::empty(), samples),
        }
    }
}

impl GpuRenderer {
    /// A renderer on this device.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Self {
        let pipelines = Pipelines::new(device, quality.samples());
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mipmap_filter: if quality == Quality::Fine {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            ..linear.clone()
        });
        let uploader =
            Uploader { device: device.clone(), queue: queue.clone(), layout: pipelines.layouts[2].clone(), sampler };
        let view = |_| {
            let buffer = uploader.empty_buffer(size_of::<View>() as u64, BufferUsages::UNIFORM);
            let group = bind(device, &pipelines.layouts[0], [buffer.as_entire_binding()]);
            (buffer, group)
        };
        let shadow_side = if quality == Quality::Fine { SHADOW_SIDE } else { 1 };
        let shadow_usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Self {
            quality,
            targets: Targets::new(device, [1, 1], quality.samples()),
            views: std::array::from_fn(view),
            shadows: texture::view(&texture::create(device, [shadow_side; 2], DEPTH, shadow_usage, (1, 1))),
            comparison: device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..linear
            }),
            map: texture::create(device, [1, 1], TextureFormat::Rgba32Float, texture::READ, (1, 1)),
            ramp: texture::create(device, [Ramp::STEPS, 1], TextureFormat::Rgba8UnormSrgb, texture::READ, (1, 1)),
            map_place: MapPlace::default(),
            white: texture::image(&uploader, [1, 1], &[255; 4]),
            instances: uploader.empty_buffer(1024, BufferUsages::VERTEX),
            live_indices: uploader.empty_buffer(1024, BufferUsages::INDEX),
            visible: Visible::default(),
            shown: None,
            pipelines,
            uploader,
        }
    }

    /// What makes its shapes.
    pub fn uploader(&self) -> &Uploader {
        &self.uploader
    }

    /// The last picture, as sRGB bytes in `Rgba8Unorm`. It is another texture once the picture's size has changed.
    pub fn target(&self) -> &wgpu::TextureView {
        &self.targets.color
    }

    /// Replaces the distance map that [`Finish::Mapped`](super::Finish::Mapped) paints.
    pub fn set_map(&mut self, paint: Option<&MapPaint>) {
        self.shown = None;
        let Some(MapPaint { frame, corner, pixel, size, pixels }) = paint else {
            return self.map_place.size = [0; 2];
        };
        let room = [self.map.width() as usize, self.map.height() as usize];
        if size[0] > room[0] || size[1] > room[1] {
            let room = [0, 1].map(|k| room[k].max(size[k].next_multiple_of(128)));
            self.map = texture::create(&self.uploader.device, room, TextureFormat::Rgba32Float, texture::READ, (1, 1));
        }
        texture::write(&self.uploader.queue, &self.map, 0, *size, bytemuck::cast_slice(pixels));
        self.map_place =
            MapPlace { corner: frame.world(*corner), axes: frame.axes(), pixel: *pixel, size: *size, ..self.map_place };
    }

    /// Replaces the colours that the map is painted in.
    pub fn set_ramp(&mut self, ramp: &Ramp) {
        self.shown = None;
        texture::write(&self.uploader.queue, &self.ramp, 0, [Ramp::STEPS, 1], ramp.colors.as_flattened());
        self.map_place.gaps = [ramp.low, ramp.high];
    }

    /// As [`draw`](Self::draw), unless the target shows that picture already.
    pub fn update(&mut self, picture: &Picture) -> Tally {
        let stamp = Stamp::of(picture);
        let tally =
            self.shown.take().filter(|shown| shown.0 == stamp).map_or_else(|| self.draw(picture), |shown| shown.1);
        self.shown = Some((stamp, tally));
        tally
    }

    /// Culls a picture and submits its drawing into the [`target`](Self::target).
    pub fn draw(&mut self, picture: &Picture) -> Tally {
        self.shown = None;
        let Uploader { device, queue, .. } = self.uploader.clone();
        let [width, height] = picture.camera.size();
        let size = [width * picture.cameras().count(), height];
        if size != self.targets.size {
            self.targets = Targets::new(&device, size, self.quality.samples());
        }
        let (sun, backdrop) = match picture.setting {
            Setting::Outdoors { shadows, .. } => (sun_camera(shadows).filter(|_| self.quality == Quality::Fine), "sky"),
            Setting::Cockpit { .. } => (None, "horizon"),
            Setting::Studio | Setting::Map => (None, "backdrop"),
        };
        for ((buffer, _), camera) in self.views.iter().zip([Some(picture.camera), picture.right_eye, sun]) {
            if let Some(camera) = camera {
                queue.write_buffer(
                    buffer,
                    0,
                    bytemuck::bytes_of(&View::new(picture, &camera, sun.as_ref(), &self.map_place)),
                );
            }
        }
        let plan = Plan::new(picture, sun.map(|sun| sun.frustum()), &self.uploader, &mut self.visible);
        fill(&self.uploader, &mut self.instances, bytemuck::cast_slice(&plan.instances));
        fill(&self.uploader, &mut self.live_indices, bytemuck::cast_slice(&plan.live_indices));

        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        if sun.is_some() {
            let mut pass = begin(&mut encoder, &[], &self.shadows, wgpu::StoreOp::Store);
            pass.set_bind_group(0, &self.views[2].1, &[]);
            self.record(&mut pass, &plan.shadows);
        }
        let Targets { color, samples, depth, .. } = &self.targets;
        let maps = [&self.map, &self.ramp].map(texture::view);
        let [shadows, map, ramp] = [&self.shadows, &maps[0], &maps[1]].map(BindingResource::TextureView);
        let shared =
            bind(&device, &self.pipelines.layouts[1], [shadows, BindingResource::Sampler(&self.comparison), map, ramp]);
        let store = if samples.is_some() { wgpu::StoreOp::Discard } else { wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment {
            view: samples.as_ref().unwrap_or(color),
            depth_slice: None,
            resolve_target: samples.is_some().then_some(color),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
        };
        let mut pass = begin(&mut encoder, &[Some(attachment)], depth, wgpu::StoreOp::Discard);
        pass.set_bind_group(1, &shared, &[]);
        pass.set_bind_group(2, &self.white, &[]);
        for eye in 0..picture.cameras().count() {
            pass.set_viewport((eye * width) as f32, 0.0, width as f32, height as f32, 0.0, 1.0);
            pass.set_scissor_rect((eye * width) as u32, 0, width as u32, height as u32);
            pass.set_bind_group(0, &self.views[eye].1, &[]);
            self.record(&mut pass, &plan.opaque);
            pass.set_pipeline(self.pipelines.get(Way::Backdrop(backdrop)));
            pass.draw(0..3, 0..1);
            self.record(&mut pass, &plan.blended);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        plan.tally
    }

    fn record(&mut self, pass: &mut wgpu::RenderPass, calls: &[Call]) {
        let mut last: Option<&Call> = None;
        pass.set_vertex_buffer(1, self.instances.slice(..));
        for call in calls {
            if last.is_none_or(|last| last.way != call.way) {
                pass.set_pipeline(self.pipelines.get(call.way));
            }
            if last.is_none_or(|last| (last.vertices, last.indices) != (call.vertices, call.indices)) {
                pass.set_vertex_buffer(0, call.vertices.slice(..));
                pass.set_index_buffer(call.indices.unwrap_or(&self.live_indices).slice(..), wgpu::IndexFormat::Uint32);
            }
            if let Some(texture) = call.texture {
                pass.set_bind_group(2, texture, &[]);
            }
            pass.draw_indexed(call.range.clone(), 0, call.instances.clone());
            last = Some(call);
        }
    }
}

/// Writes `bytes` to the start of `buffer`, which is replaced if it is too small.
fn fill(uploader: &Uploader, buffer: &mut wgpu::Buffer, bytes: &[u8]) {
    if bytes.len() as u64 > buffer.size() {
        let size = (bytes.len() as u64).next_power_of_two().min(uploader.device.limits().max_buffer_size);
        *buffer = uploader.empty_buffer(size, buffer.usage());
    }
    uploader.queue.write_buffer(buffer, 0, bytes);
}

fn begin(
    encoder: &mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPass<'static> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    let depth_stencil_attachment =
        Some(wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None });
    let descriptor = wgpu::RenderPassDescriptor { color_attachments, depth_stencil_attachment, ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
