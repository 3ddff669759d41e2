//! Draws `top`. Every piece of the user's text passes through [`escape_control_chars`].

use super::model::{Model, Order};
use crate::live::describe;
use indyscope_control::Row;
use indyscope_profile::{
    Mode, Profile, Sources,
    text::{self, escape_control_chars, truncate_start_to_width},
    units,
};
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Style, Stylize},
    text::Line,
    widgets::{self, Paragraph, Table},
};

const TABLE_KEYS: &str = "q quit  t toggle  s sort  / filter  Enter open  w save";
const SITE_KEYS: &str = "q quit  t toggle  Esc back  w save";
const METRIC_WIDTH: u16 = 8;
const STATE_WIDTH: u16 = 8;

pub fn draw(screen: &mut Frame, model: &mut Model) {
    let parts = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
    let [head, body, foot] = Layout::vertical(parts).areas(screen.area());
    screen.render_widget(describe(model.pid, &model.update.status).bold(), head);
    match &mut model.opened {
        Some((row, scrolled)) => draw_site(screen, body, row, scrolled),
        None => draw_table(screen, body, model),
    }
    screen.render_widget(footer(model), foot);
}

fn footer(model: &Model) -> Line<'static> {
    let filter = escape_control_chars(&model.filter);
    if model.is_typing {
        format!("filter: {filter}_").into()
    } else if let Some(error) = &model.lost {
        format!("{}. Press q to quit.", escape_control_chars(&error.to_string())).reversed().into()
    } else if let Some(message) = &model.message {
        escape_control_chars(message).into_owned().bold().into()
    } else if model.opened.is_some() {
        SITE_KEYS.dim().into()
    } else if filter.is_empty() {
        TABLE_KEYS.dim().into()
    } else {
        format!("filter: {filter} (Esc clears)  {TABLE_KEYS}").dim().into()
    }
}

fn draw_site(screen: &mut Frame, area: Rect, row: &Row, scrolled: &mut u16) {
    let style = text::Style { width: Some(area.width.into()), color: false };
    let page = text::site(&Profile::default(), &row.site, &Sources::default(), &style);
    *scrolled = (page.lines().count() as u16).saturating_sub(area.height).min(*scrolled);
    screen.render_widget(Paragraph::new(page).scroll((*scrolled, 0)), area);
}

fn draw_table(screen: &mut Frame, area: Rect, model: &mut Model) {
    let (rows, cursor) = model.rows();
    if rows.is_empty() {
        let hint = match model.update.status.mode {
            _ if !model.filter.is_empty() => "No called site matches the filter.",
            Mode::Off => "Profiling is off. Press t to start it.",
            _ => "No site has been called yet.",
        };
        return screen.render_widget(hint, area);
    }
    let for_text = area.width.saturating_sub(4 * (METRIC_WIDTH + 1) + STATE_WIDTH + 3);
    let (name_width, place_width) = (for_text / 4, for_text * 2 / 5);
    let text_widths = [name_width, place_width, STATE_WIDTH, for_text - name_width - place_width];
    let widths = [[METRIC_WIDTH; 4], text_widths].concat();

    let metric_titles = Order::ALL.map(|order| {
        let mark = if order == model.order { "▼" } else { "" };
        Line::from(format!("{mark}{}", title(order))).right_aligned()
    });
    let titles =
        metric_titles.into_iter().chain(["NAME", "PLACE", "STATE", "RECEIVERS"].map(Line::from));
    let lines = rows.iter().map(|row| {
        let figures = Order::ALL.map(|order| metric(order, row, model.update.interval_ns));
        let site = &row.site;
        let texts = [
            escape_control_chars(&site.name).into_owned(),
            truncate_start_to_width(
                &escape_control_chars(&site.short_location()),
                place_width.into(),
            )
            .into_owned(),
            site.short_state(),
            escape_control_chars(&site.receiver_summary()).into_owned(),
        ];
        let figures = figures.map(|metric| Line::from(metric).right_aligned());
        widgets::Row::new(figures.into_iter().chain(texts.map(Line::from)))
    });
    let table = Table::new(lines, widths)
        .header(widgets::Row::new(titles).bold().underlined())
        .row_highlight_style(Style::new().reversed());
    model.table.select(Some(cursor));
    screen.render_stateful_widget(table, area, &mut model.table);
}

fn title(order: Order) -> &'static str {
    match order {
        Order::RecentTime => "TIME",
        Order::Rate => "CALLS/S",
        Order::Total => "TOTAL",
        Order::Calls => "CALLS",
    }
}

fn metric(order: Order, row: &Row, interval_ns: u64) -> String {
    match order {
        Order::Total => units::duration(row.site.total_ns),
        Order::Calls => row.site.format_calls(),
        _ if interval_ns == 0 => "-".into(),
        Order::RecentTime => units::percent(units::share(row.recent_ns, interval_ns)),
        Order::Rate => {
            let rate = units::per_second(row.recent_calls, interval_ns).round() as u64;
            row.site.call_accuracy().format_short(rate)
        }
    }
}
