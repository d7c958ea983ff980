//! LAS and LAZ, with their keys and well-known text.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Las, "a.las", bytes));
