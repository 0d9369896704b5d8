//! Half a model's deviance, as the objective that a solver minimises.

use std::cell::{Cell, RefCell};

use ndarray::aview1;

use super::frame::Frame;
use super::fused::{Fused, Totals};
use super::likelihood::Likelihood;
use super::moments::Shape;
use super::rows::Rows;
use crate::error::{Error, Result};
use crate::linalg::{Symmetric, difference, dot};
use crate::solver::{Control, Curvature, Irls, Objective, Point};

/// XᵀWX for this many columns takes 800 MB.
const MOST_COLUMNS: usize = 10_000;

/// Refuses to form XᵀWX for too many columns.
pub(crate) fn check_width(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        Ok(())
    } else {
        Err(Error::TooWide { columns, limit: MOST_COLUMNS })
    }
}

/// What one pass found.
#[derive(Clone)]
pub(crate) struct Evaluation {
    pub point: Point,
    pub totals: Totals,
    curvature: Curvature,
}

pub(crate) struct Deviance<'a> {
    pub likelihood: &'a Likelihood<'a>,
    pub rows: Rows<'a>,
    pub frame: Frame,
    pub shape: Shape,
    /// Whether the raw coefficients that users see include the first.
    pub shows_intercept: bool,
    /// See [`Fused::barrier`].
    barrier: f64,
    /// The latest XᵀWX, and its ΣW.
    estimate: RefCell<Option<(Symmetric, f64)>>,
    last: RefCell<Option<Evaluation>>,
    is_concave: Cell<bool>,
}

impl<'a> Deviance<'a> {
    pub fn new(
        likelihood: &'a Likelihood<'a>,
        rows: Rows<'a>,
        frame: Frame,
        shape: Shape,
        shows_intercept: bool,
    ) -> Self {
        let estimate = RefCell::new(shape.gram.clone().map(|gram| (gram, shape.weight)));
        let (last, is_concave) = (RefCell::new(None), Cell::new(true));
        Self {
            likelihood,
            rows,
            frame,
            shape,
            shows_intercept,
            barrier: 0.0,
            estimate,
            last,
            is_concave,
        }
    }

    /// The same objective on other rows, keeping what it knows of the curvature.
    pub fn on(self, rows: Rows<'a>) -> Self {
        Self { rows, last: RefCell::new(None), ..self }
    }

    /// Whether the deviance at θ is under `bar`. If it is, the pass serves IRLS as its first, and
    /// if not, it leaves no trace.
    pub fn is_under(&self, theta: &[f64], bar: f64, control: &Control) -> Result<bool> {
        let is_cheap = control.curvature_cost(self) <= Irls::CHEAP;
        let before = (self.estimate.borrow().clone(), self.is_concave());
        let found =
            self.pass(theta, if is_cheap { Curvature::Observed } else { Curvature::None })?;
        let is_under = found.is_some_and(|found| found.totals.deviance < bar);
        if !is_under {
            self.estimate.replace(before.0);
            self.is_concave.set(before.1);
            self.last.take();
        }
        Ok(is_under)
    }

    pub fn set_barrier(&mut self, barrier: f64) {
        self.barrier = barrier;
        self.last.take();
    }

    /// Whether every row's likelihood has been concave at every point so far.
    pub fn is_concave(&self) -> bool {
        self.is_concave.get()
    }

    /// The totals of the latest valid point.
    pub fn totals(&self) -> Option<Totals> {
        self.last.borrow().as_ref().map(|last| last.totals)
    }

    /// A bound on how far a step moves any row's η.
    pub fn movement(&self, step: &[f64]) -> f64 {
        let terms =
            step.iter().zip(&self.shape.largest).map(|(change, largest)| change.abs() * largest);
        self.frame.basis.row_bound(self.frame.free.iter().copied().zip(terms))
    }

    /// [`movement`](Self::movement) as a share of η's scale, or of its size where that is vast.
    pub fn relative_movement(&self, theta: &[f64], step: &[f64]) -> f64 {
        self.movement(step) / (self.likelihood.scale + 1e-8 * self.movement(theta))
    }

    /// The pass with expected information at θ, or the latest one if that was too near to differ.
    /// A fit that never forms XᵀWX gets the gradient alone.
    pub fn information(&self, theta: &[f64]) -> Result<Option<Evaluation>> {
        if let Some(last) = &*self.last.borrow()
            && let Some(hessian) =
                last.point.hessian.as_ref().filter(|_| self.serves(last, Curvature::Expected))
        {
            let step = difference(theta, &last.point.coefficients);
            let square = hessian.dot(&aview1(&step)).dot(&aview1(&step));
            if square <= 1e-15 * last.point.unit && self.movement(&step) < last.totals.margin {
                return Ok(Some(last.clone()));
            }
        }
        self.pass(
            theta,
            if self.shape.gram.is_some() { Curvature::Expected } else { Curvature::None },
        )
    }

    fn serves(&self, last: &Evaluation, asked: Curvature) -> bool {
        let is_exact = |curvature| matches!(curvature, Curvature::Observed | Curvature::Expected);
        last.curvature == asked
            || !is_exact(asked)
            || (is_exact(last.curvature) && self.likelihood.is_canonical)
    }

