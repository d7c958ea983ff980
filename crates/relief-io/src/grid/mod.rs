//! Height grids.
use crate::*;
use relief::{geom::Vec3, terrain::HeightGrid};
pub(crate) fn read(
    _: bytes::Bytes,
    _: Option<&std::path::Path>,
    _: &place::Context,
    _: &mut Metadata,
) -> Result<HeightGrid> {
    Err(Error::new("grids are not supported", "export it as PLY"))
}
pub(crate) fn samples(_: &HeightGrid) -> impl Iterator<Item = Vec3> {
    std::iter::empty()
}
impl Output {
    /// Writes a grid.
    pub fn write_grid(&self, _: &HeightGrid, _: &Frame) -> Result<()> {
        Err(Error::new("grids are not supported", "write PLY"))
    }
}
