//! Marginal effects where the formula or the data are awkward.

use glmfit::{Family, Formula, Table};

use crate::fixtures::{assert_close, assert_refused};
use crate::{fit, read};

fn effects(family: Family, formula: impl Into<Formula>, table: &Table) -> Vec<f64> {
    let lines = fit(family, formula, table).marginal_effects(table, 0.95).unwrap().coefficients;
    lines.iter().flat_map(|line| [line.estimate, line.std_error]).collect()
}

#[test]
fn differences_agree_with_the_exact_derivative() {
    let table = read("birthwt");
    let exact = effects(Family::Binomial, "low ~ lwt + ptl + ftv", &table);
    let differenced =
        effects(Family::Binomial, "low ~ scale(lwt) + I(ptl / 3) + I(ftv + 7)", &table);
    assert_close(&differenced, &exact, 1e-5);
}

#[test]
fn frequencies_are_repeated_rows() {
    let table = |x: &[i32], g: &[&str], y: &[i32]| {
        Table::new().with("x", x).unwrap().with("g", g).unwrap().with("y", y).unwrap()
    };
    let short = table(&[1, 2, 4, 1, 3, 9], &["a", "a", "a", "b", "b", "b"], &[2, 3, 7, 1, 6, 0]);
    let short = short.with("n", [2, 1, 1, 1, 2, 0]).unwrap();
    let groups = ["a", "a", "a", "a", "b", "b", "b"];
    let long = table(&[1, 1, 2, 4, 1, 3, 3], &groups, &[2, 2, 3, 7, 1, 6, 6]);
    let found = effects(Family::Poisson, Formula::new("y ~ x * g").frequencies("n"), &short);
    assert_close(&found, &effects(Family::Poisson, "y ~ x * g", &long), 1e-7);
}

#[test]
fn what_has_no_answer_is_nan() {
    let table = read("mtcars");
    // No car has eight cylinders and four gears.
    let model = fit(Family::Gaussian, "mpg ~ factor(cyl) * factor(gear)", &table);
    let lines = model.marginal_effects(&table, 0.95).unwrap();
    assert!(lines.get("factor(cyl)6").unwrap().std_error.is_finite());
    assert!(lines.get("factor(cyl)8").unwrap().estimate.is_nan());
    for formula in ["mpg ~ ifelse(carb > 2, 1, 0)", "mpg ~ sqrt(carb - 1)"] {
        assert!(effects(Family::Gaussian, formula, &table)[0].is_nan(), "{formula}");
    }
}

#[test]
fn rows_that_break_an_alias_have_no_effect() {
    let table = |twin: [i32; 4]| {
        let table = Table::new().with("x", [1, 2, 3, 4]).unwrap().with("twin", twin).unwrap();
        table.with("y", [2, 3, 9, 10]).unwrap()
    };
    let model = fit(Family::Poisson, "y ~ x + twin", &table([1, 2, 3, 4]));
    let effect =
        |twin| model.marginal_effects(&table(twin), 0.95).unwrap().coefficients[0].estimate;
    assert!(effect([1, 2, 3, 4]).is_finite());
    assert!(effect([1, 2, 3, 9]).is_nan());
}

#[test]
fn bands_are_contrasted_like_any_factor() {
    let table = read("mtcars");
    let model = fit(Family::Gaussian, "mpg ~ cut(hp, c(0, 110, 180, 400))", &table);
    let effects = model.marginal_effects(&table, 0.95).unwrap().coefficients;
    for (effect, line) in effects.iter().zip(&model.tidy(0.95).unwrap().coefficients[1..]) {
        assert_eq!(effect.term, line.term);
        assert_close(&[effect.estimate, effect.std_error], &[line.estimate, line.std_error], 1e-9);
    }
    assert_eq!(effects.len(), 2);
}

#[test]
fn a_factor_in_two_variables_is_refused() {
    let table = read("Pima.tr");
    let model = fit(Family::Gaussian, "glu ~ type + age:I(type == 'No')", &table);
    assert_refused(model.marginal_effects(&table, 0.95), &["`type`", "several variables"]);
}
