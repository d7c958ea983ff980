use super::*;
pub(crate) enum Pcd {}
impl Pcd {
    pub fn open(_: crate::bytes::Bytes, _: Stored) -> Result<Held> {
        Err(Error::new("Pcd is not supported", "export it as PLY"))
    }
}
