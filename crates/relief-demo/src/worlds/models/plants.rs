//! What sways in the wind. Trunks reach below the ground, so that they can stand on a slope.

use relief::geom::{Pose, Rotation, Vec3};
use relief::random::Random;

use super::Kit;

const BARK: u32 = 0x75543a;
const CROWN: [([f64; 3], f64, u32); 4] = [
    ([0.0, 0.0, 4.7], 1.7, 0x62a444),
    ([1.2, 0.4, 3.7], 1.3, 0x559740),
    ([-0.9, 0.9, 3.8], 1.25, 0x74ae48),
    ([-0.4, -1.1, 3.6], 1.3, 0x4d8f42),
];

pub fn tree(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[0.42, -0.6], [0.24, 0.5], [0.17, 3.6]], 6, BARK);
    CROWN.into_iter().for_each(|(center, radius, color)| kit.clump(center, radius, color));
}

pub fn apple_tree(kit: &mut Kit) {
    tree(kit);
    let mut random = Random::new(2);
    for (center, radius, _) in CROWN.repeat(7) {
        kit.ball((Vec3::from(center) + random.direction() * (0.93 * radius)).to_array(), [0.099; 3], 0xe03c2c);
    }
}

pub fn pine(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[0.3, -0.8], [0.18, 1.8]], 5, BARK);
    for (z, radius, color) in [(1.3, 1.9, 0x2f6b44), (2.9, 1.5, 0x377749), (4.4, 1.05, 0x42834e)] {
        kit.lathe([0.0, 0.0, z], Vec3::Z, &[[0.0, 0.2], [radius, 0.0], [0.0, 2.7]], 7, color);
    }
}

pub fn bush(kit: &mut Kit) {
    kit.clump([0.0, 0.0, 0.5], 0.85, 0x4c8c42);
    kit.clump([0.7, 0.3, 0.35], 0.6, 0x62a048);
    kit.clump([-0.5, -0.5, 0.3], 0.55, 0x569844);
}

pub fn sunflower(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[0.03, -0.1], [0.02, 1.7]], 3, 0x5d9438);
    for (z, turn) in [(0.5, 20.0), (0.8, 150.0), (1.05, 270.0), (1.3, 70.0)] {
        kit.posed(Pose::new(Rotation::from_angles(70.0, 0.0, turn), Vec3::Z * z), |kit| {
            kit.slab(&[[0.0, 0.0], [0.18, -0.13], [0.48, 0.0], [0.18, 0.13]], [0.0, 0.005], 0x58993a);
        });
    }
    kit.posed(Pose::new(Rotation::about(Vec3::Y, -20.0), Vec3::new(0.03, 0.0, 1.72)), |kit| {
        kit.lathe([0.0; 3], Vec3::X, &[[0.0, -0.06], [0.14, 0.0]], 8, 0x5d9438);
        kit.lathe([0.0; 3], Vec3::X, &[[0.14, 0.0], [0.1, 0.04], [0.0, 0.05]], 8, 0x5a3618);
        kit.around(Vec3::X, 12, |kit| {
            let corners = [[0.0, 0.1], [0.055, 0.2], [0.0, 0.33], [-0.055, 0.2]].map(|[y, z]| Vec3::new(0.0, y, z));
            kit.add((corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]), |_| [255, 204, 32]);
        });
    });
}

pub fn haystack(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[1.35, -0.1], [1.5, 0.5], [1.35, 1.2]], 10, 0xd2ab4c);
    kit.lathe([0.0; 3], Vec3::Z, &[[1.35, 1.2], [1.52, 1.05], [1.25, 1.7], [0.9, 2.15]], 10, 0xe0bc58);
    kit.lathe([0.0; 3], Vec3::Z, &[[0.9, 2.15], [1.08, 2.02], [0.6, 2.65], [0.0, 3.0]], 10, 0xeacb6c);
    kit.rod([0.0, 0.0, 2.8], [0.0, 0.0, 3.5], [0.05; 2], BARK);
}
