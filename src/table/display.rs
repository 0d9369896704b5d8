//! A first look at a table.

use std::fmt;
use std::iter::once;

use super::Table;
use crate::text::{counted, write_table};

const SHOWN_ROWS: usize = 10;
const SHOWN_COLUMNS: usize = 12;

/// The names, types and first cells of the first columns, and then the table's size.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |first: String, cell: &dyn Fn(usize) -> String| {
            once(first).chain((0..self.ncols().min(SHOWN_COLUMNS)).map(cell)).collect()
        };
        let mut lines = vec![
            line(String::new(), &|at| self.names()[at].clone()),
            line(String::new(), &|at| self.columns[at].column_type().to_string()),
        ];
        for row in 0..self.rows.min(SHOWN_ROWS) {
            let number = self.row_number(row).to_string();
            lines.push(line(number, &|at| self.columns[at].get(row).to_string()));
        }
        write_table(f, &lines)?;
        writeln!(f, "{}, {}", counted(self.rows, "row"), counted(self.ncols(), "column"))
    }
}
