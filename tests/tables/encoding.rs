//! What a formula learns, and how new data meet it.

use glmfit::formula::{Encoding, Gap};
use glmfit::{ColumnType, Formula, Table, Value};

use crate::{assert_refused, column_names, csv};

fn learn(formula: impl Into<Formula>, table: &Table) -> Encoding {
    Encoding::clone(formula.into().frame(table).unwrap().encoding())
}

#[test]
fn codes_keep_their_spelling() {
    let table = csv("y,area\n1,01\n2,2A\n3,75\n4,2E1\n5,1\n");
    let encoding = learn("y ~ factor(area)", &table);
    assert_eq!(encoding.inputs()[0].levels().unwrap(), ["01", "1", "2A", "2E1", "75"]);
    let columns = |new: &Table| {
        encoding
            .encode(new)
            .unwrap()
            .design
            .to_dense()
            .rows()
            .into_iter()
            .map(|row| row.iter().position(|&x| x == 1.0))
            .collect::<Vec<_>>()
    };
    assert_eq!(columns(&csv("area\n01\n75\n1\n")), [None, Some(3), Some(0)]);
    let typed = encoding.csv_options().read(&b"area,other\n2E1,x\n,\n"[..]).unwrap();
    assert_eq!((typed.nrows(), columns(&typed)), (2, vec![Some(2)]));

    let digits = csv("y,area\n1,10\n2,02\n3,01\n");
    assert_eq!(column_names("y ~ factor(area)", &digits), ["factor(area)02", "factor(area)10"]);
    assert_eq!(column_names("y ~ area", &digits), ["area"]);
}

#[test]
fn each_new_row_has_a_design_or_a_reason() {
    let table = csv("y,g,x,k\n1,a,1,4\n2,b,2,6\n3,a,3,6\n4,c,NA,4\n");
    let encoding = learn("y ~ g + log(x) + factor(k)", &table);
    let inputs: Vec<_> = encoding.inputs().iter().map(|i| (i.name(), i.column_type())).collect();
    use ColumnType::{Categorical, Numeric};
    assert_eq!(inputs, [("g", Categorical), ("x", Numeric), ("k", Numeric)]);

    let new = csv("k,g,x\n4,b,1\n4,c,1\n4,c,\n6,a,0\n8,a,1\n");
    let unseen = |variable: &str, level: &str| Gap::UnseenLevel {
        variable: variable.into(),
        level: level.into(),
    };
    let gaps = [
        (1, unseen("g", "c")),
        (2, Gap::Missing { variable: "log(x)".into() }),
        (3, Gap::NotFinite { variable: "log(x)".into(), value: f64::NEG_INFINITY }),
        (4, unseen("factor(k)", "8")),
    ];
    let encoded = encoding.encode(&new).unwrap();
    assert_eq!((&encoded.rows[..], &encoded.gaps[..]), (&[0][..], &gaps[..]));
    for (row, gap) in gaps {
        let record = ["g", "x", "k"].map(|name| new.column(name).unwrap().get(row));
        assert_eq!(encoding.encode_record(&record, |_, _| panic!("visited")).unwrap(), Err(gap));
    }
    assert_refused(encoding.encode(&csv("g,x,k\na,1,4\na,many,4\n")), &["`x`", "row 2", "many"]);
    assert_refused(encoding.encode(&csv("g,x\na,1\n")), &["no column `k`"]);
    assert_refused(
        encoding.encode_record(&["a".into(), "many".into(), 4.into()], |_, _| ()),
        &["`x`"],
    );
    assert_refused(encoding.encode_record(&[Value::Missing], |_, _| ()), &["expected 3"]);
}

#[test]
fn dropped_rows_are_counted_by_variable() {
    let table = csv("y,x,w,id,unused\n1,1,1,a,\n,2,1,a,\n,,1,a,\n4,4,0,a,\n5,5,2,,\n6,7,1,b,\n");
    let frame = Formula::new("y ~ . - unused").weights("w").require("id").frame(&table).unwrap();
    assert_eq!((frame.rows(), frame.encoding().column_names()), (&[0, 5][..], &["x".into()][..]));
    let counts = "2 of 6 rows used; missing: 1 in x, 2 in y, 1 in id; 1 of zero weight";
    assert_eq!(frame.row_counts().to_string(), counts);
    assert_eq!(frame.encoding().frame(&table).unwrap().rows(), frame.rows());
    assert_refused(Formula::new("y ~ unused").frame(&table), &["no rows", "6 in unused"]);
}

