//! One column of a table.

use std::borrow::Cow;

use super::factor::Factor;
use super::{Value, cell};
use crate::column_type::ColumnType;

/// The cells of one column.
///
/// Made with `From` or `collect` out of numbers, `bool`, `&str` or `String` values, or options
/// of them. `None` and NaN are missing.
///
/// ```
/// use glmfit::{Column, Value};
///
/// let visits = Column::from([Some(3), None]);
/// assert!(visits.iter().eq([Value::Number(3.0), Value::Missing]));
/// let ward: Column = ["B", "A", "B"].into_iter().collect();
/// assert_eq!(ward.levels().unwrap(), ["A", "B"]);
/// ```
#[derive(Clone, Debug)]
pub struct Column(pub(super) Cells);

#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// Booleans are 0 and 1, and NaN is missing. `typed` keeps a spelling that the values lose.
    Values {
        values: Vec<f64>,
        boolean: bool,
        typed: Option<Factor>,
    },
    Text(Factor),
}

impl Column {
    /// What the column holds.
    pub fn column_type(&self) -> ColumnType {
        match self.0 {
            Cells::Values { boolean: false, .. } => ColumnType::Numeric,
            Cells::Values { boolean: true, .. } => ColumnType::Boolean,
            Cells::Text(_) => ColumnType::Categorical,
        }
    }

    /// The number of cells, missing ones included.
    pub fn len(&self) -> usize {
        match &self.0 {
            Cells::Values { values, .. } => values.len(),
            Cells::Text(factor) => factor.codes.len(),
        }
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cell at an index from 0, which is missing past the end.
    pub fn get(&self, row: usize) -> Value<'_> {
        match &self.0 {
            _ if row >= self.len() => Value::Missing,
            Cells::Values { values, boolean: true, .. } if !values[row].is_nan() => {
                Value::Boolean(values[row] != 0.0)
            }
            Cells::Values { values, .. } => values[row].into(),
            Cells::Text(factor) => factor.label(row).into(),
        }
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The values of a numeric column, or 0 and 1 for a boolean one. NaN is missing.
    pub fn numbers(&self) -> Option<&[f64]> {
        match &self.0 {
            Cells::Values { values, .. } => Some(values),
            Cells::Text(_) => None,
        }
    }

    /// The levels of a categorical column, the reference first.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.0 {
            Cells::Values { .. } => None,
            Cells::Text(factor) => Some(&factor.levels),
        }
    }

    pub(crate) fn from_values(values: Vec<f64>, boolean: bool) -> Self {
        Self(Cells::Values { values, boolean, typed: None })
    }

    /// Identifiers of over 15 digits keep their spelling, as they do in a file.
    fn from_integers(cells: Vec<Option<i128>>) -> Self {
        let is_long = cells.iter().flatten().any(|cell| cell.abs() >= 10_i128.pow(15));
        let spelt = cells.iter().map(|cell| cell.map(|cell| cell.to_string()));
        let typed = is_long.then(|| Factor::from_labels(spelt));
        let values = cells.iter().map(|cell| or_nan(cell.map(|cell| cell as f64))).collect();
        Self(Cells::Values { values, boolean: false, typed })
    }

    pub(crate) fn declared(mut factor: Factor) -> Self {
        (factor.scheme.declared, factor.untyped) = (true, false);
        Self(Cells::Text(factor))
    }

    pub(super) fn has_stray_cell(&self) -> bool {
        matches!(&self.0, Cells::Text(factor) if factor.census(|row| row).stray_cell().is_some())
    }

    /// Whether these are numbers spelt as codes, such as `01`, or `1.10` beside `1.1`.
    pub(crate) fn has_codes(&self) -> bool {
        matches!(self.0, Cells::Values { boolean: false, typed: Some(_), .. })
    }

    /// The cells as numbers, or as 0 and 1 if `as_boolean`; else the first row that is not one.
    pub(crate) fn to_values(&self, as_boolean: bool) -> Result<Cow<'_, [f64]>, usize> {
        match &self.0 {
            Cells::Values { values, boolean: false, .. } if as_boolean => {
                let other = |value: &f64| !(value.is_nan() || *value == 0.0 || *value == 1.0);
                values.iter().position(other).map_or(Ok(values.into()), Err)
            }
            Cells::Values { values, .. } => Ok(values.into()),
            Cells::Text(factor) if as_boolean => factor.parse(cell::boolean_or_bit).map(Cow::Owned),
            Cells::Text(factor) => {
                factor.parse(|level| cell::number(level, factor.scheme.decimal)).map(Cow::Owned)
            }
        }
    }

    /// The cells as levels, spelt as they were typed.
    pub(crate) fn to_factor(&self) -> Cow<'_, Factor> {
        match &self.0 {
            Cells::Text(factor) | Cells::Values { typed: Some(factor), .. } => {
                Cow::Borrowed(factor)
            }
            Cells::Values { values, boolean: true, .. } => {
                Cow::Owned(Factor::from_numbers(values, |bit| Value::from(bit != 0.0).to_string()))
            }
            Cells::Values { values, .. } => {
                let mut factor = Factor::from_numbers(values, cell::label);
                factor.scheme.of_numbers = true;
                Cow::Owned(factor)
            }
        }
    }

    pub(crate) fn converted(&self, kind: ColumnType) -> Result<Self, usize> {
        if kind == ColumnType::Categorical {
            return Ok(Self::declared(self.to_factor().into_owned()));
        }
        let boolean = kind == ColumnType::Boolean;
        Ok(Self::from_values(self.to_values(boolean)?.into_owned(), boolean))
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        match &self.0 {
            Cells::Values { values, boolean, typed } => Self(Cells::Values {
                values: rows.iter().map(|&row| values[row]).collect(),
                boolean: *boolean,
                typed: typed.as_ref().map(|factor| factor.take(rows)),
            }),
            Cells::Text(factor) => Self(Cells::Text(factor.take(rows))),
        }
    }
}

