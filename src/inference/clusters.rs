//! The scores of clusters of rows.
//!
//! A table of every cluster's score would not fit for many clusters and a wide factor. So the rows
//! are sorted by cluster, and each score is kept only while its rows are read.

use std::hash::Hash;

use foldhash::HashMap;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fitted::Fitted;
use crate::design::{Basis, Design};
use crate::error::{Error, Result};
use crate::linalg::{SparseVector, add_scaled, dot};
use crate::objective::Frame;

/// Rows by cluster.
pub(crate) struct Clusters {
    /// Each row's index, and the derivative of its log-likelihood in η.
    rows: Vec<(usize, f64)>,
    /// Where each cluster starts in `rows`, and then where the last one ends.
    starts: Vec<usize>,
}

impl Clusters {
    /// The fit's rows of positive weight.
    pub(super) fn of_fit(
        fitted: &Fitted,
        labels: impl IntoIterator<Item = impl Hash + Eq>,
    ) -> Result<Self> {
        let [slopes] = fitted.per_row(|block, scratch, [out]| {
            let terms = block.weights.iter().zip(&*scratch.terms.score);
            out.iter_mut().zip(terms).for_each(|(out, (weight, score))| *out = weight * score);
        })?;
        let mut found = 0;
        let rows = slopes.len();
        let labels = labels.into_iter().take(2 * rows).inspect(|_| found += 1);
        let clusters = Self::new(&slopes.into_raw_vec_and_offset().0, labels);
        Error::check_length("the clusters", found, rows, "row of x").map(|()| clusters)
    }

    /// Leaves out a row whose slope is NaN.
    pub fn new(slopes: &[f64], labels: impl Iterator<Item = impl Hash + Eq>) -> Self {
        let (mut codes, mut members) = (HashMap::default(), Vec::with_capacity(slopes.len()));
        let is_kept = |row: &usize| slopes.get(*row).is_some_and(|slope| !slope.is_nan());
        for (_, label) in labels.enumerate().filter(|(row, _)| is_kept(row)) {
            let next = codes.len();
            members.push(*codes.entry(label).or_insert(next));
        }
        let mut starts = vec![0; codes.len() + 1];
        members.iter().for_each(|&code| starts[code + 1] += 1);
        (0..codes.len()).for_each(|code| starts[code + 1] += starts[code]);
        let (mut next, mut rows) = (starts.clone(), vec![(0, 0.0); members.len()]);
        for (row, code) in (0..slopes.len()).filter(is_kept).zip(members) {
            rows[next[code]] = (row, slopes[row]);
            next[code] += 1;
        }
        Self { rows, starts }
    }

    /// Each cluster's rows, with their slopes.
    pub fn iter(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.starts.windows(2).map(|bounds| &self.rows[bounds[0]..bounds[1]])
    }

    pub(super) fn sums(&self, x: &Design, basis: &Basis) -> ClusterSums {
        // The shares depend on the data's shape alone, so the sum does not depend on the threads.
        let count = self.starts.len() - 1;
        let shares = (self.rows.len() / (10_000 + basis.len().pow(2))).clamp(1, 16);
        let of_share = |share: usize| {
            let (mut score, mut sums) = (ClusterScore::new(basis), ClusterSums::default());
            let starts = &self.starts[share * count / shares..=(share + 1) * count / shares];
            for bounds in starts.windows(2) {
                for at in bounds[0]..bounds[1] {
                    self.rows.get(at + 8).inspect(|&&(ahead, _)| x.prefetch_row(ahead));
                    score.add_rows(x, &self.rows[at..=at]);
                }
                score.close(&mut sums);
            }
            sums
        };
        let mut all = ClusterSums::default();
        let sums: Vec<_> = (0..shares).into_par_iter().map(of_share).collect();
        sums.into_iter().for_each(|sums| all.merge(sums));
        all
    }
}

