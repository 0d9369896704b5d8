//! Finding a direction along which the likelihood rises for ever.
//!
//! Such a direction leaves every other row where it is, so it lies in the null space of the rows
//! that are not in doubt. That space is nearly always empty or tiny. Within it the solver's own
//! path is tried first, and then a linear program (Konis, 2007). A last pass checks the answer.

use super::aliasing::{Alias, Columns};
use super::escape::{Confirm, Project, Rise, Signs};
use crate::error::Result;
use crate::objective::{Deviance, Direction, Doubt, Frame, Likelihood, Rows, Shape, Weigh};

/// Rows that run to the end of their range.
#[derive(Clone, Debug)]
pub(super) struct Separated {
    pub direction: Direction,
    pub rows: usize,
    /// Their deviance and Pearson's χ² in the limit.
    pub deviance: f64,
    pub pearson: f64,
    /// Whether no other row is left.
    pub is_complete: bool,
}

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Only along the solver's own path.
    Guess,
    /// By linear program too, among the rows that seem to run away.
    Program,
    /// The same, among all the rows that could.
    Thorough,
}

/// A search for separation around one point of a solver's path.
pub(super) struct Suspicion<'a> {
    likelihood: &'a Likelihood<'a>,
    rows: Rows<'a>,
    shape: &'a Shape,
    frame: Frame,
    doubt: Doubt,
    effort: Effort,
}

impl<'a> Suspicion<'a> {
    pub fn find(
        objective: &'a Deviance<'a>,
        theta: &[f64],
        step: &[f64],
        effort: Effort,
    ) -> Result<Option<Separated>> {
        let (likelihood, frame) = (objective.likelihood, &objective.frame);
        if !likelihood.ends.can_diverge() || frame.dimension() == 0 {
            return Ok(None);
        }
        let (position, step) = (
            frame.basis.expand(frame.position(theta)),
            frame.basis.expand(frame.combination(step)),
        );
        let mut suspicion = Self {
            likelihood,
            rows: objective.rows,
            shape: &objective.shape,
            frame: frame.plain(),
            doubt: Doubt {
                position,
                step,
                is_thorough: effort == Effort::Thorough,
                with_drift: false,
            },
            effort,
        };
        if let Some(found) = suspicion.search()? {
            return Ok(Some(found));
        }
        suspicion.doubt.with_drift = true;
        if likelihood.can_drift() { suspicion.search() } else { Ok(None) }
    }

    fn search(&self) -> Result<Option<Separated>> {
        let (doubt, rest) = (&self.doubt, Weigh::Without(self.doubt.clone()));
        let (weigh, with_gram) = (Some((self.likelihood, &rest)), self.shape.gram.is_some());
        let columns = Columns { rows: self.rows, weigh, with_gram };
        let (_, free) = columns.drop_aliased(&mut self.frame.clone())?;
        if free.is_empty() {
            return Ok(None);
        }
        for guess in [&doubt.step, &doubt.position] {
            let z: Vec<_> = free.iter().map(|alias| guess[alias.column]).collect();
            if let Some(found) = self.confirm(&free, &z, true)? {
                return Ok(Some(found));
            }
        }
        let basis = &self.frame.basis;
        let width = free
            .iter()
            .filter(|alias| alias.null.iter().any(|term| basis.is_filled(term.0)))
            .count();
        let is_affordable = match self.effort {
            Effort::Guess => false,
            Effort::Program => width <= 40,
            Effort::Thorough => true,
        };
        if !is_affordable || !can_solve(width, self.rows) {
            return Ok(None);
        }
        let signs = Signs::InDoubt(doubt.clone());
        let cone = match Project::cone(self.likelihood, self.rows, basis, &free, signs)? {
            Some(cone) => cone,
            None if doubt.is_thorough => return Err(Project::refusal()),
            None => return Ok(None),
        };
        match cone.widest_direction() {
            Ok(Some(z)) => self.confirm(&free, &z, false),
            // Whatever follows a thorough search takes it that there is no separation.
            Err(failure) if doubt.is_thorough => Err(failure),
            _ => Ok(None),
        }
    }

    /// Checks on every row that the combination `z` of the null vectors separates.
    fn confirm(&self, free: &[Alias], z: &[f64], is_guess: bool) -> Result<Option<Separated>> {
        let (likelihood, basis) = (self.likelihood, &self.frame.basis);
        let direction = self.direction(free, z);
        let confirm = Confirm {
            direction: Direction {
                coefficients: basis.raw_by_slot(&direction.coefficients),
                ..direction
            },
            position: basis.by_slot(&self.doubt.position),
            is_guess,
            with_drift: self.doubt.with_drift,
        };
        let tally = self.rows.run(likelihood, basis, &confirm)?;
        if tally.is_refuted || tally.rows == 0 {
            return Ok(None);
        }
        // A dragged row's cost must not win once the slowest row has gone most of the way.
        let Confirm { direction: by_slot, position, with_drift, .. } = confirm;
        let rise =
            Rise { direction: by_slot, position, distance: 25.0 * likelihood.scale / tally.least };
        let is_rising = !with_drift || self.rows.run(likelihood, basis, &rise)? >= 0.0;
        Ok(is_rising.then_some(Separated {
            direction,
            rows: tally.rows,
            deviance: tally.deviance,
            pearson: tally.pearson,
            is_complete: tally.others == 0,
        }))
    }

    fn direction(&self, free: &[Alias], z: &[f64]) -> Direction {
        let basis = &self.frame.basis;
        let mut coefficients = vec![0.0; basis.plain()];
        for (alias, z) in free.iter().zip(z) {
            alias.raw.iter().for_each(|&(column, value)| {
                coefficients[column] += z * basis.scale(alias.column) * value
            });
        }
        let plain = basis.encode(coefficients.clone());
        let columns = self.frame.columns.iter().zip(&self.shape.largest);
        let rounding = |(&column, largest): (&usize, &f64)| {
            plain[column].abs() * (1e-9 * largest.min(1.0) + 4e-15 * basis.centre(column).abs())
        };
        Direction {
            threshold: basis
                .row_bound(self.frame.columns.iter().copied().zip(columns.map(rounding))),
            coefficients,
        }
    }
}

/// Whether a program with this many variables in every row is practical. The simplex method's
/// time grows with their cube.
pub(super) fn can_solve(width: usize, rows: Rows) -> bool {
    width <= 200 && width * rows.nrows() <= 50_000_000
}
