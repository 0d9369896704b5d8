//! Covariances that hold when the family's variance is wrong, or rows are not independent.

use std::hash::Hash;

use ndarray::Array2;

use super::clusters::Clusters;
use super::fitted::{Fitted, own_weights};
use super::information::{Information, Leverage};
use crate::data::Data;
use crate::design::Gram;
use crate::error::{Error, Result, Row};
use crate::fit::{Covariance, FitResult, Warning};
use crate::linalg::dot;
use crate::objective::{Block, Cost, Rows, Scratch};
use crate::simd::{Buffer, Lane};

/// A robust standard error below this share of the model's own is no more than rounding.
const VANISHING: f64 = 1e-7;

impl FitResult {
    /// The same fit with another covariance, from the rows that were fitted. Its standard errors,
    /// Wald tests, intervals, marginal effects and predictions all use it.
    ///
    /// HC0 to HC3 are those of R's `sandwich::vcovHC`. For clusters, see
    /// [`with_clusters`](Self::with_clusters).
    ///
    /// ```
    /// use glmfit::{Covariance, Data, Family, Glm, ndarray::array};
    ///
    /// let data = Data::new(array![[0.0], [0.0], [1.0], [1.0]], &[1.0, 19.0, 2.0, 38.0]);
    /// let fit = Glm::builder(Family::Poisson).fit_data(&data)?;
    /// let robust = fit.with_covariance(&data, Covariance::Hc0)?;
    /// assert!((robust.standard_errors()[1] - 0.9).abs() < 1e-9); // against 0.27
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn with_covariance(&self, data: &Data, kind: Covariance) -> Result<Self> {
        if let Covariance::Clustered { .. } = kind {
            return Err(Error::Combination {
                first: "a clustered covariance".into(),
                second: "`with_covariance`; give the clusters to `with_clusters`".into(),
            });
        }
        self.on_own_rows(data, |fitted| {
            self.with_root(fitted, kind, |information| match kind {
                Covariance::Model => Ok(&information.root * self.dispersion.sqrt()),
                _ => Ok(information.sandwich(&fitted.meat(information, kind)?, self.rank)),
            })
        })
    }

    /// The same fit with a covariance that allows any correlation within a cluster: HC0 of the
    /// clusters' scores, times G / (G − 1) for G clusters.
    ///
    /// `clusters` has a label for each row: numbers, strings or anything else that can be hashed.
    pub fn with_clusters(
        &self,
        data: &Data,
        clusters: impl IntoIterator<Item = impl Hash + Eq>,
    ) -> Result<Self> {
        self.on_own_rows(data, |fitted| {
            let clusters = Clusters::new(fitted, clusters)?;
            let count = clusters.count() as f64;
            let kind = Covariance::Clustered { clusters: clusters.count() };
            self.with_root(fitted, kind, |information| {
                let meat = clusters.meat(fitted, &information.frame);
                // The scores sum to zero, so they span one dimension fewer than there are clusters.
                Ok(information.sandwich(&(meat * (count / (count - 1.0))), clusters.count() - 1))
            })
        })
    }

    fn with_root(
        &self,
        fitted: &Fitted,
        kind: Covariance,
        root: impl FnOnce(&Information) -> Result<Array2<f64>>,
    ) -> Result<Self> {
        if kind != Covariance::Model {
            self.estimation.check_maximum_likelihood("a robust covariance")?;
        }
        let has_no_residuals = kind != Covariance::Model && self.df_residual() <= 0.0;
        let mut fit = Self { covariance_kind: kind, ..self.clone() };
        fit.warnings.retain(|warning| !matches!(warning, Warning::VanishingErrors { .. }));
        if has_no_residuals || self.warnings.contains(&Warning::Boundary) {
            fit.set_root(Some(Array2::from_elem((fitted.basis.plain(), 1), f64::NAN)));
            return Ok(fit);
        }
        let information = fitted.information()?;
        fit.set_root(Some(information.frame.raw_columns(&information.root)));
        let floors = &fit.standard_errors * (VANISHING * self.dispersion.sqrt());
        fit.set_root(Some(information.frame.raw_columns(&root(&information)?)));
        let vanishing = (0..floors.len()).filter(|&at| fit.standard_errors[at] < floors[at]);
        let columns: Vec<String> = vanishing.map(|at| self.names[at].clone()).collect();
        fit.warnings.extend((!columns.is_empty()).then_some(Warning::VanishingErrors { columns }));
        Ok(fit)
    }
}

