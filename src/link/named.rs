//! Links as plain values.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::cauchit::Cauchit;
use super::custom::Custom;
use super::definition;
use super::extreme_value::{CLogLog, LogLog};
use super::formula::{BuiltIn, LinkFunction, Means};
use super::log::Log;
use super::logit::Logit;
use super::power::Power;
use super::probit::Probit;
use crate::error::{Error, Result};

/// How the linear predictor η depends on the mean μ.
///
/// A link parses from the name that it displays.
///
/// ```
/// use glmfit::Link;
///
/// assert_eq!("cloglog".parse::<Link>()?, Link::CLogLog);
/// assert_eq!(Link::Power(0.25).to_string(), "power(0.25)");
/// assert_eq!((Link::Logit.link(0.5), Link::Logit.inverse(0.0)), (0.0, 0.5));
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Link {
    /// η = μ.
    Identity,
    /// η = ln μ.
    Log,
    /// η = ln(μ / (1 − μ)).
    Logit,
    /// η = Φ⁻¹(μ).
    Probit,
    /// η = ln(−ln(1 − μ)).
    CLogLog,
    /// η = −ln(−ln μ).
    LogLog,
    /// η = tan(π(μ − ½)).
    Cauchit,
    /// η = 1 / μ.
    Inverse,
    /// η = −1 / μ.
    NegativeInverse,
    /// η = 1 / μ².
    InverseSquared,
    /// η = √μ.
    Sqrt,
    /// η = μ to this power; the log link for a power of zero.
    Power(f64),
    /// A link of your own.
    Custom(Arc<dyn definition::Link>),
}

impl Link {
    const NAMED: [Self; 11] = [
        Self::Identity,
        Self::Log,
        Self::Logit,
        Self::Probit,
        Self::CLogLog,
        Self::LogLog,
        Self::Cauchit,
        Self::Inverse,
        Self::NegativeInverse,
        Self::InverseSquared,
        Self::Sqrt,
    ];

    /// Wraps a link of your own.
    pub fn custom(link: impl definition::Link + 'static) -> Self {
        Self::Custom(Arc::new(link))
    }

    /// η = g(μ).
    pub fn link(&self, mu: f64) -> f64 {
        self.with(|link| link.link(mu))
    }

    /// μ = g⁻¹(η).
    pub fn inverse(&self, eta: f64) -> f64 {
        self.with(|link| link.inverse(eta))
    }

    /// dμ/dη.
    pub fn derivative(&self, eta: f64) -> f64 {
        self.with(|link| link.derivative(eta))
    }

    /// d²μ/dη².
    pub fn second_derivative(&self, eta: f64) -> f64 {
        self.with(|link| link.second_derivative(eta))
    }

    /// 1 − μ, which keeps its digits where μ is close to 1.
    pub fn complement(&self, eta: f64) -> f64 {
        self.with(|link| link.complement(eta))
    }

    /// The open interval of η on which the link is one-to-one.
    pub fn domain(&self) -> (f64, f64) {
        self.with(|link| link.domain())
    }

    /// Lends the implementation behind the name.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&dyn LinkFunction) -> T) -> T {
        let power = |exponent| BuiltIn(Power { exponent, sign: 1.0 });
        match *self {
            Self::Log | Self::Power(0.0) => work(&BuiltIn(Log)),
            Self::Logit => work(&BuiltIn(Logit)),
            Self::Probit => work(&BuiltIn(Probit)),
            Self::CLogLog => work(&BuiltIn(CLogLog)),
            Self::LogLog => work(&BuiltIn(LogLog)),
            Self::Cauchit => work(&BuiltIn(Cauchit)),
            Self::Identity => work(&power(1.0)),
            Self::Inverse => work(&power(-1.0)),
            Self::NegativeInverse => work(&BuiltIn(Power { exponent: -1.0, sign: -1.0 })),
            Self::InverseSquared => work(&power(-2.0)),
            Self::Sqrt => work(&power(0.5)),
            Self::Power(exponent) => work(&power(exponent)),
            Self::Custom(ref link) => work(&Custom(link.as_ref())),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match *self {
            Self::Power(power) => {
                Error::check_option(power.is_finite(), "a link's power", power, "finite")
            }
            _ => Ok(()),
        }
    }
}

impl definition::Link for Link {
    fn name(&self) -> String {
        self.with(|link| link.name())
    }

    fn link(&self, mu: f64) -> f64 {
        Self::link(self, mu)
    }

    fn inverse(&self, eta: f64) -> f64 {
        Self::inverse(self, eta)
    }

    fn derivative(&self, eta: f64) -> f64 {
        Self::derivative(self, eta)
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        Self::second_derivative(self, eta)
    }

    fn complement(&self, eta: f64) -> f64 {
        Self::complement(self, eta)
    }

    fn domain(&self) -> (f64, f64) {
        Self::domain(self)
    }
}

impl LinkFunction for Link {
    fn evaluate(&self, eta: &[f64], means: &mut Means) {
        self.with(|link| link.evaluate(eta, means));
    }
}

/// Custom links are equal only if they share one `Arc`.
impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Power(a), Self::Power(b)) => a == b,
            (Self::Custom(a), Self::Custom(b)) => Arc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&definition::Link::name(self))
    }
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = Self::NAMED.into_iter();
        crate::naming::parse("link", name, named, &[("power", Self::Power)])
    }
}
