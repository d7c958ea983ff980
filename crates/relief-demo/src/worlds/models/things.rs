//! Parts of buildings, furniture and stores.

use relief::geom::{Pose, Rotation, Vec3};

use super::Kit;

const WHITE: u32 = 0xf6f3ea;
const WOOD: u32 = 0xa87c4e;
const DARK_WOOD: u32 = 0x75543a;
const IRON: u32 = 0x34383e;

/// A house's roof, pale to be tinted. Its ridge runs along y.
pub fn roof(kit: &mut Kit) {
    kit.around(Vec3::Z, 2, |kit| {
        for course in 0..9 {
            let x = 0.58 * f64::from(course);
            let color = [0xffffff, 0xebebeb][course as usize % 2];
            kit.board([x - 0.02, 2.76 - 0.58 * x], [x + 0.64, 2.44 - 0.58 * x], 0.14, [-6.6, 6.6], color);
        }
    });
    kit.rod([0.0, -6.65, 2.8], [0.0, 6.65, 2.8], [0.14; 2], 0xd4d4d4);
}

/// What stands under and on that roof.
pub fn gables(kit: &mut Kit) {
    kit.slab(&[[-4.5, 0.0], [4.5, 0.0], [4.5, 0.1], [0.0, 2.7], [-4.5, 0.1]], [-5.98, 5.98], 0x9a7550);
    kit.mirrored(|kit| {
        kit.rod([0.0, 5.9, 1.1], [0.0, 6.03, 1.1], [0.5; 2], WHITE);
        kit.rod([0.0, 5.9, 1.1], [0.0, 6.05, 1.1], [0.38; 2], 0x34506c);
    });
    kit.block([1.0, -3.35, 1.5], [1.8, -2.55, 3.5], 0xa65e48);
    kit.block([0.92, -3.43, 3.5], [1.88, -2.47, 3.68], 0x8a867e);
}

/// The frame and shutters of an opening 1.2 square, in a wall that ends at x = 0.
pub fn window(kit: &mut Kit) {
    kit.block([-0.24, -0.72, -0.07], [0.12, 0.72, 0.02], WHITE);
    kit.block([-0.23, -0.68, 1.17], [0.05, 0.68, 1.28], WHITE);
    kit.block([-0.12, -0.025, 0.0], [-0.07, 0.025, 1.2], WHITE);
    kit.block([-0.115, -0.6, 0.68], [-0.075, 0.6, 0.73], WHITE);
    kit.mirrored(|kit| {
        kit.block([-0.22, 0.57, 0.02], [0.04, 0.66, 1.17], WHITE);
        kit.block([0.0, 0.68, 0.02], [0.05, 1.12, 1.2], 0x3f6f5e);
    });
}

pub fn doorway(kit: &mut Kit) {
    kit.block([-0.24, -0.8, 2.26], [0.06, 0.8, 2.42], WHITE);
    kit.mirrored(|kit| kit.block([-0.23, 0.62, 0.0], [0.05, 0.77, 2.26], WHITE));
}

/// Two metres along x.
pub fn railing(kit: &mut Kit) {
    kit.block([-1.0, -0.04, 0.95], [1.0, 0.04, 1.02], DARK_WOOD);
    for x in (0..9).map(|post| 0.245 * f64::from(post) - 0.98) {
        kit.block([x - 0.015, -0.025, 0.0], [x + 0.015, 0.025, 0.95], WHITE);
    }
}

pub fn barn_roof(kit: &mut Kit) {
    kit.mirrored(|kit| kit.slab(&[[-5.0, 0.0], [5.0, 0.0], [3.3, 2.7], [0.0, 4.1], [-3.3, 2.7]], [6.8, 7.0], 0xb23a30));
    kit.around(Vec3::Z, 2, |kit| {
        for (from, to) in [([-0.03, 4.2], [3.42, 2.74]), ([3.35, 2.8], [5.4, -0.45])] {
            kit.board(from, to, 0.2, [-7.4, 7.4], 0x666c76);
            kit.mirrored(|kit| kit.board(from, to, 0.3, [7.4, 7.5], WHITE));
        }
    });
    kit.block([-0.6, -0.6, 3.9], [0.6, 0.6, 5.0], WHITE);
    kit.lathe([0.0, 0.0, 5.0], Vec3::Z, &[[0.0, 0.0], [1.15, 0.0], [0.0, 0.8]], 4, 0x666c76);
}

