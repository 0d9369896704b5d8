//! Functions that turn one number into several columns.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::input::ROWS_A_TASK;
use super::spline::Spline;

/// The most columns in one basis.
pub(super) const MAX_WIDTH: usize = 100;
/// Beyond this the recurrence drifts from orthogonality, and R refuses too.
pub(super) const MAX_POLYNOMIAL_DEGREE: usize = 25;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Basis {
    /// x, x², and so on up to this degree.
    Powers(usize),
    Orthogonal(Orthogonal),
    Spline(Spline),
}

impl Basis {
    pub fn width(&self) -> usize {
        match self {
            Self::Powers(degree) => *degree,
            Self::Orthogonal(polynomials) => polynomials.steps.len(),
            Self::Spline(spline) => spline.width(),
        }
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_WIDTH).contains(&self.width())
            && !matches!(self, Self::Spline(spline) if !spline.is_sound())
    }

    /// The columns at each of the values.
    pub fn columns(&self, values: &[f64]) -> Vec<Vec<f64>> {
        let mut columns: Vec<_> = (0..self.width()).map(|_| vec![0.0; values.len()]).collect();
        let mut tasks: Vec<_> =
            values.chunks(ROWS_A_TASK).map(|values| (values, Vec::new())).collect();
        for column in &mut columns {
            let pieces = tasks.iter_mut().zip(column.chunks_mut(ROWS_A_TASK));
            pieces.for_each(|((_, pieces), piece)| pieces.push(piece));
        }
        tasks.into_par_iter().for_each(|(values, mut pieces)| {
            let mut row = vec![0.0; pieces.len()];
            for (at, &x) in values.iter().enumerate() {
                self.evaluate(x, &mut row);
                pieces.iter_mut().zip(&row).for_each(|(piece, &value)| piece[at] = value);
            }
        });
        columns
    }

    /// Writes the columns at `x` to `out`, which has the basis's width.
    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        match self {
            Self::Powers(_) => out.iter_mut().zip(1..).for_each(|(out, k)| *out = x.powi(k)),
            Self::Orthogonal(polynomials) => polynomials.evaluate(x, out),
            Self::Spline(spline) => spline.evaluate(x, out),
        }
    }
}

/// Polynomials that are orthonormal over the training values, as R's `poly` gives. With z = x − centre,
/// they follow bₖ₊₁ qₖ₊₁ = (z − aₖ) qₖ − bₖ qₖ₋₁ from the constant q₀.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Orthogonal {
    centre: f64,
    constant: f64,
    /// The pairs (aₖ, bₖ₊₁).
    steps: Vec<(f64, f64)>,
}

/// Two successive polynomials at one point, the earlier already multiplied by its b.
#[derive(Clone, Copy)]
struct Recurrence {
    z: f64,
    current: f64,
    earlier: f64,
}

impl Recurrence {
    fn advance(&mut self, (a, b): (f64, f64)) -> f64 {
        (self.earlier, self.current) = (b * self.current, self.unscaled_next(a) / b);
        self.current
    }

    fn unscaled_next(&self, a: f64) -> f64 {
        (self.z - a) * self.current - self.earlier
    }
}

impl Orthogonal {
    /// Just the constant, for values of this mean and number.
    pub fn constant(centre: f64, size: f64) -> Self {
        Self { centre, constant: size.sqrt().recip(), steps: Vec::new() }
    }

    /// At `x`, the last polynomial qₖ and z qₖ − bₖ qₖ₋₁. In Stieltjes's procedure, a is the slope of
    /// the second on the first, and b the length of the residuals.
    #[inline]
    pub fn last_and_raised(&self, x: f64) -> (f64, f64) {
        let mut recurrence = self.start(x);
        self.steps.iter().for_each(|&step| _ = recurrence.advance(step));
        (recurrence.current, recurrence.unscaled_next(0.0))
    }

    /// With the next degree. `None` if the powers have overflowed.
    pub fn with_step(mut self, a: f64, b: f64) -> Option<Self> {
        self.steps.push(b.is_normal().then_some((a, b))?);
        Some(self)
    }

    fn start(&self, x: f64) -> Recurrence {
        Recurrence { z: x - self.centre, current: self.constant, earlier: 0.0 }
    }

    fn evaluate(&self, x: f64, out: &mut [f64]) {
        let mut recurrence = self.start(x);
        out.iter_mut().zip(&self.steps).for_each(|(out, &step)| *out = recurrence.advance(step));
    }
}
