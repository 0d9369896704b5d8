//! The ways into the models for classes, and their options.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::kind::ClassKind;
use super::result::ClassFit;
use crate::data::{Data, Values};
use crate::design::Design;
use crate::error::Result;
use crate::solver::Iterate;
use crate::{Family, Glm, GlmBuilder};

/// The multinomial logit: ln(P(class k) / P(reference)) = xβₖ.
///
/// The first class is the reference, and the coefficients are listed class by class.
///
/// ```
/// use glmfit::{Multinomial, ndarray::array};
///
/// let urban = array![[0.0], [0.0], [0.0], [0.0], [1.0], [1.0], [1.0], [1.0]];
/// let travel = [1.0, 1.0, 2.0, 3.0, 1.0, 2.0, 3.0, 3.0];
/// let fit = Multinomial::fit(&urban, &travel)?;
/// assert!((fit.predict(&array![[1.0]])?[[0, 2]] - 0.5).abs() < 1e-9);
/// assert_eq!(fit.predict_class(&array![[0.0], [1.0]])?, array![1.0, 3.0]);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Multinomial;

/// One logistic regression for each class against all the others.
///
/// A row's probabilities are those of the regressions, scaled to sum to 1. The regressions share
/// no likelihood, so there is no AIC and no covariance between classes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OneVersusRest;

/// The proportional-odds model for ordered classes: logit P(Y ≤ k) = ζₖ − xβ − offset.
///
/// The cut points ζ follow the slopes, with names such as `low|medium`. The covariance is the
/// inverse of the observed information.
///
/// ```
/// use glmfit::{Ordinal, ndarray::array};
///
/// let dose = array![[1.0], [1.0], [2.0], [2.0], [3.0], [3.0], [4.0], [4.0]];
/// let fit = Ordinal::fit(&dose, &[1.0, 2.0, 1.0, 3.0, 2.0, 3.0, 2.0, 3.0])?;
/// assert_eq!(fit.names(), ["x1", "1|2", "2|3"]);
/// assert!(fit.coefficients()[0] > 0.0); // a larger dose goes with a higher class
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ordinal;

macro_rules! ways_in {
    ($($model:ident),*) => {$(
        impl $model {
            /// Fits the classes in `y`, which are its distinct values in ascending order.
            pub fn fit<'a>(x: impl Into<Design<'a>>, y: impl Into<Values<'a>>) -> Result<ClassFit> {
                Self::builder().fit(x, y)
            }

            /// Options for a fit, and the way to fit weighted data or a formula.
            pub fn builder() -> ClassBuilder {
                ClassBuilder::new(ClassKind::$model)
            }
        }
    )*};
}
ways_in!(Multinomial, OneVersusRest, Ordinal);

/// The options of a model for classes.
///
/// Prior weights and frequencies both multiply a row's log-likelihood; only frequencies count
/// towards the number of observations.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClassBuilder {
    pub(super) kind: ClassKind,
    pub(super) labels: Option<Arc<[String]>>,
    pub(super) reference: Option<String>,
    /// Holds the options that a logistic regression has too.
    pub(super) shared: GlmBuilder,
}

impl ClassBuilder {
    /// The default options for a kind of model that is chosen at run time.
    pub fn new(kind: ClassKind) -> Self {
        Self { kind, labels: None, reference: None, shared: Glm::builder(Family::Binomial) }
    }

    /// Names for the classes of an array response, which must then hold their indices from 0.
    /// A class with no row is left out of the model.
    pub fn classes(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// The label of a multinomial model's reference class, which moves to the front.
    pub fn reference(self, class: impl Into<String>) -> Self {
        Self { reference: Some(class.into()), ..self }
    }

    /// Whether to add intercepts, as is the default. An ordinal model needs its cut points.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { shared: self.shared.intercept(intercept), ..self }
    }

    /// As [`GlmBuilder::tolerance`].
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { shared: self.shared.tolerance(tolerance), ..self }
    }

    /// The most steps to take; 200 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { shared: self.shared.max_iterations(max_iterations), ..self }
    }

    /// As [`GlmBuilder::observer`].
    pub fn observer(
        self,
        observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { shared: self.shared.observer(observer), ..self }
    }

    /// Fits the classes in `y` on the columns of `x`.
    ///
    /// # Errors
    ///
    /// [`Error::Classes`](crate::Error::Classes) for too few or too many classes,
    /// [`Error::Separation`](crate::Error::Separation) if every row's class is certain,
    /// [`Error::NotConverged`](crate::Error::NotConverged), and those of [`GlmBuilder::fit`] for
    /// faulty data.
    pub fn fit<'a>(&self, x: impl Into<Design<'a>>, y: impl Into<Values<'a>>) -> Result<ClassFit> {
        self.fit_data(&Data::new(x, y))
    }
}
