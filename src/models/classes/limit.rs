//! What separation does to each coefficient of a model for classes.

use super::problem::Problem;
use super::separation::{Null, Separated, cone};
use crate::error::Result;
use crate::linalg::SparseVector;

/// The limit of each raw coefficient that is left open: ±∞ if every separating direction takes it
/// the same way, and NaN if not.
pub(super) fn limits(problem: &Problem, separated: &Separated) -> Result<SparseVector> {
    let Separated { direction, open, .. } = separated;
    let mut changes = vec![SparseVector::new(); problem.raw_layout().len()];
    for (index, null) in open.iter().enumerate() {
        let raw = raw_change(problem, &null.vector).into_iter().enumerate();
        raw.filter(|part| part.1 != 0.0).for_each(|(at, value)| changes[at].push((index, value)));
    }
    let cone = cone(problem, std::slice::from_ref(direction), open)?;
    let along = raw_change(problem, &direction.coefficients);
    let limit = |(at, change): (usize, SparseVector)| {
        let sign = along[at].signum();
        let against = change.iter().map(|&(index, value)| (index, -sign * value)).collect();
        let is_forced = along[at] != 0.0 && cone.rules_out(against);
        (at, if is_forced { sign * f64::INFINITY } else { f64::NAN })
    };
    let changed = changes.into_iter().enumerate().filter(|(_, change)| !change.is_empty());
    Ok(changed.map(limit).collect())
}

/// A change in the raw coefficients, with zero where its parts cancel to rounding.
fn raw_change(problem: &Problem, change: &[f64]) -> Vec<f64> {
    let frame = problem.frame;
    problem.raw_with(change, |score| {
        let mut sizes = vec![0.0; frame.basis.plain()];
        for (index, &value) in score.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            let mut part = vec![0.0; score.len()];
            part[index] = value;
            sizes.iter_mut().zip(frame.raw(&part)).for_each(|(size, part)| *size += part.abs());
        }
        let raw = frame.raw(score).into_iter().zip(sizes);
        raw.map(|(value, size)| if value.abs() > 1e-9 * size { value } else { 0.0 }).collect()
    })
}

/// The names of columns that separate every row. Where the problem is small enough, none of them
/// can be spared.
pub(super) fn separating_columns(problem: &Problem, separated: &Separated) -> Result<Vec<String>> {
    let (layout, data) = (problem.layout, problem.rows.data);
    let direction = &separated.direction;
    let own = |parameter| Null {
        parameter,
        vector: (0..layout.len()).map(|index| f64::from(index == parameter)).collect(),
    };
    let slopes = problem.frame.columns.iter().enumerate().filter(|&(_, &column)| column > 0);
    let parameters =
        |index| (1..layout.classes).map(|score| layout.place(score, index).0).collect();
    let groups: Vec<Vec<_>> = slopes.clone().map(|(index, _)| parameters(index)).collect();
    let needed = if layout.len() <= 40 && layout.len() * data.nrows() <= 1_000_000 {
        let all: Vec<_> = (0..layout.len()).map(own).collect();
        cone(problem, std::slice::from_ref(direction), &all)?
            .needed(&direction.coefficients, &groups)
    } else {
        let is_used = |&at: &usize| direction.coefficients[at] != 0.0;
        groups.iter().map(|group| group.iter().any(is_used)).collect()
    };
    let needed = slopes.zip(needed).filter(|&(_, is_needed)| is_needed);
    Ok(needed.map(|((_, &column), _)| data.name(column)).collect())
}
