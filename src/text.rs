//! Text for a terminal.

use std::borrow::Cow;
use std::fmt;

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
    let width_of = |cell: &str| printable(cell).chars().count();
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
