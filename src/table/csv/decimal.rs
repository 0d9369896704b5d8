//! Which decimal mark each column has, by the first rows of a file.

use crate::table::{DecimalMark, cell};

/// What the first rows say of one column.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    pub mark: DecimalMark,
    /// The mark is a point for want of any sign, in a file where `1.234` would be in doubt.
    pub may_group: bool,
}

/// How many of a column's cells are numbers with one of the marks.
#[derive(Clone, Copy, Default)]
struct Signs {
    /// Such as `1,5`, which cannot be grouped digits.
    clear: usize,
    /// Such as `1,234`, which may be.
    doubtful: usize,
    /// Some cell shows the mark clearly, and all are numbers with it.
    is_witness: bool,
    /// Some clear cell cannot be a list of two choices either.
    is_no_list: bool,
}

impl Signs {
    fn of<'a>(mut cells: impl Iterator<Item = &'a String> + Clone, mark: DecimalMark) -> Self {
        let mut signs = Self::default();
        for cell in cells.clone() {
            if let Some((whole, fraction)) = cell.split_once(char::from(mark.byte()))
                && cell::number(cell, mark).is_some_and(f64::is_finite)
            {
                if may_be_grouped(whole, fraction) {
                    signs.doubtful += 1;
                } else {
                    signs.clear += 1;
                    signs.is_no_list |= !may_be_list(whole, fraction);
                }
            }
        }
        signs.is_witness = signs.clear > 0 && cells.all(|cell| cell::number(cell, mark).is_some());
        signs
    }
}

fn may_be_grouped(whole: &str, fraction: &str) -> bool {
    let digits = whole.trim_start_matches(['-', '−', '+']);
    fraction.len() == 3 && matches!(digits.len(), 1..=3) && digits != "0"
}

/// The first of some numbers that has a point, with its place, if all such may be grouped digits.
pub(super) fn first_in_doubt(cells: impl Iterator<Item = String>) -> Option<(usize, String)> {
    let is_doubtful = |cell: &str| cell.split_once('.').map(|(a, b)| may_be_grouped(a, b));
    let mut pointed = cells.enumerate().filter(|(_, cell)| cell.len() > 1 && cell.contains('.'));
    let first = pointed.next().filter(|(_, cell)| is_doubtful(cell) == Some(true))?;
    pointed.all(|(_, cell)| is_doubtful(&cell) == Some(true)).then_some(first)
}

/// The items of a list are written alike, as in `1,2`, `9,12` and `01,02`. Those of `-1,5`, `1,05`
/// and `235,6` are not.
fn may_be_list(first: &str, second: &str) -> bool {
    let is_padded = |item: &str| cell::is_code(item.as_bytes());
    first.bytes().chain(second.bytes()).all(|byte| byte.is_ascii_digit())
        && first.len().abs_diff(second.len()) <= 1
        && (is_padded(first) || !is_padded(second))
}

/// The file's mark is the one that more cells show clearly. Where that leaves a column's
/// `1,234` or `1.234` in doubt, the column gets the other mark, which makes such cells strays that
/// the user is asked about.
pub(super) fn marks<'a, C>(columns: impl Iterator<Item = C>, delimiter: u8) -> Vec<Decimal>
where
    C: Iterator<Item = &'a String> + Clone,
{
    use DecimalMark::{Comma, Point};
    let signs = |cells: C| (Signs::of(cells.clone(), Point), Signs::of(cells, Comma));
    let (points, commas): (Vec<Signs>, Vec<Signs>) = columns.map(signs).unzip();
    let shown = |signs: &[Signs]| signs.iter().map(|signs| signs.clear).sum::<usize>();
    let witnesses = |signs: &[Signs]| signs.iter().filter(|signs| signs.is_witness).count();
    let by_commas = shown(&commas) > shown(&points);
    // Only then may a column rely on the others. Between commas, each must show its own.
    let commas_are_settled = delimiter != b','
        && witnesses(&points) == 0
        && witnesses(&commas) >= 2
        && commas.iter().any(|signs| signs.is_witness && signs.is_no_list);
    // Where semicolons are the custom, so is `1.234` for a thousand and more.
    let points_may_group = (delimiter != b',' && by_commas)
        || (delimiter == b';' && (shown(&points) == 0 || witnesses(&commas) > 0));
    let mark = |(point, comma): (&Signs, &Signs)| {
        let has_comma = by_commas && (commas_are_settled || comma.clear > point.clear);
        let only_doubtful_points = point.doubtful > 0 && point.clear == 0;
        let mark =
            if has_comma || (only_doubtful_points && points_may_group) { Comma } else { Point };
        Decimal { mark, may_group: mark == Point && points_may_group && point.clear == 0 }
    };
    points.iter().zip(&commas).map(mark).collect()
}
