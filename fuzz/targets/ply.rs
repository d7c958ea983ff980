//! PLY, as a mesh and as points.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Ply, "a.ply", bytes));