#[test]
fn frequencies_and_zero_weights_shape_what_is_learnt_as_rows_would() {
    let counted = csv("y,x,n,w\n1,1,3,1\n2,2,1,2\n3,4,2,1\n4,50,4,0\n5,7,1,1\n6,9,0,1\n7,11,2,1\n");
    let written = csv("y,x\n1,1\n1,1\n1,1\n2,2\n3,4\n3,4\n5,7\n7,11\n7,11\n");
    let text = "y ~ ns(x, 3) + poly(x, 2) + scale(x)";
    let design = |encoding: Encoding| encoding.encode(&counted).unwrap().design.to_dense();
    let got = design(learn(Formula::new(text).frequencies("n").weights("w"), &counted));
    assert!((got - design(learn(text, &written))).iter().all(|gap| gap.abs() < 1e-11));
}

#[test]
fn responses_become_classes_or_proportions() {
    let table = csv("s,f,said,size,x\n1,3,yes,10,1\n2,0,no,2,2\n0,0,yes,5,3\n");
    let y = |formula: Formula| formula.frame(&table).unwrap().data().y().to_vec();
    assert_eq!(y("cbind(s, f) ~ x".into()), [0.25, 1.0]);
    assert_eq!(y("said ~ x".into()), [1.0, 0.0, 1.0]);
    assert_eq!(y("size > 4 ~ x".into()), [1.0, 0.0, 1.0]);
    assert_eq!(y(Formula::new("said ~ x").event("no")), [0.0, 1.0, 0.0]);
    assert_refused(Formula::new("said ~ x").event("non").frame(&table), &["did you mean `no`"]);
    assert_refused(Formula::new("size ~ x").event("2").frame(&table), &["two levels"]);
    assert_refused(Formula::new("cbind(s, f - 1) ~ x").frame(&table), &["negative", "row 2"]);

    let frame = Formula::new("size ~ x").categorical_response().frame(&table).unwrap();
    assert_eq!(frame.encoding().response_levels().unwrap(), ["2", "5", "10"]);
    assert_eq!(frame.data().y().to_vec(), [2.0, 0.0, 1.0]);
    assert!(frame.encoding().response_is_ordered());
    assert!(!learn("said ~ x", &table).response_is_ordered());
}

#[test]
fn factors_can_be_coded_in_full_and_terms_know_their_margins() {
    let table = csv("y,g,k,x\n1,a,1,1\n2,b,2,2\n3,a,2,4\n");
    let full = Formula::new("y ~ g + factor(k) + x").code_in_full("k");
    assert_eq!(column_names(&full, &table), ["gb", "factor(k)1", "factor(k)2", "x"]);
    assert_refused(full.code_in_full("x").frame(&table), &["`x` is not a factor"]);

    let encoding = learn("y ~ g * x + k", &table);
    let [g, x, k, both] = encoding.terms() else { panic!("there should be four terms") };
    assert_eq!([g, x, k, both].map(|term| term.is_marginal_to(both)), [true, true, false, false]);
}

#[test]
fn a_damaged_encoding_is_refused_or_harmless() {
    let table = csv("y,g,x\n1,a,1\n2,b,2\n3,a,4\n4,b,8\n5,a,9\n");
    let saved = serde_json::to_string(&learn(
        "y ~ g * bs(x, 4) + cut(x, c(0, 3, Inf)) + poly(x, 2)",
        &table,
    ))
    .unwrap();
    let mut refused = 0;
    for (at, _) in saved.match_indices(|c: char| c.is_ascii_digit()) {
        for digits in ["0", "7", "99"] {
            match serde_json::from_str::<Encoding>(
                &[&saved[..at], digits, &saved[at + 1..]].concat(),
            ) {
                Ok(encoding) => {
                    _ = encoding.encode(&table).map(|encoded| encoded.design.to_dense());
                    _ = encoding.encode_record(&["b".into(), 3.into()], |_, _| ());
                }
                Err(error) => refused += usize::from(error.to_string().contains("damaged")),
            }
        }
    }
    assert!(refused > 20);
}

#[test]
fn a_number_in_a_list_matches_a_code_by_its_value() {
    let table = csv("y,month\n1,01\n2,02\n3,11\n4,01\n");
    let frame = Formula::new("y ~ factor(month, 1:12) + I(factor(month) == 1)").frame(&table);
    let design = frame.unwrap().data().x().to_dense();
    assert_eq!(
        design.into_raw_vec_and_offset().0,
        [0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1].map(f64::from)
    );
    assert_refused(Formula::new("y ~ factor(month, c(1, '01'))").frame(&table), &["repeated"]);
}

#[test]
fn only_a_column_spelt_as_a_constant_takes_its_place() {
    let design = |text| {
        let table = csv(text);
        Formula::new("y ~ I(pi * PI)").frame(&table).unwrap().data().x().to_dense()[[0, 0]]
    };
    assert_eq!(design("y,PI\n1,2\n"), 2.0 * std::f64::consts::PI);
    assert_eq!(design("y,pi\n1,2\n"), 4.0);
}
