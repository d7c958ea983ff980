//! Shadow mapping: the sun's shadows, from a depth map drawn as the sun sees the model.

use rayon::prelude::*;
use relief::cull::{Budget, Model, Visible};
use relief::geom::{Camera, CameraError, Sphere, Vec3, Window};
use relief::raster::Frame;

use super::shade::shade;
use super::style::{SUN, Style};
use crate::Canvas;

/// The cells along each side of the depth map.
const CELLS: usize = 3072;
/// The shares of red, green and blue that are lost in shadow, where only the sky gives light.
const SUNLIGHT: [f64; 3] = [0.3, 0.27, 0.2];

/// As [`picture`](super::picture), with the shadows that fall `within` a sphere. The smaller that is, the sharper they are.
pub fn sunlit(model: &Model, camera: &Camera, style: &Style, within: Sphere) -> Result<Canvas, CameraError> {
    let seen_by = |camera: &Camera| {
        let mut visible = Visible::default();
        let mut frame = Frame::new(camera);
        visible.cull_within(model.tree(), camera, &Budget::default().with_min_pixels(0.0));
        model.draw(&visible, &mut frame);
        frame
    };
    let Sphere { center, radius } = within;
    let [width, height] = camera.size();
    let window = Window { left: -radius, right: radius, bottom: -radius, top: radius };
    let sun = Camera::parallel(Camera::aim(center + SUN * (2.0 * radius), center)?, window, [CELLS; 2])?;
    let map = seen_by(&sun);
    let frame = seen_by(&camera.with_size([2 * width, 2 * height])?);
    let eye = camera.pose().translation;
    let lift = 3.0 * radius / CELLS as f64;
    let darkness = |x: usize, y: usize| {
        let (id, depth) = frame.at(x, y)?;
        let point = frame.camera().unproject(x as f64 + 0.5, y as f64 + 0.5, depth.into());
        let normal = model.triangle(id)?.area_normal().normalized()?;
        let normal = normal * normal.dot(eye - point).signum();
        // Lifted off its face by more than a cell, so that the face does not shade itself.
        let Vec3 { x, y, z } = sun.project(point + normal * lift)? - Vec3::new(0.5, 0.5, 0.0);
        let around = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            let column = (x as usize).saturating_add(right);
            let row = (y as usize).saturating_add(down);
            let weight = (1.0 - (x - column as f64).abs()).max(0.0) * (1.0 - (y - row as f64).abs()).max(0.0);
            if map.at(column, row).is_some_and(|(_, nearest)| f64::from(nearest) < z) { weight } else { 0.0 }
        });
        // Where the light grazes, a cell's edge would be drawn out into a long tooth.
        Some(around.iter().sum::<f64>().max((1.5 - 4.0 * normal.dot(SUN)).min(1.0)))
    };
    let mut canvas = shade(model, &frame, style);
    canvas.bytes_mut().par_chunks_mut(8 * width).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(4).enumerate() {
            let darkness = darkness(x, y).unwrap_or(0.0);
            for (value, lost) in pixel.iter_mut().zip(SUNLIGHT) {
                *value = (f64::from(*value) * (1.0 - lost * darkness) + 0.5) as u8;
            }
        }
    });
    Ok(canvas.halved())
}

#[cfg(test)]
mod tests {
    use relief::geom::{Aabb, shapes};

    use super::*;
    use crate::view::{Stage, picture};

    #[test]
    fn a_ball_darkens_the_floor_away_from_the_sun_and_nowhere_else() {
        let mut stage = Stage::default();
        let style = Style::default();
        let floor = shapes::cuboid(Aabb::new(Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, 9.0, 0.0)));
        for mesh in [floor, shapes::sphere(SUN * 5.0, 1.0, 8)] {
            stage.add(&mesh.unwrap(), |_, _| [200; 3]);
        }
        let model = stage.model();
        let camera = Camera::looking(Vec3::Z * 20.0, Vec3::ZERO, 40.0, [40, 40]).unwrap();
        let shaded = sunlit(&model, &camera, &style, Sphere::new(Vec3::ZERO, 9.0)).unwrap();
        let plain = picture(&model, &camera, &style);
        assert!(shaded.pixel(20, 20).0[0] < plain.pixel(20, 20).0[0] - 40);
        assert!((0..40).all(|x| shaded.pixel(x, 30) == plain.pixel(x, 30)));
    }
}
