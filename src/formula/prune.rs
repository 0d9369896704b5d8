//! An encoding without some of its terms.

use super::Encoding;
use super::layout::{Part, Term};
use super::program::Step;
use super::variable::inputs_needed;

impl Encoding {
    /// The same encoding with only the terms that are `kept`, and the inputs that are still read.
    pub(crate) fn with_terms(&self, kept: impl Fn(&Term) -> bool) -> Self {
        let mut pruned = self.clone();
        pruned.terms.retain(kept);

        let mut used = Vec::from_iter(pruned.parts_mut().map(|part| part.variable));
        used.sort_unstable();
        used.dedup();
        pruned.variables = used.iter().map(|&variable| self.variables[variable].clone()).collect();
        for part in pruned.parts_mut() {
            part.variable = used.partition_point(|&variable| variable < part.variable);
        }

        // In this order the terms' inputs come first, and then the offsets'.
        let (mut inputs, mut places) = (Vec::new(), vec![None; self.inputs.len()]);
        for step in pruned.variables_mut().flat_map(|variable| &mut variable.program.0) {
            if let Step::Input(input) = step {
                *input = *places[*input].get_or_insert_with(|| {
                    inputs.push(self.inputs[*input].clone());
                    inputs.len() - 1
                });
            }
        }
        (pruned.predictor_inputs, pruned.inputs) = (inputs_needed(pruned.predictors()), inputs);

        pruned.column_names.clear();
        pruned.lay_out().expect("fewer terms are within the limits that all of them met");
        pruned
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.terms.iter_mut().flat_map(|term| &mut term.parts)
    }
}
