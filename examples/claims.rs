//! How often people claim, and how much: counts with an exposure, and sizes under two families.

use glmfit::{Family, Glm, Link, Table};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

fn main() -> glmfit::Result<()> {
    // Motor claims. The offset makes the other terms describe claims for each policyholder.
    let policies = Table::read_csv(format!("{DATA}/Insurance.csv"))?;
    let formula = "Claims ~ factor(District) + Group + Age + offset(log(Holders))";
    println!("{}\n", Glm::builder(Family::Poisson).fit_formula(formula, &policies)?);

    // A year's medical expenses, for people who had any. `lc` is log(1 + coinsurance rate).
    let expenses = Table::read_csv(format!("{DATA}/MedExp.csv"))?;
    let formula = "med ~ lc + physlim + ndisease + age + sex";
    let fit = |family| Glm::builder(family).link(Link::Log).fit_formula(formula, &expenses);
    let (gamma, inverse_gaussian) = (fit(Family::Gamma)?, fit(Family::InverseGaussian)?);

    let (first, second) = (gamma.fit().aic(), inverse_gaussian.fit().aic());
    println!(
        "AIC of the claim sizes: Gamma {first:.1}, inverse Gaussian {second:.1}. The lower:\n"
    );
    println!("{}", if first < second { gamma } else { inverse_gaussian });
    Ok(())
}
