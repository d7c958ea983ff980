//! Things that only look alive: free-form deformation, swaying in the wind, and particles.

mod deformer;
mod particles;
mod sway;

pub use deformer::Deformer;
pub use particles::{Emitter, Floor, Forces, Particle, Particles};
pub use sway::Sway;
