//! Diabetes in Pima women, from the file to odds ratios, an analysis of deviance, a threshold and
//! pictures. These go to the directory given, or else to the temporary one.
//!
//!     cargo run --example diabetes -- docs/images

use std::path::PathBuf;

use glmfit::inference::TermTest;
use glmfit::{Family, Glm, Table};

/// If a missed case costs twice a false alarm, the best threshold is 1 / (1 + 2).
const THRESHOLD: f64 = 0.33;

fn main() -> glmfit::Result<()> {
    let women = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/Pima.tr.csv"))?;
    let formula = "type ~ glu + bmi + ped + age + I(age^2)";
    let model = Glm::builder(Family::Binomial).fit_formula(formula, &women)?;

    println!("{}", model.heading());
    println!("Odds ratios\n{}\n", model.tidy_profile(&women, 0.95)?.exponentiate());
    println!("Analysis of deviance\n{}\n", model.anova(&women, TermTest::Sequential)?);

    // These are the rows of the fit, so new patients would be classified a little worse.
    println!("{}", model.forecasts(&women)?.report(THRESHOLD)?);
    println!("Diabetes is predicted where {}\n", model.fit().decision_boundary(THRESHOLD)?);

    let directory = std::env::args_os().nth(1).map_or_else(std::env::temp_dir, PathBuf::from);
    let plots = model.plots(&women)?;
    let contour = plots.contour("glu", "age", THRESHOLD)?;
    contour
        .title("Probability of diabetes by glucose and age")
        .save(directory.join("contour.svg"))?;
    let curve = plots.at("age", 45)?.curve("glu", 0.95)?;
    curve.title("Probability of diabetes by glucose").save(directory.join("curve.svg"))?;
    println!("Wrote contour.svg and curve.svg in {}", directory.display());
    Ok(())
}
