//! B-splines and natural cubic splines, with the columns of R's `bs` and `ns`.

use serde::{Deserialize, Serialize};

pub(super) const MAX_DEGREE: usize = 10;

/// The B-splines that are not zero on one interval.
type Local = [f64; MAX_DEGREE + 1];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Spline {
    degree: usize,
    /// Ascending, with each boundary repeated `degree + 1` times.
    knots: Vec<f64>,
    /// For each B-spline, what it adds to each column.
    mixing: Vec<Vec<f64>>,
    /// Beyond the boundary a natural spline is a line; any other continues its last piece.
    natural: bool,
}

impl Spline {
    /// Without an `intercept`, the first B-spline is left out.
    pub fn new(degree: usize, interior: &[f64], boundary: [f64; 2], intercept: bool) -> Self {
        let [low, high] = boundary.map(|knot| vec![knot; degree + 1]);
        let knots = [&low, interior, &high].concat();
        let count = knots.len() - degree - 1;
        let unit = |spline: usize| {
            (usize::from(!intercept)..count).map(|column| (column == spline).into()).collect()
        };
        Self { degree, knots, mixing: (0..count).map(unit).collect(), natural: false }
    }

    /// The cubic splines with no curvature at either boundary. Two Householder reflections turn the
    /// two curvatures onto the first two columns, which are then dropped.
    pub fn natural(interior: &[f64], boundary: [f64; 2], intercept: bool) -> Self {
        let mut spline = Self::new(3, interior, boundary, intercept);
        for knot in boundary {
            let mut normal = vec![0.0; spline.width()];
            spline.add_to(&mut normal, 1.0, knot, 2);
            let length = normal.iter().map(|v| v * v).sum::<f64>().sqrt().copysign(normal[0]);
            normal.iter_mut().for_each(|v| *v /= length);
            normal[0] += 1.0;
            for row in &mut spline.mixing {
                let along = row.iter().zip(&normal).map(|(a, b)| a * b).sum::<f64>() / normal[0];
                *row = row.iter().zip(&normal).skip(1).map(|(a, b)| a - along * b).collect();
            }
        }
        Self { natural: true, ..spline }
    }

    pub fn width(&self) -> usize {
        self.mixing.first().map_or(0, Vec::len)
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_DEGREE).contains(&self.degree)
            && self.mixing.len() > self.degree
            && self.knots.len() == self.mixing.len() + self.degree + 1
            && self.knots.is_sorted()
            && self.mixing.iter().flatten().chain(&self.knots).all(|value| value.is_finite())
    }

    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        out.fill(0.0);
        let (low, high) = (self.knots[0], self.knots[self.knots.len() - 1]);
        let anchor = if self.natural { x.clamp(low, high) } else { x };
        self.add_to(out, 1.0, anchor, 0);
        if anchor != x {
            self.add_to(out, x - anchor, anchor, 1);
        }
    }

    /// Adds a multiple of a derivative of the columns at `x`.
    fn add_to(&self, out: &mut [f64], multiple: f64, x: f64, derivative: usize) {
        // The usual case is spelt out so that its loops are unrolled.
        let (first, local) = match (self.degree, derivative) {
            (3, 0) => self.local(x, 3, 0),
            (degree, _) => self.local(x, degree, derivative),
        };
        for (value, row) in local[..=self.degree].iter().zip(&self.mixing[first..]) {
            out.iter_mut().zip(row).for_each(|(out, share)| *out += multiple * value * share);
        }
    }

    /// The index of the first B-spline that is not zero at `x`, and a derivative of it and the next
    /// `degree`, by the Cox–de Boor recurrence. The last steps differentiate instead of blending.
    #[inline(always)]
    fn local(&self, x: f64, degree: usize, derivative: usize) -> (usize, Local) {
        let knots = &self.knots;
        let first = knots[degree + 1..self.mixing.len()].partition_point(|&knot| knot <= x);
        let mut local = [0.0; MAX_DEGREE + 1];
        local[0] = 1.0;
        for step in 1..=degree {
            let mut carried = 0.0;
            for (at, value) in local[..step].iter_mut().enumerate() {
                let above = first + degree + 1 + at;
                let (left, right) = (knots[above - step], knots[above]);
                let share = *value / (right - left);
                let (falling, rising) = match step + derivative > degree {
                    true => (-(step as f64), step as f64),
                    false => (right - x, x - left),
                };
                (*value, carried) = (carried + falling * share, rising * share);
            }
            local[step] = carried;
        }
        (first, local)
    }
}
