//! Models for classes whose likelihood has no maximum.

use glmfit::ndarray::{Array2, Axis, array, s};
use glmfit::{
    ClassBuilder, ClassFit, Data, Error, Family, Formula, Glm, Multinomial, OneVersusRest, Ordinal,
    Table, Warning,
};
use rand::{Rng, SeedableRng};

use crate::classes::KINDS;
use crate::fixtures::{assert_close, assert_refused};
use crate::reference::table;

const INFINITY: f64 = f64::INFINITY;

fn warning(fit: &ClassFit) -> (usize, Option<&str>) {
    match fit.warnings() {
        [Warning::SeparatedClasses { rows, reference, .. }] => (*rows, reference.as_deref()),
        other => panic!("expected one warning of separation, found {other:?}"),
    }
}

/// Setosa is apart from the other two species, which overlap.
#[test]
fn iris_ends_at_the_logistic_regression_of_its_two_overlapping_species() {
    let iris = table("iris");
    let overlapping = iris.subset("Species != 'setosa'").unwrap();
    let pair = Glm::builder(Family::Binomial).fit_formula("Species ~ .", &overlapping).unwrap();

    let model = Multinomial::builder().fit_formula("Species ~ .", &iris).unwrap();
    assert_eq!(warning(model.fit()), (150, Some("setosa")));
    assert!(model.fit().coefficients().iter().all(|estimate| !estimate.is_finite()));
    assert!(model.fit().standard_errors().iter().all(|error| error.is_nan()));
    assert_close(&[model.fit().deviance()], &[pair.fit().deviance()], 1e-9);
    let probabilities = model.predict(&iris).unwrap();
    assert_eq!(probabilities.column(0).to_vec(), [[1.0; 50], [0.0; 50], [0.0; 50]].concat());
    assert_close(probabilities.slice(s![50.., 2]), &pair.predict(&overlapping).unwrap(), 1e-6);
    assert_eq!(model.confusion_matrix(&iris).unwrap().counts().diag(), array![50.0, 49.0, 49.0]);

    let model = Multinomial::builder().reference("versicolor").fit_formula("Species ~ .", &iris);
    let fit = model.as_ref().unwrap().fit();
    assert_eq!(warning(fit), (150, None));
    assert_close(fit.coefficients().slice(s![5..]), pair.fit().coefficients(), 1e-7);
    assert_close(fit.standard_errors().slice(s![5..]), pair.fit().standard_errors(), 1e-6);
}

#[test]
fn one_class_apart_from_the_rest_leaves_the_other_regressions_alone() {
    let iris = table("iris");
    let model = OneVersusRest::builder().fit_formula("Species ~ .", &iris).unwrap();
    let (apart, others) = model.fit().coefficients().view().split_at(Axis(0), 5);
    assert_eq!(warning(model.fit()), (150, None));
    assert!(apart.iter().all(|it| !it.is_finite()) && others.iter().all(|it| it.is_finite()));
    assert_eq!(model.confusion_matrix(&iris).unwrap().recall()[0], 1.0);
}

/// Levels `a` to `c` by classes 0 to 2, with these counts.
fn cells(counts: [i32; 9]) -> (Table, Formula) {
    let table = Table::new().with("y", [0, 1, 2].repeat(3)).unwrap().with("n", counts).unwrap();
    let levels = ["a", "a", "a", "b", "b", "b", "c", "c", "c"];
    (table.with("g", levels).unwrap(), Formula::new("y ~ g").frequencies("n"))
}

/// A factor alone is saturated, so each coefficient is a log odds ratio of the counts.
#[test]
fn an_empty_cell_sends_its_log_odds_ratios_to_their_limits() {
    for empty in
        (0..9).map(|cell| vec![cell]).chain([vec![4, 8], vec![3, 4], vec![0, 3], vec![1, 4]])
    {
        let mut counts = [5, 3, 2, 4, 6, 1, 7, 2, 9];
        empty.iter().for_each(|&cell| counts[cell] = 0);
        let (table, formula) = cells(counts);
        let model = Multinomial::builder().fit_formula(formula, &table).unwrap();

        let n =
            Array2::from_shape_fn((3, 3), |(level, class)| f64::from(counts[3 * level + class]));
        let logit = |level: usize, class: usize| n[[level, class]].ln() - n[[level, 0]].ln();
        let of_class = |k| [logit(0, k), logit(1, k) - logit(0, k), logit(2, k) - logit(0, k)];
        assert_close(model.fit().coefficients(), &[of_class(1), of_class(2)].concat(), 1e-7);
        let shares = &n / &n.sum_axis(Axis(1)).insert_axis(Axis(1));
        assert_close(model.predict(&table).unwrap().slice(s![..;3, ..]), &shares, 1e-7);
        assert_eq!(warning(model.fit()).1.is_some(), empty.iter().any(|cell| cell % 3 == 0));
        if logit(0, 2).is_finite() {
            let variance = n[[0, 2]].recip() + n[[0, 0]].recip();
            assert_close(&[model.fit().standard_errors()[3]], &[variance.sqrt()], 1e-6);
        }
    }
}

