//! Height images. The PNG library skips its checksums in a build for fuzzing.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Png, "a.png", bytes));
