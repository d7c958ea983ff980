//! Lines and polygons in GeoJSON.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::GeoJson, "a.geojson", bytes));
