//! Where each cell of a stretch of rows lies.
//!
//! Regular text is split where it is, 64 bytes at a time: each byte is a bit in a mask of quotes,
//! delimiters or line breaks. Anything else goes through `csv_core`, which takes several times as long.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::records::{Records, is_blank, is_break};
use crate::simd::vectorised;

/// How the text is laid out.
#[derive(Default)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// The number of cells in a row.
    pub width: usize,
    pub keep_empty_rows: bool,
    /// The byte that starts a line break, if an empty line is a row of one empty cell.
    pub empty_line: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spoilt {
    /// It has this many cells.
    Ragged(usize),
    /// It runs over several lines, and has a quote in the middle of a cell. The parser allows
    /// that, but then a stray quote swallows every row up to the next one.
    StrayQuote,
}

pub(super) struct Grid<'a> {
    pub text: Cow<'a, [u8]>,
    /// Where each cell starts, row by row, and where one more would. One byte parts any two.
    starts: Vec<u32>,
    /// The starts in a row. Between the two bytes of a line break there is one for no cell.
    stride: usize,
    pub rows: usize,
    /// Whether some cells still have their quotes.
    has_quotes: bool,
    /// Why the next row stopped the splitting.
    pub spoilt: Option<Spoilt>,
    /// Where the last row starts, if the text ends inside it.
    pub unfinished: Option<usize>,
}

impl<'a> Grid<'a> {
    /// `text` ends with a line break.
    pub fn new(text: &'a [u8], dialect: &Dialect) -> Self {
        let regular = dialect.empty_line.is_none().then(|| Self::regular(text, dialect));
        regular.flatten().unwrap_or_else(|| Self::irregular(text, dialect))
    }

    /// `None` unless every row is full, ends alike and has quotes only around whole cells.
    fn regular(text: &'a [u8], dialect: &Dialect) -> Option<Self> {
        let (first, last) =
            (text.iter().position(|b| !is_break(b))?, text.iter().rposition(|b| !is_break(b))?);
        let (text, width) = (text.get(first..last + 2)?, dialect.width);
        let Marks { starts, breaks, has_quotes } =
            vectorised!(simd => Marks::find(simd, text, dialect.delimiter))?;
        let extra = usize::from(text.get(*starts.get(width)? as usize).is_some_and(is_break));
        let (stride, cells) = (width + extra, starts.len() - 1 + extra);
        let (text, rows) = (text.into(), cells / stride);
        let grid = Self { text, starts, stride, rows, has_quotes, spoilt: None, unfinished: None };
        let is_full = |row: usize| {
            let next = grid.starts[row * stride + width] as usize;
            is_break(&grid.text[next - 1])
                && (extra == 0 || grid.text.get(next).is_none_or(is_break))
                && (dialect.keep_empty_rows && width > 1 || !grid.is_blank(row, width))
        };
        let adds_up = cells == rows * stride && breaks + extra == rows * (1 + extra);
        (adds_up && (0..rows).all(is_full)).then_some(grid)
    }

    fn irregular(text: &[u8], dialect: &Dialect) -> Self {
        let mut records = Records::new(text, dialect.delimiter);
        records.empty_line = dialect.empty_line;
        let (mut copy, mut starts) = (Vec::with_capacity(text.len()), vec![0]);
        let (mut rows, mut spoilt) = (0, None);
        while let Some(record) = records.next() {
            if record.is_blank() && !(dialect.keep_empty_rows && record.len() == dialect.width) {
                continue;
            }
            let is_regular =
                || vectorised!(simd => Marks::find(simd, record.typed, dialect.delimiter));
            if record.spans_lines() && is_regular().is_none() {
                spoilt = Some(Spoilt::StrayQuote);
                break;
            }
            if record.len() != dialect.width {
                spoilt = Some(Spoilt::Ragged(record.len()));
                break;
            }
            for cell in record.cells() {
                copy.extend_from_slice(cell);
                copy.push(b'\n');
                starts.push(copy.len() as u32);
            }
            rows += 1;
        }
        let (text, unfinished) = (copy.into(), records.unfinished.then_some(records.consumed));
        Self { text, starts, stride: dialect.width, rows, has_quotes: false, spoilt, unfinished }
    }

    fn is_blank(&self, row: usize, width: usize) -> bool {
        (0..width).all(|column| is_blank(&self.text[self.place(row, column)]))
    }

