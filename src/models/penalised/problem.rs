//! From checked data to the optimum at each penalty, on the scale of the data.

use std::ops::ControlFlow;

use super::newton::{Goal, Minimum};
use super::options::Penalties;
use super::penalty::Penalty;
use super::response::{Null, Response, Unpenalised};
use super::rotation::Rotation;
use super::sample::Sample;
use super::tracer::Tracer;
use super::working::{Coordinate, Working};
use crate::data::Data;
use crate::design::{Columns, Scaling};
use crate::error::{Error, Result};
use crate::fit::Warning;
use crate::glm::GlmBuilder;
use crate::trace::{Iterate, Stop};

/// Everything that the folds of a cross-validation share.
pub(super) struct Problem<'a> {
    pub data: &'a Data<'a>,
    pub response: Response<'a>,
    pub shared: &'a GlmBuilder,
    pub has_intercept: bool,
    pub l1_ratio: f64,
    /// Those of all the folds, frequencies counted.
    pub nobs: f64,
    /// For each column of the design, its penalty factor and whether it is standardised.
    pub treatments: Vec<(f64, bool)>,
}

/// The optimum at one penalty.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub lambda: f64,
    /// Those that are not zero, in order.
    pub coefficients: Vec<(Coordinate, f64)>,
    pub deviance: f64,
    pub iterations: usize,
    pub is_on_edge: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Traced {
    pub steps: Vec<Step>,
    pub null_deviance: f64,
    /// The standard deviation of each column, the intercept's first.
    #[cfg_attr(not(feature = "plot"), expect(dead_code, reason = "only the picture reads them"))]
    pub deviations: Vec<f64>,
    pub warnings: Vec<Warning>,
}

