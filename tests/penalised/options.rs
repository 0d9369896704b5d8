//! Weights, factors, validation, prediction, saving and refusals.

use std::ops::ControlFlow;

use glmfit::ndarray::{Array1, Array2, Axis, array};
use glmfit::penalised::{Folds, Penalties};
use glmfit::{
    Data, ElasticNet, Family, Formula, Glm, Link, PenalisedModel, PredictOptions, SavedModel,
    Table, Warning, plot,
};

use crate::judge::Problem;
use crate::{assert_close, assert_refused, table};

fn logistic() -> (ElasticNet, Problem) {
    let problem = Problem::new(1, (90, 6), 0.5, 1.0).binary();
    (ElasticNet::new(Family::Binomial).l1_ratio(0.8), problem)
}

#[test]
fn frequencies_repeat_rows_and_zeros_delete_them() {
    let (net, Problem { x, y, .. }) = logistic();
    let counts = Array1::from_shape_fn(90, |row| (row % 3) as f64);
    let rows: Vec<_> = (0..90).flat_map(|row| vec![row; row % 3]).collect();
    let long =
        net.fit_data(&Data::new(x.select(Axis(0), &rows), y.select(Axis(0), &rows)), 0.02).unwrap();
    let short = net.fit_data(&Data::new(&x, &y).frequencies(&counts), 0.02).unwrap();
    assert_close(short.coefficients(), long.coefficients(), 1e-9);
    assert_close(&[short.deviance(), short.nobs()], &[long.deviance(), long.nobs()], 1e-10);
}

#[test]
fn units_do_not_matter() {
    let (net, Problem { x, y, .. }) = logistic();
    let (scales, shifts) =
        (array![1e-150, 1e150, 1.0, 1.0, -1.0, 1.0], array![0., 0., 1e7, 0., 0., 0.]);
    let plain = net.fit_data(&Data::new(&x, &y), 0.01).unwrap();
    let moved = &x * &scales + shifts;
    let fit = net.fit_data(&Data::new(&moved, &y).weights(vec![1e-30; 90]), 0.01).unwrap();
    assert_close(&fit.predict(&moved).unwrap(), &plain.predict(&x).unwrap(), 1e-7);
}

#[test]
fn no_penalty_is_maximum_likelihood() {
    let (formula, quine) = ("Days ~ Eth * Age + Sex", table("quine"));
    let plain = Glm::builder(Family::Poisson).fit_formula(formula, &quine).unwrap();
    let fit = ElasticNet::new(Family::Poisson).fit_formula(formula, &quine, 0.0).unwrap();
    assert_close(fit.fit().coefficients(), plain.fit().coefficients(), 1e-8);
}

