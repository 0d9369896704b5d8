//! CSV on standard output, safe to open in a spreadsheet.

use std::io::{self, StdoutLock};

use glmfit::printable;

use crate::failure::Outcome;

/// Takes one cell at a time. Call [`finish`](Self::finish) after the last row.
pub struct Sheet(csv::Writer<StdoutLock<'static>>);

impl Sheet {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Outcome<Self> {
        let writer =
            csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(io::stdout().lock());
        let mut sheet = Self(writer);
        header.into_iter().try_for_each(|name| sheet.text(name.as_ref()))?;
        sheet.end_row()?;
        Ok(sheet)
    }

    /// The shortest digits that read back exactly. NaN is an empty cell.
    pub fn number(&mut self, value: f64) -> Outcome {
        let mut digits = ryu::Buffer::new();
        self.cell(if value.is_nan() { "" } else { digits.format(value) })
    }

    /// Text that a spreadsheet would run as a formula gets an apostrophe before it.
    pub fn text(&mut self, text: &str) -> Outcome {
        let text = printable(text);
        let is_number = || text.parse().is_ok_and(f64::is_finite);
        if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number() {
            self.cell(&format!("'{text}"))
        } else {
            self.cell(&text)
        }
    }

    pub fn end_row(&mut self) -> Outcome {
        Ok(self.0.write_record(None::<&[u8]>).map_err(cause)?)
    }

    pub fn finish(mut self) -> Outcome {
        Ok(self.0.flush()?)
    }

    fn cell(&mut self, text: &str) -> Outcome {
        Ok(self.0.write_field(text).map_err(cause)?)
    }
}

/// `csv`'s own conversion would hide a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
