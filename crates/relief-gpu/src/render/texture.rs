//! Images on the device.

use relief::random::Random;

use super::uploader::{Uploader, bind};

/// The side of [`grain`], in pixels.
pub(super) const GRAIN_SIDE: usize = 128;

pub(super) fn create(
    device: &wgpu::Device,
    [width, height]: [usize; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
    (mip_level_count, sample_count): (u32, u32),
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

pub(super) fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

pub(super) const READ: wgpu::TextureUsages = wgpu::TextureUsages::TEXTURE_BINDING.union(wgpu::TextureUsages::COPY_DST);

/// Writes whole rows of pixels into the corner of one level.
pub(super) fn write(
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    mip_level: u32,
    [width, height]: [usize; 2],
    bytes: &[u8],
) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((bytes.len() / height) as u32),
            rows_per_image: None,
        },
        wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
    );
}

/// An sRGB image with all its smaller levels. One too large for the device loses its finest.
pub(super) fn image(uploader: &Uploader, mut size: [usize; 2], rgba: &[u8]) -> wgpu::BindGroup {
    let Uploader { device, queue, .. } = uploader;
    let mut pixels = std::borrow::Cow::Borrowed(rgba);
    while size[0].max(size[1]) > device.limits().max_texture_dimension_2d as usize {
        pixels = halve(&mut size, &pixels).into();
    }
    let levels = size[0].max(size[1]).ilog2() + 1;
    let texture = create(device, size, wgpu::TextureFormat::Rgba8UnormSrgb, READ, (levels, 1));
    for level in 0..levels {
        write(queue, &texture, level, size, &pixels);
        pixels = halve(&mut size, &pixels).into();
    }
    let resources =
        [wgpu::BindingResource::TextureView(&view(&texture)), wgpu::BindingResource::Sampler(&uploader.sampler)];
    bind(device, &uploader.layout, resources)
}

fn halve(size: &mut [usize; 2], rgba: &[u8]) -> Vec<u8> {
    let [width, height] = *size;
    *size = size.map(|side| (side / 2).max(1));
    let at = |x: usize, y: usize, k: usize| u16::from(rgba[4 * (y.min(height - 1) * width + x.min(width - 1)) + k]);
    let mean = |x, y, k| ((at(x, y, k) + at(x + 1, y, k) + at(x, y + 1, k) + at(x + 1, y + 1, k) + 2) / 4) as u8;
    let pixel = |index: usize| [0, 1, 2, 3].map(|k| mean(2 * (index % size[0]), 2 * (index / size[0]), k));
    (0..size[0] * size[1]).flat_map(pixel).collect()
}

/// A pale mottle that tiles. On bare ground it shows distance and speed, which one flat colour cannot.
pub(super) fn grain() -> Vec<u8> {
    let mut random = Random::new(7);
    let mut light = vec![236.0; GRAIN_SIDE * GRAIN_SIDE];
    for (side, strength) in [(4, 7.0), (16, 7.0), (32, 6.0), (GRAIN_SIDE, 8.0)] {
        let knots: Vec<_> = (0..side * side).map(|_| random.between(-strength, strength)).collect();
        let knot = |x: usize, y: usize| knots[y % side * side + x % side];
        let step = GRAIN_SIDE / side;
        for (index, light) in light.iter_mut().enumerate() {
            let [(x, u), (y, v)] =
                [index % GRAIN_SIDE, index / GRAIN_SIDE].map(|at| (at / step, (at % step) as f64 / step as f64));
            let row = |y| knot(x, y) * (1.0 - u) + knot(x + 1, y) * u;
            *light += row(y) * (1.0 - v) + row(y + 1) * v;
        }
    }
    light.into_iter().flat_map(|light| [light as u8, light as u8, light as u8, 255]).collect()
}
