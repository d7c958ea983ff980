//! Each of Relief's jobs as one call from inputs to outputs.
