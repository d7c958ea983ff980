//! ROS 2 recordings, with their messages.
#![no_main]

relief_fuzz::target!(|bytes| relief_fuzz::read(relief_io::Format::Mcap, "a.mcap", bytes));
