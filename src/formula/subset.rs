//! Choosing rows by a condition.

use std::str::FromStr;

use super::compile::{Compiler, Type};
use super::input::{Columns, Input};
use super::learn::Inquiry;
use super::program::Program;
use super::syntax::Expr;
use super::{FormulaError, parser};
use crate::error::{Error, Result};
use crate::table::Table;

/// A test of each row in the notation of formulas, such as `age >= 18 & region %in% c("N", "S")`.
///
/// [`Table::subset`] takes the text. Parse it first to learn which columns to read.
///
/// ```
/// let condition: glmfit::formula::Condition = "age >= 18 & area == '01'".parse()?;
/// assert_eq!((condition.columns(), condition.codes()), (vec!["age", "area"], vec!["area"]));
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    expression: Expr,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let expression = parser::expression(text).map_err(in_condition)?;
        Ok(Self { text: text.into(), expression })
    }
}

impl Condition {
    /// The names of the columns that it reads.
    pub fn columns(&self) -> Vec<&str> {
        self.expression.names()
    }

    /// Those of them that it takes as typed; see [`Formula::codes`](crate::Formula::codes).
    pub fn codes(&self) -> Vec<&str> {
        self.expression.codes()
    }

    /// Learns what the condition needs from rows in batches, as [`Formula::learn`](super::Formula) does.
    #[cfg(feature = "csv")]
    pub(crate) fn learn(
        &self,
        schema: &Table,
        ask: impl FnMut(&super::Question) -> Result<super::Answer>,
    ) -> Result<Sieve> {
        Inquiry::in_rounds(schema, ask, |inquiry| inquiry.attempt(|| self.compile(inquiry)))
    }

    /// The condition for just this batch, unless it needs a statistic of all the rows.
    #[cfg(feature = "csv")]
    pub(crate) fn for_batch(&self, batch: &Table) -> Option<Sieve> {
        let inquiry = Inquiry::of_table(batch);
        self.compile(&inquiry).ok().filter(|_| !inquiry.has_summarised.get())
    }

    fn compile<'a>(&'a self, inquiry: &'a Inquiry<'a>) -> Result<Sieve> {
        let mut compiler = Compiler::new(&self.text, inquiry);
        compiler.this_table_only = true;
        let typed = compiler.compile(&self.expression).and_then(|typed| match typed.kind {
            Type::Boolean => Ok(typed),
            _ => Err(compiler.invalid(&self.expression, "a condition must be true or false")),
        });
        let program = typed.map_err(in_condition)?.program;
        Ok(Sieve { inputs: compiler.inputs, program })
    }
}

fn in_condition(error: Error) -> Error {
    FormulaError::about("condition", error)
}

/// A condition that has learnt what it needs from the data.
pub(crate) struct Sieve {
    inputs: Vec<Input>,
    program: Program,
}

impl Sieve {
    /// Whether the condition is true in each row.
    pub fn apply(&self, table: &Table) -> Result<Vec<bool>> {
        Ok(Columns::bind(&self.inputs, table)?.map(&self.program, |truth| truth == 1.0))
    }
}

impl Table {
    /// The rows for which a [`Condition`] is true. Those for which it is missing are left out, as in R.
    ///
    /// # Errors
    ///
    /// If the text is not a condition on these columns.
    pub fn subset(&self, condition: &str) -> Result<Self> {
        let condition: Condition = condition.parse()?;
        let keep = condition.compile(&Inquiry::of_table(self))?.apply(self)?;
        Ok(self.filter(|row| keep[row]))
    }
}
