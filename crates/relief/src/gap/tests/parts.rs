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
    // Both turned away from each other, they could as well have sunk through each other.
    for turn in [0, 2, 3] {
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

#[test]
fn open_sheets_that_face_each_other_intersect_however_deep_they_sink() {
    let ground = |x: f64, y: f64| (0.9 * x).sin() * (0.7 * y).cos();
    let tilt = Pose::new(Rotation::about(Vec3::new(1.0, 2.0, 0.0), 100.0), Vec3::splat(40.0));
    for sunk in [0.1, 0.2, 3.0] {
        let above = turned_over(&sheet(21, |x, y| ground(x, y) + 0.05 * x - sunk), || true);
        let found = gap(&sheet(21, ground), &above, &upward());
        assert_near(found.min_gap.unwrap(), -0.25 - sunk, 1e-4);
        let tilted = gap(&sheet(21, ground).posed(tilt), &above.posed(tilt), &GapOptions::default());
        assert!(found.closest < -sunk / 2.0 && found.volume.is_none());
        assert_near(tilted.closest, found.closest, 0.02 * sunk);
    }
}

#[test]
fn two_scans_that_are_both_inside_out_are_mended() {
    let cap = |center: Vec3, up: f64| {
        let (vertices, faces) = shapes::sphere(center, 3.0, 16).unwrap().into_parts();
        let kept = faces.into_iter().filter(|face| (vertices[face[0] as usize] - center).z * up > -1.0).collect();
        turned_over(&Mesh::new(vertices, kept).unwrap(), || true)
    };
    let found = gap(&cap(Vec3::ZERO, 1.0), &cap(Vec3::Z * 6.2, -1.0), &GapOptions::default());
    assert_near(found.closest, 0.2, 1e-9);
}

#[test]
fn a_double_sided_solid_has_an_inside_and_an_insert_stays_solid() {
    let solid = block([0.0; 3], [9.0; 3]);
    let other_diagonals = solid.faces().chunks(2).flat_map(|pair| {
        let [[a, b, c], [_, _, d]] = [pair[0], pair[1]];
        [[d, c, b], [d, b, a]]
    });
    let other_diagonals = Mesh::new(solid.vertices().to_vec(), other_diagonals.collect()).unwrap();
    let insert = block([1.0; 3], [8.0; 3]);
    let filled = joined([turned_over(&insert, || true), insert]);
    for second in [turned_over(&solid, || true), solid.clone(), other_diagonals, filled] {
        let found = gap(&joined([solid.clone(), second]), &block([4.0, 4.0, 6.0], [5.0, 5.0, 7.0]), &upward());
        assert_near(found.closest, -3.0, 1e-3);
        assert_near(found.volume.unwrap(), 1.0, 0.02);
    }
}

#[test]
fn one_prepared_mesh_meets_many_unchanged() {
    let shared = PreparedMesh::new(&sheet(5, |x, _| 0.01 * x)).unwrap();
    for z in [-2.0, 1.0, -3.0] {
        let other = Part::new(&block([-1.0, -1.0, z], [1.0, 1.0, z + 1.0])).unwrap();
        let study = Study::new(Part::from(&shared), other, &GapOptions::default()).unwrap();
        assert!(!study.run().unwrap().1.intersecting);
        assert_eq!((study.fixed().turned_faces() > 0, shared.turned_faces()), (z < 0.0, 0));
    }
}
