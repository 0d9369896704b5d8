//! Learning from batches is held against learning from one table, which the tests hold against R.

use rand::{Rng, SeedableRng};
use serde_json::Value;

use super::{Answer, Question};
use crate::formula::{Encoding, RowCounts};
use crate::{Formula, Result, Table};

/// Sorted by `g`. The level `gone` is only in rows that miss `z`, and `late` starts out missing.
fn rows(range: std::ops::Range<usize>) -> Table {
    let random = |row: usize, stream: u64| {
        rand_chacha::ChaCha8Rng::seed_from_u64(row as u64 * 8 + stream).random::<f64>()
    };
    let numbers = |of: &dyn Fn(usize) -> f64| range.clone().map(of).collect::<Vec<_>>();
    let g = |row: usize| ["m", "gone", "b", "Z", "a"][(row / 8000).min(4)];
    let late = |row: usize| (row >= 20_000).then_some(["10", "9", "100"][row % 3]);
    let z = |row| if g(row) == "gone" { f64::NAN } else { (12.0 * random(row, 2)).exp() };
    let columns = [
        ("y", numbers(&|row| (3.0 * random(row, 0)).floor())),
        ("x", numbers(&|row| random(row, 1) - 0.3)),
        ("z", numbers(&z)),
        ("time", numbers(&|row| 1.7e12 + row as f64 / 1000.0)),
        ("year", numbers(&|row| 2030.0 - (row / 3000) as f64)),
        ("n", numbers(&|row| (4.0 * random(row, 3)).floor())),
    ];
    let table = columns.into_iter().fold(Table::new(), |t, (name, x)| t.with(name, x).unwrap());
    let table = table.with("g", range.clone().map(g).collect::<Vec<_>>()).unwrap();
    let table = table.with("late", range.clone().map(late).collect::<Vec<_>>()).unwrap();
    table.numbered_after(range.start)
}

fn batches() -> Vec<Table> {
    [30_000..40_000, 0..1, 1..1, 9000..30_000, 1..9000].map(rows).into()
}

fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    let text = serde_json::to_string(value).unwrap();
    assert!(text.len() < 8 << 20);
    serde_json::from_str(&text).unwrap()
}

fn learn(formula: &Formula, batches: &[Table]) -> (Result<(Encoding, RowCounts)>, usize) {
    let mut rounds = 0;
    let learnt = formula.learn(&batches[0], |question: &Question| {
        let (question, mut total) = (sent(question), Answer::default());
        rounds += 1;
        batches.iter().try_for_each(|batch| total.merge(sent(&question.answer(batch)?)))?;
        Ok(sent(&total))
    });
    (learnt, rounds)
}

fn is_close(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= 1e-11 * (1.0 + a.abs().min(1e3))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b))
        }
        (Value::Object(a), Value::Object(b)) => a.iter().all(|(key, a)| is_close(a, &b[key])),
        _ => a == b,
    }
}

#[test]
fn batches_teach_what_the_whole_table_does_in_few_rounds() {
    let (whole, batches) = (rows(0..40_000), batches());
    let cases = [
        (Formula::new("y ~ x + g * factor(year) + z + I(g == 'b') + offset(log(z))"), 1),
        (Formula::new("y ~ . - time").categorical_response().weights("n"), 1),
        (Formula::new("I(y > 0) ~ relevel(g, ref = 'b') + late").event("FALSE").require("z"), 2),
        (Formula::new("y ~ factor(g, levels = c('b', 'a', 'none')) + x"), 2),
        (Formula::new("y ~ scale(time) + scale(x, center = 1) + cut(x, 5)").frequencies("n"), 2),
        (Formula::new("y ~ poly(x, 3) + poly(year, 2)").frequencies("n"), 6),
        (Formula::new("y ~ ns(z, df = 6) + bs(x, df = 7, Boundary.knots = c(0, 0.5))"), 4),
        (Formula::new("y ~ cut(x, quantile(x)) + I(z > median(z))").frequencies("n"), 4),
    ];
    for (formula, most_rounds) in cases {
        let frame = formula.frame(&whole).unwrap();
        let (learnt, rounds) = learn(&formula, &batches);
        let (encoding, counts) = learnt.unwrap();
        let [a, b] = [&encoding, frame.encoding()].map(|e| serde_json::to_value(e).unwrap());
        assert!(is_close(&a, &b), "{a}\n{b}");
        assert_eq!(&counts, frame.row_counts());
        assert!(rounds <= most_rounds, "{} took {rounds} rounds", formula.text());
    }
}

#[test]
fn batches_are_refused_as_the_whole_table_is() {
    let (whole, batches) = (rows(0..40_000), batches());
    let mistakes = [
        "y ~ log(x)",
        "y ~ poly(n, 4)",
        "y ~ relevel(g, ref = 'B')",
        "y ~ factor(year > 2020, levels = 'TRUE')",
        "y ~ ifelse(g == 'gone', z, NA)",
        "y ~ scale(x) + yeer",
    ];
    for formula in mistakes.map(Formula::new) {
        let expected = formula.frame(&whole).unwrap_err().to_string();
        assert_eq!(learn(&formula, &batches).0.unwrap_err().to_string(), expected);
    }
    let (learnt, _) = learn(&Formula::new("y ~ g"), &[rows(0..0)]);
    assert!(matches!(learnt, Err(crate::Error::NoRows)));
}

#[test]
fn identifiers_are_refused_by_name() {
    let batch = |start: i32| {
        let ids = start..start + 30_000;
        let table = Table::new().with("y", ids.clone().collect::<Vec<_>>()).unwrap();
        table.with("id", ids.map(|id| format!("P{id}")).collect::<Vec<_>>()).unwrap()
    };
    let batches = [batch(0), batch(30_000)];
    for (formula, name) in [("y ~ id", "`id`"), ("y ~ factor(-y)", "`-y`")] {
        let message = learn(&Formula::new(formula), &batches).0.unwrap_err().to_string();
        assert!(message.starts_with(&format!("{name} has over 50000")), "{message}");
    }
}
