//! The fits along a sequence of penalties.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::description::Description;
use super::fit::PenalisedFit;
use super::problem::{Step, Traced};
use crate::error::{Error, Result};
use crate::fit::Warning;
use crate::text::{number, write_table};

/// The optimum at each of some penalties, the largest first. Only the coefficients that are not
/// zero take up room. `Display` gives a line for each penalty.
///
/// ```
/// use glmfit::penalised::Penalties;
/// use glmfit::{Data, ElasticNet, Family, ndarray::array};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let data = Data::new(&x, &[5.5, 4.5, 1.5, 0.5]);
/// let path = ElasticNet::new(Family::Gaussian).path(&data, &Penalties::default())?;
/// assert!((path.penalties()[0] - 2.0).abs() < 1e-9);
/// assert_eq!((path.nonzero()[0], path.nonzero()[99]), (0, 2));
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Path {
    pub(super) description: Arc<Description>,
    steps: Vec<Step>,
    null_deviance: f64,
    deviations: Vec<f64>,
    warnings: Vec<Warning>,
}

impl Path {
    pub(super) fn new(description: Description, traced: Traced) -> Self {
        let Traced { steps, null_deviance, deviations, warnings } = traced;
        Self { description: Arc::new(description), steps, null_deviance, deviations, warnings }
    }

    /// Each λ, in descending order.
    pub fn penalties(&self) -> Array1<f64> {
        self.steps.iter().map(|step| step.lambda).collect()
    }

    /// The deviance at each λ.
    pub fn deviances(&self) -> Array1<f64> {
        self.steps.iter().map(|step| step.deviance).collect()
    }

    /// The deviance with only the intercept, if there is one, and the offset.
    pub fn null_deviance(&self) -> f64 {
        self.null_deviance
    }

    /// How many coefficients are not zero at each λ, intercepts apart.
    pub fn nonzero(&self) -> Vec<usize> {
        let count = |step: &Step| step.coefficients.iter().filter(|(at, _)| at.column > 0).count();
        self.steps.iter().map(count).collect()
    }

    /// As [`PenalisedFit::names`].
    pub fn names(&self) -> Vec<&str> {
        self.description.names()
    }

    /// As [`PenalisedFit::classes`].
    pub fn classes(&self) -> Option<&[String]> {
        self.description.classes()
    }

    /// As [`PenalisedFit::warnings`].
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The Newton steps that each λ took.
    pub fn iterations(&self) -> Vec<usize> {
        self.steps.iter().map(|step| step.iterations).collect()
    }

    /// A row for each λ, laid out as [`PenalisedFit::coefficients`].
    pub fn coefficients(&self) -> Array2<f64> {
        let mut all = Array2::zeros((self.steps.len(), self.description.len()));
        for (mut row, step) in all.rows_mut().into_iter().zip(&self.steps) {
            step.coefficients
                .iter()
                .for_each(|&(at, value)| row[self.description.place(at)] = value);
        }
        all
    }

    /// The fit at the λ with this index.
    pub fn fit(&self, index: usize) -> Result<PenalisedFit> {
        let step = self.steps.get(index).ok_or(Error::Argument {
            what: "the index",
            value: index as f64,
            expected: "less than the number of penalties",
        })?;
        Ok(self.fit_at(step))
    }

    /// The fit at each λ in turn.
    pub fn fits(&self) -> impl ExactSizeIterator<Item = PenalisedFit> {
        self.steps.iter().map(|step| self.fit_at(step))
    }

    pub(super) fn fit_in_range(&self, index: usize) -> PenalisedFit {
        self.fit_at(&self.steps[index])
    }

    fn fit_at(&self, step: &Step) -> PenalisedFit {
        let mut coefficients = Array1::zeros(self.description.len());
        for &(at, value) in &step.coefficients {
            coefficients[self.description.place(at)] = value;
        }
        let deviances = [step.deviance, self.null_deviance];
        let (description, warnings) = (Arc::clone(&self.description), self.warnings.clone());
        PenalisedFit::new(description, coefficients, step.lambda, deviances, warnings)
    }

    /// The name of each coefficient that leaves zero, and at each λ its value times its column's
    /// standard deviation.
    pub fn standardised(&self) -> Vec<(String, Vec<f64>)> {
        let mut lines = std::collections::BTreeMap::new();
        for (index, step) in self.steps.iter().enumerate() {
            for &(at, value) in step.coefficients.iter().filter(|(at, _)| at.column > 0) {
                let line = lines.entry(at).or_insert_with(|| vec![0.0; self.steps.len()]);
                line[index] = value * self.deviations[at.column];
            }
        }
        lines.into_iter().map(|(at, line)| (self.description.full_name(at), line)).collect()
    }

    /// A heading, then the cells of each λ.
    pub(super) fn lines(&self) -> Vec<Vec<String>> {
        let line = |(step, nonzero): (&Step, usize)| {
            let explained = 100.0 * (1.0 - step.deviance / self.null_deviance);
            let explained = format!("{:.2}%", if explained.abs() < 1e-9 { 0.0 } else { explained });
            vec![number(step.lambda, 5), nonzero.to_string(), number(step.deviance, 7), explained]
        };
        let heading = ["Penalty", "Non-zero", "Deviance", "Explained"].map(String::from).to_vec();
        [heading].into_iter().chain(self.steps.iter().zip(self.nonzero()).map(line)).collect()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = String::new();
        write_table(&mut table, &self.lines())?;
        write!(f, "{}\n\n{}", self.description, table.trim_end())?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}
