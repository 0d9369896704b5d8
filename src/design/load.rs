//! Copying a block of dense rows into cache, by column, shifted and scaled.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use ndarray::{ArrayView2, Axis};

use super::basis::Basis;
use super::matrix::Design;
use super::panel::Panel;
use crate::simd::{Buffer, WIDEST, Wide, prefetch, vectorised};

/// Room for the dense columns of one block.
#[derive(Debug, Default)]
pub(crate) struct Storage {
    columns: Vec<Buffer>,
    derived: Vec<Vec<f64>>,
}

impl Storage {
    /// Readies the storage for blocks in this basis.
    pub fn prepare(&mut self, basis: &Basis) {
        self.columns.resize_with(basis.padded(), Buffer::default);
        self.derived = basis.derived.iter().map(|combination| basis.by_slot(combination)).collect();
        // An empty column is filled when it is next loaded.
        self.columns.iter_mut().for_each(|column| _ = column.resize(0));
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Loads at most [`BLOCK`](crate::simd::BLOCK) rows. A [`Basis::constant`] reads none of the design.
    pub fn load<'a>(
        &'a mut self,
        design: &'a Design,
        basis: &'a Basis,
        rows: Range<usize>,
    ) -> Panel<'a> {
        let len = rows.len().next_multiple_of(WIDEST);
        let loaded = 1..basis.dense - self.derived.len();
        let reshaped = self.columns[0].len() != len;
        for (slot, column) in self.columns.iter_mut().enumerate() {
            if loaded.contains(&slot) {
                column.resize(len)[rows.len()..].fill(0.0);
            } else if reshaped || (slot > 0 && slot < basis.dense) {
                column.resize(len).fill(if slot == 0 { 1.0 } else { 0.0 });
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
        for (index, combination) in self.derived.iter().enumerate() {
            let panel = Panel { design, basis, rows: rows.clone(), columns: &self.columns };
            self.columns[loaded.end + index] = panel.product(combination);
        }
        Panel { design, basis, rows, columns: &self.columns }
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
            Some(by_row) if columns.len() > 1 => self.transpose(simd, by_row, columns),
            _ => 0,
        };
        if transposed == self.rows.len() {
            return;
        }
        let rest =
            self.values.slice_axis(Axis(0), (self.rows.start + transposed..self.rows.end).into());
        for (index, column) in columns.iter_mut().enumerate() {
            let (shift, scale) = (self.shift[index], self.scale[index]);
            let (source, out) = (rest.column(index), column[transposed..].iter_mut());
            match source.as_slice() {
                Some(source) => {
                    out.zip(source).for_each(|(out, value)| *out = (value - shift) * scale)
                }
                None => out.zip(source).for_each(|(out, value)| *out = (value - shift) * scale),
            }
        }
    }

    /// Transposes square tiles in registers, and returns how many rows that covered.
    #[inline(always)]
    fn transpose<S: Simd>(&self, simd: S, by_row: &[f64], columns: &mut [Buffer]) -> usize {
        let (lanes, width) = (Wide::<S>::LEN, columns.len());
        let mut done = 0;
        while done + lanes <= self.rows.len() {
            let start = (self.rows.start + done) * width;
            // A row's last register runs on into the next row, so the very last rows are left.
            let Some(tiles) = by_row.get(start..start + lanes * width + lanes) else { break };
            let ahead = by_row.get(start + (lanes * width).max(256)..).unwrap_or_default();
            let mut ahead = ahead[..ahead.len().min(lanes * width)].chunks(lanes * lanes);
            let groups = columns
                .chunks_mut(lanes)
                .zip(self.shift.chunks(lanes))
                .zip(self.scale.chunks(lanes));
            for (group, ((columns, shift), scale)) in groups.enumerate() {
                prefetch(ahead.next().unwrap_or_default());
                let mut tile = [Wide::splat(simd, 0.0); WIDEST];
                for (row, register) in tile.iter_mut().enumerate().take(lanes) {
                    *register = Wide::load(simd, tiles, row * width + group * lanes);
                }
                for _ in 0..lanes.ilog2() {
                    let before = tile;
                    for pair in 0..lanes / 2 {
                        let (low, high) = before[pair].0.interleave(before[pair + lanes / 2].0);
                        (tile[2 * pair], tile[2 * pair + 1]) = (Wide(low), Wide(high));
                    }
                }
                for index in 0..lanes {
                    if let (Some(column), Some(&shift), Some(&scale)) =
                        (columns.get_mut(index), shift.get(index), scale.get(index))
                    {
                        column.store(done, (tile[index] - shift) * scale);
                    }
                }
            }
            done += lanes;
        }
        done
    }
}
