//! Blocks of columns in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::table::{Column, Table, TableError};

/// The file has no name, so it is gone however the process ends.
pub(super) struct Store(Mutex<File>);

/// Where one column of one block is in the file.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    start: u64,
    length: usize,
}

pub(super) struct Block {
    pub rows: usize,
    pub numbers: RowNumbers,
    pub columns: Vec<Extent>,
}

/// The places of a block's rows in the source.
pub(super) enum RowNumbers {
    After(usize),
    Listed(Extent),
}

fn unwritable(cause: io::Error) -> Error {
    Error::Write { path: std::env::temp_dir(), cause }
}

impl Store {
    pub fn new() -> Result<Self> {
        tempfile::tempfile().map(|file| Self(file.into())).map_err(unwritable)
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn write(&self, column: &Column, rows: Range<usize>) -> Result<Extent> {
        let bytes = column.pack(rows);
        let append = |file: &mut File| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(&bytes).map(|()| Extent { start, length: bytes.len() })
        };
        self.with_file(append).map_err(unwritable)
    }

    fn read(&self, extent: Extent, rows: usize, buffer: &mut Vec<u8>) -> Result<Column> {
        if buffer.len() < extent.length {
            buffer.resize(extent.length, 0);
        }
        let bytes = &mut buffer[..extent.length];
        self.with_file(|file| {
            file.seek(SeekFrom::Start(extent.start)).and_then(|_| file.read_exact(bytes))
        })
        .map_err(|cause| TableError::io(&std::env::temp_dir(), cause))?;
        Ok(Column::unpack(bytes, rows))
    }

    /// The columns of a block that are at some `places` in the `schema`.
    pub fn table(&self, block: &Block, schema: &Table, places: &[usize]) -> Result<Table> {
        let (mut table, mut buffer) = (Table::new(), Vec::new());
        for &place in places {
            let mut column = self.read(block.columns[place], block.rows, &mut buffer)?;
            let kind = schema.column_at(place).column_type();
            if column.column_type() != kind && column.is_blank() {
                column = column.converted(kind).unwrap_or(column);
            }
            table.add_column(&schema.names()[place], column)?;
        }
        Ok(match block.numbers {
            RowNumbers::After(earlier) => table.numbered_after(earlier),
            RowNumbers::Listed(extent) => {
                let numbers = self.read(extent, block.rows, &mut buffer)?;
                let numbers = numbers.numbers().into_iter().flatten();
                table.with_row_numbers(numbers.map(|&number| number as usize).collect())
            }
        })
    }
}
