//! diag(XAAᵀXᵀ): the variance of each row's linear predictor, when AAᵀ is a covariance.

use ndarray::{Array2, Axis, s};

use super::basis::Basis;
use super::panel::Panel;
use crate::linalg::{add_scaled, dot, outer_square, product};
use crate::simd::vectorised;

/// ‖Aᵀx‖² for each row x of a block.
///
/// A is rotated so that its dense rows lie in its first few columns. Those columns are multiplied
/// out, which keeps the digits that a timestamp would cancel in xᵀAAᵀx. The rest meet only coded
/// and sparse entries, so their part is looked up pair by pair.
#[derive(Clone, Debug)]
pub(crate) struct Quadratic {
    /// The first columns of A, each laid out by slot.
    leading: Vec<Vec<f64>>,
    /// Their dense entries, one column after another.
    dense: Vec<f64>,
    /// CCᵀ for the other columns C, over the coded and sparse slots.
    pairs: Array2<f64>,
}

impl Quadratic {
    /// `root` is A, with a row for the intercept and then one for each column of the design.
    pub fn new(basis: &Basis, root: &Array2<f64>) -> Self {
        let mut by_slot = Array2::zeros((basis.slots(), root.ncols()));
        for (mut out, column) in by_slot.columns_mut().into_iter().zip(root.columns()) {
            out.assign(&ndarray::aview1(&basis.raw_by_slot(&column.to_vec())));
        }
        Self::from_slots(basis, by_slot)
    }

    /// `by_slot` is A, with a row for each slot of the basis.
    pub fn from_slots(basis: &Basis, mut by_slot: Array2<f64>) -> Self {
        let rank = by_slot.ncols();
        let width = if basis.is_dense() { rank } else { basis.dense.min(rank) };
        if width < rank {
            (0..width).for_each(|row| clear_after_diagonal(&mut by_slot, row));
        }
        let (leading, rest) = by_slot.view().split_at(Axis(1), width);
        Self {
            leading: leading.columns().into_iter().map(|column| column.to_vec()).collect(),
            dense: leading.slice(s![..basis.dense, ..]).t().iter().copied().collect(),
            pairs: outer_square(&rest.slice(s![basis.padded().., ..]).to_owned()),
        }
    }

    /// Sets `out`, which has an entry for each row of the block, with or without its padding.
    pub fn diagonal(&self, panel: &Panel, out: &mut [f64]) {
        let (dense, len) = (panel.basis.dense, panel.len());
        let mut columns = Vec::with_capacity(dense * len);
        panel.columns[..dense].iter().for_each(|column| columns.extend_from_slice(column));
        let mut products = product(&self.dense, &columns, dense);
        out.fill(0.0);
        for (products, coefficients) in products.chunks_mut(len).zip(&self.leading) {
            panel.add_scattered_product(coefficients, products);
            let terms = out.iter_mut().zip(&*products);
            vectorised!(_simd => terms.for_each(|(out, product)| *out += product * product));
        }
        self.add_pairs(panel, out);
        out.iter_mut().filter(|square| **square < 0.0).for_each(|square| *square = 0.0);
    }

    fn add_pairs(&self, panel: &Panel, out: &mut [f64]) {
        let (first, size) = (panel.basis.padded(), self.pairs.ncols());
        let pairs = self.pairs.as_slice().expect("the matrix is stored by row");
        for (index, part) in panel.coded().enumerate() {
            for other in panel.coded().take(index + 1) {
                let count = if other.start == part.start { 1.0 } else { 2.0 };
                let table = &pairs[(part.start - first) * size + other.start - first..];
                let cells = part.codes.iter().zip(other.codes).zip(&mut *out).enumerate();
                for (row, ((&code, &other_code), out)) in cells {
                    let value = |values: Option<&[f64]>| values.map_or(1.0, |values| values[row]);
                    let entry = table[code as usize * size + other_code as usize];
                    *out += count * value(part.values) * value(other.values) * entry;
                }
            }
        }
        let start = panel.basis.sparse_start - first;
        panel.for_sparse(0..panel.rows.len(), |row, columns, values| {
            for (index, (&column, value)) in columns.iter().zip(values).enumerate() {
                let table = &pairs[(start + column) * size + start..];
                let earlier = columns[..index].iter().zip(values);
                let earlier: f64 = earlier.map(|(&other, value)| table[other] * value).sum();
                out[row] += value * (2.0 * earlier + value * table[column]);
            }
        });
    }
}

/// Reflects the columns from `row` on so that this row ends at the diagonal. AAᵀ is unchanged.
fn clear_after_diagonal(matrix: &mut Array2<f64>, row: usize) {
    let mut normal = matrix.slice(s![row, row..]).to_vec();
    let length = dot(&normal, &normal).sqrt().copysign(normal[0]);
    if length == 0.0 {
        return;
    }
    normal[0] += length;
    for mut other in matrix.rows_mut().into_iter().skip(row) {
        let other = &mut other.as_slice_mut().expect("the matrix is stored by row")[row..];
        add_scaled(other, -dot(other, &normal) / (length * normal[0]), &normal);
    }
}
