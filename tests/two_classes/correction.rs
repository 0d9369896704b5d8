//! The Sur–Candès correction of a fit. Expected values are from tests/r/sur_candes.R.

use approx::assert_relative_eq;
use glmfit::inference::{TermTest, Tidy};
use glmfit::ndarray::{Array1, Array2, Axis, s};
use glmfit::{Covariance, Data, GlmBuilder, Link};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::{logistic, message, pima, pima_table};

#[test]
fn the_table_and_the_rescaled_test_match_r() {
    let table = pima_table();
    let model = logistic().fit_formula("type ~ .", &table).unwrap();
    let correction = model.sur_candes(&table, 0.95).unwrap();
    let tests = correction.rescale(model.anova(&table, TermTest::Drop).unwrap()).unwrap();
    let (line, test) = (correction.tidy.get("glu").unwrap(), tests.get("glu").unwrap());
    let pairs = [
        (correction.constants.alpha, 1.04501952117),
        (correction.constants.signal, 2.39185565327),
        (correction.tidy.coefficients[0].estimate, -9.38406289243),
        (line.estimate, 3.07332276981e-2),
        (line.std_error, 6.17301798277e-3),
        (test.statistic, 26.2262009828),
        (test.p_value, 3.03674237409e-7),
    ];
    for (found, expected) in pairs {
        assert_relative_eq!(found, expected, max_relative = 1e-7);
    }

    let sequential = model.anova(&table, TermTest::Sequential).unwrap();
    assert!(message(correction.rescale(sequential)).contains("sequential"));
    let other = logistic().fit_formula("type ~ glu + age", &table).unwrap();
    let other = other.anova(&table, TermTest::Drop).unwrap();
    assert!(message(correction.rescale(other)).contains("another fit"));
}

/// 1,000 rows of 150 correlated columns about `centre`, their true slopes, and a response.
fn simulate(seed: u64, centre: f64, mean_logit: f64) -> (Array2<f64>, Array1<f64>, Array1<f64>) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut x = Array2::from_shape_fn((1000, 150), |_| random.sample::<f64, _>(StandardNormal));
    x.accumulate_axis_inplace(Axis(1), |left, x| *x += 0.5 * left);
    let truth = Array1::from_shape_fn(150, |j| if j % 5 == 0 { 0.35 } else { 0.0 });
    let chance = |logit: f64| 1.0 / (1.0 + (-mean_logit - logit).exp());
    let y = x.dot(&truth).mapv(|logit| f64::from(random.random_bool(chance(logit))));
    (x + centre, truth, y)
}

#[test]
fn corrected_intervals_cover_and_ordinary_ones_do_not() {
    const REPEATS: u64 = 12;
    for (has_intercept, centre, mean_logit) in [(false, 0.0, 0.0), (true, 3.0, -1.5)] {
        let (mut ordinary, mut corrected) = (0.0, 0.0);
        for seed in 0..REPEATS {
            let (x, truth, y) = simulate(seed, centre, mean_logit);
            let data = Data::new(&x, &y);
            let fit = logistic().intercept(has_intercept).fit_data(&data).unwrap();
            let coverage = |table: Tidy| {
                let slopes = table.coefficients.iter().skip(has_intercept.into()).zip(&truth);
                let covered =
                    slopes.filter(|(at, slope)| (at.conf_low..at.conf_high).contains(slope));
                covered.count() as f64 / (150 * REPEATS) as f64
            };
            ordinary += coverage(fit.tidy(0.95).unwrap());
            corrected += coverage(fit.sur_candes(&data, 0.95).unwrap().tidy);
        }
        // The standard error of a share of 1,800 intervals is 0.005.
        assert!(ordinary < 0.91 && (corrected - 0.95).abs() < 0.015, "{ordinary} {corrected}");
    }
}

#[test]
fn frequencies_equal_repeated_rows() {
    let (x, y) = pima();
    let counts = Array1::from_shape_fn(200, |row| (row % 3) as f64);
    let rows: Vec<usize> = (0..200).flat_map(|row| vec![row; row % 3]).collect();
    let repeated = Data::new(x.select(Axis(0), &rows), y.select(Axis(0), &rows));
    let [short, long] = [Data::new(&x, &y).frequencies(&counts), repeated]
        .map(|data| logistic().fit_data(&data).unwrap().sur_candes(&data, 0.9).unwrap().tidy);
    for (short, long) in short.coefficients.iter().zip(&long.coefficients).skip(1) {
        assert_relative_eq!(short.conf_low, long.conf_low, max_relative = 1e-7);
    }
}

#[test]
fn a_summary_points_to_the_correction_only_when_it_matters() {
    let (x, _, y) = simulate(0, 0.0, 0.0);
    let points = |builder: GlmBuilder, columns: usize| {
        builder.fit(x.slice(s![.., ..columns]), &y).unwrap().to_string().contains("Sur–Candès")
    };
    assert!(points(logistic(), 50));
    assert!(!points(logistic(), 49));
    assert!(!points(logistic().link(Link::Probit), 50));
}

#[test]
fn fits_outside_the_theory_are_refused_by_name() {
    let (x, y) = pima();
    let plain = Data::new(&x, &y);
    let refusal = |builder: GlmBuilder, data: &Data| {
        message(builder.fit_data(data).unwrap().sur_candes(data, 0.95))
    };
    assert!(refusal(logistic().link(Link::Probit), &plain).contains("probit link"));
    assert!(refusal(logistic().firth_wald(), &plain).contains("Firth"));
    assert!(refusal(logistic().intercept(false), &plain).contains("not centred"));
    assert!(refusal(logistic(), &plain.clone().offset(vec![0.1; 200])).contains("an offset"));
    assert!(refusal(logistic(), &plain.clone().weights(vec![2.0; 200])).contains("weight at row"));

    let fit = logistic().fit_data(&plain).unwrap();
    assert!(message(fit.sur_candes(&Data::new(&x * 2.0, &y), 0.95)).contains("not the rows"));
    let robust = fit.with_covariance(&plain, Covariance::Hc1).unwrap();
    assert!(message(robust.sur_candes(&plain, 0.95)).contains("HC1"));
}
