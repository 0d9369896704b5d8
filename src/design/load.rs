//! Copying a block of dense rows into cache, by column, shifted and scaled.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::ahead::{Ahead, CACHED};
use super::basis::Basis;
use super::matrix::Design;
use super::panel::{Panel, SPARE};
use super::places::Places;
use crate::simd::{BLOCK, Buffer, WIDEST, prefetch, vectorised};

/// Room for the dense columns of one block.
#[derive(Debug, Default)]
pub(crate) struct Storage {
    /// The first is always all ones, and those from `used` on all zeros.
    columns: Vec<Buffer>,
    used: usize,
    derived: Vec<Vec<f64>>,
    places: Vec<Places>,
    joints: Vec<Places>,
    spare: RefCell<[Buffer; SPARE]>,
    ahead: Ahead,
}

impl Storage {
    /// Readies the storage for blocks in this basis. The arrays `beside` the design will be read too.
    pub fn prepare<'a>(
        &mut self,
        design: &Design,
        basis: &Basis,
        beside: impl Iterator<Item = &'a [f64]>,
    ) {
        if basis.plain() > 1 {
            self.ahead.follow(design, beside)
        } else {
            self.ahead.stop()
        }
        self.joints.resize(basis.joints.len(), [0; BLOCK]);
        self.places.resize(basis.coded.len(), [0; BLOCK]);
        let is_new = self.columns.is_empty();
        self.columns.resize_with(basis.padded(), Buffer::default);
        if is_new {
            self.columns[0].resize(BLOCK).fill(1.0);
        }
        for column in self.columns.iter_mut().take(self.used).skip(basis.dense) {
            column.resize(BLOCK).fill(0.0);
        }
        self.used = basis.dense;
        self.derived = basis.derived.iter().map(|combination| basis.by_slot(combination)).collect();
    }

    pub fn width(&self) -> usize {
        self.columns.len() + self.places.len()
    }

    /// Loads at most [`BLOCK`] rows, expecting as many from `next` on to follow.
    /// A [`Basis::constant`] reads none of the design.
    pub fn load<'a>(
        &'a mut self,
        design: &'a Design,
        basis: &'a Basis,
        rows: Range<usize>,
        next: usize,
    ) -> Panel<'a> {
        self.ahead.turn_to(next);
        let len = rows.len().next_multiple_of(WIDEST);
        let loaded = 1..basis.dense - self.derived.len();
        for (slot, column) in self.columns.iter_mut().enumerate() {
            let column = column.resize(len);
            if slot > 0 && slot < basis.dense {
                column[if loaded.contains(&slot) { rows.len() } else { 0 }..].fill(0.0);
            }
        }
        for part in design.dense.iter().filter(|part| basis.plain() > 1 && !part.values.is_empty())
        {
            let (first, width) = (1 + part.first_column, part.values.ncols());
            let block = Block {
                values: part.values.view(),
                rows: rows.clone(),
                shift: &basis.shift[first..][..width],
                scale: &basis.scale[first..][..width],
            };
            let columns = &mut self.columns[basis.slot_of[first]..][..width];
            vectorised!(simd => block.copy(simd, columns));
        }
        if !basis.coded.is_empty() {
            vectorised!(_simd => self.locate(design, basis, &rows));
        }
        for index in 0..self.derived.len() {
            let (panel, combination) = (self.panel(design, basis, &rows), &self.derived[index]);
            self.columns[loaded.end + index] = if basis.is_small() {
                panel.exact_product(combination)
            } else {
                panel.product(combination)
            };
        }
        self.panel(design, basis, &rows)
    }

    #[inline(always)]
    fn locate(&mut self, design: &Design, basis: &Basis, rows: &Range<usize>) {
        for ((places, part), slots) in self.places.iter_mut().zip(&design.coded).zip(&basis.coded) {
            let (codes, start) = (&part.codes[rows.clone()], slots.start as u32);
            places.iter_mut().zip(codes).for_each(|(place, code)| *place = start + code);
            places[rows.len()..].fill(start);
        }
        for (places, joint) in self.joints.iter_mut().zip(&basis.joints) {
            joint.locate(design, rows.start, basis.slots(), places);
        }
    }

    fn panel<'a>(&'a self, design: &'a Design, basis: &'a Basis, rows: &Range<usize>) -> Panel<'a> {
        let Self { columns, places, joints, spare, ahead, .. } = self;
        let (factors, valued) = places.split_at(basis.coded.partition_point(|part| part.is_plain));
        Panel { design, basis, rows: rows.clone(), columns, factors, valued, joints, spare, ahead }
    }
}

impl Design<'_> {
    /// Fills `out`, which has `width` entries for each row, from one loaded block at a time.
    pub(crate) fn map_blocks<T: Send>(
        &self,
        basis: &Basis,
        out: &mut [T],
        width: usize,
        fill: impl Fn(&Panel, &mut [T]) + Sync,
    ) {
        let span = 32 * BLOCK;
        let fill_span = |(index, out): (usize, &mut [T])| {
            let mut storage = Storage::default();
            storage.prepare(self, basis, std::iter::empty());
            for (start, out) in (index * span..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * width)) {
                let end = start + out.len() / width;
                fill(&storage.load(self, basis, start..end, end), out);
            }
        };
        if self.rows <= span {
            fill_span((0, out));
        } else {
            out.par_chunks_mut(span * width).enumerate().for_each(fill_span);
        }
    }
}

