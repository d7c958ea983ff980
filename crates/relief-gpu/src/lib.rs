//! Pictures and distance maps on a GPU.
