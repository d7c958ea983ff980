//! Sizes beyond which a file is taken to be damaged. Each is far above real use, and stated in the manual.

/// The largest coordinate: the sun is 1.5e11 m away, while no-data marks are near 1e30.
pub(crate) const COORDINATE: f64 = 1e12;
/// Vertices or triangles in one mesh.
pub(crate) const MESH_ELEMENTS: usize = 500_000_000;
/// Corners of one concave polygon, whose triangulation takes quadratic time.
pub(crate) const CONCAVE_CORNERS: usize = 20_000;
/// Poses in one motion.
pub(crate) const POSES: usize = 20_000_000;
/// Bytes in one line of text.
pub(crate) const LINE_BYTES: usize = 64 << 20;
/// Points handed over at a time.
pub(crate) const CHUNK_POINTS: usize = 1 << 16;
