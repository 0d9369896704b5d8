//! Different ways of writing the same data give the same figures.

use glmfit::inference::TermTest;
use glmfit::ndarray::{Array1, Array2, Axis, concatenate};
use glmfit::sprs::CsMat;
use glmfit::{Covariance, Data, Family, FitResult, Glm, GlmBuilder, Link, Residual};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fixtures::assert_close;
use crate::{fit, read};

struct Sample {
    x: Array2<f64>,
    y: Array1<f64>,
    weights: Array1<f64>,
    offset: Array1<f64>,
    clusters: Vec<usize>,
}

impl Sample {
    fn new(rows: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let mut below = |limit: u32| f64::from(random.random_range(0..limit));
        let x = Array2::from_shape_simple_fn((rows, 3), || below(3) * below(16) / 16.0);
        Self {
            y: x.column(0).mapv(|x| 1.0 + below(5) + (x * below(4)).round()),
            weights: (0..rows).map(|_| 0.5 + below(3)).collect(),
            offset: (0..rows).map(|_| below(4) / 8.0).collect(),
            clusters: (0..rows).map(|_| below(rows as u32 / 4) as usize).collect(),
            x,
        }
    }

    fn data(&self) -> Data<'_> {
        self.with(&self.x)
    }

    fn with<'a>(&'a self, x: impl Into<glmfit::Design<'a>>) -> Data<'a> {
        Data::new(x, &self.y).weights(&self.weights).offset(&self.offset)
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.select(Axis(0), rows),
            y: self.y.select(Axis(0), rows),
            weights: self.weights.select(Axis(0), rows),
            offset: self.offset.select(Axis(0), rows),
            clusters: rows.iter().map(|&row| self.clusters[row]).collect(),
        }
    }
}

fn models() -> [GlmBuilder; 3] {
    let poisson = Glm::builder(Family::Poisson);
    [poisson.clone(), poisson.intercept(false), Glm::builder(Family::Gamma).link(Link::Log)]
}

/// Every figure of the first three columns, and the diagnostics of these rows.
fn figures(model: &GlmBuilder, data: &Data, clusters: &[usize], rows: &[usize]) -> Vec<f64> {
    let fit = model.fit_data(data).unwrap();
    let slopes = usize::from(fit.has_intercept())..usize::from(fit.has_intercept()) + 3;
    let mut all = vec![fit.pseudo_r_squared()];
    let mut add_errors = |fit: FitResult| {
        all.extend(&fit.standard_errors().to_vec()[slopes.clone()]);
        all.push(fit.wald_test(["x1 = x2", "x3"]).unwrap().p_value);
        let effects = fit.marginal_effects(data, 0.95).unwrap().coefficients;
        all.extend(effects[..3].iter().flat_map(|line| [line.estimate, line.std_error]));
    };
    use Covariance::{Hc0, Hc1, Hc2, Hc3, Model};
    for kind in [Model, Hc0, Hc1, Hc2, Hc3] {
        add_errors(fit.with_covariance(data, kind).unwrap());
    }
    add_errors(fit.with_clusters(data, clusters).unwrap());
    all.extend(["x1", "x2", "x3"].map(|x| fit.profile_interval(data, x, 0.95).unwrap()).concat());
    for method in [TermTest::Sequential, TermTest::Drop, TermTest::Wald] {
        all.extend(fit.anova(data, method).unwrap().terms[1..3].iter().map(|line| line.p_value));
    }
    all.extend(fit.variance_inflation().unwrap().terms[..3].iter().map(|line| line.vif));
    all.extend(
        fit.overdispersion(data).iter().flat_map(|test| [test.statistic, test.pearson_chi_squared]),
    );
    let influence = fit.influence(data).unwrap();
    let working = fit.residuals(data, Residual::Working).unwrap();
    for column in [influence.std_residual, influence.leverage, influence.cooks_distance, working] {
        all.extend(column.select(Axis(0), rows));
    }
    assert!(all.iter().all(|figure| figure.is_finite()));
    all
}

