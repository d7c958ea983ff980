//! Reference systems as files state them: GeoTIFF keys, which LAS uses too, and well-known text.

use super::{Stored, Unit};

/// A reference system. Relief carries it from input to output and never reprojects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crs {
    pub(crate) epsg: Option<u32>,
    pub(crate) wkt: Option<String>,
    pub(crate) keys: Option<GeoKeys>,
}

impl Crs {
    /// The EPSG code of the horizontal system.
    pub fn epsg(&self) -> Option<u32> {
        self.epsg
    }

    /// Its well-known text, if the file had that.
    pub fn wkt(&self) -> Option<&str> {
        self.wkt.as_deref()
    }

    /// `EPSG:2154`, or else the name of the horizontal system in its well-known text.
    pub fn name(&self) -> Option<String> {
        let named = || Some(Node::parse(self.wkt()?)?.horizontal()?.values.first()?.replace(char::is_control, " "));
        self.epsg.map(|code| format!("EPSG:{code}")).or_else(named)
    }
}

/// The three GeoTIFF tags that together hold the keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys {
    pub directory: Vec<u16>,
    pub doubles: Vec<f64>,
    pub text: String,
}

impl GeoKeys {
    pub const MODEL: u16 = 1024;
    pub const RASTER: u16 = 1025;
    pub const CITATION: u16 = 1026;
    pub const GEOGRAPHIC: u16 = 2048;
    pub const PROJECTED: u16 = 3072;
    pub const PROJECTED_CITATION: u16 = 3073;
    pub const METHOD: u16 = 3075;
    pub const LINEAR_UNIT: u16 = 3076;
    pub const VERTICAL: u16 = 4096;
    pub const VERTICAL_UNIT: u16 = 4099;
    pub const USER_DEFINED: u16 = 32767;
    /// Begins a citation that is well-known text, for a system that keys cannot describe.
    pub const WKT_PREFIX: &str = "ESRI PE String = ";

    /// Each key's id, the tag that holds its value (0 for none), a count, and the value or its index.
    pub fn entries(&self) -> &[[u16; 4]] {
        self.directory.as_chunks().0.get(1..).unwrap_or_default()
    }

    pub fn get(&self, key: u16) -> Option<u16> {
        self.entries().iter().find(|entry| entry[0] == key && entry[1] == 0).map(|entry| entry[3]).filter(|&v| v != 0)
    }

    fn code(&self, key: u16) -> Option<u32> {
        self.get(key).filter(|code| (1024..Self::USER_DEFINED).contains(code)).map(u32::from)
    }

    fn length(&self, key: u16) -> Option<f64> {
        match self.get(key)? {
            9001 => Unit::Metre.metres(),
            9002 => Unit::Foot.metres(),
            9003 => Unit::UsFoot.metres(),
            9036 => Some(1000.0),
            1025 => Some(0.001),
            1033 => Some(0.01),
            _ => None,
        }
    }

    fn describe(&self) -> Description {
        let projected = self.get(Self::PROJECTED).is_some();
        let degrees = match self.get(Self::MODEL) {
            Some(model) => model == 2,
            None => !projected && self.get(Self::GEOGRAPHIC).is_some() && self.get(Self::LINEAR_UNIT).is_none(),
        };
        let epsg = self.code(if degrees { Self::GEOGRAPHIC } else { Self::PROJECTED });
        // Unit keys outrank the code: surveys in feet often name the metric twin of their system.
        let horizontal = self.length(Self::LINEAR_UNIT).or_else(|| epsg.filter(|&code| is_metric(code)).map(|_| 1.0));
        let vertical = self.length(Self::VERTICAL_UNIT).or_else(|| match self.code(Self::VERTICAL)? {
            6360 => Unit::UsFoot.metres(),
            8228 => Unit::Foot.metres(),
            _ => None,
        });
        Description { degrees, epsg, horizontal, vertical }
    }
}

/// The UTM zones and the national grids that are met most, for files that give a code and no unit.
fn is_metric(code: u32) -> bool {
    matches!(code,
        32601..=32660 | 32701..=32760 | 25828..=25838 | 26901..=26923 | 6330..=6348 | 28348..=28358 | 7846..=7859
        | 31466..=31469 | 2056 | 2154 | 2180 | 2193 | 3006 | 3035 | 3067 | 3857 | 5070 | 21781 | 27700 | 28992 | 31370)
}

#[derive(Default)]
struct Description {
    degrees: bool,
    epsg: Option<u32>,
    horizontal: Option<f64>,
    vertical: Option<f64>,
}

