//! The search for the maximum of the likelihood, finite or not.

use ndarray::Array2;

use super::aliasing::{Alias, Columns};
use super::limit::{complete_separation, limits};
use super::settle::{Outcome, settle};
use super::start;
use super::verdict::Finite;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::linalg::SparseVector;
use crate::objective::{Deviance, Direction, Frame, Likelihood, Rows};
use crate::solver::{Control, Irls, Iterate, Observer, Solver, Stop};

/// XᵀWX for this many columns takes 800 MB.
const MOST_COLUMNS: usize = 10_000;

/// Above this many columns, a fit that needs no XᵀWX for its steps or its covariance never forms it.
const MATRIX_FREE_COLUMNS: usize = 2_000;

/// How to search.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub solver: &'a dyn Solver,
    pub tolerance: f64,
    pub max_iterations: Option<usize>,
    pub observer: Option<&'a Observer>,
    pub with_covariance: bool,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self {
            solver: &Irls,
            tolerance: 1e-8,
            max_iterations: None,
            observer: None,
            with_covariance: false,
        }
    }
}

/// A maximum of the likelihood. Coefficients are raw: the intercept's first, even if it is held at zero.
#[derive(Clone, Debug)]
pub(crate) struct Optimum {
    /// The fit to the rows that are not separated, with zero for each column that they do not need.
    pub coefficients: Vec<f64>,
    /// A, where AAᵀ is the covariance of `coefficients` at dispersion 1.
    pub root: Option<Array2<f64>>,
    pub deviance: f64,
    pub pearson: f64,
    pub rank: usize,
    pub aliases: Vec<Alias>,
    /// The first of these to move a row decides its limit.
    pub directions: Vec<Direction>,
    pub separated_rows: usize,
    /// ±∞ or NaN for each coefficient that separation leaves without a finite value.
    pub limits: SparseVector,
    pub is_on_edge: bool,
    pub stop: Stop,
    pub trace: Vec<Iterate>,
}

/// The model with no predictor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Null {
    pub deviance: f64,
    pub intercept: Option<f64>,
}

#[derive(Clone, Copy)]
enum Start<'a> {
    Given(&'a [f64]),
    Constant,
    /// From the responses themselves, after at most so many steps of undamped Fisher scoring.
    Responses(usize),
    /// The whole search again, with IRLS in place of a first-order solver.
    ByIrls,
}

/// One model to maximise.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub likelihood: &'a Likelihood<'a>,
    pub rows: Rows<'a>,
    /// For each raw coefficient, the value at which it is held, if it is. One entry alone leaves
    /// out every predictor.
    pub held: &'a [Option<f64>],
    pub has_intercept: bool,
    pub settings: Settings<'a>,
    /// The null model, if it is known, as a start and a bar that any other start must clear.
    pub null: Option<Null>,
}

impl<'a> Search<'a> {
    /// The same search, knowing its null model.
    pub fn with_null(&self) -> Result<Self> {
        Ok(Self { null: Some(self.null_model()?), ..*self })
    }

    /// Fits the intercept alone, or nothing if there is none. The offset stays.
    pub fn null_model(&self) -> Result<Null> {
        if self.has_intercept && self.rows.data.offset.is_none() {
            let deviance = self.likelihood.deviance_about_the_mean(self.rows)?;
            return Ok(Null { deviance, intercept: None });
        }
        let held = [(!self.has_intercept).then_some(0.0)];
        let search = Search { held: &held, settings: Settings::default(), null: None, ..*self };
        // Without an intercept, the offset alone need not give valid means.
        let Ok(null) = search.maximise(None) else {
            return Ok(Null { deviance: f64::NAN, intercept: None });
        };
        let is_inside = self.has_intercept && !null.is_on_edge && null.limits.is_empty();
        Ok(Null { deviance: null.deviance, intercept: is_inside.then_some(null.coefficients[0]) })
    }

    /// Searches from `start` if it is given, and from other starts if that fails or if the
    /// likelihood turns out not to be concave.
    pub fn maximise(&self, start: Option<&[f64]>) -> Result<Optimum> {
        let own = [Start::Constant, Start::Responses(25), Start::Responses(1), Start::ByIrls];
        let mut starts = start.map(Start::Given).into_iter().chain(own);
        let mut is_concave = true;
        let mut best = self.climb(starts.next().unwrap_or(Start::Constant), &mut is_concave);
        for start in starts {
            if !self.could_improve(start, &best, is_concave) {
                continue;
            }
            let is_no_worse =
                |best: &Optimum, other: &Optimum| best.deviance * (1.0 - 1e-9) <= other.deviance;
            match self.climb(start, &mut is_concave) {
                Ok(other) if !best.as_ref().is_ok_and(|best| is_no_worse(best, &other)) => {
                    best = Ok(other)
                }
                Err(cancelled @ Error::Cancelled { .. }) => return Err(cancelled),
                _ => {}
            }
        }
        best
    }

    fn could_improve(&self, start: Start, best: &Result<Optimum>, is_concave: bool) -> bool {
        let Settings { solver, max_iterations, .. } = self.settings;
        match (start, best) {
            // Rows dragged to their limit prove only a local maximum, and a first-order path can
            // miss a finite one that is higher.
            (Start::ByIrls, Err(Error::Separation { .. })) => {
                !solver.uses_curvature()
                    && self.held.len() <= MATRIX_FREE_COLUMNS
                    && self.likelihood.can_drift()
            }
            (Start::ByIrls, _) | (Start::Responses(1), Ok(_)) => false,
            _ if solver.starts_from_zero() => false,
            (_, Ok(optimum)) => !is_concave && optimum.stop == Stop::Converged,
            (_, Err(Error::NotConverged { stop: Stop::IterationLimit, .. }))
                if max_iterations.is_some() =>
            {
                false
            }
            (Start::Constant, Err(Error::NotConverged { .. })) => true,
            (_, Err(Error::NotConverged { .. } | Error::Separation { .. })) => !is_concave,
            (_, Err(_)) => false,
        }
    }

