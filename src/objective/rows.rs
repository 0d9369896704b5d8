//! The fold over blocks of rows, through which every fit reads its data.

use std::cell::Cell;
use std::ops::Range;

use super::block::{Block, Cost, Direction, Scratch, combine};
use super::likelihood::Likelihood;
use super::pass::{Elsewhere, Pass, Request, from_bytes, to_bytes};
use crate::data::{Data, Values};
use crate::design::{Basis, Storage};
use crate::error::Result;
use crate::linalg::add_scaled;
use crate::simd::{BLOCK, Buffer, WIDEST};

/// A sample takes this many adjacent rows at a time, which keeps its reads sequential.
const RUN: usize = 2 * BLOCK;

/// The weights and the offset of data that have none.
static ONES_THEN_ZEROS: [f64; 2 * BLOCK] = {
    let (mut values, mut row) = ([0.0; 2 * BLOCK], 0);
    while row < BLOCK {
        values[row] = 1.0;
        row += 1;
    }
    values
};

/// The rows that a pass visits.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    /// If the rows are elsewhere this has none, but it has their columns, names and kinds of weight.
    pub data: &'a Data<'a>,
    pub elsewhere: Option<&'a dyn Elsewhere>,
    /// One run of rows in this many is visited.
    pub every: usize,
    /// Rows that these directions carry away get a weight of zero.
    pub excluded: &'a [Direction],
}

impl Scratch {
    /// Lends this thread's, outside any pass.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut workspace = SPARE.take().unwrap_or_else(Workspace::boxed);
        let result = work(&mut workspace.scratch);
        SPARE.set(Some(workspace));
        result
    }
}

#[derive(Default)]
struct Workspace {
    storage: Storage,
    y: Buffer,
    weights: Buffer,
    offset: Buffer,
    scratch: Scratch,
}

impl Workspace {
    /// Kept out of line, or every pass would touch the many pages of stack that this needs.
    #[inline(never)]
    fn boxed() -> Box<Self> {
        Box::default()
    }
}

