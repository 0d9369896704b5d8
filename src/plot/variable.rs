//! A predictor as the data hold it, before any formula transforms it.

use crate::error::{Error, Result};
use crate::formula::{Frame, Input};
use crate::table::{Column, ColumnType, Value};
use crate::text::quoted;

/// One predictor in the rows of a fit.
pub(super) struct Variable {
    pub name: String,
    /// For a factor, indices into the levels.
    pub values: Vec<f64>,
    /// Those that occur, if it is a factor or a boolean.
    pub levels: Option<Vec<String>>,
}

impl Variable {
    pub fn of_input(input: &Input, frame: &Frame) -> Result<Self> {
        let (name, rows) = (input.name().to_owned(), frame.rows());
        let column = frame.table().column(&name)?;
        let is_number = input.column_type() == ColumnType::Numeric && input.levels().is_none();
        if is_number && let Ok(values) = column.to_values(false) {
            let values = rows.iter().map(|&row| values[row]).collect();
            return Ok(Self { name, values, levels: None });
        }
        let factor = column.to_factor();
        let mut occurring: Vec<u32> = rows.iter().map(|&row| factor.codes[row]).collect();
        occurring.sort_unstable();
        occurring.dedup();
        occurring.retain(|&code| (code as usize) < factor.levels.len());
        let index = |&row: &usize| occurring.binary_search(&factor.codes[row]);
        let values = rows.iter().map(index).map(|at| at.map_or(f64::NAN, |at| at as f64)).collect();
        let levels = occurring.iter().map(|&code| factor.levels[code as usize].clone()).collect();
        Ok(Self { name, values, levels: Some(levels) })
    }

    /// A factor's commonest level, or a number's lower median: always a value that occurs.
    pub fn typical(&self, counts: &[f64]) -> f64 {
        let rows = self.values.iter().zip(counts).filter(|(value, _)| !value.is_nan());
        if let Some(levels) = &self.levels {
            let mut totals = vec![0.0; levels.len()];
            rows.for_each(|(&level, count)| totals[level as usize] += count);
            let commonest =
                (0..levels.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
            return commonest.map_or(f64::NAN, |level| level as f64);
        }
        let mut rows: Vec<(f64, f64)> = rows.map(|(&value, &count)| (value, count)).collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = 0.5 * rows.iter().map(|row| row.1).sum::<f64>();
        let median = rows.iter().find(|(_, count)| {
            left -= count;
            left <= 0.0
        });
        median.map_or(f64::NAN, |row| row.0)
    }

    /// A value that the user gave, in the terms of `values`.
    pub fn read(&self, value: Value) -> Result<f64> {
        let text = value.to_string();
        let (found, expected) = match (&self.levels, value) {
            (Some(levels), _) => {
                let exact = levels.iter().position(|level| *level == text);
                let alike = || levels.iter().position(|level| level.eq_ignore_ascii_case(&text));
                let expected = format!("one of {}", crate::text::list(levels));
                (exact.or_else(alike).map(|level| level as f64), expected)
            }
            (None, Value::Number(number)) => (Some(number), "a finite number".into()),
            (None, _) => (text.parse().ok(), "a finite number".into()),
        };
        found.filter(|value| value.is_finite()).ok_or_else(|| Error::Plot {
            reason: format!("{} must be {expected}, not {}", quoted(&self.name), quoted(&text)),
        })
    }

    /// `count` evenly spaced values from the least to the greatest.
    pub fn grid(&self, count: usize) -> Result<Vec<f64>> {
        let (low, high) = extent(self.values.iter().copied());
        if self.levels.is_some() || low >= high {
            let reason = format!("{} must be a number that varies", quoted(&self.name));
            return Err(Error::Plot { reason });
        }
        let shares = (0..count).map(|index| index as f64 / (count - 1) as f64);
        Ok(shares.map(|share| (low * (1.0 - share) + high * share).clamp(low, high)).collect())
    }

    /// Keeps only what [`column`](Self::column) and [`describe`](Self::describe) need.
    pub fn without_values(self) -> Self {
        Self { values: Vec::new(), ..self }
    }

    /// A column of a table that holds these values of the variable.
    pub fn column(&self, values: impl Iterator<Item = f64>) -> Column {
        match &self.levels {
            Some(levels) => values.map(|at| levels.get(at as usize).map(String::as_str)).collect(),
            None => values.collect(),
        }
    }

    /// Such as `age = 31`.
    pub fn describe(&self, value: f64) -> String {
        let level = self.levels.as_ref().and_then(|levels| levels.get(value as usize));
        let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
        let value = level.cloned().unwrap_or_else(|| Value::from(rounded).to_string());
        format!("{} = {value}", self.name)
    }
}

/// The least and the greatest finite value; (∞, −∞) if there is none.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}
