//! Finding a direction along which a likelihood for classes rises for ever.
//!
//! Such a direction raises some margins and lowers none. It leaves alone the margins that are not in
//! doubt, so it lies in their null space. Within that the solver's own path is tried first, and then
//! a linear program. A last pass checks the answer on every row.

use ndarray::Array2;

use super::layout::Margin;
use super::problem::Problem;
use crate::design::Gram;
use crate::error::Result;
use crate::fit::{Alias, Cone, DistinctRows, Projection};
use crate::linalg::{Dependent, add_scaled, find_dependent};
use crate::objective::{Block, Cost, Direction, Scratch};
use crate::simd::{BLOCK, Buffer};

/// A margin beyond this gives the other class odds of under 1 in 1,000.
const FAR: f64 = 7.0;

/// The margins that run to infinity.
#[derive(Clone, Debug)]
pub(super) struct Separated {
    /// In the parameters. It raises all of those margins and moves no other.
    pub direction: Direction,
    /// What the other margins cannot determine.
    pub open: Vec<Null>,
    /// The rows that have such a margin.
    pub rows: usize,
    margins: usize,
    /// Whether no other margin is left.
    pub is_complete: bool,
}

/// A change in the parameters that moves none of some margins.
#[derive(Clone, Debug)]
pub(super) struct Null {
    /// The parameter at which it is 1, and the other such vectors are 0.
    pub parameter: usize,
    pub vector: Vec<f64>,
}

/// Looks near a solver's `position`, reached by `step`, for more than is already `known`.
pub(super) fn find(
    problem: &Problem,
    known: Option<&Separated>,
    position: Vec<f64>,
    step: Vec<f64>,
    is_last_chance: bool,
) -> Result<Option<Separated>> {
    let mut doubts = vec![
        Direction { coefficients: position, threshold: FAR },
        Direction { coefficients: step, threshold: 1e-3 },
    ];
    doubts.extend(known.map(|known| known.direction.clone()));
    let free = null_space(problem, &doubts)?;
    if free.len() <= known.map_or(0, |known| known.open.len()) {
        return Ok(None);
    }
    let attempt = |z: Vec<f64>| {
        let mut direction = vec![0.0; problem.layout.len()];
        free.iter().zip(z).for_each(|(null, z)| add_scaled(&mut direction, z, &null.vector));
        confirm(problem, direction, known.map_or(0, |known| known.margins))
    };
    let within = |direction: &Direction| -> Vec<f64> {
        let size = problem.movement(&direction.coefficients).max(f64::MIN_POSITIVE);
        free.iter().map(|null| direction.coefficients[null.parameter] / size).collect()
    };
    for guess in &doubts[..2] {
        let mut z = within(guess);
        known.inspect(|known| add_scaled(&mut z, 100.0, &within(&known.direction)));
        if let Some(found) = attempt(z)? {
            return Ok(Some(found));
        }
    }
    // The simplex method's time grows with the cube of the variables that every row involves.
    let involves_every_row = |null: &&Null| {
        (1..problem.layout.classes).any(|score| {
            let mut parts = problem.layout.score(&null.vector, score).into_iter();
            let is_filled = |&column| problem.frame.basis.is_filled(column);
            problem.frame.free.iter().any(|column| parts.next() != Some(0.0) && is_filled(column))
        })
    };
    let width = free.iter().filter(involves_every_row).count();
    if width > if is_last_chance { 200 } else { 40 }
        || width * problem.rows.data.nrows() > 50_000_000
    {
        return Ok(None);
    }
    match cone(problem, &doubts, &free)?.widest_direction() {
        Ok(Some(z)) => attempt(z),
        Err(failure) if is_last_chance => Err(failure),
        _ => Ok(None),
    }
}

