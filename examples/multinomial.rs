//! Three species of iris: by a multinomial model, by one-versus-rest, and under separation.

use glmfit::{Multinomial, OneVersusRest, Table};

fn main() -> glmfit::Result<()> {
    let iris = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/iris.csv"))?;
    for options in [Multinomial::builder(), OneVersusRest::builder()] {
        let model = options.fit_formula("Species ~ Sepal.Length", &iris)?;
        println!("{model}\n\n{}", model.confusion_matrix(&iris)?);
    }

    // All four measurements tell setosa from the others without fail, so it has no finite
    // coefficients. The other two species can still be compared, and every flower classified.
    let model = Multinomial::builder().reference("versicolor").fit_formula("Species ~ .", &iris)?;
    println!("{model}\n\n{}", model.confusion_matrix(&iris)?);
    Ok(())
}
