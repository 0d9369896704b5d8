//! The part of XᵀWX in which coded columns meet each other: weighted cross-tabulation.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::crossing::Table;
use super::panel::Panel;
use super::places::{BUNDLE, Places, scatter};
use crate::linalg::add_scaled;
use crate::simd::BLOCK;

/// The summed weight in each cell of the [tables](Basis::tables) of a basis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tabulation {
    cells: Vec<f64>,
    /// Work space: each row's cell in some of the tables.
    #[serde(skip)]
    lists: Vec<Places>,
}

impl Tabulation {
    pub fn new(basis: &Basis) -> Self {
        let cells = basis.tables().last().map_or(0, |table| table.joint.end());
        Self { cells: vec![0.0; cells], lists: Vec::new() }
    }

    pub fn merge(&mut self, other: &Self) {
        add_scaled(&mut self.cells, 1.0, &other.cells);
    }

    #[inline(always)]
    pub fn add(&mut self, panel: &Panel, weights: &[f64]) {
        let is_plain =
            |table: &Table| table.joint.axes.iter().all(|axis| panel.part(axis.0).is_plain());
        let (Self { cells, lists }, tables) = (self, panel.basis.tables());
        let (plain, others) = tables.split_at(tables.partition_point(is_plain));
        lists.resize(tables.len().min(BUNDLE), [0; BLOCK]);
        let add = |cell: &mut f64, weight| *cell += weight;
        for tables in plain.chunks(BUNDLE) {
            for (table, places) in tables.iter().zip(&mut *lists) {
                table.joint.locate(panel.design, panel.rows.start, 0, places);
            }
            scatter(cells, &lists[..tables.len()], weights, add, panel.ahead);
        }
        let [once, twice, ..] = &mut *panel.spare.borrow_mut();
        for table in others {
            table.joint.locate(panel.design, panel.rows.start, 0, &mut lists[0]);
            let [a, b] = [0, 1].map(|axis| panel.part(table.joint.axes[axis].0));
            let weights = b.times(a.times(weights, once), twice);
            scatter(cells, &lists[..1], weights, add, panel.ahead);
        }
    }

    /// Visits sums for two slots of different parts. Those for one pair add up to its entry.
    pub fn for_each(&self, basis: &Basis, mut visit: impl FnMut(usize, usize, f64)) {
        for Table { joint: table, pairs } in basis.tables() {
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
