//! From data to a fitted model for classes.

use ndarray::{Array2, Axis, s};

use super::builder::ClassBuilder;
use super::kind::ClassKind;
use super::labels::Classes;
use super::layout::Layout;
use super::limit::{limits, separating_columns};
use super::problem::Problem;
use super::result::ClassFit;
use super::scores::Scores;
use super::search::{Maximum, maximise};
use crate::data::Data;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::fit::{Alias, Columns, Settings, Warning};
use crate::linalg::outer_square;
use crate::objective::{Direction, Frame, Rows};

/// The information for this many coefficients takes 200 MB.
const MOST_COEFFICIENTS: usize = 5_000;

impl ClassBuilder {
    /// Fits data that may have weights, frequencies, names or, if the model is ordinal, an offset.
    pub fn fit_data(&self, data: &Data) -> Result<ClassFit> {
        let is_ordinal = self.kind == ClassKind::Ordinal;
        self.kind.check_data(data)?;
        let meaningless = [
            (!self.shared.intercept && is_ordinal, "removing the intercept"),
            (self.reference.is_some() && self.kind != ClassKind::Multinomial, "a reference class"),
        ];
        if let Some((_, option)) = meaningless.into_iter().find(|(is_given, _)| *is_given) {
            return Err(self.kind.refusal(option));
        }
        let mut classes = Classes::of(data, self.labels.as_deref())?;
        self.reference.iter().try_for_each(|label| classes.move_to_front(label))?;
        Rows::all(data).within_pool(|| estimate(self, data, classes))
    }
}

fn estimate(options: &ClassBuilder, data: &Data, classes: Classes) -> Result<ClassFit> {
    let (kind, has_intercept) = (options.kind, options.shared.intercept);
    let settings = options.shared.settings()?;
    let (rows, is_ordinal) = (Rows::all(data), kind == ClassKind::Ordinal);
    let raw = Layout { is_ordinal, classes: classes.len(), columns: data.x.ncols() + 1 };
    Error::check_option(
        raw.len() <= MOST_COEFFICIENTS,
        "the number of coefficients over all the classes",
        raw.len() as f64,
        "at most 5,000",
    )?;
    let mut held = vec![None; raw.columns];
    held[0] = (!has_intercept).then_some(0.0);
    let mut frame = Frame::new(Basis::standardised(&data.x, &rows.probes(), has_intercept), &held);
    let (shape, aliases) =
        Columns { rows, weigh: None, with_gram: true }.drop_aliased(&mut frame)?;

    let mut fit = ClassFit::empty(kind, data, &classes, has_intercept);
    if !aliases.is_empty() {
        let columns = aliases.iter().map(|alias| data.name(alias.column)).collect();
        fit.warnings.push(Warning::Aliased { columns });
    }
    let likelihoods = match kind {
        ClassKind::OneVersusRest => {
            (0..classes.len()).map(|k| classes.against_the_rest(k)).collect()
        }
        _ => vec![classes],
    };
    let mut complete = Vec::new();
    for classes in &likelihoods {
        let layout = Layout { is_ordinal, classes: classes.len(), columns: frame.dimension() };
        let problem = Problem { rows, classes, frame: &frame, shape: &shape, layout };
        let maximum = maximise(problem, &settings)?;
        if let Some(separated) = maximum.separated.as_ref().filter(|found| found.is_complete) {
            complete.push(separating_columns(&problem, separated)?);
        }
        if complete.len() == likelihoods.len() {
            let is_named = |name: &String| complete.iter().any(|names| names.contains(name));
            return Err(Error::Separation {
                is_wide: problem.frame.dimension() >= problem.rows.nrows(),
                columns: fit.columns.into_iter().filter(is_named).collect(),
            });
        }
        fit.null_deviance += null_deviance(&problem, has_intercept)?;
        fit.absorb(&problem, maximum, &aliases)?;
    }
    Ok(ClassFit { aliases: aliases.into_iter().collect(), ..fit })
}

/// The deviance with only the intercepts, if there are any, and the offset.
fn null_deviance(problem: &Problem, has_intercept: bool) -> Result<f64> {
    let (classes, total) = (problem.classes, problem.classes.total_weight());
    if !has_intercept {
        return Ok(2.0 * total * (classes.len() as f64).ln());
    }
    if problem.rows.data.offset.is_none() {
        return Ok(classes.weights.iter().map(|weight| 2.0 * weight * (total / weight).ln()).sum());
    }
    let mut frame = Frame::new(Basis::constant().clone(), &[None]);
    let columns = Columns { rows: problem.rows, weigh: None, with_gram: true };
    let (shape, _) = columns.drop_aliased(&mut frame)?;
    let layout = Layout { columns: 1, ..problem.layout };
    let null = Problem { frame: &frame, shape: &shape, layout, ..*problem };
    Ok(maximise(null, &Settings::default()).map_or(f64::NAN, |null| null.deviance))
}

