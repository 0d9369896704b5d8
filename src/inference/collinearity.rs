//! Variance inflation factors.

use std::fmt;

use ndarray::{Array2, Axis};
use serde::Serialize;

use super::figure::figure;
use super::terms::Group;
use crate::error::Result;
use crate::fit::{Covariance, FitResult};
use crate::linalg::{Cholesky, outer_square};
use crate::text::{number, write_table};

/// One line of a [`VarianceInflation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inflation {
    /// The column or term.
    pub term: String,
    /// How many finite coefficients it has.
    pub df: usize,
    /// How many times its variance is inflated by the other terms: 1 / (1 − R²) for one column.
    /// For several it is Fox and Monette's generalised factor, a ratio of determinants.
    #[serde(serialize_with = "figure")]
    pub vif: f64,
    /// vif^(1 / (2 df)): the inflation of a standard error, comparable between terms.
    #[serde(serialize_with = "figure")]
    pub error_inflation: f64,
}

/// How much each term's precision suffers from its correlation with the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VarianceInflation {
    /// The lines of the table.
    pub terms: Vec<Inflation>,
    /// The covariance from which they come.
    pub covariance: Covariance,
}

impl FitResult {
    /// The variance inflation factor of each column, from the covariance of the slopes.
    ///
    /// Aliased and separated coefficients take no part, and get NaN. Without an intercept, the
    /// columns are not centred.
    pub fn variance_inflation(&self) -> Result<VarianceInflation> {
        self.inflation_of_groups(&self.single_columns())
    }

    /// With V the covariance, a group's factor is det(V's block) × det(V⁻¹'s block).
    pub(crate) fn inflation_of_groups(&self, groups: &[Group]) -> Result<VarianceInflation> {
        let (root, first) =
            (self.needed_root("variance inflation")?, usize::from(!self.has_intercept()));
        let is_finite = |&raw: &usize| self.coefficients[raw - first].is_finite();
        let slopes: Vec<usize> = (1..root.nrows()).filter(is_finite).collect();
        let root = root.select(Axis(0), &slopes);
        let inverse = Cholesky::new(&outer_square(&root)).map(|factor| factor.inverse_root());
        let line = |(term, columns): &Group| {
            let [start, end] = [columns.start, columns.end]
                .map(|column| slopes.partition_point(|&raw| raw <= column));
            let of_block = |root: &Array2<f64>| {
                let rows = root.slice_axis(Axis(0), (start..end).into());
                ln_determinant(&outer_square(&rows.to_owned()))
            };
            let df = end - start;
            let inverse = inverse.as_ref().filter(|_| df > 0);
            let ln = inverse.map_or(f64::NAN, |inverse| of_block(&root) + of_block(inverse));
            let error_inflation = (0.5 * ln / df as f64).exp();
            Inflation { term: (*term).into(), df, vif: ln.exp(), error_inflation }
        };
        let terms = groups.iter().map(line).collect();
        Ok(VarianceInflation { terms, covariance: self.covariance_kind })
    }
}

fn ln_determinant(matrix: &Array2<f64>) -> f64 {
    Cholesky::new(matrix).map_or(f64::NAN, |factor| -2.0 * factor.inverse_root().diag().ln().sum())
}

impl fmt::Display for VarianceInflation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![["", "df", "VIF", "VIF^(1/2df)"].map(String::from).to_vec()];
        lines.extend(self.terms.iter().map(|line| {
            let [vif, error] = [line.vif, line.error_inflation].map(|value| number(value, 4));
            vec![line.term.clone(), line.df.to_string(), vif, error]
        }));
        write_table(f, &lines)?;
        write!(f, "Generalised variance inflation factors of the {} covariance.", self.covariance)
    }
}
