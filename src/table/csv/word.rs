//! Text eight bytes at a time. Cells are short and vary in length, so a loop over their bytes spends
//! most of its time on mispredicted branches.

use std::ops::Range;

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The bytes from `at` on, with zeros past the end of the text.
#[inline]
fn window<const N: usize>(text: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
        std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
    }
    let rest = &text[at..];
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}

/// A cell of up to fifteen bytes, the first lowest, with its length in the last.
#[inline]
pub(super) fn short_key(text: &[u8], cell: Range<usize>) -> Option<u128> {
    let (bytes, length) = (u128::from_le_bytes(window(text, cell.start)), cell.end - cell.start);
    (length < 16).then(|| bytes & ((1 << (8 * length)) - 1) | (length as u128) << 120)
}

/// A decimal number as it was written.
pub(super) struct Decimal {
    pub value: f64,
    pub places: usize,
    /// Whether its last decimal place is a zero.
    pub is_padded: bool,
}

/// A cell of up to seven digits with no leading zero, and perhaps a sign, a mark and up to eight
/// more. The digits and their power of ten are both exact in a double, so one division rounds correctly.
#[inline]
pub(super) fn plain_decimal(text: &[u8], cell: Range<usize>, mark: u8) -> Option<Decimal> {
    const POWERS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let bytes: [u8; 24] = window(text, cell.start);
    let digits_at = |at: usize| u64::from_le_bytes(window(&bytes, at)) ^ each(b'0');
    let sign = usize::from(bytes[0] == b'-');
    let whole = digits_at(sign);
    let count = leading_digits(whole);
    if (count == 0) | (count == 8) | ((count > 1) & (whole as u8 == 0)) {
        return None;
    }
    let signed = |size: f64| f64::from_bits(size.to_bits() | (sign as u64) << 63);
    let whole = f64::from(join(whole << (64 - 8 * count)));
    let Some(places) = (cell.end - cell.start).checked_sub(sign + count + 1) else {
        let is_whole_cell = cell.end - cell.start == sign + count;
        return is_whole_cell.then(|| Decimal {
            value: signed(whole),
            places: 0,
            is_padded: false,
        });
    };
    let fraction = digits_at(sign + count + 1);
    if (bytes[sign + count] != mark) | (places == 0) | (leading_digits(fraction) < places) {
        return None;
    }
    let (fraction, power) = (fraction << (64 - 8 * places), POWERS[places]);
    let value = signed((whole * power + f64::from(join(fraction))) / power);
    Some(Decimal { value, places, is_padded: fraction >> 56 == 0 })
}

/// How many of the first bytes are at most 9.
#[inline]
fn leading_digits(word: u64) -> usize {
    // A carry can flag a byte falsely, but only after one that is truly flagged.
    ((word.wrapping_add(each(0x7f - 9)) | word) & each(0x80)).trailing_zeros() as usize / 8
}

/// Eight digits as a number: neighbours join into pairs, then fours, then all.
#[inline]
fn join(digits: u64) -> u32 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn plain_decimals_agree_with_the_standard_parser() {
        let (alphabet, mut accepted) = (b"-.../:00001234567899990123456789", 0);
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..1_000_000 {
            let text: [u8; 20] = std::array::from_fn(|_| alphabet[random.random_range(0..32)]);
            let length = case % 20;
            if let Some(Decimal { value, places, is_padded }) =
                plain_decimal(&text, 0..length, b'.')
            {
                let cell = str::from_utf8(&text[..length]).unwrap();
                assert_eq!(cell.parse().map(f64::to_bits), Ok(value.to_bits()), "{cell}");
                assert!(!crate::table::cell::is_code(cell.as_bytes()), "{cell}");
                let fraction = cell.split_once('.').map_or("", |(_, fraction)| fraction);
                assert_eq!(
                    (places, is_padded),
                    (fraction.len(), fraction.ends_with('0')),
                    "{cell}"
                );
                accepted += 1;
            }
        }
        assert!(accepted > 100_000, "{accepted}");
    }
}