/// Checks on every row that a direction lowers no margin and raises more than `to_beat`.
fn confirm(problem: &Problem, direction: Vec<f64>, to_beat: usize) -> Result<Option<Separated>> {
    let threshold = threshold(problem, &direction);
    let direction = [Direction { coefficients: direction, threshold }];
    let margins = Margins::new(problem, &direction);
    let visit = |[rows, raised, level, lowered]: &mut [usize; 4],
                 block: &Block,
                 _: &mut Scratch| {
        let mut is_raised = [false; BLOCK];
        margins.for_each(block, |_, signs, rises| {
            for (row, &rise) in rises[0].iter().enumerate().filter(|&(row, _)| signs[row] != 0.0) {
                is_raised[row] |= rise > threshold;
                // The gap between the two bounds keeps rounding from passing for a rise.
                *lowered += usize::from(rise < -0.01 * threshold);
                *raised += usize::from(rise > threshold);
                *level += usize::from(rise <= threshold);
            }
        });
        *rows += is_raised.iter().filter(|&&is_raised| is_raised).count();
    };
    let merge = |sums: &mut [usize; 4], other: [usize; 4]| (0..4).for_each(|j| sums[j] += other[j]);
    let [rows, raised, level, lowered] =
        problem.rows.fold(&problem.frame.basis, margins.cost(false), || [0; 4], visit, merge)?;
    if lowered > 0 || raised <= to_beat {
        return Ok(None);
    }
    let open = null_space(problem, &direction)?;
    let [direction] = direction;
    Ok(Some(Separated { direction, open, rows, margins: raised, is_complete: level == 0 }))
}

/// What rounding can make of a margin along a direction, in the frame's columns or the raw ones.
fn threshold(problem: &Problem, direction: &[f64]) -> f64 {
    let (frame, basis) = (problem.frame, &problem.frame.basis);
    let of_score = |score| {
        let parts = problem.layout.score(direction, score);
        let sizes = parts.iter().zip(&problem.shape.largest);
        let sizes = sizes.map(|(part, largest)| part.abs() * largest.min(1.0));
        let plain = basis.expand(frame.combination(&parts));
        let shifts = plain.iter().enumerate().map(|(at, part)| (part * basis.centre(at)).abs());
        1e-8 * basis.row_bound(frame.free.iter().copied().zip(sizes)) + 1e-14 * shifts.sum::<f64>()
    };
    (1..problem.layout.classes).map(of_score).fold(0.0, f64::max)
}

/// The changes that move no margin but those that one of the directions raises past its threshold.
fn null_space(problem: &Problem, directions: &[Direction]) -> Result<Vec<Null>> {
    let (frame, margins) = (problem.frame, Margins::new(problem, directions));
    let visit = |grams: &mut Vec<Gram>, block: &Block, _: &mut Scratch| {
        margins.for_each(block, |index, signs, rises| {
            let mut weights = signs.clone();
            for (row, weight) in weights.iter_mut().enumerate() {
                *weight = if margins.is_past(rises, row) { 0.0 } else { weight.abs() };
            }
            grams[index].add(&block.x, &weights);
        });
    };
    let new = || vec![Gram::new(&frame.basis); margins.list.len()];
    let merge = |grams: &mut Vec<Gram>, others: Vec<Gram>| {
        grams.iter_mut().zip(others).for_each(|(gram, other)| gram.merge(&other));
    };
    let grams = problem.rows.fold(&frame.basis, margins.cost(true), new, visit, merge)?;
    let mut form = Array2::zeros((problem.layout.len(), problem.layout.len()));
    for (&margin, gram) in margins.list.iter().zip(grams) {
        problem.layout.add_form(&mut form, margin, &gram.select(&frame.basis, &frame.free));
    }

    let sizes = problem.sizes();
    let clean = |Dependent { column, residual: mut vector, .. }| {
        let parts = vector.iter().zip(&sizes).map(|(value, size)| value.abs() * size);
        let negligible = 1e-9 * parts.fold(0.0, f64::max);
        for (value, size) in vector[..column].iter_mut().zip(&sizes) {
            *value = if value.abs() * size <= negligible { 0.0 } else { *value };
        }
        vector.resize(sizes.len(), 0.0);
        Null { parameter: column, vector }
    };
    // Only a residual that is lost in rounding counts: the fit can cope with a small one.
    Ok(find_dependent(&crate::linalg::Symmetric::new(form), &vec![0.0; sizes.len()], 1e12)
        .into_iter()
        .map(clean)
        .collect())
}

