//! The design matrix as it is stored.

use std::borrow::Cow;

use ndarray::{Array2, ArrayBase, ArrayRef2, ArrayView2, CowRepr, Ix2};
use sprs::{CsMat, CsMatView};

use crate::simd::prefetch;

/// `ndarray::CowArray` with its element type written out, which makes it covariant in `'a`.
pub(crate) type CowArray<'a, D> = ArrayBase<CowRepr<'a, f64>, D, f64>;

/// The matrix of predictors, without a column of ones.
///
/// Made with `From` out of an `ndarray` matrix (owned, borrowed or a view, in any memory order)
/// or a `sprs` matrix. Neither is copied, except that a sparse matrix stored by column is
/// converted to rows.
///
/// ```
/// use glmfit::{Design, ndarray::array, sprs::CsMat};
///
/// let dense = array![[0.0, 2.0], [1.0, 0.0], [0.0, 0.0]];
/// let sparse = CsMat::csc_from_dense(dense.view(), 0.0);
/// assert_eq!(Design::from(&sparse).to_dense(), dense);
/// assert_eq!(Design::from(dense.t()).ncols(), 3);
/// ```
#[derive(Clone, Debug)]
pub struct Design<'a> {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) dense: Vec<Dense<'a>>,
    /// Plain factors come first.
    pub(super) coded: Vec<Coded<'a>>,
    pub(super) sparse: Option<Sparse<'a>>,
}

/// Adjacent dense columns.
#[derive(Clone, Debug)]
pub(super) struct Dense<'a> {
    pub first_column: usize,
    pub values: CowArray<'a, Ix2>,
}

/// Columns of which each row uses at most one: a factor, or a factor times a number.
#[derive(Clone, Debug)]
pub(super) struct Coded<'a> {
    pub codes: Cow<'a, [u32]>,
    pub column_of_code: Vec<Option<usize>>,
    pub values: Option<Cow<'a, [f64]>>,
}

/// Every column, in compressed rows.
#[derive(Clone, Debug)]
pub(super) enum Sparse<'a> {
    Borrowed(CsMatView<'a, f64>),
    Owned(CsMat<f64>),
}

impl Sparse<'_> {
    pub fn view(&self) -> CsMatView<'_, f64> {
        match self {
            Self::Borrowed(view) => view.view(),
            Self::Owned(matrix) => matrix.view(),
        }
    }
}

impl<'a> Design<'a> {
    /// A design whose every column is then given by one `push_column` or `push_coded`.
    pub(crate) fn with_shape(rows: usize, columns: usize) -> Self {
        Self { rows, columns, dense: Vec::new(), coded: Vec::new(), sparse: None }
    }

