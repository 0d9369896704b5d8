//! Linear programs with few variables and many constraints.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use crate::error::{Error, Result};

/// `(index, value)` pairs, each index at most once.
pub(crate) type SparseVector = Vec<(usize, f64)>;

pub(crate) fn sparse_dot(sparse: &[(usize, f64)], dense: &[f64]) -> f64 {
    sparse.iter().map(|&(index, value)| value * dense[index]).sum()
}

/// `terms · z ≥ least`, scaled so that the terms are of order 1.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Constraint {
    pub terms: SparseVector,
    pub least: f64,
}

/// Maximises `objective · z` within finite bounds, or gives `None` if no z is feasible.
///
/// Few constraints bind, so the program is solved on those that its last solution broke worst,
/// until it breaks none.
pub(crate) fn maximise(
    objective: &[f64],
    bounds: &[(f64, f64)],
    constraints: &[Constraint],
) -> Result<Option<Vec<f64>>> {
    let mut relaxation = Relaxation::new(objective, bounds, constraints.iter().collect());
    let corner = |(&gain, bound): (&f64, &(f64, f64))| if gain > 0.0 { bound.1 } else { bound.0 };
    let mut z: Vec<f64> = objective.iter().zip(bounds).map(corner).collect();
    while relaxation.include_broken(&z) {
        let Some(next) = relaxation.solve()? else { return Ok(None) };
        z = next;
    }
    Ok(Some(z))
}

/// Whether the last variable can exceed `bar` while every variable is within ±1. The constraints
/// must hold at zero, and those that are likeliest to bind should come first.
pub(crate) fn can_exceed(
    bar: f64,
    variables: usize,
    constraints: Vec<&Constraint>,
) -> Result<bool> {
    let objective: Vec<_> = (1..=variables).map(|at| f64::from(at == variables)).collect();
    let bounds = vec![(-1.0, 1.0); variables];
    let mut relaxation = Relaxation::new(&objective, &bounds, constraints);
    let batch = relaxation.batch();
    relaxation.included.iter_mut().take(batch).for_each(|is_included| *is_included = true);
    loop {
        let z = relaxation.solve()?.ok_or_else(missed_zero)?;
        // More constraints could only lower the maximum.
        let exceeds = z[variables - 1] > bar;
        if !exceeds || !relaxation.include_broken(&z) {
            return Ok(exceeds);
        }
    }
}

/// The error for a program that was called infeasible, although its constraints hold at zero.
pub(crate) fn missed_zero() -> Error {
    Error::LinearProgram { reason: "rounding hid its feasible points".into() }
}

/// A program with only some of its constraints.
struct Relaxation<'a> {
    objective: &'a [f64],
    bounds: &'a [(f64, f64)],
    constraints: Vec<&'a Constraint>,
    included: Vec<bool>,
}

impl<'a> Relaxation<'a> {
    fn new(
        objective: &'a [f64],
        bounds: &'a [(f64, f64)],
        constraints: Vec<&'a Constraint>,
    ) -> Self {
        Self { objective, bounds, included: vec![false; constraints.len()], constraints }
    }

    /// How many constraints are included at a time.
    fn batch(&self) -> usize {
        20 + 3 * self.bounds.len()
    }

    /// Includes the constraints that `z` breaks worst, and says whether it breaks any.
    fn include_broken(&mut self, z: &[f64]) -> bool {
        let open = self.constraints.iter().zip(0..).filter(|&(_, index)| !self.included[index]);
        let slacks = open.map(|(row, index)| (sparse_dot(&row.terms, z) - row.least, index));
        let mut broken: Vec<(f64, usize)> = slacks.filter(|&(slack, _)| slack < -1e-12).collect();
        let batch = self.batch();
        if broken.len() > batch {
            broken.select_nth_unstable_by(batch, |a, b| a.0.total_cmp(&b.0));
        }
        broken.iter().take(batch).for_each(|&(_, index)| self.included[index] = true);
        !broken.is_empty()
    }

    /// `None` if no z is feasible. Constraints that nearly repeat can make the solver fail, and that
    /// proves nothing.
    fn solve(&self) -> Result<Option<Vec<f64>>> {
        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let gains = self.objective.iter().zip(self.bounds);
        let variables: Vec<_> =
            gains.map(|(&gain, &bounds)| problem.add_var(gain, bounds)).collect();
        for (constraint, _) in self.constraints.iter().zip(&self.included).filter(|(_, is)| **is) {
            let terms: Vec<_> =
                constraint.terms.iter().map(|&(index, value)| (variables[index], value)).collect();
            problem.add_constraint(terms, ComparisonOp::Ge, constraint.least);
        }
        let failure = |reason: String| Error::LinearProgram { reason };
        let solution = match problem.solve() {
            Ok(outcome) => {
                outcome.into_solution().map_err(|_| failure("it was cut short".into()))?
            }
            Err(microlp::Error::Infeasible) => return Ok(None),
            Err(error) => return Err(failure(error.to_string())),
        };
        Ok(Some(variables.iter().map(|&variable| solution.var_value(variable)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_not_taken_for_infeasibility() {
        let solve = |slope: f64| {
            let constraints = [
                Constraint { terms: vec![(0, -1.0)], least: 0.5 },
                Constraint { terms: vec![(0, slope)], least: 0.5 },
            ];
            let bounds = [(-1.0, 1.0)];
            maximise(&[1.0], &bounds, &constraints)
        };
        assert_eq!(solve(-1.0).unwrap(), Some(vec![-0.5]));
        assert_eq!(solve(1.0).unwrap(), None);
        assert!(matches!(solve(f64::NEG_INFINITY), Err(Error::LinearProgram { .. })));
    }
}
