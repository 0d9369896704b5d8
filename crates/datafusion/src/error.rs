//! Why a fit to a `DataFrame` gave no model.

use datafusion::error::DataFusionError;
use glmfit::printable;

/// Why a fit to a `DataFrame` gave no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The library refused the model, or the data as a whole.
    #[error("{}", with_caveat(&.0.to_string()))]
    Fit(#[from] glmfit::Error),

    /// The library refused some rows. Only its message comes back from where they are.
    #[error("{}", with_caveat(.0))]
    Rows(String),

    /// A query failed.
    #[error("a query failed: {}", printable(&.0.to_string()))]
    Query(#[from] DataFusionError),

    /// A task or a tally is over [`MAX_MESSAGE`](crate::cluster::MAX_MESSAGE).
    #[error(
        "a pass needs a message of {bytes} bytes, and the limit is {limit}; use fewer columns or levels"
    )]
    TooLarge {
        /// Its size.
        bytes: usize,
        /// The limit.
        limit: usize,
    },
}

/// The library numbers a faulty row within the table that it was given.
fn with_caveat(message: &str) -> String {
    let mut after_rows = message.split("row ").skip(1);
    if after_rows.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        format!("{message} (a DataFrame has no order, so rows are counted within one batch)")
    } else {
        message.into()
    }
}
