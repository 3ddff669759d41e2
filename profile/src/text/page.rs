//! Collects a report's lines. Nothing reaches them unescaped or too wide.

use super::style::{Color, Style};
use super::table::Table;
use super::width::{escape_control_chars, truncate_to_width, wrap};
use crate::Excerpt;
use crate::units::exact;
use unicode_width::UnicodeWidthStr;

/// Prose is hard to read in longer lines, however wide the window.
const PROSE_WIDTH: usize = 100;

pub(super) struct Page {
    style: Style,
    text: String,
}

impl Page {
    pub fn new(style: &Style) -> Page {
        Page { style: *style, text: String::new() }
    }

    pub fn heading(&mut self, text: &str) {
        self.blank();
        self.write_wrapped(0, Color::Strong, text);
    }

    pub fn blank(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// Wraps the text.
    pub fn write_wrapped(&mut self, indent: usize, color: Color, text: &str) {
        let width = self.style.width.unwrap_or(PROSE_WIDTH).min(PROSE_WIDTH);
        for line in wrap(
            &escape_control_chars(text),
            width.saturating_sub(indent),
            self.style.width.is_some(),
        ) {
            self.push(indent, color, &line);
        }
    }

    /// Keeps the text to one line.
    pub fn line(&mut self, indent: usize, color: Color, text: &str) {
        let room = self.style.width.map_or(usize::MAX, |width| width.saturating_sub(indent));
        self.push(indent, color, &truncate_to_width(&escape_control_chars(text), room));
    }

    /// For text to copy, which neither a cut nor a line break may spoil.
    pub fn verbatim(&mut self, color: Color, text: &str) {
        self.push(0, color, &escape_control_chars(text));
    }

    /// Labels, each with its text wrapped beside it.
    pub fn fields(&mut self, fields: impl IntoIterator<Item = (impl AsRef<str>, String)>) {
        let fields: Vec<_> = fields.into_iter().collect();
        let width = self.style.width.unwrap_or(PROSE_WIDTH);
        let widest =
            fields.iter().map(|(label, _)| escape_control_chars(label.as_ref()).width()).max();
        let label_width = widest.unwrap_or(0).min(width / 2);
        for (label, text) in &fields {
            let mut label =
                truncate_to_width(&escape_control_chars(label.as_ref()), label_width).into_owned();
            let room = width.saturating_sub(label_width + 2);
            for line in wrap(&escape_control_chars(text), room, self.style.width.is_some()) {
                let padding = label_width.saturating_sub(label.width()) + 2;
                let label = self.style.paint(Color::Faint, &std::mem::take(&mut label));
                self.text += &format!("{label}{:padding$}{line}\n", "");
            }
        }
    }

    pub fn excerpt(&mut self, indent: usize, excerpt: &Excerpt) {
        for (number, line) in (excerpt.first_line..).zip(&excerpt.lines) {
            let (mark, color) = if number == excerpt.marked_line {
                ('>', Color::Strong)
            } else {
                (' ', Color::Faint)
            };
            self.line(indent, color, format!("{mark}{number:>5} | {line}").trim_end());
        }
    }

    pub fn and_more(&mut self, all: usize, shown: usize) {
        if all > shown {
            self.line(0, Color::Faint, &format!("… and {} more", exact((all - shown) as u64)));
        }
    }

    pub fn table(&mut self, table: &Table) {
        table.render(&self.style, &mut self.text);
    }

    pub fn finish(self) -> String {
        self.text
    }

    fn push(&mut self, indent: usize, color: Color, line: &str) {
        self.text += &format!("{:indent$}{}\n", "", self.style.paint(color, line));
    }
}