impl Stored {
    /// What keys and well-known text say. Where both speak, the keys win unless `text_first`.
    pub fn from_system(keys: Option<GeoKeys>, wkt: Option<String>, text_first: bool) -> Self {
        let cited = || Some(keys.as_ref()?.text.split_once(GeoKeys::WKT_PREFIX)?.1.split('|').next()?.to_owned());
        let wkt = wkt.or_else(cited);
        let keys = keys.filter(|keys| keys.get(GeoKeys::MODEL).is_some() || keys.entries().len() > 1);
        let from_text = wkt.as_deref().and_then(Node::parse).and_then(|root| root.describe());
        let wkt = wkt.filter(|_| from_text.is_some());
        let mut descriptions = [keys.as_ref().map(GeoKeys::describe), from_text];
        if text_first {
            descriptions.reverse();
        }
        let known = descriptions.into_iter().flatten().reduce(|first, second| Description {
            degrees: first.degrees,
            epsg: first.epsg.or(second.epsg),
            horizontal: first.horizontal.or(second.horizontal),
            vertical: first.vertical.or(second.vertical),
        });
        let Some(Description { degrees, epsg, horizontal, vertical }) = known else { return Self::default() };
        let crs = Some(Crs { epsg, wkt, keys });
        Self { degrees, horizontal: horizontal.filter(|_| !degrees), vertical, crs, ..Self::default() }
    }
}

/// `KEYWORD["value", 1.0, CHILD[...]]`, in either version of well-known text.
#[derive(Default)]
struct Node {
    keyword: String,
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// A nameless node around the whole text; ESRI writes the horizontal and vertical systems side by side.
    fn parse(text: &str) -> Option<Self> {
        let (mut open, mut word, mut quoted) = (vec![Self::default()], String::new(), false);
        for letter in text.chars() {
            match letter {
                '"' => quoted = !quoted,
                _ if quoted => word.push(letter),
                '[' | '(' if open.len() > 32 => return None,
                '[' | '(' => open.push(Self { keyword: std::mem::take(&mut word).to_uppercase(), ..Self::default() }),
                ',' | ']' | ')' => {
                    if !word.is_empty() {
                        open.last_mut()?.values.push(std::mem::take(&mut word));
                    }
                    if letter != ',' {
                        let closed = open.pop()?;
                        open.last_mut()?.children.push(closed);
                    }
                }
                _ if letter.is_whitespace() => {}
                _ => word.push(letter),
            }
        }
        open.pop().filter(|_| open.is_empty())
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    fn projected(&self) -> Option<&Self> {
        self.find(&["PROJCS", "PROJCRS", "PROJECTEDCRS", "LOCAL_CS", "ENGCRS"])
    }

    fn horizontal(&self) -> Option<&Self> {
        self.projected().or_else(|| self.find(&["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS"]))
    }

    /// Metres in the system's unit, which the second version may give inside each axis.
    fn length(&self) -> Option<f64> {
        let units = ["UNIT", "LENGTHUNIT"];
        let unit = self.child(&units).or_else(|| self.child(&["AXIS"])?.child(&units))?;
        unit.values.get(1)?.parse().ok().filter(|metres| (1e-9..1e9).contains(metres))
    }

    fn describe(&self) -> Option<Description> {
        let system = self.horizontal()?;
        let authority = system.child(&["AUTHORITY", "ID"]).filter(|id| id.values.first().is_some_and(|v| v == "EPSG"));
        Some(Description {
            degrees: self.projected().is_none(),
            epsg: authority.and_then(|id| id.values.get(1)?.parse().ok()),
            horizontal: self.projected().and_then(Self::length),
            vertical: self.find(&["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"]).and_then(Self::length),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_of_well_known_text_give_their_own_units_and_code() {
        let first = r#"COMPD_CS["a",PROJCS["b (ft)",GEOGCS["c",UNIT["degree",0.01745],AUTHORITY["EPSG","4269"]],
            UNIT["foot",0.3048],AUTHORITY["EPSG","2992"]],VERT_CS["d",UNIT["metre",1]]]"#;
        let second = r#"COMPOUNDCRS["a",PROJCRS["b",BASEGEOGCRS["c",ID["EPSG",4269]],
            CONVERSION["e",PARAMETER["f",0,LENGTHUNIT["metre",1]]],AXIS["x",east,LENGTHUNIT["foot",0.3048]],
            ID["EPSG",2992]],VERTCRS["d",AXIS["h",up,LENGTHUNIT["metre",1]]]]"#;
        for wkt in [first, second] {
            let stored = Stored::from_system(None, Some(wkt.into()), true);
            assert_eq!((stored.degrees, stored.horizontal, stored.vertical), (false, Some(0.3048), Some(1.0)));
            assert_eq!(stored.crs.unwrap().epsg(), Some(2992));
        }
    }
}
