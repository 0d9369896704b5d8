//! The same numbers in any container, memory order or sparse format give the same fit.

use glmfit::ndarray::{Array1, Array2, ShapeBuilder, s};
use glmfit::sprs::CsMat;
use glmfit::{Design, Family, FitResult, Glm};

use crate::fixtures::assert_close;
use crate::parity::case;

#[track_caller]
fn assert_same(found: &FitResult, expected: &FitResult) {
    assert_close(found.coefficients(), expected.coefficients(), 1e-8);
    assert_close(found.standard_errors(), expected.standard_errors(), 1e-8);
    assert_close(&[found.deviance(), found.aic()], &[expected.deviance(), expected.aic()], 1e-12);
}

/// Fits and predicts from every arrangement of `x` in memory.
fn check_layouts(x: &Array2<f64>, y: &[f64], family: Family) {
    let (rows, columns) = x.dim();
    let expected = Glm::fit(x, y, family.clone()).unwrap();
    let means = expected.predict(x).unwrap();

    let mut by_column = Array2::zeros(x.dim().f());
    by_column.assign(x);
    // The gaps are NaN, so reading one cannot go unnoticed.
    let mut spaced = Array2::from_elem((2 * rows, 3 * columns), f64::NAN);
    spaced.slice_mut(s![..;2, 1..;3]).assign(x);
    let mut wider = Array2::from_elem((rows, columns + 2), f64::NAN);
    wider.slice_mut(s![.., 1..=columns]).assign(x);
    let mut taller = Array2::from_elem((rows + 3, columns).f(), f64::NAN);
    taller.slice_mut(s![3.., ..]).assign(x);
    let reversed = Array2::from_shape_fn(x.dim(), |(i, j)| x[[rows - 1 - i, columns - 1 - j]]);
    let csr = CsMat::csr_from_dense(x.view(), 0.0);
    let csc = csr.to_csc();
    let stacked = glmfit::sprs::vstack(&[csr.slice_outer(..2), csr.view()]);

    let layouts: [(&str, Design); 9] = [
        ("owned", x.clone().into()),
        ("column-major", (&by_column).into()),
        ("strided", spaced.slice(s![..;2, 1..;3]).into()),
        ("some columns of a row-major matrix", wider.slice(s![.., 1..=columns]).into()),
        ("some rows of a column-major matrix", taller.slice(s![3.., ..]).into()),
        ("negative strides", reversed.slice(s![..;-1, ..;-1]).into()),
        ("CSR", (&csr).into()),
        ("CSC", csc.view().into()),
        ("some rows of a CSR matrix", stacked.slice_outer(2..).into()),
    ];
    for (name, design) in layouts {
        println!("{name}, {rows} × {columns}");
        assert_same(&Glm::fit(design.clone(), y, family.clone()).unwrap(), &expected);
        assert_close(&expected.predict(design).unwrap(), &means, 1e-10);
    }
}

#[test]
fn layouts_of_real_data() {
    let problem = case("binomial logit birthwt plain");
    check_layouts(&problem.matrix(), &problem.y, Family::Binomial);
}

#[test]
fn layouts_across_block_and_vector_widths() {
    for (rows, columns) in [(7, 1), (65, 3), (1_025, 8), (30_011, 5), (999, 17), (1_501, 70)] {
        let wave = |i: usize, j: usize| ((i * i + 3) as f64 * (j + 1) as f64).sin();
        let x = Array2::from_shape_fn((rows, columns), |(i, j)| wave(i, j).max(0.0));
        let y: Vec<f64> = (0..rows).map(|i| (i % 5) as f64 + (3.0 * x[[i, 0]]).floor()).collect();
        check_layouts(&x, &y, Family::Poisson);
    }
}

#[test]
fn responses_in_any_container() {
    let problem = case("poisson log warpbreaks plain");
    let (x, y) = (problem.matrix(), Array1::from(problem.y.clone()));
    let backwards: Array1<f64> = problem.y.iter().rev().copied().collect();
    let paired = Array2::from_shape_fn((y.len(), 2), |(i, j)| [f64::NAN, y[i]][j]);
    let expected = Glm::fit(&x, &y, Family::Poisson).unwrap();
    for fit in [
        Glm::fit(x.view(), y.view(), Family::Poisson),
        Glm::fit(&x, &problem.y[..], Family::Poisson),
        Glm::fit(&x, backwards.slice(s![..;-1]), Family::Poisson),
        Glm::fit(&x, paired.column(1), Family::Poisson),
        Glm::fit(x.clone(), y.clone(), Family::Poisson),
    ] {
        assert_same(&fit.unwrap(), &expected);
    }
}

#[test]
fn a_result_outlives_its_data_and_crosses_threads() {
    let fit = case("poisson log warpbreaks plain").fit().unwrap();
    let copy = fit.clone();
    let summary = std::thread::scope(|scope| scope.spawn(|| copy.to_string()).join().unwrap());
    assert_eq!(fit.names(), ["(Intercept)", "x1", "g1", "g2"]);
    for name in fit.names() {
        assert!(summary.contains(name), "{summary}");
    }
}
