//! The figures depend on the shapes alone.

use super::*;

fn scaled(mesh: &Mesh, scale: f64) -> Mesh {
    Mesh::new(mesh.vertices().iter().map(|&vertex| vertex * scale).collect(), mesh.faces().to_vec()).unwrap()
}

#[test]
fn no_figure_changes_with_origin_turn_unit_tessellation_or_order() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let plate = block([-9.0, -9.0, -4.0], [9.0, 9.0, 0.0]);
        let lie = Rotation::from_angles(random.between(25.0, 65.0), 0.0, random.between(0.0, 180.0));
        let bar = block([-30.0, -1.0, -1.0], [30.0, 1.0, 1.0]).posed(Pose::new(lie, Vec3::ZERO));
        let gap_below = [-0.4, 0.05][seed as usize % 2];
        let bar = bar.posed(Pose::shift(Vec3::Z * (gap_below - bar.bounds().min.z)));
        let options = |scale: f64| GapOptions::default().with_lengths(0.05 * scale, 0.8 * scale, 0.2 * scale);
        let plain = gap(&plate, &bar, &options(1.0));
        let far = Pose::shift(Vec3::new(400_000.0, -5_000_000.0, 300.0));
        let changes = [
            (far, 1.0, 99.0),
            (anywhere(&mut random), 1.0, 99.0),
            (Pose::IDENTITY, 1.0 / 25.4, 99.0),
            (Pose::IDENTITY, 1.0, 2.0),
        ];
        for (pose, scale, longest) in changes {
            let [plate, bar] = [&plate, &bar].map(|part| scaled(&cut_finer(part, longest).posed(pose), scale));
            let swapped = study(&bar, &plate, &options(scale));
            let study = study(&plate, &bar, &options(scale));
            let up = pose.rotation.apply(Vec3::Z);
            assert!(
                study.settings().direction.dot(up) > 0.9999 && swapped.settings().direction.dot(up) < -0.9999,
                "seed {seed}"
            );
            let [found, swapped] = [study, swapped].map(|study| study.run().unwrap().1);
            for found in [&found, &swapped] {
                assert_near(found.closest / scale, gap_below, 5e-4);
                assert_near(found.min_gap.unwrap() / scale, gap_below, 5e-4);
                assert_near(found.volume.unwrap() / scale.powi(3), plain.volume.unwrap(), 0.02 * plain.volume.unwrap());
                assert_eq!(found.contacts.len(), 1);
            }
            assert_near(found.area.surface / scale.powi(2), plain.area.surface, 0.04 * plain.area.surface);
            assert_near(found.area.near / scale.powi(2), plain.area.near, 0.05 * plain.area.near);
        }
    }
}

#[test]
fn a_door_swings_on_its_hinge_wherever_the_origin_is() {
    let mut random = Random::new(1);
    let near = 80.5 / 2f64.sqrt();
    for _ in 0..4 {
        let pose = anywhere(&mut random);
        let post = block([near, near, 2.0], [near + 4.0, near + 4.0, 8.0]).posed(pose);
        let door = block([0.0, -1.0, 0.0], [80.0, 1.0, 10.0]).posed(pose);
        let open = Pose::turn_about(pose.translation, Rotation::about(pose.rotation.apply(Vec3::Z), 90.0));
        let options = GapOptions::default().with_lengths(0.5, 1.0, 0.1).with_motion(through([Pose::IDENTITY, open]));
        assert_near(gap(&post, &door, &options).closest, 80.5 - 80f64.hypot(1.0), 1e-3);
    }
}

#[test]
fn overlapping_blocks_part_the_shortest_way_and_get_the_same_cell_however_they_lie() {
    let mut random = Random::new(2);
    for _ in 0..12 {
        let pose = anywhere(&mut random);
        let low = Vec3::new(1.7, random.between(-1.0, 1.0), random.between(-1.0, 1.0));
        let [fixed, moving] =
            [Vec3::ZERO, low].map(|low| block(low.into(), (low + Vec3::splat(2.0)).into()).posed(pose));
        let settings = study(&fixed, &moving, &GapOptions::default()).settings();
        assert!(settings.direction.dot(pose.rotation.apply(Vec3::X)) > 0.999);
        assert_eq!(settings.cell, 0.005);
    }
}

