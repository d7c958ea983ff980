//! Options in messages.
//!
//! A message names an option as its request field in backticks: `` `max_edge` ``, or with a value `` `carry=fixed` ``.
//! Each front end respells that with a [`Speller`]. What users wrote is left alone: a message puts what it cites from a
//! file in double quotes, and the speller is told the names of the files.

use std::ops::Range;

/// The fields that the program's flags are not named after.
const IRREGULAR_FLAGS: [(&str, &str); 3] = [("classes", "class"), ("goal", "to"), ("start", "from")];

/// Writes the options in a message as one front end's users would.
#[derive(Clone, Debug)]
pub struct Speller {
    spell: fn(&str, Option<&str>) -> String,
    /// Only names with a backtick or a quote can be mistaken for anything.
    names: Vec<String>,
}

impl Speller {
    /// As flags, such as `--carry fixed`. It leaves alone the names on this process's command line.
    pub fn flags() -> Self {
        let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        Self { spell: flag, names: Vec::new() }.with_names(arguments)
    }

    /// As Python's keyword arguments, such as `carry="fixed"`.
    pub fn keywords() -> Self {
        Self { spell: keyword, names: Vec::new() }
    }

    /// Leaves these names of files alone, wherever a message has them.
    pub fn with_names(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let confusing = names.into_iter().filter(|name| name.as_ref().contains(['`', '"']));
        self.names.extend(confusing.map(|name| name.as_ref().to_owned()));
        self
    }

    /// The message with its options respelt.
    pub fn spell(&self, message: &str) -> String {
        let mut text = String::new();
        let mut copied = 0;
        while let Some(mention) = next_mention(message, copied, &self.names) {
            text += &message[copied..mention.span.start];
            text += &(self.spell)(mention.option, mention.value);
            copied = mention.span.end;
        }
        text + &message[copied..]
    }
}

/// The first option that a message names.
pub fn named_option(message: &str) -> Option<&str> {
    next_mention(message, 0, &[]).map(|mention| mention.option)
}

/// Another library's message, whose backticks hold no options of ours.
pub fn foreign_message(message: impl ToString) -> String {
    message.to_string().replace('`', "\"")
}

struct Mention<'a> {
    span: Range<usize>,
    option: &'a str,
    value: Option<&'a str>,
}

fn next_mention<'a>(message: &'a str, mut at: usize, names: &[String]) -> Option<Mention<'a>> {
    loop {
        let rest = &message[at..];
        let first = rest.chars().next()?;
        let enclosed = rest.strip_prefix(['"', '`']).and_then(|after| Some(after.split_once(first)?.0));
        let name = names.iter().filter(|name| rest.starts_with(name.as_str())).map(String::len).max();
        at += match (name, first, enclosed) {
            (Some(length), ..) => length,
            (_, '"', Some(cited)) => cited.len() + 2,
            (_, '`', Some(inside)) => {
                let (option, value) =
                    inside.split_once('=').map_or((inside, None), |(name, value)| (name, Some(value)));
                if is_field(option) {
                    return Some(Mention { span: at..at + inside.len() + 2, option, value });
                }
                1
            }
            _ => first.len_utf8(),
        };
    }
}

fn is_field(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_lowercase())
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

fn flag(option: &str, value: Option<&str>) -> String {
    let irregular = IRREGULAR_FLAGS.iter().find(|(field, _)| *field == option);
    let name = irregular.map_or(option, |(_, flag)| flag).replace('_', "-");
    value.map_or_else(|| format!("--{name}"), |value| format!("--{name} {value}"))
}

fn keyword(option: &str, value: Option<&str>) -> String {
    let is_placeholder = |value: &str| value.len() == 1 && value.bytes().all(|byte| byte.is_ascii_uppercase());
    match value {
        None => option.to_owned(),
        Some(value) if value.contains(',') => format!("{option}=({})", value.replace(',', ", ")),
        Some(value) if value.parse::<f64>().is_ok() || is_placeholder(value) => format!("{option}={value}"),
        Some(value) => format!("{option}=\"{value}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_front_end_spells_options_its_own_way() {
        let message = "é: raise `max_edge`, or give `carry=fixed`, `classes=2` or `scale=A,B`; see `relief serve`";
        assert_eq!(
            Speller::flags().spell(message),
            "é: raise --max-edge, or give --carry fixed, --class 2 or --scale A,B; see `relief serve`"
        );
        assert_eq!(
            Speller::keywords().spell(message),
            "é: raise max_edge, or give carry=\"fixed\", classes=2 or scale=(A, B); see `relief serve`"
        );
        assert_eq!(named_option(message), Some("max_edge"));
    }

    #[test]
    fn what_users_wrote_is_left_alone() {
        let speller = Speller::flags().with_names(["my `cell` 2\".csv"]);
        let message = "my `cell` 2\".csv: give `columns`, as no heading but \"`depth`\" is known";
        assert_eq!(speller.spell(message), message.replace("`columns`", "--columns"));
    }
}
