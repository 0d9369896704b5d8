//! The user's own words for a missing cell.

use crate::table::{DecimalMark, cell};
use crate::text::composed;

#[derive(Clone, Debug, Default)]
pub(super) struct Missing {
    words: Vec<String>,
    /// The values of the words that are numbers, since `-999` may be saved as `-999.0`.
    numbers: Vec<f64>,
}

impl Missing {
    pub fn add(&mut self, word: String) {
        if !cell::is_code(word.as_bytes()) {
            self.numbers.extend(cell::number(&word, DecimalMark::Point));
        }
        self.words.push(composed(&word).into());
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn has_word(&self, cell: &str) -> bool {
        self.words.iter().any(|word| *word == composed(cell))
    }

    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.contains(&value)
    }

    /// Whether a cell is another spelling of one of the numbers. The code `09` is not `9`.
    pub fn has_number_in(&self, cell: &str, mark: DecimalMark) -> bool {
        !self.numbers.is_empty()
            && !cell::is_code(cell.as_bytes())
            && cell::number(cell, mark).is_some_and(|value| self.has_number(value))
    }
}
