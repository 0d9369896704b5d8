//! Writing results.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use serde::Serialize;

use crate::failure::Outcome;

/// Unlike `println!`, this does not panic when the pipe has closed.
pub fn print(text: impl Display) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{}", text.to_string().trim_end())?;
    Ok(out.flush()?)
}

/// For output that has no place of its own for a warning.
pub fn warn(warning: impl Display) {
    _ = writeln!(io::stderr(), "warning: {warning}");
}

pub fn print_json(value: &impl Serialize) -> Outcome {
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
    // JSON may hold raw the control characters above ASCII, which some terminals obey.
    let escape = |json: String, control: char| match json.contains(control) {
        true => json.replace(control, &format!("\\u{:04x}", u32::from(control))),
        false => json,
    };
    print(('\u{7f}'..='\u{9f}').fold(json, escape))
}

/// A file for a picture, whose name promises no other format.
pub fn svg_file() -> impl TypedValueParser<Value = PathBuf> {
    const OTHERS: [&str; 7] = ["png", "jpg", "jpeg", "gif", "tiff", "pdf", "eps"];
    PathBufValueParser::new().try_map(|path| {
        let extension = path.extension().unwrap_or_default();
        let is_other = OTHERS.iter().any(|other| extension.eq_ignore_ascii_case(other));
        if is_other { Err("a picture is SVG, so end its name in .svg") } else { Ok(path) }
    })
}
