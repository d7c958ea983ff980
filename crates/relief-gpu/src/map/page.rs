//! Drawing all the steps of one page.

use relief::gap::GapError;
use relief::gap::protocol::{PageTotals, PageWork};
use wgpu::BufferUsages as Usage;

use super::device::Device;
use super::part::LoadedPart;
use super::slots::{BLOCK, Batch, CROSSING_BYTES, SIDE, Shortage, Slots};
use super::stages::{Resource, Stage, Stages};

/// Stands for infinity, which shaders need not know, as in `maps.wgsl`.
const ENDLESS: f32 = 1e30;
/// The bytes of `Status`, of `Draw`, and of a `Total` or a `Bin` there.
const STATUS_BYTES: usize = 12;
const DRAW_BYTES: usize = 16;
const SUM_BYTES: usize = 12;

/// A page's fixed spans on the device, and all else that drawing it needs.
pub(super) struct PageDrawing<'a> {
    device: &'a Device,
    stages: &'a Stages,
    part: &'a LoadedPart,
    work: &'a PageWork<'a>,
    /// One level of a hierarchical depth buffer (Hi-Z): the fixed part's top in each block of cells, plus the reach.
    hi_z: wgpu::Buffer,
    starts: wgpu::Buffer,
    spans: wgpu::Buffer,
}

/// What the stages write. `maps.wgsl` describes each.
struct Scratch {
    batch: wgpu::Buffer,
    chosen: wgpu::Buffer,
    draws: wgpu::Buffer,
    /// The texture as a target, then its depth and its stencil alone.
    views: [wgpu::TextureView; 3],
    tangled: wgpu::Buffer,
    cells: wgpu::Buffer,
    crossings: wgpu::Buffer,
    status: wgpu::Buffer,
    totals: wgpu::Buffer,
    bins: wgpu::Buffer,
}

