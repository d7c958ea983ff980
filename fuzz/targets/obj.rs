//! Wavefront OBJ.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Obj, "a.obj", bytes));
