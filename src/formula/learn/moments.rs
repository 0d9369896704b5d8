//! Means and sums of squares that merge without loss of digits (Chan, Golub and LeVeque, 1979).

use serde::{Deserialize, Serialize};

use crate::formula::program::Real;

/// The least-squares line of y on x through the origin. With x = 1 its slope is the mean.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Regression {
    /// Σ n x².
    weight: Real,
    /// The slope is the sum of these. The second holds the digits that the first has no room for.
    slope: [Real; 2],
    /// Σ n (y − slope × x)².
    squares: Real,
}

impl Regression {
    /// From the points (x, y), each with its count n.
    pub fn of(points: impl Iterator<Item = ((f64, f64), f64)> + Clone) -> Self {
        let add = |[xx, xy]: [f64; 2], ((x, y), n)| [xx + n * x * x, xy + n * x * y];
        let [weight, product] = points.clone().fold([0.0; 2], add);
        let rough = if weight > 0.0 { product / weight } else { 0.0 };
        let [product, squares] = points.fold([0.0; 2], |[product, squares], ((x, y), n)| {
            let residual = y - rough * x;
            [product + n * x * residual, squares + n * residual * residual]
        });
        let rest = if weight > 0.0 { product / weight } else { 0.0 };
        let squares = Real(squares - rest * product);
        Self { weight: Real(weight), slope: [Real(rough), Real(rest)], squares }
    }

    pub fn merge(&mut self, other: &Self) {
        let squares = self.squares.0 + other.squares.0;
        if self.weight.0 == 0.0 {
            *self = *other;
        } else if other.weight.0 > 0.0 {
            let gap = (other.slope[0].0 - self.slope[0].0) + (other.slope[1].0 - self.slope[1].0);
            let share = other.weight.0 / (self.weight.0 + other.weight.0);
            self.squares.0 = squares + gap * gap * self.weight.0 * share;
            self.slope[1].0 += gap * share;
            self.weight.0 += other.weight.0;
            return;
        }
        self.squares.0 = squares;
    }

    pub fn weight(&self) -> f64 {
        self.weight.0
    }

    pub fn slope(&self) -> f64 {
        self.slope[0].0 + self.slope[1].0
    }

    /// Σ n (y − slope × x)² for any slope.
    pub fn squares_about(&self, slope: f64) -> f64 {
        let gap = (self.slope[0].0 - slope) + self.slope[1].0;
        (self.squares.0 + self.weight.0 * gap * gap).abs()
    }
}

/// The moments and the range of some values.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Summary {
    pub moments: Regression,
    pub range: [Real; 2],
}

impl Summary {
    /// From values with their counts.
    pub fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let widen = |[low, high]: [f64; 2], (x, _)| [low.min(x), high.max(x)];
        let range = pairs.clone().fold([f64::INFINITY, f64::NEG_INFINITY], widen).map(Real);
        Self { moments: Regression::of(pairs.map(|(x, count)| ((1.0, x), count))), range }
    }

    pub fn merge(&mut self, other: &Self) {
        self.moments.merge(&other.moments);
        let ([low, high], [its_low, its_high]) = (self.range, other.range);
        self.range = [low.0.min(its_low.0), high.0.max(its_high.0)].map(Real);
    }
}
