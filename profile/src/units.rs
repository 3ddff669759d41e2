//! SiteMetrics as people read them: three significant digits and a unit.

/// `870 ns`, `1.25 ms`, `43.0 s`, `2.50 h`.
pub fn duration(ns: u64) -> String {
    const UNITS: [(f64, &str); 6] =
        [(1.0, " ns"), (1e3, " µs"), (1e6, " ms"), (1e9, " s"), (60e9, " min"), (3600e9, " h")];
    if ns == 0 { "0".into() } else { scaled(ns, &UNITS) }
}

/// `870`, `12.5k`, `1.00G`: for tables.
pub fn count(count: u64) -> String {
    scaled(count, &[(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T")])
}

/// `870 B`, `12.5 KiB`.
pub fn bytes(bytes: u64) -> String {
    scaled(
        bytes,
        &[(1.0, " B"), (1024.0, " KiB"), (1_048_576.0, " MiB"), (1_073_741_824.0, " GiB")],
    )
}

/// `1,234,567`: every digit.
pub fn exact(count: u64) -> String {
    let digits = count.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 site`, `1,200 sites`.
pub fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", exact(count), if count == 1 { "" } else { "s" })
}

/// `part / whole`, and 0 where there is no whole.
pub fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// `42%`, `3.5%`, `<0.1%`, from a share of 1.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        ..0.05 => "<0.1%".into(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// How many a second, over `ns`.
pub fn per_second(count: u64, ns: u64) -> f64 {
    share(count, ns) * 1e9
}

/// A sum that stops at the largest value, since a file may hold any metrics.
pub fn sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}

fn scaled(value: u64, units: &[(f64, &str)]) -> String {
    let fitting = units.iter().find(|(size, _)| value as f64 / size < 999.5);
    let &(size, unit) = fitting.or(units.last()).unwrap_or(&(1.0, ""));
    let scaled = value as f64 / size;
    let decimals = match scaled {
        _ if size == 1.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{scaled:.decimals$}{unit}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_moves_up_to_the_next_unit() {
        assert_eq!(duration(999), "999 ns");
        assert_eq!(duration(999_999), "1.00 ms");
        assert_eq!(duration(9_999_000), "10.0 ms");
        assert_eq!(duration(1_200_000_000_000), "20.0 min");
        assert_eq!(count(999_600), "1.00M");
        assert_eq!(exact(1_234_567), "1,234,567");
        assert_eq!([percent(0.0), percent(0.0001), percent(0.0999)], ["0%", "<0.1%", "10%"]);
    }
}
