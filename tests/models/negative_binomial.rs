//! The negative binomial with θ estimated.

use glmfit::inference::Anova;
use glmfit::ndarray::{Array2, array};
use glmfit::{Data, Family, Formula, Glm, Warning};

use crate::fixtures::{assert_close, assert_refused, warns};
use crate::reference::{cases, table};

#[test]
fn fits_agree_with_r() {
    for case in cases("negative-binomial") {
        let link = case.text("link").unwrap_or("log").parse().unwrap();
        let model = Glm::negative_binomial().link(link).fit_formula(case.formula(), &case.table());
        let fit = model.as_ref().unwrap().fit();
        case.check_glm(fit);
        case.check("theta", &fit.theta(), 1e-7);
        case.check("theta_error", &fit.theta_standard_error(), 1e-6);
        case.check("aic", &[fit.aic()], 1e-9);
    }
}

#[test]
fn counts_with_no_overdispersion_end_at_the_poisson_limit() {
    let formula = "Claims ~ factor(District) + Group + Age + offset(log(Holders))";
    let [limit, poisson] = [Glm::negative_binomial(), Glm::builder(Family::Poisson)]
        .map(|options| options.fit_formula(formula, &table("Insurance")).unwrap().fit().clone());
    assert_eq!(limit.warnings(), [Warning::PoissonLimit]);
    assert_eq!(limit.theta(), Some(f64::INFINITY));
    assert!(limit.theta_standard_error().unwrap().is_nan());
    assert_close(limit.coefficients(), poisson.coefficients(), 1e-8);
    assert_close(&[limit.aic()], &[poisson.aic() + 2.0], 1e-12);
}

/// The two large counts make the Poisson limit a local maximum, but a far lower one.
#[test]
fn a_peak_is_found_beyond_a_dip() {
    let y = array![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 15.0, 25.0, 5000.0, 5000.0];
    let x = Array2::from_shape_fn((10, 1), |(row, _)| f64::from(row >= 8));
    let fit = Glm::negative_binomial().fit(&x, &y).unwrap();
    let at = |family| Glm::fit(&x, &y, family).unwrap().log_likelihood();
    assert!(fit.log_likelihood() > at(Family::Poisson) + 10.0);
    for factor in [0.999, 1.001] {
        let theta = factor * fit.theta().unwrap();
        assert!(fit.log_likelihood() > at(Family::NegativeBinomial { theta }));
    }
}

/// Two counts of mean μ and variance v have θ near μ² / (v − μ) when θ is far above μ.
#[test]
fn a_very_large_theta_is_found() {
    let data = Data::new(Array2::zeros((2, 0)), &[989.0 * 1010.0, 991.0 * 1010.0]);
    let (mean, variance) = (990.0 * 1010.0, 1010.0 * 1010.0);
    let theta = Glm::negative_binomial().fit_data(&data).unwrap().theta();
    assert_close(&theta, &[mean * mean / (variance - mean)], 1e-3);
}

#[test]
fn a_level_of_zeros_is_separation_and_leaves_theta_to_the_other_rows() {
    let y = array![0.0, 9.0, 1.0, 4.0, 22.0, 0.0, 0.0];
    let x = Array2::from_shape_fn((7, 1), |(row, _)| f64::from(row >= 5));
    let fit = Glm::negative_binomial().fit(&x, &y).unwrap();
    let rest = Glm::negative_binomial().fit(Array2::zeros((5, 0)), &y.to_vec()[..5]).unwrap();
    assert!(warns(&fit, &["separation"]));
    assert_close(fit.coefficients(), &[7.2f64.ln(), f64::NEG_INFINITY], 1e-8);
    assert_close(&fit.theta(), &rest.theta(), 1e-7);
}

#[test]
fn frequencies_are_repeated_rows() {
    let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![9.0, 0.0, 30.0, 2.0]);
    let counted = Data::new(&x, &y).frequencies(&[2.0, 1.0, 0.0, 3.0]);
    let repeated = Data::new(
        array![[0.0], [0.0], [1.0], [3.0], [3.0], [3.0]],
        &[9.0, 9.0, 0.0, 2.0, 2.0, 2.0],
    );
    let [a, b] = [counted, repeated].map(|data| {
        let fit = Glm::negative_binomial().fit_data(&data).unwrap();
        [
            fit.theta().unwrap(),
            fit.theta_standard_error().unwrap(),
            fit.bic(),
            fit.coefficients()[1],
        ]
    });
    assert_close(&a, &b, 1e-7);
}

#[test]
fn nested_fits_are_compared_by_likelihood() {
    let fit = |formula| {
        let model =
            Glm::negative_binomial().fit_formula(Formula::new(formula), &table("warpbreaks"));
        model.unwrap().fit().clone()
    };
    let (small, large) = (fit("breaks ~ wool"), fit("breaks ~ wool + tension"));
    let gain = 2.0 * (large.log_likelihood() - small.log_likelihood());
    assert_close(&[Anova::of_fits([&small, &large]).unwrap().terms[0].deviance], &[gain], 1e-12);
}

#[test]
fn a_negative_count_is_refused_in_the_family_s_name() {
    let fit = Glm::negative_binomial().fit(&array![[0.0], [1.0]], &[1.0, -1.0]);
    assert_refused(fit, &["row index 1", "negative-binomial"]);
}
