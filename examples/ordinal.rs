//! Ordered classes: the age group of a pupil, from days absent and speed of learning.

use glmfit::{Ordinal, Table};

fn main() -> glmfit::Result<()> {
    let pupils = Table::read_csv(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/quine.csv"))?;
    let formula = "factor(Age, levels = c('F0', 'F1', 'F2', 'F3')) ~ log1p(Days) + Lrn";
    let model = Ordinal::builder().fit_formula(formula, &pupils)?;
    println!("{model}\n");

    let new = Table::new().with("Days", [0, 40])?.with("Lrn", ["AL", "AL"])?;
    println!("{:?}\n{:.3}", model.fit().classes(), model.predict(&new)?);
    Ok(())
}