/// The cone, within the span of `along`, of the margins that a direction raises past its threshold.
pub(super) fn cone(problem: &Problem, directions: &[Direction], along: &[Null]) -> Result<Cone> {
    let (frame, margins) = (problem.frame, Margins::new(problem, directions));
    let project = |&margin: &Margin| {
        let in_margin = |null: &Null| {
            let parts = frame.free.iter().copied().zip(problem.layout.margin(&null.vector, margin));
            let null = parts.filter(|part| part.1 != 0.0).collect();
            Alias { column: 0, null, raw: Vec::new(), rounding: 0.0 }
        };
        Projection::new(&frame.basis, &along.iter().map(in_margin).collect::<Vec<_>>())
    };
    let projections: Vec<_> = margins.list.iter().map(project).collect();
    let visit = |rows: &mut DistinctRows, block: &Block, _: &mut Scratch| {
        margins.for_each(block, |index, signs, rises| {
            for row in (0..signs.len()).filter(|&row| margins.is_past(rises, row)) {
                projections[index].insert(&block.x, row, signs[row], rows);
            }
        });
    };
    let merge = |rows: &mut DistinctRows, mut other: DistinctRows| rows.append(&mut other);
    let rows =
        problem.rows.fold(&frame.basis, margins.cost(false), DistinctRows::new, visit, merge)?;
    Ok(Cone::new(rows, along.len()))
}

/// Every margin of every row, along some directions.
struct Margins<'a> {
    problem: &'a Problem<'a>,
    directions: &'a [Direction],
    list: Vec<Margin>,
    /// For each margin and then each direction, its coefficients by slot.
    slots: Vec<Vec<Vec<f64>>>,
}

impl<'a> Margins<'a> {
    fn new(problem: &'a Problem<'a>, directions: &'a [Direction]) -> Self {
        let list = problem.layout.margins();
        let slots = list.iter().map(|&margin| {
            let along = |to: &Direction| problem.layout.margin(&to.coefficients, margin);
            directions.iter().map(|direction| problem.by_slot(&along(direction))).collect()
        });
        Self { problem, directions, slots: slots.collect(), list }
    }

    fn cost(&self, with_gram: bool) -> Cost {
        let Cost { per_row, state } = Cost::new(&self.problem.frame.basis, with_gram);
        Cost { per_row: per_row * self.list.len(), state: state * self.list.len() }
    }

    /// Visits each margin as its index, the way in which each row gains by it (±1, or 0 for a row
    /// that it does not concern), and each row's rise in that way along each direction.
    fn for_each(&self, block: &Block, mut visit: impl FnMut(usize, &Buffer, &[Buffer])) {
        let classes = self.problem.classes.indices(block.y);
        let mut rises = vec![Buffer::default(); self.directions.len()];
        for (index, (margin, slots)) in self.list.iter().zip(&self.slots).enumerate() {
            let mut signs = classes.clone();
            for (sign, &weight) in signs.iter_mut().zip(block.weights) {
                let is = |class: usize| f64::from(*sign == class as f64 && weight > 0.0);
                *sign = is(margin.gainer) - is(margin.loser);
            }
            for (rises, slots) in rises.iter_mut().zip(slots) {
                *rises = block.x.product(slots);
                rises.iter_mut().zip(&*signs).for_each(|(rise, sign)| *rise *= sign);
            }
            visit(index, &signs, &rises);
        }
    }

    fn is_past(&self, rises: &[Buffer], row: usize) -> bool {
        rises.iter().zip(self.directions).any(|(rises, direction)| rises[row] > direction.threshold)
    }
}
