//! The three models for classes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::error::{Error, Result};

/// How a model turns predictors into the probabilities of its classes.
///
/// It displays and parses as `multinomial`, `one-versus-rest` or `ordinal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ClassKind {
    /// See [`Multinomial`](crate::Multinomial).
    Multinomial,
    /// See [`OneVersusRest`](crate::OneVersusRest).
    OneVersusRest,
    /// See [`Ordinal`](crate::Ordinal).
    Ordinal,
}

impl ClassKind {
    /// Refuses what has no meaning for this kind of model.
    pub(crate) fn check_data(self, data: &Data) -> Result<()> {
        if data.trials.is_some() {
            Err(self.refusal("trials"))
        } else if data.offset.is_some() && self != Self::Ordinal {
            Err(self.refusal("an offset"))
        } else {
            Ok(())
        }
    }

    pub(super) fn refusal(self, option: &str) -> Error {
        Error::Combination { first: option.into(), second: format!("the {self} model") }
    }
}

impl fmt::Display for ClassKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Multinomial => "multinomial",
            Self::OneVersusRest => "one-versus-rest",
            Self::Ordinal => "ordinal",
        })
    }
}

impl FromStr for ClassKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let kinds = [Self::Multinomial, Self::OneVersusRest, Self::Ordinal];
        crate::naming::parse("model for classes", text, kinds.into_iter(), &[])
    }
}
