//! Some rows of a design, standardised and read by column.

use std::sync::Arc;

use fearless_simd::Simd;
use ndarray::ArrayView1;
use rayon::prelude::*;

use super::column::Column;
use super::matrix::Design;
use super::sketch::Sketch;
use crate::linalg::Aligned;
use crate::simd::{WIDEST, Wide, vectorised};

/// Dense columns are gathered this many at a time, so that a row-major cache line is read once.
const GATHERED: usize = 16;

/// How a column was standardised: z = (x − `centre`) / `scale`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scaling {
    /// Zero for a sparse column, and for all of them if there is no intercept.
    pub centre: f64,
    /// Zero if z is nothing but zeros.
    pub scale: f64,
    /// The standard deviation of x, with divisor Σw.
    pub deviation: f64,
    /// The Euclidean length of z.
    pub length: f64,
}

/// Column 0 is all ones, and columns 1 to p are the design's.
///
/// A dense column is copied only when it is [fetched](Self::fetch). Until then a [`Sketch`] of a
/// quarter of its size answers for it.
pub(crate) struct Columns<'a> {
    rows: &'a [usize],
    sources: Vec<Source<'a>>,
    pub scalings: Vec<Scaling>,
}

enum Source<'a> {
    InDesign(ArrayView1<'a, f64>, Sketch),
    Held(Arc<Column>),
}

impl<'a> Columns<'a> {
    /// `weights` has an entry for each of `rows`, then zeros to a whole register, and sums to 1.
    /// A value that is not finite leaves its column's scaling so.
    pub fn new(design: &'a Design, rows: &'a [usize], weights: &[f64], centred: bool) -> Self {
        let mut views = vec![None; design.columns + 1];
        for part in &design.dense {
            for (index, view) in part.values.columns().into_iter().enumerate() {
                views[1 + part.first_column + index] = Some(view);
            }
        }
        let mut entries = scattered_entries(design, rows);
        entries[0] = ((0..rows.len() as u32).collect(), vec![1.0; rows.len()]);
        let group = |room: &mut Vec<Aligned>, (index, (views, entries)): Group<'a, '_>| {
            let dense: Vec<_> = views.iter().flatten().copied().collect();
            room.resize_with(room.len().max(dense.len()), || Aligned::zeros(weights.len()));
            gather(&dense, rows, room);
            let (mut room, mut prepared) = (room.iter_mut(), Vec::new());
            for (at, (view, entries)) in views.iter().zip(entries).enumerate() {
                prepared.push(match view.and_then(|view| Some((view, room.next()?))) {
                    Some((view, values)) => {
                        let scaling = standardise(values, rows.len(), weights, centred);
                        (Source::InDesign(view, Sketch::new(values)), scaling)
                    }
                    None => {
                        let centred = centred && index + at > 0;
                        hold(std::mem::take(entries), rows.len(), weights, centred)
                    }
                });
            }
            prepared
        };
        let groups = views.par_chunks(GATHERED).zip(entries.par_chunks_mut(GATHERED)).enumerate();
        let groups: Vec<_> = groups.map_init(Vec::new, group).collect();
        let (sources, scalings) = groups.into_iter().flatten().unzip();
        Self { rows, sources, scalings }
    }

    /// The same rows with only some new columns, each in the place given. The others are zeros.
    pub fn only(&self, new: impl Iterator<Item = (usize, Column)>) -> Self {
        let zeros = Arc::new(Column::Sparse { rows: Vec::new(), values: Vec::new() });
        let mut sources: Vec<_> =
            self.sources.iter().map(|_| Source::Held(zeros.clone())).collect();
        let mut scalings = vec![Scaling::default(); sources.len()];
        for (place, column) in new {
            scalings[place].length = crate::linalg::dot(column.values(), column.values()).sqrt();
            sources[place] = Source::Held(Arc::new(column));
        }
        Self { rows: self.rows, sources, scalings }
    }

    pub fn nrows(&self) -> usize {
        self.rows.len()
    }

    /// The numbers that these columns hold once they are fetched.
    pub fn entries(&self, columns: &[usize]) -> usize {
        let count = |&column: &usize| match &self.sources[column] {
            Source::InDesign(..) => self.padded(),
            Source::Held(held) => held.values().len(),
        };
        columns.iter().map(count).sum()
    }

    /// The length of a vector over the rows, padding included.
    pub fn padded(&self) -> usize {
        self.rows.len().next_multiple_of(WIDEST)
    }

    /// These standardised columns, each contiguous.
    pub fn fetch(&self, columns: &[usize]) -> Vec<Arc<Column>> {
        let group = |columns: &[usize]| {
            let view = |&column: &usize| match self.sources[column] {
                Source::InDesign(view, _) => Some(view),
                Source::Held(_) => None,
            };
            let views: Vec<_> = columns.iter().filter_map(view).collect();
            let mut copies: Vec<_> = views.iter().map(|_| Aligned::zeros(self.padded())).collect();
            gather(&views, self.rows, &mut copies);
            let mut copies = copies.into_iter();
            let fetched = |&column: &usize| match &self.sources[column] {
                Source::Held(held) => Arc::clone(held),
                Source::InDesign(..) => {
                    let mut values = copies.next().expect("each view has a copy");
                    self.scalings[column].apply(&mut values[..self.rows.len()]);
                    Arc::new(Column::Dense(values))
                }
            };
            columns.iter().map(fetched).collect::<Vec<_>>()
        };
        let size = columns.len().div_ceil(2).clamp(1, GATHERED);
        columns.par_chunks(size).flat_map_iter(group).collect()
    }

