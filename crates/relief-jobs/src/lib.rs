//! Each of Relief's jobs as one call from inputs to outputs.
//!
//! A job takes its options and an [`Observer`], and returns a result whose fields are the keys that the program prints.

pub mod adjust;
pub mod articulate;
pub mod demo;
pub mod gap;
pub mod height;
pub mod hud;
pub mod info;
pub mod render;
pub mod scan;
pub mod sense;
pub mod serve;
pub mod survey;
pub mod walk;
pub mod worlds;

mod error;
mod job;
mod observer;
mod result;
mod scene;

pub use error::{Error, Result};
pub use job::Job;
pub use observer::{Observer, Silent, Warnings};
pub use relief_io::{ErrorKind, Speller};
use result::Stopwatch;
pub use result::{Bounds, Place};
