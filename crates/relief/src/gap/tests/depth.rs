//! Penetration depth and common volume.

use super::*;

/// A hundredth of the cell of [`upward`].
const ERROR: f64 = 1e-3;

/// The depth of the deepest of a lattice of points on each face of either mesh.
fn sampled_depth(first: &Mesh, second: &Mesh, side: u32) -> f64 {
    let mut deepest: f64 = 0.0;
    for (mesh, other) in [(first, second), (second, first)] {
        let bounds = other.bounds();
        for face in mesh.triangles() {
            let shares = (0..side * side).map(|k| [k % side, k / side].map(|k| f64::from(k) / f64::from(side - 1)));
            for point in shares.map(|shares| face.point_at(shares)).filter(|&point| bounds.contains(point)) {
                let distance = distance_to(other, point);
                deepest = if distance > deepest && is_inside(other, point) { distance } else { deepest };
            }
        }
    }
    deepest
}

/// The deepest point lies on one mesh, and as deep in the other as is said.
#[track_caller]
fn assert_real(found: &Gap, fixed: &Mesh, moving: &Mesh) {
    let [on, other] = if distance_to(fixed, found.closest_at) < 1e-9 { [fixed, moving] } else { [moving, fixed] };
    assert!(distance_to(on, found.closest_at) < 1e-9 && is_inside(other, found.closest_at));
    assert_near(distance_to(other, found.closest_at), -found.closest, 1e-9);
}

#[test]
fn closest_is_that_of_all_pairs_or_a_real_point_than_which_none_is_deeper() {
    let mut met = [0, 0];
    for seed in 0..24 {
        let mut random = Random::new(seed);
        let center = random.direction() * random.between(2.0, 6.5);
        let fixed = lump(&mut random, Vec3::ZERO, 3.0, 5);
        let moving = lump(&mut random, center, 2.0, 4);
        let found = gap(&fixed, &moving, &upward());
        let apart = distance_between(&fixed, &moving);
        assert_eq!(found.intersecting, apart < 1e-9, "seed {seed}");
        if found.intersecting {
            assert_real(&found, &fixed, &moving);
            assert!(-found.closest > sampled_depth(&fixed, &moving, 8) - ERROR, "seed {seed}");
        } else {
            assert_near(found.closest, apart, 1e-4);
            assert_eq!(found.volume, Some(0.0));
        }
        met[usize::from(found.intersecting)] += 1;
    }
    assert!(met[0] > 4 && met[1] > 4);
}

