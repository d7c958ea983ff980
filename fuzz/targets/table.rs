//! Points, query points, poses, range logs, moves, landmarks and joints.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Table, "a.csv", bytes));
