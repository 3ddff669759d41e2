//! The report as one page that needs no network.
//!
//! Users' text reaches it only as JSON, and the scripts put it only into text nodes.
//! `data.js` declares the types of that JSON.

mod flame;
mod sites;
mod summary;
mod text_table;

use crate::breakdown::Breakdown;
use crate::{Profile, Sources};
use serde::Serialize;
use serde_json::ser::Formatter;
use std::io::{self, BufWriter, Write};
use text_table::TextTable;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// The scripts share one global scope. Only the last one renders anything when it loads.
const SCRIPTS: [&str; 12] = [
    include_str!("data.js"),
    include_str!("format.js"),
    include_str!("elements.js"),
    include_str!("address.js"),
    include_str!("summary.js"),
    include_str!("optimizer.js"),
    include_str!("detail.js"),
    include_str!("columns.js"),
    include_str!("sites.js"),
    include_str!("flame.js"),
    include_str!("timeline.js"),
    include_str!("main.js"),
];

/// Writes the page of `profile` to `output`, with excerpts from `sources`.
pub fn write(profile: &Profile, sources: &Sources, output: &mut dyn Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    let page = PAGE.replace("<style></style>", &format!("<style>\n{STYLE}</style>"));
    output.write_all(page.as_bytes())?;
    let (texts, samples) = (TextTable::default(), profile.stacks());
    let breakdown = Breakdown::new(&samples);
    let summary = summary::build_summary(profile, &breakdown, sources, &texts);
    write_data(&mut output, "summary", [summary])?;
    write_data(&mut output, "flame", [flame::build_flame_graph(&samples, &texts)])?;
    write_data(&mut output, "sites", [sites::Columns { sites: &profile.sites, texts: &texts }])?;
    write_data(&mut output, "details", sites::list_details(profile, &breakdown, sources, &texts))?;
    write_data(&mut output, "texts", [texts.into_escaped_texts()])?;
    writeln!(output, "<script>\n'use strict';\n{}</script>", SCRIPTS.join("\n"))?;
    output.flush()
}

/// Writes the data block `NAME-data`, with one line of JSON for each of `values`.
fn write_data(
    output: &mut impl Write,
    name: &str,
    values: impl IntoIterator<Item = impl Serialize>,
) -> io::Result<()> {
    write!(output, r#"<script type="application/jsonl" id="{name}-data">"#)?;
    for value in values {
        value.serialize(&mut serde_json::Serializer::with_formatter(
            &mut *output,
            ScriptFormatter,
        ))?;
        output.write_all(b"\n")?;
    }
    output.write_all(b"</script>\n")
}

/// Escapes `<`, so that no string can end the script element or open a comment in it.
struct ScriptFormatter;

impl Formatter for ScriptFormatter {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        output: &mut W,
        text: &str,
    ) -> io::Result<()> {
        for (index, part) in text.split('<').enumerate() {
            output.write_all(if index == 0 { b"" } else { br"\u003c" })?;
            output.write_all(part.as_bytes())?;
        }
        Ok(())
    }
}
