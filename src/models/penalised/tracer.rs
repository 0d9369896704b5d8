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
const MARGIN: f64 = 0.1;

/// Ridge regression sets no coefficient to zero, so its path starts where this mixture's would.
const LEAST_L1_RATIO: f64 = 1e-3;

/// How many optima a prediction extrapolates from.
const REMEMBERED: usize = 3;

pub(super) struct Tracer<'a> {
    pub newton: Newton<'a>,
    columns: &'a Columns<'a>,
    /// For each column, at λ = 1.
    penalty: &'a Penalty,
    screen: Screen<'a>,
    /// The λ that the present point is for.
    lambda: f64,
    /// The least λ at which every penalised coefficient is zero; infinite if there is none.
    first_entry: f64,
    /// The unpenalised coefficients, which lead the working set, at a point well inside the range.
    start: Vec<f64>,
}

impl<'a> Tracer<'a> {
    /// Starts from values of the unpenalised coefficients.
    pub fn new(
        loss: &'a dyn Loss,
        columns: &'a Columns<'a>,
        penalty: &'a Penalty,
        start: Vec<(Coordinate, f64)>,
    ) -> Result<Self> {
        let (coordinates, start): (Vec<_>, Vec<_>) = start.into_iter().unzip();
        let working = Working::new(columns, loss.predictors(), &coordinates);
        let point = working.evaluate(loss, start.clone());
        if !point.value.loss.is_finite() {
            return Err(Error::NoValidStart);
        }
        let screen = Screen::new(columns, penalty, working.zeros());
        let curvature = Curvature::new(&working, &point);
        let newton = Newton {
            loss,
            working,
            curvature,
            point,
            past: Vec::new(),
            rate: 1.0,
            has_barrier: false,
            iterations: 0,
        };
        let (lambda, first_entry) = (f64::INFINITY, f64::INFINITY);
        Ok(Self { newton, columns, penalty, screen, lambda, first_entry, start })
    }

    /// Fits the unpenalised coefficients alone, and gives the λ at which a path should start.
    /// `sizes` is each column's lasso penalty at λ = 1 and an L1 ratio of 1.
    pub fn begin(
        &mut self,
        sizes: &[f64],
        l1_ratio: f64,
        is_on_edge: bool,
        goal: Goal,
    ) -> Result<f64, Stop> {
        let penalty = self.penalty.of(&self.newton.working, 0.0);
        let goal = Goal { anticipates: false, ..goal };
        let converge = |tracer: &mut Self| tracer.newton.converge(&penalty, goal);
        let minimum = match is_on_edge {
            true => self.with_barrier(Stop::Stalled, converge)?,
            false => converge(self)?,
        };
        // The last step was not checked, and may have crossed an edge.
        let point = self.newton.working.evaluate(self.newton.loss, minimum.coefficients);
        if point.value.loss.is_finite() {
            self.newton.point = point;
        }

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

    /// Goes on with other penalised columns. None may have joined the working set.
    pub fn turn_to(&mut self, columns: &'a Columns<'a>, penalty: &'a Penalty) {
        (self.columns, self.penalty) = (columns, penalty);
        self.screen = Screen::new(columns, penalty, self.newton.working.zeros());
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
            let rough = Goal { tolerance: 1e-2, anticipates: false, ..goal };
            self.solve_in_range(0.5 * self.lambda, rough)?;
            (stages, self.newton.iterations) = (stages + 1, 0);
        }
        self.solve_in_range(lambda, goal)
    }

    fn solve_in_range(&mut self, lambda: f64, goal: Goal) -> Result<Minimum, Stop> {
        let solve = |tracer: &mut Self| tracer.solve(lambda, goal);
        solve(self).or_else(|stop| self.with_barrier(stop, solve))
    }

