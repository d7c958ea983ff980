//! The `relief` program.

fn main() {}
