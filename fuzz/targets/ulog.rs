//! PX4's onboard log.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Ulog, "a.ulg", bytes));
