//! What a pass is shown of the rows at one time.

use std::ops::Range;

use ndarray::Axis;
use serde::{Deserialize, Serialize};

use crate::data::{Data, Values};
use crate::design::{Basis, Panel};
use crate::family::Terms;
use crate::link::Means;
use crate::simd::Buffer;

/// A direction along which the likelihood rises for ever.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Direction {
    /// The intercept's part, then each column's.
    pub coefficients: Vec<f64>,
    /// A product with a row that is no larger than this is rounding.
    pub threshold: f64,
}

impl Direction {
    /// The end to which a row with this product runs, as −1 or +1.
    pub fn side(&self, product: f64) -> Option<f64> {
        (product.abs() > self.threshold).then(|| product.signum())
    }
}

/// Rough processor cycles for each row, and the numbers in the state.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub per_row: usize,
    pub state: usize,
}

impl Cost {
    pub fn new(basis: &Basis, with_gram: bool) -> Self {
        let (load, gram) = basis.cycles();
        let slots = basis.slots();
        if with_gram {
            Self { per_row: load + gram, state: basis.gram_size() }
        } else {
            Self { per_row: load, state: slots }
        }
    }
}

/// Some rows, padded with rows of weight zero.
pub(crate) struct Block<'a> {
    pub data: &'a Data<'a>,
    pub x: Panel<'a>,
    pub y: &'a [f64],
    /// The product of the prior weights, trials and frequencies.
    pub weights: &'a [f64],
    pub offset: &'a [f64],
}

impl Block<'_> {
    /// Sets `out` to Xβ + offset, for β laid out by slot.
    pub fn linear_predictor(&self, coefficients: &[f64], out: &mut Buffer) {
        out.resize(self.offset.len()).copy_from_slice(self.offset);
        self.x.add_product(coefficients, out);
    }

    /// This block's part of one of the data's vectors, or `absent` for each row.
    pub fn read(&self, values: Option<&Values>, absent: f64) -> Buffer {
        let mut out = Buffer::default();
        out.resize(self.y.len())[..self.x.rows.len()].fill(absent);
        values.inspect(|values| combine(values, &self.x.rows, &mut out, |_, value| value));
        out
    }
}

/// Work space for whatever visits a block.
#[derive(Default)]
pub(crate) struct Scratch {
    pub eta: Buffer,
    pub means: Means,
    pub terms: Terms,
}

#[inline(always)]
pub(super) fn combine(
    values: &Values,
    rows: &Range<usize>,
    out: &mut [f64],
    with: impl Fn(f64, f64) -> f64,
) {
    let update = |(out, &value): (&mut f64, &f64)| *out = with(*out, value);
    match values.0.as_slice() {
        Some(values) => out.iter_mut().zip(&values[rows.clone()]).for_each(update),
        None => {
            out.iter_mut().zip(values.0.slice_axis(Axis(0), rows.clone().into())).for_each(update)
        }
    }
}
