//! The program, run as users run it.

#[cfg(all(feature = "window", target_os = "linux"))]
mod desktop;
mod together;
#[cfg(all(feature = "window", target_os = "linux"))]
mod view;
mod walk;
