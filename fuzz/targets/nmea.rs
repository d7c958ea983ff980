//! NMEA 0183.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Nmea, "a.nmea", bytes));
