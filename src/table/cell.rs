//! What the text of one cell means.

use serde::{Deserialize, Serialize};

/// The character between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecimalMark {
    /// `12.5`
    #[default]
    Point,
    /// `12,5`
    Comma,
}

#[cfg(feature = "csv")]
impl DecimalMark {
    pub(super) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }
}

/// Only these are missing among text, so that a level such as `None` survives.
#[cfg(feature = "csv")]
pub(super) fn is_missing_text(cell: &str) -> bool {
    matches!(cell, "" | "NA")
}

pub(crate) fn is_missing_number(cell: &str) -> bool {
    const WORDS: [&str; 11] =
        ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "\\N", ".", "?"];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// The number in a cell, NaN if it is missing, or `None` if it holds something else.
pub(crate) fn number(cell: &str, mark: DecimalMark) -> Option<f64> {
    let plain = match mark {
        DecimalMark::Point => cell.parse().ok(),
        DecimalMark::Comma if cell.contains('.') => None,
        DecimalMark::Comma => cell.replacen(',', ".", 1).parse().ok(),
    };
    plain.or_else(|| is_missing_number(cell).then_some(f64::NAN)).or_else(|| {
        let magnitude = cell.strip_prefix('−').filter(|rest| !rest.starts_with(['−', '-']))?;
        number(magnitude, mark).map(|value| -value)
    })
}

/// 1 or 0, NaN if the cell is missing, or `None` if it holds something else.
pub(crate) fn boolean(cell: &str) -> Option<f64> {
    if cell.eq_ignore_ascii_case("true") {
        Some(1.0)
    } else if cell.eq_ignore_ascii_case("false") {
        Some(0.0)
    } else {
        is_missing_number(cell).then_some(f64::NAN)
    }
}

/// Whether a number's spelling says more than its value: `007`, or more digits than a double holds.
pub(super) fn is_code(cell: &[u8]) -> bool {
    matches!(cell, [b'0', b'0'..=b'9', ..])
        || (cell.len() > 15 && cell.iter().all(u8::is_ascii_digit))
}

/// The first two cells that spell one number in different ways, as `1.1` and `1.10` do.
pub(super) fn twins<'a>(
    cells: impl IntoIterator<Item = &'a String>,
    mark: DecimalMark,
) -> Option<[&'a String; 2]> {
    let mut spellings = foldhash::HashMap::default();
    cells.into_iter().find_map(|cell| {
        let value = number(cell, mark).filter(|value| value.is_finite())?;
        let first = *spellings.entry(value.to_bits()).or_insert(cell);
        (first != cell).then_some([first, cell])
    })
}

/// A number as the name of a level: whole numbers in full, others as R prints them.
pub(crate) fn label(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        (value + 0.0).to_string()
    } else {
        short(value)
    }
}

/// A fraction to the 15 digits by which R names and matches it, so that 3 × 0.1 is 0.3.
pub(crate) fn rounded(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) }
}

/// The shorter of fixed and scientific notation, as R writes a constant: `10000` but `1e+05`.
pub(crate) fn short(value: f64) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "Inf" } else { "-Inf" }.into();
    }
    let (fixed, scientific) = (value.to_string(), with_c_exponent(&format!("{value:e}")));
    if fixed.len() <= scientific.len() { fixed } else { scientific }
}

/// Rewrites Rust's `1.50e5` as C's `1.5e+05`.
pub(crate) fn with_c_exponent(scientific: &str) -> String {
    let Some((digits, exponent)) = scientific.split_once('e') else { return scientific.into() };
    let digits = if digits.contains('.') { digits.trim_end_matches('0') } else { digits };
    let (sign, exponent) = exponent.strip_prefix('-').map_or(('+', exponent), |rest| ('-', rest));
    format!("{}e{sign}{exponent:0>2}", digits.trim_end_matches('.'))
}

/// As [`boolean`], where the column is known to be one, so that 1 and 0 can mean nothing else.
pub(crate) fn boolean_or_bit(cell: &str) -> Option<f64> {
    boolean(cell).or_else(|| cell.parse().ok().filter(|&bit| bit == 0.0 || bit == 1.0))
}