/// The open doors, the hatch and the white boards on a barn's end, which lies at x = 0.
pub fn barn_front(kit: &mut Kit) {
    let leaf = |kit: &mut Kit, [left, right]: [f64; 2], [low, high]: [f64; 2]| {
        kit.block([left, -0.08, low], [right, 0.0, high], 0x962e28);
        let corners = [[left, low], [right, low], [right, high], [left, high]];
        for (nth, (from, to)) in [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)].into_iter().enumerate() {
            kit.board(corners[from], corners[to], 0.16, [-0.16 + 0.008 * nth as f64, 0.0], WHITE);
        }
    };
    kit.posed(Pose::new(Rotation::about(Vec3::Z, 90.0), Vec3::ZERO), |kit| {
        leaf(kit, [-4.0, -2.05], [0.12, 3.3]);
        leaf(kit, [2.05, 4.0], [0.12, 3.3]);
        leaf(kit, [-0.9, 0.9], [5.2, 7.0]);
    });
    kit.block([0.0, -4.3, 3.38], [0.2, 4.3, 3.56], WHITE);
    kit.block([0.0, -5.0, 4.5], [0.05, 5.0, 4.7], WHITE);
    kit.mirrored(|kit| kit.block([-0.22, 4.82, 0.0], [0.06, 5.06, 4.5], WHITE));
}

pub fn table(kit: &mut Kit) {
    kit.block([-0.5, -0.9, 0.72], [0.5, 0.9, 0.79], WOOD);
    kit.lathe([0.0, 0.1, 0.79], Vec3::Z, &[[0.06, 0.0], [0.11, 0.12], [0.04, 0.26], [0.06, 0.3]], 12, 0x4f7db6);
    kit.around(Vec3::Z, 2, |kit| {
        kit.block([0.7, -0.8, 0.42], [1.0, 0.8, 0.48], WOOD);
        kit.mirrored(|kit| {
            kit.block([0.36, 0.74, 0.0], [0.44, 0.82, 0.72], DARK_WOOD);
            kit.block([0.73, 0.62, 0.0], [0.97, 0.7, 0.42], DARK_WOOD);
        });
    });
}

pub fn sofa(kit: &mut Kit) {
    kit.block([-0.45, -1.0, 0.0], [0.42, 1.0, 0.3], 0x3f6f5e);
    kit.block([-0.55, -1.0, 0.0], [-0.3, 1.0, 0.95], 0x3f6f5e);
    kit.mirrored(|kit| {
        kit.block([-0.3, 0.02, 0.3], [0.46, 0.98, 0.47], 0x568a76);
        kit.block([-0.55, 1.0, 0.0], [0.46, 1.2, 0.68], 0x376354);
    });
}

pub fn bed(kit: &mut Kit) {
    kit.block([-1.1, -0.8, 0.0], [-1.0, 0.8, 1.0], DARK_WOOD);
    kit.block([-1.0, -0.75, 0.1], [1.05, 0.75, 0.48], WHITE);
    kit.block([-0.45, -0.79, 0.2], [1.08, 0.79, 0.53], 0x5878b0);
    kit.mirrored(|kit| kit.ball([-0.73, 0.37, 0.52], [0.22, 0.32, 0.1], 0xffffff));
}

/// Books against a wall at x = 0.
pub fn shelves(kit: &mut Kit) {
    kit.mirrored(|kit| kit.block([0.0, 0.9, 0.0], [0.36, 0.95, 2.0], DARK_WOOD));
    for shelf in 0..5 {
        let z = 0.08 + 0.47 * f64::from(shelf);
        kit.block([0.0, -0.9, z], [0.35, 0.9, z + 0.04], DARK_WOOD);
        for book in 0..if shelf < 4 { 12 - shelf * 5 % 4 } else { 0 } {
            let y = 0.135 * f64::from(book) - 0.88;
            let kind = (book * book + shelf) as usize % 5;
            let color = [0xa8483e, 0x4f7d96, 0xd8b860, 0x568a5c, 0xe4dcc8][kind];
            kit.block([0.03, y, z + 0.04], [0.28, y + 0.12, z + 0.28 + 0.03 * kind as f64], color);
        }
    }
}

/// Pale, to be tinted.
pub fn barrel(kit: &mut Kit) {
    let profile =
        [[0.0, 0.0], [0.3, 0.0], [0.34, 0.3], [0.34, 0.7], [0.3, 1.0], [0.27, 1.0], [0.27, 0.96], [0.0, 0.96]];
    kit.lathe([0.0; 3], Vec3::Z, &profile, 12, 0xffffff);
    [0.26, 0.68].into_iter().for_each(|z| kit.rod([0.0, 0.0, z], [0.0, 0.0, z + 0.06], [0.355; 2], 0x808080));
}

