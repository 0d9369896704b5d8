//! The sizes and cross-products of the columns.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::block::{Block, Cost, Scratch};
use super::frame::Frame;
use super::likelihood::Likelihood;
use super::pass::Pass;
use super::position::{Doubt, Position};
use super::rows::Rows;
use crate::design::{Basis, Gram};
use crate::error::{Error, Result};
use crate::linalg::{Symmetric, add_scaled, dot};
use crate::simd::{Buffer, Lane};

/// Weights to use in place of the prior ones.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Weigh {
    /// The working weights at a point.
    Working(Position),
    /// Zero for the rows in doubt.
    Without(Doubt),
}

/// The pass that finds [`Moments`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Measure<'a> {
    weigh: Option<Cow<'a, Weigh>>,
    with_gram: bool,
    with_responses: bool,
}

impl Pass for Measure<'_> {
    const NAME: &'static str = "the moments of the columns";
    type State = Moments;

    fn cost(&self, basis: &Basis) -> Cost {
        Cost::new(basis, self.with_gram)
    }

    fn start(&self, basis: &Basis) -> Moments {
        let zeros = || vec![0.0; basis.slots()];
        let gram = self.with_gram.then(|| Gram::new(basis));
        let responses = self.with_responses.then(zeros);
        Moments { sums: zeros(), squares: zeros(), largest: zeros(), responses, gram }
    }

    fn add(
        &self,
        likelihood: &Likelihood,
        moments: &mut Moments,
        block: &Block,
        scratch: &mut Scratch,
    ) {
        let Some(weigh) = self.weigh.as_deref() else { return moments.add_plain(block, scratch) };
        let mut weights = Buffer::default();
        let rows = weights.resize(block.weights.len()).iter_mut().zip(block.weights);
        match weigh {
            Weigh::Working(position) => {
                position.evaluate(likelihood, block, scratch);
                let rows = rows.zip(&*scratch.terms.expected);
                rows.for_each(|((out, weight), &expected)| *out = weight.times(expected));
            }
            Weigh::Without(doubt) => {
                let signs = doubt.signs(likelihood, block, scratch);
                rows.zip(&*signs)
                    .for_each(|((out, &weight), sign)| *out = sign.if_zero(weight, 0.0));
            }
        }
        moments.add(block, &weights);
    }

    fn merge(&self, moments: &mut Moments, other: Moments) {
        moments.merge(other);
    }
}

/// Weighted sums over the rows, by slot.
#[derive(Serialize, Deserialize)]
pub(crate) struct Moments {
    sums: Vec<f64>,
    squares: Vec<f64>,
    largest: Vec<f64>,
    responses: Option<Vec<f64>>,
    gram: Option<Gram>,
}

impl Moments {
    pub fn new(
        rows: Rows,
        basis: &Basis,
        weigh: Option<(&Likelihood, &Weigh)>,
        with_gram: bool,
    ) -> Result<Self> {
        let is_plain = weigh.is_none() && rows.excluded.is_empty();
        let pass = Measure {
            weigh: weigh.map(|(_, weigh)| Cow::Borrowed(weigh)),
            with_gram,
            with_responses: is_plain && with_gram && rows.data.offset.is_none(),
        };
        let mut moments = match weigh {
            Some((likelihood, _)) => rows.run(likelihood, basis, &pass),
            None => rows.run_by(basis, &pass, Self::add_plain),
        }?;
        if let Some(gram) = &moments.gram {
            (moments.sums, moments.squares) = (gram.column(basis, 0), gram.diagonal(basis));
        }
        // A column whose squares underflow would pass for one of zeros.
        let underflows =
            |column| (f64::MIN_POSITIVE..1e-145).contains(&moments.largest[basis.slot(column)]);
        if !moments.squares.iter().all(|square| square.is_finite())
            || (is_plain && rows.every == 1 && (0..basis.plain()).any(underflows))
        {
            rows.data.check_predictors()?;
            return Err(Error::Overflow);
        }
        Ok(moments)
    }

    fn add_plain(&mut self, block: &Block, scratch: &mut Scratch) {
        self.add(block, block.weights);
        if let Some(responses) = &mut self.responses {
            let rows = scratch.eta.resize(block.y.len()).iter_mut().zip(block.weights).zip(block.y);
            rows.for_each(|((out, weight), &y)| *out = weight.times(y));
            block.x.add_transposed_product(&scratch.eta, responses);
        }
    }

    fn add(&mut self, block: &Block, weights: &[f64]) {
        block.x.raise_to_largest(weights, &mut self.largest);
        if let Some(gram) = &mut self.gram {
            gram.add(&block.x, weights);
        } else {
            block.x.add_transposed_product(weights, &mut self.sums);
            block.x.add_squares(weights, &mut self.squares);
        }
    }

    fn merge(&mut self, other: Self) {
        add_scaled(&mut self.sums, 1.0, &other.sums);
        if let (Some(responses), Some(other)) = (&mut self.responses, &other.responses) {
            add_scaled(responses, 1.0, other);
        }
        add_scaled(&mut self.squares, 1.0, &other.squares);
        self.largest
            .iter_mut()
            .zip(other.largest)
            .for_each(|(most, other)| *most = most.max(other));
        self.gram.iter_mut().zip(other.gram).for_each(|(gram, other)| gram.merge(&other));
    }

    /// Σ w x² for a column of the basis.
    pub fn square(&self, basis: &Basis, column: usize) -> f64 {
        self.squares[basis.slot(column)]
    }

    /// Σ w x² for a plain column with its shift undone, or as it stands if that is larger.
    pub fn unshifted_square(&self, basis: &Basis, column: usize) -> f64 {
        let (slot, centre) = (basis.slot(column), basis.centre(column));
        (self.squares[slot] + centre * (2.0 * self.sums[slot] + centre * self.sums[0]))
            .max(self.squares[slot])
    }

    /// The part that concerns a frame's coordinates.
    pub fn shape(&self, frame: &Frame) -> Shape {
        Shape {
            weight: self.sums[0],
            sums: frame.gather(&self.sums),
            squares: frame.gather(&self.squares),
            largest: frame.gather(&self.largest),
            responses: self.responses.as_ref().map(|responses| frame.gather(responses)),
            gram: self
                .gram
                .as_ref()
                .map(|gram| Symmetric::new(gram.select(&frame.basis, &frame.free))),
        }
    }
}

/// The moments of the columns behind a solver's coordinates.
#[derive(Clone)]
pub(crate) struct Shape {
    pub weight: f64,
    pub sums: Vec<f64>,
    pub squares: Vec<f64>,
    pub largest: Vec<f64>,
    /// Σ w x y under the prior weights, if least squares could give a first step: there is XᵀWX
    /// and no offset, and no row has been set aside.
    pub responses: Option<Vec<f64>>,
    pub gram: Option<Symmetric>,
}

impl Shape {
    /// (XᵀWX)⁻¹g, were the columns uncorrelated but for their means.
    pub fn solve_uncorrelated(&self, gradient: &[f64], has_intercept: bool) -> Vec<f64> {
        if !has_intercept {
            return gradient
                .iter()
                .zip(&self.squares)
                .map(|(slope, square)| slope / square)
                .collect();
        }
        let mut step = vec![0.0; gradient.len()];
        for j in 1..step.len() {
            let mean = self.sums[j] / self.weight;
            let variation = (self.squares[j] - mean * self.sums[j]).max(1e-10 * self.squares[j]);
            step[j] = (gradient[j] - mean * gradient[0]) / variation;
        }
        step[0] = (gradient[0] - dot(&step, &self.sums)) / self.weight;
        step
    }
}
