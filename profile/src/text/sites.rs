//! The tables that have a site in each row.

use super::style::Color;
use super::table::{Cell, Column, Table, cell, colored};
use crate::units::{count, duration, percent, share};
use crate::{Site, SortKey, State};

/// Where the time goes. A sort key without a column of its own gets one.
pub(super) fn time_table(sites: &[&Site], running_ns: u64, sort: SortKey) -> Table {
    use SortKey::*;
    let has_column = matches!(sort, SelfTime | Total | Dispatch | Calls | Receivers);
    let rank = |key: SortKey, rank: u8| if key == sort { 0 } else { rank };
    let mut table = Table::new([
        Column::numeric("id").optional(1),
        Column::numeric(sort.name()),
        Column::numeric("self"),
        Column::numeric("%").optional(2),
        Column::numeric("total").optional(rank(Total, 4)),
        Column::numeric("dispatch").optional(rank(Dispatch, 3)),
        Column::numeric("calls"),
        Column::word("state"),
        Column::text("call"),
        Column::location("place"),
        Column::text("receivers").optional(5),
    ]);
    for site in sites {
        table.row([
            id(site),
            cell(if has_column { String::new() } else { metric(sort, sort.of(site)) }),
            cell(duration(site.busy_self_ns())),
            cell(percent(share(site.busy_self_ns(), running_ns))),
            cell(duration(site.busy_total_ns())),
            dispatch(site),
            cell(site.format_calls()),
            state(site),
            name(site),
            cell(site.short_location()),
            cell(site.receiver_summary()),
        ]);
    }
    table
}

pub(super) fn receiver_table(sites: &[&Site]) -> Table {
    let mut table = Table::new([
        Column::numeric("id").optional(1),
        Column::numeric("calls"),
        Column::numeric("dispatch").optional(3),
        Column::word("state").optional(2),
        Column::text("call"),
        Column::location("place"),
        Column::text("receivers"),
    ]);
    for site in sites {
        let (calls, place) = (cell(site.format_calls()), cell(site.short_location()));
        let receivers = cell(site.receiver_summary());
        table.row([id(site), calls, dispatch(site), state(site), name(site), place, receivers]);
    }
    table
}

pub(super) fn metric(key: SortKey, value: u64) -> String {
    if key.is_time() { duration(value) } else { count(value) }
}

fn id(site: &Site) -> Cell {
    colored(Color::Faint, site.id.to_string())
}

fn name(site: &Site) -> Cell {
    colored(Color::Name, &site.name)
}

fn dispatch(site: &Site) -> Cell {
    cell(if site.is_dispatch_known() { duration(site.dispatch_ns()) } else { String::new() })
}

fn state(site: &Site) -> Cell {
    let color = match site.state {
        State::Megamorphic => Color::Bad,
        State::Polymorphic => Color::Warning,
        _ => Color::Plain,
    };
    colored(color, site.short_state())
}