struct Block<'a> {
    values: ArrayView2<'a, f64>,
    rows: Range<usize>,
    shift: &'a [f64],
    scale: &'a [f64],
}

impl Block<'_> {
    #[inline(always)]
    fn copy<S: Simd>(&self, simd: S, columns: &mut [Buffer]) {
        let transposed = match self.values.as_slice() {
            Some(by_row) if columns.len() >= S::f64s::LEN => self.transpose(simd, by_row, columns),
            Some(by_row) if columns.len() > 1 => return self.deal(by_row, columns),
            _ => 0,
        };
        if transposed == self.rows.len() {
            return;
        }
        let rest =
            self.values.slice_axis(Axis(0), (self.rows.start + transposed..self.rows.end).into());
        for (index, column) in columns.iter_mut().enumerate() {
            let (shift, scale) = (self.shift[index], self.scale[index]);
            let (source, out) = (rest.column(index), &mut column[transposed..][..rest.nrows()]);
            // Each column is a fresh run of memory, too short for the processor to see coming.
            if self.values.len() > CACHED && index + 1 < rest.ncols() {
                rest.column(index + 1).as_slice().into_iter().for_each(prefetch);
            }
            match source.as_slice() {
                Some(source) => out
                    .iter_mut()
                    .zip(source)
                    .for_each(|(out, value)| *out = (value - shift) * scale),
                None => (0..source.len()).for_each(|row| out[row] = (source[row] - shift) * scale),
            }
        }
    }

    /// For rows narrower than a register.
    #[inline(always)]
    fn deal(&self, by_row: &[f64], columns: &mut [Buffer]) {
        let width = columns.len();
        let values = &by_row[self.rows.start * width..self.rows.end * width];
        for (index, column) in columns.iter_mut().enumerate() {
            let (shift, scale) = (self.shift[index], self.scale[index]);
            let rows = column.iter_mut().zip(values.chunks_exact(width));
            rows.for_each(|(out, row)| *out = (row[index] - shift) * scale);
        }
    }

    /// Transposes square tiles in registers, and returns how many rows that covered.
    #[inline(always)]
    fn transpose<S: Simd>(&self, simd: S, by_row: &[f64], columns: &mut [Buffer]) -> usize {
        let (lanes, width) = (S::f64s::LEN, columns.len());
        let rows = self.rows.len() / lanes * lanes;
        // A strip of rows is read once for each tile across it, so it must stay in cache.
        let strip_rows = (2048 / width + 1).next_multiple_of(WIDEST);
        for first in (0..rows).step_by(strip_rows) {
            let rest = &by_row[(self.rows.start + first) * width..];
            let (strip, rest) = rest.split_at(strip_rows.min(rows - first) * width);
            // Reading several rows at once defeats the processor's own prefetching.
            let mut ahead = rest.chunks_exact(lanes * lanes);
            // The last tile overlaps the one before it.
            for left in (0..width).step_by(lanes).map(|left| left.min(width - lanes)) {
                let columns = &mut columns[left..][..lanes];
                let (shift, scale) = (
                    S::f64s::from_slice(simd, &self.shift[left..][..lanes]),
                    S::f64s::from_slice(simd, &self.scale[left..][..lanes]),
                );
                // Scaling between the swaps stops the compiler from merging them into slower ones.
                let mut scales = [scale; WIDEST];
                swap_corners::<S, 1>(&mut scales);
                for (index, tile_rows) in strip.chunks_exact(lanes * width).enumerate() {
                    ahead.next().into_iter().for_each(prefetch);
                    let mut tile = [shift; WIDEST];
                    for (row, register) in tile.iter_mut().enumerate().take(lanes) {
                        *register =
                            S::f64s::from_slice(simd, &tile_rows[row * width + left..][..lanes])
                                - shift;
                    }
                    swap_corners::<S, 1>(&mut tile);
                    (0..lanes).for_each(|row| tile[row] *= scales[row]);
                    swap_corners::<S, 2>(&mut tile);
                    swap_corners::<S, 4>(&mut tile);
                    for (column, register) in columns.iter_mut().zip(tile) {
                        column.set_register::<S>(first / lanes + index, register);
                    }
                }
            }
        }
        rows
    }
}

/// In each square of side 2 × `SIDE`, swaps the two corners that are off the diagonal. Done for
/// every side, that transposes the tile, with shuffles that few processors find slow.
#[inline(always)]
fn swap_corners<S: Simd, const SIDE: usize>(tile: &mut [S::f64s; WIDEST]) {
    let lanes = if SIDE < S::f64s::LEN { S::f64s::LEN } else { 0 };
    for row in 0..lanes {
        if row & SIDE == 0 {
            let (upper, lower) = (tile[row], tile[row + SIDE]);
            for lane in 0..lanes {
                if lane & SIDE == 0 {
                    tile[row][lane + SIDE] = lower[lane];
                    tile[row + SIDE][lane] = upper[lane + SIDE];
                }
            }
        }
    }
}
