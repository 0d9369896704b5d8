//! Multinomial, one-versus-rest and ordinal fits whose maximum is finite.

use glmfit::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use glmfit::sprs::CsMat;
use glmfit::{ClassBuilder, ClassKind, Data, Multinomial, OneVersusRest, Ordinal, Table};
use rand::{Rng, SeedableRng};

use crate::fixtures::{assert_close, assert_refused};
use crate::reference::{cases, table};

pub const KINDS: [ClassKind; 3] =
    [ClassKind::Multinomial, ClassKind::OneVersusRest, ClassKind::Ordinal];

/// Four classes, 10 to 40, that rise with the first of three columns.
fn sample(rows: usize) -> (Array2<f64>, Array1<f64>) {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    let x = Array2::from_shape_simple_fn((rows, 3), || random.random_range(0..64) as f64 / 64.0);
    let y = x.column(0).mapv(|x| 10.0 + 10.0 * (x + 3.0 * random.random::<f64>()).floor());
    let shuffle = |(row, y): (usize, &f64)| if row % 5 == 0 { 50.0 - y } else { *y };
    (x, y.iter().enumerate().map(shuffle).collect())
}

#[test]
fn fits_agree_with_r() {
    for kind in KINDS {
        for case in cases(&kind.to_string()) {
            let table = case.table();
            let model = ClassBuilder::new(kind).fit_formula(case.formula(), &table).unwrap();
            let fit = model.fit();
            case.check("estimates", fit.coefficients(), 1e-7);
            case.check("errors", fit.standard_errors(), 1e-6);
            case.check("deviance", &[fit.deviance()], 1e-10);
            case.check("null_deviance", &[fit.null_deviance()], 1e-10);
            case.check("probabilities", model.predict(&table).unwrap().slice(s![..3, ..]), 1e-7);
            assert_eq!(fit.warnings(), []);
            if kind == ClassKind::OneVersusRest {
                assert!(fit.aic().is_nan());
                continue;
            }
            case.check("aic", &[fit.aic()], 1e-10);
            case.check("covariance", fit.covariance().unwrap().row(0), 1e-5);
            case.check("confusion", model.confusion_matrix(&table).unwrap().counts(), 0.0);
        }
    }
}

#[test]
fn coefficients_are_named_class_by_class() {
    let fit = |options: ClassBuilder| options.fit_formula("Species ~ Sepal.Length", &table("iris"));
    let model = fit(Multinomial::builder()).unwrap();
    let lines = model.fit().tidy(0.95).unwrap().coefficients;
    let classes: Vec<_> = lines.iter().map(|line| line.class.as_deref().unwrap()).collect();
    assert_eq!(classes, ["versicolor", "versicolor", "virginica", "virginica"]);
    assert_eq!(model.fit().names()[2..], ["virginica: (Intercept)", "virginica: Sepal.Length"]);
    assert!(model.to_string().contains("against setosa"));

    let other = fit(Multinomial::builder().reference("virginica")).unwrap();
    assert_eq!(other.fit().classes(), ["virginica", "setosa", "versicolor"]);
    let slope = other.fit().coefficient("setosa: Sepal.Length");
    assert_close(&slope, &[-model.fit().coefficients()[3]], 1e-8);
    assert_eq!(
        other.predict_class(&table("iris")).unwrap(),
        model.predict_class(&table("iris")).unwrap()
    );
}

#[test]
fn an_ordinal_text_response_needs_its_order() {
    let fit = |formula| Ordinal::builder().fit_formula(formula, &table("warpbreaks"));
    assert_refused(fit("tension ~ breaks"), &["tension", "order"]);
    let model = fit("factor(tension, levels = c('L', 'M', 'H')) ~ breaks").unwrap();
    assert_eq!(model.fit().names(), ["breaks", "L|M", "M|H"]);
}

