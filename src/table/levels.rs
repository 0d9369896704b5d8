//! Ordering and merging the levels of a column.

use foldhash::HashMap;

use super::names::hint;
use super::{Column, ColumnType, DecimalMark, Factor, MISSING, Table, TableError, cell};
use crate::error::Result;
use crate::text::composed;

/// The level into which rare ones are lumped.
const OTHER: &str = "Other";

/// Each of these makes the column categorical if it was not.
impl Table {
    /// Gives a column's levels in order, the reference first. Every cell must be among them.
    pub fn set_levels(
        &mut self,
        name: &str,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<()> {
        let levels: Vec<String> =
            levels.into_iter().map(|level| composed(&level.into()).into()).collect();
        self.edit_factor(name, |table, factor| {
            let mut codes = HashMap::default();
            for (level, code) in levels.iter().zip(0..) {
                if codes.insert(level, code).is_some() {
                    let (column, level) = (name.into(), level.clone());
                    return Err(TableError::RepeatedLevel { column, level });
                }
            }
            let column = table.column_at(table.position(name)?);
            if column.column_type() == ColumnType::Numeric
                && !column.has_codes()
                && let Some(twins) = cell::twins(&levels, DecimalMark::Point)
            {
                let [first, second] = twins.map(String::clone);
                return Err(TableError::TwinLevels { column: name.into(), first, second });
            }
            let code = |level| codes.get(level).copied().unwrap_or(MISSING);
            let new_codes: Vec<u32> = factor.levels.iter().map(code).collect();
            if let Some(row) = factor.first_row(|level| new_codes[level] == MISSING) {
                let level = factor.label(row).unwrap_or_default().into();
                let (column, row) = (name.into(), table.row_number(row));
                return Err(TableError::OmittedLevel { column, row, level });
            }
            factor.recode(&new_codes);
            (factor.levels, factor.scheme.ordered, factor.scheme.named_reference) =
                (levels.clone(), true, false);
            Ok(())
        })
    }

    /// Makes `level` the reference, against which the others are measured. A fit that uses none of
    /// its rows is refused.
    pub fn set_reference(&mut self, name: &str, level: &str) -> Result<()> {
        self.edit_factor(name, |_, factor| {
            let Some(reference) = factor.levels.iter().position(|other| *other == composed(level))
            else {
                let hint = hint(level, factor.levels.iter().map(String::as_str));
                let (column, level) = (name.into(), level.into());
                return Err(TableError::UnknownLevel { column, level, hint });
            };
            factor.move_to_front(reference);
            factor.scheme.named_reference = true;
            Ok(())
        })
    }

    /// Makes the reference the level with the largest sum of the column `weights`, or with the most
    /// rows. The first wins a tie.
    pub fn set_reference_to_largest(&mut self, name: &str, weights: Option<&str>) -> Result<()> {
        self.edit_factor(name, |table, factor| {
            let totals = table.level_totals(factor, weights)?;
            let largest = (0..totals.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
            largest.into_iter().for_each(|level| factor.move_to_front(level));
            factor.scheme.named_reference = false;
            Ok(())
        })
    }

    /// Merges the levels with fewer than `minimum` rows, or a smaller sum of the column `weights`,
    /// into a last level `Other`. A model remembers which they were, and treats new data alike.
    pub fn lump_rare(&mut self, name: &str, minimum: f64, weights: Option<&str>) -> Result<()> {
        self.edit_factor(name, |table, factor| {
            let totals = table.level_totals(factor, weights)?;
            if !totals.iter().any(|&total| total < minimum) {
                return Ok(());
            }
            let rare = |level: usize| totals[level] < minimum || factor.levels[level] == OTHER;
            let (rare, common): (Vec<_>, Vec<_>) = (0..totals.len()).partition(|&at| rare(at));
            factor.scheme.named_reference &= common.first() == Some(&0);
            let mut new_codes = vec![common.len() as u32; totals.len()];
            common.iter().zip(0..).for_each(|(&old, new)| new_codes[old] = new);
            factor.recode(&new_codes);
            let label = |level: usize| factor.levels[level].clone();
            let rare = rare.into_iter().map(label).filter(|level| level != OTHER);
            factor.scheme.lumped.extend(rare.map(|level| (level, OTHER.into())));
            factor.levels = common.into_iter().map(label).chain([OTHER.into()]).collect();
            Ok(())
        })
    }

    fn edit_factor(
        &mut self,
        name: &str,
        edit: impl FnOnce(&Self, &mut Factor) -> Result<(), TableError>,
    ) -> Result<()> {
        let position = self.position(name)?;
        let mut factor = self.columns[position].to_factor().into_owned();
        edit(self, &mut factor)?;
        self.columns[position] = Column::declared(factor);
        Ok(())
    }

    pub(crate) fn level_totals(
        &self,
        factor: &Factor,
        weights: Option<&str>,
    ) -> Result<Vec<f64>, TableError> {
        let Some(name) = weights else { return Ok(factor.totals(|_| 1.0)) };
        let weights = self.numbers(name)?;
        if let Some(row) = weights.iter().position(|&weight| weight < 0.0) {
            return Err(TableError::NegativeSize {
                column: name.into(),
                row: self.row_number(row),
            });
        }
        Ok(factor.totals(|row| if weights[row].is_nan() { 0.0 } else { weights[row] }))
    }
}

impl Factor {
    fn move_to_front(&mut self, level: usize) {
        let mut order: Vec<usize> = (0..self.levels.len()).collect();
        order[..=level].rotate_right(1);
        self.keep_levels(&order);
    }
}
