//! Ridge regression on more columns than rows, as one on no more (Hastie and Tibshirani, 2004).
//!
//! Scale the penalised columns so that all have the same ridge, and factor them as Z = RᵀQᵀ. Any
//! part of β outside the span of Q costs a penalty and changes no η, so β = Qγ, where γ is the ridge
//! fit to the columns of Rᵀ.

use super::penalty::Penalty;
use super::working::Coordinate;
use crate::design::{Column, Columns};
use crate::linalg::{Aligned, Qr};

/// The factorisation pays for itself up to this many rows for each λ.
const ROWS_A_PENALTY: usize = 100;

/// Were the ridges further apart, the rounding of some columns could hide the others.
const RIDGE_RANGE: f64 = 1e6;

pub(super) struct Rotation<'a> {
    /// The columns of Rᵀ stand in the places of the first penalised ones. The rest are excluded.
    /// Unpenalised columns are left out, since they never leave the working set.
    pub columns: Columns<'a>,
    pub penalty: Penalty,
    /// Each penalised column, and what it was multiplied by.
    scaled: Vec<(usize, f64)>,
    factors: Qr,
}

impl<'a> Rotation<'a> {
    /// `None` unless this is a ridge regression that would gain by it. The more rows there are, the
    /// more it must shrink the columns to pay for itself.
    pub fn new(columns: &Columns<'a>, penalty: &Penalty, lambdas: &[f64]) -> Option<Self> {
        let mut all = 0..penalty.ridge.len();
        let penalised: Vec<_> = all.clone().filter(|&j| penalty.ridge[j] > 0.0).collect();
        let (rows, width) = (columns.nrows(), penalised.len());
        let ridges = || penalised.iter().map(|&j| penalty.ridge[j]);
        let (least, entries) =
            (ridges().fold(f64::INFINITY, f64::min), columns.entries(&penalised));
        let gains = all.all(|j| penalty.lasso[j] == 0.0 || penalty.excludes(j))
            && rows <= ROWS_A_PENALTY * lambdas.len()
            && width > rows
            && entries > rows * rows * (1 + rows / 1000)
            && 4 * entries >= rows * width
            && ridges().all(|ridge| ridge <= RIDGE_RANGE * least)
            && !lambdas.contains(&0.0);
        if !gains {
            return None;
        }

        let scaled: Vec<_> =
            penalised.iter().map(|&j| (j, (least / penalty.ridge[j]).sqrt())).collect();
        let mut by_row = vec![0.0; columns.padded() * width];
        let fetched = penalised.chunks(64).flat_map(|some| columns.fetch(some));
        for (at, (column, (_, scale))) in fetched.zip(&scaled).enumerate() {
            column.for_each(|row, value| by_row[row * width + at] = scale * value);
        }
        by_row.truncate(rows * width);
        let factors = Qr::new(by_row, width);

        let (kept, excluded) = penalised.split_at(factors.rank);
        let mut rotated = penalty.clone();
        kept.iter().for_each(|&j| rotated.ridge[j] = least);
        excluded.iter().for_each(|&j| (rotated.lasso[j], rotated.ridge[j]) = (f64::INFINITY, 0.0));
        let replacement = |(index, &j): (usize, &usize)| {
            let mut values = Aligned::zeros(columns.padded());
            values.iter_mut().zip(factors.row(index)).for_each(|(out, value)| *out = value);
            (j, Column::Dense(values))
        };
        let columns = columns.only(kept.iter().enumerate().map(replacement));
        Some(Self { columns, penalty: rotated, scaled, factors })
    }

    /// Replaces γ with β in each fit. Q is applied to them all at once, which is far quicker.
    pub fn undo(&self, fits: Vec<&mut Vec<(Coordinate, f64)>>, predictors: usize) {
        let width = self.scaled.len();
        let place =
            |at: &Coordinate| self.scaled.binary_search_by_key(&at.column, |own| own.0).ok();
        let mut vectors = vec![0.0; fits.len() * predictors * width];
        for (terms, out) in fits.iter().zip(vectors.chunks_mut(predictors * width)) {
            for (at, gamma) in terms.iter() {
                place(at).inspect(|index| out[at.predictor * width + index] = *gamma);
            }
        }
        self.factors.apply(&mut vectors);
        for (terms, found) in fits.into_iter().zip(vectors.chunks(predictors * width)) {
            terms.retain(|(at, _)| place(at).is_none());
            for (index, &(column, scale)) in self.scaled.iter().enumerate() {
                let at = |predictor| Coordinate { column, predictor };
                terms.extend((0..predictors).map(|k| (at(k), scale * found[k * width + index])));
            }
        }
    }
}
