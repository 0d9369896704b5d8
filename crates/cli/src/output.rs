//! Writing results to standard output.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

use crate::failure::Outcome;

/// A number in JSON: `null` for NaN, and `"inf"` or `"-inf"` for the infinities.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if value.is_nan() => serializer.serialize_none(),
            value if value.is_infinite() => serializer.collect_str(&value),
            value => serializer.serialize_f64(value),
        }
    }
}

/// Unlike `println!`, this does not panic when the pipe has closed.
pub fn print(text: impl Display) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", text.to_string().trim_end())?;
    Ok(out.flush()?)
}

pub fn print_json(value: &impl Serialize) -> Outcome {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
    // JSON may hold raw the control characters above ASCII, which some terminals obey.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.into(),
    };
    print(json.chars().map(escape).collect::<String>())
}