#[test]
fn factors_match_their_dummies_and_a_term_can_be_free_or_left_out() {
    let (net, quine) = (ElasticNet::new(Family::Poisson).l1_ratio(0.9), table("quine"));
    let frame = Formula::new("Days ~ Eth * Age + Sex * Lrn").frame(&quine).unwrap();
    let by_term = net.clone().penalty_factor("Age", 0.0).penalty_factor("Eth", f64::INFINITY);
    let coded = by_term.fit_frame(&frame, 0.3).unwrap();
    let factors = [f64::INFINITY, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
    let dummies = Data::new(frame.data().x().to_dense(), frame.data().y());
    let dense = net.penalty_factors(&factors).fit_data(&dummies, 0.3).unwrap();
    assert_close(coded.fit().coefficients(), dense.coefficients(), 1e-8);
    assert_eq!(coded.coefficient("EthN"), Some(0.0));
}

#[test]
fn unscaled_levels_shrink_by_their_size_toward_the_mean() {
    let data = Table::new().with("area", ["a", "b", "c"]).unwrap();
    let data = data.with("y", [4.0, 1.0, 9.0]).unwrap().with("n", [70, 25, 5]).unwrap();
    let formula = Formula::new("y ~ area").frequencies("n").code_in_full("area");
    let net = ElasticNet::new(Family::Gaussian).l1_ratio(0.0).unscaled("area");
    let fit = net.fit_formula(formula, &data, 0.1).unwrap();
    // Bühlmann's credibility: a level keeps n / (n + λ Σn) of its distance from the mean.
    let credibility = array![70.0 / 80.0, 25.0 / 35.0, 5.0 / 15.0];
    let mean = credibility.dot(&array![4.0, 1.0, 9.0]) / credibility.sum();
    let effects = (array![4.0, 1.0, 9.0] - mean) * credibility;
    assert_close(fit.fit().coefficients(), [mean].iter().chain(&effects), 1e-9);
}

#[test]
fn folds_follow_their_seed() {
    let (net, problem) = logistic();
    let penalties = Penalties::Automatic { count: 15, ratio: Some(0.01) };
    let run =
        |seed| net.cross_validate(&problem.data(), &penalties, &Folds::Random { count: 5, seed });
    let [first, again, other] = [1, 1, 2].map(|seed| run(seed).unwrap());
    assert_eq!(first.mean_deviances(), again.mean_deviances());
    assert_ne!(first.mean_deviances(), other.mean_deviances());
    assert!(first.to_string().contains("One standard error"));
    assert_eq!(plot::validation(&first).unwrap().to_svg().matches("<circle").count(), 15);
    assert!(plot::path(first.path()).unwrap().to_svg().contains("x1"));
}

#[test]
fn held_out_classes_are_scored_by_their_probabilities() {
    let Problem { x, y, .. } = Problem::new(2, (90, 5), 0.3, 1.0).classes(3);
    let (net, labels) = (ElasticNet::multinomial(), (0..90).map(|row| row % 2).collect());
    let (data, penalties) = (Data::new(&x, &y), Penalties::Given(vec![0.03]));
    let validation = net.cross_validate(&data, &penalties, &Folds::Given(labels)).unwrap();
    let mut deviance = 0.0;
    for fold in 0..2 {
        let weights = Array1::from_shape_fn(90, |row| f64::from(row % 2 != fold));
        let fit = net.fit_data(&data.clone().weights(weights), 0.03).unwrap();
        let p = fit.predict_probabilities(&x).unwrap();
        deviance -=
            (fold..90).step_by(2).map(|row| 2.0 * p[[row, y[row] as usize]].ln()).sum::<f64>();
    }
    assert_close(validation.mean_deviances(), &[deviance / 90.0], 1e-9);
}

#[test]
fn a_saved_model_predicts_the_same() {
    let (insurance, births) = (table("Insurance"), table("birthwt"));
    let claims = "Claims ~ Age + Group + offset(log(Holders))";
    let claims = ElasticNet::new(Family::Poisson).fit_formula(claims, &insurance, 0.5).unwrap();
    let races = ElasticNet::multinomial().fit_formula("race ~ age + lwt", &births, 0.01).unwrap();
    for (fit, rows) in [(&claims, &insurance), (&races, &births)] {
        let (json, options) = (fit.to_json().unwrap(), PredictOptions::new());
        let loaded = PenalisedModel::from_json(&json).unwrap();
        assert_eq!(loaded.to_string(), fit.to_string());
        let shown = |predictions| format!("{predictions:?}");
        let expected = shown(fit.predictions(rows, options).unwrap());
        assert_eq!(
            shown(SavedModel::from_json(&json).unwrap().predictions(rows, options).unwrap()),
            expected
        );
        let mut damaged: serde_json::Value = serde_json::from_str(&json).unwrap();
        damaged["model"]["coefficients"].as_array_mut().unwrap().pop();
        let damaged = damaged.to_string();
        assert_refused(SavedModel::from_json(&damaged), "do not match");
    }
    let means = claims.predict(&insurance).unwrap();
    assert_close(&[means.sum()], &[3151.0], 1e-9);
    let one = SavedModel::from(&races).predict_one(&[19.into(), 182.into()]).unwrap();
    let all = races.predictions(&births, PredictOptions::new()).unwrap();
    assert_close(&one.probabilities, all.probabilities().unwrap().row(0), 1e-12);
}

#[test]
fn separation_needs_a_penalty() {
    let (x, y) =
        (array![[0.0, 1.0], [0.0, 3.0], [1.0, 2.0], [0.0, 5.0], [0.0, 4.0]], [0., 1., 1., 0., 1.]);
    let (net, data) = (ElasticNet::new(Family::Binomial), Data::new(&x, &y));
    assert!(net.fit_data(&data, 1e-4).unwrap().coefficients()[1] > 5.0);
    assert_refused(net.fit_data(&data, 0.0), "no penalty to keep `x1` finite");
    assert_refused(net.clone().penalty_factor("x1", 0.0).fit_data(&data, 0.1), "`x1`");
    assert_refused(net.fit_data(&Data::new(&x, &[1.0; 5]), 0.1), "constant");
}

#[test]
fn an_optimum_on_the_edge_of_the_range() {
    let x = array![[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]];
    let net = ElasticNet::new(Family::Poisson).link(Link::Identity).standardise(false);
    let penalties = Penalties::Given(vec![0.5, 0.1, 0.01]);
    let path = net.path(&Data::new(&x, &[0.0, 0.0, 1.0, 3.0, 4.0, 9.0]), &penalties).unwrap();
    for fit in path.fits() {
        // With the first mean at zero, the objective is (15 b − 17 ln b) / 6 + λ b.
        let slope = 17.0 / (15.0 + 6.0 * fit.penalty());
        assert_close(fit.coefficients(), &[-slope, slope], 1e-7);
        assert_eq!(fit.warnings(), [Warning::Boundary]);
    }
    let penalties = Penalties::Given(vec![2.4, 0.01]);
    let path = net.path(&Data::new(&x, &[0.0, 0.0, 1.0, 3.0, 4.0, 9.0]), &penalties).unwrap();
    assert_eq!((path.fit(0).unwrap().warnings().len(), path.warnings().len()), (0, 1));
}

#[test]
fn nothing_to_penalise() {
    let (none, y) = (Array2::zeros((4, 0)), [1.0, 2.0, 3.0, 6.0]);
    let net = ElasticNet::new(Family::Gaussian);
    assert_close(net.fit_data(&Data::new(&none, &y), 0.1).unwrap().coefficients(), &[3.0], 1e-12);
    assert_refused(net.path(&Data::new(&none, &y), &Penalties::default()), "no path");
    let x = array![[1.0], [2.0], [4.0], [3.0]];
    assert_close(
        net.fit_data(&Data::new(&x, &[0.3; 4]), 0.1).unwrap().coefficients(),
        &[0.3, 0.0],
        1e-12,
    );
    let classes = ElasticNet::multinomial().intercept(false);
    assert_eq!(classes.fit_data(&Data::new(&x, &[1.0, 2.0, 3.0, 1.0]), 9.0).unwrap().nonzero(), 0);
}

#[test]
fn refusals_name_their_cause() {
    let (net, mut problem) = logistic();
    let data = problem.data();
    assert_refused(net.fit_data(&data, -1.0), "the penalty");
    assert_refused(net.fit_data(&data, f64::NAN), "the penalty");
    assert_refused(net.clone().l1_ratio(1.5).fit_data(&data, 0.1), "L1 ratio");
    assert_refused(net.clone().penalty_factor("x1", -1.0).fit_data(&data, 0.1), "penalty factor");
    assert_refused(net.clone().penalty_factors(&[1.0]).fit_data(&data, 0.1), "penalty factors");
    assert_refused(net.clone().unscaled("area").fit_data(&data, 0.1), "`area`");
    assert_refused(net.clone().max_iterations(1).fit_data(&data, 0.001), "iteration limit");
    assert_refused(
        net.clone().observer(|_| ControlFlow::Break(())).fit_data(&data, 0.1),
        "cancelled",
    );
    assert_refused(net.path(&data, &Penalties::Given(Vec::new())), "number of penalties");
    let (penalties, folds) = (Penalties::default(), Folds::Random { count: 91, seed: 0 });
    assert_refused(net.cross_validate(&data, &penalties, &folds), "number of folds");
    assert_refused(ElasticNet::multinomial().link(Link::Probit).fit_data(&data, 0.1), "a link");
    assert_refused(
        ElasticNet::multinomial().fit_data(&data.offset(&problem.offset), 0.1),
        "an offset",
    );

    problem.y[0] = 2.0;
    let lone =
        ElasticNet::multinomial().cross_validate(&problem.data(), &penalties, &Folds::default());
    assert_refused(lone, "held out, no row has the class `2`");
    assert_refused(net.fit_data(&problem.data(), 0.1), "row index 0");
    (problem.y[0], problem.x[[7, 2]]) = (1.0, f64::INFINITY);
    assert_refused(net.fit_data(&problem.data(), 0.1), "`x3` at row index 7");
}

#[test]
fn free_columns_whose_own_fit_is_on_the_edge() {
    let counts = Table::new().with("g", ["a", "a", "b", "b"]).unwrap();
    let counts = counts.with("x", [0, 0, -1, 1]).unwrap().with("y", [0, 0, 2, 6]).unwrap();
    let net = ElasticNet::new(Family::Poisson).link(Link::Identity).standardise(false);
    let penalties = Penalties::Automatic { count: 4, ratio: Some(0.01) };
    let path = net.penalty_factor("g", 0.0).path_formula("y ~ g + x", &counts, &penalties).unwrap();
    // Group a's mean stays at zero. Group b's are 2 / (1 − 2λ) and 6 / (1 + 2λ), equal at λ = ¼.
    assert_close(&[path.penalties()[0]], &[0.25], 1e-6);
    for model in path.fits() {
        let penalty = model.fit().penalty();
        let means = array![0.0, 0.0, 2.0 / (1.0 - 2.0 * penalty), 6.0 / (1.0 + 2.0 * penalty)];
        assert!((model.predict(&counts).unwrap() - means).abs().sum() < 1e-6);
        assert!(model.fit().deviance() < model.fit().null_deviance());
    }
}

#[test]
fn a_long_stride_in_the_penalty_can_meet_the_edge() {
    let Problem { x, .. } = Problem::new(3, (100, 60), 0.0, 1.0);
    let y = x.column(0).mapv(|x| (3.0 * x).exp().floor());
    let (net, data) = (ElasticNet::new(Family::Poisson).link(Link::Sqrt), Data::new(&x, &y));
    let last = |count| {
        let path = net.path(&data, &Penalties::Automatic { count, ratio: Some(0.01) }).unwrap();
        path.deviances()[count - 1]
    };
    assert_close(&[last(2)], &[last(7)], 1e-5);
}

#[test]
fn a_fold_names_the_class_that_it_lacks() {
    let data = Data::new(array![[1.0], [2.0], [4.0], [3.0]], &[0.0, 0.0, 0.0, 1.0]);
    let (net, folds) = (ElasticNet::multinomial().classes(["common", "rare"]), vec![0, 1, 0, 1]);
    let result = net.cross_validate(&data, &Penalties::default(), &Folds::Given(folds));
    assert_refused(result, "no row has the class `rare`");
}

#[test]
fn frequencies_give_the_path_of_the_rows_that_they_stand_for() {
    let (x, y) = (Problem::new(4, (5, 6), 0.0, 1.0).x, array![3.0, 1.0, 4.0, 1.0, 5.0]);
    let (net, rows) = (ElasticNet::new(Family::Gaussian), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]);
    let penalties = Penalties::Automatic { count: 2, ratio: None };
    let long = Data::new(x.select(Axis(0), &rows), y.select(Axis(0), &rows));
    let [long, short] = [long, Data::new(&x, &y).frequencies(&[2.0; 5])]
        .map(|data| net.path(&data, &penalties).unwrap().penalties());
    assert_close(&short, &long, 1e-10);
}

