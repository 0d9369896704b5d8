//! Classification, the Sur–Candès correction and pictures.

mod correction;
mod labels;
mod measures;
#[cfg(feature = "plot")]
mod pictures;
mod sur_candes;

use glmfit::ndarray::{Array1, Array2, s};
use glmfit::{Family, Glm, GlmBuilder, Table};

/// The Pima women's seven measurements, and whether each has diabetes.
fn pima() -> (Array2<f64>, Array1<f64>) {
    let cells =
        include_str!("../data/Pima.tr.csv").lines().skip(1).flat_map(|line| line.split(','));
    let number = |cell: &str| cell.parse().unwrap_or(f64::from(cell.contains("Yes")));
    let table = Array2::from_shape_vec((200, 8), cells.map(number).collect()).unwrap();
    (table.slice(s![.., ..7]).to_owned(), table.column(7).to_owned())
}

fn pima_table() -> Table {
    let (x, y) = pima();
    let mut table = Table::new();
    for (name, column) in
        ["npreg", "glu", "bp", "skin", "bmi", "ped", "age"].iter().zip(x.columns())
    {
        table.add_column(*name, column.to_vec()).unwrap();
    }
    let labels: Vec<_> = y.iter().map(|&y| if y == 1.0 { "Yes" } else { "No" }).collect();
    table.with("type", labels).unwrap()
}

fn logistic() -> GlmBuilder {
    Glm::builder(Family::Binomial)
}

fn message<T>(result: glmfit::Result<T>) -> String {
    result.err().expect("an error").to_string()
}
