//! Restating an error about one batch of many.

use super::{Error, FormulaError, Row, TableError};

impl Error {
    pub(crate) fn in_file(self, name: &str) -> Self {
        match self {
            Self::Table(TableError::Io { .. } | TableError::Changed { .. }) => self,
            cause => Self::InFile { name: name.into(), cause: cause.into() },
        }
    }

    /// The number of the row that it is about.
    pub(crate) fn row_number_mut(&mut self) -> Option<&mut usize> {
        use TableError::{
            Identifier, NegativeSize, OmittedLevel, OtherType, SimilarLevels, StrayCell, WrongType,
        };
        match self {
            Self::Value { row: Row::Number(row), .. }
            | Self::Predictor { row: Row::Number(row), .. }
            | Self::Response { row: Row::Number(row), .. }
            | Self::Offset { first: Row::Number(row), .. }
            | Self::Formula(
                FormulaError::NotFinite { row, .. }
                | FormulaError::UnseenLevel { row, .. }
                | FormulaError::NegativeCount { row, .. },
            )
            | Self::Table(
                WrongType { row, .. }
                | StrayCell { row, .. }
                | SimilarLevels { row, .. }
                | Identifier { row, .. }
                | NegativeSize { row, .. }
                | OmittedLevel { row, .. }
                | OtherType { row, .. },
            ) => Some(row),
            _ => None,
        }
    }
}
