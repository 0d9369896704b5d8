//! Expected values are from tests/r/classification.R or worked by hand.

use approx::assert_relative_eq;
use glmfit::classification::{Bins, ConfusionMatrix, Forecasts};
use glmfit::ndarray::array;

use crate::{message, pima};

fn by_age() -> Forecasts {
    let (x, y) = pima();
    Forecasts::new(&x.column(6) / 100.0, y).unwrap()
}

#[test]
fn measures_match_r_with_ties() {
    let report = by_age().report(0.3).unwrap();
    assert_eq!(report.confusion_matrix.counts(), array![[90.0, 42.0], [20.0, 48.0]]);
    assert_eq!((report.accuracy, report.precision), (138.0 / 200.0, 48.0 / 90.0));
    assert_eq!((report.recall, report.specificity), (48.0 / 68.0, 90.0 / 132.0));
    assert_relative_eq!(report.log_loss, 0.583098758754059, max_relative = 1e-13);
    assert_relative_eq!(report.brier_score, 0.198791, max_relative = 1e-13);
    assert_relative_eq!(report.roc_area, 0.733344474153298, max_relative = 1e-13);
    assert_eq!(by_age().roc().youden().unwrap().threshold, 0.29);
}

#[test]
fn calibration_matches_r() {
    let expected = [
        [155.0, 0.271290322580645, 0.258064516129032, 0.195616767534505, 0.332214312859546],
        [42.0, 0.483333333333333, 0.642857142857143, 0.491663657194558, 0.770108116843812],
        [3.0, 0.623333333333333, 0.333333333333333, 0.061491944720396, 0.792340399197952],
    ];
    let bins = by_age().calibration(Bins::EqualWidth(5)).unwrap().bins;
    assert_eq!(bins.len(), expected.len());
    for (bin, expected) in bins.iter().zip(expected) {
        let found = [bin.count, bin.predicted, bin.observed, bin.conf_low, bin.conf_high];
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-12);
    }
}

#[test]
fn bins_split_evenly_but_never_a_tie() {
    let counts = |probabilities: &[f64], bins| -> Vec<f64> {
        let forecasts = Forecasts::new(probabilities, vec![1.0; probabilities.len()]).unwrap();
        forecasts.calibration(bins).unwrap().bins.iter().map(|bin| bin.count).collect()
    };
    let hundredths: Vec<f64> = (1..=100).map(|i| f64::from(i) / 100.0).collect();
    assert_eq!(counts(&hundredths, Bins::default()), [10.0; 10]);
    assert_eq!(counts(&hundredths, Bins::EqualWidth(100)), [1.0; 100]);
    assert_eq!(counts(&[0.1, 0.1, 0.1, 0.2], Bins::EqualCount(2)), [3.0, 1.0]);
    assert_eq!(counts(&[0.0, 1.0], Bins::EqualWidth(usize::MAX)), [1.0, 1.0]);
}

#[test]
fn a_tie_is_one_diagonal_step() {
    let roc = Forecasts::new(&[0.9, 0.5, 0.5, 0.1], &[1.0, 0.0, 1.0, 0.0]).unwrap().roc();
    let points: Vec<_> =
        roc.points.iter().map(|at| (at.false_positive_rate, at.true_positive_rate)).collect();
    assert_eq!(points, [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
    assert_eq!(roc.area, 0.875);
}

#[test]
fn grouped_rows_score_as_their_trials() {
    let grouped = Forecasts::weighted(&[0.2, 0.7, 0.9], &[0.25, 0.5, 0.0], &[4.0, 2.0, 0.0]);
    let single = Forecasts::new(&[0.2, 0.2, 0.7, 0.2, 0.2, 0.7], &[0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(grouped.unwrap().report(0.5).unwrap(), single.unwrap().report(0.5).unwrap());
}

#[test]
fn certainty_and_a_lone_class_are_not_smoothed_over() {
    assert_eq!(Forecasts::new(&[0.0, 1.0], &[0.0, 1.0]).unwrap().log_loss(), 0.0);
    assert_eq!(Forecasts::new(&[0.0, 1.0], &[1.0, 1.0]).unwrap().log_loss(), f64::INFINITY);
    let lone = Forecasts::new(&[0.2, 0.3], &[0.0, 0.0]).unwrap();
    let report = lone.report(0.5).unwrap();
    assert!(report.roc_area.is_nan() && report.precision.is_nan() && report.recall.is_nan());
    assert_eq!(lone.roc().youden(), None);
}

#[test]
fn a_weighted_matrix_of_three_classes_prints_its_labels_as_text() {
    let labels = ["a", "b\u{1b}[2J", "c"];
    let matrix =
        ConfusionMatrix::weighted(labels, &[0, 1, 2, 2], &[0, 0, 2, 1], &[1.0, 3.0, 2.0, 2.0]);
    let matrix = matrix.unwrap();
    assert_eq!(matrix.accuracy(), 3.0 / 8.0);
    assert_eq!(matrix.precision(), [0.25, 0.0, 1.0]);
    assert_eq!(matrix.recall(), [1.0, 0.0, 0.5]);
    assert_eq!(matrix.to_string().lines().nth(2), Some(r"b\u{1b}[2J          3           0  0"));
}

#[test]
fn bad_input_is_named() {
    let half = [0.5, 0.5];
    assert!(
        message(Forecasts::new(&[0.5, f64::NAN], &half)).contains("probability at row index 1")
    );
    assert!(message(Forecasts::new(&half, &[2.0, 0.0])).contains("outcome at row index 0"));
    assert!(message(Forecasts::weighted(&half, &half, &[1.0, -1.0])).contains("weight at row"));
    assert!(message(Forecasts::weighted(&half, &half, &[0.0, 0.0])).contains("no rows"));
    assert!(message(Forecasts::new(&half, &[1.0])).contains("the outcomes"));
    assert!(message(by_age().confusion_matrix(50.0)).contains("threshold is 50"));
    assert!(message(by_age().calibration(Bins::EqualCount(0))).contains("bins"));
    assert!(message(ConfusionMatrix::new(["a"], &[0], &[1])).contains("class 1"));
}
