//! Asking for the next block of rows a line at a time, while this one is worked on.
//!
//! Otherwise the processor waits for memory as a block is loaded, and memory then waits for the
//! processor. Requests must be spread through the inner loops: those in a burst are dropped.

use std::cell::Cell;

use super::matrix::Design;
use crate::simd::{BLOCK, prefetch_line};

/// A design of fewer entries than this stays in the cache between passes.
pub(super) const CACHED: usize = 1 << 19;

/// An array in which each row's bytes follow those of the row before.
#[derive(Debug)]
struct Stream {
    address: usize,
    row_bytes: usize,
}

#[derive(Debug, Default)]
pub(super) struct Ahead {
    streams: Vec<Stream>,
    first_row: usize,
    /// The stream being fetched, and how many of its bytes have been.
    reached: Cell<(usize, usize)>,
}

/// As much memory as holds one number for each row of a block.
#[derive(Clone, Copy)]
pub(super) struct Piece(usize);

impl Piece {
    /// Asks for the line that holds this row's number.
    #[inline(always)]
    pub fn fetch(self, row: usize) {
        prefetch_line(self.0 + row * size_of::<f64>());
    }
}

impl Ahead {
    /// Follows the design's arrays, and others that have a number for each of its rows.
    pub fn follow<'a>(&mut self, design: &Design, others: impl Iterator<Item = &'a [f64]>) {
        self.streams.clear();
        if design.rows * design.columns < CACHED {
            return;
        }
        for part in &design.coded {
            self.push(&part.codes, 1);
            part.values.iter().for_each(|values| self.push(values, 1));
        }
        others.for_each(|values| self.push(values, 1));
        for matrix in design.dense.iter().map(|part| &part.values) {
            if let Some(by_row) = matrix.as_slice() {
                self.push(by_row, matrix.ncols());
            } else {
                let columns = matrix.columns().into_iter().filter_map(|column| column.to_slice());
                columns.for_each(|column| self.push(column, 1));
            }
        }
    }

    pub fn stop(&mut self) {
        self.streams.clear();
    }

    fn push<T>(&mut self, values: &[T], width: usize) {
        let stream = Stream { address: values.as_ptr().addr(), row_bytes: width * size_of::<T>() };
        self.streams.push(stream);
    }

    pub fn turn_to(&mut self, first_row: usize) {
        (self.first_row, self.reached) = (first_row, Cell::new((0, 0)));
    }

    /// The next piece of the next block, or, when none is left, memory that is at hand already.
    #[inline(always)]
    pub fn next(&self) -> Piece {
        let (index, done) = self.reached.get();
        let Some(stream) = self.streams.get(index) else {
            return Piece(std::ptr::from_ref(self).addr());
        };
        let end = done + BLOCK * size_of::<f64>();
        self.reached.set(if end < BLOCK * stream.row_bytes {
            (index, end)
        } else {
            (index + 1, 0)
        });
        Piece(stream.address + self.first_row * stream.row_bytes + done)
    }
}
