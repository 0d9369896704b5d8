//! One cell of a table.

use std::fmt;

use super::cell;

/// One cell of a table or field of a record.
///
/// Made with `From` out of a number, a `bool` or text, or an option of one. An integer past 2⁵³ is
/// rounded, so give such an identifier as text.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// No value.
    Missing,
    /// A number. NaN counts as missing.
    Number(f64),
    /// True or false.
    Boolean(bool),
    /// Text.
    Text(&'a str),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Missing => f.pad("NA"),
            Self::Number(value) => f.pad(&cell::label(value)),
            Self::Boolean(value) => f.pad(if value { "TRUE" } else { "FALSE" }),
            Self::Text(text) => f.pad(text),
        }
    }
}

impl From<f64> for Value<'_> {
    fn from(value: f64) -> Self {
        if value.is_nan() { Self::Missing } else { Self::Number(value) }
    }
}

macro_rules! from_numbers {
    ($($number:ty),+) => {$(
        impl From<$number> for Value<'_> {
            fn from(value: $number) -> Self {
                Self::from(value as f64)
            }
        }
    )+};
}

from_numbers!(f32, i32, i64, u32, u64, usize);

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}
