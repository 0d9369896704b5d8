//! Standard errors and intervals, against R and closed forms.

use glmfit::ndarray::{Array1, Array2, array};
use glmfit::{Family, Glm, Link, PredictOptions, SavedModel};

use crate::{Case, assert_close, assert_refused, csv, figures, fit};

/// The normal distribution's 97.5% point.
const Z: f64 = 1.959_963_984_540_054;

#[test]
fn means_errors_and_limits_are_those_of_r() {
    for case in Case::all() {
        case.assert_like_r(&SavedModel::from(&case.model()));
    }
}

#[test]
fn a_rate_has_the_error_of_its_count() {
    let table = csv("claims,years\n10,100\n15,400\n");
    let model = fit(Family::Poisson, "claims ~ offset(log(years))", &table);
    let rate = model.predictions(&csv("other\n1\n"), PredictOptions::new().rate()).unwrap()[0];
    let limits = [-Z, Z].map(|z| 0.05 * (z / 5.0).exp());
    assert_close(&figures(&rate), &[0.05, 0.01, limits[0], limits[1], 0.05f64.ln(), 0.2], 1e-8);
}

#[test]
fn an_array_fit_needs_its_offset_or_a_rate() {
    let (x, y, offset) = (Array2::zeros((2, 0)), array![10.0, 15.0], array![100.0, 400.0].ln());
    let data = glmfit::Data::new(&x, &y).offset(&offset);
    let fit = Glm::builder(Family::Poisson).fit_data(&data).unwrap();
    let options = PredictOptions::new();
    let rows = fit.predictions_with_offset(&x, &offset, options).unwrap();
    assert_close(&[rows[1].mean, rows[1].std_error], &[20.0, 4.0], 1e-8);
    assert_close(&[fit.predictions(&x, options.rate()).unwrap()[0].mean], &[0.05], 1e-8);
    assert_refused(fit.predictions(&x, options), &["has an offset"]);
    assert_refused(fit.predictions_with_offset(&x, &offset, options.rate()), &["rate", "offset"]);
    assert_refused(
        fit.predictions_with_offset(&x, array![1.0], options),
        &["offset", "expected 2"],
    );
}

#[test]
fn a_timestamp_costs_the_standard_error_few_digits() {
    let (y, steps) = (array![1.0, 3.0, 2.0, 5.0, 4.0], Array1::range(-2.0, 3.0, 1.0));
    let x = (&steps + 1.7e9).insert_axis(glmfit::ndarray::Axis(1));
    let rows = Glm::fit(&x, &y, Family::Gaussian).unwrap().predictions(&x, PredictOptions::new());
    let errors: Vec<_> = rows.unwrap().iter().map(|row| row.std_error).collect();
    // s² (1 / n + (x − x̄)² / Sxx), with s² = 3.6 / 3.
    let expected = steps.mapv(|step| (1.2 * (0.2 + step * step / 10.0)).sqrt());
    assert_close(&errors, &expected.to_vec(), 1e-6);
}

#[test]
fn an_interval_stops_where_the_link_stops_being_one_to_one() {
    // One exponential row: η = 1 / 4 with a standard error of 1 / 4, so the interval holds the pole.
    let (x, options) = (Array2::zeros((1, 0)), PredictOptions::new());
    for link in [Link::Inverse, Link::NegativeInverse] {
        let fit = Glm::builder(Family::Exponential).link(link).fit(&x, array![4.0]).unwrap();
        let row = fit.predictions(&x, options).unwrap()[0];
        assert_close(&[row.conf_low, row.conf_high], &[4.0 / (1.0 + Z), f64::INFINITY], 1e-7);
    }
    // η = √0.25 with a standard error of 1 / 2, and squaring a negative η would fold it back.
    let fit = Glm::builder(Family::Poisson).link(Link::Sqrt).fit(&x, array![0.25]).unwrap();
    let row = fit.predictions(&x, options).unwrap()[0];
    assert_close(&[row.conf_low, row.conf_high], &[0.0, (0.5 + 0.5 * Z).powi(2)], 1e-7);
}

#[test]
fn a_level_needs_a_covariance() {
    let (x, y, options) =
        (array![[0.0], [0.0], [1.0]], array![7.0, 9.0, 3.0], PredictOptions::new());
    let bare = Glm::builder(Family::Poisson).covariance(false).fit(&x, &y).unwrap();
    let full = Glm::fit(&x, &y, Family::Poisson).unwrap();
    for rows in [bare.predictions(&x, options), full.predictions(&x, options.without_intervals())] {
        assert_close(&figures(&rows.unwrap()[0])[..4], &[8.0, f64::NAN, f64::NAN, f64::NAN], 1e-8);
    }
    assert_refused(bare.predictions(&x, options.level(0.9)), &["level", "no covariance"]);
    assert_refused(full.predictions(&x, options.level(95.0)), &["95", "between 0 and 1"]);
}

#[test]
fn degenerate_shapes_predict() {
    let table = csv("y,t\n1,1\n3,2\n");
    let model = fit(Family::Poisson, "y ~ 0 + offset(log(t))", &table);
    let rows = model.predictions(&table, PredictOptions::new()).unwrap();
    assert_close(&figures(&rows[1])[..4], &[2.0, 0.0, 2.0, 2.0], 1e-12);
    let model = fit(Family::Poisson, "y ~ t", &table);
    assert_eq!(model.predictions(&table.filter(|_| false), PredictOptions::new()).unwrap(), []);
}
