//! XᵀWX, summed block by block.

use fearless_simd::{Simd, prelude::*};
use ndarray::Array2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::basis::{Basis, GROUP};
use super::dense::dot_tile;
use super::panel::Panel;
use super::tabulation::Tabulation;
use crate::linalg;
use crate::simd::{Buffer, vectorised};

/// Up to this many dense columns, tiles held in registers beat a general matrix product.
const TILED: usize = 256;

/// XᵀWX by slot, in one piece for each way in which two columns can meet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Gram {
    /// The dense columns among themselves.
    dense: Triangle,
    /// For each group of dense columns, its sums against the others, as a joined block gives them.
    mixed: Vec<Sums>,
    /// The diagonal by slot, if there is a sparse part or a coded one with values.
    squares: Vec<f64>,
    coded: Tabulation,
    /// The sparse columns among themselves, below the diagonal.
    sparse: Triangle,
    /// Work space: a block's dense columns times the weights.
    #[serde(skip)]
    weighted: Vec<f64>,
    /// Work space: the same for one group, by row, and as much again.
    #[serde(skip)]
    by_row: Vec<Sums>,
}

/// The lower triangle of a square matrix that is stored by row.
#[derive(Clone, Debug)]
struct Triangle {
    size: usize,
    values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(32))]
struct Sums([f64; GROUP]);

impl Triangle {
    fn zeros(size: usize) -> Self {
        Self { size, values: vec![0.0; size * size] }
    }

    fn row(&self, j: usize) -> &[f64] {
        &self.values[j * self.size..][..=j]
    }

    fn entry(&self, j: usize, k: usize) -> f64 {
        self.row(j.max(k))[j.min(k)]
    }

    fn merge(&mut self, other: &Self) {
        for j in 0..self.size {
            linalg::add_scaled(&mut self.values[j * self.size..], 1.0, other.row(j));
        }
    }
}

/// Each row as far as the diagonal.
impl Serialize for Triangle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.size).map(|j| self.row(j)))
    }
}

impl<'de> Deserialize<'de> for Triangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut rows = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let size = rows.len();
        rows.iter_mut().for_each(|row| row.resize(size, 0.0));
        Ok(Self { size, values: rows.concat() })
    }
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.0 = std::array::from_fn(|k| self.0[k] + other.0[k]);
    }
}

