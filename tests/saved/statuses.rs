//! Rows that have no ordinary prediction.

use glmfit::ndarray::{Array1, Array2, array};
use glmfit::{Error, Family, Glm, Link, PredictOptions, Row, SavedModel, Status, Value};
use rand::{Rng, SeedableRng};

use crate::{assert_close, assert_refused, awkward, csv, fit};

const NAN: f64 = f64::NAN;

#[test]
fn a_batch_can_pass_over_faulty_rows() {
    let new = csv("g,h\na,y\nNA,x\nc,x\nz,x\nb,y\nb,x\nc,y\n");
    let rows = awkward().predictions(&new, PredictOptions::new().empty_on_error()).unwrap();
    let statuses: Vec<_> = rows.iter().map(|row| row.status.to_string()).collect();
    let expected =
        "ordinary missing-input separation-limit unseen-level not-estimable ordinary not-estimable";
    assert_eq!(statuses.join(" "), expected);
    let (means, errors): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| (row.mean, row.std_error)).unzip();
    assert_close(&means, &[8.0, NAN, 0.0, NAN, NAN, 5.0, NAN], 1e-8);
    assert_close(&errors, &[2.0, NAN, NAN, NAN, NAN, 2.5f64.sqrt(), NAN], 1e-7);
}

#[test]
fn every_call_refuses_an_unseen_level_and_an_empty_cell() {
    let (model, options) = (awkward(), PredictOptions::new());
    let saved = SavedModel::from(&model);
    for (g, words) in [("z", ["`z`", "`g`", "not seen"]), ("b", ["g = b", "h = y", "`gb:hy`"])] {
        let new = csv(&format!("g,h\nNA,x\na,x\n{g},y\n"));
        let in_table = [&words[..], &["row 3"]].concat();
        assert_refused(model.predict(&new), &in_table);
        assert_refused(model.predict_link(&new), &in_table);
        assert_refused(model.predict_rate(&new), &in_table);
        assert_refused(model.predictions(&new, options), &in_table);
        assert_refused(saved.predictions(&new, options), &in_table);
        assert_refused(model.predict_one(&[g.into(), "y".into()]), &words);
        assert_refused(saved.predict_one(&[g.into(), "y".into()]), &words);
    }
}

#[test]
fn an_empty_reference_cell_is_not_estimable() {
    let model = fit(Family::Poisson, "n ~ g * h", &csv("g,h,n\na,y,2\nb,x,3\nb,y,5\n"));
    assert_refused(model.predict(&csv("g,h\na,x\n")), &["row 1", "g = a", "h = x"]);
    assert_close(&model.predict(&csv("g,h\nb,y\n")).unwrap().to_vec(), &[5.0], 1e-8);
}

#[test]
fn an_array_row_must_keep_the_dependence_of_the_columns() {
    let (x, y) = (array![[0.0, 1.0], [1.0, 3.0], [2.0, 5.0]], array![1.0, 2.0, 3.0]);
    let fit = Glm::fit(&x, &y, Family::Gaussian).unwrap();
    assert_close(&fit.predict(array![[1e6, 2e6 + 1.0]]).unwrap().to_vec(), &[1e6 + 1.0], 1e-12);

    let new = array![[5.0, 11.0], [5.0, 11.001]];
    let sparse = glmfit::sprs::CsMat::csr_from_dense(new.view(), 0.0);
    let zeros = Array1::zeros(2);
    for result in [
        fit.predict(&new),
        fit.predict(&sparse),
        fit.predict_link(&new),
        fit.predict_rate(&new),
        fit.predict_with_offset(&new, &zeros),
    ] {
        let Err(Error::NotEstimable { row, column, .. }) = result else { panic!("{result:?}") };
        assert_eq!((row, column.as_str()), (Row::Index(1), "x2"));
    }
}

#[test]
fn training_rows_are_estimable_in_any_units_and_a_nudge_is_not() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let mut power = |most: i32| 10f64.powi(random.random_range(-most..=most));
        let (unit, other, origin) = (power(9), power(9), power(3));
        let mut x = Array2::from_shape_fn((30, 3), |_| random.random_range(-1.0..1.0));
        x.row_mut(0).fill(0.0);
        for mut row in x.rows_mut() {
            // Adding and taking away the origin leaves rounding where every term is zero.
            row[2] = other * ((row[0] + origin + 0.3 * row[1] + 0.1) - origin - 0.1);
            row[0] *= unit;
        }
        let y = Array1::from_shape_fn(30, |_| random.random::<f64>());
        let fit = Glm::fit(&x, &y, Family::Gaussian).unwrap();
        assert_eq!(fit.rank(), 3);
        fit.predict(&x).unwrap();
        x[[7, 2]] += 1e-5 * other;
        assert_refused(fit.predict(&x), &["row index 7", "x3"]);
    }
}

#[test]
fn a_limit_is_the_end_of_the_range_under_every_link() {
    let table = csv("g,y\na,0\na,1\nb,0\nb,0\nc,1\nc,1\n");
    for link in [Link::Logit, Link::Probit, Link::CLogLog, Link::LogLog, Link::Cauchit] {
        let model = Glm::builder(Family::Binomial).link(link).fit_formula("y ~ g", &table).unwrap();
        let rows = model.predictions(&table, PredictOptions::new()).unwrap();
        for (row, level, limit) in [(2, "b", 0.0), (4, "c", 1.0)] {
            let score = SavedModel::from(&model).predict_one(&[level.into()]).unwrap();
            assert_eq!((rows[row].mean, rows[row].status), (limit, Status::SeparationLimit));
            assert_eq!((score.mean, score.status), (limit, Status::SeparationLimit));
        }
    }
}

#[test]
fn values_that_are_not_finite_are_errors_unless_passed_over() {
    let options = PredictOptions::new();
    let model = fit(Family::Poisson, "y ~ log(x)", &csv("y,x\n1,1\n4,2\n"));
    let new = csv("x\n3\n0\n");
    assert_refused(model.predictions(&new, options), &["log(x)", "row 2"]);
    assert_refused(model.predict_one(&[0.into()]), &["log(x)"]);
    assert_eq!(
        model.predictions(&new, options.empty_on_error()).unwrap()[1].status,
        Status::NotFinite
    );
    assert!(model.predict_one(&[Value::Missing]).unwrap().mean.is_nan());

    let x = array![[0.0], [NAN], [f64::INFINITY]];
    assert_refused(model.fit().predictions(&x, options), &["row index 1", "log(x)"]);
    let rows = model.fit().predictions(&x, options.empty_on_error()).unwrap();
    let statuses: Vec<_> = rows.iter().map(|row| row.status).collect();
    assert_eq!(statuses, [Status::Ordinary, Status::MissingInput, Status::NotFinite]);
}

#[test]
fn an_impossible_mean_is_flagged_but_one_on_the_edge_is_not() {
    let builder = Glm::builder(Family::Poisson).link(Link::Identity);
    let fit = builder.fit(array![[0.0], [1.0]], array![0.0, 4.0]).unwrap();
    let rows = fit.predictions(array![[0.0], [-1.0]], PredictOptions::new()).unwrap();
    assert_eq!([rows[0].status, rows[1].status], [Status::Ordinary, Status::OutOfRange]);
    assert_close(&[rows[1].mean, rows[1].conf_low], &[-4.0, NAN], 1e-7);
}
