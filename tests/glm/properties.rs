//! Properties of every family and link, on seeded random problems.

use glmfit::ndarray::Array2;
use glmfit::{Family, FitResult, Link};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Binomial, Gamma, Poisson};

use crate::fixtures::optimality::{Ending, judge};
use crate::fixtures::problem::{METHODS, Problem, STORAGES};
use crate::fixtures::{assert_close, likelihood};

const BINARY_LINKS: [Link; 5] =
    [Link::Logit, Link::Probit, Link::CLogLog, Link::LogLog, Link::Cauchit];
const POSITIVE_LINKS: [Link; 8] = [
    Link::Identity,
    Link::Log,
    Link::Inverse,
    Link::NegativeInverse,
    Link::InverseSquared,
    Link::Sqrt,
    Link::Power(1.0 / 3.0),
    Link::Power(-0.5),
];

fn models() -> Vec<(Family, Link)> {
    let binary = [Family::Binomial, Family::QuasiBinomial].into_iter().flat_map(|family| {
        let links = BINARY_LINKS.into_iter().chain([Link::Log, Link::Identity]);
        links.map(move |link| (family.clone(), link))
    });
    let positive = [
        Family::Gaussian,
        Family::Poisson,
        Family::QuasiPoisson,
        Family::Gamma,
        Family::Exponential,
        Family::InverseGaussian,
        Family::NegativeBinomial { theta: 3.0 },
        Family::Tweedie { power: 1.5 },
    ];
    let pairs = |family: Family| POSITIVE_LINKS.map(|link| (family.clone(), link));
    binary.chain(positive.into_iter().flat_map(pairs)).collect()
}

/// A problem with an interior optimum: the means stay within a third of a central one.
fn simulate((family, link): (Family, Link), rows: usize, seed: u64) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let x = Array2::from_shape_fn((rows, rng.random_range(1..5)), |_| rng.random_range(0.0..1.0));
    let centre = if family.is_binomial() { 0.4 } else { 9.0 };
    let mut draw = |mu: f64| match family {
        Family::Binomial | Family::QuasiBinomial => {
            rng.sample(Binomial::new(12, mu).unwrap()) as f64 / 12.0
        }
        Family::Poisson | Family::QuasiPoisson | Family::NegativeBinomial { .. } => {
            rng.sample(Poisson::new(mu).unwrap())
        }
        _ => rng.sample(Gamma::new(12.0, mu / 12.0).unwrap()),
    };
    let y: Vec<f64> = x.column(0).iter().map(|x| draw(centre * (0.7 + 0.6 * x))).collect();
    let size = link.link(centre).abs();
    let mut sometimes = |low: f64, high: f64| {
        rng.random_bool(0.5).then(|| (0..rows).map(|_| rng.random_range(low..high)).collect())
    };
    Problem {
        x,
        groups: Some((0..rows).map(|row| row % 3).collect()),
        weights: sometimes(0.5, 2.0),
        offset: sometimes(0.0, 0.05 * size),
        trials: family.is_binomial().then(|| vec![12.0; rows]),
        ..Problem::new(family, link, &[], &y)
    }
}

fn problems(rows: std::ops::Range<usize>) -> impl Strategy<Value = Problem> {
    (prop::sample::select(models()), rows, any::<u64>())
        .prop_map(|(model, rows, seed)| simulate(model, rows, seed))
}

/// A link and a mean within its range.
fn points() -> impl Strategy<Value = (Link, f64)> {
    prop_oneof![
        (prop::sample::select(&BINARY_LINKS[..]), 1e-3..0.999),
        (prop::sample::select(&POSITIVE_LINKS[..]), (-12.0..12.0).prop_map(f64::exp)),
    ]
}

