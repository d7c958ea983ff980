//! TIFF, with GeoTIFF's tags and keys.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Tiff, "a.tif", bytes));
