//! Watching the coefficients outside the working set, all of which are zero.
//!
//! Zero is optimal for a coefficient while |zᵀr| is at most its lasso penalty, where r holds the
//! loss's slopes. Each has an estimate of that product and a bound on the error. When r moves to
//! cr + e, both are scaled by c and the bound grows by ‖z‖‖e‖. The column is read again only if
//! that leaves the answer in doubt.

use super::loss::ByRow;
use super::penalty::Penalty;
use super::working::Coordinate;
use crate::design::Columns;
use crate::linalg::{Aligned, dot};

#[derive(Clone, Copy)]
struct Watched {
    size: f64,
    error: f64,
    is_outside: bool,
}

pub(super) struct Screen<'a> {
    columns: &'a Columns<'a>,
    penalty: &'a Penalty,
    /// By predictor, then by column.
    watched: Vec<Vec<Watched>>,
    slopes: ByRow,
}

impl<'a> Screen<'a> {
    /// Watches every penalised coefficient.
    pub fn new(columns: &'a Columns<'a>, penalty: &'a Penalty, slopes: ByRow) -> Self {
        let unknown = |column| Watched {
            size: 0.0,
            error: f64::INFINITY,
            is_outside: !penalty.spares(column) && !penalty.excludes(column),
        };
        let watched = vec![(0..penalty.lasso.len()).map(unknown).collect(); slopes.len()];
        Self { columns, penalty, watched, slopes }
    }

    /// The coefficients whose |zᵀr| may be above their penalty at `lambda`, less `slack`.
    pub fn suspects(&mut self, slopes: &[Aligned], lambda: f64, slack: f64) -> Vec<Coordinate> {
        let lasso = &self.penalty.lasso;
        let is_suspect = |column: usize, watched: &Watched| {
            watched.is_outside && watched.size + watched.error + slack >= lambda * lasso[column]
        };
        let mut suspects = Vec::new();
        for (predictor, (watched, old)) in self.watched.iter_mut().zip(&mut self.slopes).enumerate()
        {
            if !watched.iter().any(|watched| watched.is_outside) {
                continue;
            }
            let new = &slopes[predictor];
            let factor = Some(dot(old, new) / dot(old, old)).filter(|it| (0.1..10.0).contains(it));
            let factor = factor.unwrap_or(1.0);
            old.iter_mut().zip(&**new).for_each(|(old, new)| *old = new - factor * *old);
            let drift = dot(old, old).sqrt();
            old.copy_from_slice(new);
            for (watched, scaling) in watched.iter_mut().zip(&self.columns.scalings) {
                watched.size *= factor;
                watched.error = factor * watched.error + drift * scaling.length;
            }
            let doubtful: Vec<_> =
                (0..lasso.len()).filter(|&j| is_suspect(j, &watched[j])).collect();
            for (&column, (product, error)) in
                doubtful.iter().zip(self.columns.estimate(&doubtful, new))
            {
                watched[column] = Watched { size: product.abs(), error, is_outside: true };
                if is_suspect(column, &watched[column]) {
                    suspects.push(Coordinate { column, predictor });
                }
            }
        }
        suspects
    }

    /// Every coefficient outside the working set.
    pub fn outside(&self) -> Vec<Coordinate> {
        let of_predictor = |(predictor, watched): (usize, &Vec<Watched>)| {
            let columns = (0..watched.len()).filter(|&column| watched[column].is_outside);
            columns.map(|column| Coordinate { column, predictor }).collect::<Vec<_>>()
        };
        self.watched.iter().enumerate().flat_map(of_predictor).collect()
    }

    /// The least and the most that |zᵀr| can be.
    pub fn bounds(&self, at: Coordinate) -> (f64, f64) {
        let Watched { size, error, .. } = self.watched[at.predictor][at.column];
        (size - error, size + error)
    }

    /// Keeps the `count` coefficients that are likely to be the first to leave zero.
    pub fn keep_likeliest(&self, coordinates: &mut Vec<Coordinate>, count: usize) {
        let entry = |at: &Coordinate| {
            self.watched[at.predictor][at.column].size / self.penalty.lasso[at.column]
        };
        if coordinates.len() > count {
            coordinates.select_nth_unstable_by(count, |a, b| entry(b).total_cmp(&entry(a)));
            coordinates.truncate(count);
        }
    }

    /// Records that a coefficient has left the working set, or joined it.
    pub fn set_outside(&mut self, at: Coordinate, is_outside: bool) {
        self.watched[at.predictor][at.column] =
            Watched { size: 0.0, error: f64::INFINITY, is_outside };
    }
}