#[test]
fn the_default_cell_grows_for_a_long_motion_in_contact_and_nothing_else_does() {
    let settings = |apart: f64, degrees: f64| {
        let spin = Motion::hinge(Vec3::ZERO, Vec3::Z, [0.0, degrees], 0.0).unwrap();
        let options = GapOptions::default().with_motion(spin);
        study(&disc(10.0, [0.0, 5.0], 24), &disc(10.0, [5.0 + apart, 10.0], 24), &options).settings()
    };
    let [short, long, far] = [settings(0.1, 10.0), settings(0.1, 7200.0), settings(2.0, 7200.0)];
    assert_eq!([short.cell, long.cell, far.cell], [0.05, 0.2, 0.05]);
    assert_eq!([long.range, long.contact], [short.range, short.contact]);
}

#[test]
fn walls_and_floor_in_contact_have_their_gaps_and_their_area() {
    let room = joined([
        block([-1.0, 0.0, 0.0], [0.0, 9.0, 9.0]),
        block([5.0, 0.0, 0.0], [6.0, 9.0, 9.0]),
        block([-1.0, 0.0, -1.0], [6.0, 9.0, 0.0]),
    ]);
    let found = gap(&room, &block([0.03, 3.0, 0.05], [4.92, 6.0, 3.0]), &upward().with_lengths(0.05, 0.8, 0.1));
    assert_eq!(found.contacts.len(), 3);
    found.contacts.iter().zip([0.03, 0.05, 0.08]).for_each(|(contact, gap)| assert_near(contact.gap, gap, 1e-4));
    // Each face of the block, with a rim as wide as the contact distance reaches past it, but not past the corners.
    let rim = |gap: f64| (0.01 - gap * gap).sqrt();
    let walls = [0.03, 0.08].map(|gap| (3.0 + 2.0 * rim(gap)) * (3.0 + rim(gap)));
    let area = 5.0 * (3.0 + 2.0 * rim(0.05)) + walls[0] + walls[1];
    assert_near(found.area.surface, area, 0.02 * area);
}

#[test]
fn a_wall_that_comes_near_in_passing_is_a_contact_at_its_time() {
    let swing = through([0.0, 0.96, 0.0].map(|x| Pose::shift(Vec3::X * x)));
    let found =
        gap(&block([2.0, -5.0, -5.0], [3.0, 5.0, 5.0]), &block([0.0; 3], [1.0; 3]), &upward().with_motion(swing));
    let [contact] = found.contacts[..] else { panic!("{:?}", found.contacts) };
    assert_near(contact.gap, 0.04, 1e-6);
    assert_near(contact.t, 1.0, 1e-6);
}

#[test]
fn a_coarse_plate_gets_vertices_where_its_map_is() {
    let plate = block([-50.0, -50.0, -3.0], [50.0, 50.0, 0.0]);
    let study = study(&plate, &shapes::sphere(Vec3::Z * 7.9, 8.0, 48).unwrap(), &upward());
    let (maps, found) = study.run().unwrap();
    let (refinement, values) = study.mapped_mesh(&plate, &maps, &found, &|_| true).unwrap();
    let under: Vec<_> =
        refinement.mesh.vertices().iter().zip(values).filter(|(vertex, _)| vertex.length() < 2.9).collect();
    assert!(under.len() > 20 && refinement.mesh.vertices().len() < 2000);
    under
        .iter()
        .for_each(|(vertex, value)| assert_near(value.gap, 7.9 - (64.0 - vertex.length_squared()).sqrt(), 0.02));
}

#[test]
fn a_motion_that_opens_the_wrong_part_is_noticed() {
    let [crown, jaw] = [block([0.0; 3], [8.0; 3]), block([-20.0, -20.0, 8.1], [20.0, 20.0, 20.0])];
    let opening = upward().with_motion(Motion::slide(Vec3::Z * -9.0).unwrap());
    assert!(study(&crown, &jaw, &opening).seems_to_carry_the_wrong_part());
    assert!(!study(&crown, &jaw, &GapOptions { carry: Carry::Fixed, ..opening }).seems_to_carry_the_wrong_part());
}
