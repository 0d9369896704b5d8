//! A link of your own. Any continuous distribution function makes one for binary data.

use glmfit::{Family, Glm, Link, Table, check_link, traits};

/// Student's t on two degrees of freedom, F(η) = ½ + η / (2√(2 + η²)). Its heavy tails make the
/// fit less sensitive than the logit's to a few surprising rows.
#[derive(Debug)]
struct StudentTwo;

impl traits::Link for StudentTwo {
    fn name(&self) -> String {
        "t(2)".into()
    }

    /// The quantile function.
    fn link(&self, mu: f64) -> f64 {
        (2.0 * mu - 1.0) / (2.0 * mu * (1.0 - mu)).sqrt()
    }

    /// The distribution function.
    fn inverse(&self, eta: f64) -> f64 {
        0.5 + 0.5 * eta / (2.0 + eta * eta).sqrt()
    }

    /// The density.
    fn derivative(&self, eta: f64) -> f64 {
        (2.0 + eta * eta).powf(-1.5)
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        -3.0 * eta * (2.0 + eta * eta).powf(-2.5)
    }
}

fn main() -> glmfit::Result<()> {
    // Catches a slip in any of the four formulas.
    check_link(&StudentTwo)?;

    let women = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/Pima.tr.csv"))?;
    let formula = "type ~ glu + bmi + ped + age";
    let fit = |link| Glm::builder(Family::Binomial).link(link).fit_formula(formula, &women);
    println!("{}\n", fit(Link::custom(StudentTwo))?);
    println!("For comparison, the logit's AIC is {:.2}.", fit(Link::Logit)?.fit().aic());
    Ok(())
}
