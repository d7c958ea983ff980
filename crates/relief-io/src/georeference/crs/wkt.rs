//! The syntax of well-known text, which OGC's two versions and ESRI's share.

use super::unit::{DEGREE, length_named};

/// No real definition nests half as deep.
const MOST_DEPTH: usize = 32;

/// `KEYWORD["value", 1.0, CHILD[...]]`
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// In upper case.
    pub keyword: String,
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    /// A nameless node around the whole text, since ESRI writes the horizontal and vertical systems side by side.
    pub fn parse(text: &str) -> Option<Self> {
        let mut open = vec![Self::default()];
        let mut word: Option<String> = None;
        let mut is_quoted = false;
        for letter in text.chars() {
            match letter {
                '"' => {
                    is_quoted = !is_quoted;
                    word.get_or_insert_default();
                }
                _ if is_quoted => word.as_mut()?.push(if letter.is_control() { ' ' } else { letter }),
                '[' | '(' if open.len() > MOST_DEPTH => return None,
                '[' | '(' => open.push(Self { keyword: word.take()?.to_uppercase(), ..Self::default() }),
                ',' | ']' | ')' => {
                    open.last_mut()?.values.extend(word.take());
                    if letter != ',' {
                        let closed = open.pop()?;
                        open.last_mut()?.children.push(closed);
                    }
                }
                _ if letter.is_whitespace() || letter.is_control() => {}
                _ => word.get_or_insert_default().push(letter),
            }
        }
        open.pop().filter(|root| open.is_empty() && !root.children.is_empty())
    }

    pub fn all<'a>(&'a self, keywords: &'a [&str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// Like [`Self::child`], at any depth.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    pub fn name(&self) -> &str {
        self.values.first().map_or("", |name| name.trim())
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn epsg(&self) -> Option<u32> {
        let id = self.all(&["AUTHORITY", "ID"]).find(|id| id.name().eq_ignore_ascii_case("EPSG"))?;
        id.values.get(1)?.parse().ok().filter(|&code| code > 0)
    }

    /// Its text again, if it is of the first version.
    pub fn to_text(&self) -> String {
        let quoted = match self.keyword.as_str() {
            "TOWGS84" => 0,
            "AUTHORITY" | "EXTENSION" => 2,
            _ => 1,
        };
        let values = self.values.iter().enumerate();
        let values = values.map(|(index, value)| if index < quoted { format!("\"{value}\"") } else { value.clone() });
        format!(
            "{}[{}]",
            self.keyword,
            values.chain(self.children.iter().map(Self::to_text)).collect::<Vec<_>>().join(",")
        )
    }

    /// The directions of its axes, in lower case.
    pub fn directions(&self) -> Vec<String> {
        self.all(&["AXIS"]).filter_map(|axis| Some(axis.values.get(1)?.to_lowercase())).collect()
    }

    /// Its own unit, which the second version may give inside an axis.
    fn unit(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.all(&["AXIS"]).find_map(|axis| axis.child(keywords)))
    }

    /// Metres in its unit of length. Some writers leave the factor at 1 whatever the unit, so then the name counts.
    pub fn metres(&self) -> Option<f64> {
        let unit = self.unit(&["UNIT", "LENGTHUNIT"])?;
        let factor = unit.number(1).filter(|metres| (1e-9..1e9).contains(metres));
        let named = length_named(unit.name());
        match (factor, named) {
            // The factor is often rounded.
            (Some(factor), Some(named)) if factor == 1.0 || (factor / named - 1.0).abs() < 5e-7 => Some(named),
            _ => factor.or(named),
        }
    }

    /// Degrees in its unit of angle.
    pub fn degrees(&self) -> Option<f64> {
        let radians = self.unit(&["UNIT", "ANGLEUNIT"])?.number(1).filter(|radians| (1e-9..1e3).contains(radians))?;
        Some(super::unit::degrees_in(radians))
    }
}

/// A name in the letters and digits that all dialects agree on.
pub(super) fn simplified(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// A node in the first version. `body` follows the name, and begins with a comma unless it is empty.
pub(super) fn node(keyword: &str, name: &str, body: &str, epsg: Option<u32>) -> String {
    let authority = epsg.map_or(String::new(), |code| format!(r#",AUTHORITY["EPSG","{code}"]"#));
    format!(r#"{keyword}["{}"{body}{authority}]"#, name.replace('"', "'"))
}

pub(crate) fn length_unit(metres: f64) -> String {
    let known = super::unit::length_of(metres);
    node(
        "UNIT",
        known.map_or("unknown", |unit| unit.names[0]),
        &format!(",{metres}"),
        known.map(|unit| unit.epsg.into()),
    )
}

pub(super) fn angle_unit(degrees: f64) -> String {
    let name = if degrees == 1.0 {
        "degree"
    } else if degrees == super::unit::GRAD {
        "grad"
    } else {
        "unknown"
    };
    node("UNIT", name, &format!(",{}", degrees * DEGREE), None)
}
