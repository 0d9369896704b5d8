//! Any bytes give a table or an error, and the same number of rows whole or in batches.

#![no_main]

use glmfit::{ColumnType, CsvOptions, DecimalMark, Formula, Table};

/// The input's length picks the options, so that any text file is a useful seed.
fn options(length: usize) -> CsvOptions {
    let options = CsvOptions::new();
    match length % 8 {
        0 => options.columns(["y", "x"]),
        1 => options.column_type("x", ColumnType::Numeric).missing(["-9", "none"]),
        2 => options.delimiter(b';').decimal_mark(DecimalMark::Comma),
        3 => options.keep_empty_rows(true).expecting(["y"]),
        _ => options,
    }
}

fn use_every_cell(table: &Table) {
    for name in table.names() {
        if let Ok(column) = table.column(name).map_err(|error| error.to_string()) {
            assert_eq!(column.len(), table.nrows());
            (0..column.len()).for_each(|row| _ = column.get(row));
        }
    }
    _ = Formula::new("y ~ .").frame(table).map_err(|error| error.to_string());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = options(bytes.len());
    let Ok(table) = options.read(bytes).map_err(|error| error.to_string()) else { return };
    use_every_cell(&table);
    let batches = options.batches(bytes).expect("what reads whole opens in batches");
    if let Ok(batches) = batches.collect::<glmfit::Result<Vec<_>>>() {
        assert_eq!(batches.iter().map(Table::nrows).sum::<usize>(), table.nrows());
    }
});
