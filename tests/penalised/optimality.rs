//! Every coefficient meets the optimality conditions, for each family and shape of problem.

use glmfit::ndarray::{Array1, Array2, ShapeBuilder};
use glmfit::penalised::{Path, Penalties};
use glmfit::sprs::CsMat;
use glmfit::{Data, ElasticNet, Family, Link};
use rand::Rng;
use rand_distr::{Distribution, Gamma, Poisson, StandardNormal};

use crate::judge::Problem;

fn binomial(mu: f64) -> f64 {
    mu * (1.0 - mu)
}

fn steps(count: usize, ratio: f64) -> Penalties {
    Penalties::Automatic { count, ratio: Some(ratio) }
}

#[track_caller]
fn check(problem: &Problem, path: glmfit::Result<Path>, variance: impl Fn(f64) -> f64) -> Path {
    let path = path.unwrap();
    for fit in path.fits() {
        let violation = problem.violation(&fit, &variance);
        let (model, lambda) = ((fit.family(), fit.link()), fit.penalty());
        assert!(violation < 5e-8, "{model:?} at {lambda} is off by {violation:e}");
    }
    path
}

#[test]
fn every_family_and_link() {
    let base = || Problem::new(1, (600, 15), 0.6, 1.0);
    let positive =
        || base().respond(|s, rng| Gamma::new(8.0, (0.2 * s).exp() / 2.0).unwrap().sample(rng));
    let counts = || base().respond(|s, rng| Poisson::new((0.5 * s).exp()).unwrap().sample(rng));
    let large = base().respond(|s, rng| Poisson::new(30.0 + 3.0 * s).unwrap().sample(rng));
    let normal = base().respond(|s, rng| s + rng.sample::<f64, _>(StandardNormal));
    type Case = (Family, Link, Problem, fn(f64) -> f64);
    let cases: Vec<Case> = vec![
        (Family::Gaussian, Link::Identity, normal, |_| 1.0),
        (Family::Gaussian, Link::Log, positive(), |_| 1.0),
        (Family::Binomial, Link::Logit, base().binary(), binomial),
        (Family::Binomial, Link::Cauchit, base().binary(), binomial),
        (Family::QuasiBinomial, Link::Probit, base().binary(), binomial),
        (Family::Poisson, Link::Identity, large, |mu| mu),
        (Family::Poisson, Link::Log, counts(), |mu| mu),
        (Family::QuasiPoisson, Link::Sqrt, counts(), |mu| mu),
        (Family::Gamma, Link::Inverse, positive(), |mu| mu * mu),
        (Family::Exponential, Link::Log, positive(), |mu| mu * mu),
        (Family::InverseGaussian, Link::InverseSquared, positive(), |mu| mu.powi(3)),
        (Family::NegativeBinomial { theta: 2.0 }, Link::Log, counts(), |mu| mu + mu * mu / 2.0),
        (Family::Tweedie { power: 1.5 }, Link::Log, counts(), |mu| mu.powf(1.5)),
    ];
    for (family, link, mut problem, variance) in cases {
        if matches!(link, Link::Log) {
            problem.offset = Array1::linspace(-0.3, 0.3, 600);
        }
        for l1_ratio in [1.0, 0.3, 0.0] {
            let net = ElasticNet::new(family.clone()).link(link.clone()).l1_ratio(l1_ratio);
            let data = problem.data().offset(&problem.offset);
            let path = check(&problem, net.path(&data, &steps(20, 1e-3)), variance);
            assert_eq!(path.nonzero()[0], if l1_ratio > 0.0 { 0 } else { 15 });
            assert!(path.nonzero()[1] > 0);
            let alone = Penalties::Given(vec![path.penalties()[19]]);
            check(&problem, net.path(&data, &alone), variance);
        }
    }
}

