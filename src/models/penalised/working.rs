//! The coefficients that are allowed to move, and the pass over their columns.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::loss::{ByRow, Loss, Value};
use crate::design::{Column, Columns, add_column_products, add_columns};
use crate::linalg::{Aligned, add_scaled};

/// The coefficient of one column in one linear predictor. Column 0 is the intercept's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Coordinate {
    pub column: usize,
    pub predictor: usize,
}

/// The loss and its derivatives at some coefficients of the working set.
#[derive(Clone)]
pub(super) struct Point {
    pub coefficients: Vec<f64>,
    pub value: Value,
    pub gradient: Vec<f64>,
    /// The loss's derivative in each η.
    pub slopes: Arc<ByRow>,
    /// See [`Loss::evaluate`].
    pub curvatures: Arc<ByRow>,
}

/// The working set. Vectors over coefficients follow the order of its members.
pub(super) struct Working {
    pub members: Vec<(Coordinate, Arc<Column>)>,
    pub predictors: usize,
    /// The number of rows, padding included.
    pub rows: usize,
    /// Every vector lent to a point. Reusing those that have come back saves faulting in new pages.
    lent: Mutex<Vec<Arc<ByRow>>>,
}

impl Working {
    pub fn new(columns: &Columns, predictors: usize, members: &[Coordinate]) -> Self {
        let (rows, lent) = (columns.padded(), Mutex::default());
        let mut working = Self { members: Vec::new(), predictors, rows, lent };
        working.extend(columns, members);
        working
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// The numbers that a pass reads.
    pub fn entries(&self) -> usize {
        self.members.iter().map(|(_, column)| column.values().len()).sum()
    }

    pub fn zeros(&self) -> ByRow {
        (0..self.predictors).map(|_| Aligned::zeros(self.rows)).collect()
    }

    /// Adds members. The predictors share one copy of a column.
    pub fn extend(&mut self, columns: &Columns, new: &[Coordinate]) {
        let held = self.members.iter().map(|(at, column)| (at.column, Arc::clone(column)));
        let mut held: HashMap<_, _> = held.collect();
        let mut absent: Vec<_> = new.iter().map(|at| at.column).collect();
        absent.retain(|column| !held.contains_key(column));
        absent.sort_unstable();
        absent.dedup();
        held.extend(absent.iter().copied().zip(columns.fetch(&absent)));
        self.members.extend(new.iter().map(|&at| (at, Arc::clone(&held[&at.column]))));
    }

    /// Gives a point the members that have joined since it was evaluated, at zero.
    pub fn catch_up(&self, point: &mut Point) {
        let new = self.members[point.gradient.len()..].par_iter();
        let new = new.with_min_len(1 + (1 << 17) / self.rows);
        point.gradient.par_extend(new.map(|(at, column)| column.dot(&point.slopes[at.predictor])));
        point.coefficients.resize(self.len(), 0.0);
    }

    pub fn evaluate(&self, loss: &dyn Loss, coefficients: Vec<f64>) -> Point {
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        let [mut slopes, mut curvatures] = [(); 2].map(|()| {
            let returned = lent.iter().position(|vectors| Arc::strong_count(vectors) == 1);
            returned.map_or_else(|| self.zeros(), |at| Arc::unwrap_or_clone(lent.swap_remove(at)))
        });
        slopes.iter_mut().for_each(|eta| eta.fill(0.0));
        let (value, gradient) =
            self.pass(&coefficients, &mut slopes, &mut curvatures, |rows, eta, curvatures| {
                loss.evaluate(rows, eta, curvatures)
            });
        let (slopes, curvatures) = (Arc::new(slopes), Arc::new(curvatures));
        lent.extend([&slopes, &curvatures].map(Arc::clone));
        Point { coefficients, value, gradient, slopes, curvatures }
    }

    /// Adds Xβ to `main`, lets `transform` rewrite that and fill `other`, and returns Xᵀ`main`.
    ///
    /// Dense columns are used for both products while a span of their rows is in cache. The spans
    /// depend on the shape alone, so the result has the same bits on any number of threads.
    pub fn pass(
        &self,
        coefficients: &[f64],
        main: &mut [Aligned],
        other: &mut [Aligned],
        transform: impl Fn(Range<usize>, &mut [&mut [f64]], &mut [&mut [f64]]) -> Value + Sync,
    ) -> (Value, Vec<f64>) {
        let mut terms = vec![Vec::new(); self.predictors];
        let (mut dense, mut sparse) = (vec![Vec::new(); self.predictors], Vec::new());
        for (place, ((at, column), &beta)) in self.members.iter().zip(coefficients).enumerate() {
            if let Some(values) = column.dense() {
                dense[at.predictor].push((values, place));
                terms[at.predictor].extend((beta != 0.0).then_some((values, beta)));
            } else {
                sparse.push(place);
                if beta != 0.0 {
                    column.add_to(&mut main[at.predictor], beta);
                }
            }
        }

        let span = (self.rows / 16).next_power_of_two().clamp(*SPANS.start(), *SPANS.end());
        let is_small = self.rows * (16 * self.predictors + self.len() - sparse.len()) < 1 << 16;
        let share =
            if is_small { self.rows } else { self.rows.div_ceil(16).next_multiple_of(span) };
        let task = |(index, (mut main, mut other)): (usize, (Pieces, Pieces))| {
            let (mut value, mut products) = (Value::default(), vec![0.0; self.len()]);
            let spans = split(&mut main, span).into_iter().zip(split(&mut other, span));
            for (first, (mut main, mut other)) in (index * share..).step_by(span).zip(spans) {
                let rows = first..first + main[0].len();
                main.iter_mut().zip(&terms).for_each(|(eta, terms)| add_columns(terms, &rows, eta));
                value += transform(rows.clone(), &mut main, &mut other);
                for (v, columns) in main.iter().zip(&dense) {
                    add_column_products(columns, &rows, v, &mut products);
                }
            }
            (value, products)
        };
        let shares = split(main, share).into_par_iter().zip(split(other, share));
        let (mut value, mut products) = (Value::default(), vec![0.0; self.len()]);
        for part in shares.enumerate().map(task).collect::<Vec<_>>() {
            value += part.0;
            add_scaled(&mut products, 1.0, &part.1);
        }

        let product = |&place: &usize| {
            let (at, column) = &self.members[place];
            column.dot(&main[at.predictor])
        };
        let least = 1 + (sparse.len() << 16) / (1 + self.entries());
        let rest: Vec<_> = sparse.par_iter().with_min_len(least).map(product).collect();
        sparse.iter().zip(rest).for_each(|(&place, product)| products[place] = product);
        (value, products)
    }
}

/// The rows that are taken together. Memory is read fastest in runs of several pages.
const SPANS: RangeInclusive<usize> = 512..=2048;

/// The same rows of each of some vectors.
type Pieces<'a> = Vec<&'a mut [f64]>;

/// Cuts each of some vectors into pieces, and groups the pieces by their rows.
fn split(vectors: &mut [impl std::ops::DerefMut<Target = [f64]>], size: usize) -> Vec<Pieces<'_>> {
    let mut pieces: Vec<Vec<_>> = Vec::new();
    pieces.resize_with(vectors[0].len().div_ceil(size), Vec::new);
    for vector in vectors {
        pieces.iter_mut().zip(vector.chunks_mut(size)).for_each(|(all, piece)| all.push(piece));
    }
    pieces
}
