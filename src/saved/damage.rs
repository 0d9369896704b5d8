//! Refusing a file whose parts disagree.

use crate::error::{Error, Result, SavedError};

pub(super) fn damaged(reason: impl ToString) -> Error {
    SavedError::Damaged { reason: reason.to_string() }.into()
}

/// Fails, as a damaged file, unless something `holds`.
pub(super) fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(otherwise)) }
}
