//! Which columns to read, and how.

use super::CsvOptions;
use super::decimal::Decimal;
use super::grid::Dialect;
use super::layout::Layout;
use super::missing::Missing;
use super::styles::Styles;
use crate::table::names::Names;
use crate::table::{ColumnType, DecimalMark, TableError, cell};

/// What to do with each row.
pub(super) struct Plan {
    pub dialect: Dialect,
    pub missing: Missing,
    pub columns: Vec<PlannedColumn>,
}

pub(super) struct PlannedColumn {
    pub name: String,
    /// Its place in a row.
    pub cell: usize,
    pub declared: Option<ColumnType>,
    pub as_numbers: bool,
    pub decimal: DecimalMark,
    /// No cell has yet shown that a point is its decimal mark, and it might group digits.
    pub may_group: bool,
    /// How its numbers have been written so far, if it is watched for two spellings of one.
    pub styles: Option<Styles>,
}

impl Plan {
    /// The plan, and the names of the columns that it leaves unread.
    pub fn new(layout: &Layout, options: &CsvOptions) -> Result<(Self, Vec<String>), TableError> {
        let (width, keep_empty_rows) = (layout.header.len(), options.keep_empty_rows);
        let empty_line = (keep_empty_rows && width == 1).then_some(layout.line_break);
        let dialect = Dialect { delimiter: layout.delimiter, width, keep_empty_rows, empty_line };
        let (columns, unread) = choose_columns(layout, options)?;
        Ok((Self { dialect, missing: options.missing.clone(), columns }, unread))
    }
}

/// The columns to read, and the names of the others. A column without a name is neither.
fn choose_columns(
    layout: &Layout,
    options: &CsvOptions,
) -> Result<(Vec<PlannedColumn>, Vec<String>), TableError> {
    let (mut names, mut columns) = (Names::default(), Vec::new());
    for (cell, name) in layout.header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        names.push(name)?;
        let (name, Decimal { mark: decimal, may_group }) = (name.clone(), layout.decimals[cell]);
        let styles = options.codes.is_none().then(Styles::default);
        columns.push(PlannedColumn {
            name,
            cell,
            declared: None,
            as_numbers: false,
            decimal,
            may_group,
            styles,
        });
    }
    let mut wanted = vec![options.columns.is_none(); columns.len()];
    for name in options.columns.iter().flatten() {
        names.alike(name).iter().for_each(|&position| wanted[position] = true);
    }
    for (name, kind) in &options.types {
        let position = names.position(name, &[])?;
        (columns[position].declared, columns[position].styles) = (Some(*kind), None);
        wanted[position] = true;
    }
    let mut is_code = vec![false; layout.header.len()];
    for &position in options.codes.iter().flatten().flat_map(|name| names.alike(name)) {
        is_code[columns[position].cell] = true;
    }
    let (mut read, mut unread) = (Vec::new(), Vec::new());
    for (mut column, wanted) in columns.into_iter().zip(wanted) {
        if !wanted {
            unread.push(column.name);
            continue;
        }
        column.as_numbers = match column.declared {
            Some(kind) => kind == ColumnType::Numeric,
            None => !is_code[column.cell] && starts_with_numbers(layout, &column, options),
        };
        read.push(column);
    }
    Ok((read, unread))
}

/// Whether the sample has a number in this column, or nothing at all. Words alone may be levels,
/// even those that spell a missing number, and so may numbers of which one has two spellings.
fn starts_with_numbers(layout: &Layout, column: &PlannedColumn, options: &CsvOptions) -> bool {
    let cells = (layout.cells(column.cell))
        .filter(|cell| !cell::is_missing_text(cell) && !options.missing.has_word(cell));
    let is_number =
        |cell: &String| cell::number(cell, column.decimal).is_some_and(|value| !value.is_nan());
    cells.clone().next().is_none()
        || (cells.clone().any(is_number) && cell::twins(cells, column.decimal).is_none())
}
