//! Families as plain values.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::binomial::Binomial;
use super::custom::Custom;
use super::definition;
use super::formula::Distribution;
use super::gaussian::Gaussian;
use super::negative_binomial::NegativeBinomial;
use super::power_variance::PowerVariance;
use crate::error::{Error, Result};
use crate::link::Link;

/// The distribution of the response around its mean μ.
///
/// Each variant names its [default link](Self::default_link). A family parses from the name that it
/// displays.
///
/// ```
/// use glmfit::{Family, Link};
///
/// let family: Family = "tweedie(1.5)".parse()?;
/// assert_eq!(family, Family::Tweedie { power: 1.5 });
/// assert_eq!((family.default_link(), family.variance(4.0)), (Link::Log, 8.0));
/// assert_eq!(Family::InverseGaussian.to_string(), "inverse-gaussian");
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Family {
    /// Any real response, of constant variance. Identity link.
    Gaussian,
    /// 0 and 1, or proportions with their trials as weights. Logit link.
    Binomial,
    /// Counts, of variance μ. Log link.
    Poisson,
    /// Positive amounts, of variance ∝ μ². Inverse link.
    Gamma,
    /// Positive amounts, of variance ∝ μ³. Inverse squared link.
    InverseGaussian,
    /// The binomial mean and variance with an estimated dispersion. Logit link.
    QuasiBinomial,
    /// The Poisson mean and variance with an estimated dispersion. Log link.
    QuasiPoisson,
    /// Gamma with a dispersion of 1. Inverse link.
    Exponential,
    /// Counts, of variance μ + μ² / θ. Log link.
    NegativeBinomial {
        /// The known θ, above zero.
        theta: f64,
    },
    /// Amounts of variance ∝ μ to a power, with exact zeros if it is below 2. Log link.
    Tweedie {
        /// The power: 0, or at least 1.
        power: f64,
    },
    /// A family of your own.
    Custom(Arc<dyn definition::Family>),
}

impl Family {
    const NAMED: [Self; 8] = [
        Self::Gaussian,
        Self::Binomial,
        Self::Poisson,
        Self::Gamma,
        Self::InverseGaussian,
        Self::QuasiBinomial,
        Self::QuasiPoisson,
        Self::Exponential,
    ];

    /// Wraps a family of your own.
    pub fn custom(family: impl definition::Family + 'static) -> Self {
        Self::Custom(Arc::new(family))
    }

    /// The link used unless another is chosen.
    pub fn default_link(&self) -> Link {
        match self {
            Self::Tweedie { .. } => Link::Log,
            _ => self.with(|family| family.default_link()),
        }
    }

    /// Whether the mean is a probability.
    pub fn is_binomial(&self) -> bool {
        self.with(|family| family.range()) == (0.0, 1.0)
    }

    /// Whether the dispersion is 1, with z tests, and not estimated, with t tests.
    pub fn has_fixed_dispersion(&self) -> bool {
        self.with(|family| family.has_fixed_dispersion())
    }

    /// V(μ), where Var(y) = dispersion × V(μ) / weight.
    pub fn variance(&self, mu: f64) -> f64 {
        self.with(|family| family.variance(mu))
    }

    /// The deviance of one row of weight 1.
    pub fn deviance(&self, y: f64, mu: f64) -> f64 {
        if y == mu { 0.0 } else { self.with(|family| family.deviance(y, mu)) }
    }

    /// Lends the implementation behind the name.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&dyn Distribution) -> T) -> T {
        let power = |name, power, link, fixed_dispersion| PowerVariance {
            name,
            power,
            link,
            fixed_dispersion,
        };
        match *self {
            Self::Gaussian | Self::Tweedie { power: 0.0 } => work(&Gaussian),
            Self::Binomial => work(&Binomial { quasi: false }),
            Self::QuasiBinomial => work(&Binomial { quasi: true }),
            Self::Poisson => work(&power("poisson", 1.0, Link::Log, true)),
            Self::QuasiPoisson => work(&power("quasipoisson", 1.0, Link::Log, false)),
            Self::Gamma => work(&power("gamma", 2.0, Link::Inverse, false)),
            Self::Exponential => work(&power("exponential", 2.0, Link::Inverse, true)),
            Self::InverseGaussian => {
                work(&power("inverse-gaussian", 3.0, Link::InverseSquared, false))
            }
            Self::Tweedie { power: k } => work(&power("tweedie", k, Link::Log, false)),
            Self::NegativeBinomial { theta } => work(&NegativeBinomial { theta }),
            Self::Custom(ref family) => work(&Custom(family.as_ref())),
        }
    }

    /// Whether observed and expected information are the same under this link.
    pub(crate) fn is_canonical(&self, link: &Link) -> bool {
        matches!(
            (self, link),
            (Self::Gaussian, Link::Identity)
                | (Self::Binomial | Self::QuasiBinomial, Link::Logit)
                | (Self::Poisson | Self::QuasiPoisson, Link::Log)
                | (Self::Gamma | Self::Exponential, Link::Inverse | Link::NegativeInverse)
                | (Self::InverseGaussian, Link::InverseSquared)
        )
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match *self {
            Self::NegativeBinomial { theta } => Error::check_option(
                theta > 0.0 && theta.is_finite(),
                "theta",
                theta,
                "positive and finite",
            ),
            Self::Tweedie { power } => {
                let exists = power == 0.0 || (power >= 1.0 && power.is_finite());
                Error::check_option(exists, "the Tweedie power", power, "0, or at least 1")
            }
            _ => Ok(()),
        }
    }
}

/// Custom families are equal only if they share one `Arc`.
impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::NegativeBinomial { theta: a }, Self::NegativeBinomial { theta: b })
            | (Self::Tweedie { power: a }, Self::Tweedie { power: b }) => a == b,
            (Self::Custom(a), Self::Custom(b)) => Arc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.with(|family| family.name()))
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let with_parameter: [crate::naming::WithParameter<Self>; 2] = [
            ("negative-binomial", |theta| Self::NegativeBinomial { theta }),
            ("tweedie", |power| Self::Tweedie { power }),
        ];
        crate::naming::parse("family", name, Self::NAMED.into_iter(), &with_parameter)
    }
}
