//! What Firth's method or an estimated θ adds to the kind `glm`.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::damage::ensure;
use super::parts::Real;
use crate::error::Result;
use crate::fit::{Estimation, PenalisedProfile};

#[derive(Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub(super) enum Method {
    EstimatedTheta {
        std_error: Real,
    },
    Firth {
        penalised_log_likelihood: Real,
        /// For each coefficient, its statistic and its two limits.
        #[serde(skip_serializing_if = "Option::is_none")]
        profile: Option<Vec<[Real; 3]>>,
    },
}

impl Method {
    pub fn of(estimation: &Estimation) -> Option<Self> {
        let lines = |profile: &PenalisedProfile| {
            let lines = profile.statistics.iter().zip(profile.limits.rows());
            lines.map(|(&z, limits)| [z, limits[0], limits[1]].map(Real)).collect()
        };
        match estimation {
            Estimation::Likelihood => None,
            Estimation::Theta { standard_error } => {
                Some(Self::EstimatedTheta { std_error: Real(*standard_error) })
            }
            Estimation::Firth { penalised_log_likelihood, profile } => Some(Self::Firth {
                penalised_log_likelihood: Real(*penalised_log_likelihood),
                profile: profile.as_ref().map(lines),
            }),
        }
    }

    /// `count` is the number of coefficients.
    pub fn restore(method: Option<Self>, count: usize) -> Result<Estimation> {
        let restore = |lines: Vec<[Real; 3]>| -> Result<_> {
            ensure(lines.len() == count, "the profile needs a line for each coefficient")?;
            Ok(PenalisedProfile {
                statistics: lines.iter().map(|line| line[0].0).collect(),
                limits: Array2::from_shape_fn((count, 2), |(at, side)| lines[at][1 + side].0),
            })
        };
        Ok(match method {
            None => Estimation::Likelihood,
            Some(Self::EstimatedTheta { std_error }) => {
                Estimation::Theta { standard_error: std_error.0 }
            }
            Some(Self::Firth { penalised_log_likelihood, profile }) => Estimation::Firth {
                penalised_log_likelihood: penalised_log_likelihood.0,
                profile: profile.map(restore).transpose()?,
            },
        })
    }
}
