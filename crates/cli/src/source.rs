//! Where the data are, and how to read them.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use glmfit::{ColumnType, CsvOptions, DecimalMark, Encoding, Table, TableError};
use same_file::Handle;

use crate::failure::{Failure, Outcome};

pub type Batches = Box<dyn Iterator<Item = glmfit::Result<Table>>>;

#[derive(clap::Args)]
pub struct Source {
    /// A CSV, TSV or Parquet file, or - for CSV on standard input
    pub data: PathBuf,

    /// A further word for a missing cell; may be repeated
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = "Reading")]
    missing: Vec<String>,

    /// The character between cells, or `tab` [default: worked out from the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "Reading")]
    delimiter: Option<u8>,

    /// The decimal mark [default: worked out from the file]
    #[arg(long, value_name = "MARK", help_heading = "Reading")]
    decimal: Option<Decimal>,

    /// Use the last row even if it is labelled `Total` and sums a column
    #[arg(long, help_heading = "Reading")]
    keep_total_row: bool,

    /// For output that must line up with the file.
    #[arg(skip)]
    pub keep_empty_rows: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, other than a quote or a line break"),
    }
}

impl Source {
    /// Another file, to be read in the same way.
    pub fn with_data(&self, data: PathBuf) -> Self {
        Self { data, missing: self.missing.clone(), ..*self }
    }

    /// Refuses a file to be written that is this one, by any name or as standard input.
    pub fn check_output(&self, output: &Option<PathBuf>) -> Outcome {
        // Opening a named pipe would wait for its other end.
        let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let Some(path) = output else { return Ok(()) };
        let data = match self.data.to_str() {
            Some("-") => Handle::stdin().ok(),
            _ => open(&self.data),
        };
        if data.is_some() && data == open(path) {
            let message = format!("writing {} would overwrite the data", path.display());
            return Err(Failure::usage(message));
        }
        Ok(())
    }

    pub fn is_parquet(&self) -> bool {
        let extension = self.data.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("parquet") || extension.eq_ignore_ascii_case("pq")
    }

    /// `options` with what the flags say about the text.
    pub fn csv_options(&self, options: CsvOptions) -> CsvOptions {
        let mut options = options.missing(&self.missing).keep_total_row(self.keep_total_row);
        if let Some(delimiter) = self.delimiter {
            options = options.delimiter(delimiter);
        }
        match self.decimal {
            Some(Decimal::Point) => options.decimal_mark(DecimalMark::Point),
            Some(Decimal::Comma) => options.decimal_mark(DecimalMark::Comma),
            None => options,
        }
    }

    /// Reads the named columns, or all, gives some of them a type, and keeps the spelling of `codes`.
    pub fn read(
        &self,
        columns: Option<&[String]>,
        types: &[(String, ColumnType)],
        codes: &[String],
    ) -> Outcome<Table> {
        if self.is_parquet() {
            return self.read_parquet(columns, types);
        }
        let options = CsvOptions::new().keep_empty_rows(self.keep_empty_rows).codes(codes);
        let mut options = self.csv_options(options);
        if let Some(columns) = columns {
            options = options.columns(columns);
        }
        for (name, kind) in types {
            options = options.column_type(name, *kind);
        }
        Ok(match self.data.to_str() {
            Some("-") => options.read(std::io::stdin().lock())?,
            _ => options.read_path(&self.data)?,
        })
    }

    /// Reads what `encoding` needs for a prediction, with its types, a batch of rows at a time.
    pub fn batches(&self, encoding: &Encoding) -> Outcome<Batches> {
        if self.is_parquet() {
            self.check_parquet()?;
            let names: Vec<_> = encoding.inputs().iter().map(|input| input.name().into()).collect();
            return Ok(Box::new(Table::parquet_batches(&self.data, &names)?));
        }
        let options = self.csv_options(encoding.csv_options());
        if self.data.to_str() == Some("-") {
            return Ok(Box::new(options.batches(std::io::stdin().lock())?));
        }
        let name = self.data.display().to_string();
        let unreadable = |cause| glmfit::Error::from(TableError::Io { name, cause });
        Ok(Box::new(options.batches(File::open(&self.data).map_err(unreadable)?)?))
    }

    fn check_parquet(&self) -> Outcome {
        if !self.missing.is_empty() || self.delimiter.is_some() || self.decimal.is_some() {
            return Err(Failure::usage("--missing, --delimiter and --decimal are not for Parquet"));
        }
        Ok(())
    }

    fn read_parquet(
        &self,
        columns: Option<&[String]>,
        types: &[(String, ColumnType)],
    ) -> Outcome<Table> {
        self.check_parquet()?;
        let mut table = match columns {
            Some(columns) => {
                let names: Vec<_> = columns.iter().chain(types.iter().map(|(n, _)| n)).collect();
                Table::read_parquet_columns(&self.data, &names)?
            }
            None => Table::read_parquet(&self.data)?,
        };
        types.iter().try_for_each(|(name, kind)| table.set_type(name, *kind))?;
        Ok(table)
    }
}
