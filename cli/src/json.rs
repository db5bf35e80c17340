//! What all the JSON has in common.

use serde_json::Value;

use crate::text::is_command;

/// Also escapes the characters that JSON allows in a string but a terminal would obey. They can
/// occur nowhere else, so the meaning stays the same.
pub fn document(value: &Value) -> String {
    let escape = |c: char| {
        if c != '\n' && is_command(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    format!("{value:#}\n").chars().map(escape).collect()
}

/// JSON has no infinity.
pub fn speed(speed: f64) -> Value {
    if speed.is_finite() { speed.into() } else { "max".into() }
}
