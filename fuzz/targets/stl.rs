//! Binary and text STL.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Stl, "a.stl", bytes));
