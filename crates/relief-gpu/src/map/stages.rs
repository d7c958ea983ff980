//! The pipelines of `maps.wgsl`, and which of its resources each uses.

use super::device::Device;

/// The resources of `maps.wgsl`, in the order of their binding numbers.
#[derive(Clone, Copy, Debug)]
pub(super) enum Resource {
    Batch,
    Vertices,
    Faces,
    Boxes,
    HiZ,
    Starts,
    Spans,
    Chosen,
    Draws,
    Depth,
    Stencil,
    Tangled,
    Cells,
    Crossings,
    Status,
    Totals,
    Bins,
}

pub(super) struct Stage<P> {
    pub pipeline: P,
    layout: wgpu::BindGroupLayout,
    uses: &'static [Resource],
}

impl<P> Stage<P> {
    pub fn bind<'a>(&self, device: &Device, find: impl Fn(Resource) -> wgpu::BindingResource<'a>) -> wgpu::BindGroup {
        let entry = |&used: &Resource| wgpu::BindGroupEntry { binding: used as u32, resource: find(used) };
        let entries: Vec<_> = self.uses.iter().map(entry).collect();
        device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

pub(super) struct Stages {
    pub choose_near: Stage<wgpu::ComputePipeline>,
    pub draw_lowest: Stage<wgpu::RenderPipeline>,
    pub classify: Stage<wgpu::ComputePipeline>,
    pub choose_tangled: Stage<wgpu::ComputePipeline>,
    pub list_crossings: Stage<wgpu::RenderPipeline>,
    pub gather: Stage<wgpu::ComputePipeline>,
}

impl Stages {
    pub fn new(device: &Device) -> Self {
        use Resource::*;
        let module = &device.device.create_shader_module(wgpu::include_wgsl!("maps.wgsl"));
        let compute = |name, uses| {
            let pipeline = device.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            });
            Stage { layout: pipeline.get_bind_group_layout(0), pipeline, uses }
        };
        let render = |fragment: Option<&str>, depth_stencil, uses| {
            let clusters = wgpu::VertexBufferLayout {
                array_stride: 4,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Uint32],
            };
            let pipeline = device.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: fragment,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("place_corner"),
                    compilation_options: Default::default(),
                    buffers: &[Some(clusters)],
                },
                primitive: Default::default(),
                depth_stencil: Some(depth_stencil),
                multisample: Default::default(),
                fragment: fragment.map(|name| wgpu::FragmentState {
                    module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    targets: &[],
                }),
                multiview_mask: None,
                cache: None,
            });
            Stage { layout: pipeline.get_bind_group_layout(0), pipeline, uses }
        };
        let every_face = wgpu::DepthStencilState {
            format: device.depth_format,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        };
        // Front faces look up.
        let mark = |pass_op| wgpu::StencilFaceState { pass_op, ..wgpu::StencilFaceState::IGNORE };
        let front = mark(wgpu::StencilOperation::Zero);
        let back = mark(wgpu::StencilOperation::Replace);
        let lowest_face = wgpu::DepthStencilState {
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: wgpu::StencilState { front, back, read_mask: 0xff, write_mask: 0xff },
            ..every_face.clone()
        };
        Self {
            choose_near: compute("choose_near", &[Batch, Boxes, HiZ, Chosen, Draws]),
            draw_lowest: render(None, lowest_face, &[Batch, Vertices, Faces]),
            classify: compute("classify", &[Batch, Starts, Spans, Depth, Stencil, Tangled, Cells]),
            choose_tangled: compute("choose_tangled", &[Batch, Boxes, Tangled, Chosen, Draws]),
            list_crossings: render(
                Some("list_crossing"),
                every_face,
                &[Batch, Vertices, Faces, Cells, Crossings, Status],
            ),
            gather: compute("gather", &[Batch, Starts, Spans, Depth, Cells, Crossings, Status, Totals, Bins]),
        }
    }
}
