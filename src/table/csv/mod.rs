//! Delimited text: CSV, TSV and their kin.

mod chunk;
mod decimal;
mod grid;
mod layout;
mod missing;
mod plan;
mod records;
mod scanner;
mod styles;
mod totals;
mod word;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{ColumnType, DecimalMark, Table, TableError};
use crate::error::Result;
use missing::Missing;
use scanner::Scanner;
use totals::Totals;

impl Table {
    /// Reads a CSV or TSV file, working out its dialect and its columns' types.
    /// [`CsvOptions`] gives more control, and reads from any reader.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has a repeated name, a row of the wrong length, an unclosed
    /// quote or a last row of totals or means.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        CsvOptions::new().read_path(path)
    }
}

/// How to read delimited text.
///
/// ```
/// use glmfit::{ColumnType, CsvOptions};
///
/// let text = "area;premium\n01;120,5\n2A;-999\n75;98,25\n";
/// let table = CsvOptions::new()
///     .column_type("area", ColumnType::Categorical)
///     .missing(["-999"])
///     .read(text.as_bytes())?;
/// assert_eq!(table.column("area")?.levels().unwrap(), ["01", "2A", "75"]);
/// assert_eq!(table.column("premium")?.numbers().unwrap()[0], 120.5);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CsvOptions {
    delimiter: Option<u8>,
    decimal: Option<DecimalMark>,
    missing: Missing,
    codes: Option<Vec<String>>,
    types: Vec<(String, ColumnType)>,
    columns: Option<Vec<String>>,
    keep_empty_rows: bool,
    keep_total_row: bool,
    /// Batches leave the types of their text to whoever sees them all.
    pub(crate) untyped: bool,
    expected: Vec<String>,
}

impl CsvOptions {
    /// Reads every column, and works out the dialect and the types.
    pub fn new() -> Self {
        Self::default()
    }

    /// The byte between cells.
    #[must_use]
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// The decimal mark. By default it is the one that more of the first rows' numbers show.
    #[must_use]
    pub fn decimal_mark(mut self, mark: DecimalMark) -> Self {
        self.decimal = Some(mark);
        self
    }

    /// Further cells that are missing, in any column. A number such as `-999` also matches
    /// `-999.0`, unless the column is given the categorical type.
    #[must_use]
    pub fn missing(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        words.into_iter().for_each(|word| self.missing.add(word.into()));
        self
    }

    /// Says which columns' numbers may be codes, such as [`Formula::codes`](crate::Formula::codes),
    /// in which `1.1` and `1.10` are different levels or clusters. By default any column's may be,
    /// which costs a second reading if its numbers are written in mixed styles.
    #[must_use]
    pub fn codes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.codes.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Fixes a column's type. The column must exist, and each cell must be of the type or missing.
    #[must_use]
    pub fn column_type(mut self, name: impl Into<String>, kind: ColumnType) -> Self {
        self.types.push((name.into(), kind));
        self
    }

    /// Reads only these columns and those given a type, which saves time and memory. Further calls
    /// add to the list. A name that the file lacks is reported when the table is asked for it.
    #[must_use]
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Names that tell the header from a title above it, as those of [`columns`](Self::columns) do,
    /// without limiting what is read.
    #[must_use]
    pub fn expecting(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.expected.extend(names.into_iter().map(Into::into));
        self
    }

    /// Keeps rows of bare delimiters as rows of missing cells, so that results line up with the
    /// file. By default they are skipped. A line with nothing on it is such a row only in a file
    /// of one column.
    #[must_use]
    pub fn keep_empty_rows(mut self, keep: bool) -> Self {
        self.keep_empty_rows = keep;
        self
    }

    /// Takes the last rows as observations even if one looks like a total or a mean of those above.
    #[must_use]
    pub fn keep_total_row(mut self, keep: bool) -> Self {
        self.keep_total_row = keep;
        self
    }

    /// Reads a file. Only a few megabytes of its text are in memory at a time.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let open = || File::open(path).map_err(|cause| TableError::io(path, cause));
        // A pipe cannot be read twice.
        let table = if path.is_file() { self.read_twice(open) } else { self.read_once(open()?) };
        Ok(table.map_err(|error| match error {
            TableError::Io { cause, .. } => TableError::io(path, cause),
            other => other,
        })?)
    }

    /// Reads from anything, such as standard input. All its text is held until the table is built.
    pub fn read(&self, reader: impl Read) -> Result<Table> {
        Ok(self.read_once(reader)?)
    }

    /// Reads a few megabytes at a time, in constant memory.
    ///
    /// A column with a [type](Self::column_type) has it in every batch; any other is typed batch by
    /// batch. Each batch has the levels that occur in it, and numbers its rows from the top of the
    /// file. An [`Encoding`](crate::formula::Encoding) matches levels by name, so it codes all batches alike.
    /// Text with no rows gives one empty batch.
    pub fn batches<R: Read>(&self, reader: R) -> Result<CsvBatches<R>> {
        let totals = (self.untyped && !self.keep_total_row).then(Totals::default);
        let scanner = Some(Scanner::new(reader, self)?);
        Ok(CsvBatches { scanner, untyped: self.untyped, totals, is_first: true })
    }

    fn read_once(&self, mut reader: impl Read) -> Result<Table, TableError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(records::unreadable)?;
        self.read_twice(|| Ok(bytes.as_slice()))
    }

    /// Numbers are parsed as they come. Should a column turn out to be text further down, the
    /// spelling of its earlier cells is gone, and a second reading fetches it.
    fn read_twice<R: Read>(
        &self,
        open: impl Fn() -> Result<R, TableError>,
    ) -> Result<Table, TableError> {
        let mut scanner = Scanner::new(open()?, self)?;
        while scanner.advance()? {}
        if scanner.lost_spellings() {
            scanner = Scanner::new(open()?, self)?.with_plan_of(scanner);
            while scanner.advance()? {}
        }
        let table = scanner.take_table(false)?;
        if !self.keep_total_row {
            let mut totals = Totals::default();
            totals.add(&table);
            totals.check(scanner.footer())?;
        }
        Ok(table)
    }
}

/// The rows of delimited text as a series of tables; see [`CsvOptions::batches`].
pub struct CsvBatches<R> {
    scanner: Option<Scanner<R>>,
    untyped: bool,
    totals: Option<Totals>,
    is_first: bool,
}

impl<R: Read> CsvBatches<R> {
    fn read(&mut self) -> Result<Option<Table>, TableError> {
        let Some(mut scanner) = self.scanner.take() else { return Ok(None) };
        if !(scanner.advance()? | std::mem::take(&mut self.is_first)) {
            self.totals.iter().try_for_each(|totals| totals.check(scanner.footer()))?;
            return Ok(None);
        }
        let table = scanner.take_table(self.untyped)?;
        self.totals.iter_mut().for_each(|totals| totals.add(&table));
        self.scanner = Some(scanner);
        Ok(Some(table))
    }
}

impl<R: Read> Iterator for CsvBatches<R> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(Into::into).transpose()
    }
}

impl<R> fmt::Debug for CsvBatches<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CsvBatches").finish_non_exhaustive()
    }
}
