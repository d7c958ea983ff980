//! How a view is drawn: its backdrop, its haze and the light.

use relief::geom::Vec3;

use crate::Color;

/// The way toward the light.
pub(super) const SUN: Vec3 = Vec3::new(-0.56, 0.3, 0.77);

/// What shows where there are no triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// Blue above the horizon, and haze below.
    #[default]
    Sky,
    /// One colour, which may be [`Color::CLEAR`].
    Plain(Color),
}

/// How a view is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// What lies behind everything.
    pub backdrop: Backdrop,
    /// Draw only the edges of triangles, leaving out the hidden ones.
    pub wireframe: bool,
    /// The depth at which things have half faded into the sky, if they fade.
    pub haze: Option<f64>,
}

impl Style {
    /// With this [`backdrop`](Self::backdrop).
    pub fn with_backdrop(self, backdrop: Backdrop) -> Self {
        Self { backdrop, ..self }
    }

    /// With this [`wireframe`](Self::wireframe).
    pub fn with_wireframe(self, wireframe: bool) -> Self {
        Self { wireframe, ..self }
    }

    /// With this [`haze`](Self::haze).
    pub fn with_haze(self, haze: f64) -> Self {
        Self { haze: Some(haze), ..self }
    }
}
