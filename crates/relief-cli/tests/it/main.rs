//! The program, run as users run it.

mod together;
mod walk;
