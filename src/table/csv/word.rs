//! Text eight bytes at a time. Cells are short and vary in length, so a loop over their bytes spends
//! most of its time on mispredicted branches.

use std::ops::Range;

use crate::table::DecimalMark;

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The first `count` bytes, for a count under 8.
fn first(word: u64, count: usize) -> u64 {
    word & ((1 << (8 * count)) - 1)
}

/// The index of the first byte that is one of `wanted`, or 8.
#[inline]
fn position<const N: usize>(word: u64, wanted: [u8; N]) -> usize {
    // A zero byte borrows, which sets its top bit. False flags come only after a true one.
    let zeros = |word: u64| word.wrapping_sub(each(1)) & !word & each(0x80);
    let flags = wanted.iter().fold(0, |flags, &byte| flags | zeros(word ^ each(byte)));
    flags.trailing_zeros() as usize / 8
}

/// The index of the first byte from `at` on that is one of `wanted`.
#[inline]
pub(super) fn find<const N: usize>(text: &[u8], mut at: usize, wanted: [u8; N]) -> Option<usize> {
    while let Some(&bytes) = text.get(at..)?.first_chunk() {
        match position(u64::from_le_bytes(bytes), wanted) {
            8 => at += 8,
            offset => return Some(at + offset),
        }
    }
    text[at..].iter().position(|byte| wanted.contains(byte)).map(|offset| at + offset)
}

/// A cell of up to seven bytes, the first lowest, with its length in the eighth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Short(u64);

impl Short {
    /// `None` for a longer cell, and for one at the very end of the text.
    #[inline]
    pub fn new(text: &[u8], cell: Range<usize>) -> Option<Self> {
        let (word, length) = (u64::from_le_bytes(*text[cell.start..].first_chunk()?), cell.len());
        (length < 8).then(|| Self(first(word, length) | (length as u64) << 56))
    }

    /// The value of a plain decimal that has no leading zero. Its digits and their power of ten are
    /// both exact in a double, so one division rounds correctly.
    #[inline]
    pub fn number(self, mark: DecimalMark) -> Option<f64> {
        const POWERS: [f64; 8] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
        let mark = if mark == DecimalMark::Point { b'.' } else { b',' };
        let sign = usize::from(self.0 as u8 == b'-');
        let (word, length) = (self.0 >> (8 * sign), (self.0 >> 56) as usize - sign);
        let whole = position(word, [mark]).min(length);
        let count = length - usize::from(whole < length);
        let without_mark = first(word, whole) | ((word >> 8) ^ first(word >> 8, whole));
        let digits = first(without_mark ^ each(b'0'), count);
        let over_nine = (digits.wrapping_add(each(0x7f - 9)) | digits) & each(0x80);
        if (whole == 0) | (over_nine != 0) | ((whole > 1) & (digits as u8 == 0)) {
            return None;
        }
        // Pad with leading zeros, then join neighbours into pairs, fours and all eight.
        let digits = digits << (8 * (8 - count));
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let mantissa = (fours as u32) * 10_000 + (fours >> 32) as u32;
        Some(f64::from(mantissa) / POWERS[count - whole] * [1.0, -1.0][sign])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_agree_with_the_standard_parser() {
        let (alphabet, mut accepted) = (b"-.0379/:", 0);
        for length in 0..8 {
            for choice in 0..8_usize.pow(length as u32) {
                let text: [u8; 8] = std::array::from_fn(|at| alphabet[choice >> (3 * at) & 7]);
                let short = Short::new(&text, 0..length).unwrap();
                if let Some(value) = short.number(DecimalMark::Point) {
                    let cell = str::from_utf8(&text[..length]).unwrap();
                    assert_eq!(cell.parse().map(f64::to_bits), Ok(value.to_bits()), "{cell}");
                    assert!(!crate::table::cell::is_code(cell.as_bytes()), "{cell}");
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 40_000, "{accepted}");
    }
}
