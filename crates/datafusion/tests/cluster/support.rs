//! Data, and the comparison of two models.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glmfit::stream::StandardErrors;
use glmfit::{Formula, GlmBuilder, Model, Table};
use glmfit_datafusion::datafusion::arrow::array::{
    ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, Float32Array, Float64Array,
    Int64Array, RecordBatch, StringViewArray,
};
use glmfit_datafusion::datafusion::arrow::datatypes::Int8Type;
use glmfit_datafusion::datafusion::parquet::arrow::ArrowWriter;

/// Its columns have names that would be misread as SQL, and are of many types.
pub const AWKWARD: &str = "claims ~ `Car.Age` + `a \"b\" c` + `x'); DROP TABLE t; --` + urban + region \
                           + offset(log(years))";

/// Some of `all` rows, which are sorted by region. Most columns have gaps.
pub fn policies(rows: Range<usize>, all: usize) -> RecordBatch {
    let draw = |row: usize, prime: f64| (row as f64 * prime.sqrt()).fract();
    let kept = |every: usize| rows.clone().map(move |row| (row % every != 1).then_some(row));
    let claims = |row| (draw(row, 2.0) * (2.0 + 3.0 * draw(row, 3.0))) as i64;
    let region = |row: usize| ["south", "east", "west", "north"][4 * row / all];
    let cover = |row| ["basic", "full", "fleet"][(3.0 * draw(row, 5.0)) as usize];
    let years = Decimal128Array::from_iter_values(rows.clone().map(|row| 50 + row as i128 % 120));
    let columns: [(&str, ArrayRef); 10] = [
        ("claims", Arc::new(Int64Array::from_iter(kept(97).map(|row| row.map(claims))))),
        ("Car.Age", Arc::new(Float64Array::from_iter(kept(89).map(|row| Some(draw(row?, 3.0)))))),
        ("a \"b\" c", Arc::new(StringViewArray::from_iter(kept(83).map(|row| row.map(cover))))),
        (
            "x'); DROP TABLE t; --",
            Arc::new(Float32Array::from_iter_values(rows.clone().map(|row| draw(row, 7.0) as f32))),
        ),
        (
            "urban",
            Arc::new(BooleanArray::from_iter(kept(79).map(|row| Some(draw(row?, 11.0) < 0.3)))),
        ),
        (
            "region",
            Arc::new(DictionaryArray::<Int8Type>::from_iter(kept(73).map(|row| row.map(region)))),
        ),
        ("years", Arc::new(years.with_precision_and_scale(5, 2).unwrap())),
        (
            "Firm.Id",
            Arc::new(Int64Array::from_iter(kept(71).map(|row| Some(row? as i64 * 7 % 301)))),
        ),
        ("town", Arc::new(Int64Array::from_iter_values(rows.clone().map(|row| row as i64 % 1400)))),
        (
            "trade",
            Arc::new(Int64Array::from_iter_values(
                rows.clone().map(|row| (1400.0 * draw(row, 13.0)) as i64),
            )),
        ),
    ];
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, cells)| (name, cells, true)))
        .unwrap()
}

pub fn write(path: &Path, batch: &RecordBatch) {
    let mut writer =
        ArrowWriter::try_new(File::create(path).unwrap(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.close().unwrap();
}

/// Writes the policies as so many files, and returns them as one table.
pub fn write_policies(folder: &Path, rows: usize, files: usize) -> Table {
    for file in 0..files {
        let batch = policies(file * rows / files..(file + 1) * rows / files, rows);
        write(&folder.join(format!("{file}.parquet")), &batch);
    }
    Table::from_arrow(&[policies(0..rows, rows)]).unwrap()
}

pub fn in_memory(
    builder: &GlmBuilder,
    formula: &str,
    table: &Table,
    errors: &StandardErrors,
) -> Model {
    match errors {
        StandardErrors::ClusteredBy(column) => {
            let model = builder.fit_formula(Formula::new(formula).require(column), table);
            model.unwrap().with_clusters(table, column).unwrap()
        }
        StandardErrors::Of(kind) => {
            builder.fit_formula(formula, table).unwrap().with_covariance(table, *kind).unwrap()
        }
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub fn assert_same(found: &Model, expected: &Model) {
    let figures = |model: &Model| {
        let fit = model.fit();
        let totals = [fit.deviance(), fit.null_deviance(), fit.aic()];
        Vec::from_iter(
            fit.coefficients().iter().chain(fit.standard_errors()).chain(&totals).copied(),
        )
    };
    assert_eq!(found.fit().names(), expected.fit().names());
    assert_eq!(found.row_counts(), expected.row_counts());
    assert_eq!(found.fit().warnings(), expected.fit().warnings());
    assert_eq!(found.fit().covariance_kind(), expected.fit().covariance_kind());
    for (a, b) in figures(found).into_iter().zip(figures(expected)) {
        assert!(
            a == b
                || (a.is_nan() && b.is_nan())
                || approx::relative_eq!(a, b, max_relative = 1e-7, epsilon = 1e-9),
            "{a} against {b}\n{found}\n{expected}"
        );
    }
}
