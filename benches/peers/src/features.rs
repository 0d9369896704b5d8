//! What the library does for each task of `features.py`.

use glmfit::inference::{Anova, TermTest};
use glmfit::ndarray::{Array1, Array2, Axis, ShapeBuilder};
use glmfit::penalised::{Folds, Penalties};
use glmfit::solver::{GradientDescent, Lbfgs};
use glmfit::sprs::CsMat;
use glmfit::{
    ClassFit, Covariance, Data, ElasticNet, Error, Family, FitResult, Glm, GlmBuilder, Multinomial,
    Ordinal, Residual, Table,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::work::{Result, Work, estimates};

pub fn measure(work: &Work) -> Result<Value> {
    let (x, y) = work.rows()?;
    let mut data = Data::new(&x, &y);
    if let (Ok(weights), Ok(offset)) = (work.doubles("weights"), work.doubles("offset")) {
        data = data.weights(weights).offset(offset);
    }
    let fit_with = |builder: GlmBuilder| work.report(|| builder.fit_data(&data), estimates);
    let mut input = size_of::<f64>() * (x.len() + y.len());
    let mut report = match work.text("task")? {
        "fit" => fit_with(work.builder()?),
        "gradient-descent" => fit_with(work.builder()?.solver(GradientDescent::default())),
        "lbfgs" => fit_with(work.builder()?.solver(Lbfgs::default())),
        "negative-binomial" => fit_with(Glm::negative_binomial()),
        "firth-wald" => fit_with(work.builder()?.firth_wald()),
        "multinomial" => work.report(|| Multinomial::fit(&x, &y), class_estimates),
        "ordinal" => work.report(|| Ordinal::fit(&x, &y), class_estimates),
        "column-major" => {
            let (mut by_column, builder) = (Array2::zeros(x.dim().f()), work.builder()?);
            by_column.assign(&x);
            work.report(|| builder.fit(&by_column, &y), estimates)
        }
        "sparse" => {
            let (sparse, builder) = (CsMat::csr_from_dense(x.view(), 0.0), work.builder()?);
            input = size_of::<f64>() * 2 * (sparse.nnz() + y.len());
            work.report(|| builder.fit(&sparse, &y), estimates)
        }
        "cross-validation" => {
            let lasso = ElasticNet::new(Family::Binomial);
            let folds = Folds::Given((0..y.len()).map(|row| row % 10).collect());
            work.report(
                || lasso.cross_validate(&data, &Penalties::default(), &folds),
                |found| values([found.mean_deviances()[found.best_index()]]),
            )
        }
        _ => with_builder(work, &work.builder()?, &x, &data),
    }?;
    report["input"] = input.into();
    Ok(report)
}

fn with_builder(work: &Work, builder: &GlmBuilder, x: &Array2<f64>, data: &Data) -> Result<Value> {
    let y = data.y();
    let table = || {
        let mut columns = x.columns().into_iter().enumerate();
        columns.try_fold(Table::new().with("y", y.to_vec())?, |table, (index, column)| {
            table.with(format!("x{}", index + 1), column.to_vec())
        })
    };
    match work.text("task")? {
        "firth" => {
            let firth = builder.clone().firth();
            let call = || firth.fit_data(data).and_then(|fit| Ok((fit.tidy(0.95)?, fit)));
            work.report(call, |(tidy, fit)| {
                let lines = tidy.coefficients.iter();
                limits(fit, lines.flat_map(|line| [line.conf_low, line.conf_high]))
            })
        }
        "separation" => work.report(
            || Ok(matches!(builder.fit_data(data), Err(Error::Separation { .. }))),
            |&is_separated| values([f64::from(is_separated)]),
        ),
        "boundary" => work.report(|| builder.fit_data(data), |fit| values([fit.deviance()])),
        "splines" => {
            let (table, formula) = (table()?, work.text("formula")?);
            work.report(|| builder.fit_formula(formula, &table), |model| estimates(model.fit()))
        }
        "predict-one" => {
            let model = builder.fit_formula(work.text("formula")?, &table()?)?;
            let record: Vec<_> = x.row(0).iter().map(|&value| value.into()).collect();
            work.report(|| model.predict_one(&record), |score| values([score.mean]))
        }
        "many-fits" => {
            let parts: Vec<_> =
                x.axis_chunks_iter(Axis(0), 100).zip(y.axis_chunks_iter(Axis(0), 100)).collect();
            let all = || parts.par_iter().map(|&(x, y)| builder.fit(x, y)).collect();
            work.report(all, |fits: &Vec<_>| estimates(&fits[0]))
        }
        _ => after_the_fit(work, &builder.fit_data(data)?, x, data),
    }
}

fn after_the_fit(work: &Work, fit: &FitResult, x: &Array2<f64>, data: &Data) -> Result<Value> {
    let errors = |fit: &FitResult| values(fit.standard_errors().to_vec());
    let changes = |table: &Anova| values(table.terms.iter().map(|line| line.deviance));
    let first = |each: &Array1<f64>| values(each.iter().copied().take(100));
    match work.text("task")? {
        "hc0" => work.report(|| fit.with_covariance(data, Covariance::Hc0), errors),
        "hc3" => work.report(|| fit.with_covariance(data, Covariance::Hc3), errors),
        "clustered" => {
            let clusters: Vec<_> = work.doubles("cluster")?.iter().map(|&it| it as u32).collect();
            work.report(|| fit.with_clusters(data, &clusters), errors)
        }
        "profile" => work
            .report(|| fit.profile_intervals(data, 0.95), |all| limits(fit, all.iter().copied())),
        "anova" => work.report(|| fit.anova(data, TermTest::Sequential), changes),
        "drop1" => work.report(|| fit.anova(data, TermTest::Drop), changes),
        "residuals" => work.report(|| fit.residuals(data, Residual::Deviance), first),
        "influence" => work.report(|| fit.influence(data), |each| first(&each.cooks_distance)),
        "predict" => work.report(|| fit.predict(x), first),
        other => Err(format!("no task is called {other}").into()),
    }
}

fn values(figures: impl IntoIterator<Item = f64>) -> Value {
    json!({ "values": Vec::from_iter(figures) })
}

/// The lower and upper limit of each coefficient in turn.
fn limits(fit: &FitResult, limits: impl Iterator<Item = f64>) -> Value {
    let scales = fit.standard_errors().iter().flat_map(|&error| [error; 2]);
    json!({ "values": Vec::from_iter(limits), "scales": Vec::from_iter(scales) })
}

fn class_estimates(fit: &ClassFit) -> Value {
    json!({ "values": fit.coefficients().to_vec(), "scales": fit.standard_errors().to_vec() })
}
