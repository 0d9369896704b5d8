//! Large inputs on which a sample of the rows, or a rough Hessian, would mislead.

use glmfit::ndarray::{Array2, s};
use glmfit::{Covariance, Data, Family, FitResult, Formula, Glm, Table};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Poisson, StandardNormal};

use crate::fixtures::problem::{Method, Problem, STORAGES};
use crate::fixtures::{assert_close, assert_refused, warns};

const ROWS: usize = 240_000;

/// Draws responses at η = `intercept` + 0.5 x1 − 0.3 x2, for columns that take five values each.
fn simulate(family: Family, intercept: f64) -> Problem {
    let rng = &mut ChaCha8Rng::seed_from_u64(7);
    let link = family.default_link();
    let x = Array2::from_shape_fn((ROWS, 2), |_| f64::from(rng.random_range(-2..=2)));
    let draw = |row: usize| {
        let mu = link.inverse(intercept + 0.5 * x[[row, 0]] - 0.3 * x[[row, 1]]);
        if family.is_binomial() {
            f64::from(rng.random_bool(mu))
        } else {
            rng.sample(Poisson::new(mu).unwrap())
        }
    };
    let y: Vec<f64> = (0..ROWS).map(draw).collect();
    Problem { x, ..Problem::new(family, link, &[], &y) }
}

fn for_each_design(problem: &Problem, check: impl Fn(&FitResult)) {
    for storage in STORAGES {
        println!("{storage:?}");
        check(&problem.fit_by(Method::Irls, storage).unwrap());
    }
}

/// Compares with the distinct rows and their frequencies, which are too few for any shortcut.
fn equals_its_tabulation(problem: &Problem) {
    let x = problem.matrix();
    let mut cells = std::collections::BTreeMap::new();
    for (row, y) in problem.y.iter().enumerate() {
        let key: Vec<u64> = x.row(row).iter().chain([y]).map(|value| value.to_bits()).collect();
        cells.entry(key).or_insert((row, 0.0)).1 += 1.0;
    }
    let (rows, frequencies): (Vec<usize>, Vec<f64>) = cells.into_values().unzip();
    assert!(rows.len() < 1_000);
    let table = Problem { frequencies: Some(frequencies), ..problem.select(&rows) };
    let expected = table.fit().unwrap();
    for_each_design(problem, |fit| {
        assert_close(fit.coefficients(), expected.coefficients(), 1e-7);
        assert_close(fit.standard_errors(), expected.standard_errors(), 1e-7);
        let figures = |fit: &FitResult| [fit.deviance(), fit.null_deviance(), fit.aic()];
        assert_close(&figures(fit), &figures(&expected), 1e-10);
        assert_eq!(fit.warnings().len(), expected.warnings().len(), "{:?}", fit.warnings());
    });
}

/// Puts the last `count` rows in a level of their own.
fn with_a_last_level(problem: Problem, count: usize) -> Problem {
    let level = |row: usize| if row >= ROWS - count { 2 } else { row % 2 };
    Problem { groups: Some((0..ROWS).map(level).collect()), ..problem }
}

#[test]
fn rows_sorted_by_the_response() {
    for family in [Family::Binomial, Family::Poisson] {
        let problem = simulate(family, -0.5);
        let mut order: Vec<usize> = (0..ROWS).collect();
        order.sort_by(|&a, &b| problem.y[a].total_cmp(&problem.y[b]));
        equals_its_tabulation(&problem.select(&order));
    }
}

#[test]
fn one_event_in_ten_thousand() {
    for family in [Family::Binomial, Family::Poisson] {
        let problem = simulate(family, -9.5);
        assert!((12.0..40.0).contains(&problem.y.iter().sum::<f64>()));
        equals_its_tabulation(&problem);
    }
}

#[test]
fn a_level_only_in_the_last_rows() {
    let mut problem = with_a_last_level(simulate(Family::Poisson, 0.0), 3);
    problem.y[ROWS - 3..].copy_from_slice(&[900.0, 1_400.0, 700.0]);
    equals_its_tabulation(&problem);
}

#[test]
fn a_column_that_is_zero_until_the_last_rows() {
    for size in [1e-12, 1.0, 1e12] {
        let mut problem = simulate(Family::Binomial, -0.5);
        problem.x.column_mut(1).fill(0.0);
        problem.x.slice_mut(s![ROWS - 3.., 1]).fill(size);
        problem.y[ROWS - 3..].copy_from_slice(&[1.0, 0.0, 1.0]);
        equals_its_tabulation(&problem);
    }
}

#[test]
fn columns_that_differ_only_in_the_last_rows() {
    let mut problem = simulate(Family::Poisson, 0.0);
    for row in 0..ROWS {
        problem.x[[row, 1]] = problem.x[[row, 0]] + f64::from(row >= ROWS - 2);
    }
    problem.y[ROWS - 2..].copy_from_slice(&[3.0, 8.0]);
    equals_its_tabulation(&problem);
}

