//! Dentistry: telling a bite from its shapes, the balance of its load, and the virtual articulator.

mod arch_form;
mod articulator;
mod bite;
mod guidance;
mod occlusal_plane;
mod sides;
#[cfg(test)]
mod tests;

pub use articulator::{Articulation, ArticulatorError, ArticulatorOptions, Movement, articulate};
pub use bite::{Bite, Upper};
pub use sides::{Balance, Sides};
