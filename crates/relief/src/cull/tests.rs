use super::*;
use crate::geom::camera::tests::{any_camera, sees};
use crate::geom::{Camera, Mesh, Pose, Rotation, Sphere, Vec3, shapes};
use crate::index::{Bvh, SphereTree};
use crate::random::Random;
use crate::raster::Frame;
use crate::terrain::{Changes, Terrain};

const SURVEY: Vec3 = Vec3::new(5e5, 6e6, 0.0);

fn any_sphere(random: &mut Random, middle: Vec3) -> Sphere {
    Sphere::new(middle + random.point(-100.0, 100.0), random.between(0.0, 3.0))
}

fn sorted(visible: &Visible) -> Vec<u32> {
    let mut ids = visible.ids().to_vec();
    ids.sort_unstable();
    ids
}

fn hills(side: u32, pitch: f64) -> Mesh {
    let point = |x: f64, y: f64| SURVEY + Vec3::new(x, y, 9.0 * (x / 13.0).sin() * (y / 17.0).cos());
    let place = |index: u32| (f64::from(index) - f64::from(side - 1) / 2.0) * pitch;
    shapes::sheet(side, side, |x, y| point(place(x), place(y))).unwrap()
}

fn drawn(model: &Model, visible: &Visible, camera: &Camera) -> Vec<Option<(u32, f32)>> {
    let mut frame = Frame::new(camera);
    let [width, height] = camera.size();
    model.draw(visible, &mut frame);
    (0..width * height).map(|pixel| frame.at(pixel % width, pixel / width)).collect()
}

#[test]
fn a_cull_finds_what_testing_every_sphere_finds() {
    let mut random = Random::new(1);
    let mut visible = Visible::default();
    let spheres: Vec<_> = (0..6000).map(|_| any_sphere(&mut random, SURVEY)).collect();
    let mut grown = SphereTree::with_leaf_size(7);
    (0..).zip(&spheres).for_each(|(id, &sphere)| grown.insert(id, sphere));
    for tree in [SphereTree::build(&spheres, 16), grown] {
        for _ in 0..60 {
            let frustum = any_camera(&mut random, SURVEY).frustum();
            visible.cull(&tree, &frustum);
            let found = sorted(&visible);
            assert!(found.is_sorted_by(|a, b| a < b));
            for (id, &sphere) in (0..).zip(&spheres) {
                let is_found = found.binary_search(&id).is_ok();
                assert!(is_found || !frustum.may_see(sphere));
                assert!(!is_found || frustum.may_see(Sphere { radius: sphere.radius + 1e-3, ..sphere }));
            }
        }
        visible.everything(&tree);
        assert_eq!((visible.len(), visible.tested()), (6000, 16));
    }
}

#[test]
fn uneven_scale_drops_nothing_visible() {
    let mut random = Random::new(2);
    let mut visible = Visible::default();
    let mut seen = 0;
    let spheres: Vec<_> = (0..2000).map(|_| any_sphere(&mut random, Vec3::ZERO)).collect();
    let tree = SphereTree::build(&spheres, 8);
    let placement = [[9.0, 0.0, 1.0, 5.0], [0.0, -0.1, 0.0, 0.0], [0.0, 0.5, 0.3, -7.0], [0.0, 0.0, 0.0, 1.0]];
    let place =
        |p: Vec3| Vec3::from([0, 1, 2].map(|k| placement[k]).map(|[a, b, c, d]| a * p.x + b * p.y + c * p.z + d));
    for _ in 0..60 {
        let camera = any_camera(&mut random, Vec3::ZERO);
        visible.cull(&tree, &camera.frustum().in_model(&crate::geom::Matrix::from_rows(placement)));
        assert!(visible.len() < 1500);
        for (id, sphere) in (0..).zip(&spheres) {
            if (0..4).any(|_| sees(&camera, place(sphere.center + random.direction() * sphere.radius))) {
                assert!(visible.ids().contains(&id));
                seen += 1;
            }
        }
    }
    assert!(seen > 500);
}

#[test]
fn a_sliced_cull_misses_nothing_while_the_tree_changes_and_the_camera_swerves() {
    let mut random = Random::new(3);
    let mut sliced = Visible::default();
    let mut direct = Visible::default();
    for round in 0..8 {
        let mut tree = SphereTree::with_leaf_size(2 + 2 * round);
        let mut cull = SlicedCull::new(7, 8.0);
        let mut camera = any_camera(&mut random, SURVEY);
        let mut whole = 0;
        for tick in 0..300 {
            for _ in 0..60 {
                let id = random.below(4000) as u32;
                if tick < 130 { tree.insert(id, any_sphere(&mut random, SURVEY)) } else { _ = tree.remove(id) }
            }
            let turn = Rotation::about(random.direction(), if tick % 50 == 49 { 70.0 } else { 0.1 });
            camera = camera.with_pose(camera.pose() * Pose::new(turn, Vec3::Y * 0.1));
            whole += usize::from(cull.tick(&tree, &camera).whole);
            cull.collect(&tree, &camera, &Budget::default(), &mut sliced);
            direct.cull(&tree, &camera.frustum());
            assert_eq!(sorted(&sliced), sorted(&direct), "round {round}, tick {tick}");
        }
        assert!(camera.is_parallel() || (6..20).contains(&whole), "{whole}");
    }
}

