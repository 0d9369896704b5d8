//! Wald tests, nested models and overdispersion. tests/r/inference.R prints the figures.

use glmfit::inference::Anova;
use glmfit::ndarray::array;
use glmfit::{Covariance, Family, Formula, Glm, Link, PredictOptions};

use crate::fixtures::{assert_close, assert_refused};
use crate::{fit, read};

#[test]
fn a_joint_hypothesis_in_words_or_as_a_matrix() {
    let model = fit(Family::Poisson, "breaks ~ wool + tension", &read("warpbreaks"));
    let contrasts = array![[0.0, 0.0, 1.0, -1.0], [0.0, 2.0, 0.0, 0.0]];
    for test in [
        model.wald_test(["tensionL = tensionM", "2 * woolB = -0.5"]),
        model.wald_test(["-tensionM+tensionL", " woolB*4e-1 + 0.1 = 0 "]),
        model.wald_test([
            "tensionL = tensionM",
            "woolB = -.25",
            "woolB + 0.25 + tensionL = tensionM",
        ]),
        model.fit().wald_test_matrix(&contrasts, &[0.0, -0.5]),
    ] {
        let test = test.unwrap();
        let found = [test.df as f64, test.statistic, test.p_value];
        assert_close(&found, &[2.0, 29.1554521230, 4.66631457294e-7], 1e-7);
    }
}

#[test]
fn one_hypothesis_is_the_square_of_its_t_test() {
    let model = fit(Family::QuasiPoisson, "Claims ~ Age + I(District - 1)", &read("Insurance"));
    for line in model.tidy(0.95).unwrap().coefficients {
        let test = model.wald_test([&line.term]).unwrap();
        assert_close(
            &[test.statistic, test.p_value],
            &[line.statistic.powi(2), line.p_value],
            1e-9,
        );
    }
}

#[test]
fn faulty_hypotheses_are_refused() {
    let table = read("warpbreaks");
    let model = fit(Family::Poisson, "breaks ~ wool + tension", &table);
    for (hypothesis, cause) in [
        ("woolC = 0", "`woolB`"),
        ("woolB * tensionL", "expected a number"),
        ("woolB = ", "the end"),
        ("woolB = 1 = 2", "expected + or -"),
        ("woolB = inf", "expected a number"),
        ("woolB = woolB", "no coefficient"),
        ("", "the end"),
    ] {
        assert_refused(model.wald_test([hypothesis]), &[cause]);
    }
    assert_refused(model.wald_test(["woolB = 0", "woolB = 1"]), &["contradicts"]);
    assert_refused(model.wald_test([""; 0]), &["at least 1"]);
    assert_refused(model.fit().wald_test_matrix(&array![[1.0]], &[0.0]), &["expected 4"]);
    let two_clusters = model.with_clusters(&table, "wool").unwrap();
    assert_refused(two_clusters.wald_test(["tensionL", "tensionM"]), &["fewer clusters"]);
}

#[test]
fn nested_models() {
    let table = read("warpbreaks");
    let gamma = Glm::builder(Family::Gamma).link(Link::Log);
    let models = ["breaks ~ tension", "breaks ~ wool * tension", "breaks ~ 1"]
        .map(|formula| gamma.fit_formula(formula, &table).unwrap());
    let lines = Anova::of_models(&models).unwrap().terms;
    assert_eq!((lines[0].term.as_str(), lines[0].df, lines[1].df), ("breaks ~ tension", 2, 3));
    let found = [lines[0].statistic, lines[1].statistic, lines[0].p_value, lines[1].p_value];
    let expected = [9.77411312078, 3.65125891461, 0.000274824162793, 0.018851647720647];
    assert_close(&found, &expected, 1e-7);

    let models = ["breaks ~ wool", "breaks ~ wool * tension"]
        .map(|formula| Glm::negative_binomial().fit_formula(formula, &table).unwrap());
    assert_close(&[Anova::of_models(&models).unwrap().terms[0].statistic], &[22.8499187806], 1e-7);
}

#[test]
fn models_of_other_rows_or_kinds_are_not_nested() {
    let table = read("airquality");
    let large = fit(Family::Gaussian, "Ozone ~ Wind + Solar.R", &table);
    let against =
        |family, formula: Formula| Anova::of_models([&fit(family, formula, &table), &large]);
    let gaussian =
        |formula: &str| against(Family::Gaussian, Formula::new(formula).require("Solar.R"));
    assert_eq!(gaussian("Ozone ~ Wind").unwrap().terms[0].df, 1);
    assert_refused(against(Family::Gaussian, "Ozone ~ Wind".into()), &["116", "111"]);
    assert_refused(against(Family::Gamma, "Ozone ~ Wind".into()), &["families"]);
    assert_refused(gaussian("log(Ozone) ~ Wind"), &["responses differ"]);
    assert_refused(gaussian("Ozone ~ Wind + Temp"), &["rank 3"]);
    assert_refused(gaussian("Ozone ~ Temp"), &["fits worse"]);
    assert_refused(Anova::of_models([&large]), &["at least 2"]);
}

#[test]
fn a_robust_covariance_reaches_predictions() {
    // With a mean for each level, its HC0 error is √Σ(y − ȳ)² / n.
    let table = read("warpbreaks");
    let breaks = &table.column("breaks").unwrap().numbers().unwrap()[..27];
    let mean = breaks.iter().sum::<f64>() / 27.0;
    let error = breaks.iter().map(|y| (y - mean).powi(2)).sum::<f64>().sqrt() / 27.0;
    let model = fit(Family::Poisson, "breaks ~ wool", &table);
    let robust = model.with_covariance(&table, Covariance::Hc0).unwrap();
    let predictions = robust.predictions(&table, PredictOptions::new()).unwrap();
    assert_close(&[predictions[0].std_error], &[error], 1e-8);

    let restored = robust.with_covariance(&table, Covariance::Model).unwrap();
    assert_close(restored.fit().standard_errors(), model.fit().standard_errors(), 1e-8);
    assert_close(&robust.leverage(&table).unwrap(), &[1.0 / 27.0; 54], 1e-9);
}

#[test]
fn overdispersion() {
    let table = read("warpbreaks");
    for family in [Family::Poisson, Family::QuasiPoisson] {
        let test = fit(family, "breaks ~ wool + tension", &table).overdispersion(&table).unwrap();
        let found = [test.dispersion, test.statistic, test.p_value, test.pearson_p_value];
        assert_close(
            &found,
            &[3.94444778031, 4.57965226891, 2.32874805611e-6, 5.10376257503e-22],
            1e-6,
        );
    }
    // At p = ½, 1 and 9 of 10 each have a squared Pearson residual of 6.4, and V′ is 0.
    let table = glmfit::Table::new().with("s", [1, 9, 5, 5]).unwrap();
    let test = fit(Family::Binomial, "cbind(s, 10 - s) ~ 1", &table).overdispersion(&table);
    assert_close(&[test.unwrap().dispersion], &[3.2], 1e-9);

    let table = read("birthwt");
    assert_refused(fit(Family::Binomial, "low ~ age", &table).overdispersion(&table), &["single"]);
    assert_refused(fit(Family::Gamma, "bwt ~ age", &table).overdispersion(&table), &["gamma"]);
}
