//! Sizes beyond which a file is taken to be damaged. Each is far above real use, and stated in the manual.

/// The largest coordinate: the sun is 1.5e11 m away, while no-data marks are near 1e30.
pub(crate) const COORDINATE: f64 = 1e12;
/// Vertices or triangles in one mesh.
pub(crate) const MESH_ELEMENTS: usize = 500_000_000;
/// Corners of one concave polygon, whose triangulation takes quadratic time.
pub(crate) const CONCAVE_CORNERS: usize = 20_000;
/// Poses in one motion.
pub(crate) const POSES: usize = 20_000_000;
/// Fields of a point in an E57 scan.
pub(crate) const E57_FIELDS: usize = 100;
/// Levels of XML. An E57 file needs six.
pub(crate) const XML_DEPTH: usize = 64;
/// Elements and pieces of text in a file that is read as a tree.
pub(crate) const XML_NODES: u32 = 20_000_000;
/// Parts of an assembly, or links of a robot. A mesh file with more names its faces one by one.
pub(crate) const PARTS: usize = 100_000;
/// Joints of a robot that move.
pub(crate) const JOINTS: usize = 10_000;
/// Points on the lines of a drawing, where each circle becomes hundreds.
pub(crate) const DRAWING_POINTS: usize = 50_000_000;
/// Bytes in a workbook's sheet as text, where any number of cells may repeat one long string.
pub(crate) const SHEET_BYTES: usize = 1 << 30;
/// Bytes in one line of text.
pub(crate) const LINE_BYTES: usize = 64 << 20;
/// Bytes in one record or chunk of an MCAP file. Recorders cut chunks at a few megabytes.
pub(crate) const MCAP_RECORD: usize = 1 << 30;
/// Points handed over at a time.
pub(crate) const CHUNK_POINTS: usize = 1 << 16;
/// Triangles in a glTF or 3MF scene, with every copy counted.
pub(crate) const SCENE_TRIANGLES: u64 = 100_000_000;
/// Samples in a height grid, or pixels in an image.
pub(crate) const GRID_SAMPLES: u64 = 1 << 30;
/// Pixels along a side of a texture.
pub(crate) const TEXTURE_SIDE: usize = 16384;
/// Deflate shrinks nothing by more than this, so a file bounds the size of what it holds.
pub(crate) const DEFLATE_RATIO: usize = 1032;
/// Samples along a side of a grid that is written row by row.
pub(crate) const GRID_SIDE: usize = 1 << 22;
