//! Following the optimum as the penalty falls: warm starts, screening and the final check.

use super::curvature::Curvature;
use super::loss::{Loss, total};
use super::newton::{Goal, Minimum, Newton};
use super::penalty::Penalty;
use super::screen::Screen;
use super::working::{Coordinate, Point, Working};
use crate::design::Columns;
use crate::error::{Error, Result};
use crate::trace::Stop;

/// A coefficient joins the working set if it is expected to come within this share of the fall in
/// λ of leaving zero. The strong rule's share is 1, but it does not extrapolate the slopes first.
const MARGIN: f64 = 0.25;

/// Ridge regression sets no coefficient to zero, so its path starts where this mixture's would.
const LEAST_L1_RATIO: f64 = 1e-3;

pub(super) struct Tracer<'a> {
    pub newton: Newton<'a>,
    columns: &'a Columns<'a>,
    /// For each column, at λ = 1.
    penalty: &'a Penalty,
    screen: Screen<'a>,
    /// The λ that the present point is for, and the one before with its point.
    lambda: f64,
    earlier: Option<(f64, Point)>,
    /// The least λ at which every penalised coefficient is zero; infinite if there is none.
    first_entry: f64,
}

impl<'a> Tracer<'a> {
    /// Starts from values of the unpenalised coefficients.
    pub fn new(
        loss: &'a dyn Loss,
        columns: &'a Columns<'a>,
        penalty: &'a Penalty,
        start: Vec<(Coordinate, f64)>,
    ) -> Result<Self> {
        let (coordinates, coefficients): (Vec<_>, _) = start.into_iter().unzip();
        let mut working =
            Working { members: Vec::new(), predictors: loss.predictors(), rows: columns.padded() };
        working.extend(columns, &coordinates);
        let point = working.evaluate(loss, coefficients);
        if !point.value.loss.is_finite() {
            return Err(Error::NoValidStart);
        }
        let screen = Screen::new(columns, penalty, working.zeros());
        let curvature = Curvature::new(&working, &point);
        let newton = Newton { loss, working, curvature, point, rate: 1.0, iterations: 0 };
        let (lambda, first_entry) = (f64::INFINITY, f64::INFINITY);
        Ok(Self { newton, columns, penalty, screen, lambda, earlier: None, first_entry })
    }

    /// Fits the unpenalised coefficients alone, and gives the λ at which a path should start.
    /// `sizes` is each column's lasso penalty at λ = 1 and an L1 ratio of 1.
    pub fn begin(&mut self, sizes: &[f64], l1_ratio: f64, goal: Goal) -> Result<f64, Stop> {
        let penalty = self.penalty.of(&self.newton.working, 0.0);
        let minimum = self.newton.converge(&penalty, Goal { anticipates: false, ..goal })?;
        self.newton.point = self.newton.working.evaluate(self.newton.loss, minimum.coefficients);

        let mut leaders = self.screen.suspects(&self.newton.point.slopes, 0.0, 0.0);
        let least = |&at: &Coordinate| self.screen.bounds(at).0 / sizes[at.column];
        let bar = leaders.iter().map(least).fold(0.0, f64::max);
        leaders.retain(|&at| self.screen.bounds(at).1 / sizes[at.column] >= bar);
        let mut largest = 0.0f64;
        for leaders in leaders.chunks(64) {
            let columns: Vec<_> = leaders.iter().map(|at| at.column).collect();
            for (at, column) in leaders.iter().zip(self.columns.fetch(&columns)) {
                let slope = column.dot(&self.newton.point.slopes[at.predictor]);
                largest = largest.max(slope.abs() / sizes[at.column]);
            }
        }
        let first = largest / l1_ratio.max(LEAST_L1_RATIO);
        if l1_ratio > 0.0 {
            (self.lambda, self.first_entry) = (largest / l1_ratio, largest / l1_ratio);
        }
        Ok(first)
    }

    /// The optimum at a λ no larger than the last.
    pub fn advance(&mut self, lambda: f64, goal: Goal) -> Result<Minimum, Stop> {
        self.newton.iterations = 0;
        if lambda >= self.first_entry {
            let Point { coefficients, value, .. } = &self.newton.point;
            return Ok(Minimum {
                coefficients: coefficients.clone(),
                loss: value.loss,
                last_step: 0.0,
            });
        }
        // Far below the last λ, screening would let in columns that have no part in the optimum.
        let mut stages = 0;
        while 0.4 * self.lambda > lambda && self.lambda.is_finite() && stages < 30 {
            if self.screen.outside().len() <= 32 || self.is_tall() {
                break;
            }
            self.solve(0.5 * self.lambda, Goal { tolerance: 1e-2, anticipates: false, ..goal })?;
            (stages, self.newton.iterations) = (stages + 1, 0);
        }
        self.solve(lambda, goal)
    }