impl<'a> PageDrawing<'a> {
    pub fn new(
        device: &'a Device,
        stages: &'a Stages,
        part: &'a LoadedPart,
        work: &'a PageWork,
    ) -> Result<Self, GapError> {
        let page = work.page();
        let reach = work.thresholds().reach;
        let mut starts = Vec::with_capacity(SIDE * SIDE + 1);
        let mut hi_z = vec![-ENDLESS; (SIDE / BLOCK).pow(2)];
        for (column, row) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (column, row))) {
            let spans = page.spans_in(column, row);
            starts.push(spans.start as u32);
            if let Some(top) = page.spans()[spans].first() {
                let block = &mut hi_z[row / BLOCK * (SIDE / BLOCK) + column / BLOCK];
                *block = block.max(top.high + reach);
            }
        }
        starts.push(page.spans().len() as u32);
        let spans: Vec<_> = page.spans().iter().map(|span| [span.low.max(-ENDLESS), span.high]).collect();
        let hi_z = device.upload(&hi_z)?;
        let starts = device.upload(&starts)?;
        let spans = device.upload(&spans)?;
        Ok(Self { device, stages, part, work, hi_z, starts, spans })
    }

    /// Draws every step and reads the totals back. Only a first try counts as progress.
    pub fn draw(&self, slots: &Slots, first_try: bool) -> Result<Result<PageTotals, Shortage>, GapError> {
        let mut totals = self.work.empty_totals();
        let scratch = self.scratch(slots, &totals);
        self.device.check()?;
        let mut steps = self.work.steps();
        let mut previous = None;
        loop {
            let some: Vec<_> = steps.by_ref().take(slots.count).collect();
            if some.is_empty() {
                break;
            }
            let batch = slots.batch(self.work, &some);
            self.device.queue.write_buffer(&scratch.batch, 0, bytemuck::bytes_of(&batch));
            let submission = self.device.queue.submit([self.encode(&scratch, slots, &batch)]);
            // One submission ahead keeps the device busy, and a request to stop is still heard soon.
            if let Some(previous) = previous.replace(submission) {
                self.device.wait(Some(previous))?;
            }
            self.work.advance(if first_try { some.len() } else { 0 })?;
        }

        let words = self.device.read(&[&scratch.status, &scratch.bins, &scratch.totals])?;
        let (status, sums) = words.as_chunks::<3>().0.split_first().expect("the status comes first");
        match *status {
            [_, needed, _] if needed > 0 => return Ok(Err(Shortage::Crossings(needed as usize))),
            [_, _, cut_short] if cut_short > 0 => return Ok(Err(Shortage::Time)),
            _ => {}
        }
        let (bins, spans) = sums.split_at(totals.bins.len());
        for (bin, &[key, low, high]) in totals.bins.iter_mut().zip(bins) {
            bin.gap = gap_of(key);
            bin.contact_cells = u64::from(high) << 32 | u64::from(low);
        }
        for (total, &[key, step, closeness]) in totals.spans.iter_mut().zip(spans) {
            total.gap = gap_of(key);
            total.step = step;
            total.closeness = closeness;
        }
        Ok(Ok(totals))
    }

    fn scratch(&self, slots: &Slots, totals: &PageTotals) -> Scratch {
        let [width, height] = slots.texture_size();
        let [columns, rows] = slots.window;
        let device = self.device;
        let texture = device.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: device.depth_format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let aspects = [wgpu::TextureAspect::All, wgpu::TextureAspect::DepthOnly, wgpu::TextureAspect::StencilOnly];
        let for_each_slot = |bytes: usize, usage| device.buffer(slots.count * bytes, Usage::STORAGE | usage);
        let result = |bytes| device.buffer(bytes, Usage::STORAGE | Usage::COPY_SRC);
        Scratch {
            batch: device.buffer(size_of::<Batch>(), Usage::UNIFORM),
            chosen: for_each_slot(4 * self.part.cluster_count, Usage::VERTEX),
            draws: for_each_slot(DRAW_BYTES, Usage::INDIRECT),
            views: aspects
                .map(|aspect| texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() })),
            tangled: for_each_slot(4 * columns.div_ceil(BLOCK) * rows.div_ceil(BLOCK), Usage::empty()),
            cells: for_each_slot(4 * columns * rows, Usage::empty()),
            crossings: device.buffer(CROSSING_BYTES * slots.crossings, Usage::STORAGE),
            status: result(STATUS_BYTES),
            totals: result(SUM_BYTES * totals.spans.len()),
            bins: result(SUM_BYTES * totals.bins.len()),
        }
    }

    fn bind<P>(&self, stage: &Stage<P>, scratch: &Scratch) -> wgpu::BindGroup {
        stage.bind(self.device, |resource| {
            let buffer = match resource {
                Resource::Depth => return wgpu::BindingResource::TextureView(&scratch.views[1]),
                Resource::Stencil => return wgpu::BindingResource::TextureView(&scratch.views[2]),
                Resource::Batch => &scratch.batch,
                Resource::Vertices => &self.part.vertices,
                Resource::Faces => &self.part.faces,
                Resource::Boxes => &self.part.boxes,
                Resource::HiZ => &self.hi_z,
                Resource::Starts => &self.starts,
                Resource::Spans => &self.spans,
                Resource::Chosen => &scratch.chosen,
                Resource::Draws => &scratch.draws,
                Resource::Tangled => &scratch.tangled,
                Resource::Cells => &scratch.cells,
                Resource::Crossings => &scratch.crossings,
                Resource::Status => &scratch.status,
                Resource::Totals => &scratch.totals,
                Resource::Bins => &scratch.bins,
            };
            buffer.as_entire_binding()
        })
    }

    /// The five stages for a batch.
    fn encode(&self, scratch: &Scratch, slots: &Slots, batch: &Batch) -> wgpu::CommandBuffer {
        let compute =
            |encoder: &mut wgpu::CommandEncoder, stage: &Stage<wgpu::ComputePipeline>, [x, y, z]: [u32; 3]| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&stage.pipeline);
                pass.set_bind_group(0, &self.bind(stage, scratch), &[]);
                pass.dispatch_workgroups(x, y, z);
            };
        let draw = |encoder: &mut wgpu::CommandEncoder, stage: &Stage<wgpu::RenderPipeline>, writes: bool| {
            let store = wgpu::StoreOp::Store;
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &scratch.views[0],
                    depth_ops: writes.then_some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                    stencil_ops: writes.then_some(wgpu::Operations { load: wgpu::LoadOp::Clear(0), store }),
                }),
                ..Default::default()
            });
            pass.set_pipeline(&stage.pipeline);
            pass.set_bind_group(0, &self.bind(stage, scratch), &[]);
            pass.set_stencil_reference(1);
            let [width, height] = slots.slot_size();
            for (slot, pose) in batch.poses[..batch.count as usize].iter().enumerate() {
                pass.set_scissor_rect(pose.pixel[0], pose.pixel[1], width, height);
                pass.set_vertex_buffer(0, scratch.chosen.slice((4 * slot * self.part.cluster_count) as u64..));
                pass.draw_indirect(&scratch.draws, (slot * DRAW_BYTES) as u64);
            }
        };
        let each_cluster = [self.part.cluster_count.div_ceil(64) as u32, batch.count, 1];
        let [columns, rows] = slots.window.map(|side| side.div_ceil(8) as u32);

        let mut encoder = self.device.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&scratch.status, 0, Some(4));
        encoder.clear_buffer(&scratch.tangled, 0, None);
        encoder.clear_buffer(&scratch.draws, 0, None);
        compute(&mut encoder, &self.stages.choose_near, each_cluster);
        draw(&mut encoder, &self.stages.draw_lowest, true);
        compute(&mut encoder, &self.stages.classify, [columns, rows, batch.count]);
        encoder.clear_buffer(&scratch.draws, 0, None);
        compute(&mut encoder, &self.stages.choose_tangled, each_cluster);
        draw(&mut encoder, &self.stages.list_crossings, false);
        compute(&mut encoder, &self.stages.gather, [batch.cells[0].div_ceil(8), batch.cells[1].div_ceil(8), 1]);
        encoder.finish()
    }
}

/// Undoes `key_of` in `maps.wgsl`.
fn gap_of(key: u32) -> f32 {
    match key {
        0 => f32::INFINITY,
        1..0x8000_0000 => f32::from_bits(key ^ 0x7fff_ffff),
        _ => f32::from_bits(key),
    }
}
