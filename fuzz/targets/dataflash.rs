//! ArduPilot's onboard log.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Dataflash, "a.bin", bytes));
