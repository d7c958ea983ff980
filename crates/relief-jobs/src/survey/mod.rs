//! A survey too large for one machine, as steps that many machines can share through a folder.
//!
//! [`settle`] once, [`gather`] each input, [`list_gathered`] once, [`split`] each input, [`lay_out`] once, [`mesh_tile`]
//! and then [`measure_tile`] each tile, and [`finish`]. The calls of one step can run in any order and at the same time.
//! Each writes its files whole and its record last, and returns at once if it finds a record for the same inputs and
//! settings. So any call can be killed and made again.
//!
//! The tiles are pieces of one Delaunay mesh of all kept points: [`mesh_tile`] says why.

mod circle;
mod ground;
mod measure;
mod mosaic;
mod request;
mod settings;
mod split;
mod store;
#[cfg(test)]
mod tests;
mod tile;

pub use ground::{gather, list_gathered};
pub use measure::measure_tile;
pub use mosaic::{Survey, finish};
pub use request::SurveyRequest;
pub use settings::settle;
pub use split::{lay_out, split};
pub use tile::mesh_tile;