pub fn wooden_crate(kit: &mut Kit) {
    kit.block([-0.52, -0.52, 0.0], [0.52, 0.52, 1.08], 0xc49c64);
    kit.around(Vec3::Z, 4, |kit| {
        kit.block([0.44, 0.44, 0.0], [0.56, 0.56, 1.1], WOOD);
        kit.block([-0.44, 0.44, 0.98], [0.44, 0.55, 1.1], WOOD);
        kit.block([-0.44, 0.44, 0.0], [0.44, 0.55, 0.12], WOOD);
        kit.board([-0.46, 0.1], [0.46, 1.0], 0.12, [0.5, 0.54], WOOD);
    });
}

pub fn bale(kit: &mut Kit) {
    kit.block([-0.6, -0.4, 0.0], [0.6, 0.4, 0.59], 0xe0bc58);
    kit.around(Vec3::Z, 2, |kit| kit.block([0.26, -0.41, 0.0], [0.3, 0.41, 0.6], 0x96743a));
}

pub fn tent(kit: &mut Kit) {
    kit.slab(&[[-2.2, 0.0], [2.2, 0.0], [2.0, 1.3], [0.0, 2.7], [-2.0, 1.3]], [-2.6, 2.6], 0x8a9160);
    kit.slab(&[[-0.8, 0.0], [0.8, 0.0], [0.0, 2.2]], [-2.62, 2.62], 0x3a3e2c);
    kit.around(Vec3::Z, 2, |kit| kit.board([0.0, 2.76], [2.3, 1.15], 0.06, [-2.8, 2.8], 0x737c4e));
}

pub fn lamp(kit: &mut Kit) {
    kit.lathe([0.0; 3], Vec3::Z, &[[0.16, 0.0], [0.12, 0.6], [0.06, 0.7], [0.045, 3.4], [0.15, 3.5]], 8, IRON);
    kit.lathe([0.0; 3], Vec3::Z, &[[0.15, 3.5], [0.24, 3.95]], 4, 0xfff0b8);
    kit.lathe([0.0; 3], Vec3::Z, &[[0.0, 3.95], [0.34, 3.95], [0.0, 4.2]], 4, IRON);
}

pub fn flag(kit: &mut Kit) {
    kit.rod([0.0; 3], [0.0, 0.0, 0.3], [0.45, 0.35], 0x9c968a);
    kit.rod([0.0; 3], [0.0, 0.0, 9.0], [0.08, 0.05], WHITE);
    for (z, color) in [(7.3, 0x2c6ca8), (7.8, 0xf4c838), (8.3, 0x2c6ca8)] {
        let wave = |column: u32, row: u32| {
            let x = 0.25 * f64::from(column);
            Vec3::new(x, 0.1 * x * (4.0 * x).sin(), z + 0.5 * f64::from(row) - 0.04 * x * x)
        };
        kit.add(relief::geom::shapes::sheet(11, 2, wave).unwrap_or_default().into_parts(), |_| super::kit::rgb(color));
    }
}

pub fn fountain(kit: &mut Kit) {
    let stone = 0xd0c8b6;
    kit.lathe(
        [0.0; 3],
        Vec3::Z,
        &[[2.5, 0.0], [2.4, 0.45], [2.55, 0.5], [2.55, 0.62], [2.15, 0.62], [2.15, 0.3]],
        8,
        stone,
    );
    kit.lathe([0.0; 3], Vec3::Z, &[[2.2, 0.45], [0.0, 0.45]], 8, 0x62aad4);
    kit.lathe(
        [0.0; 3],
        Vec3::Z,
        &[[0.45, 0.4], [0.2, 0.8], [0.22, 1.3], [0.85, 1.6], [0.15, 1.6], [0.0, 1.95]],
        12,
        stone,
    );
}

/// Six metres along x.
pub fn fence(kit: &mut Kit) {
    [-3.0, -1.0, 1.0].into_iter().for_each(|x| kit.block([x - 0.07, -0.07, -0.2], [x + 0.07, 0.07, 1.25], WHITE));
    [0.45, 0.92].into_iter().for_each(|z| kit.block([-3.0, -0.03, z], [3.0, 0.03, z + 0.14], WHITE));
}