/// Lets a column be collected from a type of cell, or from options of it.
macro_rules! collect_from {
    ($($cell:ty),+ => |$cells:ident| $column:expr) => {$(
        impl<'a> FromIterator<Option<$cell>> for Column {
            fn from_iter<I: IntoIterator<Item = Option<$cell>>>(cells: I) -> Self {
                let $cells = cells.into_iter();
                $column
            }
        }

        impl<'a> FromIterator<$cell> for Column {
            fn from_iter<I: IntoIterator<Item = $cell>>(cells: I) -> Self {
                cells.into_iter().map(Some).collect()
            }
        }
    )+};
}

fn or_nan(cell: Option<impl Into<f64>>) -> f64 {
    cell.map_or(f64::NAN, Into::into)
}

collect_from!(f64, f32, i32, u32 => |cells| Self::from_values(cells.map(or_nan).collect(), false));
collect_from!(i64, u64, usize => |cells| {
    Self::from_integers(cells.map(|cell| cell.map(|cell| cell as i128)).collect())
});
collect_from!(bool => |cells| Self::from_values(cells.map(or_nan).collect(), true));
collect_from!(&'a str, String => |cells| Self::declared(Factor::from_labels(cells)));

impl<T> From<Vec<T>> for Column
where
    Self: FromIterator<T>,
{
    fn from(cells: Vec<T>) -> Self {
        cells.into_iter().collect()
    }
}

impl<T, const N: usize> From<[T; N]> for Column
where
    Self: FromIterator<T>,
{
    fn from(cells: [T; N]) -> Self {
        cells.into_iter().collect()
    }
}

impl<T: Clone> From<&[T]> for Column
where
    Self: FromIterator<T>,
{
    fn from(cells: &[T]) -> Self {
        cells.iter().cloned().collect()
    }
}

impl From<ndarray::Array1<f64>> for Column {
    fn from(values: ndarray::Array1<f64>) -> Self {
        values.into_iter().collect()
    }
}
