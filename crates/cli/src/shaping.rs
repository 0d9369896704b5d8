//! What to do to a table between reading it and fitting to it.

use glmfit::formula::Condition;
use glmfit::stream::{Spool, Wanted};
use glmfit::{ColumnType, Formula, Result, Table};

use crate::failure::{Failure, Outcome, refuse};

#[derive(clap::Args)]
#[command(next_help_heading = "Rows and columns")]
pub struct Shaping {
    /// Use only the rows where this is true, e.g. 'age >= 18 & region != "east"'
    #[arg(long, value_name = "CONDITION")]
    pub subset: Option<String>,

    /// Read a column as numeric, boolean or categorical
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = typed_column)]
    pub types: Vec<(String, ColumnType)>,

    /// Order a factor's levels, the reference first
    #[arg(long, value_name = "COLUMN=A,B,...", value_parser = assignment)]
    pub levels: Vec<(String, String)>,

    /// Choose a factor's reference level; with no level, the one with the most weight
    #[arg(long, value_name = "COLUMN[=LEVEL]")]
    pub reference: Vec<String>,

    /// Merge the levels with fewer rows than N, or less weight, into `Other`
    #[arg(long, value_name = "COLUMN=N", value_parser = threshold)]
    pub lump: Vec<(String, f64)>,

    /// Measure levels by the sum of this column, such as an exposure, for --lump and --reference
    /// [default: that of --frequency or --weights, or else the rows]
    #[arg(long, value_name = "COLUMN")]
    level_size: Option<String>,
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("put = between the column and its setting")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn typed_column(text: &str) -> Result<(String, ColumnType), &'static str> {
    let (name, kind) = assignment(text)?;
    match kind.as_str() {
        "numeric" | "number" => Ok((name, ColumnType::Numeric)),
        "boolean" | "logical" => Ok((name, ColumnType::Boolean)),
        "categorical" | "factor" | "text" => Ok((name, ColumnType::Categorical)),
        _ => Err("the types are numeric, boolean and categorical"),
    }
}

fn threshold(text: &str) -> Result<(String, f64), &'static str> {
    let (name, minimum) = assignment(text)?;
    let minimum = minimum.parse().ok().filter(|&minimum: &f64| minimum > 0.0);
    Ok((name, minimum.ok_or("N must be a positive number")?))
}

/// What the flags ask of rows, whether they are in memory or not.
pub trait Rows {
    /// Keeps some rows, and says how many.
    fn keep(&mut self, condition: &str) -> Result<usize>;
    fn order(&mut self, name: &str, levels: Vec<String>) -> Result<()>;
    fn lump(&mut self, name: &str, minimum: f64, weights: Option<&str>) -> Result<()>;
    fn refer(&mut self, name: &str, level: Option<&str>, weights: Option<&str>) -> Result<()>;
}

/// The two kinds have the same methods, but for how they take a subset.
macro_rules! impl_rows {
    ($kind:ty, |$rows:ident, $condition:ident| $subset:expr) => {
        impl Rows for $kind {
            fn keep(&mut self, $condition: &str) -> Result<usize> {
                let $rows = self;
                $subset;
                Ok($rows.nrows())
            }

            fn order(&mut self, name: &str, levels: Vec<String>) -> Result<()> {
                self.set_levels(name, levels)
            }

            fn lump(&mut self, name: &str, minimum: f64, weights: Option<&str>) -> Result<()> {
                self.lump_rare(name, minimum, weights)
            }

            fn refer(&mut self, name: &str, to: Option<&str>, weights: Option<&str>) -> Result<()> {
                match to {
                    Some(level) => self.set_reference(name, level),
                    None => self.set_reference_to_largest(name, weights),
                }
            }
        }
    };
}

impl_rows!(Table, |table, condition| *table = table.subset(condition)?);
impl_rows!(Spool<'_>, |spool, condition| spool.subset(condition)?);

impl Shaping {
    /// The columns that the formula and the flags use.
    pub fn wanted(&self, formula: &Formula) -> Outcome<Wanted> {
        let wanted = Wanted::by(formula)?;
        let condition = self.subset.as_deref().map(str::parse::<Condition>).transpose()?;
        if let Some(name) = self.factors().find(|name| !wanted.includes(name)) {
            let reason = match formula.text().contains(name) && name.ends_with(')') {
                true => {
                    "is not a column; in the formula, relevel(TERM, \"LEVEL\") sets a reference"
                }
                false => "the formula does not use",
            };
            return Err(Failure::usage(format!(
                "an option sets the levels of `{name}`, which {reason}"
            )));
        }
        if self.lump.is_empty() && self.references().all(|(_, level)| level.is_some()) {
            let flag = self.level_size.as_ref().map(|_| "--level-size");
            refuse(flag, "needs --lump, or --reference without a level")?;
        }
        let wanted = wanted.and_columns(&self.level_size);
        let wanted = wanted.and_columns(condition.iter().flat_map(Condition::columns));
        Ok(wanted.and_codes(condition.iter().flat_map(Condition::codes).chain(self.factors())))
    }

    /// Applies the flags. By default, the column `weights` measures the size of a level.
    pub fn apply(&self, rows: &mut dyn Rows, weights: Option<&str>) -> Outcome {
        let weights = self.level_size.as_deref().or(weights);
        if let Some(condition) = &self.subset
            && rows.keep(condition)? == 0
        {
            return Err(Failure::usage("no row meets the condition of --subset"));
        }
        self.levels.iter().try_for_each(|(name, levels)| rows.order(name, level_list(levels)))?;
        self.lump.iter().try_for_each(|(name, minimum)| rows.lump(name, *minimum, weights))?;
        Ok(self.references().try_for_each(|(name, level)| rows.refer(name, level, weights))?)
    }

    fn references(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.reference.iter().map(|text| match text.split_once('=') {
            Some((name, level)) => (name.trim(), Some(level.trim())),
            None => (text.as_str(), None),
        })
    }

    /// The columns whose levels the flags change.
    fn factors(&self) -> impl Iterator<Item = &str> {
        let names =
            self.levels.iter().map(|(name, _)| name).chain(self.lump.iter().map(|(n, _)| n));
        names.map(String::as_str).chain(self.references().map(|(name, _)| name))
    }
}

/// The list is one row of CSV, so a level with a comma in it goes in double quotes.
fn level_list(text: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let row = reader.records().flatten().next().unwrap_or_default();
    row.iter().map(|level| level.trim().into()).collect()
}
