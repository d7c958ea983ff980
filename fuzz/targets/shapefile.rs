//! Lines and polygons in shapefiles.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Shapefile, "a.shp", bytes));
