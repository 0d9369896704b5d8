//! Reading text in waves of chunks, which are parsed in parallel and joined in order.

use std::io::{ErrorKind, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use rayon::prelude::*;

use super::CsvOptions;
use super::chunk::{Chunk, Part};
use super::grid::{Dialect, Spoilt};
use super::layout::Layout;
use super::plan::{Plan, PlannedColumn};
use super::records::{is_break, unreadable};
use super::styles::Styles;
use super::totals::Footer;
use crate::table::column::Cells;
use crate::table::factor::{Dictionary, Factor};
use crate::table::{Column, ColumnType, Table, TableError};

const CHUNK_BYTES: usize = 1 << 18;
/// Fixed, so that batches are the same on any number of threads.
const WAVE_BYTES: usize = 16 * CHUNK_BYTES;
const MAX_ROW_MIB: usize = 8;

pub(super) struct Scanner<R> {
    source: Source<R>,
    plan: Plan,
    unread: Vec<String>,
    gathered: Vec<Gathered>,
    /// The rows given out in earlier tables, and those gathered since.
    earlier_rows: usize,
    rows: usize,
    lost_spellings: bool,
    footer: Footer,
}

struct Source<R> {
    reader: DecodeReaderBytes<R, Vec<u8>>,
    /// Its first `length` bytes are still to be parsed, and start at the start of a row. The rest is
    /// kept so that it need not be cleared for each wave.
    buffer: Vec<u8>,
    length: usize,
    ended: bool,
}

/// One column so far: its values, or its codes.
#[derive(Default)]
struct Gathered {
    values: Vec<f64>,
    codes: Vec<u32>,
    dictionary: Dictionary,
}

impl<R: Read> Source<R> {
    fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    fn consume(&mut self, count: usize) {
        self.buffer.copy_within(count..self.length, 0);
        self.length -= count;
    }

    /// Adds text until there is a whole wave, or two if the rest of one holds no whole row.
    fn fill(&mut self) -> Result<(), TableError> {
        let goal = (self.length / WAVE_BYTES + 1) * WAVE_BYTES;
        while !self.ended && self.length < goal {
            if self.length == self.buffer.len() {
                self.buffer.resize(goal.min(self.length + CHUNK_BYTES), 0);
            }
            let end = goal.min(self.buffer.len());
            match self.reader.read(&mut self.buffer[self.length..end]) {
                Ok(count) => (self.length, self.ended) = (self.length + count, count == 0),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(unreadable(error)),
            }
        }
        if self.ended && self.text().last().is_some_and(|last| !is_break(last)) {
            self.buffer[self.length] = b'\n';
            self.length += 1;
        }
        Ok(())
    }
}

impl<R: Read> Scanner<R> {
    pub fn new(reader: R, options: &CsvOptions) -> Result<Self, TableError> {
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        let mut source = Source { reader, buffer: Vec::new(), length: 0, ended: false };
        source.fill()?;
        let layout = Layout::of(source.text(), options)?;
        let (plan, unread) = Plan::new(&layout, options)?;
        source.consume(layout.body);
        let gathered = plan.columns.iter().map(|_| Gathered::default()).collect();
        let (earlier_rows, rows, lost_spellings, footer) = (0, 0, false, Footer::default());
        Ok(Self { source, plan, unread, gathered, earlier_rows, rows, lost_spellings, footer })
    }

    /// Starts out knowing which columns an earlier reading found to be text.
    pub fn with_plan_of(self, earlier: Self) -> Self {
        let gathered = earlier.plan.columns.iter().map(|_| Gathered::default()).collect();
        Self { plan: earlier.plan, gathered, ..self }
    }

    /// Whether a column turned out to be text after some of its cells were gathered as numbers.
    pub fn lost_spellings(&self) -> bool {
        self.lost_spellings
    }

    pub fn footer(&self) -> Footer {
        self.footer
    }

    /// Gathers the next wave of rows. False if the text has run out.
    pub fn advance(&mut self) -> Result<bool, TableError> {
        let rows_before = self.rows;
        while self.rows == rows_before && !(self.source.ended && self.source.length == 0) {
            let (mut chunks, mut consumed) = parse_wave(&self.plan, self.source.text());
            if self.replan(&chunks)? {
                (chunks, consumed) = parse_wave(&self.plan, self.source.text());
            }
            for chunk in &chunks {
                self.rows += chunk.rows;
                self.footer.follow(chunk.footer, chunk.rows);
            }
            self.source.consume(consumed);
            let left = self.source.length;
            if left > MAX_ROW_MIB << 20 || (left > 0 && self.source.ended) {
                let row = self.earlier_rows + self.rows + 1;
                return Err(TableError::UnendingRow { row, limit: MAX_ROW_MIB });
            }
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| gather(&mut self.gathered, &self.plan, &chunks));
                self.source.fill()
            })?;
        }
        Ok(self.rows > rows_before)
    }

    /// Reports faulty rows, and turns to text each column whose numbers were a wrong guess.
    fn replan(&mut self, chunks: &[Chunk]) -> Result<bool, TableError> {
        let (mut first_row, mut changed) = (self.earlier_rows + self.rows + 1, false);
        for chunk in chunks {
            for (column, part) in self.plan.columns.iter_mut().zip(&chunk.parts) {
                let Part::Numbers { stray, in_doubt, styles, .. } = part else { continue };
                if let Some((row, cell)) = in_doubt.clone().filter(|_| column.may_group) {
                    let (column, row) = (column.name.clone(), first_row + row);
                    let expected = ColumnType::Numeric;
                    return Err(TableError::StrayCell { column, row, cell, expected });
                }
                column.may_group &= !styles.has_fractions();
                column.styles.iter_mut().for_each(|so_far| so_far.merge(*styles));
                if column.styles.is_some_and(Styles::allows_twins) {
                    (column.as_numbers, changed) = (false, true);
                }
                let Some((row, cell)) = stray else { continue };
                if let Some(expected) = column.declared {
                    let (column, row, cell) = (column.name.clone(), first_row + row, cell.clone());
                    return Err(TableError::WrongType { column, row, cell, expected });
                }
                (column.as_numbers, changed) = (false, true);
            }
            first_row += chunk.rows;
            let (row, Dialect { width: expected, delimiter, .. }) = (first_row, &self.plan.dialect);
            match chunk.spoilt {
                Some(Spoilt::Ragged(found)) => {
                    let (expected, delimiter) = (*expected, char::from(*delimiter));
                    return Err(TableError::Ragged { row, found, expected, delimiter });
                }
                Some(Spoilt::StrayQuote) => return Err(TableError::StrayQuote { row }),
                None => {}
            }
        }
        self.lost_spellings |= changed && self.rows > 0;
        Ok(changed)
    }

    /// The rows gathered since the last table. Text of no stated type may be left `untyped`.
    pub fn take_table(&mut self, untyped: bool) -> Result<Table, TableError> {
        let finish = |(gathered, planned): (&mut Gathered, &PlannedColumn)| {
            let Gathered { values, codes, dictionary } = std::mem::take(gathered);
            let decimal = planned.decimal;
            match (planned.as_numbers, planned.declared) {
                (true, _) => Column::from_values(values, false),
                (false, Some(_)) => Column::declared(dictionary.into_factor(codes, decimal)),
                (false, None) if untyped => Column(Cells::Text(Factor {
                    untyped,
                    ..dictionary.into_factor(codes, decimal)
                })),
                (false, None) => Column::guessed(dictionary.into_factor(codes, decimal)),
            }
        };
        let columns = self.gathered.par_iter_mut().zip(&self.plan.columns).map(finish).collect();
        let (rows, unread) = (std::mem::take(&mut self.rows), self.unread.clone());
        let mut table =
            Table { columns, rows, unread, ..Table::new() }.numbered_after(self.earlier_rows);
        self.earlier_rows += rows;
        for (position, planned) in self.plan.columns.iter().enumerate() {
            table.names.push(&planned.name)?;
            if planned.declared == Some(ColumnType::Boolean) {
                table.columns[position] = (table.columns[position].converted(ColumnType::Boolean))
                    .map_err(|row| table.wrong_type(position, row, ColumnType::Boolean))?;
            }
        }
        Ok(table)
    }
}

