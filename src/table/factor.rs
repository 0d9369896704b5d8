//! Text stored as codes into a list of levels.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::cell::{self, DecimalMark};
use crate::text::composed;

/// The code of a missing cell.
pub(crate) const MISSING: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Factor {
    pub codes: Vec<u32>,
    pub levels: Vec<String>,
    pub scheme: Scheme,
    /// These are one batch of a file's cells, whose type depends on the other batches too.
    pub untyped: bool,
}

/// How a column came by its levels, which holds for any of its rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scheme {
    /// The user has said that these are categories, so nothing about them is in doubt.
    pub declared: bool,
    /// The order of the levels was given, or is that of numbers.
    pub ordered: bool,
    /// The first level was chosen by name, so no other may take its place.
    pub named_reference: bool,
    /// The levels were made from values, so their spelling means nothing.
    pub of_numbers: bool,
    /// Former levels, each with the level that it was lumped into.
    pub lumped: Vec<(String, String)>,
    /// How to read the levels as numbers.
    pub decimal: DecimalMark,
}

/// Gives each new label, in its [`composed`] form, the next code.
#[derive(Default)]
pub(super) struct Dictionary(HashMap<String, u32>);

impl Dictionary {
    pub fn code(&mut self, label: &str) -> u32 {
        self.0.get(label).copied().unwrap_or_else(|| {
            let code = self.0.len() as u32;
            *self.0.entry(composed(label).into()).or_insert(code)
        })
    }

    /// The factor with these codes, and its levels in their natural order.
    pub fn into_factor(self, codes: Vec<u32>, decimal: DecimalMark) -> Factor {
        let mut levels = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(label, code)| levels[code as usize] = label);
        let (order, ordered) = natural_order(&levels, decimal);
        let scheme = Scheme { ordered, decimal, ..Scheme::default() };
        let mut factor = Factor { codes, levels, scheme, untyped: false };
        factor.keep_levels(&order);
        factor
    }
}

/// Levels sort by value if all are numbers, which is the second result, and else by bytes.
pub(super) fn natural_order(levels: &[impl AsRef<str>], mark: DecimalMark) -> (Vec<usize>, bool) {
    let value = |label: &str| cell::number(label, mark).filter(|value| !value.is_nan());
    let values: Option<Vec<f64>> = levels.iter().map(|label| value(label.as_ref())).collect();
    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_unstable_by_key(|&level| levels[level].as_ref());
    if let Some(values) = &values {
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    }
    (order, values.is_some())
}

/// The first row of each of the codes below `count`. It seldom has far to look.
pub(crate) fn first_rows(codes: &[u32], count: usize) -> Vec<Option<usize>> {
    let (mut rows, mut left) = (vec![None; count], count);
    for (row, &code) in codes.iter().enumerate() {
        if let Some(first @ None) = rows.get_mut(code as usize) {
            (*first, left) = (Some(row), left - 1);
            if left == 0 {
                break;
            }
        }
    }
    rows
}

impl Factor {
    pub fn from_labels<S: AsRef<str>>(cells: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut dictionary = Dictionary::default();
        let code = |cell: Option<S>| cell.map_or(MISSING, |label| dictionary.code(label.as_ref()));
        let codes = cells.into_iter().map(code).collect();
        dictionary.into_factor(codes, DecimalMark::Point)
    }

    pub fn from_numbers(values: &[f64], label: impl Fn(f64) -> String) -> Self {
        let (mut dictionary, mut seen) = (Dictionary::default(), HashMap::default());
        let code = |&value: &f64| match value.is_nan() {
            true => MISSING,
            false => *seen.entry(value.to_bits()).or_insert_with(|| dictionary.code(&label(value))),
        };
        let codes = values.iter().map(code).collect();
        dictionary.into_factor(codes, DecimalMark::Point)
    }

    pub fn label(&self, row: usize) -> Option<&str> {
        self.levels.get(self.codes[row] as usize).map(String::as_str)
    }

    /// Keeps the levels listed, in that order. Cells of any other level become missing.
    pub fn keep_levels(&mut self, order: &[usize]) {
        let mut new_codes = vec![MISSING; self.levels.len()];
        order.iter().zip(0..).for_each(|(&old, new)| new_codes[old] = new);
        self.levels = order.iter().map(|&old| std::mem::take(&mut self.levels[old])).collect();
        self.recode(&new_codes);
    }

    pub fn recode(&mut self, new_codes: &[u32]) {
        for code in &mut self.codes {
            *code = new_codes.get(*code as usize).copied().unwrap_or(MISSING);
        }
    }

    /// The sum of `weight(row)` over the rows of each level.
    pub fn totals(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.levels.len()];
        for (row, &code) in self.codes.iter().enumerate() {
            if let Some(total) = totals.get_mut(code as usize) {
                *total += weight(row);
            }
        }
        totals
    }

    /// The first row whose level passes `test`.
    pub fn first_row(&self, test: impl Fn(usize) -> bool) -> Option<usize> {
        self.codes.iter().position(|&code| code != MISSING && test(code as usize))
    }

    /// Reads each level once and gives each row its value, or the first row that cannot be read.
    pub fn parse(&self, read: impl Fn(&str) -> Option<f64>) -> Result<Vec<f64>, usize> {
        let values: Vec<Option<f64>> = self.levels.iter().map(|level| read(level)).collect();
        let value = |(row, &code): (usize, &u32)| {
            values.get(code as usize).map_or(Ok(f64::NAN), |value| value.ok_or(row))
        };
        self.codes.iter().enumerate().map(value).collect()
    }

    /// The chosen rows. Levels that nobody declared go when their last row does.
    pub fn take(&self, rows: &[usize]) -> Self {
        let mut taken = Self {
            codes: rows.iter().map(|&row| self.codes[row]).collect(),
            levels: self.levels.clone(),
            scheme: self.scheme.clone(),
            untyped: self.untyped,
        };
        if !self.scheme.declared {
            let counts = taken.totals(|_| 1.0);
            let used: Vec<usize> = (0..counts.len()).filter(|&at| counts[at] > 0.0).collect();
            taken.keep_levels(&used);
        }
        taken
    }
}
