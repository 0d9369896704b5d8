//! At which penalties to fit, and how to split the rows for validation.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::sample::Sample;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::formula::Frame;

/// The values of λ along a path. The default is 100 automatic ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Penalties {
    /// Evenly spaced in ln λ, down from the least λ that sets every penalised coefficient to zero.
    Automatic {
        /// How many: from 1 to 10,000.
        count: usize,
        /// The last as a share of the first: by default 1e-4 if there are more rows than columns,
        /// and otherwise 0.01.
        ratio: Option<f64>,
    },
    /// These values, which a path takes in descending order.
    Given(Vec<f64>),
}

const MOST_PENALTIES: usize = 10_000;

impl Default for Penalties {
    fn default() -> Self {
        Self::Automatic { count: 100, ratio: None }
    }
}

impl Penalties {
    pub(super) fn check(&self) -> Result<()> {
        let count = match self {
            Self::Automatic { count, ratio } => {
                let ratio = ratio.unwrap_or(0.5);
                let what = "the ratio of the last penalty to the first";
                Error::check_option(ratio > 0.0 && ratio < 1.0, what, ratio, "between 0 and 1")?;
                *count
            }
            Self::Given(lambdas) => {
                for &lambda in lambdas {
                    let is_valid = (0.0..f64::INFINITY).contains(&lambda);
                    Error::check_option(
                        is_valid,
                        "the penalty",
                        lambda,
                        "finite and not negative",
                    )?;
                }
                lambdas.len()
            }
        };
        let is_valid = (1..=MOST_PENALTIES).contains(&count);
        Error::check_option(is_valid, "the number of penalties", count as f64, "from 1 to 10,000")
    }

    pub(super) fn list(&self, first: f64, has_more_rows: bool) -> Result<Vec<f64>> {
        match self {
            Self::Given(lambdas) => {
                let mut lambdas = lambdas.clone();
                lambdas.sort_by(|a, b| b.total_cmp(a));
                Ok(lambdas)
            }
            Self::Automatic { .. } if !first.is_normal() => Err(Error::NoPath),
            &Self::Automatic { count, ratio } => {
                let ratio = ratio.unwrap_or(if has_more_rows { 1e-4 } else { 1e-2 });
                let last = (count - 1).max(1) as f64;
                Ok((0..count).map(|step| first * ratio.powf(step as f64 / last)).collect())
            }
        }
    }
}

/// How cross-validation splits the rows. The default is ten random folds, with a seed of 0.
///
/// A row goes to one fold whole, whatever its weight, trials or frequency.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// Folds of equal size. Classes, and a binomial response of 0 and 1, are spread evenly.
    Random {
        /// How many: from 2 to the number of rows.
        count: usize,
        /// The same seed gives the same folds on every machine.
        seed: u64,
    },
    /// A label for each row of the data or the table. Rows with the same label make up a fold.
    Given(Vec<usize>),
}

impl Default for Folds {
    fn default() -> Self {
        Self::Random { count: 10, seed: 0 }
    }
}

impl Folds {
    /// The same folds, for those rows of its table that a frame has.
    pub(super) fn within(&self, frame: &Frame) -> Result<Self> {
        let Self::Given(labels) = self else { return Ok(self.clone()) };
        Error::check_length("the folds", labels.len(), frame.table().nrows(), "row of the table")?;
        Ok(Self::Given(frame.rows().iter().map(|&row| labels[row]).collect()))
    }

    /// The number of folds, and the fold of each row of the sample, counted from 0.
    pub(super) fn assign(
        &self,
        sample: &Sample,
        data: &Data,
        is_stratified: bool,
    ) -> Result<(usize, Vec<usize>)> {
        let rows = sample.rows.len();
        let check = |count: usize| {
            let expected = "from 2 to the number of rows";
            Error::check_option(
                (2..=rows).contains(&count),
                "the number of folds",
                count as f64,
                expected,
            )
        };
        match self {
            Self::Given(labels) => {
                Error::check_length("the folds", labels.len(), data.nrows(), "row of x")?;
                let mut distinct: Vec<_> = sample.rows.iter().map(|&row| labels[row]).collect();
                distinct.sort_unstable();
                distinct.dedup();
                check(distinct.len())?;
                let fold = |&row: &usize| distinct.partition_point(|&label| label < labels[row]);
                Ok((distinct.len(), sample.rows.iter().map(fold).collect()))
            }
            &Self::Random { count, seed } => {
                check(count)?;
                let (mut order, mut folds) = ((0..rows).collect::<Vec<_>>(), vec![0; rows]);
                order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
                if is_stratified {
                    order.sort_by(|&a, &b| sample.y[a].total_cmp(&sample.y[b]));
                }
                order.into_iter().enumerate().for_each(|(place, row)| folds[row] = place % count);
                Ok((count, folds))
            }
        }
    }
}
