//! Bad input gets an error that names its cause and its place.

use glmfit::ndarray::{Array1, Array2, array};
use glmfit::solver::GradientDescent;
use glmfit::sprs::CsMat;
use glmfit::{Data, Error, Family, FitResult, Glm, Link, Result};

use crate::fixtures::assert_refused;

const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const COUNTS: [f64; 5] = [1.0, 3.0, 2.0, 6.0, 7.0];

fn x() -> Array2<f64> {
    array![[1.0, 0.3], [2.0, 0.1], [3.0, 0.7], [4.0, 0.2], [5.0, 0.9]]
}

fn counts() -> Data<'static> {
    Data::new(x(), &COUNTS)
}

fn poisson(data: Data) -> Result<FitResult> {
    Glm::builder(Family::Poisson).fit_data(&data)
}

/// Ones, but for `value` at index 3.
fn ones_with(value: f64) -> Vec<f64> {
    vec![1.0, 1.0, 1.0, value, 1.0]
}

#[test]
fn vectors_of_the_wrong_length() {
    let short = [1.0; 4];
    let cases = [
        ("response", Data::new(x(), &short)),
        ("weights", counts().weights(&short)),
        ("frequencies", counts().frequencies(&short)),
        ("offset", counts().offset(&short)),
    ];
    for (what, data) in cases {
        let result = poisson(data);
        assert!(matches!(result, Err(Error::Shape { found: 4, expected: 5, .. })), "{what}");
        assert_refused(result, &[what]);
    }
    assert_refused(poisson(counts().names(["only"])), &["names", "1", "2"]);
}

#[test]
fn no_rows() {
    let result = Glm::fit(Array2::zeros((0, 2)), Array1::zeros(0), Family::Gaussian);
    assert!(matches!(result, Err(Error::NoRows)));
}

#[test]
fn a_predictor_that_is_not_finite() {
    for value in NOT_FINITE {
        let mut x = x();
        x[[3, 1]] = value;
        let mut sparse = CsMat::csr_from_dense(self::x().view(), 0.0);
        sparse.set(3, 1, value);
        for data in [Data::new(&x, &COUNTS), Data::new(&sparse, &COUNTS)] {
            assert_refused(poisson(data.names(["age", "dose"])), &["row index 3", "dose"]);
        }
    }
}

#[test]
fn a_bad_value_is_placed_exactly_among_many_rows() {
    let rows = 100_003;
    let x = Array2::from_shape_fn((rows, 2), |(i, j)| (i * (j + 2) % 17) as f64);
    let y = Array1::from_shape_fn(rows, |i| (i % 3) as f64);
    for row in [0, 51_234, rows - 1] {
        let place = format!("row index {row}");
        let (mut bad_x, mut bad_y) = (x.clone(), y.clone());
        bad_x[[row, 1]] = f64::NAN;
        bad_y[row] = -1.0;
        assert_refused(Glm::fit(&bad_x, &y, Family::Poisson), &[&place, "x2"]);
        assert_refused(Glm::fit(&x, &bad_y, Family::Poisson), &[&place, "response"]);
    }
}

#[test]
fn a_response_or_offset_that_is_not_finite() {
    for value in NOT_FINITE {
        let result = Glm::fit(x(), ones_with(value), Family::Gaussian);
        assert_refused(result, &["response", "row index 3"]);
        assert_refused(poisson(counts().offset(ones_with(value))), &["offset", "row index 3"]);
    }
}

#[test]
fn zero_exposures_are_counted() {
    let exposure: Array1<f64> = array![1.0, 0.0, 4.0, 0.0, 5.0];
    assert_refused(poisson(counts().offset(exposure.ln())), &["offset", "2 rows"]);
}

#[test]
fn a_response_outside_the_family() {
    let cases = [
        (Family::Binomial, 2.0),
        (Family::Binomial, -0.5),
        (Family::QuasiBinomial, 1.5),
        (Family::Poisson, -1.0),
        (Family::QuasiPoisson, -1.0),
        (Family::NegativeBinomial { theta: 2.0 }, -1.0),
        (Family::Tweedie { power: 1.5 }, -1.0),
        (Family::Gamma, 0.0),
        (Family::InverseGaussian, 0.0),
        (Family::Exponential, -1.0),
    ];
    for (family, value) in cases {
        assert_refused(Glm::fit(x(), ones_with(value), family), &["response", "row index 3"]);
    }
}

#[test]
fn weights_that_are_negative_or_not_finite() {
    for value in [-1.0, f64::NAN, f64::INFINITY] {
        let bad = ones_with(value);
        assert_refused(poisson(counts().weights(&bad)), &["weight", "row index 3"]);
        assert_refused(poisson(counts().frequencies(&bad)), &["frequenc", "row index 3"]);
        let proportions = Data::new(x(), &[0.0, 1.0, 0.0, 1.0, 0.0]).trials(&bad);
        let result = Glm::builder(Family::Binomial).fit_data(&proportions);
        assert_refused(result, &["trials", "row index 3"]);
    }
}

#[test]
fn trials_outside_the_binomial() {
    assert_refused(poisson(counts().trials(&[9.0; 5])), &["trials"]);
}

#[test]
fn parameters_outside_their_range() {
    for theta in [0.0, -1.0, f64::NAN] {
        assert_refused(Glm::fit(x(), &COUNTS, Family::NegativeBinomial { theta }), &["theta"]);
    }
    for power in [0.5, f64::NAN] {
        assert_refused(Glm::fit(x(), &COUNTS, Family::Tweedie { power }), &["power"]);
    }
    let builder = Glm::builder(Family::Poisson).link(Link::Power(f64::NAN));
    assert_refused(builder.fit_data(&counts()), &["power"]);
}

#[test]
fn options_outside_their_range() {
    let builder = || Glm::builder(Family::Poisson);
    for value in [-1.0, f64::NAN] {
        assert_refused(builder().tolerance(value).fit_data(&counts()), &["tolerance"]);
        let descent = builder().solver(GradientDescent::fixed_rate(value));
        assert_refused(descent.fit_data(&counts()), &["rate"]);
    }
    assert_refused(builder().start(vec![0.0; 2]).fit_data(&counts()), &["start", "2", "3"]);
    assert_refused(builder().start(vec![f64::NAN; 3]).fit_data(&counts()), &["start"]);
}

#[test]
fn a_confidence_level_outside_zero_to_one() {
    let fit = poisson(counts()).unwrap();
    for level in [0.0, 1.0, 95.0, f64::NAN] {
        assert_refused(fit.wald_intervals(level), &["level"]);
    }
}

#[test]
fn unknown_names() {
    assert_refused("poison".parse::<Family>(), &["poison", "poisson"]);
    assert_refused("logitt".parse::<Link>(), &["logitt", "probit"]);
}

#[test]
fn predictions_from_bad_rows() {
    let fit = poisson(counts()).unwrap();
    assert!(matches!(fit.predict(array![[1.0]]), Err(Error::Shape { found: 1, expected: 2, .. })));
    assert_refused(fit.predict(array![[1.0, 2.0], [f64::NAN, 2.0]]), &["row index 1", "x1"]);
}

#[test]
fn predictions_that_forget_the_offset() {
    let fit = poisson(counts().offset(ones_with(2.0))).unwrap();
    assert_refused(fit.predict(x()), &["offset"]);
    assert_refused(fit.predict_link(x()), &["offset"]);
    assert_refused(fit.predict_with_offset(x(), &[0.0; 2]), &["offset", "2", "5"]);
    assert_eq!(fit.predict_rate(x()).unwrap(), fit.predict_with_offset(x(), &[0.0; 5]).unwrap());
}
