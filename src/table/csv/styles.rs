//! How a column writes its numbers, which shows whether one number could have two spellings.

use crate::table::DecimalMark;

/// The counts of decimal places that occur, and those that occur with a last zero, each as a bit.
#[derive(Clone, Copy, Default)]
pub(super) struct Styles {
    pub places: u64,
    pub padded: u64,
}

impl Styles {
    #[inline]
    pub fn add(&mut self, places: usize, is_padded: bool) {
        self.places |= 1 << places;
        self.padded |= u64::from(is_padded) << places;
    }

    /// Programs write `1e+05`; but `1E1`, `+1`, `.5` and `1.` each have a plainer spelling.
    pub fn add_spelling(&mut self, cell: &str, mark: DecimalMark) {
        let digits = cell.trim_start_matches('-');
        let (whole, fraction) = digits.split_once(char::from(mark.byte())).unwrap_or((digits, ""));
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if !whole.is_empty()
            && is_digits(whole)
            && is_digits(fraction)
            && digits.len() != whole.len() + 1
        {
            self.add(fraction.len().min(62), fraction.ends_with('0'));
        } else if !digits.trim_start_matches('+').contains(['+', '-']) {
            self.merge(Self { places: 1, padded: 1 << 63 });
        }
    }

    pub fn merge(&mut self, other: Self) {
        (self.places, self.padded) = (self.places | other.places, self.padded | other.padded);
    }

    pub fn has_fractions(self) -> bool {
        self.places > 1
    }

    /// Whether a number with a last zero could also be there with fewer places.
    pub fn allows_twins(self) -> bool {
        self.padded != 0 && self.places.trailing_zeros() < self.padded.ilog2()
    }
}
