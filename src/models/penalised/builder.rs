//! The options of a penalised fit.

use std::ops::ControlFlow;

use crate::data::Values;
use crate::trace::Iterate;
use crate::{Family, Glm, GlmBuilder, Link};

/// Ridge, lasso and elastic net regression, for any family or for several classes.
///
/// It minimises
///
/// deviance / (2 Σw) + λ Σ fⱼ (a |sⱼβⱼ| + (1 − a) (sⱼβⱼ)² / 2),
///
/// where a is the [L1 ratio](Self::l1_ratio), fⱼ a [penalty factor](Self::penalty_factor) and sⱼ
/// the column's weighted standard deviation, with divisor Σw. The intercept has no penalty, and
/// coefficients are on the scale of the data.
///
/// ```
/// use glmfit::{ElasticNet, Family, ndarray::array};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let fit = ElasticNet::new(Family::Gaussian).fit(&x, &[5.5, 4.5, 1.5, 0.5], 1.0)?;
/// // The least-squares slopes are 2 and 0.5, and the lasso takes λ off each.
/// assert!((fit.coefficients()[1] - 1.0).abs() < 1e-9);
/// assert_eq!(fit.coefficients()[2], 0.0);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ElasticNet {
    pub(super) shared: GlmBuilder,
    pub(super) is_multinomial: bool,
    pub(super) labels: Option<Vec<String>>,
    pub(super) l1_ratio: f64,
    pub(super) standardise: bool,
    pub(super) unscaled: Vec<String>,
    pub(super) factors: Option<Vec<f64>>,
    pub(super) named_factors: Vec<(String, f64)>,
}

impl ElasticNet {
    /// The lasso for a family, with its usual link.
    pub fn new(family: Family) -> Self {
        Self {
            shared: Glm::builder(family),
            is_multinomial: false,
            labels: None,
            l1_ratio: 1.0,
            standardise: true,
            unscaled: Vec::new(),
            factors: None,
            named_factors: Vec::new(),
        }
    }

    /// The lasso for the multinomial logit. No class is a reference: each has its own coefficients,
    /// so the penalty treats them alike, and those without a penalty sum to zero over the classes.
    pub fn multinomial() -> Self {
        Self { is_multinomial: true, ..Self::new(Family::Binomial) }
    }

    /// As [`ClassBuilder::classes`](crate::ClassBuilder::classes), for a multinomial fit to arrays.
    pub fn classes(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// The mixture a: 1, the default, is the lasso, and 0 is ridge regression.
    pub fn l1_ratio(self, l1_ratio: f64) -> Self {
        Self { l1_ratio, ..self }
    }

    /// The link, in place of the family's usual one.
    pub fn link(self, link: Link) -> Self {
        Self { shared: self.shared.link(link), ..self }
    }

    /// Whether to add an intercept, as is the default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { shared: self.shared.intercept(intercept), ..self }
    }

    /// Whether the penalty is on standardised coefficients, as is the default. If not, every sⱼ is 1.
    pub fn standardise(self, standardise: bool) -> Self {
        Self { standardise, ..self }
    }

    /// Sets sⱼ to 1 for one term of the formula or one column. The small levels of an unscaled
    /// factor shrink further than its large ones; see also [`code_in_full`](crate::Formula::code_in_full).
    pub fn unscaled(mut self, name: impl Into<String>) -> Self {
        self.unscaled.push(name.into());
        self
    }

    /// Multiplies the penalty on one term of the formula or one column. Zero leaves it free, and
    /// infinity leaves it out. Factors are used as they are, without rescaling.
    pub fn penalty_factor(mut self, name: impl Into<String>, factor: f64) -> Self {
        self.named_factors.push((name.into(), factor));
        self
    }

    /// A [penalty factor](Self::penalty_factor) for each column of x. Named ones multiply these.
    pub fn penalty_factors<'a>(self, factors: impl Into<Values<'a>>) -> Self {
        Self { factors: Some(factors.into().0.to_vec()), ..self }
    }

    /// As [`GlmBuilder::tolerance`], at each penalty.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { shared: self.shared.tolerance(tolerance), ..self }
    }

    /// The most Newton steps to take at one penalty; 500 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { shared: self.shared.max_iterations(max_iterations), ..self }
    }

    /// Calls `observer` after each penalty of each path, with its index and deviance but no
    /// coefficients. If it breaks, the fit ends with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn observer(
        self,
        observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { shared: self.shared.observer(observer), ..self }
    }
}
