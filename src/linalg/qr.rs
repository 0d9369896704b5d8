//! The QR factorisation of a matrix with more rows than columns.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::{Conj, Mat, MatMut, MatRef, Par};

/// A = QR, where Q has orthonormal columns, as many as the rank.
///
/// A column adds nothing to the rank if the earlier ones leave less of it than 16 × rows × ε.
pub(crate) struct Qr {
    /// By column: R, and below its diagonal the reflections that make up Q.
    packed: Vec<f64>,
    rows: usize,
    blocks: Mat<f64>,
    pub rank: usize,
}

impl Qr {
    /// `matrix` is stored by column.
    pub fn new(mut matrix: Vec<f64>, rows: usize) -> Self {
        let columns = matrix.len() / rows;
        let block = recommended_block_size::<f64>(rows, columns);
        let mut blocks = Mat::zeros(block, columns);
        let room = qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
        let found = qr_in_place(
            MatMut::from_column_major_slice_mut(&mut matrix, rows, columns),
            blocks.as_mut(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(room)),
            Default::default(),
        );
        Self { packed: matrix, rows, blocks, rank: found.rank }
    }

    /// A row of R, which is below the rank.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        let columns = self.packed.chunks(self.rows).enumerate();
        columns.map(move |(index, column)| if index < row { 0.0 } else { column[row] })
    }

    /// Multiplies each of some vectors by Q. Each has Q's number of rows, with zeros from the rank on.
    pub fn apply(&self, vectors: &mut [f64]) {
        let (rows, count) = (self.rows, vectors.len() / self.rows);
        let room = reflect_scratch::<f64>(rows, self.blocks.nrows(), count);
        reflect(
            MatRef::from_column_major_slice(&self.packed, rows, self.blocks.ncols()),
            self.blocks.as_ref(),
            Conj::No,
            MatMut::from_column_major_slice_mut(vectors, rows, count),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(room)),
        );
    }
}