#[test]
fn frequencies_are_repeated_rows_and_zeros_are_deleted_ones() {
    let mut sample = Sample::new(300);
    let counts: Vec<f64> = (0..300).map(|row| [2.0, 0.0, 3.0, 1.0][row % 4]).collect();
    let copies: Vec<_> = (0..300).flat_map(|row| vec![row; counts[row] as usize]).collect();
    let long = sample.select(&copies);
    // What a deleted row holds is of no account.
    (sample.y[1], sample.clusters[1]) = (f64::NAN, 999);
    let data = sample.data().frequencies(&counts);
    for model in models() {
        let expected = figures(&model, &long.data(), &long.clusters, &[0, 2, 5, 449]);
        assert_close(&figures(&model, &data, &sample.clusters, &[0, 2, 3, 299]), &expected, 1e-7);
        assert!(model.fit_data(&data).unwrap().leverage(&data).unwrap()[1].is_nan());
    }
}

#[test]
fn zero_weights_are_deleted_rows() {
    let mut sample = Sample::new(300);
    let kept: Vec<_> = (0..300).filter(|row| row % 3 != 1).collect();
    let short = sample.select(&kept);
    (1..300).step_by(3).for_each(|row| sample.weights[row] = 0.0);
    for model in models() {
        let expected = figures(&model, &short.data(), &short.clusters, &[0, 1, 199]);
        let found = figures(&model, &sample.data(), &sample.clusters, &[0, 2, 299]);
        assert_close(&found, &expected, 1e-7);
    }
}

#[test]
fn sparse_columns_and_an_aliased_one_change_nothing() {
    let sample = Sample::new(300);
    let sparse = CsMat::csr_from_dense(sample.x.view(), 0.0);
    let twice = (&sample.x.column(0) * 2.0).insert_axis(Axis(1));
    let aliased = concatenate![Axis(1), sample.x, twice];
    for model in models() {
        let of = |data: Data| figures(&model, &data, &sample.clusters, &[0, 255, 256, 299]);
        let expected = of(sample.data());
        assert_close(&of(sample.with(&sparse)), &expected, 1e-7);
        assert_close(&of(sample.with(&aliased)), &expected, 1e-7);
    }
}

#[test]
fn a_timestamp_is_as_good_as_a_centred_column() {
    let sample = Sample::new(300);
    let mut shifted = sample.x.clone();
    shifted.column_mut(0).mapv_inplace(|x| x + 1.6e7);
    let of = |data: Data| figures(&models()[0], &data, &sample.clusters, &[0, 1, 299]);
    assert_close(&of(sample.with(&shifted)), &of(sample.data()), 1e-6);
}

#[test]
fn threads_do_not_change_a_bit() {
    let sample = Sample::new(40_000);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| figures(&models()[0], &sample.data(), &sample.clusters, &[0, 39_999]))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn raw_powers_are_as_good_as_orthogonal_ones() {
    let (table, labels) = (read("Pima.tr"), "npreg");
    let of = |formula| {
        let model = fit(Family::QuasiPoisson, formula, &table);
        let robust = model.with_covariance(&table, Covariance::Hc3).unwrap();
        let clustered = model.with_clusters(&table, labels).unwrap();
        let mut all = model.leverage(&table).unwrap().to_vec();
        all.extend(
            [robust, clustered].map(|it| it.tidy(0.9).unwrap().get("bp").unwrap().std_error),
        );
        all
    };
    let raw = of("skin ~ bp + type + glu + I(glu^2) + I(glu^3) + I(glu^4) + I(glu^5) + I(glu^6)");
    assert_close(&raw, &of("skin ~ bp + type + poly(glu, 6)"), 1e-7);
}

#[test]
fn coded_factors_are_their_dummies() {
    let table = read("birthwt");
    let model = fit(Family::Poisson, "ftv ~ factor(race) * lwt + factor(smoke) * age", &table);
    let frame = model.frame(&table).unwrap();
    let dense = Data::new(frame.data().x().to_dense(), frame.data().y());
    let expected = model.fit().leverage(&dense).unwrap();
    assert_close(&model.leverage(&table).unwrap(), &expected, 1e-10);
    assert_close(&[expected.sum()], &[9.0], 1e-10);
}
