//! Sequences of insertions, singly and in batches, on lattices where most points tie, line up or nearly do.
#![no_main]

use std::collections::BTreeSet;

use relief::geom::Vec3;
use relief::terrain::{Changes, Scanner, Thinning};

/// The lattice's pitch and where its zero lies.
const LATTICES: [[f64; 2]; 8] =
    [[1.0, 0.0], [0.1, 0.0], [0.01, 6.6e6], [1.0, 4e15], [1e-30, 0.0], [1e50, 0.0], [2e-16, 1.0], [1e-300, 0.0]];

fn corners(scanner: &Scanner) -> BTreeSet<[u32; 3]> {
    let least_first = |&[a, b, c]: &[u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
    scanner.to_mesh().faces().iter().map(least_first).collect()
}

fn run(setting: u8, steps: &[[u8; 4]]) {
    let [pitch, zero] = LATTICES[usize::from(setting & 7)];
    let thinning = Thinning::default().with_spacing(pitch * f64::from(setting >> 3 & 1) * 2.0);
    let thinning = thinning.with_flat_ground(pitch * f64::from(setting >> 4 & 1) * 9.0, pitch);
    let [mut single, mut batched] = [0; 2].map(|_| Scanner::new(thinning).expect("sound settings"));
    let mut batch = Vec::new();
    let mut changes = Changes::default();
    let mut tracked = BTreeSet::new();
    for &[x, y, z, how] in steps {
        let mut point = Vec3::from([x, y, z].map(|step| f64::from(step as i8 >> (setting >> 5)) * pitch + zero));
        match how & 15 {
            0 => point.x = point.x.next_up(),
            1 => point.y = point.y.next_down(),
            2 => point.x *= 1e6,
            _ => {}
        }
        let kept = single.insert_tracked(point, &mut changes).expect("a point in range");
        assert!(kept || changes == Changes::default());
        assert!(
            changes.removed.iter().all(|id| tracked.remove(id)) && changes.added.iter().all(|&id| tracked.insert(id))
        );
        batch.push(point);
        if how >= 240 {
            batched.extend(&std::mem::take(&mut batch)).expect("points in range");
        }
    }
    batched.extend(&batch).expect("points in range");
    for scanner in [&single, &batched] {
        scanner.terrain().validate().unwrap();
    }
    assert_eq!(tracked, single.terrain().triangles().map(|(id, _)| id).collect());
    let mesh = single.to_mesh();
    assert_eq!((mesh.vertices(), corners(&single)), (batched.to_mesh().vertices(), corners(&batched)));
    for vertex in mesh.vertices().iter().filter(|_| !mesh.faces().is_empty()) {
        let height = batched.terrain().height(vertex.x, vertex.y).expect("there is ground at a vertex");
        assert!((height - vertex.z).abs() <= 1e-6 * (128.0 * pitch + zero), "{height} at {vertex:?}");
    }
}

relief_fuzz::target!(|bytes| {
    if let Some((&setting, steps)) = bytes.split_first() {
        run(setting, steps.as_chunks().0);
    }
    relief_fuzz::Corpus::Keep
});