impl Fitted<'_> {
    /// Σ aᵢ sᵢ sᵢᵀ, in the coordinates of the information.
    fn meat(&self, information: &Information, kind: Covariance) -> Result<Array2<f64>> {
        let Information { frame, .. } = information;
        let (inflation, power) = match kind {
            Covariance::Hc1 => (self.fit.nobs / self.fit.df_residual(), 0),
            Covariance::Hc2 => (1.0, 1),
            Covariance::Hc3 => (1.0, 2),
            _ => (1.0, 0),
        };
        let hat = (power > 0).then(|| Leverage::new(&frame.basis, information));
        type State = (Gram, Option<usize>);
        let visit = |(gram, alone): &mut State, block: &Block, scratch: &mut Scratch| {
            self.evaluate(block, scratch);
            let mut leverages = Buffer::default();
            leverages.resize(block.y.len());
            hat.iter().for_each(|hat| hat.fill(block, scratch, &mut leverages));
            let mut weights = own_weights(block);
            for (row, weight) in weights.iter_mut().enumerate() {
                let (all_copies, rest) = (block.weights[row], 1.0 - leverages[row]);
                if rest == 0.0 && all_copies > 0.0 {
                    alone.get_or_insert(block.x.rows.start + row);
                }
                let discount = [1.0, rest, rest * rest][power];
                *weight = all_copies.times(*weight * scratch.terms.score[row].powi(2) / discount);
            }
            gram.add(&block.x, &weights);
        };
        let (gram, alone) = Rows::all(self.data).fold(
            &frame.basis,
            Cost::new(&frame.basis, true),
            || (Gram::new(&frame.basis), None),
            visit,
            |state, (gram, alone)| {
                state.0.merge(&gram);
                state.1 = state.1.or(alone);
            },
        )?;
        if let Some(row) = alone {
            let expected = "below 1 for HC2 and HC3, which divide by 1 − leverage; use HC0 or HC1";
            let row = Row::Index(row);
            return Err(Error::Value { what: "the leverage", row, value: 1.0, expected });
        }
        Ok(gram.select(&frame.basis, &frame.free) * inflation)
    }
}

impl Information {
    /// A root of B × meat × B, where B = RRᵀ is the inverse of the information.
    fn sandwich(&self, meat: &Array2<f64>, most_rank: usize) -> Array2<f64> {
        self.root.dot(&semidefinite_root(&self.root.t().dot(meat).dot(&self.root), most_rank))
    }
}

/// L with LLᵀ = `matrix`, by Cholesky's method on the largest pivot first. It has as many columns
/// as the matrix has rank, which a few clusters make small.
fn semidefinite_root(matrix: &Array2<f64>, most_rank: usize) -> Array2<f64> {
    let size = matrix.nrows();
    let mut rows = vec![Vec::new(); size];
    let mut left = matrix.diag().to_vec();
    let mut waiting: Vec<usize> = (0..size).collect();
    let mut rank = 0;
    loop {
        waiting.retain(|&row| rank < most_rank && left[row] > 1e-12 * matrix[[row, row]]);
        let Some(&pivot) = waiting.iter().max_by(|&&a, &&b| left[a].total_cmp(&left[b])) else {
            let entry = |(row, column): (usize, usize)| rows[row].get(column).copied();
            return Array2::from_shape_fn((size, rank), |at| entry(at).unwrap_or(0.0));
        };
        let (length, earlier) = (left[pivot].sqrt(), rows[pivot].clone());
        for &row in &waiting {
            let entry = (matrix[[row, pivot]] - dot(&rows[row], &earlier)) / length;
            rows[row].push(entry);
            left[row] -= entry * entry;
        }
        (left[pivot], rank) = (0.0, rank + 1);
    }
}
