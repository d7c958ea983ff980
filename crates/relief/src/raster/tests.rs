use fearless_simd::prelude::*;

use super::*;
use crate::geom::{Mesh, Pose, Rotation, Vec3, shapes};
use crate::index::Bvh;
use crate::random::Random;

fn straight() -> Projection {
    Projection::new(Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z)
}

/// Counts how often each cell is covered.
struct Count(Vec<[u32; 8]>);

impl Sink for Count {
    fn add<S: Simd>(&mut self, _: S, tile: usize, _: u32, cover: impl FnOnce() -> Cover<S>) {
        let (inside, _) = cover();
        (0..8).for_each(|lane| self.0[tile][lane] += u32::from(inside.test(lane)));
    }
}

#[test]
fn depths_and_faces_match_lines_cast_through_every_face() {
    let mut random = Random::new(5);
    for size in [1.5, 6.0, 30.0, 3000.0] {
        // On the snapping lattice, so that snapping moves nothing.
        let on_lattice = |p: Vec3| Vec3::new((p.x * 64.0).round() / 64.0, (p.y * 64.0).round() / 64.0, p.z);
        let mut vertices = Vec::new();
        for _ in 0..60 {
            let middle = random.point(-5.0, 75.0);
            vertices.extend([(); 3].map(|()| on_lattice(middle + random.point(-size, size))));
        }
        let tree = Bvh::new(Mesh::new(vertices, (0..60).map(|f| [3 * f, 3 * f + 1, 3 * f + 2]).collect()).unwrap());
        let mut map = DepthMap::with_faces(67, 71).unwrap();
        map.draw(&tree, &straight());
        let mut covered = 0;
        for (column, row) in (0..67).flat_map(|column| (0..71).map(move |row| (column, row))) {
            // A cell on an edge goes to the triangle that a tiny step along y, and a tinier along x, leads into.
            let center = Vec3::new(column as f64 + 0.5 + 1e-11, row as f64 + 0.5 + 1e-7, 0.0);
            let hits =
                (0..).zip(tree.mesh().triangles()).filter_map(|(face, t)| Some((face, t.line_hit(center, Vec3::Z)?)));
            let nearest = hits.min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(map.face(column, row), nearest.map(|hit| hit.0), "size {size}, cell {column} {row}");
            if let Some((_, depth)) = nearest {
                assert!((f64::from(map.depth(column, row).unwrap()) - depth).abs() < 1e-4 * (1.0 + size));
                covered += 1;
            }
        }
        assert!(covered > 20);
    }
}

#[test]
fn a_sheet_covers_every_cell_exactly_once() {
    let mut random = Random::new(6);
    for (pitch, jitter) in
        [(0.5, 0.0), (1.0, 0.0), (0.7, 0.2), (3.0, 0.2), (9.0, 0.2), (28.0, 0.0), (29.0, 0.2), (64.0, 0.0), (1e7, 0.2)]
    {
        let side = (100.0 / pitch) as u32 + 4;
        let corner = |column: u32, row: u32| {
            let at = Vec3::new(f64::from(column) - 1.0, f64::from(row) - 1.0, 0.0) + random.point(-jitter, jitter);
            at * pitch + Vec3::splat(0.5)
        };
        let tree = Bvh::new(shapes::sheet(side, side, corner).unwrap());
        let target = Target::whole(96, 96);
        let mut selection = Selection::default();
        let mut count = Count(vec![[0; 8]; target.tiles()]);
        Rasterizer::new().draw(
            &tree,
            selection.of(&tree, &straight(), &target, |_| true),
            &straight(),
            &target,
            &mut count,
        );
        assert!(count.0.iter().all(|tile| *tile == [1; 8]), "pitch {pitch}");
    }
}

#[test]
fn threads_do_not_change_a_posed_map() {
    let ball = Bvh::new(shapes::sphere(Vec3::ZERO, 60.0, 50).unwrap());
    let projection = straight().of_posed(Pose::new(Rotation::from_angles(10.0, 20.0, 30.0), Vec3::splat(70.0)));
    let [one, three] = [1, 3].map(|threads| {
        let mut map = DepthMap::with_faces(140, 141).unwrap();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| map.draw(&ball, &projection));
        (0..140 * 141)
            .map(|cell| (map.depth(cell % 140, cell / 140), map.face(cell % 140, cell / 140)))
            .collect::<Vec<_>>()
    });
    assert!((one[70 * 140 + 70].0.unwrap() - 10.0).abs() < 0.1);
    assert_eq!(one, three);
}
