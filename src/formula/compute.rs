//! A new column from an expression.

use super::compile::{Compiler, Type};
use super::input::Columns;
use super::learn::Inquiry;
use super::levels::Levels;
use super::variable::Fault;
use super::{FormulaError, parser};
use crate::error::Result;
use crate::table::{Column, Factor, Scheme, Table};

impl Table {
    /// The value in each row of an expression in the notation of formulas, as inside `I()`.
    ///
    /// A model does not remember how such a column was made, so new data need it too. Write a
    /// transformation that learns from the data, such as `scale(x)`, in the formula instead.
    ///
    /// ```
    /// use glmfit::Table;
    ///
    /// let mut policies = Table::new().with("age", [19, 44])?.with("months", [6, 18])?;
    /// policies.add_column("years", policies.compute("months / 12")?)?;
    /// policies.add_column("band", policies.compute("cut(age, c(17, 25, Inf))")?)?;
    /// assert_eq!(policies.column("years")?.numbers().unwrap(), [0.5, 1.5]);
    /// assert_eq!(policies.column("band")?.levels().unwrap(), ["(17,25]", "(25,Inf]"]);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is not an expression of these columns, gives several columns, or is infinite or
    /// undefined in a row whose cells are present.
    pub fn compute(&self, expression: &str) -> Result<Column> {
        self.column_from(expression).map_err(|error| FormulaError::about("expression", error))
    }

    fn column_from(&self, text: &str) -> Result<Column> {
        let (expression, inquiry) = (parser::expression(text)?, Inquiry::of_table(self));
        let mut compiler = Compiler::new(text, &inquiry);
        compiler.this_table_only = true;
        let typed = compiler.variable(&expression)?;
        let columns = Columns::bind(&compiler.inputs, self)?;
        match typed.kind {
            Type::Basis(_) => Err(compiler.invalid(&expression, "this is several columns")),
            Type::Boolean => Ok(Column::from_values(columns.values(&typed.program).into(), true)),
            Type::Categories(categories) => {
                let (ordered, levels) = (categories.ordered, Levels::from(categories.levels));
                let codes = columns.codes(&typed.program, &levels).into();
                let levels = levels.labels().into();
                let scheme = Scheme { ordered, ..Scheme::default() };
                Ok(Column::declared(Factor { codes, levels, scheme, untyped: false }))
            }
            Type::Number => {
                let variable = typed.into_variable(expression.label());
                let values = variable.evaluate(&columns);
                let mut faults = variable.faults(&values, &columns);
                faults.retain(|&(_, fault)| fault == Fault::NotFinite);
                let Some(&(at, _)) = faults.first() else {
                    return Ok(Column::from_values(values.into_numbers().into(), false));
                };
                let (count, row, value) = (faults.len(), self.row_number(at), values.get(at));
                Err(FormulaError::NotFinite { variable: variable.label, count, row, value }.into())
            }
        }
    }
}
