//! No three-gear car has a manual gearbox, so an ordinary odds ratio is infinite. Firth's is not.

use glmfit::{Family, Glm, Table};

fn main() -> glmfit::Result<()> {
    let cars = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/mtcars.csv"))?;
    let (logistic, formula) = (Glm::builder(Family::Binomial), "am ~ I(gear > 3) + qsec");
    println!("{}\n", logistic.fit_formula(formula, &cars)?);

    let model = logistic.firth().fit_formula(formula, &cars)?;
    println!("{}", model.summary(&model.tidy(0.95)?.exponentiate()));
    Ok(())
}
