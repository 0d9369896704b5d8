//! Linear programs with few variables and many constraints.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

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
) -> Option<Vec<f64>> {
    let mut included = vec![false; constraints.len()];
    let mut z: Vec<f64> = objective
        .iter()
        .zip(bounds)
        .map(|(&gain, bound)| if gain > 0.0 { bound.1 } else { bound.0 })
        .collect();
    loop {
        let slack =
            |index: usize| sparse_dot(&constraints[index].terms, &z) - constraints[index].least;
        let open = (0..constraints.len()).filter(|&index| !included[index]);
        let mut broken: Vec<_> =
            open.map(|index| (slack(index), index)).filter(|&(slack, _)| slack < -1e-12).collect();
        if broken.is_empty() {
            return Some(z);
        }
        broken.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        broken.iter().take(20 + 3 * z.len()).for_each(|&(_, index)| included[index] = true);

        let mut problem = Problem::new(OptimizationDirection::Maximize);
        let variables: Vec<_> = objective
            .iter()
            .zip(bounds)
            .map(|(&gain, &bounds)| problem.add_var(gain, bounds))
            .collect();
        for (constraint, _) in constraints.iter().zip(&included).filter(|(_, included)| **included)
        {
            let terms: Vec<_> =
                constraint.terms.iter().map(|&(index, value)| (variables[index], value)).collect();
            problem.add_constraint(terms, ComparisonOp::Ge, constraint.least);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        z = variables.iter().map(|&variable| solution.var_value(variable)).collect();
    }
}
