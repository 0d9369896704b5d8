//! Checking and totalling everything in the rows but the predictors.

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::block::Block;
use crate::error::{Error, Row};
use crate::simd::{Lane, Wide, vectorised};

/// The weighted sum and the extremes of one vector, over the rows of positive weight.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub sum: f64,
    pub absolute_sum: f64,
    pub least: f64,
    pub most: f64,
}

impl Summary {
    pub const EMPTY: Self =
        Self { sum: 0.0, absolute_sum: 0.0, least: f64::INFINITY, most: f64::NEG_INFINITY };

    pub fn new(values: &[f64], weights: &[f64]) -> Self {
        vectorised!(simd => Self::of(simd, values, weights))
    }

    #[inline(always)]
    fn of<S: Simd>(simd: S, values: &[f64], weights: &[f64]) -> Self {
        let Self { sum, least, most, .. } = Self::EMPTY;
        let [mut sum, mut absolute_sum, mut least, mut most] =
            [sum, sum, least, most].map(|value| Wide::splat(simd, value));
        for at in Wide::<S>::steps(values.len()) {
            let (value, weight) = (Wide::load(simd, values, at), Wide::load(simd, weights, at));
            let product = weight.times(value);
            (sum, absolute_sum) = (sum + product, absolute_sum + product.abs());
            (least, most) =
                (least.min(weight.if_zero(least, value)), most.max(weight.if_zero(most, value)));
        }
        Self {
            sum: sum.sum(),
            absolute_sum: absolute_sum.sum(),
            least: least.least(),
            most: most.greatest(),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.absolute_sum += other.absolute_sum;
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
    }
}

/// Totals over the rows of positive weight.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// The number of observations, frequencies counted.
    pub count: f64,
    /// The sum of the weights.
    pub weight: f64,
    pub y: Summary,
    pub offset: Summary,
}

pub(super) struct State {
    pub survey: Survey,
    pub fault: Option<Error>,
    pub bad_offsets: usize,
}

impl Survey {
    pub const EMPTY: Self =
        Self { count: 0.0, weight: 0.0, y: Summary::EMPTY, offset: Summary::EMPTY };

    /// Whether the response is so large or so small that a power of it may not be a double.
    pub fn is_extreme(&self) -> bool {
        let size = self.y.most.max(-self.y.least);
        size > 0.0 && !(1e-50..1e50).contains(&size)
    }
}

impl State {
    pub fn of(block: &Block, family: &dyn Fn() -> String, supports: &dyn Fn(f64) -> bool) -> Self {
        let (data, start) = (block.data, block.x.rows.start);
        let summary = |values: &[f64]| Summary::new(values, block.weights);
        let y = summary(block.y);
        let offset = if data.offset.is_some() {
            summary(block.offset)
        } else {
            Summary { least: 0.0, most: 0.0, ..Summary::EMPTY }
        };
        let size = block.x.rows.len() as f64;
        let mut survey = Survey { count: size, weight: size, y, offset };
        let mut fault = None;

        let vectors = [
            ("the weight", &data.weights),
            ("the number of trials", &data.trials),
            ("the frequency", &data.frequencies),
        ];
        if vectors.iter().any(|(_, values)| values.is_some()) {
            let frequencies = block.read(data.frequencies.as_ref(), 1.0);
            let counted = frequencies
                .iter()
                .zip(block.weights)
                .map(|(&count, weight)| weight.if_zero(0.0, count));
            (survey.count, survey.weight) = (counted.sum(), block.weights.iter().sum());
        }
        for (what, values) in vectors.into_iter().filter(|(_, values)| values.is_some()) {
            let values = block.read(values.as_ref(), 1.0);
            if let Some(index) =
                values.iter().position(|value| !(0.0..f64::INFINITY).contains(value))
            {
                let (row, value) = (Row::Index(start + index), values[index]);
                fault.get_or_insert(Error::Value {
                    what,
                    row,
                    value,
                    expected: "finite and not negative",
                });
            }
        }

        let counted = |values| {
            block.weights.iter().zip(values).enumerate().filter(|(_, (weight, _))| **weight > 0.0)
        };
        if survey.weight > 0.0 && !(y.sum.is_finite() && supports(y.least) && supports(y.most)) {
            let is_faulty = |y: &f64| !(y.is_finite() && supports(*y));
            if let Some((index, (_, &value))) = counted(block.y).find(|(_, (_, y))| is_faulty(y)) {
                fault.get_or_insert(Error::Response {
                    row: Row::Index(start + index),
                    value,
                    family: family(),
                });
            }
        }
        let mut bad_offsets = 0;
        if !offset.sum.is_finite() {
            for (index, _) in counted(block.offset).filter(|(_, (_, offset))| !offset.is_finite()) {
                fault.get_or_insert(Error::Offset { rows: 0, first: Row::Index(start + index) });
                bad_offsets += 1;
            }
        }
        Self { survey, fault, bad_offsets }
    }

    pub fn merge(&mut self, other: Self) {
        self.survey.merge(other.survey);
        self.bad_offsets += other.bad_offsets;
        if self.fault.is_none() {
            self.fault = other.fault;
        }
    }
}
