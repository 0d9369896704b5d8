//! Arrow batches and Parquet files.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, DictionaryArray, Int32Array, Int64Array,
    RecordBatch, StringArray, TimestampSecondArray,
};
use glmfit::{ColumnType, Table};
use parquet::arrow::ArrowWriter;

use crate::{assert_refused, cells};

fn batch() -> RecordBatch {
    let columns: [(&str, ArrayRef); 5] = [
        ("count", Arc::new(Int32Array::from(vec![Some(3), None]))),
        ("ok", Arc::new(BooleanArray::from(vec![None, Some(true)]))),
        ("area", Arc::new(StringArray::from(vec!["01", "NA"]))),
        ("size", Arc::new(DictionaryArray::<Int8Type>::from_iter([Some("S"), None]))),
        ("day", Arc::new(Date32Array::from(vec![0, 31]))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

#[test]
fn batches_join_with_their_types_and_nulls() {
    let table = Table::from_arrow(&[batch(), batch().slice(0, 1)]).unwrap();
    let rows: Vec<_> = table.names().iter().map(|name| cells(&table, name).join(" ")).collect();
    assert_eq!(
        rows,
        ["3 NA 3", "NA TRUE NA", "01 NA 01", "S NA S", "1970-01-01 1970-02-01 1970-01-01"]
    );
    assert_eq!(table.column("ok").unwrap().column_type(), ColumnType::Boolean);
    assert_eq!(table.column("area").unwrap().levels().unwrap(), ["01", "NA"]);
    assert_refused(Table::from_arrow(&[batch(), batch().project(&[1]).unwrap()]), &["different"]);
}

#[test]
fn parquet_is_read_whole_or_by_column() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_refused(Table::read_parquet(file.path()), &["Parquet"]);
    let mut writer = ArrowWriter::try_new(file.as_file(), batch().schema(), None).unwrap();
    writer.write(&batch()).unwrap();
    writer.close().unwrap();
    assert_eq!(cells(&Table::read_parquet(file.path()).unwrap(), "size"), ["S", "NA"]);
    let some = Table::read_parquet_columns(file.path(), &["Count", "are"]).unwrap();
    assert_eq!((some.names(), some.nrows()), (&["count".into()][..], 2));
    assert_refused(some.column("are"), &["did you mean `area`"]);
}

fn one_column(array: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("x", array, true)]).unwrap()
}

#[test]
fn a_time_in_a_named_zone_is_given_in_utc() {
    let times = TimestampSecondArray::from(vec![60]).with_timezone("Europe/Paris");
    let table = Table::from_arrow(&[one_column(Arc::new(times))]).unwrap();
    assert_eq!(cells(&table, "x"), ["1970-01-01T00:01:00Z"]);
}

#[test]
fn bytes_that_are_not_text_are_not_taken_as_missing() {
    let bytes = BinaryArray::from_iter_values([b"a", b"\xff"]);
    assert_refused(Table::from_arrow(&[one_column(Arc::new(bytes))]), &["column \"x\""]);
}

#[test]
fn long_identifiers_stay_distinct() {
    let batches = [vec![Some(7), None], vec![Some(1 << 60), Some((1 << 60) + 1)], vec![Some(7)]];
    let batches = batches.map(|ids| one_column(Arc::new(Int64Array::from(ids))));
    let mut table = Table::from_arrow(&batches).unwrap();
    assert_eq!(table.column("x").unwrap().column_type(), ColumnType::Numeric);
    table.set_type("x", ColumnType::Categorical).unwrap();
    assert_eq!(cells(&table, "x"), ["7", "NA", "1152921504606846976", "1152921504606846977", "7"]);
}

/// This byte is in the Arrow schema that the file carries, and makes a type that does not exist.
#[test]
fn a_file_that_makes_the_decoder_panic_is_refused() {
    let mut bytes = include_bytes!("../data/warpbreaks.parquet").to_vec();
    bytes[1039] = b'a';
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    assert_refused(Table::read_parquet(&file), &["Parquet"]);
}
