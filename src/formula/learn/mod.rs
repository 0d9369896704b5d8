//! Learning an encoding from a formula and its training data.
//!
//! The compiler never sees a row. It puts each `question` to an `inquiry`, which answers at once from
//! a table, or collects questions for a pass over batches, after which the formula is compiled again.
//! The `draft` that results is then cut down to the levels that the complete rows use (`usage`).

mod draft;
mod inquiry;
mod moments;
mod quantile;
mod question;
mod sample;
#[cfg(test)]
mod tests;
mod usage;

pub(super) use inquiry::Inquiry;
pub(crate) use question::{Answer, Question};
pub(super) use sample::{Counted, Quantity, Sample};

use super::frame::{Frame, Selection};
use super::input::Columns;
use super::{Encoding, Formula, RowCounts};
use crate::error::Result;
use crate::table::Table;
use usage::Usage;

impl Formula {
    /// Learns the encoding from a table, and builds the data for a fit of any kind.
    ///
    /// Rows that miss a variable or have a weight of zero are dropped, and then the levels that no
    /// row has.
    ///
    /// # Errors
    ///
    /// A [`FormulaError`](crate::FormulaError) for a mistake in the text, a variable that is not finite
    /// or a factor of one level; a [`TableError`](crate::TableError) for a column whose meaning is in doubt.
    pub fn frame<'t>(&self, table: &'t Table) -> Result<Frame<'t>> {
        let inquiry = Inquiry::of_table(table);
        let draft = self.draft(&inquiry)?.expect("a table answers every question at once");
        let mut selection = Selection::new(&draft, &Columns::bind(&draft.inputs, table)?);
        let encoding = self.settle(draft.clone(), &Usage::of(&draft, &selection), &inquiry)?;
        selection.recode(&draft, &encoding);
        Frame::new(encoding.into(), table, selection)
    }

    /// Learns the same encoding from rows in batches. `schema` gives the columns' names and types,
    /// and `ask` merges a question's answers from every batch. A plain formula asks once.
    pub(crate) fn learn(
        &self,
        schema: &Table,
        ask: impl FnMut(&Question) -> Result<Answer>,
    ) -> Result<(Encoding, RowCounts)> {
        Inquiry::in_rounds(schema, ask, |inquiry| {
            let Some(draft) = self.draft(inquiry)? else { return Ok(None) };
            let usage = inquiry.attempt(|| inquiry.usage(&draft))?;
            let Some(usage) = usage.filter(|_| inquiry.is_answered()) else { return Ok(None) };
            let encoding = self.settle(draft, &usage, inquiry)?;
            let counts = usage.counts(&encoding);
            Ok(Some((encoding, counts)))
        })
    }
}