#[test]
fn a_separated_level_only_in_the_last_rows() {
    let mut problem = with_a_last_level(simulate(Family::Poisson, 0.0), 3);
    problem.y[ROWS - 3..].fill(0.0);
    let expected = problem.select(&Vec::from_iter(0..ROWS - 3)).fit().unwrap();
    let limit = [expected.coefficients().to_vec(), vec![f64::NEG_INFINITY]].concat();
    for_each_design(&problem, |fit| {
        assert_close(fit.coefficients(), &limit, 1e-7);
        assert!(warns(fit, &["separat", "g2"]), "{:?}", fit.warnings());
    });
}

#[test]
fn separation_that_only_the_last_rows_prevent() {
    let mut problem = simulate(Family::Binomial, 0.0);
    problem.x = problem.x.slice(s![.., ..1]).to_owned();
    problem.y = problem.x.iter().map(|&x| f64::from(x > 0.0)).collect();
    assert_refused(problem.fit(), &["separat", "x1"]);
    problem.x[[ROWS - 1, 0]] = -2.0;
    problem.y[ROWS - 1] = 1.0;
    equals_its_tabulation(&problem);
}

#[test]
fn weight_that_sits_in_the_last_rows() {
    let weights = (0..ROWS).map(|row| if row >= ROWS - 200 { 1.0 } else { 0.0 });
    let problem = simulate(Family::Poisson, 0.5).weighted(&Vec::from_iter(weights));
    let expected = problem.select(&Vec::from_iter(ROWS - 200..ROWS)).fit().unwrap();
    for_each_design(&problem, |fit| {
        assert_close(fit.coefficients(), expected.coefficients(), 1e-7);
        assert_close(fit.standard_errors(), expected.standard_errors(), 1e-7);
    });
}

/// The columns x1 and x1 + ε x2 span the same plane as x1 and x2, with x2's slope divided by ε.
#[test]
fn nearly_collinear_columns() {
    let rng = &mut ChaCha8Rng::seed_from_u64(11);
    let mut tidy = simulate(Family::Binomial, -0.5);
    // Multiples of 1/256 keep the sums below exact.
    tidy.x.mapv_inplace(|x| x + (rng.sample::<f64, _>(StandardNormal) * 64.0).round() / 256.0);
    let expected = tidy.fit().unwrap();
    for epsilon in [2f64.powi(-8), 2f64.powi(-14), 2f64.powi(-22)] {
        let mut problem = tidy.clone();
        problem.x.column_mut(1).assign(&(&tidy.x.column(0) + epsilon * &tidy.x.column(1)));
        for_each_design(&problem, |fit| {
            let slope = [epsilon * fit.coefficients()[2], epsilon * fit.standard_errors()[2]];
            assert_close(
                &slope,
                &[expected.coefficients()[2], expected.standard_errors()[2]],
                1e-7,
            );
            assert_close(&[fit.deviance()], &[expected.deviance()], 1e-10);
        });
    }
}

/// With this many rows, small factors share their look-ups and tables. Dummies share nothing.
#[test]
fn many_factors_fit_as_their_dummies_do() {
    let (rng, rows) = (&mut ChaCha8Rng::seed_from_u64(11), 70_003);
    let x: Vec<f64> = (0..rows).map(|_| rng.sample(StandardNormal)).collect();
    let mut eta: Vec<f64> = x.iter().map(|x| 0.2 * x).collect();
    let mut table = Table::new().with("x", x).unwrap();
    for (name, levels) in [("a", 2), ("b", 3), ("c", 4), ("d", 5), ("e", 7), ("f", 19)] {
        let mut codes: Vec<u32> = (0..rows).map(|_| rng.random_range(0..levels)).collect();
        if name == "d" {
            codes.sort_unstable();
        }
        eta.iter_mut().zip(&codes).for_each(|(eta, &code)| *eta += 0.3 * f64::from(code).sin());
        let labels: Vec<_> = codes.iter().map(|code| format!("level {code}")).collect();
        table.add_column(name, labels).unwrap();
    }
    let y: Vec<f64> = eta.iter().map(|eta| rng.sample(Poisson::new(eta.exp()).unwrap())).collect();
    let weights: Vec<f64> = (0..rows).map(|row| f64::from(1 + row % 3)).collect();
    let table = table.with("y", y.clone()).unwrap().with("w", weights.clone()).unwrap();

    let formula = Formula::new("y ~ x * b + a * c + d + e + f + x:e").weights("w");
    let (frame, poisson) = (formula.frame(&table).unwrap(), Glm::builder(Family::Poisson));
    let dummies = Data::new(frame.data().x().to_dense(), &y).weights(&weights);
    let [coded, dense] = [frame.data(), &dummies].map(|data| {
        let fit = poisson.fit_data(data).unwrap();
        [fit.with_covariance(data, Covariance::Hc3).unwrap(), fit]
    });
    for (coded, dense) in coded.iter().zip(&dense) {
        assert_close(coded.coefficients(), dense.coefficients(), 1e-8);
        assert_close(coded.standard_errors(), dense.standard_errors(), 1e-7);
    }
}
