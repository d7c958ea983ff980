//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use relief::geom::Vec3;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Any number but infinity and NaN.
pub fn finite(text: &str) -> Result<f64, String> {
    let value = text.trim().replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| format!("{text:?} is not a finite number; write it like 0.25"))
}

/// A number above zero.
pub fn positive(text: &str) -> Result<f64, String> {
    finite(text).and_then(|value| if value > 0.0 { Ok(value) } else { Err("it must be above zero".into()) })
}

/// Zero or more.
pub fn non_negative(text: &str) -> Result<f64, String> {
    finite(text).and_then(|value| if value >= 0.0 { Ok(value) } else { Err("it must not be negative".into()) })
}

/// Numbers between commas.
pub fn list(text: &str) -> Result<Vec<f64>, String> {
    text.split(',').map(finite).collect()
}

/// `N` numbers between commas.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    list(text)?.try_into().map_err(|_| format!("give {N} numbers with commas between them"))
}

/// `x,y,z`.
pub fn vector(text: &str) -> Result<Vec3, String> {
    numbers::<3>(text).map(Vec3::from)
}

/// `id:x,y,z`.
pub fn numbered_vector(text: &str) -> Result<(u8, Vec3), String> {
    let parts = text.split_once(':').and_then(|(id, position)| Some((id.trim().parse().ok()?, position)));
    let (id, position) = parts.ok_or("give an id from 0 to 255 and a position, such as 1:0.2,0,-0.1")?;
    Ok((id, vector(position)?))
}

/// Two counts, such as `1280x720`.
pub fn size(text: &str) -> Result<[usize; 2], String> {
    let count = |part: &str| part.trim().parse().ok().filter(|&count| count > 0);
    let counts = text.split_once(['x', 'X', '×', ',']).and_then(|(first, second)| count(first).zip(count(second)));
    counts.map(<[usize; 2]>::from).ok_or_else(|| "give two whole numbers above zero, such as 640x360".into())
}

/// One of the lower-case words by which serde knows the variants of `T`, each of which is documented.
pub fn choice<T: JsonSchema + DeserializeOwned + Clone + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    let schema = schemars::schema_for!(T);
    let variants = schema.get("oneOf").and_then(Value::as_array).into_iter().flatten();
    let words = variants.filter_map(|variant| variant["const"].as_str().map(str::to_owned));
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}
