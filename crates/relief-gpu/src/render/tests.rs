//! The renderer against the processor's rasteriser, on whatever adapter there is.

use relief::cull::{Model, Visible};
use relief::geom::{Camera, Mesh, Triangle, Vec3, shapes};
use relief::raster::Frame;

use super::{Finish, GpuRenderer, Item, LiveShape, Picture, Quality, Setting};

const SIDE: usize = 64;
const FAR_AWAY: Vec3 = Vec3::new(636_000.0, 4_852_000.0, 100.0);

fn renderer(quality: Quality) -> GpuRenderer {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    let adapter = adapter.expect("these tests need an adapter; scripts/test installs a software one");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    GpuRenderer::new(&device, &queue, quality)
}

fn pixels(renderer: &GpuRenderer) -> Vec<[u8; 4]> {
    let uploader = renderer.uploader();
    let texture = renderer.target().texture();
    let buffer = uploader.empty_buffer((4 * texture.width() * texture.height()).into(), wgpu::BufferUsages::MAP_READ);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
    let mut encoder = uploader.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    uploader.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    uploader.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
}

fn hills() -> Mesh {
    let point = |x: u32, y: u32| FAR_AWAY + Vec3::new(x.into(), y.into(), 3.0 * (f64::from(x + 2 * y) / 9.0).sin());
    shapes::sheet(80, 80, point).unwrap()
}

fn camera() -> Camera {
    Camera::looking(FAR_AWAY + Vec3::new(60.0, 30.0, 12.0), FAR_AWAY + Vec3::new(78.0, 50.0, 0.0), 50.0, [SIDE; 2])
        .unwrap()
}

/// How many pixels are green where the processor draws nothing, or the other way round.
fn misses(pixels: &[[u8; 4]], model: &Model, camera: &Camera) -> usize {
    let mut visible = Visible::default();
    let mut frame = Frame::new(camera);
    visible.everything(model.tree());
    model.draw(&visible, &mut frame);
    let covered: Vec<_> = (0..SIDE * SIDE).map(|nth| frame.at(nth % SIDE, nth / SIDE).is_some()).collect();
    assert!((SIDE * SIDE / 8..SIDE * SIDE * 7 / 8).contains(&covered.iter().filter(|&&is| is).count()));
    pixels
        .iter()
        .zip(covered)
        .filter(|&(pixel, is_covered)| (pixel[1] / 2 > pixel[0].max(pixel[2])) != is_covered)
        .count()
}

#[test]
fn each_eye_covers_what_the_processor_covers_though_most_is_culled() {
    let mut renderer = renderer(Quality::Plain);
    let mesh = hills();
    let shape = renderer.uploader().shape(&(&mesh).into()).unwrap();
    let right = camera().with_pose(camera().pose() * relief::geom::Pose::shift(Vec3::Y * -6.0));
    let mut picture = Picture::new(camera(), Setting::Map);
    picture.right_eye = Some(right);
    picture.items.push(Item::new(&shape).with_color([0, 255, 0]));
    let tally = renderer.draw(&picture);
    assert!(tally.drawn + tally.culled == mesh.faces().len() && tally.culled > tally.drawn, "{tally:?}");
    let model = Model::from_mesh(&mesh, |_, _| [0; 3]);
    let both = pixels(&renderer);
    for (eye, camera) in [camera(), right].iter().enumerate() {
        let half: Vec<_> = both.chunks(SIDE).skip(eye).step_by(2).flatten().copied().collect();
        assert!(misses(&half, &model, camera) <= 4);
    }
}

#[test]
fn a_live_shape_uploads_what_changed_and_keeps_the_rest_as_it_grows() {
    let mut renderer = renderer(Quality::Plain);
    let mesh = hills();
    let mut live = LiveShape::new(renderer.uploader());
    let triangles: Vec<_> = (0..).zip(mesh.triangles()).collect();
    for batch in triangles.chunks(900) {
        for (id, triangle) in batch {
            live.set(*id, &Triangle(triangle.0.map(|corner| corner + Vec3::Z * 9.0)), [255, 0, 0], false);
            live.set(*id, triangle, [0, 255, 0], false);
        }
        assert_eq!(live.upload(), Ok(batch.len()));
    }
    let mut check = |live: &LiveShape| {
        let mut picture =
            Picture::new(camera(), Setting::Cockpit { warn_above: [f64::INFINITY; 2], open_sky: u128::MAX });
        picture.live = Some(live);
        renderer.update(&picture);
        assert!(misses(&pixels(&renderer), live.model(), &camera()) <= 4);
    };
    check(&live);
    (0..12_000).step_by(3).for_each(|id| live.remove(id));
    assert_eq!(live.upload(), Ok(0));
    check(&live);
}

#[test]
fn a_ball_casts_a_shadow_unless_it_glows() {
    let mut renderer = renderer(Quality::Fine);
    let ground = shapes::sheet(2, 2, |x, y| Vec3::new(x.into(), y.into(), 0.0) * 20.0 - Vec3::new(10.0, 10.0, 0.0));
    let meshes = [ground.unwrap(), shapes::sphere(Vec3::Z * 4.0, 1.0, 8).unwrap()];
    let [ground, ball] = meshes.map(|mesh| renderer.uploader().shape(&(&mesh).into()).unwrap());
    let camera = Camera::looking(Vec3::Z * 20.0, Vec3::ZERO, 40.0, [SIDE; 2]).unwrap();
    let shaded = camera.project(Vec3::new(0.42, 0.6, 0.0) * (4.0 / 0.681)).unwrap();
    let [solid, glowing] = [Finish::Solid, Finish::Glowing].map(|finish| {
        let shadows = relief::geom::Sphere::new(Vec3::ZERO, 10.0);
        let mut picture = Picture::new(camera, Setting::Outdoors { haze: 1e4, shadows });
        picture.items = vec![Item::new(&ground), Item::new(&ball).with_finish(finish)];
        renderer.update(&picture);
        pixels(&renderer)[shaded.y as usize * SIDE + shaded.x as usize][0]
    });
    assert!(solid < 180 && glowing > 240, "{solid} and {glowing}");
}
