//! The helicopter, the car and the windmill.

use relief::geom::{Pose, Rotation, Vec3};

use super::Kit;

const GLASS: u32 = 0x34506c;
const RUBBER: u32 = 0x28282c;
const STEEL: u32 = 0x4a4e54;

/// Its rotor's hub is 3.26 over the origin.
pub fn helicopter(kit: &mut Kit) {
    let paint = 0x6a7c4c;
    let stripe = 0xe8c040;
    kit.ball([0.2, 0.0, 1.6], [2.5, 1.1, 1.1], paint);
    kit.ball([1.35, 0.0, 1.82], [1.35, 0.93, 0.8], GLASS);
    kit.ball([-0.5, 0.0, 2.55], [1.4, 0.55, 0.42], 0x59693f);
    kit.rod([0.0, 0.0, 2.8], [0.0, 0.0, 3.26], [0.14, 0.1], STEEL);
    kit.rod([-1.6, 0.0, 1.8], [-6.6, 0.0, 2.2], [0.55, 0.15], paint);
    kit.rod([-4.4, 0.0, 2.024], [-4.9, 0.0, 2.064], [0.34, 0.3], stripe);
    kit.slab(&[[-6.7, 1.6], [-5.9, 2.2], [-6.8, 3.6], [-7.25, 3.6]], [-0.06, 0.06], paint);
    kit.block([-5.7, -1.0, 2.08], [-5.2, 1.0, 2.15], paint);
    kit.posed(Pose::new(Rotation::about(Vec3::Y, 25.0), Vec3::new(-6.8, -0.14, 2.9)), |kit| {
        kit.around(Vec3::Y, 4, |kit| kit.block([0.0, -0.02, -0.07], [0.8, 0.02, 0.07], RUBBER));
    });
    kit.mirrored(|kit| {
        kit.ball([-0.4, 0.83, 1.85], [0.5, 0.24, 0.33], GLASS);
        kit.rod([-1.5, 1.15, 0.07], [1.9, 1.15, 0.07], [0.07; 2], STEEL);
        kit.rod([1.9, 1.15, 0.07], [2.35, 1.15, 0.32], [0.07; 2], STEEL);
        [-0.8, 1.2].into_iter().for_each(|x| kit.rod([x, 1.15, 0.07], [x, 0.6, 0.85], [0.06; 2], STEEL));
    });
}

pub fn rotor(kit: &mut Kit) {
    kit.rod([0.0, 0.0, -0.08], [0.0, 0.0, 0.14], [0.3, 0.2], STEEL);
    kit.around(Vec3::Z, 4, |kit| {
        kit.block([0.2, -0.16, 0.0], [4.9, 0.16, 0.06], RUBBER);
        kit.block([4.9, -0.16, 0.0], [5.3, 0.16, 0.06], 0xe8c040);
    });
}

pub fn helipad(kit: &mut Kit) {
    let dark = 0x686c72;
    let yellow = 0xf0c838;
    kit.lathe([0.0; 3], Vec3::Z, &[[6.2, 0.0], [6.2, 0.03], [5.7, 0.03]], 40, dark);
    kit.lathe([0.0; 3], Vec3::Z, &[[5.7, 0.03], [5.3, 0.03]], 40, yellow);
    kit.lathe([0.0; 3], Vec3::Z, &[[5.3, 0.03], [0.0, 0.03]], 40, dark);
    kit.block([-1.5, -0.35, 0.0], [1.5, 0.35, 0.04], 0xf4f4f0);
    kit.around(Vec3::Z, 2, |kit| kit.block([1.5, -3.0, 0.0], [2.2, 3.0, 0.04], 0xf4f4f0));
}

/// A pickup whose body is white, to be tinted.
pub fn car(kit: &mut Kit) {
    let paint = 0xffffff;
    kit.slab(&[[-0.5, 0.4], [2.2, 0.4], [2.25, 0.85], [2.05, 1.08], [-0.5, 1.15]], [-0.88, 0.88], paint);
    kit.slab(&[[-0.45, 1.1], [1.15, 1.1], [0.7, 1.72], [-0.4, 1.72]], [-0.78, 0.78], GLASS);
    kit.block([-0.48, -0.82, 1.7], [0.78, 0.82, 1.79], paint);
    kit.block([-2.2, -0.78, 0.4], [-0.5, 0.78, 0.7], 0x8a8a8a);
    kit.block([-2.28, -0.88, 0.4], [-2.2, 0.88, 1.12], paint);
    kit.block([2.2, -0.45, 0.6], [2.27, 0.45, 0.88], RUBBER);
    kit.around(Vec3::Z, 2, |kit| kit.block([2.2, -0.92, 0.36], [2.38, 0.92, 0.52], 0xb4b4b4));
    kit.mirrored(|kit| {
        kit.block([-2.2, 0.78, 0.4], [-0.5, 0.88, 1.12], paint);
        kit.board([1.14, 1.1], [0.7, 1.72], 0.09, [0.74, 0.82], paint);
        kit.board([-0.42, 1.1], [-0.38, 1.72], 0.16, [0.74, 0.82], paint);
        kit.rod([2.15, 0.66, 0.8], [2.28, 0.66, 0.8], [0.13; 2], 0xfffff0);
        for x in [-1.35, 1.4] {
            kit.rod([x, 0.66, 0.42], [x, 0.96, 0.42], [0.42; 2], RUBBER);
            kit.rod([x, 0.9, 0.42], [x, 0.98, 0.42], [0.22; 2], 0xdcdcdc);
        }
    });
}

/// The hub of its sails is 3.4 in front of the origin and 10.5 over it.
pub fn windmill(kit: &mut Kit) {
    let wood = 0x6e4c34;
    let up = Vec3::Z;
    kit.lathe([0.0; 3], up, &[[3.2, -0.5], [3.0, 1.4], [2.8, 1.4]], 8, 0x9c968a);
    kit.lathe([0.0; 3], up, &[[2.9, 1.4], [1.9, 9.6]], 8, 0xf6f0e0);
    kit.lathe([0.0; 3], up, &[[0.0, 9.6], [2.35, 9.6], [2.1, 10.8], [1.3, 12.0], [0.0, 12.9]], 8, 0xa8483a);
    kit.rod([1.5, 0.0, 10.5], [3.4, 0.0, 10.5], [0.22; 2], wood);
    kit.block([2.4, -0.65, 0.0], [3.0, 0.65, 2.6], wood);
    kit.around(up, 4, |kit| {
        for (x, z) in [(2.36, 4.4), (2.03, 7.3)] {
            kit.block([x - 0.3, -0.4, z - 0.1], [x + 0.02, 0.4, z + 1.1], wood);
            kit.block([x - 0.3, -0.3, z], [x + 0.04, 0.3, z + 1.0], GLASS);
        }
    });
}

pub fn sails(kit: &mut Kit) {
    let wood = 0x6e4c34;
    kit.ball([0.1, 0.0, 0.0], [0.4; 3], 0xa8483a);
    kit.around(Vec3::X, 4, |kit| {
        kit.block([-0.08, -0.1, 0.0], [0.14, 0.1, 6.6], wood);
        kit.block([-0.02, 0.1, 1.5], [0.01, 1.5, 6.4], 0xfaf4e2);
        kit.block([-0.05, 1.45, 1.5], [0.06, 1.53, 6.4], wood);
        for z in (0..6).map(|bar| 1.47 + 0.98 * f64::from(bar)) {
            kit.block([-0.04, 0.1, z], [0.05, 1.5, z + 0.07], wood);
        }
    });
}
