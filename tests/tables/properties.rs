//! No input makes the parser or the reader panic, and the reader returns what was written.

use glmfit::{ColumnType, CsvOptions, Formula};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{cells, csv, numbers};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

fn words(list: &'static str) -> impl Strategy<Value = &'static str> {
    select(list.split(' ').collect::<Vec<_>>())
}

/// Text that mostly parses, so that it reaches the algebra and the functions.
fn expression() -> impl Strategy<Value = String> {
    let leaf =
        words("x x x g g t k k . 0 1 2 3 -1 0.5 1e308 NA Inf TRUE 'a' c(1,3) c('a','b') c() 1:3");
    leaf.prop_map(String::from).prop_recursive(3, 12, 3, |inner| {
        let function = words(
            "I log scale pmin ifelse is.na cut factor relevel offset cbind poly ns bs mean sd quantile seq c",
        );
        let name = words("        df= knots= levels= labels= Boundary.knots= degree=");
        let arguments = vec((name, inner.clone()).prop_map(|(name, value)| format!("{name}{value}")), 1..4);
        prop_oneof![
            (inner.clone(), words("+ + - * : / ^ %in% == < & %%"), inner).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            (function, arguments).prop_map(|(name, list)| format!("{name}({})", list.join(","))),
        ]
    })
}

fn exercise(formula: &str) {
    thread_local!(static TABLE: glmfit::Table =
        csv("y,x,g,t,k\n1,0.5,a,true,01\n2,3,b,false,2\n0,,a,true,2\n4,-2,c,,3\n3,7,,false,3\n5,1,b,true,01\n"));
    TABLE.with(|table| match Formula::new(formula).frame(table) {
        Ok(frame) => {
            let again = frame.encoding().frame(table).unwrap();
            assert_eq!(again.rows(), frame.rows());
            assert_eq!(again.data().x().to_dense().ncols(), frame.encoding().column_names().len());
            let saved = serde_json::to_string(frame.encoding()).unwrap();
            serde_json::from_str::<glmfit::formula::Encoding>(&saved)
                .unwrap()
                .encode(table)
                .unwrap();
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    });
}

proptest! {
    #![proptest_config(config(20_000))]

    #[test]
    fn any_text_is_a_formula_or_an_error(text in "(y ~ )?[-+*/:^()~,=<>!&|%`'\"\\\\. xgé0-9eL\n]{0,16}") {
        exercise(&text);
    }

    #[test]
    fn any_expression_is_a_design_or_an_error(right in expression()) {
        exercise(&format!("y ~ {right}"));
        exercise(&format!("{right} ~ k"));
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn any_bytes_are_a_table_or_an_error(
        bytes in vec(prop_oneof![8 => select(&b",,;\t\n\n\r\"\" ab01.-#"[..]), 1 => any::<u8>()], 0..60),
    ) {
        if let Ok(table) = CsvOptions::new().read(&bytes[..]) {
            let length = |name: &String| table.column(name).unwrap().len();
            prop_assert!(table.names().iter().all(|name| length(name) == table.nrows()));
        }
    }

    #[test]
    fn written_cells_are_read_back_exactly(
        rows in vec(("-?[1-9][0-9]{0,9}(\\.[0-9]{1,9})?(e-?[0-9])?", "[a-z][a-z,;\"\n ]{0,5}[a-z]"), 1..20),
    ) {
        let line = |(number, text): &(String, String)| format!("{number},\"{}\"\n", text.replace('"', "\"\""));
        let file = format!("x,g\n{}", rows.iter().map(line).collect::<String>());
        let table = CsvOptions::new().column_type("g", ColumnType::Categorical).read(file.as_bytes()).unwrap();
        let (xs, gs): (Vec<f64>, Vec<String>) = rows.into_iter().map(|(x, g)| (x.parse::<f64>().unwrap(), g)).unzip();
        prop_assert_eq!((numbers(&table, "x"), cells(&table, "g")), (&xs[..], gs));
    }
}
