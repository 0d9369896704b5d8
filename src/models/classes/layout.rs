//! How one vector of parameters gives each class its score.

use ndarray::Array2;

/// Score 0 is always zero. In a multinomial model score k is xβₖ. In an ordinal one it is
/// ζₖ − xβ, the logit of being in a class before k, and column 0 is the intercept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub is_ordinal: bool,
    pub classes: usize,
    pub columns: usize,
}

/// A difference of two scores. The likelihood of a row rises with it in class `gainer`, falls in
/// class `loser`, and is bounded. Every row's likelihood is a function of its margins alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margin {
    pub plus: usize,
    pub minus: usize,
    pub gainer: usize,
    pub loser: usize,
}

impl Layout {
    /// The number of parameters.
    pub fn len(&self) -> usize {
        if self.is_ordinal {
            self.columns + self.classes - 2
        } else {
            self.columns * (self.classes - 1)
        }
    }

    /// The parameter that is a column's coefficient in a score other than 0, and its sign there.
    pub fn place(&self, score: usize, column: usize) -> (usize, f64) {
        match (self.is_ordinal, column) {
            (false, _) => ((score - 1) * self.columns + column, 1.0),
            (true, 0) => (self.columns + score - 2, 1.0),
            (true, _) => (column - 1, -1.0),
        }
    }

    /// The coefficients of one score.
    pub fn score(&self, parameters: &[f64], score: usize) -> Vec<f64> {
        let coefficient = |column| {
            let (index, sign) = self.place(score, column);
            sign * parameters[index]
        };
        (0..self.columns).map(|column| if score == 0 { 0.0 } else { coefficient(column) }).collect()
    }

    /// The coefficients of one margin, with zero where the two scores agree but for rounding.
    pub fn margin(&self, parameters: &[f64], margin: Margin) -> Vec<f64> {
        let plus = self.score(parameters, margin.plus).into_iter();
        let difference =
            |(a, b): (f64, f64)| if (a - b).abs() > 1e-10 * a.abs() { a - b } else { 0.0 };
        plus.zip(self.score(parameters, margin.minus)).map(difference).collect()
    }

    pub fn margins(&self) -> Vec<Margin> {
        let scores = 1..self.classes;
        if self.is_ordinal {
            scores.map(|k| Margin { plus: k, minus: 0, gainer: k - 1, loser: k }).collect()
        } else {
            let pair = |k, l| Margin { plus: k, minus: l, gainer: k, loser: l };
            scores.flat_map(|k| (0..k).map(move |l| pair(k, l))).collect()
        }
    }

    /// Adds a quadratic form in a margin's coefficients to one in the parameters.
    pub fn add_form(&self, sum: &mut Array2<f64>, margin: Margin, form: &Array2<f64>) {
        let scores = [(margin.plus, 1.0), (margin.minus, -1.0)];
        let mut terms = Vec::with_capacity(2 * self.columns);
        for (score, side) in scores.into_iter().filter(|&(score, _)| score > 0) {
            terms.extend((0..self.columns).map(|column| {
                let (index, sign) = self.place(score, column);
                (column, index, side * sign)
            }));
        }
        for &(j, row, first) in &terms {
            for &(k, column, second) in &terms {
                sum[[row, column]] += first * second * form[[j, k]];
            }
        }
    }
}
