//! Looking up and adding to tables, at places given row by row.
//!
//! Several lists of places are taken together for each row. Taken one at a time, the rows of a
//! sorted factor would each wait for the sum that the row before had stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ahead::Ahead;
use crate::simd::{BLOCK, Buffer};

/// For each row of a block, an index into a table.
pub(super) type Places = [u32; BLOCK];

/// More lists than this at once would crowd each other out of the first-level cache.
pub(super) const BUNDLE: usize = 16;

/// The slots of one coded part.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct CodedSlots {
    pub start: usize,
    pub count: usize,
    /// Whether every entry is 1.
    pub is_plain: bool,
}

impl CodedSlots {
    pub fn slots(&self) -> Range<usize> {
        self.start..self.start + self.count
    }
}

/// For each of `len` rows, the sum of the entries at its places.
#[inline(always)]
pub(super) fn gather(table: &[f64], lists: &[Places], len: usize, out: &mut Buffer, ahead: &Ahead) {
    let pieces: [_; 4] = std::array::from_fn(|_| ahead.next());
    for (index, out) in out.resize(len).as_chunks_mut::<8>().0.iter_mut().enumerate() {
        pieces.iter().for_each(|piece| piece.fetch(8 * index));
        let mut sums = [0.0; 8];
        for list in lists {
            let places = &list.as_chunks::<8>().0[index];
            for k in 0..8 {
                sums[k] += table[places[k] as usize];
            }
        }
        *out = sums;
    }
}

/// Calls `update` with each row's value and the entry at each of its places.
#[inline(always)]
pub(super) fn scatter<T: Copy>(
    table: &mut [T],
    lists: &[Places],
    values: &[T],
    update: impl Fn(&mut T, T),
    ahead: &Ahead,
) {
    for lists in lists.chunks(BUNDLE) {
        let pieces: [_; 8] = std::array::from_fn(|_| ahead.next());
        for (index, values) in values.as_chunks::<4>().0.iter().enumerate().take(BLOCK / 4) {
            pieces[4 * (index % 2)..][..4].iter().for_each(|piece| piece.fetch(4 * index));
            for list in lists {
                let places = &list.as_chunks::<4>().0[index];
                for k in 0..4 {
                    update(&mut table[places[k] as usize], values[k]);
                }
            }
        }
    }
}
