//! Tables from Arrow record batches and Parquet files.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader};
use arrow_cast::{CastOptions, cast, cast_with_options};
use arrow_schema::{ArrowError, DataType};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::column::Cells;
use super::factor::Dictionary;
use super::names::is_among;
use super::{Column, DecimalMark, Factor, MISSING, Table, TableError, cell};
use crate::error::Result;

/// A batch has this many rows, or fewer if it would have more cells than this.
const BATCH_ROWS: usize = 1 << 16;
const BATCH_CELLS: usize = 1 << 22;

impl Table {
    /// Joins record batches of one schema.
    ///
    /// Integers, floats and decimals are numeric. Strings, dates and times are categorical, as are
    /// dictionaries, whose levels are sorted like any others. Nulls are missing. A time with a
    /// zone is given in UTC, and bytes that are not UTF-8 are an error.
    pub fn from_arrow(batches: &[RecordBatch]) -> Result<Self> {
        let Some(first) = batches.first() else { return Ok(Self::new()) };
        join(first.schema_ref(), batches.iter().cloned().map(Ok), "Arrow")
    }

    /// Reads a Parquet file, with the types of [`from_arrow`](Self::from_arrow).
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is damaged, or a column cannot be made numbers or text.
    pub fn read_parquet(path: impl AsRef<Path>) -> Result<Self> {
        read_parquet(path.as_ref(), |_| true)
    }

    /// Reads some columns of a Parquet file. A name that the file lacks is reported when the table
    /// is asked for it.
    pub fn read_parquet_columns(path: impl AsRef<Path>, names: &[impl AsRef<str>]) -> Result<Self> {
        read_parquet(path.as_ref(), is_among(names))
    }

    /// The named columns of a Parquet file, or all, a batch of rows at a time. Each batch numbers
    /// its rows from the top of the file, and a file with no rows gives one empty batch.
    #[cfg(feature = "csv")]
    pub(crate) fn parquet_batches(
        path: &Path,
        names: Option<&[String]>,
    ) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        let is_named = names.map(is_among);
        let (reader, unread) =
            open_parquet(path, |name| is_named.as_ref().is_none_or(|is| is(name)))?;
        let (schema, mut earlier) = (reader.schema(), 0);
        let mut reader = guarded_batches(reader).peekable();
        let empty = reader.peek().is_none().then(|| Ok(RecordBatch::new_empty(schema.clone())));
        Ok(reader.chain(empty).map(move |batch| {
            let mut table = join(&schema, [batch].into_iter(), "Parquet")?.numbered_after(earlier);
            earlier += table.rows;
            table.unread = unread.clone();
            Ok(table)
        }))
    }
}

