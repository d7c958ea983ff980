//! Points, query points, poses, range logs and moves.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Table, "a.csv", bytes));
