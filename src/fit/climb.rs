//! Following one start to a maximum of the likelihood, finite or not.

use ndarray::Array2;

use super::aliasing::{Alias, Columns};
use super::limit::{complete_separation, limits};
use super::search::{MATRIX_FREE_COLUMNS, Search};
use super::separation::Separated;
use super::settle::{Outcome, settle};
use super::start;
use super::verdict::Finite;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::linalg::SparseVector;
use crate::objective::{Deviance, Direction, Frame, Rows, check_width};
use crate::solver::{Control, Iterate, Stop};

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

#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Given(&'a [f64]),
    Constant,
    /// From the responses themselves, after at most so many steps of undamped Fisher scoring.
    Responses(usize),
    /// The whole search again, with IRLS in place of a first-order solver.
    ByIrls,
}

/// The rows that have been set aside, because they run to the end of their range.
#[derive(Default)]
struct SetAside {
    directions: Vec<Direction>,
    rows: usize,
    /// Their deviance and Pearson's χ² in the limit.
    deviance: f64,
    pearson: f64,
}

impl SetAside {
    fn add(&mut self, separated: Separated) {
        self.directions.push(separated.direction);
        self.rows += separated.rows;
        self.deviance += separated.deviance;
        self.pearson += separated.pearson;
    }
}

impl<'a> Search<'a> {
    /// Follows one start to its end, setting separated rows aside until the rest have a maximum.
    pub(super) fn climb(&self, start: Start, is_concave: &mut bool) -> Result<Optimum> {
        let Self { likelihood, settings, .. } = *self;
        let mut frame = self.frame()?;
        let mut control = Control {
            observer: settings.observer,
            ..Control::new(settings.tolerance, settings.iteration_limit())
        };
        // The columns that all the rows leave aliased, and those that the remaining rows leave open.
        let (mut aliases, mut open) = (Vec::new(), Vec::new());
        // Once rows are set aside: the point at which the last were, and the frame of all the rows.
        let (mut reached, mut whole) = (None::<Vec<f64>>, None::<Frame>);
        let mut aside = SetAside::default();
        loop {
            let rows = Rows { excluded: &aside.directions, ..self.rows };
            let from = reached.as_deref().map_or(start, Start::Given);
            let dropped = if reached.is_none() { &mut aliases } else { &mut open };
            let (mut objective, mut theta) =
                self.set_out(rows, frame, from, dropped, &mut control)?;
            let outcome = settle(settings.solver, &mut objective, &mut theta, &mut control);
            *is_concave &= objective.is_concave();
            if outcome.is_err() && !matches!(outcome, Err(Error::Cancelled { .. })) {
                self.rows.data.check_predictors()?;
            }
            let coefficients = objective.frame.raw(&theta);
            match outcome? {
                Outcome::Separated(separated) => {
                    frame = objective.frame.plain();
                    let whole = whole.get_or_insert_with(|| frame.clone());
                    let is_complete = separated.is_complete;
                    aside.add(separated);
                    if is_complete {
                        return Err(complete_separation(
                            likelihood,
                            self.rows,
                            whole,
                            &aside.directions,
                        )?);
                    }
                    reached = Some(coefficients);
                }
                Outcome::Finite(Finite { deviance, pearson, root, is_on_edge, stop }) => {
                    let (frame, root) =
                        (objective.frame, root.filter(|_| settings.with_covariance));
                    let limits = whole.map_or(Ok(Vec::new()), |whole| {
                        limits(likelihood, self.rows, &whole, &aside.directions, &open)
                    })?;
                    return Ok(Optimum {
                        coefficients,
                        root: root.map(|root| frame.raw_columns(&root)),
                        deviance: deviance + aside.deviance,
                        pearson: pearson + aside.pearson,
                        rank: frame.dimension() + open.len(),
                        aliases,
                        limits,
                        directions: aside.directions,
                        separated_rows: aside.rows,
                        is_on_edge,
                        stop,
                        trace: control.trace,
                    });
                }
            }
        }
    }

    fn forms_gram(&self) -> bool {
        self.settings.with_covariance
            || self.settings.solver.uses_curvature()
            || self.held.len() - 1 <= MATRIX_FREE_COLUMNS
    }

    fn frame(&self) -> Result<Frame> {
        let columns = self.held.len() - 1;
        if self.forms_gram() {
            check_width(columns)?;
        }
        let basis = if columns == 0 {
            Basis::constant().clone()
        } else {
            self.rows.basis(self.held[0].is_none())
        };
        Ok(Frame::new(basis, self.held))
    }

    /// The objective on these rows, and a valid point. The columns that the rows leave aliased are
    /// added to `dropped`.
    fn set_out<'r>(
        &self,
        rows: Rows<'r>,
        mut frame: Frame,
        start: Start,
        dropped: &mut Vec<Alias>,
        control: &mut Control,
    ) -> Result<(Deviance<'r>, Vec<f64>)>
    where
        'a: 'r,
    {
        let is_free = matches!(start, Start::Constant);
        if is_free && let Some(warm) = self.warm_start(&frame, control)? {
            return Ok(warm);
        }
        let columns = Columns { rows, weigh: None, with_gram: self.forms_gram() };
        let (shape, aliases) = columns.drop_aliased(&mut frame)?;
        let objective = Deviance::new(self.likelihood, rows, frame, shape, self.has_intercept);
        let mut theta = self.first_point(&objective, start, &aliases)?;
        if is_free {
            self.take_first_step(&objective, &mut theta, control)?;
        }
        dropped.extend(aliases);
        Ok((objective, theta))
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
                start::from_responses(objective, self.settings.iteration_limit().min(steps))?
                    .ok_or(Error::NoValidStart)?,
            ),
        };
        match chosen {
            Some(theta) if start::is_valid(objective, &theta)? => Ok(theta),
            _ => start::constant(objective, self.null.and_then(|null| null.intercept)),
        }
    }
}
