//! The demo's `index.html`.

/// One part of the page. All of its text is plain.
#[derive(Debug, Default)]
pub(super) struct Section {
    question: String,
    text: String,
    figures: String,
    facts: String,
    commands: String,
    files: Vec<String>,
}

impl Section {
    /// A section under the question that it answers, with a few sentences on what it shows.
    pub fn new(question: &str, text: &str) -> Self {
        Self { question: escaped(question), text: escaped(text), ..Self::default() }
    }

    /// With a picture from the demo's folder. Two or more stand side by side.
    pub fn figure(mut self, file: &str, caption: &str) -> Self {
        let (file, caption) = (escaped(file), escaped(caption));
        self.figures += &format!(
            "<figure><a href=\"{file}\"><img src=\"{file}\" alt=\"{caption}\"></a><figcaption>{caption}</figcaption></figure>\n"
        );
        self
    }

    /// With a figure from a job's result, and what it counts.
    pub fn fact(mut self, value: impl ToString, label: &str) -> Self {
        self.facts += &format!("<div><dt>{}</dt><dd>{}</dd></div>\n", escaped(label), escaped(&value.to_string()));
        self
    }

    /// With a command that gives the same result when run in the demo's folder.
    pub fn command(mut self, line: &str) -> Self {
        self.commands += &format!("<code>{}</code>", escaped(line));
        self
    }

    /// With links to files in the demo's folder.
    pub fn files(mut self, names: &[&str]) -> Self {
        self.files.extend(names.iter().map(|name| format!("<a href=\"{0}\">{0}</a>", escaped(name))));
        self
    }
}

/// A count with its thousands apart.
pub(super) fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn html(sections: &[Section]) -> String {
    let (mut links, mut body) = (String::new(), String::new());
    for (Section { question, text, figures, facts, commands, files }, number) in sections.iter().zip(1..) {
        links += &format!("<a href=\"#part{number}\">{question}</a>\n");
        body += &format!(
            "<section id=\"part{number}\">\n<h2>{question}</h2>\n<p>{text}</p>\n<dl>\n{facts}</dl>\n\
             <div class=\"figures\">\n{figures}</div>\n<pre>{commands}</pre>\n<p class=\"files\">{}</p>\n</section>\n",
            files.join("\n")
        );
    }
    let version = env!("CARGO_PKG_VERSION");
    format!(include_str!("page.html"), style = include_str!("page.css"), links = links, body = body, version = version)
}
