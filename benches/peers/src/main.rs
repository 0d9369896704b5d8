//! Times glmfit or the `glmm` crate: `glmfit-peers CONTESTANT DESCRIPTION`. Prints JSON.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use glmfit::ndarray::{Array2, Axis, ShapeBuilder, concatenate, s};
use glmfit::penalised::Penalties;
use glmfit::{Data, ElasticNet, Family, FitResult, Glm, GlmBuilder, Link, Table};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The least seconds of at least two runs that fill at least two seconds, and the result.
fn best_time<T>(mut call: impl FnMut() -> T) -> (f64, T) {
    let began = Instant::now();
    let (mut best, mut runs) = (Duration::MAX, 0);
    loop {
        let start = Instant::now();
        let result = black_box(call());
        best = best.min(start.elapsed());
        runs += 1;
        if runs >= 2 && began.elapsed().as_secs() >= 2 {
            return (best.as_secs_f64(), result);
        }
    }
}

/// A workload's description, as `workloads.py` writes it.
struct Work(Value);

impl Work {
    fn text(&self, key: &str) -> Result<&str> {
        Ok(self.0[key].as_str().ok_or_else(|| format!("the description has no {key}"))?)
    }

    fn doubles(&self, key: &str) -> Result<Vec<f64>> {
        let bytes = std::fs::read(self.text(key)?)?;
        Ok(bytes.as_chunks().0.iter().map(|&chunk| f64::from_le_bytes(chunk)).collect())
    }

    fn rows(&self) -> Result<(Array2<f64>, Vec<f64>)> {
        let (x, y) = (self.doubles("x")?, self.doubles("y")?);
        Ok((Array2::from_shape_vec((y.len(), x.len() / y.len()), x)?, y))
    }

    fn builder(&self) -> Result<GlmBuilder> {
        let family: Family = self.text("family")?.parse()?;
        let link = if family.is_binomial() { Link::Logit } else { Link::Log };
        Ok(Glm::builder(family).link(link))
    }
}

fn report(seconds: f64, fit: &FitResult) -> Value {
    let (coefficients, scales) = (fit.coefficients().to_vec(), fit.standard_errors().to_vec());
    json!({ "seconds": seconds, "coefficients": coefficients, "scales": scales })
}

fn matrix(work: &Work, column_major: bool) -> Result<Value> {
    let (rows, y) = work.rows()?;
    let mut x = Array2::zeros(rows.dim().set_f(column_major));
    x.assign(&rows);
    if work.0.get("penalties").is_some() {
        return lasso(work, &x, &y);
    }
    let builder = work.builder()?;
    let (seconds, fit) = best_time(|| builder.fit(&x, &y));
    Ok(report(seconds, &fit?))
}

/// Reports the last fit of the path, to be compared on the scale of its largest standardised slope.
fn lasso(work: &Work, x: &Array2<f64>, y: &[f64]) -> Result<Value> {
    let (data, penalties) = (Data::new(x, y), Penalties::Given(work.doubles("penalties")?));
    let model = ElasticNet::new(Family::Binomial).l1_ratio(1.0);
    let (seconds, path) = best_time(|| model.path(&data, &penalties));
    let all = path?.coefficients();
    let (last, spreads) = (all.row(all.nrows() - 1), x.std_axis(Axis(0), 0.0));
    let largest = (&last.slice(s![1..]) * &spreads).fold(0.0, |most, slope| slope.abs().max(most));
    // The intercept gathers every slope's error, so it is not compared.
    let scales =
        Vec::from_iter([None].into_iter().chain(spreads.iter().map(|s| Some(largest / s))));
    Ok(json!({ "seconds": seconds, "coefficients": last.to_vec(), "scales": scales }))
}

fn table(work: &Work) -> Result<Value> {
    let table = Table::read_csv(work.text("csv")?)?;
    let (builder, formula) = (work.builder()?, work.text("formula")?);
    let (seconds, model) = best_time(|| builder.fit_formula(formula, &table));
    Ok(report(seconds, model?.fit()))
}

fn glmm(work: &Work) -> Result<Value> {
    let (x, y) = work.rows()?;
    let x = concatenate![Axis(1), Array2::ones((y.len(), 1)), x];
    let by_row: Vec<f64> = x.iter().copied().collect();
    let model = glmm::ModelSpec::fixed(match work.text("family")? {
        "binomial" => glmm::Family::Binomial { link: glmm::BinomialLink::Logit },
        "poisson" => glmm::Family::Poisson { link: glmm::PoissonLink::Log },
        _ => glmm::Family::Gamma { link: glmm::GammaLink::Log },
    });
    let (data, options) = (glmm::Data::new(&by_row, &y, y.len(), x.ncols()), Default::default());
    let (seconds, fit) = best_time(|| glmm::fit(&data, &model, &options));
    Ok(json!({ "seconds": seconds, "coefficients": fit?.beta(), "version": "0.9.4" }))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [contestant, description] = &arguments[..] else {
        return Err("usage: glmfit-peers CONTESTANT DESCRIPTION".into());
    };
    let work = Work(serde_json::from_str(description)?);
    let result = match contestant.as_str() {
        "row-major" => matrix(&work, false),
        "column-major" => matrix(&work, true),
        "table" => table(&work),
        "glmm" => glmm(&work),
        other => Err(format!("no contestant is called {other}").into()),
    };
    println!("{}", result?);
    Ok(())
}
