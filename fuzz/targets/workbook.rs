//! Workbooks: a whole archive, or a sheet's XML, which is packed here since no change to it would pass the checksum.
#![no_main]

use relief_io::Format;

const LINK: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn pack(sheet: &[u8]) -> Vec<u8> {
    let link = |kind, to| {
        format!(r#"<Relationships><Relationship Id="a" Type="{LINK}/{kind}" Target="{to}"/></Relationships>"#)
    };
    let book =
        format!(r#"<workbook xmlns:r="{LINK}"><sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>"#);
    relief_fuzz::archive(&[
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/a.xml").as_bytes()),
        ("xl/worksheets/a.xml", sheet),
    ])
}

relief_fuzz::target!(|bytes| match bytes {
    [b'<', ..] => relief_fuzz::read(Format::Workbook, "a.xlsx", &pack(bytes)),
    _ => relief_fuzz::read(Format::Workbook, "a.xlsx", bytes),
});
