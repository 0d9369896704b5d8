//! Making the errors that point into a formula's text.

use std::ops::Range;

use crate::error::{Error, FormulaError, Place};

impl FormulaError {
    pub(super) fn syntax(text: &str, span: &Range<usize>, reason: impl Into<String>) -> Error {
        Self::Syntax { reason: reason.into(), place: Place::new(text, span) }.into()
    }

    pub(super) fn invalid(text: &str, span: &Range<usize>, reason: impl Into<String>) -> Error {
        Self::Invalid { reason: reason.into(), place: Place::new(text, span) }.into()
    }

    /// The same error, for text that is some other `subject` than a formula.
    pub(super) fn about(subject: &'static str, mut error: Error) -> Error {
        if let Error::Formula(Self::Syntax { place, .. } | Self::Invalid { place, .. }) = &mut error
        {
            place.subject = subject;
        }
        error
    }

    pub(super) fn check_size(what: &'static str, asked: u128, limit: usize) -> Result<(), Self> {
        if asked > limit as u128 { Err(Self::TooLarge { what, asked, limit }) } else { Ok(()) }
    }
}
