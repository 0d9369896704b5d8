//! Classification, the Sur–Candès correction and pictures.

mod measures;
mod sur_candes;

use glmfit::ndarray::{Array1, Array2, s};

/// The Pima women's seven measurements, and whether each has diabetes.
fn pima() -> (Array2<f64>, Array1<f64>) {
    let cells =
        include_str!("../data/Pima.tr.csv").lines().skip(1).flat_map(|line| line.split(','));
    let number = |cell: &str| cell.parse().unwrap_or(f64::from(cell.contains("Yes")));
    let table = Array2::from_shape_vec((200, 8), cells.map(number).collect()).unwrap();
    (table.slice(s![.., ..7]).to_owned(), table.column(7).to_owned())
}

fn message<T>(result: glmfit::Result<T>) -> String {
    result.err().expect("an error").to_string()
}
