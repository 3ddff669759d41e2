//! A table that fits its terminal: it drops optional columns, then shortens the widest text.

use super::style::{Color, Style};
use super::width::{escape_control_chars, truncate_start_to_width, truncate_to_width};
use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;
/// Optional columns go before a text column gets narrower than this.
const MIN_TEXT_WIDTH: usize = 18;
/// One very long name must not pad every other row.
const MAX_COLUMN_WIDTH: usize = 72;

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Numeric,
    Word,
    Text,
    Location,
}

pub(super) struct Column {
    title: String,
    content: Content,
    /// The highest rank is dropped first, and 0 never.
    drop_rank: u8,
}

impl Column {
    /// Aligned right, never shortened.
    pub fn numeric(title: &str) -> Column {
        Column { title: title.to_uppercase(), content: Content::Numeric, drop_rank: 0 }
    }

    /// Never shortened.
    pub fn word(title: &str) -> Column {
        Column { content: Content::Word, ..Column::numeric(title) }
    }

    /// Loses its end when shortened.
    pub fn text(title: &str) -> Column {
        Column { content: Content::Text, ..Column::numeric(title) }
    }

    /// Loses its start when shortened.
    pub fn location(title: &str) -> Column {
        Column { content: Content::Location, ..Column::numeric(title) }
    }

    pub fn optional(self, drop_rank: u8) -> Column {
        Column { drop_rank, ..self }
    }

    fn can_shrink(&self) -> bool {
        matches!(self.content, Content::Text | Content::Location)
    }
}

pub(super) struct Cell {
    text: String,
    color: Color,
}

pub(super) fn cell(text: impl AsRef<str>) -> Cell {
    colored(Color::Plain, text)
}

pub(super) fn colored(color: Color, text: impl AsRef<str>) -> Cell {
    Cell { text: escape_control_chars(text.as_ref()).into_owned(), color }
}

pub(super) struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

/// A column that is shown: its index and its width.
type Slot = (usize, usize);

impl Table {
    pub fn new(columns: impl Into<Vec<Column>>) -> Table {
        Table { columns: columns.into(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl Into<Vec<Cell>>) {
        let mut cells = cells.into();
        cells.resize_with(self.columns.len(), || cell(""));
        self.rows.push(cells);
    }

    pub fn render(&self, style: &Style, out: &mut String) {
        let slots = self.layout(style.width.unwrap_or(usize::MAX));
        let titles: Vec<Cell> =
            self.columns.iter().map(|column| colored(Color::Faint, &column.title)).collect();
        let has_titles = titles.iter().any(|title| !title.text.is_empty());
        for row in has_titles.then_some(&titles).into_iter().chain(&self.rows) {
            let mut line = String::new();
            for &(index, width) in &slots {
                let (content, cell) = (self.columns[index].content, &row[index]);
                let shorten = if content == Content::Location {
                    truncate_start_to_width
                } else {
                    truncate_to_width
                };
                let text = shorten(&cell.text, width);
                let padding = width.saturating_sub(text.width());
                let before = if content == Content::Numeric { padding } else { 0 };
                line += &" ".repeat(before);
                line += &style.paint(cell.color, &text);
                line += &" ".repeat(padding - before + GAP);
            }
            *out += line.trim_end();
            out.push('\n');
        }
    }

    fn layout(&self, room: usize) -> Vec<Slot> {
        let mut slots: Vec<Slot> = (0..self.columns.len())
            .filter_map(|index| {
                let widest = self.rows.iter().map(|row| row[index].text.width()).max()?;
                let width = widest.min(MAX_COLUMN_WIDTH).max(self.columns[index].title.width());
                (widest > 0).then_some((index, width))
            })
            .collect();
        while self.narrowest(&slots, MIN_TEXT_WIDTH) > room {
            let ranks = slots.iter().map(|&(index, _)| self.columns[index].drop_rank);
            match ranks.enumerate().max_by_key(|&(_, rank)| rank) {
                Some((position, 1..)) => slots.remove(position),
                _ => break,
            };
        }
        while self.narrowest(&slots, 4) > room {
            slots.pop();
        }
        while self.narrowest(&slots, MAX_COLUMN_WIDTH) > room {
            let texts = slots.iter_mut().filter(|(index, _)| self.columns[*index].can_shrink());
            let Some((_, width)) = texts.max_by_key(|(_, width)| *width) else { break };
            *width -= 1;
        }
        slots
    }

    /// The table's width if no text column were wider than `text_width`.
    fn narrowest(&self, slots: &[Slot], text_width: usize) -> usize {
        let width = |&(index, width): &Slot| {
            GAP + if self.columns[index].can_shrink() { width.min(text_width) } else { width }
        };
        slots.iter().map(width).sum::<usize>().saturating_sub(GAP)
    }
}
