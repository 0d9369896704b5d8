//! Newton's method for a handful of smooth equations.

const TOLERANCE: f64 = 1e-10;
const MAX_STEPS: usize = 40;
const MAX_HALVINGS: i32 = 8;
const DIFFERENCE: f64 = 1e-6;
const SHORTEST_STRIDE: f64 = 1e-3;

/// The root of `residuals(1, ·)`, reached through the roots of easier systems `residuals(t, ·)`
/// where that is needed. `start` is the root at t = 0.
pub(super) fn follow<const N: usize>(
    start: [f64; N],
    residuals: impl Fn(f64, [f64; N]) -> [f64; N],
) -> Option<[f64; N]> {
    let (mut point, mut reached, mut stride) = (start, 0.0_f64, 1.0);
    while reached < 1.0 {
        let target = (reached + stride).min(1.0);
        match root(point, |point| residuals(target, point)) {
            Some(found) => (point, reached) = (found, target),
            None if stride < SHORTEST_STRIDE => return None,
            None => stride = 0.5 * (target - reached),
        }
    }
    Some(point)
}

/// The point where every residual is zero. A residual of NaN marks a point as out of bounds.
pub(super) fn root<const N: usize>(
    mut point: [f64; N],
    residuals: impl Fn([f64; N]) -> [f64; N],
) -> Option<[f64; N]> {
    let norm = |values: &[f64; N]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    let mut values = residuals(point);
    for _ in 0..MAX_STEPS {
        if norm(&values) < TOLERANCE {
            return Some(point);
        }
        let mut jacobian = [[0.0; N]; N];
        for column in 0..N {
            let mut nudged = point;
            nudged[column] += DIFFERENCE;
            for (row, value) in residuals(nudged).into_iter().enumerate() {
                jacobian[row][column] = (value - values[row]) / DIFFERENCE;
            }
        }
        let step = eliminate(jacobian, values);
        // No unknown moves by much more than its own size: far points are slow to evaluate.
        let longest = (0..N).map(|i| step[i].abs() / (1.0 + point[i].abs())).fold(1.0, f64::max);
        (point, values) = (0..MAX_HALVINGS)
            .map(|halvings| {
                let length = 0.5_f64.powi(halvings) / longest;
                let trial = std::array::from_fn(|i| point[i] - length * step[i]);
                (trial, residuals(trial))
            })
            .find(|(_, trial_values)| norm(trial_values) < norm(&values))?;
    }
    None
}

/// Solves a general linear system by Gauss–Jordan elimination with row pivoting.
fn eliminate<const N: usize>(mut matrix: [[f64; N]; N], mut right: [f64; N]) -> [f64; N] {
    for column in 0..N {
        let size = |row: &usize| matrix[*row][column].abs();
        let pivot = (column..N).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(column);
        matrix.swap(column, pivot);
        right.swap(column, pivot);
        for row in (0..N).filter(|&row| row != column) {
            let factor = matrix[row][column] / matrix[column][column];
            matrix[row] = std::array::from_fn(|j| matrix[row][j] - factor * matrix[column][j]);
            right[row] -= factor * right[column];
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}
