//! PTX, with any number of scans.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Ptx, "a.ptx", bytes));
