//! Models fitted through formulas. Saturated fits have closed forms.

use approx::assert_relative_eq;
use glmfit::{Family, Formula, Glm, Model, Table};

use crate::{assert_refused, csv};

fn fit(family: Family, formula: impl Into<Formula>, table: &Table) -> glmfit::Result<Model> {
    Glm::builder(family).fit_formula(formula, table)
}

fn claims() -> Table {
    csv("claims,region,years\n4,north,40\nNA,east,10\n6,north,60\n9,south,50\n21,south,100\n")
}

#[test]
fn predictions_line_up_with_the_rows_of_new_data() {
    let model = fit(Family::Poisson, "claims ~ region + offset(log(years))", &claims()).unwrap();
    assert_eq!(model.rows_used(), [0, 2, 3, 4]);
    let new = csv("years,region\n10,south\n,north\n30,north\n");
    let means = model.predict(&new).unwrap();
    assert_relative_eq!([means[0], means[2]][..], [2.0, 3.0][..], epsilon = 1e-9);
    assert!(means[1].is_nan());
    assert_relative_eq!(model.predict_link(&new).unwrap()[0], 2f64.ln(), epsilon = 1e-9);
    let rate = model.predict_rate(&csv("region\nsouth\n")).unwrap();
    assert_relative_eq!(rate[0], 0.2, epsilon = 1e-9);
    assert_refused(model.predict(&claims()), &["row 2", "`east`", "`region`"]);
}

#[test]
fn every_spelling_of_a_binomial_response_gives_the_log_odds() {
    let grouped = csv("s,f,n,g\n1,3,4,a\n6,2,8,b\n");
    let single = csv("said,n,g\nyes,1,a\nno,3,a\nyes,6,b\nno,2,b\n");
    for (formula, table, sign) in [
        (Formula::new("cbind(s, f) ~ g"), &grouped, 1.0),
        (Formula::new("s / n ~ g").weights("n"), &grouped, 1.0),
        (Formula::new("said ~ .").frequencies("n"), &single, 1.0),
        (Formula::new("said == 'yes' ~ g").frequencies("n"), &single, 1.0),
        (Formula::new("said ~ g").frequencies("n").event("no"), &single, -1.0),
    ] {
        let model = fit(Family::Binomial, formula, table).unwrap();
        assert_relative_eq!(model.coefficient("gb").unwrap(), sign * 9f64.ln(), epsilon = 1e-9);
    }
    let model = fit(Family::Binomial, Formula::new("said ~ g").event("no"), &single).unwrap();
    assert_eq!(model.event(), Some("no"));
    assert!(model.to_string().contains("Event: said is no, against yes"));
    assert_refused(fit(Family::Poisson, "said ~ g", &single), &["`said`", "binomial"]);
    assert_refused(fit(Family::Poisson, "cbind(s, f) ~ g", &grouped), &["binomial"]);
    assert_refused(fit(Family::Binomial, "factor(n) ~ g", &single), &["4 levels", "multinomial"]);
}

#[test]
fn a_builder_without_an_intercept_gives_every_level_its_mean() {
    let builder = Glm::builder(Family::Gaussian).intercept(false);
    let model = builder.fit_formula("claims ~ region", &claims()).unwrap();
    assert_eq!(model.fit().names(), ["regionnorth", "regionsouth"]);
    assert_relative_eq!(model.fit().coefficients()[1], 15.0, epsilon = 1e-9);
}

#[test]
fn an_error_of_the_fit_names_the_row_of_the_file() {
    let later = claims().subset("years != 40").unwrap();
    assert_refused(fit(Family::Gamma, "claims - 9 ~ 1", &later), &["row 3"]);
}
