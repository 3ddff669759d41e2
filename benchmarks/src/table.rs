//! A Markdown table on stdout, printed row by row as the figures come in.

use std::fmt::Display;

pub struct Table {
    /// Held back until the first row, so that a table which `--filter` empties prints nothing.
    head: Option<String>,
}

impl Table {
    pub fn new(title: &str, columns: &[&str]) -> Self {
        let rule = "| --- ".repeat(columns.len());
        Self { head: Some(format!("\n### {title}\n\n| {} |\n{rule}|", columns.join(" | "))) }
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        if let Some(head) = self.head.take() {
            println!("{head}");
        }
        let cells: Vec<String> =
            cells.iter().map(|cell| cell.to_string().replace('|', "\\|")).collect();
        println!("| {} |", cells.join(" | "));
    }
}
