//! Dentistry: telling a bite from its shapes, bringing jaws into occlusion, the balance of the load, and the virtual
//! articulator.

mod arch_form;
mod articulator;
mod bite;
mod buccal;
mod guidance;
mod occlusal_plane;
mod settle;
mod sides;
mod step_limits;
#[cfg(test)]
mod tests;

pub use articulator::{Articulation, ArticulatorError, ArticulatorOptions, Movement, articulate};
pub use bite::{Bite, Upper};
pub use buccal::{BiteMiss, BiteRegistration, register_bites};
pub use settle::{Settlement, Unsettled, settle};
pub use sides::{Balance, Sides};
