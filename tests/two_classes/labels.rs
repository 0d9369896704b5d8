//! Classes and boundaries from fits. Expected values are from tests/r/classification.R.

use approx::assert_relative_eq;
use glmfit::ndarray::{Axis, array};
use glmfit::{Data, Family, Formula, Glm, Link, Table};

use crate::{logistic, message, pima, pima_table};

#[test]
fn arrays_and_formulas_classify_as_r_does() {
    let ((x, y), table) = (pima(), pima_table());
    let data = Data::new(x.select(Axis(1), &[1, 4]), &y);
    let fit = logistic().fit_data(&data).unwrap();
    let model = logistic().fit_formula("type ~ glu + bmi", &table).unwrap();
    for forecasts in [fit.forecasts(&data), model.forecasts(&table)] {
        let report = forecasts.unwrap().report(0.3).unwrap();
        assert_eq!(report.confusion_matrix.counts(), array![[91.0, 41.0], [19.0, 49.0]]);
        assert_relative_eq!(report.log_loss, 0.496176122926760, max_relative = 1e-10);
        assert_relative_eq!(report.brier_score, 0.164257993076735, max_relative = 1e-8);
    }
    assert_eq!(fit.classify(data.x().clone(), 0.3).unwrap().sum(), 90.0);
    let labels = model.classify(&table, 0.3).unwrap();
    assert_eq!(labels.iter().filter(|label| **label == Some("Yes")).count(), 90);

    let boundary = model.fit().decision_boundary(0.3).unwrap();
    let constant = -8.216106369683311 - f64::ln(0.3 / 0.7);
    assert_relative_eq!(boundary.constant, constant, max_relative = 1e-8);
    let normal = [0.0357160113761052, 0.0900163908748375];
    assert_relative_eq!(boundary.normal[..], normal[..], max_relative = 1e-8);
}

#[test]
fn naming_the_other_event_keeps_the_labels_true() {
    let table = pima_table();
    let fit = |formula: Formula| logistic().fit_formula(formula, &table).unwrap();
    let (yes, no) = (fit("type ~ glu".into()), fit(Formula::new("type ~ glu").event("No")));
    assert_eq!(yes.classify(&table, 0.3).unwrap(), no.classify(&table, 0.7).unwrap());
    assert_eq!(no.forecasts(&table).unwrap().event(), "No");
}

#[test]
fn the_boundary_parts_the_classes_under_rising_and_falling_links() {
    let x = array![[1.0], [2.0], [3.0], [4.0], [5.0]];
    let data = Data::new(&x, &[0.7, 0.5, 0.3, 0.25, 0.2]).weights(&[20.0; 5]);
    for link in [Link::Probit, Link::CLogLog, Link::Inverse] {
        let fit = logistic().link(link).fit_data(&data).unwrap();
        let boundary = fit.decision_boundary(0.42).unwrap();
        let sides =
            x.column(0).mapv(|x| f64::from(boundary.constant + boundary.normal[0] * x >= 0.0));
        assert_eq!(sides, array![1.0, 1.0, 0.0, 0.0, 0.0]);
        assert_eq!(sides, fit.classify(&x, 0.42).unwrap());
    }
}

#[test]
fn trials_and_frequencies_count() {
    let table = Table::new().with("x", [0, 1]).unwrap().with("copies", [1, 10]).unwrap();
    let table = table.with("good", [1, 3]).unwrap().with("bad", [4, 2]).unwrap();
    let formula = Formula::new("cbind(good, bad) ~ x").frequencies("copies");
    let forecasts = logistic().fit_formula(formula, &table).unwrap().forecasts(&table).unwrap();
    let matrix = forecasts.confusion_matrix(0.5).unwrap();
    assert_eq!(matrix.classes(), ["failure", "success"]);
    assert_eq!(matrix.counts().round(), array![[4.0, 20.0], [1.0, 30.0]]);
}

#[test]
fn a_confident_mistake_costs_its_logit() {
    let fit = logistic().fit(array![[1.0], [2.0], [3.0], [4.0]], &[0.0, 1.0, 0.0, 1.0]).unwrap();
    let far = array![[100.0]];
    assert_eq!(fit.predict(&far).unwrap()[0], 1.0);
    let loss = fit.forecasts(&Data::new(&far, &[0.0])).unwrap().log_loss();
    assert_relative_eq!(loss, fit.predict_link(&far).unwrap()[0], max_relative = 1e-12);
}

#[test]
fn what_has_no_meaning_is_refused() {
    let (x, y) = (array![[0.0], [0.0], [1.0], [1.0]], [0.0, 1.0, 1.0, 1.0]);
    let counts = Glm::fit(&x, &y, Family::Poisson).unwrap();
    assert!(message(counts.classify(&x, 0.5)).contains("poisson family"));
    let separated = logistic().fit(&x, &y).unwrap();
    assert!(message(separated.decision_boundary(0.5)).contains("separation"));
    assert!(message(separated.decision_boundary(1.0)).contains("threshold is 1"));
    let gap = Data::new(array![[0.0], [f64::NAN]], &[0.0, 1.0]);
    assert!(message(separated.forecasts(&gap)).contains("row index 1"));
}

#[test]
fn a_row_that_cannot_be_estimated_is_not_scored() {
    let twins = array![[0.0, 0.0], [0.0, 0.0], [1.0, 1.0], [1.0, 1.0]];
    let fit = logistic().fit(&twins, &[0.0, 1.0, 0.0, 1.0]).unwrap();
    let test = Data::new(array![[1.0, 1.0], [0.0, 1.0]], &[0.0, 1.0]);
    let refusal = fit.forecasts(&test).unwrap_err().to_string();
    assert!(refusal.contains("row index 1") && refusal.contains("`x2`"), "{refusal}");
    assert!(fit.forecasts(&test.weights(&[1.0, 0.0])).is_ok());
}