    fn solve(&mut self, lambda: f64, goal: Goal) -> Result<Minimum, Stop> {
        self.prune();
        let fall = if self.lambda.is_finite() { self.lambda - lambda } else { 0.0 };
        let reach = self.earlier.as_ref().map(|(earlier, _)| fall / (earlier - self.lambda));
        let reach = reach.filter(|reach| (0.01..=1.5).contains(reach));
        let mut slopes = self.newton.point.slopes.to_vec();
        if let (Some(reach), Some((_, earlier))) = (reach, &self.earlier) {
            for (slopes, earlier) in slopes.iter_mut().zip(&*earlier.slopes) {
                slopes.iter_mut().zip(&**earlier).for_each(|(r, old)| *r += reach * (*r - old));
            }
        }
        let expected = (lambda - MARGIN * fall).max(0.8 * lambda);
        let suspects = self.screen.suspects(&slopes, expected, 0.0);
        self.admit(suspects);

        let earlier = self.earlier.replace((self.lambda, self.newton.point.clone()));
        self.lambda = lambda;
        if let (Some(reach), Some((_, earlier))) = (reach, earlier) {
            self.newton.predict(&earlier, reach, &self.penalty.of(&self.newton.working, lambda));
        }
        loop {
            let minimum =
                self.newton.converge(&self.penalty.of(&self.newton.working, lambda), goal)?;
            // The last step was not evaluated, and may have moved a slope by about this much.
            let slack = minimum.last_step * total(&self.newton.point.curvatures).sqrt();
            let slack = if goal.anticipates { slack } else { 0.0 };
            let violators = self.screen.suspects(&self.newton.point.slopes, lambda, slack);
            if violators.is_empty() {
                return Ok(minimum);
            }
            self.admit(violators);
        }
    }

    /// Whether there are so many rows that a spare member costs less than one more round of
    /// admissions, each of which reads the whole working set.
    fn is_tall(&self) -> bool {
        let working = &self.newton.working;
        working.rows >= 50 * (working.len() + 16)
            && 50 * working.rows >= self.penalty.lasso.len().pow(2)
    }

    fn admit(&mut self, mut new: Vec<Coordinate>) {
        if new.is_empty() {
            return;
        }
        let size = self.newton.working.len();
        if new.iter().all(|at| self.penalty.lasso[at.column] > 0.0) {
            self.screen.keep_likeliest(&mut new, size.max(200));
        }
        new.iter().for_each(|&at| self.screen.set_outside(at, false));
        if self.is_tall() || self.penalty.lasso.len() <= 32 {
            let mut spare = self.screen.outside();
            self.screen.keep_likeliest(&mut spare, (size / 2).max(8).saturating_sub(new.len()));
            spare.iter().for_each(|&at| self.screen.set_outside(at, false));
            new.extend(spare);
        }
        new.sort_unstable();
        let Newton { working, curvature, point, .. } = &mut self.newton;
        working.extend(self.columns, &new);
        working.catch_up(point);
        self.earlier.iter_mut().for_each(|(_, earlier)| working.catch_up(earlier));
        curvature.catch_up(working, point);
    }

    /// Drops the members that are zero and not about to move, once there are enough of them.
    fn prune(&mut self) {
        let is_tall = self.is_tall();
        let Some((_, earlier)) = self.earlier.as_mut().filter(|_| !is_tall) else { return };
        let Newton { working, curvature, point, .. } = &mut self.newton;
        let is_needed = |(j, (at, _)): (usize, &(Coordinate, _))| {
            point.coefficients[j] != 0.0
                || earlier.coefficients[j] != 0.0
                || point.gradient[j].abs() >= 0.95 * self.lambda * self.penalty.lasso[at.column]
        };
        let kept: Vec<_> = working.members.iter().enumerate().map(is_needed).collect();
        if kept.iter().filter(|&&kept| !kept).count() < 32 + kept.len() / 32 {
            return;
        }
        for ((at, _), _) in working.members.iter().zip(&kept).filter(|(_, kept)| !**kept) {
            self.screen.set_outside(*at, true);
        }
        super::retain(&mut working.members, &kept);
        for point in [&mut *point, earlier] {
            super::retain(&mut point.coefficients, &kept);
            super::retain(&mut point.gradient, &kept);
        }
        curvature.retain(&kept, working, point);
    }
}
