//! The coefficients as a prediction needs them.

use ndarray::Array1;
use rayon::prelude::*;

use super::estimable::Aliases;
use crate::data::Values;
use crate::design::{Basis, Design};
use crate::error::{Error, Result};
use crate::link::{Link, LinkFunction, Means};
use crate::objective::Direction;
use crate::simd::{BLOCK, Buffer, WIDEST};

/// All that a prediction needs. Vectors are raw: the intercept's entry, even if there is no
/// intercept, and then each column's.
#[derive(Clone, Debug)]
pub(crate) struct Predictor {
    pub link: Link,
    pub has_intercept: bool,
    pub has_offset: bool,
    /// Always finite: zero for an aliased column, and the fit to the other rows under separation.
    pub coefficients: Vec<f64>,
    /// The first of these to move a row takes its η to ±∞.
    pub directions: Vec<Direction>,
    pub aliases: Aliases,
}

impl Predictor {
    /// Xβ + offset, or ±∞ for a row beyond a separation. A row with a missing value gives NaN.
    pub fn linear_predictor(&self, x: &Design, offset: Option<&Values>) -> Result<Array1<f64>> {
        Error::check_length(
            "a row of x",
            x.ncols(),
            self.coefficients.len() - 1,
            "column of the model",
        )?;
        let basis = Basis::raw(x);
        let finite = basis.by_slot(&self.coefficients);
        let directions: Vec<_> = self
            .directions
            .iter()
            .map(|direction| (direction, basis.by_slot(&direction.coefficients)))
            .collect();
        let mut eta = vec![0.0; x.nrows()];
        x.map_blocks(&basis, &mut eta, 1, |panel, out| {
            out.copy_from_slice(&panel.product(&finite)[..out.len()]);
            out.iter_mut().for_each(|eta| *eta = if eta.is_finite() { *eta } else { f64::NAN });
            for (direction, slots) in &directions {
                for (eta, &product) in
                    out.iter_mut().zip(&*panel.product(slots)).filter(|(eta, _)| eta.is_finite())
                {
                    *eta = direction.side(product).map_or(*eta, |side| side * f64::INFINITY);
                }
            }
        });
        let mut eta = Array1::from(eta);
        if let Some(offset) = offset {
            Error::check_length("the offset", offset.0.len(), x.nrows(), "row of x")?;
            eta += &offset.0;
        }
        Ok(eta)
    }

    /// xβ, or ±∞, for one row given as `(column of the design, value)` pairs.
    pub fn of_row(&self, row: &[(usize, f64)]) -> f64 {
        let product = |raw: &[f64]| {
            row.iter().fold(raw[0], |sum, &(column, value)| sum + value * raw[1 + column])
        };
        let side = |direction: &Direction| direction.side(product(&direction.coefficients));
        match product(&self.coefficients) {
            eta if !eta.is_finite() => f64::NAN,
            eta => self.directions.iter().find_map(side).map_or(eta, |side| side * f64::INFINITY),
        }
    }

    /// Turns each η into its mean.
    pub fn invert(&self, mut eta: Array1<f64>) -> Array1<f64> {
        let invert_span = |span: &mut [f64]| {
            let (mut block, mut means) = (Buffer::default(), Means::default());
            for chunk in span.chunks_mut(BLOCK) {
                let len = chunk.len();
                block.resize(len.next_multiple_of(WIDEST))[..len].copy_from_slice(chunk);
                self.link.evaluate(&block, &mut means);
                chunk.copy_from_slice(&means.mean.value[..len]);
            }
        };
        let (values, span) = (eta.as_slice_mut().expect("η is contiguous"), 64 * BLOCK);
        if values.len() <= span {
            invert_span(values);
        } else {
            values.par_chunks_mut(span).for_each(invert_span);
        }
        eta
    }
}
