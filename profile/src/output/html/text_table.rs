//! Interns the page's strings: sites and frames repeat their names, so each is stored once.

use crate::Excerpt;
use crate::text::escape_control_chars;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::RefCell;

/// An index into the page's `texts`. The empty string has index 0.
pub(super) type TextIndex = u32;

/// The first line's number, the marked line's number, and the lines.
pub(super) type InternedExcerpt = (u32, u32, Vec<TextIndex>);

#[derive(Default)]
pub(super) struct TextTable(RefCell<FxHashMap<Box<str>, TextIndex>>);

impl TextTable {
    /// Returns the index of `text`, and adds it if it is new.
    pub fn intern(&self, text: &str) -> TextIndex {
        if text.is_empty() {
            return 0;
        }
        let mut indexes = self.0.borrow_mut();
        indexes.get(text).copied().unwrap_or_else(|| {
            let index = indexes.len() as TextIndex + 1;
            indexes.insert(text.into(), index);
            index
        })
    }

    /// Interns the lines of `excerpt`.
    pub fn intern_excerpt(&self, excerpt: Excerpt) -> InternedExcerpt {
        let lines = excerpt.lines.iter().map(|line| self.intern(line)).collect();
        (excerpt.first_line, excerpt.marked_line, lines)
    }

    /// Returns the texts in index order, with their control characters escaped.
    pub fn into_escaped_texts(self) -> Vec<Box<str>> {
        let indexes = self.0.into_inner();
        let mut texts = vec![Box::default(); indexes.len() + 1];
        for (text, index) in indexes {
            texts[index as usize] = match escape_control_chars(&text) {
                Cow::Owned(escaped) => escaped.into(),
                Cow::Borrowed(_) => text,
            };
        }
        texts
    }
}
