//! Agreement with glmnet, whose figures come from `tests/r/penalised.R`.

use glmfit::penalised::{Folds, Penalties};
use glmfit::{ElasticNet, Family, Formula, Link, PenalisedModel};

use crate::{assert_close, table};

fn expected(case: &str, key: &str) -> Vec<f64> {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../expected/penalised.json")).unwrap();
    serde_json::from_value(all[case][key].clone()).unwrap()
}

#[track_caller]
fn check(model: glmfit::Result<PenalisedModel>, case: &str) {
    let model = model.unwrap();
    let fit = model.fit();
    assert_close(fit.coefficients(), &expected(case, "coefficients"), 1e-7);
    assert_close(&[fit.deviance()], &expected(case, "deviance"), 1e-8);
    assert_close(&[fit.null_deviance()], &expected(case, "null_deviance"), 1e-8);
}

#[test]
fn weighted_least_squares() {
    let formula = Formula::new("mpg ~ wt + hp + disp + qsec").weights("gear");
    check(
        ElasticNet::new(Family::Gaussian).fit_formula(formula, &table("mtcars"), 0.4),
        "weighted",
    );
}

#[test]
fn binomial_trials() {
    let formula = "cbind(Menarche, Total - Menarche) ~ Age + I(Age^2)";
    let net = ElasticNet::new(Family::Binomial).l1_ratio(0.5);
    let fit = net.fit_formula(formula, &table("menarche"), 0.01).unwrap();
    assert_close(fit.fit().coefficients(), &expected("trials", "coefficients"), 1e-7);
}

#[test]
fn penalty_factors_by_position_and_by_name() {
    let (net, pima) = (ElasticNet::new(Family::Binomial).l1_ratio(0.7), table("Pima.tr"));
    let by_position = net.clone().penalty_factors(&[0.0, 2.0, 1.0, 1.0, 0.5, 1.5, 1.0]);
    check(by_position.fit_formula("type ~ .", &pima, 0.05), "factors");
    let named = [("npreg", 0.0), ("glu", 2.0), ("bmi", 0.5), ("ped", 1.5)];
    let by_name = named.into_iter().fold(net, |net, (name, f)| net.penalty_factor(name, f));
    check(by_name.fit_formula("type ~ .", &pima, 0.05), "factors");
}

#[test]
fn no_intercept() {
    let fit =
        ElasticNet::new(Family::Binomial).fit_formula("type ~ . - 1", &table("Pima.tr"), 0.01);
    assert_close(
        fit.unwrap().fit().coefficients(),
        &expected("no_intercept", "coefficients")[1..],
        1e-7,
    );
}

#[test]
fn a_factor_in_full_and_unscaled_with_an_offset() {
    let formula =
        Formula::new("Claims ~ factor(District) + I(Age == '>35') + offset(log(Holders))");
    let net = ElasticNet::new(Family::Poisson).l1_ratio(0.0).standardise(false);
    check(net.fit_formula(formula.code_in_full("District"), &table("Insurance"), 2.0), "full");
}

#[test]
fn gamma_with_a_log_link() {
    let net = ElasticNet::new(Family::Gamma).link(Link::Log).l1_ratio(0.5);
    check(net.fit_formula("Volume ~ Girth + Height", &table("trees"), 0.1), "gamma");
}

#[test]
fn multinomial() {
    let (net, births) = (ElasticNet::multinomial().l1_ratio(0.8), table("birthwt"));
    check(net.fit_formula("race ~ age + lwt + smoke + bwt + ui", &births, 0.02), "multinomial");
}

#[test]
fn an_automatic_path() {
    let (net, pima) = (ElasticNet::new(Family::Binomial).l1_ratio(0.4), table("Pima.tr"));
    let path = net
        .path_formula("type ~ .", &pima, &Penalties::Automatic { count: 12, ratio: None })
        .unwrap();
    assert_close(&path.penalties(), &expected("path", "penalties"), 1e-10);
    assert_close(&path.coefficients(), &expected("path", "coefficients"), 1e-7);
}

#[test]
fn cross_validation_on_given_folds() {
    let (net, pima) = (ElasticNet::new(Family::Binomial), table("Pima.tr"));
    let penalties = Penalties::Given(expected("validation", "penalties"));
    let folds = Folds::Given((0..200).map(|row| 10 * (row % 7)).collect());
    let validation = net.cross_validate_formula("type ~ .", &pima, &penalties, &folds).unwrap();
    assert_close(validation.mean_deviances(), &expected("validation", "means"), 1e-8);
    assert_close(validation.standard_errors(), &expected("validation", "errors"), 1e-7);
    let chosen =
        [validation.best().fit().penalty(), validation.one_standard_error().fit().penalty()];
    assert_close(&chosen, &expected("validation", "chosen"), 1e-12);
}
