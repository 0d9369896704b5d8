//! Rows that are not the fitted ones, and methods that do not go together.

use glmfit::inference::TermTest;
use glmfit::ndarray::{Array2, array, s};
use glmfit::{Covariance, Data, Error, Family, Glm, Residual};

use crate::fixtures::{assert_close, assert_refused};
use crate::{fit, read};

const Y: [f64; 5] = [2.0, 3.0, 9.0, 4.0, 11.0];

fn x() -> Array2<f64> {
    array![[1.0], [2.0], [3.0], [4.0], [6.0]]
}

#[test]
fn other_rows_are_refused_where_they_would_mislead() {
    let fit = Glm::fit(x(), &Y, Family::Poisson).unwrap();
    for data in [
        Data::new(x().slice_move(s![1.., ..]), &Y[1..]),
        Data::new(x() * 1.001, &Y),
        Data::new(x(), &[3.0, 2.0, 9.0, 4.0, 11.0]),
        Data::new(x(), &Y).weights(&[2.0; 5]),
        Data::new(x(), &Y).frequencies(&[2.0; 5]),
        Data::new(x(), &Y).offset(&[0.1; 5]),
    ] {
        for error in [
            fit.influence(&data).err(),
            fit.leverage(&data).err(),
            fit.residuals(&data, Residual::Standardised).err(),
            fit.with_covariance(&data, Covariance::Hc0).err(),
            fit.with_clusters(&data, 0..data.nrows()).err(),
            fit.profile_intervals(&data, 0.95).err(),
            fit.anova(&data, TermTest::Sequential).err(),
            fit.anova(&data, TermTest::Drop).err(),
            fit.overdispersion(&data).err(),
        ] {
            assert!(matches!(error, Some(Error::OtherRows { .. })), "{error:?}");
        }
        assert!(fit.residuals(&data, Residual::Response).is_ok());
        assert!(fit.marginal_effects(&data, 0.95).is_ok());
    }
}

#[test]
fn new_rows_have_residuals_and_the_order_of_old_ones_is_free() {
    let fit = Glm::fit(x(), &Y, Family::Poisson).unwrap();
    let new = Data::new(array![[5.0]], &[20.0]);
    let expected = 20.0 - fit.predict(array![[5.0]]).unwrap();
    assert_close(&fit.residuals(&new, Residual::Response).unwrap(), &expected, 1e-12);

    let backwards = Data::new(x().slice_move(s![..;-1, ..]), &[11.0, 4.0, 9.0, 3.0, 2.0]);
    let expected = fit.leverage(&Data::new(x(), &Y)).unwrap();
    assert_close(&fit.leverage(&backwards).unwrap(), expected.iter().rev(), 1e-12);
}

#[test]
fn faulty_arguments_are_named() {
    let data = Data::new(x(), &Y).offset(&[0.1, 0.0, 0.3, 0.0, 0.0]);
    let fit = Glm::builder(Family::Poisson).fit_data(&data).unwrap();
    assert_refused(fit.residuals(&Data::new(x(), &Y), Residual::Pearson), &["offset"]);
    assert_refused(fit.leverage(&Data::new(Array2::zeros((5, 2)), &Y)), &["found 2"]);
    let holed = Data::new(array![[1.0], [f64::NAN]], &[1.0, 2.0]).offset(&[0.0; 2]);
    assert_refused(fit.residuals(&holed, Residual::Deviance), &["x1", "row index 1"]);
    assert_refused(fit.marginal_effects(&holed, 0.95), &["x1", "row index 1"]);
    assert_refused(fit.with_clusters(&data, [1, 2]), &["clusters", "found 2"]);
    assert_refused(fit.with_clusters(&data, ["a"; 5]), &["at least 2"]);
    assert_refused(fit.profile_intervals(&data, 95.0), &["level"]);
    assert_refused(fit.profile_interval(&data, "age", 0.95), &["age", "x1"]);
    assert_refused(fit.anova_of_groups(&data, TermTest::Drop, &[("wide", 0..2)]), &["group"]);
}

#[test]
fn a_missing_cluster_is_named_by_its_row() {
    let table = read("airquality");
    let model = fit(Family::Gaussian, "Temp ~ Wind", &table);
    assert_refused(model.with_clusters(&table, "Ozone"), &["cluster", "row 5"]);
}

#[test]
fn the_likelihood_does_not_ignore_a_robust_covariance() {
    let data = Data::new(x(), &Y);
    let bare = Glm::builder(Family::Poisson).covariance(false).fit_data(&data).unwrap();
    assert_refused(bare.wald_test(["x1"]), &["no covariance"]);
    let robust = bare.with_covariance(&data, Covariance::Hc2).unwrap();
    assert_refused(robust.profile_intervals(&data, 0.95), &["HC2", "Wald"]);
    assert_refused(robust.anova(&data, TermTest::Drop), &["HC2", "Wald"]);
}

#[test]
fn a_new_row_that_cannot_be_estimated_has_no_residual() {
    use glmfit::ndarray::array;
    let twins = array![[0.0, 0.0], [0.0, 0.0], [1.0, 1.0], [1.0, 1.0]];
    let fit = glmfit::Glm::fit(&twins, &[1.0, 3.0, 5.0, 7.0], glmfit::Family::Poisson).unwrap();
    let new = glmfit::Data::new(array![[1.0, 1.0], [0.0, 1.0]], &[8.0, 8.0]);
    let residuals = fit.residuals(&new, glmfit::Residual::Response).unwrap();
    assert!((residuals[0] - 2.0).abs() < 1e-8 && residuals[1].is_nan(), "{residuals}");
}
