//! What a user should know about a fit that succeeded.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::list;

/// Something about a fit that changes how its figures should be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Warning {
    /// These columns are combinations of earlier ones, and their coefficients are NaN.
    #[non_exhaustive]
    Aliased {
        /// The columns' names.
        columns: Vec<String>,
    },
    /// The likelihood rises for ever as some rows' means run to the end of their range, and the
    /// fit is that limit.
    #[non_exhaustive]
    Separation {
        /// The coefficients that are infinite, or NaN because the limit leaves them open.
        columns: Vec<String>,
        /// How many rows are at their limit.
        rows: usize,
        /// A column of the factor whose reference level is separated, if there is one.
        reference: Option<String>,
    },
    /// The likelihood of a model for classes rises for ever as some rows rule some classes out, and
    /// the fit is that limit.
    #[non_exhaustive]
    SeparatedClasses {
        /// The coefficients that are infinite, or NaN because the limit leaves them open.
        columns: Vec<String>,
        /// How many rows rule a class out.
        rows: usize,
        /// A multinomial model's reference class, if it is one of those ruled out.
        reference: Option<String>,
    },
    /// The counts vary no more than Poisson counts, so θ is infinite and the fit is Poisson's.
    PoissonLimit,
    /// The maximum is on the edge of the mean's range, so there are no Wald standard errors.
    Boundary,
    /// The solver stopped on a small change in the loss, as asked, and not at the optimum.
    StoppedEarly,
    /// These robust standard errors are zero but for rounding, because the scores cancel.
    #[non_exhaustive]
    VanishingErrors {
        /// The coefficients' names.
        columns: Vec<String>,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Aliased { columns } => {
                write!(f, "aliased with earlier columns, and so not estimated: {}", list(columns))
            }
            Self::Separation { columns, rows, reference } => {
                let rows = if *rows == 1 { "1 row runs".into() } else { format!("{rows} rows run") };
                write!(f, "separation: {rows} to the limit of the mean, which leaves no finite estimate for {}", list(columns))?;
                reference.iter().try_for_each(|column| {
                    let column = list(std::slice::from_ref(column));
                    write!(f, "; the reference level of the factor behind {column} is separated, so choose another reference")
                })
            }
            Self::SeparatedClasses { columns, rows, reference } => {
                let rows = if *rows == 1 { "1 row".into() } else { format!("{rows} rows") };
                write!(f, "separation: on {rows} the probability of some class runs to zero, which leaves no finite estimate for {}", list(columns))?;
                reference.iter().try_for_each(|class| {
                    let class = list(std::slice::from_ref(class));
                    write!(f, "; the reference class {class} is separated, so another reference may leave more of them finite")
                })
            }
            Self::PoissonLimit => f.write_str(
                "no overdispersion: the likelihood is greatest at the Poisson limit, where θ is infinite",
            ),
            Self::Boundary => f.write_str(
                "boundary: the maximum lies on the edge of the mean's range, where Wald standard \
                 errors do not hold; use profile intervals or another link",
            ),
            Self::VanishingErrors { columns } => write!(
                f,
                "the robust standard error is zero but for rounding, so tests and limits mean nothing, for {}; \
                 the model fits the clusters or rows concerned exactly",
                list(columns)
            ),
            Self::StoppedEarly => f.write_str("the solver stopped on a small change in the loss, which may be well short of the optimum"),
        }
    }
}
