//! Ground from above, as maps with a coordinate grid, labelled contours, a legend and a scale bar: of heights or depths,
//! of cut and fill, and of a cloud's classes.

mod classes;
mod colors;
mod cut_fill;
mod field;
mod lines;
mod sheet;
mod soundings;
mod terrain;

pub use classes::class_map;
pub use cut_fill::{CutFill, cut_fill_map};
pub use sheet::{MAX_PIXELS, SheetFrame};
pub use soundings::SurveyTrack;
pub use terrain::{GivenContours, TerrainMap};
