//! Choosing the penalty by k-fold cross-validation.

use std::fmt;

use ndarray::Array1;
use rayon::prelude::*;

use super::fit::PenalisedFit;
use super::model::PenalisedModel;
use super::options::Penalties;
use super::path::Path;
use super::problem::Problem;
use super::sample::Sample;
use crate::error::{Error, Result};
use crate::formula::Frame;
use crate::text::{number, write_table};

/// A [`Path`] fitted to all the rows, and how well each of its penalties predicted rows that were
/// held out. Each fold standardises its own training rows.
///
/// ```
/// use glmfit::penalised::{Folds, Penalties};
/// use glmfit::{Data, ElasticNet, Family, ndarray::{Array1, Array2}};
///
/// let x = Array2::from_shape_fn((60, 200), |(i, j)| ((i * i * (j + 3) + 7 * j) as f64).sin());
/// let y = Array1::from_shape_fn(60, |i| 3.0 * x[[i, 0]] + (i as f64).cos());
/// let lasso = ElasticNet::new(Family::Gaussian);
/// let validation = lasso.cross_validate(&Data::new(&x, &y), &Penalties::default(), &Folds::default())?;
/// let fit = validation.one_standard_error();
/// assert!(fit.coefficients()[1] > 2.0 && fit.penalty() >= validation.best().penalty());
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Validation<F = PenalisedFit> {
    path: Path<F>,
    folds: usize,
    means: Array1<f64>,
    errors: Array1<f64>,
}

/// Above this many numbers in the design, one fold has work for every thread.
const LARGE: usize = 1 << 24;

/// `folds` has the fold of each row of `sample`.
pub(super) fn validate(
    problem: &Problem,
    sample: &Sample,
    path: Path,
    count: usize,
    folds: &[usize],
) -> Result<Validation> {
    let penalties = Penalties::Given(path.penalties().to_vec());
    let score = |fold: usize| {
        let part = |is_held_out: bool| {
            let rows =
                sample.rows.iter().zip(folds).filter(|&(_, &own)| (own == fold) == is_held_out);
            Sample::new(problem.data, rows.map(|(&row, _)| row))
        };
        let traced = problem.trace(&part(false), &penalties).map_err(|error| match error {
            Error::Cancelled { .. } => error,
            error => Error::Fold { fold: fold + 1, cause: Box::new(error) },
        })?;
        let held_out = part(true);
        Ok((held_out.total / sample.total, Array1::from(problem.score(&held_out, &traced.steps)?)))
    };
    let scores: Vec<Result<_>> = if sample.rows.len() * problem.treatments.len() > LARGE {
        (0..count).map(score).collect()
    } else {
        (0..count).into_par_iter().map(score).collect()
    };
    let scores = scores.into_iter().collect::<Result<Vec<_>>>()?;

    let zeros = Array1::<f64>::zeros(scores[0].1.len());
    let means = scores.iter().fold(zeros.clone(), |sum, (share, own)| sum + own * *share);
    let spread =
        scores.iter().fold(zeros, |sum, (share, own)| sum + (own - &means).pow2() * *share);
    Ok(Validation { path, folds: count, means, errors: (spread / (count - 1) as f64).sqrt() })
}

impl Validation {
    pub(super) fn with_formula(self, frame: &Frame) -> Validation<PenalisedModel> {
        let Self { path, folds, means, errors } = self;
        Validation { path: path.with_formula(frame), folds, means, errors }
    }
}

impl<F> Validation<F> {
    /// The path of all the rows.
    pub fn path(&self) -> &Path<F> {
        &self.path
    }

    /// The number of folds.
    pub fn folds(&self) -> usize {
        self.folds
    }

    /// At each λ, the deviance of the held-out rows over Σw. It is infinite if one of them was
    /// given a mean outside the family's range.
    pub fn mean_deviances(&self) -> &Array1<f64> {
        &self.means
    }

    /// Their standard errors: the weighted standard deviation over the k folds, over √(k − 1).
    pub fn standard_errors(&self) -> &Array1<f64> {
        &self.errors
    }

    /// The index of the largest λ that has the least mean deviance.
    pub fn best_index(&self) -> usize {
        self.first_within(self.means.fold(f64::INFINITY, |least, &mean| least.min(mean)))
    }

    /// The index of the largest λ whose mean deviance is within one standard error of the least.
    pub fn one_standard_error_index(&self) -> usize {
        self.first_within(self.means[self.best_index()] + self.errors[self.best_index()])
    }

    fn first_within(&self, bound: f64) -> usize {
        self.means.iter().position(|&mean| mean <= bound).unwrap_or(0)
    }

    /// The fit to all the rows at the [best](Self::best_index) λ.
    pub fn best(&self) -> F {
        self.path.fit_in_range(self.best_index())
    }

    /// The simpler fit at the [one-standard-error](Self::one_standard_error_index) λ.
    pub fn one_standard_error(&self) -> F {
        self.path.fit_in_range(self.one_standard_error_index())
    }

    /// The two chosen penalties, as a small table.
    pub fn choices(&self) -> String {
        let (penalties, nonzero) = (self.path.penalties(), self.path.nonzero());
        let line = |(name, at): (&str, usize)| {
            let [mean, error] =
                [(self.means[at], 6), (self.errors[at], 3)].map(|(v, d)| number(v, d));
            vec![name.into(), number(penalties[at], 5), nonzero[at].to_string(), mean, error]
        };
        let title = format!("{}-fold cross-validation", self.folds);
        let heading = [&title, "Penalty", "Non-zero", "Held-out deviance", "Std. error"];
        let choices =
            [("Best", self.best_index()), ("One standard error", self.one_standard_error_index())];
        let lines: Vec<_> =
            [heading.map(String::from).to_vec()].into_iter().chain(choices.map(line)).collect();
        let mut text = String::new();
        write_table(&mut text, &lines).expect("writing to a string cannot fail");
        if self.best_index() + 1 == penalties.len() && penalties.len() > 1 {
            text.push_str(
                "The best penalty is the last of the path, so a smaller one may be better.",
            );
        }
        text.trim_end().into()
    }
}

impl<F> fmt::Display for Validation<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}", self.path.title(), self.choices())
    }
}
