//! A report as one HTML page that works offline. Whatever text it is given stays text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use crate::Canvas;
use crate::exhibit::Exhibit;

const VIEW_SCRIPT: &str =
    concat!(include_str!("exhibit/geometry.js"), include_str!("exhibit/painter.js"), include_str!("exhibit/view.js"));

/// A page that is built from the top down.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    title: String,
    subtitle: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    Heading { text: String },
    Text { text: String },
    Verdict { text: String, good: bool },
    Figures { figures: Vec<[String; 2]> },
    Pictures { pictures: Vec<[String; 2]> },
    View { scene: String, meshes: String },
    Table { headings: Vec<String>, rows: Vec<Vec<String>> },
    List { rows: Vec<[String; 2]> },
}

fn pairs(pairs: impl IntoIterator<Item = (impl Into<String>, String)>) -> Vec<[String; 2]> {
    pairs.into_iter().map(|(name, value)| [name.into(), value]).collect()
}

impl Report {
    /// An empty report.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: subtitle.into(), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading { text: text.into() });
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text { text: text.into() });
    }

    /// Adds a line that stands out as good or bad news.
    pub fn verdict(&mut self, good: bool, text: impl Into<String>) {
        self.blocks.push(Block::Verdict { text: text.into(), good });
    }

    /// Adds a row of large figures, each with its name.
    pub fn figures(&mut self, figures: impl IntoIterator<Item = (impl Into<String>, String)>) {
        self.blocks.push(Block::Figures { figures: pairs(figures) });
    }

    /// Adds pictures side by side, each with its description.
    pub fn pictures<'a>(&mut self, pictures: impl IntoIterator<Item = (&'a str, &'a Canvas)>) {
        let encoded =
            pictures.into_iter().map(|(description, canvas)| (description, STANDARD.encode(canvas.small_png())));
        self.blocks.push(Block::Pictures { pictures: pairs(encoded) });
    }

    /// Adds a 3D view that turns, zooms, reads the value under the pointer and flies to each finding.
    pub fn view(&mut self, exhibit: &Exhibit) {
        let (scene, meshes) = exhibit.encode();
        self.blocks.push(Block::View { scene, meshes: STANDARD.encode(meshes) });
    }

    /// Adds a table of figures.
    pub fn table(&mut self, headings: Vec<String>, rows: Vec<Vec<String>>) {
        self.blocks.push(Block::Table { headings, rows });
    }

    /// Adds names and their values, one under the other.
    pub fn list(&mut self, rows: impl IntoIterator<Item = (impl Into<String>, String)>) {
        self.blocks.push(Block::List { rows: pairs(rows) });
    }

    /// The page.
    pub fn html(&self) -> String {
        let has_view = self.blocks.iter().any(|block| matches!(block, Block::View { .. }));
        let mut pages = Environment::new();
        pages.add_global("script", if has_view { VIEW_SCRIPT } else { "" });
        pages.add_global("view_style", if has_view { include_str!("exhibit/view.css") } else { "" });
        // The name's extension turns escaping on.
        let page = pages.render_named_str("report.html", include_str!("report.html"), Serde(self));
        page.expect("the template is valid and uses only the report's fields")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Color;

    #[test]
    fn text_stays_text_in_every_block() {
        let text = "\"><script>alert(1)</script>";
        let mut report = Report::new(text, text);
        report.heading(text);
        report.text(text);
        report.verdict(true, text);
        report.figures([(text, text.into())]);
        report.pictures([(text, &Canvas::new(1, 1, Color::INK))]);
        report.table(vec![text.into()], vec![vec![text.into()]]);
        report.list([(text, text.into())]);
        let page = report.html();
        assert!(!page.contains("<script") && page.contains("src=\"data:image/png;base64,iVBOR"));
        assert_eq!(page.matches("&quot;&gt;&lt;script&gt;").count(), 14);
    }
}
