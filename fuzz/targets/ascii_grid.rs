//! ESRI ASCII grids.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::AsciiGrid, "a.asc", bytes));
