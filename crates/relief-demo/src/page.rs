//! The demo's `index.html`.

use minijinja::{Environment, context, value::Serde};
use serde::Serialize;

/// One part of the page. All of its text is plain.
#[derive(Debug, Default, Serialize)]
pub(super) struct Section {
    question: String,
    text: String,
    /// Each one's file and caption.
    figures: Vec<[String; 2]>,
    /// Each one's value and label.
    facts: Vec<[String; 2]>,
    commands: Vec<String>,
    files: Vec<String>,
}

impl Section {
    /// A section under the question that it answers, with a few sentences on what it shows.
    pub fn new(question: &str, text: &str) -> Self {
        Self { question: question.into(), text: text.into(), ..Self::default() }
    }

    /// With a picture from the demo's folder. Two or more stand side by side.
    pub fn figure(mut self, file: &str, caption: &str) -> Self {
        self.figures.push([file.into(), caption.into()]);
        self
    }

    /// With a figure from a job's result, and what it counts.
    pub fn fact(mut self, value: impl ToString, label: &str) -> Self {
        self.facts.push([value.to_string(), label.into()]);
        self
    }

    /// With a command that gives the same result when run in the demo's folder.
    pub fn command(mut self, line: &str) -> Self {
        self.commands.push(line.into());
        self
    }

    /// With links to files in the demo's folder.
    pub fn files(mut self, names: &[&str]) -> Self {
        self.files.extend(names.iter().map(|&name| name.into()));
        self
    }
}

pub(super) fn html(sections: &[Section]) -> String {
    let values =
        context!(sections => Serde(sections), style => include_str!("page.css"), version => env!("CARGO_PKG_VERSION"));
    // A name that ends in .html turns escaping on.
    Environment::new().render_named_str("page.html", include_str!("page.html"), values).expect("the template is sound")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_everywhere() {
        let text = "\"><script>";
        let page = html(&[Section::new(text, text).figure(text, text).fact(text, text).command(text).files(&[text])]);
        assert!(!page.contains("<script"));
        assert_eq!(page.matches("&quot;&gt;&lt;script&gt;").count(), 12);
    }
}
