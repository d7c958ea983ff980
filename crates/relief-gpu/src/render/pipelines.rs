//! The layouts of the shader's resources, and a pipeline for each way of drawing, made when it is first needed.

use std::collections::HashMap;

use super::geometry::Vertex;
use super::uniforms::Instance;

/// Shaders encode sRGB themselves, because a user interface wants to read the bytes as they are.
pub(super) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Reversed: near is 1 and far is 0, which spends a float's precision evenly over any range.
pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A way of drawing, by the name of its fragment shader where it has a choice of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Way {
    Opaque(&'static str),
    Blended(&'static str),
    Backdrop(&'static str),
    /// Depths without colours, so that of a ghost only the nearest layer shows.
    Depths,
    Wires,
    Shadow,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    shader: wgpu::ShaderModule,
    samples: u32,
    /// Of the view; of the shadows, the map and its ramp; of a texture.
    pub layouts: [wgpu::BindGroupLayout; 3],
    made: HashMap<Way, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, samples: u32) -> Self {
        use wgpu::{BindingType, SamplerBindingType, TextureSampleType};
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let [exact, filtered] = [false, true].map(|filterable| texture(TextureSampleType::Float { filterable }));
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let layouts = [
            layout(&[uniform]),
            layout(&[
                texture(TextureSampleType::Depth),
                BindingType::Sampler(SamplerBindingType::Comparison),
                exact,
                exact,
            ]),
            layout(&[filtered, BindingType::Sampler(SamplerBindingType::Filtering)]),
        ];
        let shader = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
        Self { device: device.clone(), shader, samples, layouts, made: HashMap::new() }
    }

    pub fn get(&mut self, way: Way) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&way) {
            self.made.insert(way, self.make(way));
        }
        &self.made[&way]
    }

    fn make(&self, way: Way) -> wgpu::RenderPipeline {
        use wgpu::CompareFunction::{Greater, GreaterEqual};
        let (vertex, fragment, depth_compare, writes_depth) = match way {
            Way::Opaque(fragment) => ("place", Some(fragment), Greater, true),
            Way::Blended(fragment) => ("place", Some(fragment), GreaterEqual, false),
            Way::Backdrop(fragment) => ("cover", Some(fragment), GreaterEqual, false),
            Way::Depths => ("place", Some("ghost"), Greater, true),
            Way::Wires => ("place_wire", Some("wire"), GreaterEqual, false),
            Way::Shadow => ("place", None, Greater, true),
        };
        let groups = self.layouts.each_ref().map(Some);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: if way == Way::Shadow { &groups[..1] } else { &groups },
            immediate_size: 0,
        });
        let buffers = [
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm8x4, 3 => Float32x2],
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![
                    4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4
                ],
            }),
        ];
        let targets = [Some(wgpu::ColorTargetState {
            format: COLOR,
            blend: matches!(way, Way::Blended(_) | Way::Wires).then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: if way == Way::Depths { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL },
        })];
        let topology =
            if way == Way::Wires { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: if matches!(way, Way::Backdrop(_)) { &[] } else { &buffers },
            },
            // Both sides are drawn, since files seldom agree on which is the front.
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes_depth),
                depth_compare: Some(depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: if way == Way::Shadow { 1 } else { self.samples },
                ..Default::default()
            },
            fragment: fragment.map(|fragment| wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
