//! Users' text, and words and numbers for a terminal.

use std::borrow::Cow;
use std::fmt;

use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_width::UnicodeWidthStr;

/// A longer cell overflows its column, so that it does not add its length to every line.
const WIDEST_COLUMN: usize = 200;

/// The text in Unicode's form NFC. An accent may be part of its letter or follow it, and systems
/// differ in which they write.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// The text with every control character written as its escape, such as `\n` or `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Unicode's overrides of direction can reorder whatever follows a name.
    let is_control = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for letter in text.chars() {
        if is_control(letter) {
            escaped.extend(letter.escape_default())
        } else {
            escaped.push(letter)
        }
    }
    escaped.into()
}

/// Writes lines of [`printable`] cells in columns, the first flush left and the rest flush right.
pub(crate) fn write_table(f: &mut impl fmt::Write, lines: &[Vec<String>]) -> fmt::Result {
    let width_of = |cell: &str| printable(cell).width().min(WIDEST_COLUMN);
    let mut widths = vec![0; lines.iter().map(Vec::len).max().unwrap_or(0)];
    for line in lines {
        widths.iter_mut().zip(line).for_each(|(width, cell)| *width = width_of(cell).max(*width));
    }
    for line in lines {
        let mut text = String::new();
        for (column, cell) in line.iter().enumerate() {
            let padding = " ".repeat(widths[column] - width_of(cell));
            match column {
                0 => text.extend([&printable(cell), padding.as_str()]),
                _ => text.extend(["  ", padding.as_str(), &printable(cell)]),
            }
        }
        writeln!(f, "{}", text.trim_end())?;
    }
    Ok(())
}

/// A number to so many significant digits, with an exponent if it is very large or small.
pub(crate) fn number(value: f64, digits: usize) -> String {
    if value.is_nan() {
        return "NA".into();
    }
    if value == 0.0 || value.is_infinite() {
        return (value + 0.0).to_string();
    }
    match value.abs().log10().floor() as i32 {
        power @ -4..=9 => format!("{value:.*}", (digits as i32 - 1 - power).max(0) as usize),
        _ => format!("{value:.*e}", digits - 1),
    }
}

/// A p-value to three digits.
pub(crate) fn p_value(p: f64) -> String {
    if p < 1e-300 { "<1e-300".into() } else { number(p, 3) }
}

/// The first few names, [`quoted`], and how many more there are.
pub(crate) fn list(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(12).map(|name| quoted(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A share as a percentage, without the noise of its binary form.
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", format!("{:.10}", 100.0 * share).trim_end_matches('0').trim_end_matches('.'))
}

/// `1 cell`, but `2 cells`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name or a cell as a message shows it.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(names: &[&str]) -> String {
        let lines: Vec<_> = names.iter().map(|&name| vec![name.into(), "1".into()]).collect();
        let mut text = String::new();
        write_table(&mut text, &lines).unwrap();
        text
    }

    #[test]
    fn columns_line_up_as_a_terminal_shows_them() {
        assert_eq!(table(&["cafe\u{301}", "東京", "tea"]), "cafe\u{301}  1\n東京  1\ntea   1\n");
        assert!(table(&[&"x".repeat(10_000), "a", "b"]).len() < 11_000);
    }
}
