//! Textbook gradient descent beside IRLS, and the price of stopping when the loss barely moves.

mod students;

use glmfit::solver::GradientDescent;
use glmfit::{Family, FitResult, Glm};

fn main() -> glmfit::Result<()> {
    let data = students::simulate();
    let builder = Glm::builder(Family::Binomial).start(vec![0.0; 3]).max_iterations(1_000_000);

    let irls = builder.fit_data(&data)?;
    print_trace("IRLS", &irls, |_| true);

    // Test scores near 70 make the loss steep one way, so a much larger rate would diverge.
    let textbook = GradientDescent::fixed_rate(7e-6).stop_on_loss_change(1e-5);
    let early = builder.clone().solver(textbook).fit_data(&data)?;
    let power_of_ten = |step: usize| step == 0 || step == 10usize.pow(step.ilog10());
    print_trace("Gradient descent at a fixed rate", &early, power_of_ten);

    println!("The loss had all but stopped falling, yet every coefficient is short:");
    let shortfall = 100.0 * (1.0 - early.coefficients() / irls.coefficients());
    for (name, percent) in irls.names().iter().zip(shortfall) {
        println!("  {name:<12} {percent:4.1}%");
    }

    let adaptive = builder.solver(GradientDescent::default()).fit_data(&data)?;
    let (coefficients, steps) = (adaptive.coefficients(), adaptive.iterations());
    println!("\nThe default step rule reaches {coefficients:.4} in {steps} steps.");
    Ok(())
}

fn print_trace(title: &str, fit: &FitResult, shown: impl Fn(usize) -> bool) {
    println!("{title}\n     step   deviance  coefficients");
    for at in fit.trace() {
        if shown(at.iteration) || at.iteration == fit.iterations() {
            println!("{:9} {:10.4}  {:7.4?}", at.iteration, at.deviance, at.coefficients);
        }
    }
    println!();
}