fn gather(columns: &mut [Gathered], plan: &Plan, chunks: &[Chunk]) {
    columns.par_iter_mut().zip(&plan.columns).enumerate().for_each(|(at, (gathered, column))| {
        chunks.iter().for_each(|chunk| gathered.append(&chunk.parts[at], plan, column));
    });
}

impl Gathered {
    fn append(&mut self, part: &Part, plan: &Plan, column: &PlannedColumn) {
        match part {
            Part::Numbers { values, .. } => self.values.extend_from_slice(values),
            Part::Text { codes, spellings } => {
                let code =
                    |cell: &[u8]| plan.code(cell, column, |label| self.dictionary.code(label));
                let new_codes: Vec<u32> =
                    spellings.by_code.iter().map(|c| &**c).map(code).collect();
                self.codes.extend(codes.iter().map(|&code| new_codes[code as usize]));
            }
        }
    }
}

/// Parses the complete rows of `text`, and says where they end.
///
/// Chunks are cut at line breaks in the hope that none is inside quotes. If one is, the chunk before
/// it ends unfinished, and the rest of the wave is parsed again in one piece.
fn parse_wave(plan: &Plan, text: &[u8]) -> (Vec<Chunk>, usize) {
    let end = text.iter().rposition(is_break).map_or(0, |at| at + 1);
    let mut cuts = vec![0];
    while let Some(&start) = cuts.last().filter(|&&start| start < end) {
        let from = (start + CHUNK_BYTES).min(end - 1);
        cuts.push(text[from..].iter().position(is_break).map_or(end, |at| from + at + 1));
    }
    let mut chunks: Vec<Chunk> =
        cuts.par_windows(2).map(|cut| plan.parse(&text[cut[0]..cut[1]])).collect();
    let mut unfinished = chunks.iter().enumerate();
    let Some((at, offset)) = unfinished.find_map(|(at, chunk)| Some((at, chunk.unfinished?)))
    else {
        return (chunks, end);
    };
    let start = cuts[at] + offset;
    let rest = plan.parse(&text[start..end]);
    let consumed = rest.unfinished.map_or(end, |offset| start + offset);
    chunks.truncate(at + 1);
    chunks.push(rest);
    (chunks, consumed)
}
