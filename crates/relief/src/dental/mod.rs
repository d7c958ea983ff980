//! Dentistry: the virtual articulator.

mod articulator;

pub use articulator::{Articulation, ArticulatorOptions, Movement, articulate};
