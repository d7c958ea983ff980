use super::*;
use crate::random::Random;

/// Rough ground at survey coordinates, with cells that are not square and holes.
fn rough(random: &mut Random) -> HeightGrid {
    let [columns, rows] = [2 + random.below(12), 2 + random.below(12)];
    let heights = (0..columns * rows).map(|_| if random.below(12) == 0 { f64::NAN } else { random.between(0.0, 3.0) });
    HeightGrid::new([500_000.1, 6_600_000.3], [0.7, 1.3], columns, heights.collect()).unwrap()
}

fn position_near(grid: &HeightGrid, random: &mut Random) -> Vec3 {
    let Aabb { min, max } = grid.bounds().grown(1.0);
    Vec3::new(random.between(min.x, max.x), random.between(min.y, max.y), random.between(-1.0, 5.0))
}

#[test]
fn heights_normals_and_rays_are_those_of_the_mesh() {
    let mut random = Random::new(1);
    for _ in 0..60 {
        let grid = rough(&mut random);
        let mesh = grid.to_mesh();
        for _ in 0..60 {
            let at = position_near(&grid, &mut random);
            let below = mesh.triangles().find_map(|t| Some((at.z + t.line_hit(at, Vec3::Z)?, t.area_normal())));
            assert_eq!(below.is_some(), grid.height(at.x, at.y).is_some());
            if let Some((z, normal)) = below {
                assert!((grid.triangle_height(at.x, at.y).unwrap() - z).abs() < 1e-7);
                assert!(grid.normal(at.x, at.y).unwrap().distance(normal.normalized().unwrap()) < 1e-7);
            }
            for direction in [random.direction(), -Vec3::Z, Vec3::X] {
                let hits = mesh.triangles().filter_map(|t| t.line_hit(at, direction));
                let expected = hits.filter(|hit| (0.0..=6.0).contains(hit)).reduce(f64::min);
                assert_eq!(grid.first_hit(at, direction, 6.0), expected);
            }
        }
    }
}

#[test]
fn every_corner_of_the_ground_is_on_it() {
    let mut random = Random::new(2);
    for _ in 0..30 {
        let grid = rough(&mut random);
        for corner in grid.to_mesh().triangles().flat_map(|triangle| triangle.0) {
            assert!((grid.height(corner.x, corner.y).unwrap() - corner.z).abs() < 1e-7);
            let hit = grid.first_hit(corner + Vec3::Z, -Vec3::Z, f64::INFINITY);
            assert!((hit.unwrap() - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn a_rectangle_gets_the_triangles_of_the_cells_that_it_touches() {
    let mut random = Random::new(3);
    for _ in 0..200 {
        let grid = rough(&mut random);
        let area = Aabb::around([position_near(&grid, &mut random), position_near(&grid, &mut random)]);
        let column = Aabb::new(Vec3 { z: -9.0, ..area.min }, Vec3 { z: 9.0, ..area.max });
        let expected: Vec<_> = grid.to_mesh().triangles().filter(|t| t.bounds().overlaps(column)).collect();
        assert_eq!(grid.triangles_in(area).collect::<Vec<_>>(), expected);
        assert_eq!(grid.triangles_in(Aabb::EMPTY).count(), 0);
    }
}

#[test]
fn blends_heights_and_picks_the_nearest_material() {
    let materials = vec![Material::new("grass", [0, 200, 0]), Material::new("cement", [99; 3])];
    let grid = HeightGrid::new([0.0; 2], [2.0, 4.0], 3, vec![0.0, 8.0, f64::INFINITY, 4.0, 0.0, 1.0]).unwrap();
    assert_eq!(grid.clone().with_materials(materials.clone(), vec![2; 6]).unwrap_err(), GridError::BadMaterials);
    let grid = grid.with_materials(materials, vec![0, 1, 0, 0, 0, 1]).unwrap();
    assert_eq!([0.5, 2.0, 2.1, -0.1, f64::NAN].map(|x| grid.height(x, 1.0)), [Some(2.25), Some(6.0), None, None, None]);
    assert_eq!([0.9, 1.1].map(|x| grid.material(x, 1.0).unwrap().name.as_str()), ["grass", "cement"]);
    assert_eq!(grid.vertex_colors().unwrap().len(), grid.to_mesh().vertices().len());
}

#[test]
fn refuses_what_is_no_grid() {
    for (columns, samples) in [(0, 0), (1, 4), (4, 4), (2, 5)] {
        assert!(HeightGrid::new([0.0; 2], [1.0; 2], columns, vec![0.0; samples]).is_err());
    }
    for (x, cell) in [(f64::NAN, 1.0), (0.0, 0.0), (0.0, -1.0), (0.0, f64::INFINITY), (1e9, 1e-9)] {
        assert!(HeightGrid::new([x, 0.0], [cell, 1.0], 2, vec![0.0; 4]).is_err());
    }
}
