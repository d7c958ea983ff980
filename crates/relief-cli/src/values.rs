//! The values of flags.

use std::ffi::OsString;

use relief::geom::Vec3;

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

/// `N` numbers between commas.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let values = text.split(',').map(finite).collect::<Result<Vec<_>, _>>()?;
    values.try_into().map_err(|_| format!("give {N} numbers with commas between them"))
}

/// `x,y,z`.
pub fn vector(text: &str) -> Result<Vec3, String> {
    numbers::<3>(text).map(Vec3::from)
}

/// Two counts, such as `1280x720`.
pub fn size(text: &str) -> Result<[usize; 2], String> {
    let count = |part: &str| part.trim().parse().ok().filter(|&count| count > 0);
    let counts = text.split_once(['x', 'X', '×', ',']).and_then(|(first, second)| count(first).zip(count(second)));
    counts.map(<[usize; 2]>::from).ok_or_else(|| "give two whole numbers above zero, such as 640x360".into())
}

/// Turns `--direction -1,0,0` into `--direction=-1,0,0`.
///
/// Letting flags take any value with a hyphen would have one whose value was forgotten swallow the next flag.
pub fn join_negative(program: &clap::Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let takes_value = |argument: &OsString| {
        let name = argument.to_str().and_then(|argument| argument.strip_prefix("--"));
        let mut flags = program.get_subcommands().chain([program]).flat_map(clap::Command::get_arguments);
        name.is_some() && flags.any(|flag| flag.get_long() == name && flag.get_action().takes_values())
    };
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let is_negative = matches!(argument.as_encoded_bytes(), [b'-', b'0'..=b'9' | b'.', ..]);
        match joined.last_mut() {
            Some(flag) if is_negative && takes_value(flag) => flag.extend(["=".into(), argument]),
            _ => joined.push(argument),
        }
    }
    joined
}
