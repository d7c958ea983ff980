//! Telling whether two pictures are the same, so that a window at rest draws nothing.

use relief::geom::{Camera, Frustum, Plane, Pose, Vec3};

use super::serial::Serial;
use super::{Finish, Item, Picture, Setting};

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
