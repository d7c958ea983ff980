//! Worlds to play in: scene files, the rules of the world, and the network.
//!
//! A [`Scene`] is what never changes. A [`Game`] moves players and creatures in it at a fixed step. A [`Session`] is
//! one player's seat at a game, here or on a server, and says what to draw at each frame. Sessions and servers come
//! with the default feature `net`.
//!
//! ```
//! use relief_sim::{Input, Scene, Session};
//!
//! let text = "[outdoors]\nboxes = [{ min = [-9, -9, -1], max = [9, 9, 0] }]\n[[spawn]]\nposition = [0, 0, 0]";
//! let scene = Scene::parse("yard.toml", text.as_bytes(), |_, _| Err("it names no files".into()))?;
//! let mut session = Session::alone(scene.into());
//! for _frame in 0..100 {
//!     session.advance(Input::moving([2.0, 0.0]), 0.01)?;
//! }
//! assert!((session.me().feet.x - 2.0).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "net"), allow(dead_code, reason = "scenes and games keep what only a session reads"))]

mod game;
mod input;
mod journey;
mod minds;
mod moving_world;
#[cfg(feature = "net")]
mod net;
mod scene;
#[cfg(feature = "net")]
mod session;
mod snapshot;
#[cfg(feature = "net")]
mod sparks;
#[cfg(all(test, feature = "net"))]
mod tests;
mod wander;

pub use game::Game;
pub use input::Input;
pub use journey::{Journey, JourneyError};
pub use moving_world::MovingWorld;
#[doc(hidden)]
#[cfg(feature = "net")]
pub use net::fuzzing;
#[cfg(feature = "net")]
pub use net::{DEFAULT_ADDRESS, NetError, Server, Traffic};
pub use scene::{Asset, Prop, Scene, SceneError, Spawn};
#[cfg(feature = "net")]
pub use session::{Replay, Session};
pub use snapshot::{CreatureState, PlayerId, PlayerState, Shot, Snapshot, TICK};
#[cfg(feature = "net")]
pub use sparks::Spray;
pub use wander::{WanderError, Wanderers};