impl Gram {
    pub fn new(basis: &Basis) -> Self {
        let (slots, sparse) = (basis.slots(), basis.slots() - basis.sparse_start);
        let groups = if basis.is_dense() { 0 } else { basis.padded() / GROUP };
        let has_values = sparse > 0 || basis.coded.iter().any(|part| !part.is_plain);
        Self {
            dense: Triangle::zeros(basis.padded()),
            mixed: vec![Sums::default(); groups * basis.joined_len()],
            squares: vec![0.0; if has_values { slots } else { 0 }],
            coded: Tabulation::new(basis),
            sparse: Triangle::zeros(sparse),
            weighted: Vec::new(),
            by_row: Vec::new(),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.dense.merge(&other.dense);
        self.mixed.iter_mut().zip(&other.mixed).for_each(|(sums, &other)| sums.add(other));
        linalg::add_scaled(&mut self.squares, 1.0, &other.squares);
        self.coded.merge(&other.coded);
        self.sparse.merge(&other.sparse);
    }

    /// A dense slot's entries against every slot.
    pub fn column(&self, basis: &Basis, dense: usize) -> Vec<f64> {
        let mut column = match self.mixed.chunks(basis.joined_len()).nth(dense / GROUP) {
            Some(sums) => basis.unjoin(sums.iter().map(|sums| sums.0[dense % GROUP]).collect()),
            None => vec![0.0; basis.slots()],
        };
        (0..self.dense.size).for_each(|slot| column[slot] = self.dense.entry(slot, dense));
        column
    }

    /// The diagonal, by slot.
    pub fn diagonal(&self, basis: &Basis) -> Vec<f64> {
        // A dummy is its own square, so its entry is the one against the column of ones.
        let mut diagonal = self.column(basis, 0);
        (0..self.dense.size).for_each(|slot| diagonal[slot] = self.dense.entry(slot, slot));
        let with_values = basis.coded.iter().find(|part| !part.is_plain);
        let rest = with_values.map_or(basis.sparse_start, |part| part.start)..basis.slots();
        rest.for_each(|slot| diagonal[slot] = self.squares[slot]);
        diagonal
    }

    /// The symmetric matrix for these columns of the basis.
    pub fn select(&self, basis: &Basis, columns: &[usize]) -> Array2<f64> {
        let (size, start) = (columns.len(), basis.sparse_start);
        let (mixed, diagonal): (Vec<_>, _) = if basis.is_dense() {
            Default::default()
        } else {
            ((0..basis.dense).map(|slot| self.column(basis, slot)).collect(), self.diagonal(basis))
        };
        let mut matrix = Vec::with_capacity(size * size);
        for j in columns.iter().map(|&column| basis.slot(column)) {
            matrix.extend(columns.iter().map(|&column| {
                let (high, low) = (j.max(basis.slot(column)), j.min(basis.slot(column)));
                match low {
                    _ if high < self.dense.size => self.dense.row(high)[low],
                    _ if low < self.dense.size => mixed[low][high],
                    _ if low == high => diagonal[low],
                    _ if low >= start => self.sparse.row(high - start)[low - start],
                    _ => 0.0,
                }
            }));
        }
        if basis.coded.len() > 1 {
            let mut indices = vec![None; basis.slots()];
            (0..size).for_each(|index| indices[basis.slot(columns[index])] = Some(index));
            self.coded.for_each(basis, |j, k, sum| {
                if let (Some(j), Some(k)) = (indices[j], indices[k]) {
                    matrix[j * size + k] += sum;
                    matrix[k * size + j] += sum;
                }
            });
        }
        Array2::from_shape_vec((size, size), matrix).expect("the matrix is square")
    }

    /// Adds one block. Weights may be negative.
    pub fn add(&mut self, panel: &Panel, weights: &[f64]) {
        if panel.basis.dense <= TILED {
            vectorised!(simd => self.dense.add_tiles(simd, panel, weights));
        } else {
            self.add_by_matrix_product(panel, weights);
        }
        if !panel.basis.is_dense() {
            vectorised!(_simd => self.add_mixed(&panel.joined(), weights));
            vectorised!(_simd => self.coded.add(panel, weights));
            panel.with_factors(&[]).add_scattered_squares(weights, &mut self.squares);
            self.add_sparse(panel, weights);
        }
    }

    fn add_by_matrix_product(&mut self, panel: &Panel, weights: &[f64]) {
        let (dense, len) = (panel.basis.dense, weights.len());
        self.weighted.resize(2 * dense * len, 0.0);
        let (plain, weighted) = self.weighted.split_at_mut(dense * len);
        for ((plain, weighted), column) in
            plain.chunks_mut(len).zip(weighted.chunks_mut(len)).zip(panel.columns)
        {
            plain.copy_from_slice(column);
            vectorised!(_simd => multiply(weighted, column, weights));
        }
        let Triangle { size, values } = &mut self.dense;
        linalg::add_lower_product(values, *size, weighted, plain, dense);
    }

    #[inline(always)]
    fn add_mixed(&mut self, panel: &Panel, weights: &[f64]) {
        let (len, groups) = (weights.len(), panel.columns.as_chunks::<GROUP>().0);
        self.by_row.resize(2 * len, Sums::default());
        let (weighted, room) = self.by_row.split_at_mut(len);
        let times = |sums: Sums, value: f64| Sums(sums.0.map(|sum| sum * value));
        for (group, out) in groups.iter().zip(self.mixed.chunks_mut(panel.basis.joined_len())) {
            let [a, b, c, d] = group.each_ref().map(|column| &column[..len]);
            for (row, (out, &weight)) in weighted.iter_mut().zip(weights).enumerate() {
                *out = times(Sums([a[row], b[row], c[row], d[row]]), weight);
            }
            panel.scatter(weighted, room, out, times, Sums::add);
        }
    }

    fn add_sparse(&mut self, panel: &Panel, weights: &[f64]) {
        let Triangle { size, values: lower } = &mut self.sparse;
        panel.for_sparse(0..panel.rows.len(), |row, columns, values| {
            for (index, (column, value)) in columns.iter().zip(values).enumerate() {
                let (out, weight) = (&mut lower[column * *size..], weights[row] * value);
                let earlier = columns[..index].iter().zip(values);
                earlier.for_each(|(&other, value)| out[other] += weight * value);
            }
        });
    }
}

impl Triangle {
    /// A band of weighted columns stays in the first-level cache while every group passes it.
    #[inline(always)]
    fn add_tiles<S: Simd>(&mut self, simd: S, panel: &Panel, weights: &[f64]) {
        // Sixteen sums need more registers than the narrower instruction sets have.
        let (height, band) = if S::f64s::LEN == 8 { (4, 8) } else { (3, 9) };
        let (weighted, groups) = (&mut *panel.spare.borrow_mut(), panel.columns.as_chunks().0);
        for (index, columns) in panel.columns[..panel.basis.dense].chunks(band).enumerate() {
            for (out, column) in weighted.iter_mut().zip(columns) {
                multiply(out.resize(weights.len()), column, weights);
            }
            let (top, weighted) = (index * band, &weighted[..columns.len()]);
            for (index, group) in groups[..=(top + columns.len() - 1) / GROUP].iter().enumerate() {
                for (part, left) in weighted.chunks(height).enumerate() {
                    let corner = (top + part * height, index * GROUP);
                    if corner.0 + left.len() <= corner.1 {
                        continue;
                    }
                    let piece = panel.ahead.next();
                    match left {
                        [a] => self.add_tile(corner, dot_tile(simd, [a], group, piece)),
                        [a, b] => self.add_tile(corner, dot_tile(simd, [a, b], group, piece)),
                        [a, b, c] => self.add_tile(corner, dot_tile(simd, [a, b, c], group, piece)),
                        _ => {
                            let four: [&Buffer; 4] = std::array::from_fn(|k| &left[k]);
                            self.add_tile(corner, dot_tile(simd, four, group, piece));
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_tile<const N: usize>(&mut self, (top, left): (usize, usize), tile: [[f64; GROUP]; N]) {
        for (row, sums) in tile.iter().enumerate() {
            let out = &mut self.values[(top + row) * self.size + left..][..GROUP];
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
        }
    }
}

#[inline(always)]
fn multiply(out: &mut [f64], values: &[f64], weights: &[f64]) {
    out.iter_mut()
        .zip(values)
        .zip(weights)
        .for_each(|((out, value), weight)| *out = value * weight);
}
