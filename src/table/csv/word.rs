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

/// Cells that may be decimals of up to eight bytes after any sign, laid out for vector instructions.
pub(super) struct ShortDecimals {
    /// Each cell from its first digit on, with digits as their values.
    words: [u64; Self::COUNT],
    /// The bits of a word that are not its cell's, and in the top bit the sign.
    spare: [u64; Self::COUNT],
}

impl ShortDecimals {
    pub const COUNT: usize = 64;

    pub fn new() -> Self {
        Self { words: [0; Self::COUNT], spare: [0; Self::COUNT] }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, text: &[u8], cell: Range<usize>) {
        let bytes: &[u8; 9] =
            text.get(cell.start..).and_then(<[u8]>::first_chunk).unwrap_or(&[0; 9]);
        let sign = usize::from(bytes[0] == b'-');
        let spare = (8 + sign + cell.start).wrapping_sub(cell.end) as u32;
        self.words[at] = u64::from_le_bytes(window(bytes, sign)) ^ each(b'0');
        self.spare[at] = u64::from(spare) << 3 | (sign as u64) << 63;
    }

    /// Writes each value, as [`plain_decimal`] would, or NaN. Gives the counts of decimal places that
    /// occur, and those that occur with a last zero, each as a bit. There are no branches.
    #[inline(always)]
    pub fn parse(&self, mark: u8, values: &mut [f64]) -> [u64; 2] {
        let (mut places, mut padded) = (0, 0);
        for ((value, &word), &spare) in values.iter_mut().zip(&self.words).zip(&self.spare) {
            let (sign, spare) = (spare & 1 << 63, spare & !(1 << 63));
            let cell = word << (spare & 63);
            // A 1 in each byte that is no digit, which may only be one mark with digits on both sides.
            let one = not_digits(cell) >> 7;
            let its_byte = (one << 8).wrapping_sub(one);
            let (first, second) = (word & 0xff, word >> 8 & 0xff);
            let is_valid = (spare < 64)
                & (one & (one.wrapping_sub(1) | 1 << 56) == 0)
                & ((cell ^ each(mark ^ b'0')) & its_byte == 0)
                & (first < 10)
                & ((first != 0) | (second > 9) | (spare == 56));
            let (before, power) = if one == 0 { (0, 1 << 56) } else { (one - 1, one) };
            let digits = (cell & before) << 8 | cell & !(before | its_byte);
            let size = f64::from(join(digits) as i32) / f64::from(join(power) as i32);
            *value = if is_valid { f64::from_bits(size.to_bits() | sign) } else { f64::NAN };
            places |= if is_valid { power } else { 0 };
            padded |= if is_valid & (cell >> 56 == 0) { one } else { 0 };
        }
        let count =
            |ones: u64| (0..8).map(|places| (ones >> (56 - 8 * places) & 1) << places).sum();
        [count(places), count(padded)]
    }
}

/// A decimal number as it was written.
pub(super) struct Decimal {
    pub value: f64,
    pub places: usize,
    /// Whether its last decimal place is a zero.
    pub is_padded: bool,
}

/// A cell of up to seven digits with no leading zero, and perhaps a sign, a mark and up to eight
/// more, unless it is at the very end of the text. The digits and their power of ten are both exact
/// in a double, so one division rounds correctly.
#[inline(always)]
pub(super) fn plain_decimal(text: &[u8], cell: Range<usize>, mark: u8) -> Option<Decimal> {
    const POWERS: [u64; 9] =
        [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let bytes: &[u8; 18] = text.get(cell.start..)?.first_chunk()?;
    let digits_at = |at: usize| u64::from_le_bytes(window(bytes, at)) ^ each(b'0');
    let sign = usize::from(bytes[0] == b'-');
    let (whole, length) = (digits_at(sign), (cell.end - cell.start).wrapping_sub(sign));
    let count = leading_digits(whole);
    // The first digit is zero only if it is alone. This is one comparison, as either is common.
    let most = if whole as u8 == 0 { 1 } else { 7 };
    if count.wrapping_sub(1) >= most {
        return None;
    }
    let signed = |size: f64| f64::from_bits(size.to_bits() | (sign as u64) << 63);
    let whole = join(whole << (64 - 8 * count));
    if length == count {
        return Some(Decimal { value: signed(whole.into()), places: 0, is_padded: false });
    }
    let (fraction, places) = (digits_at(sign + count + 1), length.wrapping_sub(count + 1));
    if bytes[sign + count] != mark || places.wrapping_sub(1) >= leading_digits(fraction) {
        return None;
    }
    let (fraction, power) = (fraction << (64 - 8 * places), POWERS[places]);
    let digits = u64::from(whole) * power + u64::from(join(fraction));
    let value = signed(digits as i64 as f64 / power as i64 as f64);
    Some(Decimal { value, places, is_padded: fraction >> 56 == 0 })
}

/// The top bit of each byte that is over 9. A carry can flag another, but only after a true one.
#[inline(always)]
fn not_digits(word: u64) -> u64 {
    (word.wrapping_add(each(0x7f - 9)) | word) & each(0x80)
}

#[inline]
fn leading_digits(word: u64) -> usize {
    not_digits(word).trailing_zeros() as usize / 8
}

/// Eight digits as a number: neighbours join into pairs, then fours, then all.
#[inline(always)]
fn join(digits: u64) -> u32 {
    let four = |digits: u32| {
        let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
        pairs.wrapping_mul(100 << 16 | 1) >> 16
    };
    four(digits as u32) * 10_000 + four((digits >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn short_decimal(text: &[u8], length: usize) -> Option<Decimal> {
        let (mut cells, mut value) = (ShortDecimals::new(), [0.0]);
        cells.set(0, text, 0..length);
        let [places, padded] = cells.parse(b'.', &mut value);
        assert!(padded == 0 || padded == places);
        let (value, places) = (value[0], places.trailing_zeros() as usize);
        (!value.is_nan()).then_some(Decimal { value, places, is_padded: padded != 0 })
    }

    #[test]
    fn decimals_agree_with_the_standard_parser() {
        let (alphabet, mut accepted) = (b"-.../:00001234567899990123456789\xff\xb9", [0, 0]);
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for case in 0..1_000_000 {
            let mut text: [u8; 20] = std::array::from_fn(|_| alphabet[random.random_range(0..34)]);
            let length = case % 20;
            text[length] = b',';
            let both = [short_decimal(&text, length), plain_decimal(&text, 0..length, b'.')];
            for (accepted, decimal) in accepted.iter_mut().zip(both) {
                let Some(Decimal { value, places, is_padded }) = decimal else { continue };
                let cell = str::from_utf8(&text[..length]).unwrap();
                assert_eq!(cell.parse().map(f64::to_bits), Ok(value.to_bits()), "{cell}");
                assert!(!crate::table::cell::is_code(cell.as_bytes()), "{cell}");
                let fraction = cell.split_once('.').map_or("", |(_, fraction)| fraction);
                assert_eq!(
                    (places, is_padded),
                    (fraction.len(), fraction.ends_with('0')),
                    "{cell}"
                );
                *accepted += 1;
            }
        }
        assert!(accepted.iter().all(|&count| count > 100_000), "{accepted:?}");
    }
}