/// Asserts that the coefficients agree to `tolerance` standard errors, and the rest with them.
#[track_caller]
fn assert_same(found: &FitResult, expected: &FitResult, tolerance: f64) {
    let gaps = (found.coefficients() - expected.coefficients()) / expected.standard_errors();
    assert!(gaps.iter().all(|gap| gap.abs() <= tolerance), "{gaps} standard errors apart");
    assert_close(found.standard_errors(), expected.standard_errors(), tolerance);
    let figures = |fit: &FitResult| [fit.deviance(), fit.null_deviance(), fit.df_residual()];
    assert_close(&figures(found), &figures(expected), 1e-10);
    assert_close(&[found.aic(), found.bic()], &[expected.aic(), expected.bic()], 1e-7);
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1972);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_link_and_its_inverse_round_trip((link, mu) in points()) {
        let eta = link.link(mu);
        assert_close(&[link.inverse(eta), likelihood::mean(&link, eta).0], &[mu, mu], 1e-12);
    }

    #[test]
    fn derivatives_match_finite_differences((link, mu) in points()) {
        let eta = link.link(mu);
        let reach = match link {
            Link::Log | Link::Logit | Link::Probit | Link::CLogLog | Link::LogLog => 1.0,
            Link::Cauchit => 1.0 + eta.abs(),
            _ => eta.abs(),
        };
        let h = 1e-5 * reach;
        let difference = |f: &dyn Fn(f64) -> f64| (f(eta + h) - f(eta - h)) / (2.0 * h);
        let slope = link.derivative(eta);
        assert_close(&[slope], &[difference(&|eta| link.inverse(eta))], 1e-7);
        let bend = difference(&|eta| link.derivative(eta));
        prop_assert!((link.second_derivative(eta) - bend).abs() <= 1e-7 * slope.abs() / reach);
    }

    #[test]
    fn the_score_vanishes_at_the_fit(problem in problems(40..300)) {
        prop_assert_eq!(judge(&problem, &problem.fit()), Ok(Ending::Interior));
    }

    #[test]
    fn shuffling_the_rows_changes_nothing(problem in problems(40..300), seed: u64) {
        let mut order: Vec<usize> = (0..problem.y.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        assert_same(&problem.select(&order).fit().unwrap(), &problem.fit().unwrap(), 1e-7);
    }

    #[test]
    fn rescaling_a_column_rescales_its_slope_alone(problem in problems(40..300), power in -12..12) {
        let (factor, mut rescaled) = (-3.0 * 10f64.powi(power), problem.clone());
        rescaled.x.column_mut(0).mapv_inplace(|x| x * factor);
        let (found, expected) = (rescaled.fit().unwrap(), problem.fit().unwrap());
        let (mut coefficients, mut errors) =
            (found.coefficients().clone(), found.standard_errors().clone());
        coefficients[1] *= factor;
        errors[1] *= factor.abs();
        let gaps = (coefficients - expected.coefficients()) / &errors;
        prop_assert!(gaps.iter().all(|gap| gap.abs() <= 1e-7), "{gaps}");
        assert_close(&errors, expected.standard_errors(), 1e-7);
        assert_close(&[found.deviance()], &[expected.deviance()], 1e-10);
    }

    #[test]
    fn frequencies_equal_repeated_rows(problem in problems(60..150)) {
        let count = |row: usize| row % 4;
        let rows = 0..problem.y.len();
        let repeated: Vec<usize> = rows.clone().flat_map(|row| vec![row; count(row)]).collect();
        let expected = problem.select(&repeated).fit().unwrap();
        let frequencies = Some(rows.map(|row| count(row) as f64).collect());
        assert_same(&Problem { frequencies, ..problem }.fit().unwrap(), &expected, 1e-7);
    }

    #[test]
    fn a_zero_weight_equals_a_deleted_row(problem in problems(60..150)) {
        let rows = 0..problem.y.len();
        let weights: Vec<f64> = rows.clone().map(|row| (row % 4) as f64).collect();
        let kept: Vec<usize> = rows.filter(|&row| weights[row] > 0.0).collect();
        let problem = problem.weighted(&weights);
        assert_same(&problem.fit().unwrap(), &problem.select(&kept).fit().unwrap(), 1e-7);
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn solvers_and_designs_agree(problem in problems(40..150)) {
        let expected = problem.fit().unwrap();
        for (method, storage) in METHODS.into_iter().flat_map(|m| STORAGES.map(|s| (m, s))) {
            assert_same(&problem.fit_by(method, storage).unwrap(), &expected, 1e-5);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..config(4) })]

    #[test]
    fn any_number_of_threads_gives_the_same_bits(
        model in prop::sample::select(models()),
        rows in 60_000..120_000usize,
        seed: u64,
    ) {
        let problem = simulate(model, rows, seed);
        for storage in STORAGES {
            let fit_on = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let fit = pool.install(|| problem.fit_by(METHODS[0], storage)).unwrap();
                (fit.coefficients().clone(), fit.standard_errors().clone(), fit.deviance())
            };
            let single = fit_on(1);
            prop_assert_eq!(&fit_on(2), &single);
            prop_assert_eq!(&fit_on(7), &single);
        }
    }
}
