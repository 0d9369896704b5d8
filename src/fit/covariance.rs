//! The ways of estimating the coefficients' covariance.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// How a fit's covariance was estimated.
///
/// The robust kinds are sandwiches B (Σ aᵢ sᵢ sᵢᵀ) B, where B is the inverse of XᵀWX, sᵢ is a row's
/// score and hᵢ its leverage. They hold even if the family's variance is wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Covariance {
    /// The dispersion times B.
    #[default]
    Model,
    /// aᵢ = 1.
    Hc0,
    /// aᵢ = n / (n − rank).
    Hc1,
    /// aᵢ = 1 / (1 − hᵢ).
    Hc2,
    /// aᵢ = 1 / (1 − hᵢ)².
    Hc3,
    /// Scores are summed within each of G clusters, and a = G / (G − 1).
    #[non_exhaustive]
    Clustered {
        /// G.
        clusters: usize,
    },
}

impl Covariance {
    /// A clustered covariance cannot be asked for by its kind alone, which does not say what the
    /// clusters are. `instead` says how to ask.
    pub(crate) fn check_unclustered(self, instead: &str) -> Result<()> {
        let Self::Clustered { .. } = self else { return Ok(()) };
        Err(Error::combination("a clustered covariance", instead))
    }
}

impl fmt::Display for Covariance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model => f.write_str("model-based"),
            Self::Hc0 => f.write_str("HC0 robust"),
            Self::Hc1 => f.write_str("HC1 robust"),
            Self::Hc2 => f.write_str("HC2 robust"),
            Self::Hc3 => f.write_str("HC3 robust"),
            Self::Clustered { clusters } => write!(f, "cluster-robust ({clusters} clusters)"),
        }
    }
}
