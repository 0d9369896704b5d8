//! Days absent from school vary far more than Poisson counts. Three models allow for that.

use glmfit::{Family, Glm, Table};

fn main() -> glmfit::Result<()> {
    let pupils = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/quine.csv"))?;
    let formula = "Days ~ Eth + Sex + Age + Lrn";
    println!("{}\n", Glm::negative_binomial().fit_formula(formula, &pupils)?);

    for family in [Family::Poisson, Family::QuasiPoisson, Family::Tweedie { power: 1.5 }] {
        let model = Glm::builder(family.clone()).fit_formula(formula, &pupils)?;
        let (estimate, error) = (model.fit().coefficients()[1], model.fit().standard_errors()[1]);
        println!("{family:<14} {}: {estimate:.3} ± {error:.3}", model.fit().names()[1]);
    }
    Ok(())
}