#[test]
fn far_more_columns_than_rows() {
    let problem = Problem::new(2, (80, 2500), 0.8, 1.0).binary();
    for (l1_ratio, count) in [(1.0, 30), (0.2, 8), (0.01, 4), (0.0, 3)] {
        let net = ElasticNet::new(Family::Binomial).l1_ratio(l1_ratio);
        let path = check(&problem, net.path(&problem.data(), &steps(count, 1e-2)), binomial);
        let alone = Penalties::Given(vec![path.penalties()[count - 1]]);
        check(&problem, net.path(&problem.data(), &alone), binomial);
    }
}

#[test]
fn wide_ridge_paths_with_repeated_rows() {
    let mut problem = Problem::new(9, (70, 400), 0.8, 1.0);
    for (from, to) in [(0, 1), (0, 30), (12, 69)] {
        let row = problem.x.row(from).to_owned();
        problem.x.row_mut(to).assign(&row);
    }
    let (problem, penalties) = (problem.binary(), steps(12, 1e-6));
    let net = ElasticNet::new(Family::Binomial).l1_ratio(0.0);
    check(&problem, net.path(&problem.data(), &penalties), binomial);
    let (problem, net) = (problem.classes(3), ElasticNet::multinomial().l1_ratio(0.0));
    check(&problem, net.path(&problem.data(), &penalties), |_| f64::NAN);
}

#[test]
fn a_wide_ridge_moves_the_intercepts_of_many_balanced_classes() {
    let mut problem = Problem::new(12, (64, 90), 0.5, 1.0);
    (problem.y, problem.weights) = ((0..64).map(f64::from).collect(), Array1::ones(64));
    let net = ElasticNet::multinomial().l1_ratio(0.0);
    check(&problem, net.path(&problem.data(), &Penalties::Given(vec![0.5, 0.3])), |_| f64::NAN);
}

#[test]
fn a_wide_unstandardised_ridge_has_no_preferred_units() {
    let problem = Problem::new(13, (30, 80), 0.5, 1.0).binary();
    let net = ElasticNet::new(Family::Binomial).l1_ratio(0.0).standardise(false);
    let deviance = |unit: f64| {
        let data = Data::new(problem.x.mapv(|x| unit * x.cbrt()), &problem.y);
        net.fit_data(&data, 0.1 * unit * unit).unwrap().deviance()
    };
    assert!([1e-13, 1e100].iter().all(|&unit| (deviance(unit) / deviance(1.0) - 1.0).abs() < 1e-8));
}

/// With over 100 rows, a path rotates the columns and a fit at one penalty does not.
#[test]
fn a_wide_ridge_path_keeps_each_columns_own_penalty() {
    let mut problem = Problem::new(10, (110, 260), 0.5, 0.5).binary();
    problem.x.column_mut(7).fill(0.0);
    let mut factors: Vec<_> = (0..260).map(|j| 0.5 + (j % 3) as f64).collect();
    (factors[1], factors[2], factors[200]) = (0.0, f64::INFINITY, 0.0);
    let sparse = CsMat::csr_from_dense(problem.x.view(), 0.0);
    let net = ElasticNet::new(Family::Binomial).l1_ratio(0.0).penalty_factors(&factors);
    let cases = [
        (net.clone(), problem.data()),
        (net.clone().intercept(false), Data::new(&sparse, &problem.y)),
        (net.standardise(false), Data::new(problem.x.mapv(f64::cbrt), &problem.y)),
    ];
    for (net, data) in cases {
        let path = net.path(&data, &Penalties::Given(vec![3.0, 1.0, 0.3])).unwrap();
        for fit in path.fits() {
            let alone = net.clone().tolerance(1e-12).fit_data(&data, fit.penalty()).unwrap();
            assert!((fit.coefficients() - alone.coefficients()).iter().all(|gap| gap.abs() < 1e-7));
        }
    }
}

#[test]
fn close_penalties_on_many_columns_with_a_ridge() {
    for (shape, l1_ratio) in [((500, 700), 0.3), ((500, 600), 0.0), ((700, 250), 0.0)] {
        let problem = Problem::new(11, shape, 0.7, 1.0).binary();
        let net = ElasticNet::new(Family::Binomial).l1_ratio(l1_ratio);
        check(&problem, net.path(&problem.data(), &steps(45, 0.05)), binomial);
    }
}

