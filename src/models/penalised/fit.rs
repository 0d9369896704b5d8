//! The result of a penalised fit at one λ, and its summary.

use std::fmt;
use std::sync::Arc;

use ndarray::Array1;

use super::description::{Description, Outcome};
use super::engine::Engine;
use crate::fit::Warning;
use crate::formula::{Encoding, RowCounts};
use crate::text::{number, write_table};
use crate::{Family, Link};

/// A summary lists the coefficients that are zero only if there are at most this many in all.
const MOST_WITH_ZEROS: usize = 50;

/// A ridge, lasso or elastic net fit at one λ, to arrays or through a formula. `Display` gives its
/// summary.
///
/// It has no standard errors, p-values or AIC: the penalty biases the estimates and the lasso
/// chooses among the columns, so the usual ones would be wrong.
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

    /// The name of each coefficient of one linear predictor.
    pub fn names(&self) -> Vec<&str> {
        self.description.names()
    }

    /// The coefficient of this name. A multinomial model's has its class in front: `setosa: width`.
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        let names = self.names();
        let within = |name: &str| names.iter().position(|other| *other == name);
        let of_class = |(index, class): (usize, &String)| {
            Some(index * names.len() + within(name.strip_prefix(class)?.strip_prefix(": ")?)?)
        };
        let place = match self.classes() {
            None => within(name),
            Some(classes) => classes.iter().enumerate().find_map(of_class),
        };
        place.map(|place| self.coefficients[place])
    }

    /// How many coefficients are not zero, intercepts apart.
    pub fn nonzero(&self) -> usize {
        let is_slope =
            |place: usize| !self.has_intercept() || !place.is_multiple_of(self.description.width());
        self.coefficients
            .indexed_iter()
            .filter(|&(place, &value)| value != 0.0 && is_slope(place))
            .count()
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

    /// The number of observations, frequencies counted.
    pub fn nobs(&self) -> f64 {
        self.description.nobs
    }

    /// The family and the link, unless the model is multinomial.
    pub fn family_and_link(&self) -> Option<(&Family, &Link)> {
        let Outcome::Mean(family, link) = &self.description.outcome else { return None };
        Some((family, link))
    }

    /// The labels of a multinomial model's classes.
    pub fn classes(&self) -> Option<&[String]> {
        self.description.classes()
    }

    /// The level of a formula's two-level response whose probability is modelled.
    pub fn event(&self) -> Option<&str> {
        let levels = self.encoding()?.response_levels().filter(|_| self.classes().is_none());
        levels?.last().map(String::as_str)
    }

    /// Whether there is an intercept.
    pub fn has_intercept(&self) -> bool {
        self.description.has_intercept
    }

    /// Whether the model was fitted with an offset.
    pub fn has_offset(&self) -> bool {
        self.description.has_offset
    }

    /// What the formula has learnt, if there was one.
    pub fn encoding(&self) -> Option<&Arc<Encoding>> {
        self.description.learnt.as_ref().map(|(encoding, _)| encoding)
    }

    /// How many of a table's rows were used, and what the others lacked.
    pub fn row_counts(&self) -> Option<&RowCounts> {
        self.description.learnt.as_ref().map(|(_, counts)| counts)
    }

    /// Names any columns without a penalty that are aliased with others, and so were left at zero.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The summary with e^β in place of β: odds or rate ratios under a logit or log link.
    pub fn exponentiated_summary(&self) -> String {
        let mut text = String::new();
        self.write_summary(&mut text, true).expect("writing to a string cannot fail");
        text
    }

    fn write_summary(&self, f: &mut impl fmt::Write, exponentiate: bool) -> fmt::Result {
        writeln!(f, "{}, λ = {}\n", self.description, number(self.lambda, 5))?;
        let (names, only) = (self.names(), [String::from("Estimate")]);
        let labels = self.classes().unwrap_or(&only);
        let title =
            |label: &String| if exponentiate { format!("exp({label})") } else { label.clone() };
        let mut lines = vec![[String::new()].into_iter().chain(labels.iter().map(title)).collect()];
        for (index, &name) in names.iter().enumerate() {
            let values =
                (0..labels.len()).map(|class| self.coefficients[class * names.len() + index]);
            if names.len() <= MOST_WITH_ZEROS || values.clone().any(|value| value != 0.0) {
                let cells =
                    values.map(|value| number(if exponentiate { value.exp() } else { value }, 6));
                lines.push([name.into()].into_iter().chain(cells).collect());
            }
        }
        write_table(f, &lines)?;
        let (slopes, hidden) =
            (self.description.columns.len() * labels.len(), lines.len() <= names.len());
        let note = if hidden { "; columns at zero are not listed" } else { "" };
        writeln!(f, "\nNon-zero coefficients: {} of {slopes}{note}", self.nonzero())?;
        writeln!(f, "Null deviance: {}", number(self.null_deviance, 7))?;
        writeln!(f, "Residual deviance: {}", number(self.deviance, 7))?;
        writeln!(f, "Observations: {}", self.nobs())?;
        f.write_str("A penalised fit has no standard errors or p-values.")?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}

impl fmt::Display for PenalisedFit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_summary(f, false)
    }
}
