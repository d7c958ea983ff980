use super::*;
use crate::random::Random;

fn overlapping(tree: &SphereTree, region: Sphere) -> Vec<u32> {
    let mut found = Vec::new();
    tree.overlapping(region, |id| found.push(id));
    found.sort_unstable();
    found
}

#[test]
fn any_sequence_of_changes_agrees_with_a_list() {
    let mut random = Random::new(1);
    let survey = Vec3::new(5e5, 6e6, 0.0);
    for (leaf_size, built) in [(2, 0), (5, 515), (16, 0), (16, 257)] {
        let any = |random: &mut Random| Sphere::new(survey + random.point(0.0, 50.0), random.between(0.0, 2.0));
        let spheres: Vec<_> = (0..built).map(|_| any(&mut random)).collect();
        let mut tree = SphereTree::build(&spheres, leaf_size);
        let mut list: Vec<_> = (0..1500).map(|id| spheres.get(id).copied()).collect();
        for step in 0..24_000 {
            let id = random.below(list.len());
            // It fills, and then empties.
            if step < 9000 && random.below(4) > 0 {
                tree.insert(id as u32, *list[id].insert(any(&mut random)));
            } else {
                assert_eq!(tree.remove(id as u32), list[id].take().is_some());
            }
            if step % 97 == 0 {
                tree.validate().unwrap();
                let region = Sphere::new(any(&mut random).center, 9.0);
                let found = overlapping(&tree, region);
                let mut searched = Vec::new();
                tree.search(|sphere| sphere.overlaps(region), |id| searched.push(id));
                for (id, sphere) in (0..).zip(&list) {
                    let gap = sphere.map_or(1.0, |s| s.center.distance(region.center) - s.radius - region.radius);
                    assert!(gap.abs() < 1e-3 || [found.contains(&id), searched.contains(&id)] == [gap < 0.0; 2]);
                }
            }
        }
        assert_eq!(tree.height(), 1);
    }
}

#[test]
fn sorted_and_equal_spheres_make_a_shallow_tree() {
    for step in [0.0, 1.0] {
        let mut tree = SphereTree::new();
        (0..30_000).for_each(|id| tree.insert(id, Sphere::new(Vec3::X * step * f64::from(id), 0.5)));
        tree.validate().unwrap();
        assert!(tree.height() <= 5);
    }
}

#[test]
fn a_sphere_that_is_not_finite_is_everywhere() {
    let mut tree = SphereTree::new();
    tree.insert(99, Sphere::new(Vec3::splat(f64::NAN), 1.0));
    (0..40).for_each(|id| tree.insert(id, Sphere::new(Vec3::X * f64::from(id), 0.1)));
    tree.validate().unwrap();
    assert_eq!(overlapping(&tree, Sphere::new(Vec3::X * 7.0, 0.1)), [7, 99]);
}
