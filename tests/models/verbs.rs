//! Every kind of model answers to the same names.

use std::fmt::{Debug, Display};

use approx::assert_relative_eq;
use glmfit::ndarray::array;
use glmfit::{
    ClassFit, ClassModel, Data, ElasticNet, Error, Family, FitResult, Glm, Model, Multinomial,
    Ordinal, PenalisedFit, PredictOptions, Status, Table,
};

const _: () = {
    const fn is_a_plain_value<T: Clone + Debug + Display + Send + Sync + 'static>() {}
    const fn is_an_error<T: std::error::Error + Send + Sync + 'static>() {}
    is_a_plain_value::<FitResult>();
    is_a_plain_value::<Model>();
    is_a_plain_value::<ClassFit>();
    is_a_plain_value::<ClassModel>();
    is_a_plain_value::<PenalisedFit>();
    is_an_error::<Error>();
};

/// Group a has a mean of 1.5, and b of 2.25. The odds of class 3 against 1 are ¼ and 2.
fn table() -> Table {
    let groups = ["a", "a", "a", "a", "a", "a", "b", "b", "b", "b"];
    Table::new().with("y", [1, 1, 1, 1, 2, 3, 1, 2, 3, 3]).unwrap().with("g", groups).unwrap()
}

#[test]
fn formula_models_share_their_verbs() {
    let table = table();
    let counts = Glm::builder(Family::Poisson).fit_formula("y ~ g", &table).unwrap();
    assert_relative_eq!(counts.fit().coefficient("gb").unwrap(), 1.5f64.ln(), epsilon = 1e-9);
    let limits = counts.profile_intervals(&table, 0.9).unwrap();
    let own = counts.profile_interval(&table, "gb", 0.9).unwrap();
    assert_relative_eq!(limits.row(1).to_vec()[..], own[..], max_relative = 1e-9);

    let classes = Multinomial::builder().fit_formula("y ~ g", &table).unwrap();
    assert_relative_eq!(classes.coefficient(Some("3"), "gb").unwrap(), 8f64.ln(), epsilon = 1e-8);
    assert_eq!(classes.summary(&classes.tidy(0.95).unwrap()), classes.to_string());
    assert_eq!(classes.glance().nobs, 10.0);

    let net = ElasticNet::new(Family::Poisson).fit_formula("y ~ g", &table, 0.0).unwrap();
    assert_relative_eq!(net.predict_one(&["b".into()]).unwrap().mean, 2.25, epsilon = 1e-7);
}

#[test]
fn fits_to_arrays_ask_for_their_offset_alike() {
    let table = table();
    let frame = glmfit::Formula::new("y ~ g").frame(&table).unwrap();
    let data = Data::new(frame.data().x().clone(), frame.data().y()).offset(vec![0.5; 10]);
    let ordinal = Ordinal::builder().fit_data(&data).unwrap();
    let net = ElasticNet::new(Family::Poisson).fit(&data, 0.01).unwrap();
    assert!(ordinal.has_offset() && net.has_offset());

    let (x, options) = (array![[1.0], [f64::NAN]], PredictOptions::new().empty_on_error());
    for result in [ordinal.predictions(&x, options), net.predictions(&x, options)] {
        assert!(matches!(result, Err(Error::OffsetNeeded)));
    }
    for result in [
        ordinal.predictions_with_offset(&x, &[0.5; 2], options),
        net.predictions_with_offset(&x, &[0.5; 2], options),
    ] {
        assert_eq!(result.unwrap().statuses(), [Status::Ordinary, Status::MissingInput]);
    }
}
