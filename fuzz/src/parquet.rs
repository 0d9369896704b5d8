//! Any bytes, as a Parquet file, give a table or an error.

#![no_main]

use std::sync::LazyLock;

use glmfit::Table;
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(
    // The reader turns the `parquet` crate's panics into errors. libFuzzer's hook would abort first.
    init: std::panic::set_hook(Box::new(|_| {})),
    |bytes: &[u8]| {
        std::fs::write(FILE.path(), bytes).unwrap();
        if let Ok(table) = Table::read_parquet(FILE.path()).map_err(|error| error.to_string()) {
            for column in table.names().iter().flat_map(|name| table.column(name)) {
                assert_eq!(column.len(), table.nrows());
            }
        }
    }
);
