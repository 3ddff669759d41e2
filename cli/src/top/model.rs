//! What `top` shows, and what each key does to it.

use indyscope_control::{ClientError, Row, Status, TopUpdate};
use indyscope_profile::Selection;
use ratatui::{
    crossterm::event::{KeyCode, KeyEvent, KeyModifiers},
    widgets::TableState,
};
use std::cmp::Reverse;

const PAGE: isize = 20;

/// What a key asks of the world outside the screen.
pub enum Action {
    Quit,
    Filter,
    Toggle,
    Save,
}

/// A column of figures to sort by.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    RecentTime,
    Rate,
    Total,
    Calls,
}

impl Order {
    /// From left to right.
    pub const ALL: [Order; 4] = [Order::RecentTime, Order::Rate, Order::Total, Order::Calls];

    fn key(self, row: &Row) -> (u64, u64) {
        match self {
            Order::RecentTime => (row.recent_ns, row.site.total_ns),
            Order::Rate => (row.recent_calls, row.site.calls),
            Order::Total => (row.site.total_ns, 0),
            Order::Calls => (row.site.calls, 0),
        }
    }
}

pub struct Model {
    pub pid: u32,
    pub update: TopUpdate,
    pub order: Order,
    pub filter: String,
    pub is_typing: bool,
    pub table: TableState,
    /// The site that the user moved to. Until then the cursor stays on the first row.
    chosen: Option<u32>,
    /// The site that is shown in full, and how far it is scrolled.
    pub opened: Option<(Row, u16)>,
    /// Stays until the next key.
    pub message: Option<String>,
    /// Why the updates have stopped.
    pub lost: Option<ClientError>,
}

impl Model {
    pub fn new(pid: u32, status: Status) -> Self {
        Self {
            pid,
            update: TopUpdate { status, ..TopUpdate::default() },
            order: Order::RecentTime,
            filter: String::new(),
            is_typing: false,
            table: TableState::default(),
            chosen: None,
            opened: None,
            message: None,
            lost: None,
        }
    }

    pub fn receive(&mut self, update: Result<TopUpdate, ClientError>) {
        match update {
            Ok(update) => self.update = update,
            Err(error) => self.lost = Some(error),
        }
        if let Some((opened, _)) = &mut self.opened
            && let Some(row) = self.update.rows.iter().find(|row| row.site.id == opened.site.id)
        {
            opened.clone_from(row);
        }
    }

    /// The rows to show, in order, and which of them the cursor is on.
    pub fn rows(&self) -> (Vec<&Row>, usize) {
        let selection = Selection { filter: self.filter.clone(), ..Selection::default() };
        let is_shown = selection.predicate();
        let mut rows: Vec<&Row> =
            self.update.rows.iter().filter(|row| is_shown(&row.site)).collect();
        rows.sort_by_key(|row| (Reverse(self.order.key(row)), row.site.id));
        let cursor = rows.iter().position(|row| Some(row.site.id) == self.chosen);
        (rows, cursor.unwrap_or(0))
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Action> {
        self.message = None;
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return (key.code == KeyCode::Char('c')).then_some(Action::Quit);
        }
        if self.is_typing {
            return self.edit_filter(key.code);
        }
        match key.code {
            KeyCode::Char('q') => return Some(Action::Quit),
            KeyCode::Char('t' | ' ') => return Some(Action::Toggle),
            KeyCode::Char('w') => return Some(Action::Save),
            KeyCode::Char('/') => (self.is_typing, self.opened) = (true, None),
            KeyCode::Char('s') | KeyCode::Right => self.shift_order(1),
            KeyCode::Left => self.shift_order(Order::ALL.len() - 1),
            KeyCode::Char('j') | KeyCode::Down => self.scroll(1),
            KeyCode::Char('k') | KeyCode::Up => self.scroll(-1),
            KeyCode::PageDown => self.scroll(PAGE),
            KeyCode::PageUp => self.scroll(-PAGE),
            KeyCode::Enter | KeyCode::Esc if self.opened.is_some() => self.opened = None,
            KeyCode::Enter => {
                let (rows, cursor) = self.rows();
                self.opened = rows.get(cursor).map(|&row| (row.clone(), 0));
            }
            KeyCode::Esc => return self.edit_filter(KeyCode::Esc),
            _ => {}
        }
        None
    }

    fn edit_filter(&mut self, key: KeyCode) -> Option<Action> {
        match key {
            KeyCode::Char(letter) => self.filter.push(letter),
            KeyCode::Backspace => drop(self.filter.pop()),
            KeyCode::Esc => (self.filter, self.is_typing) = (String::new(), false),
            KeyCode::Enter => self.is_typing = false,
            _ => {}
        }
        (!self.is_typing && self.lost.is_none()).then_some(Action::Filter)
    }

    fn shift_order(&mut self, steps: usize) {
        self.order = Order::ALL[(self.order as usize + steps) % Order::ALL.len()];
        self.chosen = None;
    }

    fn scroll(&mut self, lines: isize) {
        if let Some((_, scrolled)) = &mut self.opened {
            *scrolled = scrolled.saturating_add_signed(lines as i16);
            return;
        }
        let (rows, cursor) = self.rows();
        let row = rows.get(cursor.saturating_add_signed(lines)).or(rows.last());
        self.chosen = row.map(|row| row.site.id);
    }
}
