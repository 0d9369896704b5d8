//! Logistic regression: the chance of admission from study time and a test score.

mod students;

use glmfit::ndarray::array;
use glmfit::{Family, Glm};

fn main() -> glmfit::Result<()> {
    let fit = Glm::builder(Family::Binomial).fit_data(&students::simulate())?;
    println!("{fit}\n");

    println!("Odds ratio for one unit more, with its 95% Wald interval:");
    let ratios = fit.coefficients().exp();
    let limits = fit.wald_intervals(0.95)?.exp();
    for (j, name) in fit.names().iter().enumerate().skip(1) {
        println!("  {name:<12} {:.3}  ({:.3} to {:.3})", ratios[j], limits[[j, 0]], limits[[j, 1]]);
    }

    let chance = fit.predict(array![[6.0, 75.0]])?[0];
    println!("\nSix hours of study and a score of 75 give a chance of {:.0}%.", 100.0 * chance);
    Ok(())
}