#[test]
fn slices_are_even() {
    let model = Model::from_mesh(&hills(300, 1.0), |_, _| [0; 3]);
    let camera = Camera::looking(SURVEY + Vec3::Z * 20.0, SURVEY + Vec3::X * 50.0, 60.0, [64, 36]).unwrap();
    let mut cull = SlicedCull::new(15, 10.0);
    let whole = cull.tick(model.tree(), &camera).nodes;
    let slices: Vec<_> = (0..15).map(|_| cull.tick(model.tree(), &camera).nodes).collect();
    assert!(whole > 200 && slices.iter().all(|&nodes| nodes <= whole.div_ceil(15)));
    assert!(slices.iter().sum::<usize>() >= whole);
}

#[test]
fn a_triangle_budget_is_filled_evenly_and_steadily() {
    let model = Model::from_mesh(&hills(200, 1.0), |_, _| [0; 3]);
    let budget = Budget::default().with_max_items(4000);
    let [first, second] = [0.0, 1.0].map(|x| {
        let mut visible = Visible::default();
        let at = SURVEY + Vec3::X * x;
        visible.cull_within(model.tree(), &Camera::looking(at + Vec3::Z * 80.0, at, 90.0, [64, 64]).unwrap(), &budget);
        sorted(&visible)
    });
    assert_eq!((first.len(), second.len()), (4000, 4000));
    assert!(first.iter().filter(|id| second.binary_search(id).is_ok()).count() > 3900);
    let mut squares = [0; 36];
    for place in first.iter().map(|&id| (model.triangle(id).unwrap().centroid() - SURVEY) / 20.0) {
        if place.x.abs() < 3.0 && place.y.abs() < 3.0 {
            squares[(place.x + 3.0) as usize * 6 + (place.y + 3.0) as usize] += 1;
        }
    }
    assert!(squares.iter().all(|count| (48..76).contains(count)), "{squares:?}");
}

#[test]
fn thinning_small_leaves_opens_no_hole() {
    let model = Model::from_mesh(&hills(300, 1.0), |_, _| [0; 3]);
    let mut visible = Visible::default();
    let camera = Camera::looking(SURVEY + Vec3::new(-160.0, 0.0, 90.0), SURVEY, 100.0, [64, 36]).unwrap();
    visible.cull(model.tree(), &camera.frustum());
    let all = visible.len();
    let exact = drawn(&model, &visible, &camera);
    visible.cull_within(model.tree(), &camera, &Budget::default().with_min_pixels(1.0));
    assert!(visible.len() < all / 3);
    assert!(
        drawn(&model, &visible, &camera).iter().zip(exact).all(|(thinned, exact)| thinned.is_some() || exact.is_none())
    );
}

#[test]
fn pictures_match_ray_casting_with_or_without_culling() {
    let mut random = Random::new(4);
    let mut visible = Visible::default();
    for mesh in [hills(60, 3.0), hills(5, 60.0), hills(2, 2e4)] {
        let model = Model::from_mesh(&mesh, |_, _| [0; 3]);
        let rays = Bvh::new(mesh);
        let mut covered = 0;
        let mut wrong = 0;
        for _ in 0..40 {
            let camera = any_camera(&mut random, SURVEY);
            visible.cull(model.tree(), &camera.frustum());
            let picture = drawn(&model, &visible, &camera);
            visible.everything(model.tree());
            assert_eq!(picture, drawn(&model, &visible, &camera));
            for (pixel, seen) in picture.into_iter().enumerate() {
                let at = |depth| camera.unproject((pixel % 61) as f64 + 0.5, (pixel / 61) as f64 + 0.5, depth);
                let start = at(camera.near());
                let near = camera.near();
                let hit = rays.first_hit(start, at(near + 1.0) - start, camera.far() - near).map(|(_, t)| t + near);
                covered += usize::from(hit.is_some());
                wrong += usize::from(match (seen, hit) {
                    (Some((_, depth)), Some(hit)) => (f64::from(depth) - hit).abs() > 5e-3 * hit,
                    _ => seen.is_some() != hit.is_some(),
                });
            }
        }
        assert!(covered > 20_000 && wrong < covered / 400, "{wrong} of {covered}");
    }
}

#[test]
fn clipping_opens_no_crack_inside_a_closed_mesh() {
    let mut random = Random::new(5);
    let mut visible = Visible::default();
    let model = Model::from_mesh(&shapes::sphere(SURVEY, 10.0, 5).unwrap(), |_, _| [0; 3]);
    visible.everything(model.tree());
    for _ in 0..100 {
        let eye = SURVEY + random.direction() * 8.5;
        let camera = Camera::looking(eye, eye + random.direction(), random.between(1.0, 160.0), [160, 120]).unwrap();
        assert!(drawn(&model, &visible, &camera).iter().all(Option::is_some));
    }
}

#[test]
fn a_model_follows_a_terrain() {
    let mut terrain = Terrain::new();
    let mut model = Model::new();
    let mut changes = Changes::default();
    for &point in hills(40, 1.0).vertices() {
        terrain.insert_tracked(point, &mut changes).unwrap();
        model.follow(&terrain, &changes, |_| Some([1, 2, 3]));
    }
    model.tree().validate().unwrap();
    assert_eq!(model.len(), terrain.triangle_count());
    for (id, triangle) in terrain.triangles() {
        assert!(model.triangle(id.slot() as u32).unwrap().centroid().distance(triangle.centroid()) < 1e-5);
    }
}
