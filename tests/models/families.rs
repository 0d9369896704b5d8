//! The quasi, exponential, fixed-θ negative binomial and Tweedie families.

use glmfit::ndarray::array;
use glmfit::{Family, Glm, Link};

use crate::fixtures::{assert_close, assert_refused, warns};
use crate::reference::cases;

#[test]
fn fits_agree_with_r() {
    for case in cases("glm") {
        let parameter = case.0["parameter"].as_f64().map_or(String::new(), |it| format!("({it})"));
        let family = format!("{}{parameter}", case.text("family").unwrap());
        let options = Glm::builder(family.parse().unwrap());
        let options = options.link(case.text("link").unwrap().parse().unwrap());
        let model = options.fit_formula(case.formula(), &case.table()).unwrap();
        case.check_glm(model.fit());
        if family.starts_with("quasi") {
            assert!(model.fit().aic().is_nan());
        } else {
            case.check("log_likelihood", &[model.fit().log_likelihood()], 1e-10);
        }
    }
}

#[test]
fn a_level_of_zeros_is_separation() {
    let (x, y) = (array![[0.0], [0.0], [0.0], [1.0], [1.0]], [0.2, 0.0, 0.7, 0.0, 0.0]);
    let families = [
        (Family::QuasiPoisson, 0.3f64),
        (Family::QuasiBinomial, 0.3 / 0.7),
        (Family::NegativeBinomial { theta: 2.0 }, 0.3),
        (Family::Tweedie { power: 1.1 }, 0.3),
        (Family::Tweedie { power: 1.5 }, 0.3),
        (Family::Tweedie { power: 1.9 }, 0.3),
    ];
    for (family, odds_or_mean) in families {
        let fit = Glm::fit(&x, &y, family).unwrap();
        assert_close(fit.coefficients(), &[odds_or_mean.ln(), f64::NEG_INFINITY], 1e-8);
        assert!(warns(&fit, &["separation", "x1"]));
        assert_eq!(fit.predict(&array![[1.0]]).unwrap()[0], 0.0);
    }
}

/// The density of a zero grows without bound as the mean falls, so there is no limit to report.
#[test]
fn an_exponential_response_of_zero_is_refused() {
    let options = Glm::builder(Family::Exponential).link(Link::Log);
    let fit = options.fit(&array![[0.0], [0.0], [1.0]], &[1.0, 2.0, 0.0]);
    assert_refused(fit, &["row index 2", "above zero"]);
}
