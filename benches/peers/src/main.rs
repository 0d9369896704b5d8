//! Times glmfit or the `glmm` crate: `glmfit-peers CONTESTANT DESCRIPTION`. Prints JSON.

mod features;
mod work;

use glmfit::ndarray::{Array2, Axis, ShapeBuilder, concatenate, s};
use glmfit::penalised::Penalties;
use glmfit::{Data, ElasticNet, Family, Table};
use serde_json::{Value, json};

use work::{Result, Work, estimates};

fn matrix(work: &Work, column_major: bool) -> Result<Value> {
    let (rows, y) = work.rows()?;
    let mut x = Array2::zeros(rows.dim().set_f(column_major));
    x.assign(&rows);
    if work.0.get("penalties").is_some() {
        return path(work, &x, &y);
    }
    let builder = work.builder()?;
    work.report(|| builder.fit(&x, &y), estimates)
}

/// Reports the last fit of the path, to be compared on the scale of its largest standardised slope.
fn path(work: &Work, x: &Array2<f64>, y: &[f64]) -> Result<Value> {
    let (data, penalties) = (Data::new(x, y), Penalties::Given(work.doubles("penalties")?));
    let l1_ratio = work.0["l1_ratio"].as_f64().ok_or("the description has no l1_ratio")?;
    let model = ElasticNet::new(Family::Binomial).l1_ratio(l1_ratio);
    let (seconds, path) = work.best_time(|| model.path(&data, &penalties));
    let all = path?.coefficients();
    let (last, spreads) = (all.row(all.nrows() - 1), x.std_axis(Axis(0), 0.0));
    let largest = (&last.slice(s![1..]) * &spreads).fold(0.0, |most, slope| slope.abs().max(most));
    // The intercept gathers every slope's error, so it is not compared.
    let scales =
        Vec::from_iter([None].into_iter().chain(spreads.iter().map(|s| Some(largest / s))));
    Ok(json!({ "seconds": seconds, "values": last.to_vec(), "scales": scales }))
}

fn table(work: &Work) -> Result<Value> {
    let table = Table::read_csv(work.text("csv")?)?;
    let (builder, formula) = (work.builder()?, work.text("formula")?);
    work.report(|| builder.fit_formula(formula, &table), |model| estimates(model.fit()))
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
    let (seconds, fit) = work.best_time(|| glmm::fit(&data, &model, &options));
    Ok(json!({ "seconds": seconds, "values": fit?.beta(), "version": "0.9.4" }))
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
        "library" => features::measure(&work),
        "glmm" => glmm(&work),
        other => Err(format!("no contestant is called {other}").into()),
    };
    println!("{}", result?);
    Ok(())
}
