//! How the command ends when it has no result.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use glmfit::solver::Stop;
use glmfit::{ColumnType, Error, FormulaError, TableError, printable};

/// What a subcommand gives.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a subcommand has no result.
pub enum Failure {
    /// The options make no sense together.
    Usage(String),
    /// The library refused the data or the model.
    Refused(Error),
    /// Standard output could not be written.
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    /// A mistake in the options.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// Explains the failure on standard error.
    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            // Whoever was reading has seen enough.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (1, format!("cannot write the output: {error}")),
            Self::Usage(message) => (2, printable(&message).into_owned()),
            Self::Refused(error) => match hint(&error) {
                Some(hint) => (1, format!("{error}\nhint: {hint}")),
                None => (1, error.to_string()),
            },
        };
        let lines: Vec<_> = message.split('\n').map(printable).collect();
        _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
        ExitCode::from(status)
    }
}

/// The first flag of those that were given.
pub fn first_given<const N: usize>(flags: [(bool, &'static str); N]) -> Option<&'static str> {
    flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
}

/// Fails if there is a flag, so that none is ignored.
pub fn refuse(flag: Option<&str>, reason: impl Display) -> Outcome {
    flag.map_or(Ok(()), |flag| Err(Failure::usage(format!("{flag} {reason}"))))
}

/// The flags that offer a way out. The library's messages do not know them.
fn hint(error: &Error) -> Option<&'static str> {
    if let Error::InFile { cause, .. } | Error::Fold { cause, .. } = error {
        return hint(cause);
    }
    if let Error::Separation { is_wide: false, .. } = error {
        return Some("--firth gives finite estimates for a response of two classes");
    }
    if let Error::Separation { is_wide: true, .. } = error {
        return Some("`glmfit path --folds 10` chooses a penalty");
    }
    if let Error::PenaltyNotConverged { stop: Stop::IterationLimit, .. } = error {
        return Some("--max-iterations raises the limit, and a larger penalty needs fewer");
    }
    if let Error::AbsentClass { .. } = error {
        return Some("--lump COLUMN=5 merges the classes of fewer than five rows");
    }
    if let Error::Formula(FormulaError::UnorderedResponse { .. }) = error {
        return Some("--levels COLUMN=low,medium,high also gives the order");
    }
    if let Error::NotEstimable { .. } | Error::Formula(FormulaError::UnseenLevel { .. }) = error {
        return Some(
            "`predict --empty-on-error` and `evaluate --skip-on-error` pass over a faulty predictor",
        );
    }
    let Error::Table(error) = error else { return None };
    Some(match error {
        TableError::ReadOnce { .. } => {
            "--type COLUMN=numeric or --type COLUMN=categorical does that"
        }
        TableError::StrayCell { cell, expected: ColumnType::Numeric, .. }
        | TableError::WrongType { cell, expected: ColumnType::Numeric, .. }
            if cell.contains(|c: char| c.is_ascii_digit()) && cell.contains([',', '.']) =>
        {
            "--decimal point or --decimal comma sets the decimal mark, and --missing WORD names a \
             missing value; a number can have no grouping, unit or brackets"
        }
        TableError::StrayCell { .. } | TableError::WrongType { .. } => {
            "--missing WORD names a missing value"
        }
        TableError::Ragged { .. } => "--delimiter sets the delimiter, if that is the wrong one",
        TableError::TotalRow { .. } => "--keep-total-row takes it as an observation",
        TableError::TwinLevels { .. } => "--type COLUMN=categorical reads the cells as typed",
        _ => return None,
    })
}
