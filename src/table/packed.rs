//! Columns as bytes, each cell in the fewest that hold it. Only this process ever reads them back.

use std::ops::Range;

use super::column::Cells;
use super::{Column, Factor, MAX_LEVELS};

/// Up to this many levels cost too little to be worth sorting out those that some rows lack.
const FEW_LEVELS: usize = 256;

impl Column {
    /// Some of the cells, for [`unpack`](Self::unpack).
    pub(crate) fn pack(&self, rows: Range<usize>) -> Vec<u8> {
        let (values, boolean, factor) = match &self.0 {
            Cells::Values { values, boolean, typed } => (Some(values), *boolean, typed.as_ref()),
            Cells::Text(factor) => (None, false, Some(factor)),
        };
        let mut bytes = Vec::from([values.is_some(), boolean, factor.is_some()].map(u8::from));
        if let Some(values) = values {
            pack_values(&values[rows.clone()], &mut bytes);
        }
        if let Some(factor) = factor {
            factor.pack(rows, &mut bytes);
        }
        bytes
    }

    pub(crate) fn unpack(bytes: &[u8], rows: usize) -> Self {
        let mut reader = Reader(bytes);
        let [has_values, boolean, has_factor] = reader.array().map(|flag| flag == 1);
        let values = has_values.then(|| reader.values(rows));
        let typed = has_factor.then(|| reader.factor(rows));
        Self(match values {
            Some(values) => Cells::Values { values, boolean, typed },
            None => Cells::Text(typed.unwrap_or_default()),
        })
    }
}

fn pack_values(values: &[f64], bytes: &mut Vec<u8>) {
    let keeps = |narrow: fn(f64) -> f64| values.iter().all(|x| narrow(*x).to_bits() == x.to_bits());
    if keeps(|x| (x as u8).into()) {
        put(values, |x| [x as u8], bytes);
    } else if keeps(|x| (x as f32).into()) {
        put(values, |x| (x as f32).to_le_bytes(), bytes);
    } else {
        put(values, f64::to_le_bytes, bytes);
    }
}

/// The width of a cell, and the cells.
fn put<T: Copy, const N: usize>(cells: &[T], spell: impl Fn(T) -> [u8; N], bytes: &mut Vec<u8>) {
    bytes.push(N as u8);
    bytes.extend(cells.iter().flat_map(|&cell| spell(cell)));
}

impl Factor {
    fn pack(&self, rows: Range<usize>, bytes: &mut Vec<u8>) {
        // Declared levels may have an order of their own, which only the whole list shows.
        let keeps_all =
            self.levels.len() <= if self.scheme.declared { MAX_LEVELS } else { FEW_LEVELS };
        let (codes, mut is_kept) = (&self.codes[rows], vec![keeps_all; self.levels.len()]);
        if !keeps_all {
            codes.iter().for_each(|&code| _ = is_kept.get_mut(code as usize).map(|is| *is = true));
        }
        let kept = self.levels.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        let head = (&self.scheme, self.untyped, Vec::from_iter(kept.map(|(level, _)| level)));
        rmp_serde::encode::write(bytes, &head).expect("memory takes any flags and text");

        // Codes are written from 1, and a missing cell as 0.
        let mut count = 0;
        let numbers: Vec<u32> = is_kept
            .iter()
            .map(|&is| {
                count += u32::from(is);
                count
            })
            .collect();
        let number = |code: u32| numbers.get(code as usize).copied().unwrap_or(0);
        match count {
            ..0x100 => put(codes, |code| [number(code) as u8], bytes),
            0x100..0x1_0000 => put(codes, |code| (number(code) as u16).to_le_bytes(), bytes),
            _ => put(codes, |code| number(code).to_le_bytes(), bytes),
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    fn array<const N: usize>(&mut self) -> [u8; N] {
        self.take(N).as_chunks().0[0]
    }

    fn cells<T, const N: usize>(&mut self, rows: usize, read: impl Fn([u8; N]) -> T) -> Vec<T> {
        self.take(N * rows).as_chunks().0.iter().map(|&cell| read(cell)).collect()
    }

    fn values(&mut self, rows: usize) -> Vec<f64> {
        match self.array() {
            [1] => self.cells(rows, |[byte]| byte.into()),
            [4] => self.cells(rows, |cell| f32::from_le_bytes(cell).into()),
            _ => self.cells(rows, f64::from_le_bytes),
        }
    }

    fn factor(&mut self, rows: usize) -> Factor {
        let (scheme, untyped, levels) =
            rmp_serde::from_read(&mut self.0).expect("`pack` wrote the levels");
        let code = |number: u32| number.wrapping_sub(1);
        let codes = match self.array() {
            [1] => self.cells(rows, |[byte]| code(byte.into())),
            [2] => self.cells(rows, |cell| code(u16::from_le_bytes(cell).into())),
            _ => self.cells(rows, |cell| code(u32::from_le_bytes(cell))),
        };
        Factor { codes, levels, scheme, untyped }
    }
}
