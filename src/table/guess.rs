//! The type of a column of text that has no stated one.

use foldhash::HashMap;

use super::column::Cells;
use super::{Column, ColumnType, Factor, MAX_LEVELS, cell};

/// What the cells so far show. Text is numeric or boolean if every cell is, and stays text otherwise.
#[derive(Default)]
pub(crate) struct Guess {
    has_levels: bool,
    /// Some level is more than a word for a missing number.
    has_values: bool,
    has_other_than_numbers: bool,
    has_other_than_booleans: bool,
    /// Some number is a code, or has two spellings.
    has_codes: bool,
    spellings: HashMap<u64, String>,
    /// Some number has more than digits, so that another could spell its value.
    has_marks: bool,
    has_forgotten: bool,
}

impl Guess {
    pub fn add(&mut self, factor: &Factor) {
        if self.spellings.len() > 4 * MAX_LEVELS {
            (self.spellings, self.has_forgotten) = (HashMap::default(), true);
        }
        for level in &factor.levels {
            if self.has_other_than_numbers && self.has_other_than_booleans {
                break;
            }
            self.has_levels = true;
            self.has_values = self.has_values || !cell::is_missing_number(level);
            self.has_other_than_booleans =
                self.has_other_than_booleans || cell::boolean(level).is_none();
            match cell::number(level, factor.scheme.decimal) {
                Some(value) if value.is_finite() && !self.has_codes => {
                    self.add_number(level, value)
                }
                number => self.has_other_than_numbers |= number.is_none(),
            }
        }
    }

    fn add_number(&mut self, spelling: &str, value: f64) {
        self.has_marks |= !spelling.bytes().all(|byte| byte.is_ascii_digit());
        // Numbers that might have had two spellings among those forgotten are safest kept as typed.
        self.has_codes = cell::is_code(spelling.as_bytes())
            || match self.has_forgotten {
                true => self.has_marks,
                false => {
                    self.spellings.entry(value.to_bits()).or_insert_with(|| spelling.into())
                        != spelling
                }
            };
    }

    pub fn column_type(&self) -> ColumnType {
        match (self.has_other_than_numbers, self.has_other_than_booleans) {
            _ if self.has_levels && !self.has_values => ColumnType::Categorical,
            (false, _) => ColumnType::Numeric,
            (true, false) => ColumnType::Boolean,
            (true, true) => ColumnType::Categorical,
        }
    }

    /// Some of the cells that were added, as a column of the type of them all.
    pub fn apply(&self, factor: Factor) -> Column {
        let mut factor = Factor { untyped: false, ..factor };
        let (values, boolean) = match self.column_type() {
            ColumnType::Numeric => {
                (factor.parse(|level| cell::number(level, factor.scheme.decimal)), false)
            }
            ColumnType::Boolean => (factor.parse(cell::boolean), true),
            ColumnType::Categorical => (Err(0), false),
        };
        let Ok(values) = values else { return Column(Cells::Text(factor)) };
        let typed = (boolean || self.has_codes).then(|| {
            let is_present = |level: &usize| !cell::is_missing_number(&factor.levels[*level]);
            let present: Vec<usize> = (0..factor.levels.len()).filter(is_present).collect();
            factor.keep_levels(&present);
            factor
        });
        Column(Cells::Values { values, boolean, typed })
    }
}

impl Column {
    pub(super) fn guessed(factor: Factor) -> Self {
        let mut guess = Guess::default();
        guess.add(&factor);
        guess.apply(factor)
    }
}
