//! The coordinates in which a solver works.

use ndarray::Array2;

use crate::design::Basis;
use crate::linalg::{add_scaled, dot};

/// The map from a solver's coordinates θ to *raw* coefficients: the intercept's, which is zero if
/// there is none, and then one for each column of the design.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub basis: Basis,
    /// The raw coefficient behind each coordinate, in ascending order.
    pub columns: Vec<usize>,
    /// The column of the basis that each coordinate multiplies: its raw one, or a residual of that.
    pub free: Vec<usize>,
    /// The raw coefficients at θ = 0, if any is held away from zero.
    origin: Option<Vec<f64>>,
}

impl Frame {
    /// Frees each raw coefficient that is not held at a value.
    ///
    /// The basis may be centred only if the intercept is free.
    pub fn new(basis: Basis, held: &[Option<f64>]) -> Self {
        let columns: Vec<_> = (0..basis.plain()).filter(|&column| held[column].is_none()).collect();
        let is_moved = held.iter().flatten().any(|&value| value != 0.0);
        let origin = is_moved.then(|| held.iter().map(|value| value.unwrap_or(0.0)).collect());
        Self { basis, free: columns.clone(), columns, origin }
    }

    /// The same coefficients, with no column replaced by a residual.
    pub fn plain(&self) -> Self {
        let basis = self.basis.without_derived();
        Self {
            basis,
            free: self.columns.clone(),
            columns: self.columns.clone(),
            origin: self.origin.clone(),
        }
    }

    pub fn dimension(&self) -> usize {
        self.free.len()
    }

    pub fn has_intercept(&self) -> bool {
        self.columns.first() == Some(&0)
    }

    pub fn is_held_at_zero(&self) -> bool {
        self.origin.is_none()
    }

    /// A change in θ as a combination of the basis's columns.
    pub fn combination(&self, step: &[f64]) -> Vec<f64> {
        let mut combination = vec![0.0; self.basis.len()];
        self.free.iter().zip(step).for_each(|(&column, &value)| combination[column] = value);
        combination
    }

    /// The combination of the basis's columns that gives Xβ at θ.
    pub fn position(&self, theta: &[f64]) -> Vec<f64> {
        let mut combination = self.combination(theta);
        self.origin.iter().for_each(|origin| {
            add_scaled(&mut combination, 1.0, &self.basis.encode(origin.clone()))
        });
        combination
    }

    /// The coefficients at θ = 0, laid out by slot.
    pub fn origin_by_slot(&self) -> Vec<f64> {
        self.basis.by_slot(&self.position(&[]))
    }

    /// Each coordinate's entry in a vector laid out by slot.
    pub fn gather(&self, slots: &[f64]) -> Vec<f64> {
        self.free.iter().map(|&column| slots[self.basis.slot(column)]).collect()
    }

    pub fn raw(&self, theta: &[f64]) -> Vec<f64> {
        let mut raw = self.basis.decode(self.combination(theta));
        self.origin.iter().for_each(|origin| add_scaled(&mut raw, 1.0, origin));
        raw
    }

    /// Maps each column of a matrix from changes in θ to changes in the raw coefficients.
    pub fn raw_columns(&self, steps: &Array2<f64>) -> Array2<f64> {
        let mut raw = Array2::zeros((steps.ncols(), self.basis.plain()));
        for (mut out, step) in raw.rows_mut().into_iter().zip(steps.columns()) {
            out.assign(&ndarray::aview1(&self.basis.decode(self.combination(&step.to_vec()))));
        }
        raw.reversed_axes()
    }

    /// The θ at which the free coefficients have these raw values.
    pub fn coordinates(&self, raw: &[f64]) -> Vec<f64> {
        let mut own = vec![0.0; raw.len()];
        self.columns.iter().for_each(|&column| own[column] = raw[column]);
        let mut rest = self.basis.encode(own);
        let mut theta = vec![0.0; self.dimension()];
        for (index, &column) in self.columns.iter().enumerate().rev() {
            theta[index] = rest[column];
            self.residual(index).inspect(|residual| add_scaled(&mut rest, -theta[index], residual));
        }
        theta
    }

    /// A gradient in θ as the gradient in the raw coefficients.
    pub fn raw_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        let mut plain = vec![0.0; self.basis.plain()];
        for (index, &column) in self.columns.iter().enumerate() {
            plain[column] = gradient[index]
                - self.residual(index).map_or(0.0, |residual| dot(&residual, &plain));
        }
        let raw = |(column, slope): (usize, &f64)| {
            (slope + self.basis.centre(column) * plain[0]) / self.basis.scale(column)
        };
        plain.iter().enumerate().map(raw).collect()
    }

    /// The plain columns that make up a coordinate's column, if it is a residual.
    fn residual(&self, index: usize) -> Option<Vec<f64>> {
        (self.free[index] != self.columns[index]).then(|| {
            let mut combination = vec![0.0; self.basis.len()];
            combination[self.free[index]] = 1.0;
            self.basis.expand(combination)
        })
    }
}