#[test]
fn a_free_column_that_rules_a_class_out_is_named_with_it() {
    let trips = Table::new().with("mode", ["bus", "car", "walk", "bus", "car"]).unwrap();
    let trips = trips.with("far", [0, 0, 0, 1, 1]).unwrap().with("age", [3, 1, 4, 1, 5]).unwrap();
    let net = ElasticNet::multinomial().penalty_factor("far", 0.0);
    assert_refused(net.fit_formula("mode ~ far + age", &trips, 0.1), "`walk: far`");
}

#[test]
fn a_pruned_model_predicts_the_same_from_fewer_inputs() {
    let births = Table::read_csv("tests/data/birthwt.csv").unwrap();
    let cases = [
        (
            ElasticNet::new(Family::Poisson),
            "ftv ~ ui + lwt + age * factor(race) + offset(log(bwt))",
        ),
        (ElasticNet::multinomial(), "race ~ ui + poly(age, 2) + smoke + ht + lwt"),
    ];
    for (net, formula) in cases {
        let path = net.path_formula(formula, &births, &Penalties::default()).unwrap();
        let mut counts = Vec::new();
        for model in path.fits().step_by(4) {
            let pruned = PenalisedModel::from_json(&model.pruned().to_json().unwrap()).unwrap();
            assert!(pruned.fit().selected().eq(model.fit().selected()));
            let mut narrow = Table::new();
            for name in pruned.encoding().training_inputs().iter().map(|input| input.name()) {
                narrow.add_column(name, births.column(name).unwrap().clone()).unwrap();
            }
            let deviance = pruned.deviance_on(&narrow).unwrap();
            approx::assert_relative_eq!(deviance, model.fit().deviance(), max_relative = 1e-10);
            counts.push(pruned.encoding().inputs().len());
        }
        assert!(counts[0] <= 1 && counts.last() == Some(&5), "{counts:?}");
    }
}