#[test]
fn no_moment_of_a_motion_is_deeper_than_the_one_found() {
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let fixed = lump(&mut random, Vec3::ZERO, 3.0, 3);
        let moving = lump(&mut random, Vec3::Z * 3.0, 2.0, 3);
        let poses = [(); 3].map(|()| Pose::new(Rotation::about(random.direction(), 50.0), random.point(-0.7, 0.7)));
        let carry = [Carry::Moving, Carry::Fixed][seed as usize % 2];
        let between = [Between::Screw, Between::Straight][seed as usize / 2 % 2];
        let options = GapOptions { carry, between, ..upward().with_motion(through(poses)) };
        let study = study(&fixed, &moving, &options);
        let found = study.run().unwrap().1;
        assert_real(&found, &fixed, &moving.posed(study.pose_at(found.worst_t)));
        for time in (0..=20).map(|step| f64::from(step) / 10.0) {
            assert!(
                -found.closest > sampled_depth(&fixed, &moving.posed(study.pose_at(time)), 5) - ERROR,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn poses_as_given_are_as_deep_and_as_near_as_each_by_itself() {
    let mut random = Random::new(7);
    let plate = block([-9.0, -9.0, -4.0], [9.0, 9.0, 0.0]);
    let pin = lump(&mut random, Vec3::Z * 1.5, 2.0, 4);
    let poses = [(); 24].map(|()| Pose::new(Rotation::about(random.direction(), 20.0), random.point(-0.6, 0.6) * 2.0));
    let all = gap(&plate, &pin, &GapOptions { poses_as_given: true, ..upward().with_motion(through(poses)) });
    let each = poses.map(|pose| gap(&plate, &pin.posed(pose), &upward()).closest);
    assert_near(all.closest, each.into_iter().fold(0.0, f64::min), ERROR);
    assert_near(each[all.worst_t as usize], all.closest, ERROR);
    let posed = poses.map(|pose| pin.posed(pose));
    let points = (0..40 * 40).map(|k| Vec3::new(f64::from(k % 40) - 19.5, f64::from(k / 40) - 19.5, 0.0) / 5.0);
    let is_near = |&point: &Vec3| {
        let mut around = posed.iter().filter(|pin| pin.bounds().grown(0.1).contains(point));
        around.any(|pin| distance_to(pin, point) <= 0.1 || is_inside(pin, point))
    };
    let area = points.filter(is_near).count() as f64 / 25.0;
    assert_near(all.area.surface, area, 0.04 * area);
}

#[test]
fn depth_and_volume_need_no_vertex_inside() {
    let cases = [
        (block([-50.0, -5.0, 0.0], [50.0, 5.0, 10.0]), block([-5.0, -50.0, 7.0], [5.0, 50.0, 17.0]), 3.0, 300.0),
        (block([0.0; 3], [20.0, 10.0, 10.0]), block([16.0, 0.0, 0.0], [36.0, 10.0, 10.0]), 4.0, 400.0),
        (block([-9.0, -9.0, 0.0], [9.0, 9.0, 1.0]), block([1.0, 2.0, -5.0], [2.0, 3.0, 5.0]), 0.5, 1.0),
    ];
    for (fixed, moving, depth, volume) in cases {
        let found = gap(&fixed, &moving, &upward());
        assert_near(found.closest, -depth, ERROR);
        assert_near(found.volume.unwrap(), volume, 0.02 * volume);
    }
}

/// The surface of the union of some boxes, from the cells between all their planes, and the boxes' common volume with
/// another.
fn union_of(boxes: &[Aabb], other: Aabb) -> (Mesh, f64) {
    let planes = [0, 1, 2].map(|axis| {
        let mut planes: Vec<f64> = boxes.iter().flat_map(|bounds| [bounds.min[axis], bounds.max[axis]]).collect();
        planes.sort_by(f64::total_cmp);
        planes.dedup();
        planes
    });
    let is_solid = |point: Vec3| boxes.iter().any(|bounds| bounds.contains(point));
    let mut mesh = Mesh::default();
    let mut volume = 0.0;
    for x in planes[0].windows(2) {
        for (y, z) in planes[1].windows(2).flat_map(|y| planes[2].windows(2).map(move |z| (y, z))) {
            let cell = Aabb::new(Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1]));
            if is_solid(cell.center()) {
                let common = (cell.max.min(other.max) - cell.min.max(other.min)).max(Vec3::ZERO);
                volume += common.x * common.y * common.z;
                let cuboid = shapes::cuboid(cell).unwrap();
                let walls = cuboid.faces().iter().zip(cuboid.triangles());
                let bare = walls
                    .filter(|(_, face)| !is_solid(face.centroid() + face.area_normal().normalized().unwrap() * 1e-6));
                mesh.append(&Mesh::new(cuboid.vertices().to_vec(), bare.map(|(&face, _)| face).collect()).unwrap());
            }
        }
    }
    (mesh, volume)
}

#[test]
fn a_heap_of_solids_is_as_deep_as_their_union() {
    for seed in 0..16 {
        let mut random = Random::new(seed);
        // Every other heap lies on a lattice, so that its boxes abut and are flush.
        let mut corner = |low, high| match (random.point(low, high), seed % 2) {
            (point, 0) => point,
            (point, _) => point.to_array().map(f64::round).into(),
        };
        let boxes =
            [(); 4].map(|()| (corner(0.0, 2.0), corner(2.0, 4.0))).map(|(low, size)| Aabb::new(low, low + size));
        let low = random.point(1.0, 2.5);
        let tool = Aabb::new(low, low + random.point(1.0, 5.0));
        let (union, volume) = union_of(&boxes, tool);
        let pose = anywhere(&mut random);
        let heap = joined(boxes.map(|bounds| shapes::cuboid(bounds).unwrap())).posed(pose);
        let tool = shapes::cuboid(tool).unwrap().posed(pose);
        let found = gap(&heap, &tool, &upward());
        assert_real(&found, &union.posed(pose), &tool);
        assert!(-found.closest > sampled_depth(&union.posed(pose), &tool, 5) - ERROR, "seed {seed}");
        assert_near(found.volume.unwrap(), volume, 0.02 * volume);
    }
}

#[test]
fn a_long_scrape_does_not_hide_one_deep_place() {
    let rail = joined([block([0.0, -3.0, -3.0], [300.0, 3.0, 0.0]), block([217.3, -3.0, -1.0], [218.3, 3.0, 0.3])]);
    let shoe = cut_finer(&block([0.0, -2.0, -0.05], [4.0, 2.0, 3.0]), 0.5);
    let options = upward().with_lengths(0.25, 0.8, 0.1).with_motion(Motion::slide(Vec3::X * 290.0).unwrap());
    assert_near(gap(&rail, &shoe, &options).closest, -0.35, 2.5e-3);
}

#[test]
fn fans_that_spin_on_each_other_keep_their_gap_however_they_lie() {
    let pose = anywhere(&mut Random::new(3));
    let spin = Motion::hinge(pose.translation, pose.rotation.apply(Vec3::Z), [0.0, 120.0], 0.0).unwrap();
    let options = GapOptions::default().with_lengths(0.5, 0.8, 0.1).with_motion(spin);
    for apart in [0.1, 0.0, -0.1] {
        let found =
            gap(&disc(10.0, [0.0, 5.0], 150).posed(pose), &disc(9.0, [5.0 + apart, 9.0], 150).posed(pose), &options);
        assert_near(found.closest, apart, 1e-4);
        assert_eq!(found.intersecting, apart < 0.0);
    }
}

#[test]
fn two_copies_of_a_solid_keep_no_distance() {
    let part = lump(&mut Random::new(1), Vec3::ZERO, 3.0, 6);
    let study = study(&part, &cut_finer(&part, 1.0), &upward());
    let found = study.run().unwrap().1;
    assert!(found.intersecting && !study.keeps(&found, -100.0));
    let volume = part.triangles().map(|face| face.area_normal().dot(face.0[0]) / 3.0).sum::<f64>();
    assert_near(found.volume.unwrap(), volume, 0.02 * volume);
}

#[test]
fn a_part_sunk_in_a_terrain_is_as_deep_as_its_deepest_point() {
    for seed in 0..4 {
        let mut random = Random::new(seed);
        let ground = sheet(12, |x, y| 0.4 * x.sin() * (1.3 * y).cos());
        let center = Vec3::Z * random.between(0.2, 1.2);
        let part = lump(&mut random, center, 2.0, 4);
        let (mut vertices, mut faces) = ground.clone().into_parts();
        // A far apex under the rim makes a solid of it.
        vertices.push(Vec3::Z * -1e3);
        let rim =
            (0..11).flat_map(|k| [[k + 1, k], [132 + k, 133 + k], [12 * k, 12 * k + 12], [12 * k + 23, 12 * k + 11]]);
        faces.extend(rim.map(|[from, to]| [from, to, 144]));
        let solid = Mesh::new(vertices, faces).unwrap();
        let found = gap(&ground, &part, &upward());
        assert_real(&found, &solid, &part);
        assert!(-found.closest > sampled_depth(&solid, &part, 6) - ERROR);
    }
}
