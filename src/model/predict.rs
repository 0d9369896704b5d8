//! Predictions for the rows of a table, and for single records.

use ndarray::Array1;

use super::Model;
use crate::data::Values;
use crate::design::Design;
use crate::error::{Error, Result, Row};
use crate::formula::{Encoded, Encoding, Gap};
use crate::inference::prediction::{
    PredictOptions, Prediction, Predictions, Score, Scorer, Status, predict_rows,
};
use crate::table::{Table, Value};

/// A record with up to this many entries in its row is scored without allocating.
const ON_STACK: usize = 64;

impl Model {
    /// The mean for each row of a table, with the formula's offset.
    ///
    /// A row that misses a predictor gets NaN.
    ///
    /// # Errors
    ///
    /// [`Error::Table`] for an absent column or one of the wrong type. An unseen level, a value
    /// that is not finite or a row that cannot be estimated is an error that names the row;
    /// [`predictions`](Self::predictions) can pass over those.
    pub fn predict(&self, table: &Table) -> Result<Array1<f64>> {
        self.for_each_row(self.encoding.encode(table)?, table, |design, offset| match offset {
            Some(offset) => self.fit.predict_with_offset(design, offset),
            None => self.fit.predict(design),
        })
    }

    /// As [`predict`](Self::predict), on the scale of the link.
    pub fn predict_link(&self, table: &Table) -> Result<Array1<f64>> {
        self.for_each_row(self.encoding.encode(table)?, table, |design, offset| match offset {
            Some(offset) => self.fit.predict_link_with_offset(design, offset),
            None => self.fit.predict_link(design),
        })
    }

    /// As [`predict`](Self::predict) with an offset of zero: the rate for one unit of exposure.
    /// The table need not have the columns of the offset.
    pub fn predict_rate(&self, table: &Table) -> Result<Array1<f64>> {
        let encoded = self.encoding.encode_without_offset(table)?;
        self.for_each_row(encoded, table, |design, _| self.fit.predict_rate(design))
    }