    /// Sets one dense column.
    pub(crate) fn push_column(&mut self, column: usize, values: Cow<'a, [f64]>) {
        let values: CowArray<'a, _> = match values {
            Cow::Borrowed(slice) => ndarray::aview1(slice).into(),
            Cow::Owned(vector) => ndarray::Array1::from(vector).into(),
        };
        let values = values.insert_axis(ndarray::Axis(1));
        self.dense.push(Dense { first_column: column, values });
    }

    /// Sets a group of columns: row `i` has `values[i]` (or 1) in `column_of_code[codes[i]]`.
    ///
    /// Work space grows with the square of the number of codes, so the cells of an interaction
    /// that have no column should share one code.
    pub(crate) fn push_coded(
        &mut self,
        codes: Cow<'a, [u32]>,
        column_of_code: Vec<Option<usize>>,
        values: Option<Cow<'a, [f64]>>,
    ) {
        let before = |part: &Coded| part.values.is_none() || values.is_some();
        let at = self.coded.partition_point(before);
        self.coded.insert(at, Coded { codes, column_of_code, values });
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns, not counting an intercept.
    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// The matrix with every factor expanded to dummies, like R's `model.matrix`.
    pub fn to_dense(&self) -> Array2<f64> {
        let mut matrix = Array2::zeros((self.rows, self.columns));
        for (row, mut out) in matrix.rows_mut().into_iter().enumerate() {
            self.for_each_in_row(row, |column, value| out[column] = value);
        }
        matrix
    }

    /// Visits the stored `(column, value)` pairs of one row, in no fixed order.
    pub(crate) fn for_each_in_row(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        for part in &self.dense {
            for index in 0..part.values.ncols() {
                visit(part.first_column + index, part.values[[row, index]]);
            }
        }
        for part in &self.coded {
            if let Some(column) = part.column_of_code[part.codes[row] as usize] {
                visit(column, part.values.as_ref().map_or(1.0, |values| values[row]));
            }
        }
        if let Some(sparse) = &self.sparse
            && let Some(entries) = sparse.view().outer_view(row)
        {
            entries.iter().for_each(|(column, &value)| visit(column, value));
        }
    }

    /// Asks for a row that will be visited out of order.
    pub(crate) fn prefetch_row(&self, row: usize) {
        for Dense { values, .. } in &self.dense {
            let step = if values.strides()[1] == 1 { 7 } else { 1 };
            let entries =
                (0..values.ncols()).rev().step_by(step).map(|index| &values[[row, index]]);
            entries.map(std::slice::from_ref).for_each(prefetch);
        }
        self.coded.iter().for_each(|part| prefetch(&part.codes[row..=row]));
    }

    /// The first entry that is NaN or infinite, as its row, column and value.
    pub(crate) fn first_non_finite(&self) -> Option<(usize, usize, f64)> {
        let sum = |values: &[f64]| ndarray::aview1(values).sum();
        let dense = self.dense.iter().map(|part| part.values.sum());
        let coded = self.coded.iter().filter_map(|part| part.values.as_deref()).map(sum);
        let sparse = self.sparse.iter().map(|sparse| sum(sparse.view().data()));
        if dense.chain(coded).chain(sparse).all(f64::is_finite) {
            return None;
        }
        (0..self.rows).find_map(|row| {
            let mut found = None;
            self.for_each_in_row(row, |column, value| {
                found = found.or((!value.is_finite()).then_some((row, column, value)));
            });
            found
        })
    }

    /// The columns of each plain factor that has a reference level.
    pub(crate) fn factors(&self) -> impl Iterator<Item = Vec<usize>> {
        let factors = self
            .coded
            .iter()
            .filter(|part| part.values.is_none() && part.column_of_code.contains(&None));
        factors.map(|part| part.column_of_code.iter().flatten().copied().collect())
    }

    fn from_dense(values: CowArray<'a, Ix2>) -> Self {
        let mut design = Self::with_shape(values.nrows(), values.ncols());
        design.dense.push(Dense { first_column: 0, values });
        design
    }

    fn from_sparse(sparse: Sparse<'a>) -> Self {
        let view = sparse.view();
        let (rows, columns) = view.shape();
        let by_row = view.is_csc().then(|| Sparse::Owned(view.to_csr()));
        Self { sparse: Some(by_row.unwrap_or(sparse)), ..Self::with_shape(rows, columns) }
    }
}

impl From<Array2<f64>> for Design<'_> {
    fn from(matrix: Array2<f64>) -> Self {
        Self::from_dense(matrix.into())
    }
}

impl<'a> From<ArrayView2<'a, f64>> for Design<'a> {
    fn from(matrix: ArrayView2<'a, f64>) -> Self {
        Self::from_dense(matrix.into())
    }
}

impl<'a, S: ndarray::Data<Elem = f64>> From<&'a ArrayBase<S, Ix2>> for Design<'a> {
    fn from(matrix: &'a ArrayBase<S, Ix2>) -> Self {
        matrix.view().into()
    }
}

impl<'a> From<&'a ArrayRef2<f64>> for Design<'a> {
    fn from(matrix: &'a ArrayRef2<f64>) -> Self {
        matrix.view().into()
    }
}

impl From<CsMat<f64>> for Design<'_> {
    fn from(matrix: CsMat<f64>) -> Self {
        Self::from_sparse(Sparse::Owned(matrix))
    }
}

impl<'a> From<CsMatView<'a, f64>> for Design<'a> {
    fn from(matrix: CsMatView<'a, f64>) -> Self {
        Self::from_sparse(Sparse::Borrowed(matrix))
    }
}

impl<'a> From<&'a CsMat<f64>> for Design<'a> {
    fn from(matrix: &'a CsMat<f64>) -> Self {
        matrix.view().into()
    }
}
