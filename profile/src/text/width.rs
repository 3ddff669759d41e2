//! Users' text in terminal cells.

use std::borrow::Cow;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Spells out what a terminal would obey: control characters, and marks that reorder a line.
pub fn escape_control_chars(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut spelled = String::new();
    for c in text.chars() {
        if is_unsafe(c) { spelled.extend(c.escape_default()) } else { spelled.push(c) }
    }
    spelled.into()
}

/// The start of the text, in at most `width` cells.
pub fn truncate_to_width(text: &str, width: usize) -> Cow<'_, str> {
    match width.checked_sub(1) {
        _ if text.width() <= width => text.into(),
        Some(room) => format!("{}…", prefix(text, room)).into(),
        None => "".into(),
    }
}

/// The end of the text, in at most `width` cells: a place must keep its line number.
pub fn truncate_start_to_width(text: &str, width: usize) -> Cow<'_, str> {
    match width.checked_sub(1) {
        _ if text.width() <= width => text.into(),
        Some(room) => {
            format!("…{}", &text[text.len() - fitting(text.chars().rev(), room)..]).into()
        }
        None => "".into(),
    }
}

/// Breaks at spaces. A word longer than a line is split only if `strict`.
pub(super) fn wrap(text: &str, width: usize, strict: bool) -> Vec<String> {
    // Two cells hold any character, so splitting always makes progress.
    let width = width.max(2);
    let mut lines = Vec::new();
    let mut line = String::new();
    for mut word in text.split(' ') {
        if !line.is_empty() && line.width() + 1 + word.width() > width {
            lines.push(std::mem::take(&mut line));
        }
        while strict && (1..word.len()).contains(&prefix(word, width).len()) {
            let (head, rest) = word.split_at(prefix(word, width).len());
            lines.push(head.into());
            word = rest;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    lines.push(line);
    lines
}

fn prefix(text: &str, width: usize) -> &str {
    &text[..fitting(text.chars(), width)]
}

/// How many bytes of these characters fit.
fn fitting(chars: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |&c: &char| {
        // The emoji selector has no width, but widens the character before it.
        used += if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) };
        used <= width
    };
    chars.take_while(fits).map(char::len_utf8).sum()
}
