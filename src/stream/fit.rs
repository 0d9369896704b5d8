//! The ordinary fit, with each of its passes handed to [`Parts`].

use std::sync::{Arc, OnceLock};

use super::Parts;
use super::census::Census;
use super::checksum::Fingerprint;
use super::clusters::Scores;
use super::job::Recipe;
use super::passes::Setting;
use super::task::{Order, Task};
use crate::design::{Basis, Design};
use crate::error::{Error, Result};
use crate::fit::{Covariance, FitResult};
use crate::formula::Formula;
use crate::glm::GlmBuilder;
use crate::model::{Model, check_response};
use crate::objective::{Direction, Elsewhere, Likelihood, Request, Rows, Survey, from_bytes};
use crate::table::Table;

/// The standard errors of a fit to [`Parts`]. A [`Covariance`] converts to this.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StandardErrors {
    /// The model's own, or HC0 to HC3, as from [`Model::with_covariance`].
    Of(Covariance),
    /// Clustered by a column, as from [`Model::with_clusters`]. A row that lacks it is left out.
    ClusteredBy(String),
}

impl Default for StandardErrors {
    fn default() -> Self {
        Covariance::Model.into()
    }
}

impl From<Covariance> for StandardErrors {
    fn from(kind: Covariance) -> Self {
        Self::Of(kind)
    }
}

impl GlmBuilder {
    /// Refuses options that no rows could suit.
    pub(super) fn check_for_parts(&self) -> Result<()> {
        self.method.check_plain("a fit to rows that are not in memory")?;
        self.settings().map(drop)
    }

    /// Fits a formula to rows that are held in [`Parts`], which has an example. The model is the one
    /// that [`fit_formula`](Self::fit_formula) gives, but for its list of the rows used.
    ///
    /// Firth's method and an estimated θ are refused. If the rows differ from one pass to the next,
    /// the fit ends with [`Error::DataChanged`].
    pub fn fit_parts(
        &self,
        formula: impl Into<Formula>,
        parts: &dyn Parts,
        errors: impl Into<StandardErrors>,
    ) -> Result<Model> {
        self.check_for_parts()?;
        let (formula, errors) = (formula.into(), errors.into());
        let formula = if self.intercept { formula } else { formula.without_intercept() };
        let formula = match &errors {
            StandardErrors::ClusteredBy(column) => formula.require(column),
            StandardErrors::Of(kind) => {
                kind.check_unclustered("`StandardErrors::Of`; name the column in `ClusteredBy`")?;
                formula
            }
        };
        let schema = parts.schema()?.filter(|_| false);
        let reader =
            Reader { parts, columns: columns_needed(&formula, &schema)?, first: OnceLock::new() };
        let (encoding, counts) = formula.learn(&schema, |question| {
            from_bytes(&reader.ask(None, &Order::Learn(question.clone()), &[])?)
        })?;
        let (encoding, family) = (Arc::new(encoding), self.family.clone());
        check_response(&encoding, &family)?;
        let outline = encoding.frame(&schema)?;
        let recipe = Recipe { encoding: Arc::clone(&encoding), family, link: self.chosen_link() };
        Likelihood::check(&recipe.family, &recipe.link, outline.data().into())?;

        let census: Census = from_bytes(&reader.ask(Some(&recipe), &Order::Census, &[])?)?;
        let sample = census.sample(encoding.column_names().len());
        let remote = Remote { reader, recipe, census, sample, failure: OnceLock::new() };
        let rows = Rows { elsewhere: Some(&remote), ..Rows::all(outline.data()) };
        let fit = self.clone().intercept(encoding.has_intercept()).fit_rows(rows);
        let fit = fit.map_err(|error| error.with_counts(&counts));
        let fit = fit.and_then(|fit| remote.with_errors(fit, rows, &errors, &schema));
        let fit = remote.failure.into_inner().map_or(fit, Err)?;
        Ok(Model { fit, encoding, counts, rows: Vec::new() })
    }
}

/// The schema's own names for the formula's columns. Learning reports any that it lacks.
fn columns_needed(formula: &Formula, schema: &Table) -> Result<Vec<String>> {
    let Some(names) = formula.columns()? else { return Ok(schema.names().to_vec()) };
    let mut places: Vec<_> = names.iter().filter_map(|name| schema.find(name)).collect();
    places.sort_unstable();
    places.dedup();
    Ok(places.into_iter().map(|place| schema.names()[place].clone()).collect())
}

/// Runs tasks, and checks that each sees the rows that the first did.
struct Reader<'a> {
    parts: &'a dyn Parts,
    columns: Vec<String>,
    first: OnceLock<Fingerprint>,
}

impl Reader<'_> {
    fn ask(&self, recipe: Option<&Recipe>, order: &Order, parameters: &[u8]) -> Result<Vec<u8>> {
        let task = Task::new(&self.columns, recipe, order, parameters)?;
        let mut tally = self.parts.run(&task)?;
        tally.check_task(&task)?;
        tally.seen.check(*self.first.get_or_init(|| tally.seen))?;
        tally.close_groups();
        tally.state_bytes()
    }
}

struct Remote<'a> {
    reader: Reader<'a>,
    recipe: Recipe,
    census: Census,
    sample: Design<'static>,
    /// The first pass to fail. A search may take an error for a dead end and go on, so this is kept
    /// to overrule whatever it finds.
    failure: OnceLock<Error>,
}

impl Remote<'_> {
    fn ask(&self, order: &Order, parameters: &[u8]) -> Result<Vec<u8>> {
        if self.failure.get().is_none() {
            match self.reader.ask(Some(&self.recipe), order, parameters) {
                Ok(state) => return Ok(state),
                Err(error) => _ = self.failure.set(error),
            }
        }
        Err(Error::Task { reason: "an earlier pass failed".into() })
    }

    fn setting(&self, basis: &Basis, excluded: &[Direction]) -> Setting {
        Setting { survey: self.census.survey, basis: basis.clone(), excluded: excluded.to_vec() }
    }

    fn with_errors(
        &self,
        fit: FitResult,
        rows: Rows,
        errors: &StandardErrors,
        schema: &Table,
    ) -> Result<FitResult> {
        match errors {
            StandardErrors::Of(Covariance::Model) => Ok(fit),
            StandardErrors::Of(kind) => fit.with_covariance_on(rows, *kind),
            StandardErrors::ClusteredBy(column) => fit.with_clusters_on(rows, |basis, position| {
                let column = schema.names()[schema.position(column)?].clone();
                let (setting, position) = (self.setting(basis, &[]), position.clone());
                let scores = self.ask(&Order::Clusters { column, setting, position }, &[])?;
                Ok(from_bytes::<Scores>(&scores)?.closed)
            }),
        }
    }
}

impl Elsewhere for Remote<'_> {
    fn nrows(&self) -> usize {
        self.census.nrows
    }

    fn survey(&self) -> Survey {
        self.census.survey
    }

    fn sample(&self) -> &Design<'static> {
        &self.sample
    }

    fn run(&self, Request { name, parameters, basis, excluded }: Request) -> Result<Vec<u8>> {
        self.ask(
            &Order::Pass { name: name.into(), setting: self.setting(basis, excluded) },
            &parameters,
        )
    }
}
