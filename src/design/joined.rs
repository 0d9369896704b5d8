//! Vectors for a block whose small factors are taken together.

use std::ops::Range;

use super::basis::Basis;
use super::joint::Joint;

impl Basis {
    /// The length of a vector for a [joined](super::Panel::joined) block: the slots, then the
    /// cells of the joints.
    pub fn joined_len(&self) -> usize {
        self.slots() + self.joints.last().map_or(0, Joint::end)
    }

    /// Coefficients by slot, with their sum for each cell of each joint.
    pub fn join(&self, mut coefficients: Vec<f64>) -> Vec<f64> {
        coefficients.resize(self.joined_len(), 0.0);
        self.for_each_run(|slot, cells| {
            let term = coefficients[slot];
            coefficients[cells].iter_mut().for_each(|sum| *sum += term);
        });
        coefficients
    }

    /// Sums by slot, from those of a joined block.
    pub fn unjoin(&self, mut sums: Vec<f64>) -> Vec<f64> {
        self.for_each_run(|slot, cells| sums[slot] += sums[cells].iter().sum::<f64>());
        sums.truncate(self.slots());
        sums
    }

    /// Visits each run of a joint's cells in which one factor has one level, with that level's slot.
    fn for_each_run(&self, mut visit: impl FnMut(usize, Range<usize>)) {
        for joint in &self.joints {
            for &(part, stride) in &joint.axes {
                let starts =
                    (self.slots() + joint.first_cell..self.slots() + joint.end()).step_by(stride);
                for (start, slot) in starts.zip(self.coded[part].slots().cycle()) {
                    visit(slot, start..start + stride);
                }
            }
        }
    }
}
