//! What separation does to each coefficient.

use super::aliasing::Alias;
use super::cone::Cone;
use super::escape::{Project, Signs};
use crate::error::{Error, Result};
use crate::linalg::SparseVector;
use crate::objective::{Direction, Frame, Likelihood, Rows, Survey};

/// The rows that the directions carry away, each with the sign of its end, within the span of `along`.
fn carried(
    likelihood: &Likelihood,
    rows: Rows,
    frame: &Frame,
    directions: &[Direction],
    along: &[Alias],
) -> Result<Cone> {
    let basis = &frame.basis;
    let by_slot =
        |raw: &Direction| Direction { coefficients: basis.raw_by_slot(&raw.coefficients), ..*raw };
    let signs = Signs::Carried(directions.iter().map(by_slot).collect());
    Project::cone(likelihood, rows, basis, along, signs)?.ok_or_else(Project::refusal)
}

/// The limit of each raw coefficient that the remaining rows leave `open`: ±∞ if every
/// separating direction takes it the same way, and NaN if not.
pub(super) fn limits(
    likelihood: &Likelihood,
    rows: Rows,
    frame: &Frame,
    directions: &[Direction],
    open: &[Alias],
) -> Result<SparseVector> {
    let mut changes = vec![SparseVector::new(); frame.basis.plain()];
    for (index, alias) in open.iter().enumerate() {
        let scale = frame.basis.scale(alias.column);
        alias.raw.iter().for_each(|&(column, value)| changes[column].push((index, scale * value)));
    }
    let cone = if open.len() > 1 {
        Some(carried(likelihood, rows, frame, directions, open)?)
    } else {
        None
    };
    let limit = |(column, change): (usize, SparseVector)| {
        let sign = directions
            .iter()
            .map(|direction| direction.coefficients[column])
            .find(|&part| part != 0.0)
            .map(f64::signum);
        let is_forced = |sign: &f64| {
            let against = change.iter().map(|&(index, value)| (index, -sign * value)).collect();
            cone.as_ref().is_none_or(|cone| cone.rules_out(against))
        };
        (column, sign.filter(is_forced).map_or(f64::NAN, |sign| sign * f64::INFINITY))
    };
    Ok(changes
        .into_iter()
        .enumerate()
        .filter(|(_, change)| !change.is_empty())
        .map(limit)
        .collect())
}

/// The error for directions that carry every row away. Where the problem is small enough, it
/// names a set of columns that separate and of which none can be spared.
pub(super) fn complete_separation(
    likelihood: &Likelihood,
    rows: Rows,
    frame: &Frame,
    directions: &[Direction],
) -> Result<Error> {
    let Survey { y, count, .. } = likelihood.survey;
    if y.least == y.most {
        return Ok(Error::ConstantResponse { value: y.least, counts: None });
    }
    let is_used = |&&column: &&usize| {
        column > 0 && directions.iter().any(|direction| direction.coefficients[column] != 0.0)
    };
    let mut needed: Vec<usize> = frame.columns.iter().filter(is_used).copied().collect();
    if frame.dimension() <= 40 && frame.dimension() * rows.nrows() <= 1_000_000 {
        let own = |&column: &usize| Alias {
            column,
            null: vec![(column, 1.0)],
            raw: Vec::new(),
            rounding: 0.0,
        };
        let cone = carried(
            likelihood,
            rows,
            frame,
            directions,
            &frame.columns.iter().map(own).collect::<Vec<_>>(),
        )?;
        let known = frame.basis.encode(directions[0].coefficients.clone());
        let known: Vec<_> = frame.columns.iter().map(|&column| known[column]).collect();
        let slopes = usize::from(frame.has_intercept())..frame.dimension();
        let groups: Vec<_> = slopes.clone().map(|index| vec![index]).collect();
        let slopes = frame.columns[slopes].iter().zip(cone.needed(&known, &groups));
        needed = slopes.filter_map(|(&column, is_needed)| is_needed.then_some(column)).collect();
    }
    Ok(Error::Separation {
        columns: needed.into_iter().map(|column| rows.data.name(column)).collect(),
        is_wide: frame.dimension() as f64 >= count.min(rows.nrows() as f64),
    })
}
