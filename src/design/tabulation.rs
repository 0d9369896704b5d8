//! The part of XᵀWX in which coded columns meet each other: weighted cross-tabulation.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::joint::Joint;
use super::panel::Panel;
use super::places::{BUNDLE, scatter};
use crate::linalg::add_scaled;
use crate::simd::BLOCK;

/// A table takes in a further factor only while it has no more cells than this.
const MOST_CELLS: usize = 6_400;

/// The more pairs of factors there are, the smaller their tables, which keeps them to about this
/// many cells in all beyond the pairs' own.
const SPARE_CELLS: usize = 1 << 19;

/// A table's next factor is the best of this many that would cross a new pair.
const CANDIDATES: usize = 8;

/// Tables that between them cross every two coded parts.
///
/// A table of three or four small factors serves all their pairs with one addition for each row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tabulation {
    /// Those of plain factors come first.
    tables: Vec<Table>,
    cells: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Table {
    joint: Joint,
    /// The pairs of axes that no earlier table crosses.
    pairs: Vec<(usize, usize)>,
}

impl Tabulation {
    pub fn new(basis: &Basis) -> Self {
        let parts = &basis.coded;
        if parts.len() < 2 {
            return Self::default();
        }
        let plain = parts.partition_point(|part| part.is_plain);
        let mut is_crossed = vec![false; parts.len().pow(2)];
        let pair = |a: usize, b: usize| a.max(b) * parts.len() + a.min(b);
        let mut order: Vec<_> = (0..parts.len()).collect();
        order.sort_by_key(|&part| (part >= plain, std::cmp::Reverse(parts[part].count)));
        let most_cells =
            Joint::most_cells(basis.rows, MOST_CELLS.min(SPARE_CELLS / parts.len().pow(2)));
        let (mut tables, mut cells) = (Vec::new(), 0);
        let of_plain = (0..plain).flat_map(|a| (a + 1..plain).map(move |b| (a, b)));
        let others = (plain..parts.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        for (a, b) in of_plain.chain(others).map(|(a, b)| (order[a], order[b])) {
            if is_crossed[pair(a, b)] {
                continue;
            }
            let (mut table, mut pairs) = (Joint::at(cells), Vec::new());
            let mut next = Some(a);
            while let Some(part) = next {
                for (axis, &(other, _)) in table.axes.iter().enumerate() {
                    if !std::mem::replace(&mut is_crossed[pair(part, other)], true) {
                        pairs.push((axis, table.axes.len()));
                    }
                }
                table.cross(part, parts[part].count);
                let gain = |&part: &usize| {
                    let others = || table.axes.iter().map(|axis| axis.0);
                    let fits = table.size * parts[part].count <= most_cells
                        && others().all(|other| other != part && other < plain);
                    others().filter(|&other| fits && !is_crossed[pair(part, other)]).count()
                };
                let has_room = 2 * table.size <= most_cells;
                let candidates = order[..if has_room { plain } else { 0 }].iter().rev().copied();
                next = match table.axes.len() {
                    1 => Some(b),
                    _ => candidates.filter(|part| gain(part) > 0).take(CANDIDATES).max_by_key(gain),
                };
            }
            cells = table.end();
            tables.push(Table { joint: table, pairs });
        }
        Self { tables, cells: vec![0.0; cells] }
    }

    pub fn merge(&mut self, other: &Self) {
        add_scaled(&mut self.cells, 1.0, &other.cells);
    }

    #[inline(always)]
    pub fn add(&mut self, panel: &Panel, weights: &[f64]) {
        let is_plain =
            |table: &Table| table.joint.axes.iter().all(|axis| panel.part(axis.0).is_plain());
        let (plain, others) = self.tables.split_at(self.tables.partition_point(is_plain));
        let mut lists = [[0; BLOCK]; BUNDLE];
        for tables in plain.chunks(BUNDLE) {
            for (table, places) in tables.iter().zip(&mut lists) {
                table.joint.locate(panel.design, panel.rows.start, 0, places);
            }
            scatter(
                &mut self.cells,
                &lists[..tables.len()],
                weights,
                |cell, weight| *cell += weight,
                panel.ahead,
            );
        }
        let [once, twice, ..] = &mut *panel.spare.borrow_mut();
        for table in others {
            table.joint.locate(panel.design, panel.rows.start, 0, &mut lists[0]);
            let [a, b] = [0, 1].map(|axis| panel.part(table.joint.axes[axis].0));
            let weights = b.times(a.times(weights, once), twice);
            scatter(
                &mut self.cells,
                &lists[..1],
                weights,
                |cell, weight| *cell += weight,
                panel.ahead,
            );
        }
    }

    /// Visits sums for two slots of different parts. Those for one pair add up to its entry.
    pub fn for_each(&self, basis: &Basis, mut visit: impl FnMut(usize, usize, f64)) {
        for Table { joint: table, pairs } in &self.tables {
            let cells = &self.cells[table.first_cell..][..table.size];
            for &(inner, outer) in pairs {
                let [(inner, inner_stride), (outer, outer_stride)] =
                    [inner, outer].map(|axis| table.axes[axis]);
                let (inner, outer) = (&basis.coded[inner], &basis.coded[outer]);
                for (plane, j) in cells.chunks(outer_stride).zip(outer.slots().cycle()) {
                    for (run, k) in plane.chunks(inner_stride).zip(inner.slots().cycle()) {
                        visit(j, k, run.iter().sum());
                    }
                }
            }
        }
    }
}
