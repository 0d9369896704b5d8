//! Randomised quantile residuals. tests/r/inference.R prints the figures.

use glmfit::ndarray::{Array1, Array2};
use glmfit::{Data, Family, Glm, Link, Residual, Result};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Gamma, Poisson};

use crate::fixtures::{assert_close, assert_refused};

fn scores(family: Family, y: &[f64], seed: u64) -> Result<Array1<f64>> {
    let data = Data::new(Array2::zeros((y.len(), 0)), y);
    Glm::builder(family).fit_data(&data)?.residuals(&data, Residual::Quantile { seed })
}

#[test]
fn continuous_families_match_r() {
    let tweedie = || Family::Tweedie { power: 1.5 };
    let y = [1.0, 2.0, 9.0];
    for (family, y, expected) in [
        (Family::Gaussian, y, [-3.0, -2.0, 5.0].map(|gap: f64| gap / 19f64.sqrt())),
        (Family::Gamma, y, [-0.644085216681, -0.188160377909, 1.203105274677]),
        (Family::InverseGaussian, y, [-1.066868110510, -0.260713959369, 1.303603046796]),
        (tweedie(), y, [-0.489847221599, -0.185342152160, 1.147262512632]),
        (tweedie(), [96.0, 100.0, 104.0], [-1.00010205641, 0.0100006668101, 1.0000980536617]),
    ] {
        assert_close(&scores(family, &y, 0).unwrap(), &expected, 1e-7);
    }
}

#[test]
fn a_far_outlier_keeps_its_digits() {
    let data = |y| Data::new(Array2::zeros((1, 0)), vec![y]);
    let fit = Glm::builder(Family::Exponential).fit_data(&data(1.0)).unwrap();
    let score = |y| fit.residuals(&data(y), Residual::Quantile { seed: 0 }).unwrap()[0];
    // qnorm(1e-100) is −21.27345356.
    assert_close(&[score(100.0 * 10f64.ln()), score(1e-100)], &[21.27345356, -21.27345356], 1e-8);
}

#[test]
fn they_are_standard_normal_under_a_true_discrete_model() {
    const ROWS: usize = 6_000;
    let mut random = ChaCha8Rng::seed_from_u64(11);
    let x = Array2::from_shape_simple_fn((ROWS, 1), || random.random_range(-2.0..1.0f64));
    type Draw = fn(&mut ChaCha8Rng, f64, f64) -> f64;
    let successes: Draw = |random, odds, n| {
        random.sample(Binomial::new(n as u64, odds / (1.0 + odds)).unwrap()) as f64
    };
    let counts: Draw = |random, mu, n| random.sample(Poisson::new(n * mu).unwrap());
    let clumps: Draw = |random, mu, n| {
        let rate = random.sample(Gamma::new(2.0 * n, mu / 2.0).unwrap());
        random.sample(Poisson::new(rate).unwrap())
    };
    for (family, draw) in [
        (Family::Binomial, successes),
        (Family::Poisson, counts),
        (Family::NegativeBinomial { theta: 2.0 }, clumps),
    ] {
        let weights: Vec<f64> = (0..ROWS).map(|row| [1.0, 1.0, 7.0][row % 3]).collect();
        let y = x.iter().zip(&weights).map(|(x, &n)| draw(&mut random, x.exp(), n) / n);
        let data = Data::new(&x, y.collect::<Vec<_>>()).weights(&weights);
        let fit = Glm::builder(family.clone()).fit_data(&data).unwrap();
        let mut scores = fit.residuals(&data, Residual::Quantile { seed: 3 }).unwrap().to_vec();
        scores.sort_by(f64::total_cmp);
        let distance = scores
            .iter()
            .enumerate()
            .map(|(rank, &z)| (Link::Probit.inverse(z) - rank as f64 / ROWS as f64).abs());
        // Kolmogorov's test at the 0.1% level.
        assert!(distance.fold(0.0, f64::max) < 1.95 / (ROWS as f64).sqrt(), "{family}");
    }
}

#[test]
fn the_seed_fixes_draws_that_stay_within_each_jump() {
    let y: Vec<f64> = (0..600).map(|row| f64::from(row % 4 == 0)).collect();
    let [first, again, other] = [1, 1, 2].map(|seed| scores(Family::Binomial, &y, seed).unwrap());
    assert!(first == again && first != other && first[0] != first[256]);
    assert!(first.iter().zip(&y).all(|(&z, &y)| (Link::Probit.inverse(z) > 0.75) == (y == 1.0)));
}

#[test]
fn they_need_a_distribution() {
    assert_refused(scores(Family::QuasiPoisson, &[1.0, 2.0], 0), &["quasipoisson", "distribution"]);
    assert_refused(scores(Family::Poisson, &[1.0, 2.5], 0), &["row index 1", "whole"]);
}
