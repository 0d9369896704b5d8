//! Small factors taken together as one, so that a row needs one look-up or addition for them all.

use serde::{Deserialize, Serialize};

use super::matrix::Design;
use super::places::{CodedSlots, Places};

/// The cells of some coded parts crossed with each other, as a run within a longer table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Joint {
    pub first_cell: usize,
    /// Each coded part's index, and the distance between its codes' cells, which ascends.
    pub axes: Vec<(usize, usize)>,
    pub size: usize,
}

impl Joint {
    /// A table must cost little to fill or read back, beside the rows that use it.
    pub fn most_cells(rows: usize, limit: usize) -> usize {
        limit.min(rows / 128)
    }

    /// Shares the plain factors out among joints that stay in the first-level cache. There are none
    /// if no two factors would share one.
    pub fn partition(parts: &[CodedSlots], rows: usize) -> Vec<Self> {
        let mut order: Vec<_> = (0..parts.len()).filter(|&part| parts[part].is_plain).collect();
        order.sort_by_key(|&part| std::cmp::Reverse(parts[part].count));
        let (most, mut joints) = (Self::most_cells(rows / 4, 640), Vec::<Self>::new());
        for &part in &order {
            let has_room = |joint: &Self| joint.size * parts[part].count <= most;
            let at = joints.iter().position(has_room).unwrap_or(joints.len());
            joints.resize(joints.len().max(at + 1), Self::at(0));
            joints[at].cross(part, parts[part].count);
        }
        for at in 1..joints.len() {
            joints[at].first_cell = joints[at - 1].end();
        }
        if joints.len() < order.len() { joints } else { Vec::new() }
    }

    pub fn at(first_cell: usize) -> Self {
        Self { first_cell, axes: Vec::new(), size: 1 }
    }

    pub fn cross(&mut self, part: usize, count: usize) {
        self.axes.push((part, self.size));
        self.size *= count;
    }

    pub fn end(&self) -> usize {
        self.first_cell + self.size
    }

    /// Each row's cell, counted from `origin`. The padding, which has no weight, takes the first.
    #[inline(always)]
    pub fn locate(&self, design: &Design, first_row: usize, origin: usize, places: &mut Places) {
        places.fill((origin + self.first_cell) as u32);
        for &(part, stride) in &self.axes {
            let codes = places.iter_mut().zip(&design.coded[part].codes[first_row..]);
            codes.for_each(|(place, code)| *place += code * stride as u32);
        }
    }
}