    fn max_iterations(&self) -> usize {
        self.settings.max_iterations.unwrap_or(if self.settings.solver.uses_curvature() {
            1_000
        } else {
            10_000
        })
    }

    fn frame(&self) -> Result<(Frame, bool)> {
        let columns = self.held.len() - 1;
        let with_gram = self.settings.with_covariance
            || self.settings.solver.uses_curvature()
            || columns <= MATRIX_FREE_COLUMNS;
        if with_gram && columns > MOST_COLUMNS {
            return Err(Error::TooWide { columns, limit: MOST_COLUMNS });
        }
        let basis = if columns == 0 {
            Basis::constant().clone()
        } else {
            self.rows.basis(self.held[0].is_none())
        };
        Ok((Frame::new(basis, self.held), with_gram))
    }

    /// Follows one start to its end, setting separated rows aside until the rest have a maximum.
    fn climb(&self, start: Start, is_concave: &mut bool) -> Result<Optimum> {
        if let Start::ByIrls = start {
            let settings = Settings { solver: &Irls, ..self.settings };
            return Self { settings, ..*self }.maximise(None);
        }
        let (mut frame, with_gram) = self.frame()?;
        let mut control = Control {
            observer: self.settings.observer,
            ..Control::new(self.settings.tolerance, self.max_iterations())
        };
        let (mut aliases, mut open, mut directions) = (Vec::new(), Vec::new(), Vec::new());
        let (mut separated_rows, mut limit_deviance, mut limit_pearson) = (0, 0.0, 0.0);
        let (mut reached, mut whole) = (None::<Vec<f64>>, None::<Frame>);
        loop {
            let rows = Rows { excluded: &directions, ..self.rows };
            let is_first = matches!(start, Start::Constant) && reached.is_none();
            let warm = if is_first { self.warm_start(&frame, &control)? } else { None };
            let (mut objective, mut theta) = if let Some(warm) = warm {
                warm
            } else {
                let (shape, mut dropped) =
                    Columns { rows, weigh: None, with_gram }.drop_aliased(&mut frame)?;
                let objective =
                    Deviance::new(self.likelihood, rows, frame, shape, self.has_intercept);
                let mut theta = self.first_point(
                    &objective,
                    reached.as_deref().map_or(start, Start::Given),
                    &dropped,
                )?;
                if is_first {
                    self.take_first_step(&objective, &mut theta, &mut control)?;
                }
                if reached.is_none() { &mut aliases } else { &mut open }.append(&mut dropped);
                (objective, theta)
            };
            let outcome = settle(self.settings.solver, &mut objective, &mut theta, &mut control);
            *is_concave &= objective.is_concave();
            if outcome.is_err() && !matches!(outcome, Err(Error::Cancelled { .. })) {
                self.rows.data.check_predictors()?;
            }
            let coefficients = objective.frame.raw(&theta);
            match outcome? {
                Outcome::Separated(separated) => {
                    frame = objective.frame.plain();
                    let whole = whole.get_or_insert_with(|| frame.clone());
                    directions.push(separated.direction);
                    if separated.is_complete {
                        return Err(complete_separation(
                            self.likelihood,
                            self.rows,
                            whole,
                            &directions,
                        )?);
                    }
                    separated_rows += separated.rows;
                    limit_deviance += separated.deviance;
                    limit_pearson += separated.pearson;
                    reached = Some(coefficients);
                }
                Outcome::Finite(Finite { deviance, pearson, root, is_on_edge, stop }) => {
                    let frame = objective.frame;
                    return Ok(Optimum {
                        coefficients,
                        root: root
                            .filter(|_| self.settings.with_covariance)
                            .map(|root| frame.raw_columns(&root)),
                        deviance: deviance + limit_deviance,
                        pearson: pearson + limit_pearson,
                        rank: frame.dimension() + open.len(),
                        aliases,
                        limits: whole.map_or(Ok(Vec::new()), |whole| {
                            limits(self.likelihood, self.rows, &whole, &directions, &open)
                        })?,
                        directions,
                        separated_rows,
                        is_on_edge,
                        stop,
                        trace: control.trace,
                    });
                }
            }
        }
    }

    fn first_point(
        &self,
        objective: &Deviance,
        start: Start,
        dropped: &[Alias],
    ) -> Result<Vec<f64>> {
        let chosen = match start {
            Start::Given(raw) => {
                // A dropped column's part of η passes to the columns that explain it.
                let mut raw = raw.to_vec();
                for alias in dropped.iter().rev() {
                    let multiple = raw[alias.column];
                    alias.raw.iter().for_each(|&(column, value)| raw[column] -= multiple * value);
                }
                Some(objective.frame.coordinates(&raw))
            }
            Start::Constant | Start::ByIrls => self
                .settings
                .solver
                .starts_from_zero()
                .then(|| vec![0.0; objective.frame.dimension()]),
            Start::Responses(_) if objective.shape.gram.is_none() => {
                return Err(Error::NoValidStart);
            }
            Start::Responses(steps) => Some(
                start::from_responses(objective, self.max_iterations().min(steps))?
                    .ok_or(Error::NoValidStart)?,
            ),
        };
        match chosen {
            Some(theta) if start::is_valid(objective, &theta)? => Ok(theta),
            _ => start::constant(objective, self.null.and_then(|null| null.intercept)),
        }
    }
}
