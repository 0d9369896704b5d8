//! What to do to a table between reading it and fitting to it.

use glmfit::{ColumnType, Condition, Formula, Table};

use crate::failure::{Failure, Outcome};
use crate::source::Source;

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

impl Shaping {
    /// Reads the columns that the formula and the flags use, and applies the flags. The column
    /// `weights` measures the size of a level.
    pub fn table(
        &self,
        source: &Source,
        formula: &Formula,
        weights: Option<&str>,
    ) -> Outcome<Table> {
        let mut columns = formula.columns()?;
        let condition = self.subset.as_deref().map(Condition::parse).transpose()?;
        if let Some(columns) = &mut columns {
            let used =
                |name: &&str| columns.iter().any(|c| c.to_lowercase() == name.to_lowercase());
            if let Some(name) = self.factors().find(|name| !used(name)) {
                let message = format!(
                    "an option sets the levels of `{name}`, which the formula does not use"
                );
                return Err(Failure::usage(message));
            }
            columns.extend(condition.iter().flat_map(Condition::columns).map(String::from));
        }
        let mut codes = formula.codes()?;
        let compared = condition.iter().flat_map(Condition::codes);
        codes.extend(compared.chain(self.factors()).map(String::from));
        let mut table = source.read(columns.as_deref(), &self.types, &codes)?;
        if let Some(condition) = condition {
            table = condition.select(&table)?;
            if table.nrows() == 0 {
                return Err(Failure::usage("no row meets the condition of --subset"));
            }
        }
        for (name, levels) in &self.levels {
            table.set_levels(name, level_list(levels))?;
        }
        for (name, minimum) in &self.lump {
            table.lump_rare(name, *minimum, weights)?;
        }
        for (name, level) in self.references() {
            match level {
                Some(level) => table.set_reference(name, level)?,
                None => table.set_reference_to_largest(name, weights)?,
            }
        }
        Ok(table)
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