fn read_parquet(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<Table> {
    let (reader, unread) = open_parquet(path, wanted)?;
    let mut table = join(&reader.schema(), guarded_batches(reader), "Parquet")?;
    table.unread = unread;
    Ok(table)
}

/// A reader of the wanted columns, and the names of the others.
fn open_parquet(
    path: &Path,
    wanted: impl Fn(&str) -> bool,
) -> Result<(ParquetRecordBatchReader, Vec<String>)> {
    let file = File::open(path).map_err(|cause| TableError::io(path, cause))?;
    let builder = guarded(|| Ok(ParquetRecordBatchReaderBuilder::try_new(file)?))
        .map_err(refusal("Parquet"))?;
    let fields = builder.schema().fields().clone();
    let (read, unread): (Vec<_>, Vec<_>) =
        (0..fields.len()).partition(|&field| wanted(fields[field].name()));
    let batch_rows = (BATCH_CELLS / read.len().max(1)).clamp(1, BATCH_ROWS);
    let mask = ProjectionMask::roots(builder.parquet_schema(), read);
    let builder = builder.with_projection(mask).with_batch_size(batch_rows);
    let reader = guarded(|| Ok(builder.build()?)).map_err(refusal("Parquet"))?;
    Ok((reader, unread.into_iter().map(|field| fields[field].name().clone()).collect()))
}

/// The decoders panic on some damaged files, where they might have returned an error. The program's
/// panic hook still runs, since a library should not replace it.
fn guarded<T>(decode: impl FnOnce() -> Result<T, ArrowError>) -> Result<T, ArrowError> {
    let damaged = |_| Err(ArrowError::ParquetError("the file is damaged".into()));
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(damaged)
}

/// The batches, up to the first that fails.
fn guarded_batches(
    reader: ParquetRecordBatchReader,
) -> impl Iterator<Item = Result<RecordBatch, ArrowError>> {
    let mut reader = Some(reader);
    std::iter::from_fn(move || {
        let batch = guarded(|| reader.as_mut().and_then(Iterator::next).transpose());
        reader.take_if(|_| batch.is_err());
        batch.transpose()
    })
}

fn refusal<E: ToString>(format: &'static str) -> impl Fn(E) -> TableError {
    move |error| TableError::Format { format, reason: error.to_string() }
}

fn join(
    schema: &arrow_schema::Schema,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
    format: &'static str,
) -> Result<Table> {
    let fields = schema.fields();
    let mut columns: Vec<_> = fields.iter().map(|field| Gathered::new(field.data_type())).collect();
    let mut table = Table::new();
    for batch in batches {
        let batch = batch.map_err(refusal(format))?;
        if batch.schema_ref().fields() != fields {
            return Err(refusal(format)("the batches have different columns").into());
        }
        table.rows += batch.num_rows();
        columns.par_iter_mut().enumerate().try_for_each(|(at, column)| {
            let fault = |error| refusal(format)(format!("column {:?}: {error}", fields[at].name()));
            column.append(batch.column(at)).map_err(fault)
        })?;
    }
    for (field, column) in fields.iter().zip(columns) {
        table.add_column(field.name(), column.finish())?;
    }
    Ok(table)
}

enum Gathered {
    /// Whole numbers are also `spelt`, once one has too many digits for an `f64`.
    Values {
        values: Vec<f64>,
        boolean: bool,
        spelt: Option<Labels>,
    },
    Text {
        labels: Labels,
        declared: bool,
    },
}

impl Gathered {
    fn new(kind: &DataType) -> Self {
        if kind.is_numeric() || matches!(kind, DataType::Boolean | DataType::Null) {
            Self::Values { values: Vec::new(), boolean: *kind == DataType::Boolean, spelt: None }
        } else {
            let declared = matches!(kind, DataType::Dictionary(..));
            Self::Text { labels: Labels::default(), declared }
        }
    }

    fn append(&mut self, array: &ArrayRef) -> Result<(), ArrowError> {
        match self {
            Self::Values { values, spelt, .. } => {
                let (numbers, earlier) = (cast(array, &DataType::Float64)?, values.len());
                let cells = numbers.as_primitive::<Float64Type>().iter();
                values.extend(cells.map(|cell| cell.unwrap_or(f64::NAN)));
                let is_wide = matches!(
                    array.data_type(),
                    DataType::Int64 | DataType::UInt64 | DataType::Decimal128(_, 0)
                );
                if is_wide && values[earlier..].iter().any(|value| value.abs() >= 1e15) {
                    spelt.get_or_insert_with(|| Labels::of_numbers(&values[..earlier]));
                }
                spelt.iter_mut().try_for_each(|labels| labels.append(array))
            }
            Self::Text { labels, .. } => labels.append(array),
        }
    }

    fn finish(self) -> Column {
        match self {
            Self::Values { values, boolean, spelt } => {
                Column(Cells::Values { values, boolean, typed: spelt.map(Labels::finish) })
            }
            Self::Text { labels, declared: true } => Column::declared(labels.finish()),
            Self::Text { labels, .. } => Column(Cells::Text(labels.finish())),
        }
    }
}

#[derive(Default)]
struct Labels {
    codes: Vec<u32>,
    dictionary: Dictionary,
}

impl Labels {
    fn of_numbers(values: &[f64]) -> Self {
        let mut dictionary = Dictionary::default();
        let code = |&value: &f64| match value.is_nan() {
            true => MISSING,
            false => dictionary.code(&cell::label(value)),
        };
        Self { codes: values.iter().map(code).collect(), dictionary }
    }

    fn append(&mut self, array: &ArrayRef) -> Result<(), ArrowError> {
        let array = match *array.data_type() {
            // Arrow can show a named zone, even `UTC`, only with a database of them.
            DataType::Timestamp(unit, Some(_)) => {
                &cast(array, &DataType::Timestamp(unit, Some("+00:00".into())))?
            }
            _ => array,
        };
        // A safe cast would make a missing cell of any that is not text.
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let text = cast_with_options(array, &DataType::Utf8View, &strict)?;
        let code = |cell: Option<&str>| cell.map_or(MISSING, |text| self.dictionary.code(text));
        self.codes.extend(text.as_string_view().iter().map(code));
        Ok(())
    }

    fn finish(self) -> Factor {
        self.dictionary.into_factor(self.codes, DecimalMark::Point)
    }
}
