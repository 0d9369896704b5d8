//! The result of a penalised fit at one λ.

use std::sync::Arc;

use ndarray::Array1;

use super::description::{Description, Outcome};
use super::engine::Engine;
use crate::fit::Warning;
use crate::inference::pseudo_r_squared;
use crate::{Family, Link};

/// A ridge, lasso or elastic net fit at one λ. `Display` gives its summary.
///
/// It has no standard errors, p-values or AIC: the penalty biases the estimates and the lasso
/// chooses among the columns, so the usual ones would be wrong.
///
/// ```
/// use glmfit::{Data, ElasticNet, Family, ndarray::array};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let data = Data::new(&x, &[5.5, 4.5, 1.5, 0.5]).names(["dose", "age"]);
/// let fit = ElasticNet::new(Family::Gaussian).fit_data(&data, 1.0)?;
/// assert_eq!(fit.selected().map(|(name, _)| name).collect::<Vec<_>>(), ["dose"]);
/// assert!((fit.predict(&x)?[0] - 4.0).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PenalisedFit {
    pub(crate) description: Arc<Description>,
    pub(super) engine: Engine,
    coefficients: Array1<f64>,
    lambda: f64,
    deviance: f64,
    null_deviance: f64,
    warnings: Vec<Warning>,
}

impl PenalisedFit {
    pub(crate) fn new(
        description: Arc<Description>,
        coefficients: Array1<f64>,
        lambda: f64,
        [deviance, null_deviance]: [f64; 2],
        warnings: Vec<Warning>,
    ) -> Self {
        let engine = Engine::new(&description, &coefficients.to_vec());
        Self { description, engine, coefficients, lambda, deviance, null_deviance, warnings }
    }

    /// The intercept, if there is one, then each column's coefficient. A multinomial model has
    /// these for each class in turn.
    pub fn coefficients(&self) -> &Array1<f64> {
        &self.coefficients
    }

    /// The name of each coefficient. A multinomial model's has its class in front: `setosa: width`.
    pub fn names(&self) -> &[String] {
        self.description.names()
    }

    /// The coefficient of this [name](Self::names).
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.names().iter().position(|other| other == name).map(|index| self.coefficients[index])
    }

    /// The class of the coefficient at this index, in a multinomial model.
    pub fn class_of(&self, index: usize) -> Option<&str> {
        self.description.class_and_term(index)?.0
    }

    /// The name of the coefficient at this index, without its class.
    pub fn term_of(&self, index: usize) -> Option<&str> {
        Some(self.description.class_and_term(index)?.1)
    }

    /// The name and value of each coefficient that is not zero, intercepts apart.
    pub fn selected(&self) -> impl Iterator<Item = (&str, f64)> {
        self.selected_places().map(|place| (self.names()[place].as_str(), self.coefficients[place]))
    }

    /// How many coefficients are [selected](Self::selected).
    pub fn nonzero(&self) -> usize {
        self.selected_places().count()
    }

    fn selected_places(&self) -> impl Iterator<Item = usize> {
        let is_intercept =
            |place: usize| self.has_intercept() && place.is_multiple_of(self.description.width());
        (0..self.coefficients.len())
            .filter(move |&place| self.coefficients[place] != 0.0 && !is_intercept(place))
    }

    /// Whether any class has a coefficient other than zero for this column.
    pub(super) fn uses(&self, column: usize) -> bool {
        let first = column + usize::from(self.has_intercept());
        self.coefficients.iter().skip(first).step_by(self.description.width()).any(|&b| b != 0.0)
    }

    /// The same fit with only these columns.
    pub(super) fn with_columns(&self, columns: &[usize]) -> Self {
        let (old, first) = (&*self.description, usize::from(self.has_intercept()));
        let places = Vec::from_iter((0..first).chain(columns.iter().map(|column| first + column)));
        let classes = 0..self.classes().map_or(1, <[_]>::len);
        let places =
            classes.flat_map(|class| places.iter().map(move |at| class * old.width() + at));
        let description = Description {
            columns: columns.iter().map(|&column| old.columns[column].clone()).collect(),
            outcome: old.outcome.clone(),
            names: Default::default(),
            ..*old
        };
        let coefficients = places.map(|place| self.coefficients[place]).collect();
        let deviances = [self.deviance, self.null_deviance];
        Self::new(description.into(), coefficients, self.lambda, deviances, self.warnings.clone())
    }

    /// λ.
    pub fn penalty(&self) -> f64 {
        self.lambda
    }

    /// The mixture: 1 for the lasso and 0 for ridge regression.
    pub fn l1_ratio(&self) -> f64 {
        self.description.l1_ratio
    }

    /// The deviance, without the penalty.
    pub fn deviance(&self) -> f64 {
        self.deviance
    }

    /// The deviance with only the intercept, if there is one, and the offset.
    pub fn null_deviance(&self) -> f64 {
        self.null_deviance
    }

    /// The share of the null deviance that the model explains: 1 − deviance / null deviance.
    pub fn pseudo_r_squared(&self) -> f64 {
        pseudo_r_squared(self.deviance, self.null_deviance)
    }

    /// The rows of positive weight, each counted by its frequency.
    pub fn nobs(&self) -> f64 {
        self.description.nobs
    }

    /// The family, unless the model is multinomial.
    pub fn family(&self) -> Option<&Family> {
        if let Outcome::Mean(family, _) = &self.description.outcome { Some(family) } else { None }
    }

    /// The link, unless the model is multinomial.
    pub fn link(&self) -> Option<&Link> {
        if let Outcome::Mean(_, link) = &self.description.outcome { Some(link) } else { None }
    }

    /// The labels of a multinomial model's classes.
    pub fn classes(&self) -> Option<&[String]> {
        self.description.classes()
    }

    /// Whether there is an intercept.
    pub fn has_intercept(&self) -> bool {
        self.description.has_intercept
    }

    /// Whether the model was fitted with an offset.
    pub fn has_offset(&self) -> bool {
        self.description.has_offset
    }

    /// Names any columns without a penalty that are aliased with others, and so were left at zero.
    /// Also says if the optimum is on the edge of the mean's range.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
