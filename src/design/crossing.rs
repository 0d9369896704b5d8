//! Choosing tables that between them cross every two coded parts.
//!
//! A table of three or four small factors serves all their pairs with one addition for each row.

use super::joint::Joint;
use super::places::CodedSlots;

/// A table takes in a further factor only while it has no more cells than this.
const MOST_CELLS: usize = 6_400;

/// The more pairs of factors there are, the smaller their tables, which keeps them to about this
/// many cells in all beyond the pairs' own.
const SPARE_CELLS: usize = 1 << 19;

/// A table's next factor is the best of this many that would cross a new pair.
const CANDIDATES: usize = 8;

#[derive(Debug)]
pub(super) struct Table {
    pub joint: Joint,
    /// The pairs of axes that no earlier table crosses.
    pub pairs: Vec<(usize, usize)>,
}

/// Starts a table from each pair that is not yet crossed, and adds factors while it has room. The
/// tables of plain factors come first.
pub(super) fn cross_every_pair(parts: &[CodedSlots], rows: usize) -> Vec<Table> {
    let plain = parts.partition_point(|part| part.is_plain);
    let mut is_crossed = vec![false; parts.len().pow(2)];
    let pair = |a: usize, b: usize| a.max(b) * parts.len() + a.min(b);
    let mut order: Vec<_> = (0..parts.len()).collect();
    order.sort_by_key(|&part| (part >= plain, std::cmp::Reverse(parts[part].count)));
    let most_cells = Joint::most_cells(rows, MOST_CELLS.min(SPARE_CELLS / parts.len().pow(2)));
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
    tables
}
