//! The quick start: diabetes in 200 Pima women, from a CSV file to the summary table.

use glmfit::{Family, Glm, Table};

fn main() -> glmfit::Result<()> {
    let women = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/Pima.tr.csv"))?;
    let model =
        Glm::builder(Family::Binomial).fit_formula("type ~ glu + bmi + ped + age", &women)?;
    println!("{model}");
    Ok(())
}