impl ClassFit {
    /// A fit with its names, and as yet no coefficient.
    fn empty(kind: ClassKind, data: &Data, classes: &Classes, has_intercept: bool) -> Self {
        let mut fit = Self {
            kind,
            classes: classes.labels.clone(),
            values: classes.values.clone(),
            columns: (1..=data.x.ncols()).map(|column| data.name(column)).collect(),
            terms: Vec::new(),
            names: Default::default(),
            has_intercept,
            has_offset: data.offset.is_some(),
            scores: Scores { finite: Vec::new(), directions: Vec::new() },
            aliases: Default::default(),
            coefficients: Default::default(),
            standard_errors: Default::default(),
            covariance: None,
            deviance: 0.0,
            null_deviance: 0.0,
            nobs: classes.count,
            rank: 0,
            iterations: 0,
            warnings: Vec::new(),
        };
        fit.terms = fit.expected_terms().collect();
        fit
    }

    /// Appends the coefficients of one likelihood.
    fn absorb(&mut self, problem: &Problem, maximum: Maximum, aliases: &[Alias]) -> Result<()> {
        let Maximum { parameters, root, deviance, separated, trace } = maximum;
        let (layout, mut raw) = (problem.raw_layout(), problem.raw(&parameters));
        for (alias, score) in aliases.iter().flat_map(|a| (1..layout.classes).map(move |k| (a, k)))
        {
            raw[layout.place(score, alias.column).0] = f64::NAN;
        }
        let shown: Vec<_> = problem.shown(self.has_intercept).collect();
        let first = self.coefficients.len();
        if let Some(separated) = &separated {
            let limits = limits(problem, separated)?;
            limits.iter().for_each(|&(at, limit)| raw[at] = limit);
            let is_open = |at: usize| limits.binary_search_by_key(&at, |limit| limit.0).is_ok();
            let open = shown.iter().enumerate().filter(|&(_, &at)| is_open(at));
            let columns = open.map(|(index, _)| self.names()[first + index].clone()).collect();
            // Every other class runs away together from a reference that is ruled out.
            let is_shared =
                |column| (1..layout.classes).all(|k| is_open(layout.place(k, column).0));
            let is_reference = self.kind == ClassKind::Multinomial
                && layout.classes > 2
                && (0..layout.columns).any(is_shared);
            let reference = is_reference.then(|| self.classes[0].clone());
            self.warnings.push(Warning::SeparatedClasses {
                columns,
                rows: separated.rows,
                reference,
            });
        }

        let mut covariance = outer_square(&root.select(Axis(0), &shown));
        for (index, _) in shown.iter().enumerate().filter(|&(_, &at)| !raw[at].is_finite()) {
            covariance.row_mut(index).fill(f64::NAN);
            covariance.column_mut(index).fill(f64::NAN);
        }
        let own = first..first + shown.len();
        let size = (self.terms.len(), self.terms.len());
        let whole = self.covariance.get_or_insert_with(|| Array2::from_elem(size, f64::NAN));
        whole.slice_mut(s![own.clone(), own]).assign(&covariance);
        self.standard_errors = whole.diag().sqrt();
        let estimates = shown.iter().map(|&at| raw[at]);
        self.coefficients = self.coefficients.iter().copied().chain(estimates).collect();

        let still = Direction { coefficients: vec![0.0; parameters.len()], threshold: 0.0 };
        let is_one_of_many = self.kind == ClassKind::OneVersusRest;
        let direction = separated.map(|found| found.direction).or(is_one_of_many.then_some(still));
        let scores =
            problem.scores(&parameters, direction.as_ref(), |score| problem.frame.raw(score));
        let rest = usize::from(is_one_of_many);
        self.scores.finite.extend(scores.finite.into_iter().skip(rest));
        self.scores.directions.extend(scores.directions.into_iter().skip(rest));
        self.deviance += deviance;
        self.rank += problem.layout.len();
        self.iterations += trace.len().saturating_sub(1);
        Ok(())
    }
}
