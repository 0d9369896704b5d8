//! The fits along a sequence of penalties.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::description::Description;
use super::fit::PenalisedFit;
use super::model::PenalisedModel;
use super::problem::{Step, Traced};
use crate::error::{Error, Result};
use crate::fit::Warning;
use crate::formula::Frame;
use crate::inference::pseudo_r_squared;
use crate::model::heading;
use crate::text::{number, write_table};

/// The optimum at each of some penalties, the largest first. Only the coefficients that are not
/// zero take up room. `Display` gives a line for each penalty.
///
/// Its fits, `F`, are [`PenalisedFit`]s for arrays and [`PenalisedModel`]s for a formula.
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
#[derive(Clone)]
pub struct Path<F = PenalisedFit> {
    description: Arc<Description>,
    traced: Traced,
    /// What a summary says about the formula, if there is one.
    heading: String,
    /// Gives a fit its formula, if there is one.
    finish: Arc<dyn Fn(PenalisedFit) -> F + Send + Sync>,
}

impl Path {
    pub(super) fn new(description: Description, traced: Traced) -> Self {
        let description = Arc::new(description);
        Self { description, traced, heading: String::new(), finish: Arc::new(|fit| fit) }
    }

    pub(super) fn with_formula(self, frame: &Frame) -> Path<PenalisedModel> {
        let (encoding, counts) = (Arc::clone(frame.encoding()), frame.row_counts().clone());
        let heading = heading(&encoding, &counts, self.classes().is_none());
        let rows = Arc::<[usize]>::from(frame.rows());
        let finish = move |fit| PenalisedModel {
            fit,
            encoding: Arc::clone(&encoding),
            counts: counts.clone(),
            rows: Arc::clone(&rows),
        };
        let Self { description, traced, .. } = self;
        Path { description, traced, heading, finish: Arc::new(finish) }
    }
}

impl<F> Path<F> {
    /// Each λ, in descending order.
    pub fn penalties(&self) -> Array1<f64> {
        self.traced.steps.iter().map(|step| step.lambda).collect()
    }

    /// The deviance at each λ.
    pub fn deviances(&self) -> Array1<f64> {
        self.traced.steps.iter().map(|step| step.deviance).collect()
    }

    /// The deviance with only the intercept, if there is one, and the offset.
    pub fn null_deviance(&self) -> f64 {
        self.traced.null_deviance
    }

    /// How many coefficients are not zero at each λ, intercepts apart.
    pub fn nonzero(&self) -> Vec<usize> {
        let count = |step: &Step| step.coefficients.iter().filter(|(at, _)| at.column > 0).count();
        self.traced.steps.iter().map(count).collect()
    }

    /// As [`PenalisedFit::names`].
    pub fn names(&self) -> &[String] {
        self.description.names()
    }

    /// As [`PenalisedFit::classes`].
    pub fn classes(&self) -> Option<&[String]> {
        self.description.classes()
    }

    /// The [warnings](PenalisedFit::warnings) of any of its fits.
    pub fn warnings(&self) -> &[Warning] {
        &self.traced.warnings
    }

    /// The Newton steps that each λ took.
    pub fn iterations(&self) -> Vec<usize> {
        self.traced.steps.iter().map(|step| step.iterations).collect()
    }

    /// A row for each λ, laid out as [`PenalisedFit::coefficients`].
    pub fn coefficients(&self) -> Array2<f64> {
        let mut all = Array2::zeros((self.traced.steps.len(), self.description.len()));
        for (mut row, step) in all.rows_mut().into_iter().zip(&self.traced.steps) {
            step.coefficients
                .iter()
                .for_each(|&(at, value)| row[self.description.place(at)] = value);
        }
        all
    }

    /// The fit at the λ with this index.
    pub fn fit(&self, index: usize) -> Result<F> {
        let step = self.traced.steps.get(index).ok_or(Error::Argument {
            what: "the index",
            value: index as f64,
            expected: "less than the number of penalties",
        })?;
        Ok(self.fit_at(step))
    }

    /// The fit at each λ in turn.
    pub fn fits(&self) -> impl ExactSizeIterator<Item = F> {
        self.traced.steps.iter().map(|step| self.fit_at(step))
    }

    pub(super) fn fit_in_range(&self, index: usize) -> F {
        self.fit_at(&self.traced.steps[index])
    }

    fn fit_at(&self, step: &Step) -> F {
        let mut coefficients = Array1::zeros(self.description.len());
        for &(at, value) in &step.coefficients {
            coefficients[self.description.place(at)] = value;
        }
        let deviances = [step.deviance, self.traced.null_deviance];
        let (description, mut warnings) =
            (Arc::clone(&self.description), self.traced.warnings.clone());
        warnings.retain(|warning| step.is_on_edge || *warning != Warning::Boundary);
        (self.finish)(PenalisedFit::new(
            description,
            coefficients,
            step.lambda,
            deviances,
            warnings,
        ))
    }

    /// The name of each coefficient that leaves zero, and at each λ its value times its column's
    /// standard deviation.
    #[cfg(feature = "plot")]
    pub(crate) fn standardised(&self) -> Vec<(String, Vec<f64>)> {
        let mut lines = std::collections::BTreeMap::new();
        for (index, step) in self.traced.steps.iter().enumerate() {
            for &(at, value) in step.coefficients.iter().filter(|(at, _)| at.column > 0) {
                let line = lines.entry(at).or_insert_with(|| vec![0.0; self.traced.steps.len()]);
                line[index] = value * self.traced.deviations[at.column];
            }
        }
        let name = |at| self.names()[self.description.place(at)].clone();
        lines.into_iter().map(|(at, line)| (name(at), line)).collect()
    }

    /// What a summary says above its table.
    pub(super) fn title(&self) -> String {
        format!("{}{}", self.heading, self.description)
    }

    /// A header, then the cells of each λ.
    fn lines(&self) -> Vec<Vec<String>> {
        let line = |(step, nonzero): (&Step, usize)| {
            let explained = 100.0 * pseudo_r_squared(step.deviance, self.traced.null_deviance);
            let explained = format!("{:.2}%", if explained.abs() < 1e-9 { 0.0 } else { explained });
            vec![number(step.lambda, 5), nonzero.to_string(), number(step.deviance, 7), explained]
        };
        let header = ["Penalty", "Non-zero", "Deviance", "Explained"].map(String::from).to_vec();
        [header].into_iter().chain(self.traced.steps.iter().zip(self.nonzero()).map(line)).collect()
    }
}

impl<F> fmt::Debug for Path<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Path")
            .field("description", &self.description)
            .field("traced", &self.traced)
            .finish_non_exhaustive()
    }
}

impl<F> fmt::Display for Path<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = String::new();
        write_table(&mut table, &self.lines())?;
        write!(f, "{}\n\n{}", self.title(), table.trim_end())?;
        self.traced.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}
