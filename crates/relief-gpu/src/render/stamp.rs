//! Telling whether two pictures are the same, so that a window at rest draws nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use relief::geom::{Camera, Frustum, Plane, Pose, Vec3};

use super::{Finish, Item, Picture, Setting};

/// Names one state of one shape. An address would not do, since a new shape may take that of an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Serial(u64);

impl Serial {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

type ItemStamp = (Serial, Vec3, Pose, [u8; 3], Finish, Vec3);

/// All of a [`Picture`] that decides its pixels.
#[derive(PartialEq)]
pub(super) struct Stamp {
    view: (Camera, Option<Camera>, Option<Frustum>, Option<Plane>),
    look: (Setting, bool, f64),
    items: Vec<ItemStamp>,
    live: Option<Serial>,
}

impl Stamp {
    pub fn of(picture: &Picture) -> Self {
        let Picture { camera, right_eye, frozen, setting, ref items, live, wireframe, section, seconds } = *picture;
        let item =
            |&Item { shape, scale, pose, color, finish, bend }: &Item| (shape.serial, scale, pose, color, finish, bend);
        Self {
            view: (camera, right_eye, frozen, section),
            look: (setting, wireframe, seconds),
            items: items.iter().map(item).collect(),
            live: live.map(|live| live.serial),
        }
    }
}