    /// zᵀv for each of these columns, and a bound on its error.
    pub fn estimate(&self, columns: &[usize], v: &[f64]) -> Vec<(f64, f64)> {
        if columns.is_empty() {
            return Vec::new();
        }
        let probe = Sketch::probe(v);
        let estimate = |(at, &column): (usize, &usize)| {
            if let Some(Source::InDesign(_, next)) = columns.get(at + 2).map(|&j| &self.sources[j])
            {
                next.prefetch();
            }
            match &self.sources[column] {
                Source::InDesign(_, sketch) => sketch.dot(&probe),
                Source::Held(held) => (held.dot(v), 0.0),
            }
        };
        let least = 1 + (1 << 16) / v.len();
        columns.par_iter().enumerate().with_min_len(least).map(estimate).collect()
    }
}

/// The rows and values of a column's entries that are not zero.
type Entries = (Vec<u32>, Vec<f64>);

type Group<'a, 'b> = (usize, (&'b [Option<ArrayView1<'a, f64>>], &'b mut [Entries]));

fn scattered_entries(design: &Design, rows: &[usize]) -> Vec<Entries> {
    let mut entries = vec![Entries::default(); design.columns + 1];
    let mut push = |column: usize, at: u32, value: f64| {
        if value != 0.0 {
            entries[1 + column].0.push(at);
            entries[1 + column].1.push(value);
        }
    };
    for part in &design.coded {
        for (&row, at) in rows.iter().zip(0..) {
            if let Some(column) = part.column_of_code[part.codes[row] as usize] {
                push(column, at, part.values.as_ref().map_or(1.0, |values| values[row]));
            }
        }
    }
    if let Some(sparse) = design.sparse.as_ref().map(|sparse| sparse.view()) {
        for (row, at) in rows.iter().filter_map(|&row| sparse.outer_view(row)).zip(0..) {
            row.iter().for_each(|(column, &value)| push(column, at, value));
        }
    }
    entries
}

fn gather(views: &[ArrayView1<f64>], rows: &[usize], out: &mut [Aligned]) {
    const RUN: usize = 64;
    for (index, rows) in rows.chunks(RUN).enumerate() {
        for (view, out) in views.iter().zip(&mut *out) {
            out[index * RUN..].iter_mut().zip(rows).for_each(|(out, &row)| *out = view[row]);
        }
    }
}

/// A column with few zeros gains nothing from being sparse, and may need its centring.
fn hold<'a>(entries: Entries, len: usize, weights: &[f64], centred: bool) -> (Source<'a>, Scaling) {
    let (rows, mut values) = entries;
    if 3 * rows.len() > len {
        let mut dense = Aligned::zeros(weights.len());
        rows.iter().zip(values).for_each(|(&row, value)| dense[row as usize] = value);
        let scaling = standardise(&mut dense, len, weights, centred);
        return (Source::Held(Arc::new(Column::Dense(dense))), scaling);
    }
    let weighted = || rows.iter().map(|&row| weights[row as usize]).zip(&values);
    let unit = values.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
    let mean: f64 = weighted().map(|(weight, value)| weight * value / unit).sum();
    let zeros = (1.0 - weighted().map(|(weight, _)| weight).sum::<f64>()).max(0.0);
    let squares = weighted().map(|(weight, value)| weight * (value / unit - mean).powi(2));
    let deviation = unit * (squares.sum::<f64>() + zeros * mean * mean).sqrt();
    let mut scaling = Scaling { centre: 0.0, scale: deviation, deviation, length: 0.0 };
    scaling.apply(&mut values);
    scaling.length = crate::linalg::dot(&values, &values).sqrt();
    (Source::Held(Arc::new(Column::Sparse { rows, values })), scaling)
}

/// Standardises the first `len` values in place, and sets the padding to zero.
fn standardise(values: &mut [f64], len: usize, weights: &[f64], centred: bool) -> Scaling {
    let first = values[0];
    values[len..].fill(first);
    let (mean, deviation) = vectorised!(simd => moments(simd, values, weights));
    let centre = if centred { mean } else { 0.0 };
    let scale = if centred { deviation } else { deviation.hypot(mean) };
    let mut scaling = Scaling { centre, scale, deviation, length: 0.0 };
    scaling.apply(&mut values[..len]);
    values[len..].fill(0.0);
    scaling.length = vectorised!(simd => crate::linalg::long_dot(simd, values, values)).sqrt();
    scaling
}

/// The weighted mean and standard deviation. A constant's are exact, and no square overflows.
#[inline(always)]
fn moments<S: Simd>(simd: S, values: &[f64], weights: &[f64]) -> (f64, f64) {
    use crate::simd::Lane;
    let [mut sum, mut reach, mut squares] = [Wide::splat(simd, 0.0); 3];
    for at in Wide::<S>::steps(values.len()) {
        let value = Wide::load(simd, values, at) - values[0];
        (sum, reach) = (sum + value * Wide::load(simd, weights, at), reach.max(value.abs()));
    }
    let (mean, unit) = (values[0] + sum.sum(), reach.greatest().max(f64::MIN_POSITIVE));
    for at in Wide::<S>::steps(values.len()) {
        let value = (Wide::load(simd, values, at) - mean) * unit.recip();
        squares = squares + value * value * Wide::load(simd, weights, at);
    }
    (mean, unit * squares.sum().sqrt())
}

impl Scaling {
    fn apply(&self, values: &mut [f64]) {
        let factor = if self.scale > 0.0 { self.scale.recip() } else { 0.0 };
        vectorised!(_simd => values.iter_mut().for_each(|x| *x = (*x - self.centre) * factor));
    }
}