    fn pass(&self, theta: &[f64], curvature: Curvature) -> Result<Option<Evaluation>> {
        let (likelihood, basis) = (self.likelihood, &self.frame.basis);
        let fused = Fused {
            coefficients: basis.join(basis.by_slot(&self.frame.position(theta))),
            with_gram: matches!(curvature, Curvature::Observed | Curvature::Expected),
            is_observed: curvature == Curvature::Observed && !likelihood.is_canonical,
            barrier: self.barrier,
        };
        // A fit that set out to form no XᵀWX may yet meet a barrier, or a solver that asks for it.
        if fused.with_gram {
            check_width(basis.plain() - 1)?;
        }
        let sums = self.rows.run(likelihood, basis, &fused)?;
        let totals = sums.totals;
        let sum = totals.deviance + totals.square_size + sums.score.iter().sum::<f64>();
        if !(totals.margin > 0.0 && sum.is_finite()) {
            return Ok(None);
        }
        let hessian = sums.gram.map(|gram| Symmetric::new(gram.select(basis, &self.frame.free)));
        if let Some(hessian) =
            hessian.as_ref().filter(|_| curvature == Curvature::Expected || totals.is_concave)
        {
            self.estimate.replace(Some((hessian.clone(), totals.information)));
        }
        self.is_concave.set(self.is_concave.get() && totals.is_concave);

        // A step is small against the noise in the data, and against the size of the means.
        let is_fixed = likelihood.family.has_fixed_dispersion();
        let noise = if is_fixed {
            likelihood.survey.weight / self.rows.every as f64
        } else {
            totals.deviance.abs()
        };
        let unit =
            noise.min(totals.information * likelihood.scale.powi(2)) + 3e-14 * totals.square_size;
        let mut gradient = self.frame.gather(&basis.unjoin(sums.score));
        gradient.iter_mut().for_each(|slope| *slope = -*slope);
        let point = Point {
            coefficients: theta.to_vec(),
            value: 0.5 * totals.deviance,
            noise: 1e-12 * totals.deviance.abs() + 1e-13 * totals.score_size,
            gradient,
            hessian,
            unit: unit.max(f64::MIN_POSITIVE),
        };
        let evaluation = Evaluation { point, totals, curvature };
        self.last.replace(Some(evaluation.clone()));
        Ok(Some(evaluation))
    }
}

impl Objective for Deviance<'_> {
    fn evaluate(&self, theta: &[f64], curvature: Curvature) -> Result<Option<Point>> {
        Error::check_length(
            "the solver's coefficients",
            theta.len(),
            self.frame.dimension(),
            "free coefficient",
        )?;
        let is_known =
            |last: &&Evaluation| last.point.coefficients == theta && self.serves(last, curvature);
        let known = self.last.borrow().as_ref().filter(is_known).cloned();
        let evaluation = if known.is_some() { known } else { self.pass(theta, curvature)? };
        let Some(Evaluation { mut point, totals, .. }) = evaluation else { return Ok(None) };
        match curvature {
            Curvature::None => point.hessian = None,
            Curvature::Approximate if point.hessian.is_none() => {
                let rescale =
                    |(gram, weight): &(Symmetric, f64)| gram.scaled(totals.information / weight);
                point.hessian = self.estimate.borrow().as_ref().map(rescale);
            }
            _ => {}
        }
        Ok(Some(point))
    }

    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        let overall = (dot(&point.gradient, step).abs() / point.unit).sqrt();
        let movement = self.relative_movement(&point.coefficients, step);
        // Among very many rows, a rare level could be far off while the whole is close.
        let of_few_rows = overall * (1e-4 * self.rows.nrows() as f64).sqrt();
        // A vanishing decrement while η still moves is divergence.
        overall.max(of_few_rows.min(1e-2 * movement)).max(1e-3 * movement)
    }

    fn precondition(&self, gradient: &[f64]) -> Vec<f64> {
        let information = self.totals().map_or(self.shape.weight, |totals| totals.information);
        let mut step = self.shape.solve_uncorrelated(gradient, self.frame.has_intercept());
        step.iter_mut().for_each(|entry| {
            *entry = *entry * self.shape.weight / information.max(f64::MIN_POSITIVE)
        });
        step
    }

    fn raw_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        self.frame.coordinates(&self.frame.raw_gradient(gradient))
    }

    fn raw_coefficients(&self, theta: &[f64]) -> Vec<f64> {
        let mut raw = self.frame.raw(theta);
        raw.drain(..usize::from(!self.shows_intercept));
        raw
    }

    fn curvature_cost(&self) -> f64 {
        if self.barrier > 0.0 {
            return 0.0;
        }
        if self.likelihood.ends.has_edge() && self.frame.dimension() < 100 {
            return 1.0;
        }
        let (load, gram) = self.frame.basis.cycles();
        // A row that is elsewhere must be read and encoded again, which dwarfs loading it.
        let load = if self.rows.elsewhere.is_some() { 20 * load } else { load };
        let rows = self.rows.nrows() as f64;
        let factoring = (self.frame.dimension() as f64).powi(3) / 20.0;
        1.0 + (rows * gram as f64 + factoring) / (rows * load as f64 + 20_000.0)
    }

    fn is_canonical(&self) -> bool {
        self.likelihood.is_canonical
    }
}
