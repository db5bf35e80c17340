//! Names and numbers, as people read them.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use simtick::{PacerInfo, Time};

/// Writes a line to standard error. `eprintln!` would panic if that is closed.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "simtick: {message}");
}

/// Whether a terminal would obey this character instead of showing it: the control codes, the
/// line separators, and the marks that reorder text.
pub fn is_command(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: &str) -> String {
    let show = |c: char| if is_command(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(show).collect()
}

/// What to call the pacer `id`: its name, with the id if that alone does not single it out.
pub fn label(pacers: &[PacerInfo], id: u64) -> String {
    let name = pacers.iter().find(|pacer| pacer.id == id).map_or("", PacerInfo::name);
    let is_shared = pacers.iter().any(|other| other.id != id && other.name() == name);
    let id = if is_shared || name.trim().is_empty() { format!("#{id}") } else { String::new() };
    printable(name) + &id
}

/// A simulation time, exactly, to at least the millisecond.
pub fn time(time: Time) -> String {
    format!("{} s", seconds(time))
}

pub fn seconds(time: Time) -> String {
    let nanos = format!("{:09}", time.subsec_nanos());
    let digits = nanos.trim_end_matches('0').len().max(1).next_multiple_of(3);
    format!("{}.{}", time.secs(), &nanos[..digits])
}

/// A span of wall time, to three digits.
pub fn span(span: Duration) -> String {
    let (unit, nanos) = match span.as_nanos() {
        0 => return "0".into(),
        nanos @ 1..1_000 => return format!("{nanos} ns"),
        1_000..999_500 => ("µs", 1e3),
        999_500..999_500_000 => ("ms", 1e6),
        _ => ("s", 1e9),
    };
    format!("{} {unit}", rounded(span.as_nanos() as f64 / nanos))
}

/// To three digits, or to the nearest whole number if that has more.
pub fn rounded(value: f64) -> String {
    let decimals = if value > 0.0 { 2.0 - (value / 0.9995).log10().floor() } else { 0.0 };
    format!("{value:.*}", decimals.clamp(0.0, 9.0) as usize)
}

/// A requested speed, as `simtick speed` reads it.
pub fn speed(speed: f64) -> String {
    match speed {
        f64::INFINITY => "max".into(),
        1e-6..1e9 => speed.to_string(),
        _ => format!("{speed:e}"),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_have_three_digits_on_both_sides_of_a_unit() {
        let nanos = [0, 999, 1_000, 9_994, 9_996, 999_499, 999_500, 1_234_000_000_000];
        assert_eq!(
            nanos.map(|nanos| span(Duration::from_nanos(nanos))),
            ["0", "999 ns", "1.00 µs", "9.99 µs", "10.0 µs", "999 µs", "1.00 ms", "1234 s"]
        );
    }

    #[test]
    fn times_lose_no_digit() {
        let times = [0, 1_500_000_000, 1_000_100_000, 1].map(Time::from_nanos);
        assert_eq!(times.map(time), ["0.000 s", "1.500 s", "1.000100 s", "0.000000001 s"]);
        assert_eq!(seconds(Time::MAX), "18446744073709551615.999999999");
    }
}
