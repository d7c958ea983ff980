//! Lines in DXF drawings, as text and binary.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Dxf, "a.dxf", bytes));
