//! PCD, with its compression.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Pcd, "a.pcd", bytes));
