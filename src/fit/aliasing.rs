//! Dropping aliased columns, and replacing nearly aliased ones with their residuals.
//!
//! XᵀX squares the condition number. So a column that the earlier ones nearly explain is replaced
//! by what they leave of it, computed row by row, and XᵀX is formed again. Repeated, this is as
//! accurate as a QR factorisation, and it never expands a factor.

use crate::error::Result;
use crate::linalg::{Dependent, SparseVector, add_scaled, find_dependent};
use crate::objective::{Frame, Likelihood, Moments, Rows, Shape, Weigh};

/// A column is aliased if its residual is under this share of its norm.
const ALIASED: f64 = 1e-11;

/// A part of a dependence that is under this share of the whole is rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// A column that is a combination of earlier ones.
#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub column: usize,
    /// The combination of the basis's plain columns that vanishes, in which this one has 1.
    pub null: SparseVector,
    /// The same in raw coefficients, again with 1 for this column.
    pub raw: SparseVector,
    /// How far from zero rounding may leave a row's product with `raw`.
    pub rounding: f64,
}

/// The rows and weights under which columns are compared.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub rows: Rows<'a>,
    pub weigh: Option<(&'a Likelihood<'a>, &'a Weigh)>,
    /// Without XᵀWX, only columns of zeros are found.
    pub with_gram: bool,
}

impl Columns<'_> {
    fn moments(&self, frame: &Frame) -> Result<Moments> {
        Moments::new(self.rows, &frame.basis, self.weigh, self.with_gram)
    }

    /// The frame's shape, if one look shows its columns to be well apart.
    pub fn if_independent(&self, frame: &Frame) -> Result<Option<Shape>> {
        let moments = self.moments(frame)?;
        let shape = moments.shape(frame);
        Ok(dependents(frame, &shape, &moments, ALIASED).is_empty().then_some(shape))
    }

    /// Leaves a plain frame with independent, well-conditioned columns.
    pub fn drop_aliased(&self, frame: &mut Frame) -> Result<(Shape, Vec<Alias>)> {
        let (mut shape, mut aliases) = self.orthogonalise(frame, ALIASED)?;
        // A residual may lean on a column that was dropped after it was made.
        if !aliases.is_empty() && frame.basis.len() > frame.basis.plain() {
            *frame = frame.plain();
            let more;
            (shape, more) = self.orthogonalise(frame, 0.0)?;
            aliases.extend(more);
        }
        aliases.sort_by_key(|alias| alias.column);
        Ok((shape, aliases))
    }

    pub fn orthogonalise(&self, frame: &mut Frame, share: f64) -> Result<(Shape, Vec<Alias>)> {
        let mut moments = self.moments(frame)?;
        let mut aliases = Vec::new();
        let mut round = 0;
        loop {
            let shape = moments.shape(frame);
            let mut found = dependents(frame, &shape, &moments, share);
            if found.is_empty() {
                return Ok((shape, aliases));
            }
            let is_any_weak = found.iter().any(|column| !column.is_lost && !column.is_aliased);
            // Each round gains at least three digits, so only rounding itself lasts for ten.
            if round > 10 || (!is_any_weak && self.all_vanish(frame, &moments, &found, share)?) {
                found.iter_mut().for_each(|column| column.is_aliased = true);
            }
            let before = frame.clone();
            for dependent in found.iter().rev() {
                let (index, combination) =
                    (dependent.column, before.combination(&dependent.residual));
                if dependent.is_aliased {
                    let null = before.basis.expand(combination);
                    aliases.push(Alias::new(frame.columns.remove(index), null, &before, &moments));
                    frame.free.remove(index);
                } else if !(is_any_weak && dependent.is_lost) {
                    frame.free[index] = frame.basis.derive(combination);
                }
            }
            if frame.basis.len() > before.basis.len() {
                moments = self.moments(frame)?;
            }
            round += 1;
        }
    }

    /// Tests many residuals in one pass, through one irregular sum of them.
    fn all_vanish(
        &self,
        frame: &Frame,
        moments: &Moments,
        found: &[Dependent],
        share: f64,
    ) -> Result<bool> {
        let (mut sum, mut count) = (vec![0.0; frame.dimension()], 0.0);
        for dependent in found.iter().filter(|column| !column.is_aliased) {
            count += 1.0;
            let norm =
                moments.unshifted_square(&frame.basis, frame.columns[dependent.column]).sqrt();
            add_scaled(
                &mut sum,
                (1.0 + (count * 0.618_033_988_75f64).fract()) / norm,
                &dependent.residual,
            );
        }
        if count == 0.0 {
            return Ok(true);
        }
        let mut basis = frame.basis.clone();
        let probe = basis.derive(frame.combination(&sum));
        Ok(Moments::new(self.rows, &basis, self.weigh, false)?.square(&basis, probe)
            <= count * share * share)
    }
}

fn dependents(frame: &Frame, shape: &Shape, moments: &Moments, share: f64) -> Vec<Dependent> {
    let floor = |&column: &usize| share * share * moments.unshifted_square(&frame.basis, column);
    let floors: Vec<_> = frame.columns.iter().map(floor).collect();
    if let Some(gram) = &shape.gram {
        // A large fit keeps ten digits. A small one can afford to keep all that there are.
        return find_dependent(gram, &floors, if frame.basis.is_small() { 100.0 } else { 1e6 });
    }
    let empty = (0..floors.len()).filter(|&column| shape.squares[column] <= floors[column]);
    empty
        .map(|column| Dependent { column, residual: Vec::new(), is_aliased: true, is_lost: true })
        .collect()
}

impl Alias {
    /// Clears the rounding out of a vanishing combination of the plain columns.
    fn new(column: usize, mut null: Vec<f64>, frame: &Frame, moments: &Moments) -> Self {
        let basis = &frame.basis;
        null[column] = 1.0;
        let norm = |column| moments.square(basis, column).sqrt();
        let whole = (0..=column).map(|other| null[other].abs() * norm(other)).fold(0.0, f64::max);
        for (other, value) in null[..column].iter_mut().enumerate() {
            if value.abs() * norm(other) <= NEGLIGIBLE * whole {
                *value = 0.0;
            }
        }
        let mut raw = basis.decode(null.clone());
        let shifts: f64 = (1..=column).map(|other| (null[other] * basis.centre(other)).abs()).sum();
        if column > 0
            && raw[0].abs() * norm(0) <= NEGLIGIBLE * whole + 1e-14 * shifts * norm(0)
            && norm(0) > 0.0
        {
            raw[0] = 0.0;
        }
        let sparse = |dense: &[f64]| {
            let entries = dense.iter().enumerate().filter(|(_, value)| **value != 0.0);
            entries.map(|(index, value)| (index, value / dense[column])).collect()
        };
        let typical = if whole > 0.0 { whole / norm(0) / basis.scale(column) } else { 0.0 };
        let rounding = 100.0 * NEGLIGIBLE * typical;
        Self { column, null: sparse(&null), raw: sparse(&raw), rounding }
    }
}
