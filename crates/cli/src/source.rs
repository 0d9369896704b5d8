//! Where the data are, and how to read them.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use glmfit::formula::Encoding;
use glmfit::stream::{BatchSource, Files, Wanted};
use glmfit::{ColumnType, CsvOptions, DecimalMark, Table};
use same_file::Handle;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Source {
    /// A CSV, TSV or Parquet file, or - for CSV on standard input. `predict` and `fit --stream` also
    /// take a folder of files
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

    /// Use the last rows even if one looks like a total or a mean of those above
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

    /// `options` with what the flags say about the text.
    fn csv_options(&self, options: CsvOptions) -> CsvOptions {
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

    /// Reads the wanted columns into memory, and gives some of them a type.
    pub fn read(&self, wanted: &Wanted, types: &[(String, ColumnType)]) -> Outcome<Table> {
        if self.data.is_dir() {
            let message = "is a folder, which only `fit --stream` and `predict` can read";
            return Err(Failure::usage(format!("{} {message}", self.data.display())));
        }
        if Files::is_parquet(&self.data) {
            return self.read_parquet(wanted.columns(), types);
        }
        let options = self.csv_options(CsvOptions::new().keep_empty_rows(self.keep_empty_rows));
        let typed =
            |options: CsvOptions, (name, kind): &(String, _)| options.column_type(name, *kind);
        let options = types.iter().fold(wanted.csv_options(options), typed);
        Ok(match is_standard_input(&self.data) {
            true => options.read(std::io::stdin().lock())?,
            false => options.read_path(&self.data)?,
        })
    }

    /// Reads every column that a model was fitted to, with the type that it had then.
    pub fn read_for(&self, encoding: &Encoding) -> Outcome<Table> {
        let inputs = encoding.training_inputs().iter();
        let types: Vec<_> =
            inputs.map(|input| (input.name().into(), input.column_type())).collect();
        self.read(&Wanted::only([""; 0]), &types)
    }

    /// The data as a source of batches, with a type for some columns.
    pub fn files(&self, types: &[(String, ColumnType)]) -> Outcome<Files> {
        let files = self.open()?.csv_options(self.csv_options(CsvOptions::new()));
        Ok(types.iter().fold(files, |files, (name, kind)| files.column_type(name, *kind)))
    }

    /// Reads what `encoding` needs for a prediction, with its types, and `further` columns as
    /// text. There is at least one batch.
    pub fn for_each_batch(
        &self,
        encoding: &Encoding,
        further: &[String],
        mut take: impl FnMut(Table) -> Outcome,
    ) -> Outcome {
        let wanted = Wanted::only(encoding.inputs().iter().map(|input| input.name()));
        let options = self.csv_options(encoding.csv_options()).keep_total_row(true);
        let as_text = |files: Files, name| files.column_type(name, ColumnType::Categorical);
        let files = further.iter().fold(self.open()?.csv_options(options), as_text);
        files.batches(&wanted)?.try_for_each(|batch| take(batch?))
    }

    fn open(&self) -> Outcome<Files> {
        if is_standard_input(&self.data) {
            return Ok(Files::standard_input());
        }
        let files = Files::open(&self.data)?;
        if files.paths().any(Files::is_parquet) {
            self.check_parquet()?;
        }
        Ok(files)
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

/// Refuses a file to be written that is `data` or in it, by any name or as standard input.
pub fn check_output(data: &Path, output: &Option<PathBuf>) -> Outcome {
    // Opening a named pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(path) = output else { return Ok(()) };
    let input = is_standard_input(data).then(|| Handle::stdin().ok());
    let files = Files::open(data).ok();
    let mut data = input.into_iter().chain(files.iter().flat_map(Files::paths).map(open));
    if let Some(target) = open(path)
        && data.any(|file| file.as_ref() == Some(&target))
    {
        let message = format!("writing {} would overwrite the data", path.display());
        return Err(Failure::usage(message));
    }
    Ok(())
}

fn is_standard_input(data: &Path) -> bool {
    data.to_str() == Some("-")
}