thread_local! {
    /// Clearing a new work space would be a good part of a small fit's time.
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl<'a> Rows<'a> {
    pub fn all(data: &'a Data<'a>) -> Self {
        Self { data, elsewhere: None, every: 1, excluded: &[] }
    }

    /// The number of rows in the data, whether or not they are visited.
    pub fn nrows(&self) -> usize {
        self.elsewhere.map_or(self.data.nrows(), Elsewhere::nrows)
    }

    /// The design's columns, with the dense ones scaled and, if asked, centred.
    pub fn basis(&self, centre: bool) -> Basis {
        match self.elsewhere {
            None => Basis::standardised(&self.data.x, &self.probes(), centre),
            Some(rows) => Basis::from_sample(&self.data.x, rows.nrows(), rows.sample(), centre),
        }
    }

    /// Makes a pass, wherever the rows are.
    pub fn run<P: Pass>(
        &self,
        likelihood: &Likelihood,
        basis: &Basis,
        pass: &P,
    ) -> Result<P::State> {
        self.run_by(basis, pass, |state, block, scratch| {
            pass.add(likelihood, state, block, scratch)
        })
    }

    /// The same, with `add` doing the work of [`Pass::add`] for rows that are in memory.
    pub(super) fn run_by<P: Pass>(
        &self,
        basis: &Basis,
        pass: &P,
        add: impl Fn(&mut P::State, &Block, &mut Scratch) + Sync,
    ) -> Result<P::State> {
        if let Some(elsewhere) = self.elsewhere {
            let (parameters, excluded) = (to_bytes(pass)?, self.excluded);
            return from_bytes(&elsewhere.run(Request {
                name: P::NAME,
                parameters,
                basis,
                excluded,
            })?);
        }
        let merge = |state: &mut P::State, other| pass.merge(state, other);
        let state = self.fold(basis, pass.cost(basis), || pass.start(basis), add, merge)?;
        pass.check(&state).map(|()| state)
    }

    /// Visits every block in memory, in order, on this thread.
    pub fn for_each(&self, basis: &Basis, mut visit: impl FnMut(&Block, &mut Scratch)) {
        self.visit_runs(basis, 0..self.data.nrows().div_ceil(RUN * self.every), &mut visit);
    }

    /// Does work that makes several passes. If they will be shared out, it runs within the thread
    /// pool, where handing over a share costs far less than waking the pool for each pass.
    pub fn within_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let is_shared = self.data.nrows() * (16 + 2 * self.data.x.ncols()) >= 120_000;
        if is_shared { rayon::scope(|_| work()) } else { work() }
    }

    /// Visits every block in memory, in parallel where that pays.
    ///
    /// The blocks and the order of merging depend on the data's shape alone, so the result has
    /// the same bits on any number of threads.
    pub fn fold<S: Send>(
        &self,
        basis: &Basis,
        cost: Cost,
        new: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Block, &mut Scratch) + Sync,
        merge: impl Fn(&mut S, S) + Sync,
    ) -> Result<S> {
        assert!(self.elsewhere.is_none(), "only a `Pass` can reach rows that are elsewhere");
        let runs = self.data.nrows().div_ceil(RUN * self.every);
        let shares = runs * RUN * cost.per_row / (60_000 + 120 * cost.state);
        let depth = shares.min(runs).clamp(1, 64).ilog2();
        let leaf = |runs: Range<usize>| {
            let mut state = new();
            self.visit_runs(basis, runs, &mut |block, scratch| visit(&mut state, block, scratch));
            state
        };
        Ok(split(0..runs, depth, &leaf, &merge))
    }

    /// The totals of `N` sums over the blocks.
    pub fn total<const N: usize>(
        &self,
        basis: &Basis,
        cost: Cost,
        add: impl Fn(&mut [f64; N], &Block, &mut Scratch) + Sync,
    ) -> Result<[f64; N]> {
        let merge = |sums: &mut [f64; N], other: [f64; N]| add_scaled(sums, 1.0, &other);
        self.fold(basis, cost, || [0.0; N], add, merge)
    }

    fn visit_runs(
        &self,
        basis: &Basis,
        runs: Range<usize>,
        visit: &mut dyn FnMut(&Block, &mut Scratch),
    ) {
        let data = self.data;
        let mut workspace = SPARE.take().unwrap_or_else(Workspace::boxed);
        let Workspace { storage, y, weights, offset, scratch } = &mut *workspace;
        let vectors = [&data.y].into_iter().chain(&data.offset).chain(data.weights_of_any_kind());
        storage.prepare(&data.x, basis, vectors.filter_map(|values| values.0.as_slice()));
        let by_slot = |direction: &Direction| basis.raw_by_slot(&direction.coefficients);
        let excluded: Vec<_> =
            self.excluded.iter().map(|direction| (direction, by_slot(direction))).collect();
        let starts =
            runs.flat_map(|run| (run * RUN * self.every..).step_by(BLOCK).take(RUN / BLOCK));
        for start in starts.filter(|&start| start < data.nrows()) {
            let rows = start..data.nrows().min(start + BLOCK);
            let skipped = if rows.end.is_multiple_of(RUN) { RUN * (self.every - 1) } else { 0 };
            let x = storage.load(&data.x, basis, rows.clone(), rows.end + skipped);
            let y = padded(&data.y, &rows, y);
            let offset = match &data.offset {
                Some(values) => padded(values, &rows, offset),
                None => &ONES_THEN_ZEROS[BLOCK..][..x.len()],
            };
            let mut own = &ONES_THEN_ZEROS[BLOCK - rows.len()..][..x.len()];
            if !excluded.is_empty() || data.weights_of_any_kind().next().is_some() {
                weights.resize(x.len()).copy_from_slice(own);
                for values in data.weights_of_any_kind() {
                    combine(values, &rows, weights, |product, value| product * value);
                }
                for (direction, slots) in &excluded {
                    let products = x.product(slots);
                    let carried = (weights.iter_mut().zip(&*products))
                        .filter(|(_, product)| direction.side(**product).is_some());
                    carried.for_each(|(weight, _)| *weight = 0.0);
                }
                own = weights;
            }
            visit(&Block { data, x, y, weights: own, offset }, scratch);
        }
        if workspace.storage.width() <= 256 {
            SPARE.set(Some(workspace));
        }
    }

    /// A few rows of positive weight, spread through the data.
    pub fn probes(&self) -> Vec<usize> {
        let (data, rows) = (self.data, self.data.nrows());
        let counts = |&row: &usize| data.has_weight(row);
        (0..7).filter_map(|part| (part * rows / 7..(part + 1) * rows / 7).find(counts)).collect()
    }
}

impl<'a> From<&'a Data<'a>> for Rows<'a> {
    fn from(data: &'a Data<'a>) -> Self {
        Self::all(data)
    }
}

fn split<S: Send>(
    runs: Range<usize>,
    depth: u32,
    leaf: &(dyn Fn(Range<usize>) -> S + Sync),
    merge: &(dyn Fn(&mut S, S) + Sync),
) -> S {
    if depth == 0 {
        return leaf(runs);
    }
    let middle = runs.start + runs.len() / 2;
    let half = |runs| split(runs, depth - 1, leaf, merge);
    let (mut first, second) = rayon::join(|| half(runs.start..middle), || half(middle..runs.end));
    merge(&mut first, second);
    first
}

/// A block's values, in place unless they are strided or need padding.
fn padded<'a>(values: &'a Values, rows: &Range<usize>, room: &'a mut Buffer) -> &'a [f64] {
    if let Some(values) = values.0.as_slice().filter(|_| rows.len().is_multiple_of(WIDEST)) {
        return &values[rows.clone()];
    }
    room.resize(rows.len().next_multiple_of(WIDEST))[rows.len()..].fill(0.0);
    combine(values, rows, room, |_, value| value);
    room
}
