//! Reading the names of families and links.

use std::fmt::Display;

use crate::error::{Error, Result};

/// A name that takes one number in brackets, and the value that it stands for.
pub(crate) type WithParameter<T> = (&'static str, fn(f64) -> T);

/// Finds the value that displays as `text`, in any case and with any word separator.
pub(crate) fn parse<T: Display>(
    what: &'static str,
    text: &str,
    plain: impl Iterator<Item = T> + Clone,
    with_parameter: &[WithParameter<T>],
) -> Result<T> {
    let letters = |name: &str| name.to_lowercase().replace(['-', '_', '.', ' '], "");
    let found = match text.trim().strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some((name, number)) => with_parameter
            .iter()
            .find(|(known, _)| letters(known) == letters(name))
            .and_then(|(_, make)| number.trim().parse().ok().map(make)),
        None => plain.clone().find(|known| letters(&known.to_string()) == letters(text)),
    };
    found.ok_or_else(|| {
        let others = with_parameter.iter().map(|(name, _)| format!("{name}(NUMBER)"));
        let known: Vec<_> = plain.map(|known| known.to_string()).chain(others).collect();
        Error::UnknownName { what, name: text.to_owned(), known: known.join(", ") }
    })
}