/// Only the first row is of class 0, so adding any multiple of `x` to every other class's score
/// keeps the separation, and no slope has a sign.
#[test]
fn a_coefficient_that_can_run_either_way_is_open() {
    let table = Table::new().with("y", [0, 3, 2, 2, 3, 2, 2, 3, 1, 2, 2, 3, 3, 2, 3]).unwrap();
    let table = table.with("x", [0, 2, 2, 1, 2, 0, 1, 0, 0, 1, 1, 0, 1, 2, 1]).unwrap();
    let table = table.with("g", [0, 1, 2, 3, 1, 2, 3, 3, 3, 3, 3, 2, 1, 3, 1]).unwrap();
    let model = Multinomial::builder().fit_formula("y ~ x + factor(g)", &table).unwrap();
    for class in ["1", "2", "3"] {
        assert!(model.fit().coefficient(&format!("{class}: x")).unwrap().is_nan());
        assert_eq!(model.fit().coefficient(&format!("{class}: (Intercept)")), Some(-INFINITY));
    }
}

#[test]
fn an_ordinal_level_that_is_all_at_one_end_runs_away() {
    let (table, formula) = cells([5, 3, 2, 0, 0, 6, 4, 0, 0]);
    let model = Ordinal::builder().fit_formula(formula, &table).unwrap();
    assert_eq!(warning(model.fit()), (2, None));
    assert_close(model.fit().coefficients(), &[INFINITY, -INFINITY, 0.0, 4f64.ln()], 1e-8);
    let expected = array![[0.5, 0.3, 0.2], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    assert_close(model.predict(&table).unwrap().slice(s![..;3, ..]), &expected, 1e-8);
}

/// Each level straddles one cut point, so the cut points part without any row being certain.
#[test]
fn ordinal_cut_points_can_part() {
    let data = Data::new(array![[0.0], [0.0], [1.0], [1.0]], &[0.0, 1.0, 1.0, 2.0]);
    let fit = Ordinal::builder().fit_data(&data.frequencies(&[3.0, 1.0, 2.0, 3.0])).unwrap();
    assert_close(fit.coefficients(), &[INFINITY, 3f64.ln(), INFINITY], 1e-8);
    let expected = array![[0.75, 0.25, 0.0], [0.0, 0.4, 0.6]];
    assert_close(&fit.predict(&array![[0.0], [1.0]]).unwrap(), &expected, 1e-8);
}

#[test]
fn complete_separation_is_an_error_that_names_its_columns() {
    let x = array![[3.0, 1.0], [1.0, 2.0], [4.0, 3.0], [1.0, 4.0], [5.0, 5.0], [2.0, 6.0]];
    let data = Data::new(&x, &[0.0, 0.0, 1.0, 1.0, 2.0, 2.0]).names(["noise", "size"]);
    for options in [Multinomial::builder(), Ordinal::builder()] {
        let error = options.fit_data(&data);
        assert!(matches!(error, Err(Error::Separation { columns, .. }) if columns == ["size"]));
    }
    assert_refused(OneVersusRest::fit(Array2::eye(3), &[0.0, 1.0, 2.0]), &["complete separation"]);
}

/// With two classes every kind is a logistic regression, whose separation is found by other code.
#[test]
fn two_classes_end_as_a_logistic_regression_does() {
    let mut endings = [0; 3];
    for seed in 0..300 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let shape = (random.random_range(6..20), random.random_range(1..4));
        let x = Array2::from_shape_simple_fn(shape, || f64::from(random.random_range(0..3)));
        let mut y = x.column(0).mapv(|x| f64::from(x + 2.5 * random.random::<f64>() > 2.2));
        (y[0], y[1]) = (0.0, 1.0);
        let expected = Glm::fit(&x, &y, Family::Binomial);
        for kind in KINDS {
            match (ClassBuilder::new(kind).fit(&x, &y), &expected) {
                (Err(Error::Separation { .. }), Err(Error::Separation { .. })) => endings[0] += 1,
                (Ok(fit), Ok(expected)) => {
                    endings[1 + fit.warnings().len().min(1)] += 1;
                    let ours = fit.predict(&x).unwrap();
                    assert_close(ours.column(1), &expected.predict(&x).unwrap(), 1e-6);
                    let slope = fit
                        .coefficient(fit.names().iter().rfind(|name| name.ends_with("x1")).unwrap())
                        .unwrap();
                    // A slope of zero has no relative error.
                    assert_close(&[slope + 100.0], &[expected.coefficients()[1] + 100.0], 1e-8);
                }
                (found, _) => panic!("seed {seed}, {kind}: {found:?} against {expected:?}"),
            }
        }
    }
    assert!(endings.iter().all(|&count| count >= 30), "{endings:?}");
}
