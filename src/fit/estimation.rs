//! The ways of estimating a GLM other than by maximising its likelihood at a known family.

use ndarray::{Array1, Array2};

use crate::error::{Error, Result};

/// What a builder has been asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Likelihood,
    /// The negative binomial's θ is estimated too, and the builder's own is no more than a filler.
    Theta,
    Firth {
        with_profile: bool,
    },
}

impl Method {
    /// For whatever knows only the plain likelihood.
    pub fn check_plain(self, what: &str) -> Result<()> {
        let second = match self {
            Self::Likelihood => return Ok(()),
            Self::Theta => "an estimated θ; give θ, as in the family `negative-binomial(2)`",
            Self::Firth { .. } => "Firth's method",
        };
        Err(Error::combination(what, second))
    }
}

/// What a [`Method`] adds to a result.
#[derive(Clone, Debug)]
pub(crate) enum Estimation {
    Likelihood,
    Theta { standard_error: f64 },
    Firth { penalised_log_likelihood: f64, profile: Option<PenalisedProfile> },
}

/// Tests and 95% limits, with an entry or a row for each coefficient that users see.
#[derive(Clone, Debug)]
pub(crate) struct PenalisedProfile {
    /// The root of the penalised likelihood-ratio statistic, with the estimate's sign.
    pub statistics: Array1<f64>,
    pub limits: Array2<f64>,
}

impl Estimation {
    pub fn profile(&self) -> Option<&PenalisedProfile> {
        match self {
            Self::Firth { profile, .. } => profile.as_ref(),
            _ => None,
        }
    }

    /// For whatever rests on the estimates being the likelihood's maximum.
    pub fn check_maximum_likelihood(&self, what: &str) -> Result<()> {
        match self {
            Self::Firth { .. } => Method::Firth { with_profile: false }.check_plain(what),
            _ => Ok(()),
        }
    }
}
