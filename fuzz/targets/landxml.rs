//! LandXML surfaces.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::LandXml, "a.xml", bytes));
