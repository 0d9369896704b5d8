//! Tables from Arrow record batches and Parquet files.

use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, DataType};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::column::Cells;
use super::factor::Dictionary;
use super::{Column, DecimalMark, Factor, MISSING, Table, TableError};
use crate::error::Result;

/// A batch has this many rows, or fewer if it would have more cells than this.
const BATCH_ROWS: usize = 1 << 16;
const BATCH_CELLS: usize = 1 << 22;

impl Table {
    /// Joins record batches of one schema.
    ///
    /// Integers, floats and decimals are numeric. Strings, dates and times are categorical, as are
    /// dictionaries, whose levels are sorted like any others. Nulls are missing.
    pub fn from_arrow(batches: &[RecordBatch]) -> Result<Self> {
        let Some(first) = batches.first() else { return Ok(Self::new()) };
        join(first.schema_ref(), batches.iter().cloned().map(Ok), "Arrow")
    }

    /// Reads a Parquet file, with the types of [`from_arrow`](Self::from_arrow).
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
    pub fn parquet_batches(
        path: &Path,
        names: Option<&[String]>,
    ) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        let is_named = names.map(is_among);
        let (reader, unread) =
            open_parquet(path, |name| is_named.as_ref().is_none_or(|is| is(name)))?;
        let (schema, mut earlier) = (reader.schema(), 0);
        let mut reader = reader.peekable();
        let empty = reader.peek().is_none().then(|| Ok(RecordBatch::new_empty(schema.clone())));
        Ok(reader.chain(empty).map(move |batch| {
            let mut table = join(&schema, [batch].into_iter(), "Parquet")?.numbered_after(earlier);
            earlier += table.rows;
            table.unread = unread.clone();
            Ok(table)
        }))
    }
}

fn is_among(names: &[impl AsRef<str>]) -> impl Fn(&str) -> bool {
    let names: std::collections::HashSet<String> =
        names.iter().map(|name| name.as_ref().to_lowercase()).collect();
    move |name| names.contains(&name.to_lowercase())
}

fn read_parquet(path: &Path, wanted: impl Fn(&str) -> bool) -> Result<Table> {
    let (reader, unread) = open_parquet(path, wanted)?;
    let mut table = join(&reader.schema(), reader, "Parquet")?;
    table.unread = unread;
    Ok(table)
}

/// A reader of the wanted columns, and the names of the others.
fn open_parquet(
    path: &Path,
    wanted: impl Fn(&str) -> bool,
) -> Result<(ParquetRecordBatchReader, Vec<String>)> {
    let file = File::open(path).map_err(|cause| TableError::io(path, cause))?;
    let builder = ParquetRecordBatchReaderBuilder::try_new(file).map_err(refusal("Parquet"))?;
    let fields = builder.schema().fields().clone();
    let (read, unread): (Vec<_>, Vec<_>) =
        (0..fields.len()).partition(|&field| wanted(fields[field].name()));
    let batch_rows = (BATCH_CELLS / read.len().max(1)).clamp(1, BATCH_ROWS);
    let mask = ProjectionMask::roots(builder.parquet_schema(), read);
    let builder = builder.with_projection(mask).with_batch_size(batch_rows);
    let reader = builder.build().map_err(refusal("Parquet"))?;
    Ok((reader, unread.into_iter().map(|field| fields[field].name().clone()).collect()))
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
    Values { values: Vec<f64>, boolean: bool },
    Text { codes: Vec<u32>, dictionary: Dictionary, declared: bool },
}

impl Gathered {
    fn new(kind: &DataType) -> Self {
        if kind.is_numeric() || matches!(kind, DataType::Boolean | DataType::Null) {
            Self::Values { values: Vec::new(), boolean: *kind == DataType::Boolean }
        } else {
            let declared = matches!(kind, DataType::Dictionary(..));
            Self::Text { codes: Vec::new(), dictionary: Dictionary::default(), declared }
        }
    }

    fn append(&mut self, array: &ArrayRef) -> Result<(), ArrowError> {
        match self {
            Self::Values { values, .. } => {
                let array = arrow_cast::cast(array, &DataType::Float64)?;
                let cells = array.as_primitive::<Float64Type>().iter();
                values.extend(cells.map(|cell| cell.unwrap_or(f64::NAN)));
            }
            Self::Text { codes, dictionary, .. } => {
                let array = arrow_cast::cast(array, &DataType::Utf8View)?;
                let cells = array.as_string_view().iter();
                codes.extend(cells.map(|cell| cell.map_or(MISSING, |text| dictionary.code(text))));
            }
        }
        Ok(())
    }

    fn finish(self) -> Column {
        match self {
            Self::Values { values, boolean } => Column::from_values(values, boolean),
            Self::Text { codes, dictionary, declared } => {
                let factor = dictionary.into_factor(codes, DecimalMark::Point);
                Column(Cells::Text(Factor { declared, ..factor }))
            }
        }
    }
}
