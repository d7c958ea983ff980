use super::*;

#[test]
fn winding_soups_and_stray_faces_change_nothing() {
    let mut random = Random::new(2);
    let fixed = lump(&mut random, Vec3::ZERO, 3.0, 10);
    let moving = lump(&mut random, Vec3::Z * 4.8, 2.5, 10);
    let expected = gap(&fixed, &moving, &upward());
    let corners = moving.triangles().flat_map(|face| face.0).collect();
    let soup = Mesh::new(corners, (0..moving.faces().len() as u32).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect());
    let strays = [moving.faces(), &moving.faces()[40..50], &[[0, 0, 1], [5, 5, 5]]].concat();
    let strays = Mesh::new(moving.vertices().to_vec(), strays);
    let mixed = turned_over(&moving, || random.below(3) == 0);
    for messy in [turned_over(&moving, || true), mixed, soup.unwrap(), strays.unwrap()] {
        let found = gap(&fixed, &messy, &upward());
        assert_eq!((found.area, found.intersecting), (expected.area, true));
        assert_near(found.closest, expected.closest, 1e-9);
        assert_near(found.min_gap.unwrap(), expected.min_gap.unwrap(), 1e-6);
    }
}

#[test]
fn open_sheets_turn_toward_each_other_and_give_the_direction() {
    let below = sheet(21, |x, _| 0.1 * x * x);
    let above = sheet(21, |x, y| 0.3 + 0.1 * x * x + 0.05 * y * y);
    let tilt = Pose::new(Rotation::about(Vec3::new(1.0, 2.0, 0.0), 70.0), Vec3::splat(40.0));
    for turn in 0..4 {
        let [below, above] =
            [(&below, 1), (&above, 2)].map(|(mesh, bit)| turned_over(mesh, || turn & bit > 0).posed(tilt));
        let study = study(&below, &above, &GapOptions::default().with_lengths(0.1, 0.8, 0.1));
        assert!(study.settings().direction.dot(tilt.rotation.apply(Vec3::Z)) > 0.99);
        assert_near(study.run().unwrap().1.min_gap.unwrap(), 0.3, 0.01);
    }
}

#[test]
fn a_cavity_stays_hollow() {
    let flask = joined([block([0.0; 3], [9.0; 3]), turned_over(&block([1.0; 3], [8.0; 3]), || true)]);
    let found = gap(&flask, &block([3.0, 3.0, 1.25], [5.0, 5.0, 4.0]), &upward());
    assert!(!found.intersecting);
    assert_near(found.min_gap.unwrap(), 0.25, 1e-9);
}

#[test]
fn ground_is_solid_below() {
    let parts =
        (Part::ground(&sheet(5, |_, _| 0.0)).unwrap(), Part::new(&block([0.0, 0.0, -3.0], [1.0, 1.0, -2.0])).unwrap());
    let (_, found) =
        Study::new(parts.0, parts.1, &GapOptions::default().with_lengths(0.1, 0.8, 0.1)).unwrap().run().unwrap();
    assert!(found.intersecting);
    assert_near(found.min_gap.unwrap(), -3.0, 1e-9);
    assert_near(found.closest, -3.0, 1e-9);
}

#[test]
fn a_mesh_without_area_is_refused() {
    let line = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0], vec![[0, 1, 2]]).unwrap();
    assert_eq!(Part::new(&line).err(), Some(GapError::Part(PrepareError::NoSurface)));
}
