//! Some rows of the data, gathered so that each pass reads them in order.

use crate::data::Data;
use crate::simd::WIDEST;

/// Rows of positive weight. The vectors of numbers are padded with zeros to a whole register.
pub(super) struct Sample {
    /// Their indices in the data.
    pub rows: Vec<usize>,
    pub y: Vec<f64>,
    pub offset: Vec<f64>,
    /// The product of the weights, trials and frequencies, as a share of its `total`.
    pub weights: Vec<f64>,
    pub total: f64,
}

impl Sample {
    pub fn new(data: &Data, rows: impl Iterator<Item = usize>) -> Self {
        let vectors = [&data.weights, &data.trials, &data.frequencies];
        let weight =
            |row: usize| vectors.into_iter().flatten().map(|own| own.0[row]).product::<f64>();
        let rows: Vec<_> = rows.filter(|&row| weight(row) > 0.0).collect();
        let total: f64 = rows.iter().map(|&row| weight(row)).sum();
        let gather = |value: &dyn Fn(usize) -> f64| {
            let mut values = vec![0.0; rows.len().next_multiple_of(WIDEST)];
            values.iter_mut().zip(&rows).for_each(|(out, &row)| *out = value(row));
            values
        };
        let y = gather(&|row| data.y.0[row]);
        let offset = gather(&|row| data.offset.as_ref().map_or(0.0, |offset| offset.0[row]));
        Self { y, offset, weights: gather(&|row| weight(row) / total), total, rows }
    }
}