#[test]
fn a_lasso_that_nearly_interpolates() {
    let problem = Problem::new(3, (40, 300), 0.9, 1.0);
    let problem = problem.respond(|s, rng| s + rng.sample::<f64, _>(StandardNormal));
    let path = ElasticNet::new(Family::Gaussian).path(&problem.data(), &steps(25, 1e-5));
    assert_eq!(check(&problem, path, |_| 1.0).nonzero()[24], 39);
}

#[test]
fn a_path_is_as_accurate_as_fits_at_one_penalty() {
    for (shape, ratio) in [((6000, 40), 1e-3), ((500, 700), 2e-2)] {
        let problem = Problem::new(4, shape, 0.7, 1.0).binary();
        let net = ElasticNet::new(Family::Binomial);
        let path = net.path(&problem.data(), &steps(60, ratio)).unwrap();
        let deviations = problem.x.std_axis(glmfit::ndarray::Axis(0), 0.0);
        for fit in path.fits().skip(3).step_by(8) {
            let exact =
                net.clone().tolerance(1e-12).fit_data(&problem.data(), fit.penalty()).unwrap();
            assert!(problem.violation(&exact, binomial) < 1e-11);
            let gaps = fit.coefficients() - exact.coefficients();
            assert!(gaps.iter().skip(1).zip(&deviations).all(|(gap, s)| (gap * s).abs() < 1e-7));
            assert!((fit.deviance() / exact.deviance() - 1.0).abs() < 1e-8);
        }
    }
}

#[test]
fn sparse_columns() {
    for (shape, filled, l1_ratio) in [((500, 60), 0.1, 1.0), ((900, 1200), 0.01, 0.9)] {
        let problem = Problem::new(5, shape, 0.3, filled).binary();
        let sparse = CsMat::csr_from_dense(problem.x.view(), 0.0);
        let data = Data::new(&sparse, &problem.y).weights(&problem.weights);
        let net = ElasticNet::new(Family::Binomial).l1_ratio(l1_ratio);
        check(&problem, net.path(&data, &steps(8, 0.02)), binomial);
    }
}

#[test]
fn several_classes() {
    let shapes =
        [((400, 12), 3, 1.0), ((400, 12), 4, 1.0), ((60, 500), 3, 0.9), ((50, 300), 4, 0.02)];
    for (shape, classes, l1_ratio) in shapes {
        let problem = Problem::new(6, shape, 0.5, 1.0).classes(classes);
        let net = ElasticNet::multinomial().l1_ratio(l1_ratio);
        check(&problem, net.path(&problem.data(), &steps(10, 1e-2)), |_| f64::NAN);
    }
}

#[test]
fn copies_constants_and_separation() {
    let mut problem = Problem::new(7, (120, 8), 0.5, 1.0).respond(|s, _| f64::from(s > 0.0));
    let first = problem.x.column(0).to_owned();
    problem.x.column_mut(1).assign(&(&first * -3.0));
    problem.x.column_mut(4).fill(0.0);
    for l1_ratio in [1.0, 0.5, 0.0] {
        let net = ElasticNet::new(Family::Binomial).l1_ratio(l1_ratio);
        check(&problem, net.path(&problem.data(), &Penalties::default()), binomial);
        let mut constant = problem.x.clone();
        constant.column_mut(4).fill(0.1);
        assert_eq!(
            net.fit_data(&Data::new(&constant, &problem.y), 1e-6).unwrap().coefficients()[5],
            0.0
        );
    }
}

#[test]
fn the_same_bits_on_any_number_of_threads_and_in_either_order() {
    let problem = Problem::new(8, (5000, 30), 0.5, 1.0).binary();
    let mut by_column = Array2::zeros(problem.x.dim().f());
    by_column.assign(&problem.x);
    let run = |threads: usize, x: &Array2<f64>| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let net = ElasticNet::new(Family::Binomial);
        pool.install(|| {
            net.path(&Data::new(x, &problem.y), &steps(10, 0.01)).unwrap().coefficients()
        })
    };
    assert_eq!(run(1, &problem.x), run(3, &by_column));
}
