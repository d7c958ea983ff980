//! Points and breaklines in any order, on lattices where lines overlap, run through points and cross in one place.
#![no_main]

use relief::geom::{Vec3, closest_on_segment};
use relief::terrain::Terrain;

/// The lattice's pitch and where its zero lies.
const LATTICES: [[f64; 2]; 4] = [[1.0, 0.0], [0.1, 0.0], [0.01, 6.6e6], [1e30, 0.0]];

fn run(setting: u8, steps: &[[u8; 3]]) {
    let [pitch, zero] = LATTICES[usize::from(setting & 3)];
    let mut terrain = Terrain::new();
    let mut batch = Vec::new();
    let mut segments = Vec::new();
    let mut last = Vec3::new(zero, zero, 0.0);
    for &[x, y, how] in steps {
        let [x, y] = [x, y].map(|step| f64::from(step as i8 >> (setting >> 5)) * pitch + zero);
        let point = Vec3::new(if how & 0xf0 == 0 { x.next_up() } else { x }, y, 0.0);
        match how & 7 {
            0 => _ = terrain.insert(point).expect("a point in range"),
            1 | 2 => batch.push(point),
            3 => _ = terrain.extend(&std::mem::take(&mut batch)).expect("points in range"),
            _ => segments.extend(terrain.insert_breakline(&[last, point], 0.0).is_ok().then_some([last, point])),
        }
        last = point;
    }
    terrain.validate().unwrap();
    let rounding = 1e-6 * pitch + 1e-12 * zero;
    let edges = terrain.fixed_edges();
    for segment in segments.into_iter().filter(|_| terrain.triangles().next().is_some()) {
        let is_on = |end: &Vec3| closest_on_segment(segment, *end).distance(*end) < rounding;
        let along: f64 = edges.iter().filter(|edge| edge.iter().all(is_on)).map(|[from, to]| from.distance(*to)).sum();
        assert!(along > segment[0].distance(segment[1]) - rounding, "{segment:?} is not made of edges");
    }
}

relief_fuzz::target!(|bytes| {
    if let Some((&setting, steps)) = bytes.split_first() {
        let steps = steps.as_chunks().0;
        // Lines can cross in the square of their number of places.
        run(setting, &steps[..steps.len().min(100)]);
    }
    relief_fuzz::Corpus::Keep
});
