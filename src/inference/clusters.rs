//! The scores of clusters of rows.
//!
//! A table of every cluster's score would not fit for many clusters and a wide factor. So the rows
//! are sorted by cluster, and each score is kept only while its rows are read.

use std::hash::Hash;

use foldhash::HashMap;
use ndarray::Array2;
use rayon::prelude::*;

use super::fitted::Fitted;
use crate::error::{Error, Result};
use crate::linalg::dot;
use crate::objective::Frame;

/// The rows of positive weight, by cluster.
pub(super) struct Clusters {
    /// Each row's index, and the derivative of its log-likelihood in η.
    rows: Vec<(usize, f64)>,
    /// Where each cluster starts in `rows`, and then where the last one ends.
    starts: Vec<usize>,
}

impl Clusters {
    pub fn new(fitted: &Fitted, labels: impl IntoIterator<Item = impl Hash + Eq>) -> Result<Self> {
        let [scores] = fitted.per_row(|block, scratch, [out]| {
            let terms = block.weights.iter().zip(&*scratch.terms.score);
            out.iter_mut().zip(terms).for_each(|(out, (weight, score))| *out = weight * score);
        })?;
        let (mut codes, mut members, mut starts) = (HashMap::default(), Vec::new(), vec![0]);
        let mut found = 0;
        for (row, label) in labels.into_iter().take(2 * scores.len()).enumerate() {
            found += 1;
            if scores.get(row).is_some_and(|score| !score.is_nan()) {
                let next = codes.len();
                let code = *codes.entry(label).or_insert(next);
                starts.resize(codes.len() + 1, 0);
                starts[code + 1] += 1;
                members.push((row, code));
            }
        }
        Error::check_length("the clusters", found, scores.len(), "row of x")?;
        let count = codes.len();
        Error::check_option(count > 1, "the number of clusters", count as f64, "at least 2")?;

        (0..count).for_each(|code| starts[code + 1] += starts[code]);
        let (mut next, mut rows) = (starts.clone(), vec![(0, 0.0); members.len()]);
        for (row, code) in members {
            rows[next[code]] = (row, scores[row]);
            next[code] += 1;
        }
        Ok(Self { rows, starts })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Σ s sᵀ over the clusters' scores s, in the frame's coordinates.
    pub fn meat(&self, fitted: &Fitted, frame: &Frame) -> Array2<f64> {
        // The shares depend on the data's shape alone, so the sum does not depend on the threads.
        let size = frame.basis.len();
        let shares = (self.rows.len() / (10_000 + size * size)).clamp(1, 16);
        let of_share = |share: usize| {
            let clusters = share * self.count() / shares..=(share + 1) * self.count() / shares;
            self.outer_products(fitted, frame, &self.starts[clusters])
        };
        let sums: Vec<_> = (0..shares).into_par_iter().map(of_share).collect();
        Array2::from_shape_fn((frame.dimension(), frame.dimension()), |(j, k)| {
            let (j, k) = (frame.free[j], frame.free[k]);
            sums.iter().map(|lower| lower[j.max(k) * size + j.min(k)]).sum()
        })
    }

    /// The lower triangle of Σ s sᵀ for some clusters, over the columns of the basis.
    fn outer_products(&self, fitted: &Fitted, frame: &Frame, starts: &[usize]) -> Vec<f64> {
        let (basis, size) = (&frame.basis, frame.basis.len());
        let in_plain_columns = |column: usize| {
            let mut combination = vec![0.0; size];
            combination[column] = 1.0;
            (column, basis.expand(combination))
        };
        let derived: Vec<_> = (basis.plain()..size).map(in_plain_columns).collect();
        let filled: Vec<_> = (0..size).filter(|&column| basis.is_filled(column)).collect();
        let standards: Vec<_> = (0..basis.plain())
            .map(|column| (basis.scale(column), basis.centre(column), basis.is_filled(column)))
            .collect();
        let (mut lower, mut score) = (vec![0.0; size * size], vec![0.0; size]);
        let mut touched = Vec::new();
        for bounds in starts.windows(2) {
            touched.clone_from(&filled);
            for &(row, slope) in &self.rows[bounds[0]..bounds[1]] {
                score[0] += slope;
                fitted.data.x.for_each_in_row(row, |column, value| {
                    let (scale, centre, is_filled) = standards[1 + column];
                    if !is_filled && score[1 + column] == 0.0 {
                        touched.push(1 + column);
                    }
                    score[1 + column] += slope * (value * scale - centre);
                });
            }
            derived.iter().for_each(|(column, parts)| score[*column] = dot(parts, &score));
            touched.sort_unstable();
            touched.dedup();
            for (index, &j) in touched.iter().enumerate() {
                let out = &mut lower[j * size..][..size];
                touched[..=index].iter().for_each(|&k| out[k] += score[j] * score[k]);
            }
            touched.iter().for_each(|&column| score[column] = 0.0);
        }
        lower
    }
}