    /// A cell's place in the text, inside its quotes.
    #[inline(always)]
    pub fn place(&self, row: usize, column: usize) -> Range<usize> {
        let at = row * self.stride + column;
        let (start, end) = (self.starts[at] as usize, self.starts[at + 1] as usize - 1);
        let quote = usize::from(self.has_quotes && self.text[start] == b'"');
        start + quote..end - quote
    }

    /// The cell at a place, with any doubled quotes made single.
    pub fn cell(&self, place: Range<usize>) -> Cow<'_, [u8]> {
        let cell = &self.text[place];
        if !(self.has_quotes && cell.contains(&b'"')) {
            return cell.into();
        }
        let mut is_second = true;
        let keep = |byte: &u8| {
            is_second ^= *byte == b'"';
            is_second
        };
        cell.iter().copied().filter(keep).collect()
    }
}

/// The delimiters and line breaks outside quotes.
struct Marks {
    /// Zero, and the place after each.
    starts: Vec<u32>,
    breaks: usize,
    has_quotes: bool,
}

impl Marks {
    /// `None` if a quote is in the middle of a cell or is not closed.
    #[inline(always)]
    fn find<S: Simd>(simd: S, text: &[u8], delimiter: u8) -> Option<Self> {
        let (blocks, rest) = text.as_chunks::<64>();
        let mut last = [if delimiter == 0 { 1 } else { 0 }; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut starts = Vec::with_capacity(text.len() / 3);
        starts.push(0);
        let (mut all_breaks, mut all_quotes, mut misplaced) = (0, 0, 0);
        // What the last byte of the block before was, in the first bit; or in all, for `was_inside`.
        let (mut was_inside, mut was_end, mut was_closing) = (0_u64, 1, 0);
        for (at, block) in blocks.iter().chain([&last]).enumerate() {
            let bytes = u8x64::from_slice(simd, block);
            let quotes = bytes.simd_eq(b'"').to_bitmask();
            let mut inside = quotes;
            for shift in [1, 2, 4, 8, 16, 32] {
                inside ^= inside << shift;
            }
            inside ^= was_inside;
            let breaks = (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask() & !inside;
            let mut ends = (bytes.simd_eq(delimiter).to_bitmask() & !inside) | breaks;

            let (opening, closing) = (quotes & inside, quotes & !inside);
            let (after_end, after_closing) = (ends << 1 | was_end, closing << 1 | was_closing);
            misplaced |=
                (opening & !(after_end | after_closing)) | (after_closing & !(ends | opening));
            (was_inside, was_end, was_closing) =
                ((inside >> 63).wrapping_neg(), ends >> 63, closing >> 63);
            all_breaks += breaks.count_ones() as usize;
            all_quotes |= quotes;

            let (count, after) = (ends.count_ones(), 64 * at as u32 + 1);
            starts.extend((0..count).map(|_| {
                let start = after + ends.trailing_zeros();
                ends &= ends.wrapping_sub(1);
                start
            }));
        }
        let marks = Self { starts, breaks: all_breaks, has_quotes: all_quotes != 0 };
        (misplaced | was_inside == 0).then_some(marks)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn regular_text_is_split_as_the_parser_splits_it() {
        let cells = ["", " ", "1", "a long cell", "\"\"", "\"a,b\"", "\"a\"\"b\"", "\"a\r\nb\""];
        let faults = [",", "\"", "\n", "\r", "x"];
        let (mut random, mut regular) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
        for case in 0..20_000 {
            let (width, ending) = (1 + case % 4, ["\n", "\r\n", "\r"][case % 3]);
            let mut text = String::new();
            for _ in 0..random.random_range(1..12) {
                let row: Vec<_> = (0..width).map(|_| cells[random.random_range(0..8)]).collect();
                text += &(row.join(",") + ending);
            }
            for _ in 0..random.random_range(0..3) {
                text.insert_str(
                    random.random_range(0..text.len()),
                    faults[random.random_range(0..5)],
                );
            }
            let dialect = Dialect {
                delimiter: b',',
                width,
                keep_empty_rows: case % 5 == 0,
                ..Dialect::default()
            };
            let Some(fast) = Grid::regular(text.as_bytes(), &dialect) else { continue };
            let slow = Grid::irregular(text.as_bytes(), &dialect);
            let cells = |grid: &Grid<'_>| -> Vec<Vec<u8>> {
                let places = (0..grid.rows * width).map(|at| grid.place(at / width, at % width));
                places.map(|place| grid.cell(place).into()).collect()
            };
            assert_eq!(
                (cells(&fast), None, None),
                (cells(&slow), slow.spoilt, slow.unfinished),
                "{text:?}"
            );
            regular += 1;
        }
        assert!(regular > 4000, "{regular}");
    }
}
