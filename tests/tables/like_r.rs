//! Designs against R's `model.matrix`, from tests/r/formulas.R.

use glmfit::formula::Encoding;
use glmfit::ndarray::Array2;
use glmfit::{Formula, Table};
use serde::Deserialize;

use crate::csv;

#[derive(Deserialize)]
struct Expected {
    train: String,
    new: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    formula: String,
    intercept: bool,
    names: Vec<String>,
    terms: Vec<String>,
    assign: Vec<usize>,
    rows: Vec<usize>,
    x: Vec<Vec<f64>>,
    new_x: Option<Vec<Vec<f64>>>,
    new_offset: Option<Vec<f64>>,
}

fn expected() -> (Table, Table, Vec<Case>) {
    let Expected { train, new, cases } =
        serde_json::from_str(include_str!("../expected/formulas.json")).unwrap();
    (csv(&train), csv(&new), cases)
}

fn close(got: &[f64], want: &[f64]) -> bool {
    got.len() == want.len()
        && got.iter().zip(want).all(|(a, b)| (a - b).abs() <= 1e-10 * b.abs().max(1.0))
}

fn same_matrix(got: &Array2<f64>, want: &[Vec<f64>]) -> bool {
    close(got.as_slice().unwrap(), &want.concat())
}

#[test]
fn training_designs_have_rs_names_order_and_values() {
    let (train, _, cases) = expected();
    let mut wrong = Vec::new();
    for case in cases {
        let frame = Formula::new(&case.formula).frame(&train).expect(&case.formula);
        let encoding = frame.encoding();
        let terms = encoding.terms().iter().enumerate();
        let checks = [
            encoding.column_names() == case.names,
            encoding.has_intercept() == case.intercept,
            encoding.terms().iter().map(|term| term.label()).eq(&case.terms),
            terms.flat_map(|(at, term)| term.columns().map(move |_| at)).eq(case.assign),
            frame.rows() == case.rows,
            same_matrix(&frame.data().x().to_dense(), &case.x),
        ];
        if checks.contains(&false) {
            let (formula, got) = (case.formula, encoding.column_names());
            wrong.push(format!("{formula}: {checks:?}\n got {got:?}\nwant {:?}", case.names));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_saved_encoding_gives_new_rows_rs_values_by_table_and_by_record() {
    let (train, new, cases) = expected();
    for case in cases {
        let Some(want) = &case.new_x else { continue };
        let frame = Formula::new(&case.formula).frame(&train).unwrap();
        let saved = serde_json::to_string(frame.encoding()).unwrap();
        let encoding: Encoding = serde_json::from_str(&saved).unwrap();
        let encoded = encoding.encode(&new).unwrap();
        let matrix = encoded.design.to_dense();
        assert!(same_matrix(&matrix, want), "{}\n{matrix}\n{want:?}", case.formula);
        assert_eq!(matrix, frame.encoding().encode(&new).unwrap().design.to_dense());
        let offset = encoded.offset.as_ref().map_or(vec![], |offset| offset.to_vec());
        assert!(close(&offset, &case.new_offset.unwrap_or_default()), "{}", case.formula);

        for (at, &row) in encoded.rows.iter().enumerate() {
            let field = |input: &glmfit::formula::Input| new.column(input.name()).unwrap().get(row);
            let record: Vec<_> = encoding.inputs().iter().map(field).collect();
            let mut dense = vec![0.0; matrix.ncols()];
            let got = encoding.encode_record(&record, |column, x| dense[column] += x).unwrap();
            assert_eq!(dense, matrix.row(at).to_vec(), "{}", case.formula);
            assert_eq!(got, Ok(offset.get(at).copied().unwrap_or(0.0)));
        }
    }
}
