//! What vehicles send and log, as readings in the working system.
//!
//! A protocol's decoder gives `report`s: an attitude, a position or a range, each by itself. `fusion` takes them
//! through three stages: `clock` gives them one time that never restarts, `placement` brings the positions into the
//! working system, and `joiner` gives each range the pose of its own moment. Recordings of lidar sweeps have whole
//! poses, and need none of that.

mod clock;
mod converter;
mod dataflash;
mod fusion;
mod joiner;
mod log;
mod mavlink;
mod nmea;
mod placement;
mod reading;
mod report;
mod ros;
mod stream;
mod sweeps;
#[cfg(test)]
mod tests;
mod track;
mod ulog;

pub use converter::PoseConverter;
pub use log::FlightLog;
pub use mavlink::StreamRequests;
pub(crate) use mavlink::holds_mavlink;
pub(crate) use nmea::holds_nmea;
pub(crate) use reading::is_overhead;
pub use reading::{Reading, Sweep, Vehicle};
pub use stream::Telemetry;
pub(crate) use sweeps::SweepFolder;
pub use track::LONGEST_GAP;
