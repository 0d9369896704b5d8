//! glmfit against itself, to catch a change in speed. `benches/peers/run` races the peers.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{Criterion, Throughput};
use glmfit::ndarray::{Array1, Array2, ShapeBuilder};
use glmfit::solver::{GradientDescent, Lbfgs};
use glmfit::sprs::CsMat;
use glmfit::{Family, Glm, Link, Table};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Gamma, Poisson, StandardNormal};

/// Correlated, uncentred columns in assorted units, and a response that follows them.
fn simulate(rows: usize, columns: usize, family: &Family) -> (Array2<f64>, Array1<f64>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut z = 0.0;
    let mut x = Array2::from_shape_fn((rows, columns), |_| {
        z = 0.5 * z + 0.87 * rng.sample::<f64, _>(StandardNormal);
        z
    });
    let slopes = Array1::from_shape_fn(columns, |j| (j as f64).cos() / (columns as f64).sqrt());
    let y = x.dot(&slopes).mapv(|eta| match family {
        Family::Binomial => f64::from(rng.random_bool(Link::Logit.inverse(eta))),
        Family::Poisson => rng.sample(Poisson::new((0.5 * eta).exp()).unwrap()),
        _ => rng.sample(Gamma::new(2.0, (0.5 * eta).exp()).unwrap()),
    });
    for (j, mut column) in x.columns_mut().into_iter().enumerate() {
        column.mapv_inplace(|z| (z + 2.0) * 10f64.powi(j as i32 % 4 - 1));
    }
    (x, y)
}

fn shapes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("logistic");
    for (rows, columns) in [(200, 2), (5_000, 10), (1_000_000, 20), (200_000, 100), (10_000, 500)] {
        let (by_row, y) = simulate(rows, columns, &Family::Binomial);
        let mut by_column = Array2::zeros(by_row.dim().f());
        by_column.assign(&by_row);
        group.throughput(Throughput::Elements(rows as u64));
        for (order, x) in [("row-major", &by_row), ("column-major", &by_column)] {
            group.bench_function(format!("{rows}x{columns}/{order}"), |bencher| {
                bencher.iter(|| Glm::fit(x, &y, Family::Binomial).unwrap());
            });
        }
    }
}

fn families(criterion: &mut Criterion) {
    for (family, link) in [
        (Family::Gaussian, Link::Identity),
        (Family::Binomial, Link::Probit),
        (Family::Binomial, Link::CLogLog),
        (Family::Poisson, Link::Log),
        (Family::Gamma, Link::Log),
        (Family::InverseGaussian, Link::Log),
    ] {
        let (x, y) = simulate(100_000, 20, &family);
        let name = format!("family/{family}-{link}");
        let builder = Glm::builder(family).link(link);
        criterion.bench_function(&name, |bencher| bencher.iter(|| builder.fit(&x, &y).unwrap()));
    }
}

fn solvers(criterion: &mut Criterion) {
    let (x, y) = simulate(50_000, 20, &Family::Binomial);
    let logistic = || Glm::builder(Family::Binomial);
    for (name, builder) in [
        ("solver/irls", logistic()),
        ("solver/lbfgs", logistic().solver(Lbfgs::default())),
        ("solver/gradient-descent", logistic().solver(GradientDescent::default())),
    ] {
        criterion.bench_function(name, |bencher| bencher.iter(|| builder.fit(&x, &y).unwrap()));
    }
}

fn sparse(criterion: &mut Criterion) {
    let (mut x, y) = simulate(100_000, 200, &Family::Poisson);
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    x.mapv_inplace(|value| if rng.random_bool(0.03) { value } else { 0.0 });
    let x = CsMat::csr_from_dense(x.view(), 0.0);
    criterion.bench_function("sparse/100000x200", |bencher| {
        bencher.iter(|| Glm::fit(&x, &y, Family::Poisson).unwrap());
    });
}

/// A separated level or an empty cell should cost little more than the same model without one.
fn factors(criterion: &mut Criterion) {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let (x, y) = simulate(1_000_000, 1, &Family::Poisson);
    let codes: Vec<i32> = y.iter().map(|_| rng.random_range(0..500)).collect();
    let labels =
        |label: fn(i32) -> i32| Vec::from_iter(codes.iter().map(|&k| label(k).to_string()));
    let zeroed = Vec::from_iter(y.iter().zip(&codes).map(|(&y, &k)| if k == 7 { 0.0 } else { y }));
    let table = Table::new()
        .with("y", y)
        .and_then(|table| table.with("zeroed", zeroed))
        .and_then(|table| table.with("x", x.column(0).to_vec()))
        .and_then(|table| table.with("level", labels(|k| k)))
        .and_then(|table| table.with("a", labels(|k| k / 20)))
        .and_then(|table| table.with("b", labels(|k| k % 20)))
        .and_then(|table| table.with("b_with_gap", labels(|k| if k == 47 { 8 } else { k % 20 })))
        .unwrap();
    for (name, formula) in [
        ("factor/500-levels", "y ~ x + level"),
        ("factor/500-levels-one-separated", "zeroed ~ x + level"),
        ("factor/500-cells", "y ~ x + a * b"),
        ("factor/500-cells-one-empty", "y ~ x + a * b_with_gap"),
    ] {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| Glm::builder(Family::Poisson).fit_formula(formula, &table).unwrap());
        });
    }
}

fn prediction(criterion: &mut Criterion) {
    let (x, y) = simulate(1_000_000, 20, &Family::Binomial);
    let fit = Glm::fit(&x, &y, Family::Binomial).unwrap();
    for rows in [1, x.nrows()] {
        let x = x.slice(glmfit::ndarray::s![..rows, ..]);
        criterion.bench_function(&format!("predict/{rows}"), |bencher| {
            bencher.iter(|| fit.predict(x).unwrap());
        });
    }
}

criterion::criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = shapes, families, solvers, sparse, factors, prediction
}
criterion::criterion_main!(benches);
