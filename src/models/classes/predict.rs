//! The probabilities of the classes, and the most probable one, for new rows.

use ndarray::{Array1, Array2, ArrayView1};

use super::builder::ClassKind;
use super::result::ClassFit;
use crate::classification::ConfusionMatrix;
use crate::data::{Data, Values};
use crate::design::{Basis, Design, Panel};
use crate::error::{Error, Result, Row};
use crate::fit::{check_finite, check_offset};
use crate::link::{Link, LinkFunction, Means};
use crate::models::multinomial::softmax;
use crate::models::ordinal::Cuts;
use crate::objective::{Direction, Rows, Survey};
use crate::simd::Buffer;

/// The coefficients of each class's score, either raw or by slot.
#[derive(Clone, Debug)]
pub(crate) struct Scores {
    pub finite: Vec<Vec<f64>>,
    /// Empty, or each score's part of a separating direction.
    pub directions: Vec<Direction>,
}

impl Scores {
    fn by_slot(&self, basis: &Basis) -> Self {
        let direction = |raw: &Direction| Direction {
            coefficients: basis.by_slot(&raw.coefficients),
            threshold: raw.threshold,
        };
        Self {
            finite: self.finite.iter().map(|raw| basis.by_slot(raw)).collect(),
            directions: self.directions.iter().map(direction).collect(),
        }
    }

    /// Sets each class's scores, with −∞ where the direction leaves it behind another class.
    pub fn fill_multinomial(&self, x: &Panel, out: &mut [Buffer]) {
        let mut leading = Buffer::default();
        leading.resize(x.len()).fill(f64::NEG_INFINITY);
        for (direction, out) in self.directions.iter().zip(&mut *out) {
            *out = x.product(&direction.coefficients);
            leading.iter_mut().zip(&**out).for_each(|(most, &change)| *most = most.max(change));
        }
        for (class, (finite, out)) in self.finite.iter().zip(out).enumerate() {
            match self.directions.get(class) {
                None => out.resize(x.len()).fill(0.0),
                Some(direction) => out.iter_mut().zip(&*leading).for_each(|(out, most)| {
                    *out = if most - *out > direction.threshold { f64::NEG_INFINITY } else { 0.0 };
                }),
            }
            x.add_product(finite, out);
        }
    }

    /// Sets the logarithm of each class's probability against the rest. A row that every class's
    /// direction disowns is left with equal odds.
    fn fill_against_the_rest(&self, x: &Panel, out: &mut [Buffer]) {
        let mut means = Means::default();
        for (class, (finite, out)) in self.finite.iter().zip(out).enumerate() {
            let mut logits = x.product(finite);
            if let Some(direction) = self.directions.get(class) {
                for (logit, &change) in logits.iter_mut().zip(&*x.product(&direction.coefficients))
                {
                    *logit = direction.side(change).map_or(*logit, |side| side * f64::MAX);
                }
            }
            Link::Logit.evaluate(&logits, &mut means);
            *out = means.mean.ln.clone();
        }
    }

    /// One row for each row of `x` and one column for each class, from raw coefficients.
    pub fn probabilities(
        &self,
        kind: ClassKind,
        x: &Design,
        offset: Option<&Values>,
    ) -> Array2<f64> {
        let (basis, classes) = (Basis::raw(x), self.finite.len());
        let scores = self.by_slot(&basis);
        let cuts = Cuts::new(&scores);
        let mut all = vec![0.0; x.nrows() * classes];
        x.map_blocks(&basis, &mut all, classes, |panel, out| {
            let mut columns = vec![Buffer::default(); classes];
            match kind {
                ClassKind::Multinomial => scores.fill_multinomial(panel, &mut columns),
                ClassKind::OneVersusRest => scores.fill_against_the_rest(panel, &mut columns),
                ClassKind::Ordinal => {
                    let of_row = |row| offset.map_or(0.0, |offset| offset.0[row]);
                    let offset: Vec<_> = panel.rows.clone().map(of_row).collect();
                    cuts.probabilities(panel, &offset, &mut columns);
                }
            }
            if kind != ClassKind::Ordinal {
                softmax(&mut columns);
            }
            for (row, out) in out.chunks_mut(classes).enumerate() {
                out.iter_mut().zip(&columns).for_each(|(out, column)| *out = column[row]);
            }
        });
        Array2::from_shape_vec((x.nrows(), classes), all).expect("each row has every class")
    }
}

/// The index of the largest probability, or of the first such. `None` if they are NaN.
pub(super) fn most_probable(probabilities: ArrayView1<f64>) -> Option<usize> {
    let most = probabilities.fold(0.0, |most: f64, &p| most.max(p));
    probabilities.iter().position(|&p| p == most)
}

impl ClassFit {
    /// The probabilities: one row for each row of `x`, and one column for each of the
    /// [`classes`](Self::classes). A class that a separation rules out gets exactly 0.
    pub fn predict<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array2<f64>> {
        self.probabilities(&x.into(), None)
    }

    /// As [`predict`](Self::predict), for an ordinal model that was fitted with an offset.
    pub fn predict_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array2<f64>> {
        self.probabilities(&x.into(), Some(&offset.into()))
    }

    /// The most probable class of each row of `x`, as the value that stood for it in the response.
    pub fn predict_class<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        self.most_probable(&self.predict(x)?)
    }

    /// The most probable class in each row of predicted probabilities, as the value that stood for
    /// it in the response. A tie goes to the earlier class.
    pub fn most_probable(&self, probabilities: &Array2<f64>) -> Result<Array1<f64>> {
        Error::check_length(
            "the probabilities",
            probabilities.ncols(),
            self.values.len(),
            "class",
        )?;
        let value = |row| most_probable(row).map_or(f64::NAN, |class| self.values[class]);
        Ok(probabilities.rows().into_iter().map(value).collect())
    }

    /// The actual classes of some rows against their most probable ones, by weight.
    pub fn confusion_matrix(&self, data: &Data) -> Result<ConfusionMatrix> {
        Survey::new(Rows::all(data), &|| self.kind.to_string(), &|_| true)?;
        let mut weights = Array1::ones(data.nrows());
        [&data.weights, &data.frequencies].into_iter().flatten().for_each(|own| weights *= &own.0);
        let class = |(row, &value): (usize, &f64)| {
            let class = self.values.iter().position(|&other| other == value);
            class.or((weights[row] == 0.0).then_some(0)).ok_or(Error::Value {
                what: "the response",
                row: Row::Index(row),
                value,
                expected: "one of the model's classes",
            })
        };
        let actual = data.y().iter().enumerate().map(class).collect::<Result<Vec<_>>>()?;
        let probabilities = self.probabilities(&data.x, data.offset.as_ref())?;
        let predicted = probabilities.rows().into_iter().map(|row| most_probable(row).unwrap_or(0));
        ConfusionMatrix::weighted(&self.classes, &actual, &predicted.collect::<Vec<_>>(), weights)
    }

    pub(super) fn probabilities(&self, x: &Design, offset: Option<&Values>) -> Result<Array2<f64>> {
        Error::check_length("a row of x", x.ncols(), self.columns.len(), "column of the model")?;
        match offset {
            None if self.has_offset => return Err(Error::ClassOffsetNeeded),
            None => {}
            Some(_) if self.kind != ClassKind::Ordinal => {
                return Err(self.kind.refusal("an offset"));
            }
            Some(offset) => {
                Error::check_length("the offset", offset.0.len(), x.nrows(), "row of x")?;
            }
        }
        check_offset(offset)?;
        check_finite(x, &self.columns)?;
        Ok(self.scores.probabilities(self.kind, x, offset))
    }
}
