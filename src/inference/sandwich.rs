//! Covariances that hold when the family's variance is wrong, or rows are not independent.

use std::hash::Hash;

use ndarray::Array2;

use super::clusters::{ClusterSums, Clusters};
use super::fitted::Fitted;
use super::information::Information;
use crate::data::Data;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::fit::{Covariance, FitResult, Warning};
use crate::linalg::dot;
use crate::objective::{Position, Rows};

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
    ///
    /// # Errors
    ///
    /// [`Error::OtherRows`] unless these are the fitted rows, [`Error::Value`] if HC2 or HC3 meets
    /// a leverage of 1, and [`Error::Combination`] for a robust covariance after Firth's method.
    pub fn with_covariance(&self, data: &Data, kind: Covariance) -> Result<Self> {
        kind.check_unclustered("`with_covariance`; give the clusters to `with_clusters`")?;
        self.on_own_rows(data, |fitted| fitted.with_kind(kind))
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
            let clusters = Clusters::of_fit(fitted, clusters)?;
            fitted.with_cluster_sums(|basis| Ok(clusters.sums(&data.x, basis)))
        })
    }

    /// [`with_covariance`](Self::with_covariance), for rows that are known to be the fitted ones.
    pub(crate) fn with_covariance_on(&self, rows: Rows, kind: Covariance) -> Result<Self> {
        self.on_any_rows(rows, |fitted| fitted.with_kind(kind))
    }

    /// [`with_clusters`](Self::with_clusters) for such rows, whose scores `sum` adds up.
    pub(crate) fn with_clusters_on(
        &self,
        rows: Rows,
        sum: impl FnOnce(&Basis, &Position) -> Result<ClusterSums>,
    ) -> Result<Self> {
        self.on_any_rows(rows, |fitted| {
            fitted.with_cluster_sums(|basis| sum(basis, &fitted.position))
        })
    }

    /// With no information, every standard error is NaN.
    fn with_root(
        &self,
        kind: Covariance,
        information: Option<Information>,
        root: impl FnOnce(&Information) -> Result<Array2<f64>>,
    ) -> Result<Self> {
        let mut fit = Self { covariance_kind: kind, ..self.clone() };
        fit.warnings.retain(|warning| !matches!(warning, Warning::VanishingErrors { .. }));
        let Some(information) = information else {
            fit.set_root(Some(Array2::from_elem((self.predictor.coefficients.len(), 1), f64::NAN)));
            return Ok(fit);
        };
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
    fn with_kind(&self, kind: Covariance) -> Result<FitResult> {
        let (fit, information) = (self.fit, self.bread(kind != Covariance::Model)?);
        fit.with_root(kind, information, |information| match kind {
            Covariance::Model => Ok(&information.root * fit.dispersion.sqrt()),
            _ => Ok(information.sandwich(&self.meat(information, kind)?, fit.rank)),
        })
    }

    fn with_cluster_sums(
        &self,
        sum: impl FnOnce(&Basis) -> Result<ClusterSums>,
    ) -> Result<FitResult> {
        let information = self.bread(true)?;
        let sums = sum(information.as_ref().map_or(&self.basis, |known| &known.frame.basis))?;
        let (clusters, count) = (sums.count, sums.count as f64);
        Error::check_option(clusters > 1, "the number of clusters", count, "at least 2")?;
        self.fit.with_root(Covariance::Clustered { clusters }, information, |information| {
            let meat = sums.select(&information.frame) * (count / (count - 1.0));
            // The scores sum to zero, so they span one dimension fewer than there are clusters.
            Ok(information.sandwich(&meat, clusters - 1))
        })
    }

    /// The information, unless the fit can have no such covariance.
    fn bread(&self, is_robust: bool) -> Result<Option<Information>> {
        if is_robust {
            self.fit.estimation.check_maximum_likelihood("a robust covariance")?;
        }
        let has_no_residuals = is_robust && self.fit.df_residual() <= 0.0;
        let has_none = has_no_residuals || self.fit.warnings.contains(&Warning::Boundary);
        (!has_none).then(|| self.information()).transpose()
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
