//! JSON with one site per line: nearly as small as the compact form, and fit for `grep`.

use serde::Serialize;
use serde_json::ser::Formatter;
use std::io::{self, BufWriter, Write};

pub fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    // A buffer of known type spares a dynamic call for every token.
    let mut out = BufWriter::new(out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Lines::default()))?;
    out.write_all(b"\n")?;
    out.flush()
}

/// Starts a line for each field of the outer object, and for each element of its arrays.
#[derive(Default)]
struct Lines {
    depth: usize,
}

impl Formatter for Lines {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first, b"\n ")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first, b"\n  ")
    }
}

impl Lines {
    fn separate<W: ?Sized + Write>(&self, out: &mut W, first: bool, line: &[u8]) -> io::Result<()> {
        if !first {
            out.write_all(b",")?;
        }
        if self.depth == 1 { out.write_all(line) } else { Ok(()) }
    }
}