    /// Each row's mean with its standard error, interval and [`Status`], in the table's order.
    ///
    /// ```
    /// use glmfit::{Family, Glm, PredictOptions, Status, Table};
    ///
    /// let table = Table::new().with("y", [7, 9, 3])?.with("g", ["a", "a", "b"])?;
    /// let model = Glm::builder(Family::Poisson).fit_formula("y ~ g", &table)?;
    ///
    /// let new = Table::new().with("g", [Some("a"), None, Some("z")])?;
    /// assert!(model.predictions(&new, PredictOptions::new()).is_err());
    /// let rows = model.predictions(&new, PredictOptions::new().empty_on_error())?;
    /// assert!((rows[0].mean - 8.0).abs() < 1e-8);
    /// assert_eq!([rows[1].status, rows[2].status], [Status::MissingInput, Status::UnseenLevel]);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn predictions(&self, table: &Table, options: PredictOptions) -> Result<Vec<Prediction>> {
        predict_table(&self.fit, &self.encoding, table, options).map(Predictions::into_means)
    }

    /// Scores one record, whose fields are in the order of the encoding's
    /// [inputs](Encoding::inputs). It follows the rules of [`predict`](Self::predict), but needs no
    /// table and no threads.
    pub fn predict_one(&self, record: &[Value<'_>]) -> Result<Score> {
        predict_record(&self.fit, &self.encoding, record)
    }

    /// Predicts the complete rows from their design and offset, and gives the others NaN.
    fn for_each_row(
        &self,
        mut encoded: Encoded<'_>,
        table: &Table,
        predict: impl FnOnce(Design<'_>, Option<Array1<f64>>) -> Result<Array1<f64>>,
    ) -> Result<Array1<f64>> {
        self.encoding.check_gaps(&encoded, table)?;
        let design = std::mem::replace(&mut encoded.design, Design::with_shape(0, 0));
        let means = predict(design, encoded.offset.take())
            .map_err(|error| in_table(error, &self.encoding, table, &encoded.rows))?;
        Ok(encoded.scatter(means, f64::NAN).into())
    }
}

/// One prediction for each row of a table, from any kind of model.
pub(crate) fn predict_table(
    scorer: &(impl Scorer + ?Sized),
    encoding: &Encoding,
    table: &Table,
    options: PredictOptions,
) -> Result<Predictions> {
    let encode = if options.rate { Encoding::encode_without_offset } else { Encoding::encode };
    let encoded = encode(encoding, table)?;
    if !options.empty_on_error {
        encoding.check_gaps(&encoded, table)?;
    }
    let offset = encoded.offset.as_ref().map(Values::from);
    let mut predictions = predict_rows(scorer, &encoded.design, offset.as_ref(), options)
        .map_err(|error| in_table(error, encoding, table, &encoded.rows))?
        .spread(&encoded.rows, table.nrows());
    for (row, gap) in &encoded.gaps {
        let status = match gap {
            Gap::Missing { .. } => Status::MissingInput,
            Gap::NotFinite { .. } => Status::NotFinite,
            Gap::UnseenLevel { .. } => Status::UnseenLevel,
        };
        predictions.empty_row(*row, status);
    }
    Ok(predictions)
}

/// The score of one record, from any kind of model.
pub(crate) fn predict_record(
    scorer: &(impl Scorer + ?Sized),
    encoding: &Encoding,
    record: &[Value<'_>],
) -> Result<Score> {
    Error::check_length("the record", record.len(), encoding.inputs().len(), "input")?;
    predict_fields(scorer, encoding, |input| record[input])
}

/// As [`predict_record`], with `field` giving the input at each position. An error calls it row 1.
pub(crate) fn predict_fields<'v>(
    scorer: &(impl Scorer + ?Sized),
    encoding: &Encoding,
    field: impl Fn(usize) -> Value<'v>,
) -> Result<Score> {
    let (mut short, mut long, mut len) = ([(0, 0.0); ON_STACK], Vec::new(), 0);
    let encoded = encoding.encode_fields(&field, |column, value| {
        match short.get_mut(len) {
            Some(entry) => *entry = (column, value),
            None => long.push((column, value)),
        }
        len += 1;
    })?;
    let offset = match encoded {
        Ok(offset) => offset,
        Err(gap) => {
            let probabilities = vec![f64::NAN; scorer.classes().map_or(0, <[_]>::len)];
            let empty = Score { mean: f64::NAN, probabilities, status: Status::MissingInput };
            return encoding.refusal(&gap, 1, 1).map_or(Ok(empty), Err);
        }
    };
    if len > ON_STACK {
        long.splice(..0, short);
    }
    let row = short.get(..len).unwrap_or(&long);
    let name = |column: usize| encoding.column_names()[column].clone();
    // Finite variables can still overflow in a product or a power.
    if let Some(&(column, value)) = row.iter().find(|(_, value)| !value.is_finite()) {
        return Err(Error::Predictor { row: Row::Number(1), column: name(column), value });
    }
    if let Some(raw) = scorer.aliases().broken_by(row) {
        let column = raw.checked_sub(1).map_or("(Intercept)".into(), name);
        let inputs = values_behind(encoding, &column, field);
        return Err(Error::NotEstimable { row: Row::Number(1), column, inputs });
    }
    Ok(scorer.score_row(row, offset))
}

/// Restates an error about a design in terms of the table whose `rows` it was made from.
pub(crate) fn in_table(
    mut error: Error,
    encoding: &Encoding,
    table: &Table,
    rows: &[usize],
) -> Error {
    if let Error::NotEstimable { row: Row::Index(index), column, inputs } = &mut error {
        *inputs = values_behind(encoding, column, |input| {
            let cells = table.column(encoding.inputs()[input].name());
            cells.map_or(Value::Missing, |cells| cells.get(rows[*index]))
        });
    }
    error.map_row(|index| Row::Number(table.row_number(rows[index])))
}

/// The name and value of each input from which a column is made.
fn values_behind<'v>(
    encoding: &Encoding,
    column: &str,
    field: impl Fn(usize) -> Value<'v>,
) -> Vec<(String, String)> {
    let named = |input: usize| (encoding.inputs()[input].name().into(), field(input).to_string());
    encoding.inputs_behind(column).into_iter().map(named).collect()
}
