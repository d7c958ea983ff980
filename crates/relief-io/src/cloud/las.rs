use super::*;
pub(crate) enum Las {}
impl Las {
    pub fn open(_: crate::bytes::Bytes, _: &mut crate::Metadata) -> Result<Held> {
        Err(Error::new("Las is not supported", "export it as PLY"))
    }
}