impl Problem<'_> {
    pub fn trace(&self, sample: &Sample, penalties: &Penalties) -> Result<Traced> {
        let columns = self.columns(sample)?;
        let (sizes, penalty) = self.penalty(&columns.scalings);
        let Null { start, deviance, mut warnings } =
            self.fit_unpenalised(sample, &columns, |column| penalty.spares(column))?;
        let is_on_edge = warnings.contains(&Warning::Boundary);
        warnings.retain(|warning| matches!(warning, Warning::Aliased { .. }));

        let loss = self.response.loss(sample);
        let mut tracer = Tracer::new(&*loss, &columns, &penalty, start)?;
        let max_iterations = self.shared.max_iterations.unwrap_or(500);
        let goal = Goal { tolerance: self.shared.tolerance, anticipates: false, max_iterations };
        let failure = |penalty| move |stop: Stop| Error::PenaltyNotConverged { penalty, stop };
        let first = tracer
            .begin(&sizes, self.l1_ratio, is_on_edge, goal)
            .map_err(failure(f64::INFINITY))?;
        let lambdas = penalties.list(first, self.nobs > self.treatments.len() as f64)?;
        if lambdas.last() == Some(&0.0) {
            self.fit_unpenalised(sample, &columns, |column| !penalty.excludes(column))?;
        }

        let rotation = Rotation::new(&columns, &penalty, &lambdas);
        if let Some(Rotation { columns, penalty, .. }) = &rotation {
            tracer.turn_to(columns, penalty);
        }

        let goal = Goal { anticipates: lambdas.len() > 1 && sample.rows.len() >= 500, ..goal };
        let mut steps = Vec::with_capacity(lambdas.len());
        for lambda in lambdas {
            let Minimum { coefficients, loss, .. } =
                tracer.advance(lambda, goal).map_err(failure(lambda))?;
            let members = tracer.newton.working.members.iter().map(|(at, _)| *at);
            let coefficients =
                members.zip(coefficients).filter(|(_, value)| *value != 0.0).collect();
            let (deviance, iterations) = (2.0 * sample.total * loss, tracer.newton.iterations);
            self.report(Iterate { iteration: steps.len(), coefficients: Vec::new(), deviance })?;
            let is_on_edge = tracer.newton.point.value.is_on_edge;
            steps.push(Step { lambda, coefficients, deviance, iterations, is_on_edge });
        }
        warnings.extend(steps.iter().any(|step| step.is_on_edge).then_some(Warning::Boundary));
        if let Some(rotation) = &rotation {
            let fits = steps.iter_mut().map(|step| &mut step.coefficients);
            rotation.undo(fits.collect(), loss.predictors());
        }
        for Step { lambda, coefficients, .. } in &mut steps {
            let is_free = |column| *lambda == 0.0 || penalty.spares(column);
            *coefficients = restore(coefficients, loss.predictors(), &columns.scalings, is_free);
        }
        let deviations = columns.scalings.iter().map(|scaling| scaling.deviation).collect();
        Ok(Traced { steps, null_deviance: deviance, deviations, warnings })
    }

    /// The mean deviance of each step's predictions for other rows.
    pub fn score(&self, sample: &Sample, steps: &[Step]) -> Result<Vec<f64>> {
        let (columns, loss) = (self.columns(sample)?, self.response.loss(sample));
        let predictors = loss.predictors();
        let mut used: Vec<_> =
            (0..predictors).map(|predictor| Coordinate { column: 0, predictor }).collect();
        for step in steps {
            used.extend(step.coefficients.iter().map(|(at, _)| *at));
            used.sort();
            used.dedup();
        }
        let working = Working::new(&columns, predictors, &used);
        let score = |step: &Step| {
            let mut coefficients = vec![0.0; used.len()];
            let mut place = 0;
            for &(at, value) in &step.coefficients {
                let scaling = columns.scalings[at.column];
                place += used[place..].iter().take_while(|&&other| other < at).count();
                coefficients[place] += value * scaling.scale;
                coefficients[at.predictor] += value * scaling.centre;
            }
            let deviance = 2.0 * working.evaluate(&*loss, coefficients).value.loss;
            if deviance.is_nan() { f64::INFINITY } else { deviance }
        };
        Ok(steps.iter().map(score).collect())
    }

    fn columns<'s>(&'s self, sample: &'s Sample) -> Result<Columns<'s>> {
        let columns = Columns::new(&self.data.x, &sample.rows, &sample.weights, self.has_intercept);
        if columns.scalings.iter().any(|scaling| !scaling.deviation.is_finite()) {
            self.data.check_predictors()?;
            return Err(Error::Overflow);
        }
        Ok(columns)
    }

    /// Each standardised coefficient's penalty at λ = 1: as a pure lasso, and as it is.
    fn penalty(&self, scalings: &[Scaling]) -> (Vec<f64>, Penalty) {
        let intercept = if self.has_intercept { 0.0 } else { f64::INFINITY };
        let (mut sizes, mut penalty) = (Vec::new(), Penalty::default());
        for (&(factor, is_standardised), scaling) in
            [(intercept, false)].iter().chain(&self.treatments).zip(scalings)
        {
            let unit = if is_standardised { scaling.deviation } else { 1.0 } / scaling.scale;
            let is_excluded = !(factor * unit * unit).is_finite();
            let size = if is_excluded { f64::INFINITY } else { factor * unit };
            sizes.push(size);
            penalty.lasso.push(if is_excluded { size } else { self.l1_ratio * size });
            penalty.ridge.push(if is_excluded { 0.0 } else { (1.0 - self.l1_ratio) * size * unit });
        }
        (sizes, penalty)
    }

    fn fit_unpenalised(
        &self,
        sample: &Sample,
        columns: &Columns,
        is_free: impl Fn(usize) -> bool,
    ) -> Result<Null> {
        let indices: Vec<_> = (1..=self.treatments.len()).filter(|&j| is_free(j)).collect();
        let names = indices.iter().map(|&column| self.data.name(column)).collect();
        let (has_intercept, columns) = (self.has_intercept, columns.fetch(&indices));
        self.response
            .fit_unpenalised(sample, &Unpenalised { has_intercept, indices, names, columns })
    }

    fn report(&self, last: Iterate) -> Result<()> {
        match self.shared.observer.as_ref().map(|observer| observer(&last)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled { last }),
            _ => Ok(()),
        }
    }
}

/// The coefficients of the columns as they were given. Over several classes, those of a column
/// that `is_free` of the penalty are fixed only up to a constant, and are made to sum to zero.
fn restore(
    standardised: &[(Coordinate, f64)],
    classes: usize,
    scalings: &[Scaling],
    is_free: impl Fn(usize) -> bool,
) -> Vec<(Coordinate, f64)> {
    let mut raw = Vec::new();
    let mut intercepts = vec![0.0; classes];
    for &(at, value) in standardised {
        let Scaling { centre, scale, .. } = scalings[at.column];
        match at.column {
            0 => intercepts[at.predictor] += value,
            _ => {
                raw.push((at, value / scale));
                intercepts[at.predictor] -= value / scale * centre;
            }
        }
    }
    raw.extend((0..classes).map(|predictor| Coordinate { column: 0, predictor }).zip(intercepts));
    raw.sort_by_key(|&(at, _)| at);
    let mut all = Vec::with_capacity(raw.len());
    for group in raw.chunk_by(|a, b| a.0.column == b.0.column) {
        let column = group[0].0.column;
        if classes == 1 || !is_free(column) {
            all.extend_from_slice(group);
            continue;
        }
        let (first, mean) =
            (all.len(), group.iter().map(|part| part.1).sum::<f64>() / classes as f64);
        all.extend((0..classes).map(|predictor| (Coordinate { column, predictor }, -mean)));
        group.iter().for_each(|(at, value)| all[first + at.predictor].1 += value);
    }
    all.retain(|&(_, value)| value != 0.0);
    all
}
