//! A first step that needs no pass of its own.
//!
//! Were the columns normal, a GLM's slopes would be a multiple of those of least squares.
//! Sums of many columns are near enough to normal that the right multiple
//! usually lands where Newton's method is after two or three steps.

use crate::linalg::{add_scaled, dot};
use crate::link::Means;
use crate::objective::{Deviance, Likelihood, Scratch};

/// The positive nodes of the eight-point Gauss–Hermite rule for a standard normal, with weights.
const RULE: [(f64, f64); 4] = [
    (0.539_080, 0.373_012),
    (1.636_519, 0.117_240),
    (2.802_486, 0.009_635),
    (4.144_547, 0.000_113),
];

/// A guess at the optimum, for a model with an intercept, no offset and no edge to its range.
pub(super) fn from_least_squares(objective: &Deviance) -> Option<Vec<f64>> {
    let (likelihood, frame, shape) = (objective.likelihood, &objective.frame, &objective.shape);
    if !frame.has_intercept() || !frame.is_held_at_zero() || likelihood.ends.has_edge() {
        return None;
    }
    let mut covariances = shape.responses.clone()?;
    let mean = covariances[0] / shape.weight;
    add_scaled(&mut covariances, -mean, &shape.sums);
    let mut theta = shape.gram.as_ref()?.solve(&covariances)?;
    let spread = (dot(&theta, &covariances) / shape.weight).sqrt();
    let (level, slope) =
        Scratch::with(|scratch| calibrate(likelihood, mean, spread, &mut scratch.means))?;
    theta.iter_mut().for_each(|value| *value *= slope / spread);
    theta[0] += level;
    theta.iter().all(|value| value.is_finite()).then_some(theta)
}

/// The a and b at which μ(a + bz), for a standard normal z, has this mean and this covariance
/// with z.
fn calibrate(
    likelihood: &Likelihood,
    mean: f64,
    covariance: f64,
    means: &mut Means,
) -> Option<(f64, f64)> {
    let nodes: [_; 8] =
        std::array::from_fn(|k| (RULE[k / 2].0 * [1.0, -1.0][k % 2], RULE[k / 2].1));
    let linear = covariance / likelihood.link.derivative(likelihood.centre);
    let (mut level, mut slope) = (likelihood.centre, linear);
    for _ in 0..8 {
        likelihood.link.evaluate(&nodes.map(|(z, _)| level + slope * z), means);
        let moment = |values: &[f64], power: i32| -> f64 {
            nodes
                .iter()
                .zip(values)
                .map(|((z, weight), value)| weight * z.powi(power) * value)
                .sum()
        };
        let gaps = [mean - moment(&means.mean.value, 0), covariance - moment(&means.mean.value, 1)];
        let [a, b, c] = [0, 1, 2].map(|power| moment(&means.slope, power));
        let steps = [c * gaps[0] - b * gaps[1], a * gaps[1] - b * gaps[0]]
            .map(|step| step / (a * c - b * b));
        (level, slope) = (level + steps[0], slope + steps[1]);
        if steps[0].abs() + steps[1].abs() <= 0.03 * likelihood.scale {
            // A far greater multiple would rest too much on the shape of the tails.
            return (0.5..=2.5).contains(&(slope / linear)).then_some((level, slope));
        }
    }
    None
}
