//! File formats, all giving the types of the `relief` crate.