/// Σ s sᵀ over some clusters' scores s.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ClusterSums {
    pub count: usize,
    /// The lower triangle by row, over the columns of the basis. Empty if there are no clusters.
    lower: Vec<f64>,
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl ClusterSums {
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.lower.resize(self.lower.len().max(other.lower.len()), 0.0);
        add_scaled(&mut self.lower[..other.lower.len()], 1.0, &other.lower);
    }

    /// The sum in the frame's coordinates.
    pub(super) fn select(&self, frame: &Frame) -> Array2<f64> {
        Array2::from_shape_fn((frame.dimension(), frame.dimension()), |(j, k)| {
            let (j, k) = (frame.free[j], frame.free[k]);
            self.lower[row_start(j.max(k)) + j.min(k)]
        })
    }
}

/// One cluster's score, at a cost that depends only on the columns that its rows touch.
pub(crate) struct ClusterScore {
    score: Vec<f64>,
    /// The columns with an entry in every row come first, and are always there.
    touched: Vec<usize>,
    filled: Vec<usize>,
    /// Each plain column's scale and centre, and whether it is filled.
    standards: Vec<(f64, f64, bool)>,
    /// Each derived column in the plain ones.
    derived: Vec<(usize, Vec<f64>)>,
}

impl ClusterScore {
    pub fn new(basis: &Basis) -> Self {
        let size = basis.len();
        let in_plain_columns = |column: usize| {
            let mut combination = vec![0.0; size];
            combination[column] = 1.0;
            (column, basis.expand(combination))
        };
        let standard =
            |column| (basis.scale(column), basis.centre(column), basis.is_filled(column));
        let filled: Vec<_> = (0..size).filter(|&column| basis.is_filled(column)).collect();
        Self {
            score: vec![0.0; size],
            touched: filled.clone(),
            filled,
            standards: (0..basis.plain()).map(standard).collect(),
            derived: (basis.plain()..size).map(in_plain_columns).collect(),
        }
    }

    pub fn add_rows(&mut self, x: &Design, rows: &[(usize, f64)]) {
        for &(row, slope) in rows {
            self.score[0] += slope;
            x.for_each_in_row(row, |column, value| {
                let (scale, centre, _) = self.standards[1 + column];
                self.add(1 + column, slope * (value * scale - centre));
            });
        }
    }

    /// Adds a part of the score that was [set aside](Self::set_aside).
    pub fn add_part(&mut self, part: &[(usize, f64)]) {
        part.iter().for_each(|&(column, value)| self.add(column, value));
    }

    #[inline(always)]
    fn add(&mut self, column: usize, value: f64) {
        if !self.standards[column].2 && self.score[column] == 0.0 {
            self.touched.push(column);
        }
        self.score[column] += value;
    }

    /// Adds the score to `part`, for a cluster that may have more rows, and starts afresh.
    pub fn set_aside(&mut self, part: &mut SparseVector) {
        self.add_part(part);
        part.clear();
        let entries = self.touched.iter().map(|&at| (at, std::mem::take(&mut self.score[at])));
        part.reserve_exact(entries.len());
        part.extend(entries.filter(|entry| entry.1 != 0.0));
        self.touched.clone_from(&self.filled);
    }

    /// Adds s sᵀ to `sums`, and starts afresh.
    pub fn close(&mut self, sums: &mut ClusterSums) {
        let Self { score, touched, .. } = self;
        self.derived.iter().for_each(|(column, parts)| score[*column] = dot(parts, score));
        touched.sort_unstable();
        touched.dedup();
        sums.count += 1;
        sums.lower.resize(row_start(score.len()), 0.0);
        for (index, &j) in touched.iter().enumerate() {
            let out = &mut sums.lower[row_start(j)..];
            touched[..=index].iter().for_each(|&k| out[k] += score[j] * score[k]);
        }
        touched.iter().for_each(|&column| score[column] = 0.0);
        touched.clone_from(&self.filled);
    }
}
