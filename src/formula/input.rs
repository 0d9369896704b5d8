//! The columns that a model reads, and their values in a table or a record.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FormulaError;
use super::levels::{Levels, bits};
use super::program::{Program, STACK_DEPTH, text_key};
use crate::error::Result;
use crate::table::{ColumnType, DecimalMark, Factor, Table, Value, cell};

/// Work on fewer rows than this stays on one thread.
pub(super) const ROWS_A_TASK: usize = 1 << 14;

/// A column that a model reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) kind: ColumnType,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) levels: Vec<String>,
    /// Its levels were made from numbers, so `9.0` is the level `9`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) by_value: bool,
}

impl Input {
    pub(super) fn new(name: &str, kind: ColumnType) -> Self {
        Self { name: name.into(), kind, levels: Vec::new(), by_value: false }
    }

    /// The column's name in the training table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type as which it is read.
    pub fn column_type(&self) -> ColumnType {
        self.kind
    }

    /// The values that the model knows, if the column is a factor or is put in `factor()`.
    pub fn levels(&self) -> Option<&[String]> {
        (!self.levels.is_empty()).then_some(&self.levels)
    }

    pub(super) fn bind<'t>(&self, table: &'t Table) -> Result<Bound<'t>> {
        let position = table.position(&self.name)?;
        let column = table.column_at(position);
        if self.kind == ColumnType::Categorical {
            let factor = column.to_factor();
            let keys =
                factor.levels.iter().map(|level| self.key(level, factor.scheme.decimal)).collect();
            return Ok(Bound::Text { factor, keys });
        }
        let values = column.to_values(self.kind == ColumnType::Boolean);
        Ok(Bound::Values(values.map_err(|row| table.wrong_type(position, row, self.kind))?))
    }

    fn key(&self, text: &str, mark: DecimalMark) -> f64 {
        match self.by_value.then(|| cell::number(text, mark)).flatten() {
            Some(value) if value.is_nan() => value,
            Some(value) => text_key(&cell::label(value)),
            None => text_key(text),
        }
    }

    /// One field of a record, converted as a cell of a table would be.
    #[inline]
    pub(super) fn read(&self, value: Value<'_>) -> Result<f64, FormulaError> {
        use ColumnType::{Boolean, Categorical, Numeric};
        let read = match (self.kind, value) {
            (_, Value::Missing) => Some(f64::NAN),
            (_, Value::Number(number)) if number.is_nan() => Some(number),
            (Categorical, Value::Text(text)) => Some(self.key(text, DecimalMark::Point)),
            (Categorical, other) => Some(text_key(&other.to_string())),
            (Numeric, Value::Number(number)) => Some(number),
            (Numeric, Value::Text(text)) => cell::number(text, DecimalMark::Point),
            (Boolean, Value::Number(bit)) => (bit == 0.0 || bit == 1.0).then_some(bit),
            (Boolean, Value::Text(text)) => cell::boolean_or_bit(text),
            (_, Value::Boolean(truth)) => Some(truth.into()),
        };
        read.ok_or_else(|| FormulaError::WrongType {
            input: self.name.clone(),
            value: value.to_string(),
            expected: self.kind,
        })
    }
}

/// An input's column of one table.
pub(super) enum Bound<'t> {
    Values(Cow<'t, [f64]>),
    Text { factor: Cow<'t, Factor>, keys: Vec<f64> },
}

impl Bound<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Values(values) => values[row],
            Self::Text { factor, keys } => {
                keys.get(factor.codes[row] as usize).copied().unwrap_or(f64::NAN)
            }
        }
    }
}

/// A table seen through a list of inputs.
pub(super) struct Columns<'t> {
    pub table: &'t Table,
    pub bound: Vec<Bound<'t>>,
}

impl<'t> Columns<'t> {
    pub fn bind(inputs: &[Input], table: &'t Table) -> Result<Self> {
        let bound = inputs.iter().map(|input| input.bind(table)).collect::<Result<_>>()?;
        Ok(Self { table, bound })
    }

    /// One cell of an input, for a message.
    pub fn cell(&self, input: usize, row: usize) -> String {
        match &self.bound[input] {
            Bound::Values(values) => Value::from(values[row]).to_string(),
            Bound::Text { factor, .. } => Value::from(factor.label(row)).to_string(),
        }
    }

    /// The program's value in each row. A bare numeric column is not copied.
    pub fn values(&self, program: &Program) -> Cow<'t, [f64]> {
        match program.bare_input().map(|input| &self.bound[input]) {
            Some(Bound::Values(values)) => values.clone(),
            _ => self.map(program, |value| value).into(),
        }
    }

    /// The level of the program's value in each row. A column with just these levels is not copied.
    pub fn codes(&self, program: &Program, levels: &Levels) -> Cow<'t, [u32]> {
        match program.bare_input().map(|input| &self.bound[input]) {
            Some(Bound::Text { factor: Cow::Borrowed(factor), keys })
                if keys.iter().zip(0..).all(|(&key, code)| levels.code(key) == code) =>
            {
                Cow::Borrowed(&factor.codes)
            }
            _ => self.map(program, |key| levels.code(key)).into(),
        }
    }

    /// The program's different values, as their [`bits`]. For a bare column of text these
    /// are all its levels.
    pub fn distinct(&self, program: &Program) -> BTreeSet<u64> {
        if let Some(Bound::Text { keys, .. }) = program.bare_input().map(|at| &self.bound[at]) {
            return keys.iter().map(|&key| bits(key)).collect();
        }
        let mut seen = HashSet::default();
        let values = self.values(program);
        let present = values.iter().filter(|value| !value.is_nan());
        present.map(|&value| bits(value)).filter(|&key| seen.insert(key)).collect()
    }

    /// `then` of the program's value in each row.
    pub fn map<T: Copy + Send>(&self, program: &Program, then: impl Fn(f64) -> T + Sync) -> Vec<T> {
        if let Some(Bound::Text { factor, keys }) = program.bare_input().map(|at| &self.bound[at]) {
            let by_level: Vec<T> = keys.iter().map(|&key| then(key)).collect();
            let missing = then(f64::NAN);
            let of_code = |&code: &u32| by_level.get(code as usize).copied().unwrap_or(missing);
            return factor.codes.iter().map(of_code).collect();
        }
        let rows = (0..self.table.nrows()).into_par_iter().with_min_len(ROWS_A_TASK);
        rows.map_with([0.0; STACK_DEPTH], |stack, row| {
            then(program.run(|input| self.bound[input].get(row), stack))
        })
        .collect()
    }
}
