//! Jolt and Box3D, loaded from the libraries that `bench/peers/build` makes. The types are those of `level.h` there.

use std::ffi::{CStr, CString, c_void};

use relief::collide::{Body, Intent};
use relief::geom::{UpAxis, Vec3};
use relief_bench::town::{HEIGHT, RADIUS, Town};
use relief_bench::walkers::{Engine, TICK};

#[repr(C)]
struct Block {
    center: [f32; 3],
    half: [f32; 3],
    radians: f32,
}

#[repr(C)]
struct Level {
    heights: *const f32,
    side: i32,
    as_mesh: i32,
    blocks: *const Block,
    block_count: i32,
    radius: f32,
    height: f32,
    step: f32,
}

#[repr(C)]
struct Walker {
    feet: [f32; 3],
    velocity: [f32; 2],
    grounded: i32,
}

type Open = unsafe extern "C" fn(*const Level, *const Walker, i32) -> *mut c_void;
type Step = unsafe extern "C" fn(*mut c_void, *mut Walker, i32, f32);

pub struct Peer {
    world: *mut c_void,
    step: Step,
    walkers: Vec<Walker>,
}

fn y_up(vector: Vec3) -> [f32; 3] {
    UpAxis::Y.native(vector).to_array().map(|value| value as f32)
}

fn symbol(library: &str, name: &CStr) -> *mut c_void {
    let path = format!("{}/target/peers/lib{library}.so", env!("CARGO_MANIFEST_DIR"));
    let file = CString::new(path.clone()).expect("a path without NUL");
    // SAFETY: the name ends in NUL, and the library is the one that `bench/peers/build` made.
    let handle = unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_NOW) };
    assert!(!handle.is_null(), "cannot load {path}; run bench/peers/build");
    // SAFETY: the handle is open, and the name ends in NUL.
    let symbol = unsafe { libc::dlsym(handle, name.as_ptr()) };
    assert!(!symbol.is_null(), "{path} lacks {name:?}");
    symbol
}

impl Peer {
    pub fn new(library: &str, town: &Town, as_mesh: bool, starts: &[Vec3]) -> Self {
        let side = town.grid.columns();
        let heights: Vec<_> = town.grid.samples().chunks(side).rev().flatten().map(|&z| z as f32).collect();
        let mut blocks = Vec::new();
        for house in &town.houses {
            blocks.extend(town.rooms.iter().flatten().map(|block| Block {
                center: y_up(house.pose.apply(block.center())),
                half: y_up(block.size() * 0.5).map(f32::abs),
                radians: house.degrees.to_radians() as f32,
            }));
        }
        let level = Level {
            heights: heights.as_ptr(),
            side: side as i32,
            as_mesh: as_mesh.into(),
            blocks: blocks.as_ptr(),
            block_count: blocks.len() as i32,
            radius: RADIUS as f32,
            height: HEIGHT as f32,
            step: Body::default().step as f32,
        };
        let walker = |&feet: &Vec3| Walker { feet: y_up(feet), velocity: [0.0; 2], grounded: 0 };
        let walkers: Vec<_> = starts.iter().map(walker).collect();
        // SAFETY: `level.h` declares the two functions so. The arrays have the stated lengths, and are copied.
        unsafe {
            let open = std::mem::transmute::<*mut c_void, Open>(symbol(library, c"peer_open"));
            let step = std::mem::transmute::<*mut c_void, Step>(symbol(library, c"peer_step"));
            Self { world: open(&level, walkers.as_ptr(), walkers.len() as i32), step, walkers }
        }
    }
}

impl Engine for Peer {
    fn step(&mut self, intents: &[Intent]) {
        for (walker, Intent { velocity: [x, y], .. }) in self.walkers.iter_mut().zip(intents) {
            walker.velocity = [*x as f32, -*y as f32];
        }
        // SAFETY: the world was opened with these walkers.
        unsafe { (self.step)(self.world, self.walkers.as_mut_ptr(), self.walkers.len() as i32, TICK as f32) }
    }

    fn feet(&self, walker: usize) -> Vec3 {
        UpAxis::Y.upright(self.walkers[walker].feet.map(f64::from).into())
    }

    fn is_grounded(&self, walker: usize) -> bool {
        self.walkers[walker].grounded != 0
    }
}