#[test]
fn frequencies_are_repeated_rows_and_a_zero_weight_deletes_its_row() {
    let (x, y) = sample(90);
    let mut faulty = y.clone();
    faulty[0] = 77.0;
    let counts = Array1::from_shape_fn(90, |row| (row % 3) as f64);
    let rows: Vec<_> = (0..90).flat_map(|row| vec![row; row % 3]).collect();
    for kind in KINDS {
        let fit = |data| ClassBuilder::new(kind).fit_data(&data).unwrap();
        let counted = fit(Data::new(&x, &faulty).frequencies(&counts));
        let repeated = fit(Data::new(x.select(Axis(0), &rows), y.select(Axis(0), &rows)));
        assert_eq!(counted.classes(), ["10", "20", "30", "40"]);
        assert_close(counted.coefficients(), repeated.coefficients(), 1e-7);
        assert_close(counted.standard_errors(), repeated.standard_errors(), 1e-6);
        assert_close(&[counted.bic(), counted.nobs()], &[repeated.bic(), 90.0], 1e-10);
    }
}

#[test]
fn storage_units_and_aliased_columns_change_no_probability() {
    let (x, y) = sample(700);
    let moved = &x * &array![1e-6, 1.0, 1e6] + array![0.0, 1.7e9, 0.0];
    let redundant = concatenate![Axis(1), x, &x.slice(s![.., ..1]) - &x.slice(s![.., 1..2])];
    let sparse = CsMat::csr_from_dense(x.view(), 0.0);
    for kind in KINDS {
        let options = ClassBuilder::new(kind);
        let expected = options.fit(&x, &y).unwrap().predict(&x).unwrap();
        assert_close(&options.fit(&moved, &y).unwrap().predict(&moved).unwrap(), &expected, 1e-6);
        assert_close(&options.fit(&sparse, &y).unwrap().predict(&sparse).unwrap(), &expected, 1e-7);
        let fit = options.fit(&redundant, &y).unwrap();
        assert!(fit.warnings()[0].to_string().contains("x4"));
        assert!(
            fit.coefficient(fit.names().iter().find(|name| name.ends_with("x4")).unwrap())
                .unwrap()
                .is_nan()
        );
        assert_close(&fit.predict(&redundant).unwrap(), &expected, 1e-7);
        assert_refused(fit.predict(&array![[1.0, 1.0, 1.0, 1.0]]), &["x4"]);
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let (x, y) = sample(40_000);
    for kind in KINDS {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| ClassBuilder::new(kind).fit(&x, &y).unwrap())
        });
        assert_eq!(one.coefficients(), three.coefficients());
    }
}

#[test]
fn a_missing_predictor_has_no_class() {
    let model =
        Multinomial::builder().fit_formula("Species ~ Sepal.Length", &table("iris")).unwrap();
    let new = Table::new().with("Sepal.Length", [Some(4.5), None, Some(1e4)]).unwrap();
    assert_eq!(model.predict_class(&new).unwrap(), [Some("setosa"), None, Some("virginica")]);
}

#[test]
fn what_has_no_meaning_is_refused() {
    let (x, y) = sample(60);
    let (data, ones) = (Data::new(&x, &y), Array1::ones(60));
    let with_offset = data.clone().offset(x.column(1));
    assert_refused(Multinomial::builder().fit_data(&with_offset), &["offset", "multinomial"]);
    assert_refused(OneVersusRest::builder().fit_data(&with_offset), &["offset"]);
    assert_refused(Ordinal::builder().fit_data(&data.clone().trials(&ones)), &["trials"]);
    assert_refused(Ordinal::builder().intercept(false).fit_data(&data), &["intercept"]);
    assert_refused(Ordinal::builder().reference("10").fit_data(&data), &["reference"]);
    assert_refused(Multinomial::builder().reference("9").fit_data(&data), &["`9`", "`10`"]);
    assert_refused(Multinomial::builder().classes(["a", "b"]).fit_data(&data), &["label"]);
    assert_refused(Multinomial::builder().max_iterations(1).fit_data(&data), &["converge"]);
    assert_refused(Ordinal::builder().fit_data(&with_offset).unwrap().predict(&x), &["offset"]);
    assert_refused(Multinomial::fit(&x, &ones), &["one class"]);
    assert_refused(Multinomial::fit(&x, &ones * f64::NAN), &["row index 0"]);
    assert_refused(Multinomial::fit(&x * f64::NAN, &y), &["x1"]);
    let measurements = Array1::linspace(0.0, 1.0, 5_000);
    assert_refused(Ordinal::fit(Array2::zeros((5_000, 0)), &measurements), &["1000 classes"]);
}
