//! Formulas that are wrong, or too large.

use glmfit::{Formula, Table};

use crate::{assert_refused, column_names, csv};

fn table() -> Table {
    csv("y,weight,g,one\n1,0,a,u\n2,2,b,u\n3,0,a,u\n5,4,c,u\n")
}

#[test]
fn a_mistake_is_marked_in_the_formula() {
    let message = Formula::new("y ~ g + log(wieght)").frame(&table()).unwrap_err().to_string();
    let lines = [
        "there is no column `wieght`; did you mean `weight`?",
        "  y ~ g + log(wieght)",
        "              ^^^^^^",
    ];
    assert_eq!(message, lines.join("\n"));
}

#[test]
fn each_kind_of_mistake_names_its_cause() {
    for (formula, words) in [
        ("y ~ g +", "expected a column"),
        ("y ~ (g", "expected `)`"),
        ("y ~ g)", "closes nothing"),
        ("~ g", "a response must come"),
        ("y + g", "expected `~`"),
        ("y ~ body weight", "backquotes"),
        ("y ~ `g", "not closed"),
        ("y ~ 2 * g", "inside I()"),
        ("y ~ g + (1 | g)", "random effects"),
        ("y ~ g:offset(weight)", "only variables can interact"),
        ("y ~ . - wait", "no column `wait`"),
        ("y ~ lgo(weight)", "did you mean `log`"),
        ("y ~ ns(weight, dof = 2)", "did you mean `df`"),
        ("y ~ log(g)", "`g` is text"),
        ("y ~ poly(weight, 3)", "distinct values"),
        ("y ~ poly(weight, y)", "a constant is needed"),
        ("y ~ bs(weight, knots = 9)", "between 0 and 4"),
        ("y ~ cut(weight, c(1, 1))", "different numbers"),
        ("y ~ relevel(g, 'z')", "no level `z`"),
        ("y ~ y + g", "cannot also be a predictor"),
        ("y ~ one", "only the level `u`"),
        ("y ~ g + offset(log(weight))", "not finite in 2 rows, first in row 1"),
        ("y ~ sqrt(weight - 1)", "where it is NaN"),
    ] {
        assert_refused(Formula::new(formula).frame(&table()), &[words]);
    }
}

#[test]
fn messages_carry_no_control_characters() {
    let table = csv("y,\"a\u{1b}[2Jb\"\n1,2\n");
    let message = Formula::new("y ~ `a\u{1b}[2Jc`").frame(&table).unwrap_err().to_string();
    assert!(message.contains(r"did you mean `a\u{1b}[2Jb`") && !message.contains('\u{1b}'));
}

#[test]
fn past_a_limit_the_size_asked_for_is_named() {
    let wide = (0..5000).fold(Table::new().with("y", [1, 2]).unwrap(), |table, at| {
        table.with(format!("x{at}"), [at, 0]).unwrap()
    });
    let refused = |text: String, words| assert_refused(Formula::new(text).frame(&wide), words);
    refused("y ~ .^2".into(), &["12502500 terms", "50000"]);
    refused("y ~ . * .".into(), &["25000000 terms"]);
    refused(format!("y ~ {}x1{}", "(".repeat(9999), ")".repeat(9999)), &["limit is 32"]);
    refused(format!("y ~ x1{}", " ".repeat(1_000_000)), &["1000006 bytes"]);
    refused("y ~ cut(x1, 1:1e9)".into(), &["1000000000 values"]);
    refused(format!("y ~ I({})", ["x1 %in% 1:50000"; 9999].join("|")), &["all its lists"]);
    let misspelt: String = (0..5000).map(|at| format!("+ column{at}")).collect();
    refused(format!("y ~ 1 {misspelt}"), &["no column `column0`"]);
    let sum = (0..5000).map(|at| format!("x{at}")).collect::<Vec<_>>().join(" + ");
    assert_eq!(column_names(format!("y ~ {sum} + I({sum})"), &wide).len(), 5001);

    let codes: Vec<i32> = (0..1000).collect();
    let tall = ["y", "a", "b", "c"]
        .iter()
        .fold(Table::new(), |t, name| t.with(*name, &codes[..]).unwrap());
    let crossed = Formula::new("y ~ factor(a):factor(b):factor(c)").frame(&tall);
    assert_refused(crossed, &["1000000000 columns"]);
}
