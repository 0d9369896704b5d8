//! A CSV or Parquet file, or a folder of them, as a source of batches.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use super::{BatchSource, Batches, Wanted};
use crate::error::{Error, Result};
use crate::{ColumnType, CsvOptions, TableError};

/// A file, or all the files in a folder and those below it, in the order of their paths.
///
/// A name that ends in `.parquet` or `.pq` is Parquet, and any other is delimited text with a header.
/// In a folder, names that start with `.` or `_` are skipped. A pipe can be read only once, which is
/// enough unless a column of numbers turns to text part of the way down.
#[derive(Debug)]
pub struct Files {
    /// `None` for standard input.
    root: Option<PathBuf>,
    /// Empty for a pipe.
    list: Vec<Entry>,
    is_used: AtomicBool,
    options: CsvOptions,
    types: Vec<(String, ColumnType)>,
}

/// A file, as it was when it was listed.
#[derive(Debug, PartialEq)]
struct Entry {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Files {
    /// Lists the files. From now on a change to any of them, or to the list, is an error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut list) = (path.as_ref(), Vec::new());
        add_entries(path, &mut list)?;
        if list.is_empty() && path.is_dir() {
            return Err(
                TableError::io(path, io::Error::other("the folder has no data files")).into()
            );
        }
        Ok(Self { root: Some(path.into()), list, ..Self::standard_input() })
    }

    /// Delimited text on standard input.
    pub fn standard_input() -> Self {
        let (list, is_used, options, types) = Default::default();
        Self { root: None, list, is_used, options, types }
    }

    /// How to read delimited text.
    #[must_use]
    pub fn csv_options(mut self, options: CsvOptions) -> Self {
        self.options = options;
        self
    }

    /// Fixes a column's type, in either format.
    #[must_use]
    pub fn column_type(mut self, name: impl Into<String>, kind: ColumnType) -> Self {
        self.types.push((name.into(), kind));
        self
    }

    /// The files, in the order in which they are read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.list.iter().map(|entry| entry.path.as_path())
    }

    /// Whether a file of this name is read as Parquet.
    pub fn is_parquet(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("parquet") || extension.eq_ignore_ascii_case("pq")
    }

    fn read(&self, path: &Path, wanted: &Wanted) -> Result<Batches<'_>> {
        match Self::is_parquet(path) {
            true => self.read_parquet(path, wanted),
            false => self.read_text(File::open(path).map_err(|e| TableError::io(path, e))?, wanted),
        }
    }

    fn read_text(&self, reader: impl Read + 'static, wanted: &Wanted) -> Result<Batches<'_>> {
        let typed =
            |options: CsvOptions, (name, kind): &(String, _)| options.column_type(name, *kind);
        let options = self.types.iter().fold(wanted.csv_options(self.options.clone()), typed);
        Ok(Box::new(options.batches(reader)?))
    }

    #[cfg(feature = "parquet")]
    fn read_parquet(&self, path: &Path, wanted: &Wanted) -> Result<Batches<'_>> {
        let wanted = wanted.clone().and_columns(self.types.iter().map(|(name, _)| name));
        Ok(Box::new(crate::Table::parquet_batches(path, wanted.columns())?.map(|batch| {
            let mut batch = batch?;
            self.types.iter().try_for_each(|(name, kind)| batch.set_type(name, *kind))?;
            Ok(batch)
        })))
    }

    #[cfg(not(feature = "parquet"))]
    fn read_parquet(&self, _: &Path, _: &Wanted) -> Result<Batches<'_>> {
        let reason = "that needs the `parquet` feature of glmfit".into();
        Err(TableError::Format { format: "Parquet", reason }.into())
    }

    fn read_pipe(&self, wanted: &Wanted) -> Result<Batches<'_>> {
        if self.is_used.swap(true, Ordering::Relaxed) {
            let column = wanted.codes().last().cloned().unwrap_or_default();
            return Err(TableError::ReadOnce { column }.into());
        }
        match &self.root {
            Some(path) => self.read(path, wanted),
            None => self.read_text(io::stdin(), wanted),
        }
    }

    /// One file's batches, with its name on them and on their errors if it is in a folder.
    fn read_entry<'a>(&'a self, entry: &'a Entry, wanted: &Wanted) -> Batches<'a> {
        let name =
            (self.root.as_ref() != Some(&entry.path)).then(|| entry.path.display().to_string());
        let batches = self.read(&entry.path, wanted);
        let batches = batches.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        // A change explains any other fault, such as a last row cut short.
        let checked = batches.map(move |batch| {
            entry.check_unchanged()?;
            match (batch, &name) {
                (Ok(batch), Some(name)) => Ok(batch.in_file(name.as_str())),
                (Err(Error::Table(TableError::Io { cause, .. })), _) => {
                    Err(TableError::io(&entry.path, cause).into())
                }
                (Err(error), Some(name)) => Err(error.in_file(name)),
                (batch, None) => batch,
            }
        });
        Box::new(
            checked
                .chain(std::iter::once_with(|| entry.check_unchanged().err().map(Err)).flatten()),
        )
    }
}

impl BatchSource for Files {
    fn batches(&self, wanted: &Wanted) -> Result<Batches<'_>> {
        if self.list.is_empty() {
            return self.read_pipe(wanted);
        }
        let wanted = wanted.clone();
        Ok(Box::new(self.list.iter().flat_map(move |entry| self.read_entry(entry, &wanted))))
    }

    fn check_unchanged(&self) -> Result<()> {
        let Some(root) = &self.root else { return Ok(()) };
        let mut list = Vec::new();
        if self.list.is_empty() || (add_entries(root, &mut list).is_ok() && list == self.list) {
            return Ok(());
        }
        self.list.iter().try_for_each(Entry::check_unchanged)?;
        Err(changed(root))
    }
}

impl Entry {
    fn new(path: &Path, facts: &fs::Metadata) -> Self {
        Self { path: path.into(), length: facts.len(), modified: facts.modified().ok() }
    }

    fn check_unchanged(&self) -> Result<()> {
        let is_same =
            fs::metadata(&self.path).is_ok_and(|now| Self::new(&self.path, &now) == *self);
        if is_same { Ok(()) } else { Err(changed(&self.path)) }
    }
}

fn changed(path: &Path) -> Error {
    TableError::Changed { name: path.display().to_string() }.into()
}

fn add_entries(path: &Path, list: &mut Vec<Entry>) -> Result<(), TableError> {
    let unreadable = |cause| TableError::io(path, cause);
    let facts = fs::metadata(path).map_err(unreadable)?;
    if !facts.is_dir() {
        list.extend(facts.is_file().then(|| Entry::new(path, &facts)));
        return Ok(());
    }
    let names = fs::read_dir(path).map_err(unreadable)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
    names.retain(|name| !matches!(name.as_encoded_bytes(), [b'.' | b'_', ..]));
    names.sort();
    names.iter().try_for_each(|name| add_entries(&path.join(name), list))
}