    /// Backtracking jams on an edge of the mean's range. A barrier that is lowered by stages
    /// approaches an optimum there from the inside, and its last stage stays for the next λ.
    /// If the range has no edge, it fails with `stop`.
    fn with_barrier(
        &mut self,
        stop: Stop,
        solve: impl Fn(&mut Self) -> Result<Minimum, Stop>,
    ) -> Result<Minimum, Stop> {
        let (size, mut minimum) = (self.newton.point.value.loss, Err(stop));
        // The point is pressed against the edge, where a barrier's curvature swamps all else.
        let inside = &mut self.newton.point.coefficients;
        inside.iter_mut().for_each(|value| *value *= 0.9);
        crate::linalg::add_scaled(inside, 0.1, &self.start);
        for weight in (2..=9).map(|digits| size * 0.1f64.powi(digits)) {
            let newton = &mut self.newton;
            if !newton.loss.set_barrier(weight) {
                break;
            }
            newton.point = newton.working.evaluate(newton.loss, newton.point.coefficients.clone());
            newton.curvature = Curvature::new(&newton.working, &newton.point);
            (newton.has_barrier, newton.iterations, newton.past) = (true, 0, Vec::new());
            minimum = Ok(solve(self)?);
        }
        minimum
    }

    fn solve(&mut self, lambda: f64, goal: Goal) -> Result<Minimum, Stop> {
        self.prune();
        let fall = if self.lambda.is_finite() { self.lambda - lambda } else { 0.0 };
        let Newton { past, point, .. } = &mut self.newton;
        past.insert(0, (self.lambda, point.clone()));
        // Extrapolation wants penalties that are about evenly spaced.
        let is_even =
            |pair: &&[(f64, Point)]| (0.3..=1.5).contains(&(fall / (pair[1].0 - pair[0].0)));
        past.truncate(REMEMBERED.min(1 + past.windows(2).take_while(is_even).count()));

        let mut slopes = point.slopes.to_vec();
        if let Some((earlier, point)) = past.get(1) {
            let reach = fall / (earlier - self.lambda);
            for (slopes, earlier) in slopes.iter_mut().zip(&*point.slopes) {
                slopes.iter_mut().zip(&**earlier).for_each(|(r, old)| *r += reach * (*r - old));
            }
        }
        let expected = (lambda - MARGIN * fall).max(0.8 * lambda);
        let suspects = self.screen.suspects(&slopes, expected, 0.0);
        self.admit(suspects);

        self.newton.curvature.hold_ridge(&self.newton.working, self.penalty, lambda, self.lambda);
        self.lambda = lambda;
        let known: Vec<_> = self.newton.past.iter().map(|&(lambda, _)| lambda).collect();
        if known.len() > 1 {
            let penalty = self.penalty.of(&self.newton.working, lambda);
            self.newton.predict(&lagrange_weights(&known, lambda), &penalty);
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
            self.screen.keep_likeliest(&mut spare, (size / 6).max(8).saturating_sub(new.len()));
            spare.iter().for_each(|&at| self.screen.set_outside(at, false));
            new.extend(spare);
        }
        new.sort_unstable();
        self.newton.working.extend(self.columns, &new);
        self.newton.for_each_point(Working::catch_up);
        self.newton.curvature.catch_up(&self.newton.working, &self.newton.point);
    }

    /// Drops the members that the lasso holds at zero and is not about to free, once there are enough.
    fn prune(&mut self) {
        if self.is_tall() {
            return;
        }
        let Newton { working, point, past, .. } = &mut self.newton;
        let is_needed = |(j, (at, _)): (usize, &(Coordinate, _))| {
            self.penalty.lasso[at.column] == 0.0
                || point.coefficients[j] != 0.0
                || past.iter().any(|(_, past)| past.coefficients[j] != 0.0)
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
        self.newton.for_each_point(|_, point| {
            super::retain(&mut point.coefficients, &kept);
            super::retain(&mut point.gradient, &kept);
        });
        self.newton.curvature.retain(&kept, &self.newton.working, &self.newton.point);
    }
}

/// The weights on the values at `known` that give the value at `at` of the polynomial through them.
fn lagrange_weights(known: &[f64], at: f64) -> Vec<f64> {
    let weight = |own: &f64| {
        let others = known.iter().filter(|other| *other != own);
        others.map(|other| (at - other) / (own - other)).product()
    };
    known.iter().map(weight).collect()
}
