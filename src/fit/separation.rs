//! Finding a direction along which the likelihood rises for ever.
//!
//! Such a direction leaves every other row where it is, so it lies in the null space of the rows
//! that are not in doubt. That space is nearly always empty or tiny. Within it the solver's own
//! path is tried first, and then a linear program (Konis, 2007). A last pass checks the answer.

use super::aliasing::{Alias, Columns};
use super::cone::{Cone, DistinctRows, Projection};
use crate::error::Result;
use crate::objective::{Block, Cost, Deviance, Direction, Frame, Likelihood, Rows, Scratch, Shape};
use crate::simd::Buffer;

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

/// A search for separation around one point of a solver's path.
pub(super) struct Suspicion<'a> {
    likelihood: &'a Likelihood<'a>,
    rows: Rows<'a>,
    shape: &'a Shape,
    frame: Frame,
    /// The point and the steps that led to it, in the plain columns of the basis.
    position: Vec<f64>,
    step: Vec<f64>,
    /// Whether every row that could run away is in doubt, and not only those that seem to.
    is_thorough: bool,
    /// Whether rows may be dragged to a limit against their own likelihood.
    with_drift: bool,
}

impl<'a> Suspicion<'a> {
    pub fn find(
        objective: &'a Deviance<'a>,
        theta: &[f64],
        step: &[f64],
        is_thorough: bool,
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
            position,
            step,
            is_thorough,
            with_drift: false,
        };
        if let Some(found) = suspicion.search()? {
            return Ok(Some(found));
        }
        suspicion.with_drift = true;
        if likelihood.can_drift() { suspicion.search() } else { Ok(None) }
    }

    fn search(&self) -> Result<Option<Separated>> {
        let rest = |block: &Block, scratch: &mut Scratch, weights: &mut [f64]| {
            let signs = self.signs(block, scratch);
            weights
                .iter_mut()
                .zip(&*signs)
                .filter(|(_, sign)| **sign != 0.0)
                .for_each(|(weight, _)| *weight = 0.0);
        };
        let columns =
            Columns { rows: self.rows, weigh: Some(&rest), with_gram: self.shape.gram.is_some() };
        let (_, free) = columns.drop_aliased(&mut self.frame.clone())?;
        if free.is_empty() {
            return Ok(None);
        }
        for guess in [&self.step, &self.position] {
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
        if !can_solve(width, self.rows) || (width > 40 && !self.is_thorough) {
            return Ok(None);
        }
        let cone =
            project(self.rows, &self.frame, &free, &|block, scratch| self.signs(block, scratch))?;
        cone.widest_direction().map_or(Ok(None), |z| self.confirm(&free, &z, false))
    }

    /// The way in which each row in doubt would run, and zero for the other rows.
    fn signs(&self, block: &Block, scratch: &mut Scratch) -> Buffer {
        let (likelihood, basis) = (self.likelihood, block.x.basis);
        let (ends, typical) = (likelihood.ends, likelihood.link.inverse(likelihood.centre));
        let far = [-1.0, 1.0]
            .map(|sign| likelihood.link.link(ends.mean(sign) + 1e-3 * (typical - ends.mean(sign))));
        block.linear_predictor(&basis.by_slot(&self.position), &mut scratch.eta);
        let mut signs = block.x.product(&basis.by_slot(&self.step));
        for ((out, &y), &eta) in signs.iter_mut().zip(block.y).zip(&*scratch.eta) {
            let is_far = |&sign: &f64| sign * eta >= sign * far[usize::from(sign > 0.0)];
            let is_in_doubt = |sign: &f64| {
                self.is_thorough || is_far(sign) || sign * *out > 1e-3 * likelihood.scale
            };
            let drift = self.with_drift.then(|| ends.drift(likelihood.family, y, eta)).flatten();
            *out = drift.filter(is_far).or(ends.escape(y).filter(is_in_doubt)).unwrap_or(0.0);
        }
        signs
    }

    /// Checks on every row that the combination `z` of the null vectors separates.
    fn confirm(&self, free: &[Alias], z: &[f64], is_guess: bool) -> Result<Option<Separated>> {
        let (likelihood, basis) = (self.likelihood, &self.frame.basis);
        let direction = self.direction(free, z);
        let slots = basis.by_slot(&basis.encode(direction.coefficients.clone()));
        let position = basis.by_slot(&self.position);
        let visit = |tally: &mut Tally, block: &Block, scratch: &mut Scratch| {
            let products = block.x.product(&slots);
            block.linear_predictor(&position, &mut scratch.eta);
            for (row, &y) in block.y.iter().enumerate().filter(|&(row, _)| block.weights[row] > 0.0)
            {
                let Some(side) = direction.side(products[row]) else {
                    tally.others += 1;
                    // A guess may hold a trace of the finite fit, which must not pass for rounding.
                    tally.is_refuted |= is_guess && direction.side(1e3 * products[row]).is_some();
                    continue;
                };
                let ends = likelihood.ends;
                let drift = || {
                    ends.drift(likelihood.family, y, scratch.eta[row]).filter(|_| self.with_drift)
                };
                tally.is_refuted |= ends.escape(y) != Some(side) && drift() != Some(side);
                tally.rows += 1;
                tally.least = tally.least.min(products[row].abs());
                let (limit, weight) = (ends.mean(side), block.weights[row]);
                if y != limit {
                    tally.deviance += weight * likelihood.family.deviance(y, limit);
                    tally.pearson +=
                        weight * (y - limit).powi(2) / likelihood.family.variance(limit);
                }
            }
        };
        let tally =
            self.rows.fold(basis, Cost::new(basis, false), Tally::new, visit, Tally::merge)?;
        if tally.is_refuted
            || tally.rows == 0
            || (self.with_drift && !self.rises_far_along(&direction, tally.least)?)
        {
            return Ok(None);
        }
        Ok(Some(Separated {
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

    /// Whether the likelihood still rises when the slowest row has gone most of the way.
    fn rises_far_along(&self, direction: &Direction, slowest: f64) -> Result<bool> {
        let (likelihood, basis) = (self.likelihood, &self.frame.basis);
        let slots = basis.by_slot(&basis.encode(direction.coefficients.clone()));
        let position = basis.by_slot(&self.position);
        let visit = |slope: &mut f64, block: &Block, scratch: &mut Scratch| {
            let products = block.x.product(&slots);
            block.linear_predictor(&position, &mut scratch.eta);
            crate::linalg::add_scaled(
                &mut scratch.eta,
                25.0 * likelihood.scale / slowest,
                &products,
            );
            likelihood.terms(block.y, scratch);
            for (row, &product) in
                products.iter().enumerate().filter(|&(row, _)| block.weights[row] > 0.0)
            {
                let rise = direction
                    .side(product)
                    .map_or(0.0, |_| block.weights[row] * scratch.terms.score[row] * product);
                *slope += rise + 1e-12 * rise.abs();
            }
        };
        let cost = Cost::new(basis, false);
        Ok(self.rows.fold(basis, cost, || 0.0, visit, |slope, other| *slope += other)? >= 0.0)
    }
}

/// Whether a program with this many variables in every row is practical. The simplex method's
/// time grows with their cube.
pub(super) fn can_solve(width: usize, rows: Rows) -> bool {
    width <= 200 && width * rows.data.nrows() <= 50_000_000
}

/// The cone of the rows to which `signs` gives a sign, within the span of `along`.
pub(super) fn project(
    rows: Rows,
    frame: &Frame,
    along: &[Alias],
    signs: &(dyn Fn(&Block, &mut Scratch) -> Buffer + Sync),
) -> Result<Cone> {
    let projection = Projection::new(&frame.basis, along);
    let visit = |rows: &mut DistinctRows, block: &Block, scratch: &mut Scratch| {
        for (row, (&sign, &weight)) in signs(block, scratch).iter().zip(block.weights).enumerate() {
            if sign != 0.0 && weight > 0.0 {
                projection.insert(&block.x, row, sign, rows);
            }
        }
    };
    let cost = Cost::new(&frame.basis, false);
    let rows = rows.fold(&frame.basis, cost, DistinctRows::new, visit, |rows, mut other| {
        rows.append(&mut other)
    })?;
    Ok(Cone::new(rows, along.len()))
}

struct Tally {
    rows: usize,
    others: usize,
    deviance: f64,
    pearson: f64,
    least: f64,
    is_refuted: bool,
}

impl Tally {
    fn new() -> Self {
        Self {
            rows: 0,
            others: 0,
            deviance: 0.0,
            pearson: 0.0,
            least: f64::INFINITY,
            is_refuted: false,
        }
    }

    fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.others += other.others;
        self.deviance += other.deviance;
        self.pearson += other.pearson;
        self.least = self.least.min(other.least);
        self.is_refuted |= other.is_refuted;
    }
}
