//! Predictions for the rows of a table.

use ndarray::Array1;

use super::Model;
use crate::design::Design;
use crate::error::{Result, Row};
use crate::formula::Encoded;
use crate::table::Table;

impl Model {
    /// The mean for each row of a table, with the formula's offset.
    ///
    /// A row that misses a predictor gets NaN. A level that the model has not seen is an error that
    /// names it and its row.
    pub fn predict(&self, table: &Table) -> Result<Array1<f64>> {
        for_each_row(self.encoding.encode(table)?, table, |design, offset| match offset {
            Some(offset) => self.fit.predict_with_offset(design, offset),
            None => self.fit.predict(design),
        })
    }

    /// As [`predict`](Self::predict), on the scale of the link.
    pub fn predict_link(&self, table: &Table) -> Result<Array1<f64>> {
        for_each_row(self.encoding.encode(table)?, table, |design, offset| match offset {
            Some(offset) => self.fit.predict_link_with_offset(design, offset),
            None => self.fit.predict_link(design),
        })
    }

    /// As [`predict`](Self::predict) with an offset of zero: the rate for one unit of exposure.
    /// The table need not have the columns of the offset.
    pub fn predict_rate(&self, table: &Table) -> Result<Array1<f64>> {
        let encoded = self.encoding.encode_without_offset(table)?;
        for_each_row(encoded, table, |design, _| self.fit.predict_rate(design))
    }
}

/// Predicts the complete rows from their design and offset, and gives the others NaN.
fn for_each_row(
    mut encoded: Encoded<'_>,
    table: &Table,
    predict: impl FnOnce(Design<'_>, Option<Array1<f64>>) -> Result<Array1<f64>>,
) -> Result<Array1<f64>> {
    encoded.check(table)?;
    let design = std::mem::replace(&mut encoded.design, Design::with_shape(0, 0));
    let source_row = |index: usize| Row::Number(table.row_number(encoded.rows[index]));
    let means =
        predict(design, encoded.offset.take()).map_err(|error| error.map_row(source_row))?;
    Ok(encoded.scatter(means, f64::NAN).into())
}
