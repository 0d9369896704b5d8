//! Which decimal mark each column has, by the first rows of a file.

use crate::table::{DecimalMark, cell};

/// How many columns of numbers must show a mark before one whose own cells do not may rely on it.
/// A single column could be a list, such as `1,2`.
const WITNESSES: usize = 2;

/// How many of a column's cells are numbers with one of the marks.
#[derive(Clone, Copy, Default)]
struct Signs {
    beyond_doubt: usize,
    /// Such as `1,234`, which may be grouped digits.
    doubtful: usize,
    /// Some cell shows the mark beyond doubt, and all are numbers with it.
    is_witness: bool,
}

impl Signs {
    fn of<'a>(cells: impl Iterator<Item = &'a String> + Clone, mark: DecimalMark) -> Self {
        let mut signs = Self::default();
        for cell in cells.clone() {
            if let Some((whole, fraction)) =
                cell.trim_start_matches('-').split_once(char::from(mark.byte()))
                && cell::number(cell, mark).is_some_and(f64::is_finite)
            {
                let is_grouped =
                    fraction.len() == 3 && matches!(whole.len(), 1..=3) && whole != "0";
                *if is_grouped { &mut signs.doubtful } else { &mut signs.beyond_doubt } += 1;
            }
        }
        let mut cells = cells;
        signs.is_witness =
            signs.beyond_doubt > 0 && cells.all(|cell| cell::number(cell, mark).is_some());
        signs
    }
}

/// The file's mark is the one that more cells show beyond doubt. Where that leaves a column's
/// `1,234` or `1.234` in doubt, the column gets the other mark, which makes such cells strays that
/// the user is asked about.
pub(super) fn marks<'a, C>(columns: impl Iterator<Item = C>, delimiter: u8) -> Vec<DecimalMark>
where
    C: Iterator<Item = &'a String> + Clone,
{
    use DecimalMark::{Comma, Point};
    let signs = |cells: C| (Signs::of(cells.clone(), Point), Signs::of(cells, Comma));
    let (points, commas): (Vec<Signs>, Vec<Signs>) = columns.map(signs).unzip();
    let shown = |signs: &[Signs]| signs.iter().map(|signs| signs.beyond_doubt).sum::<usize>();
    let witnesses = |signs: &[Signs]| signs.iter().filter(|signs| signs.is_witness).count();
    let is_settled =
        |these: &[Signs], those: &[Signs]| witnesses(these) >= WITNESSES && witnesses(those) == 0;
    let by_commas = shown(&commas) > shown(&points);
    // Decimal commas are unusual between commas, so there each column must show its own.
    let commas_are_settled = delimiter != b',' && is_settled(&commas, &points);
    // Where semicolons are the custom, so is `1.234` for a thousand and more.
    let points_may_group = delimiter == b';'
        && (shown(&points) == 0 || (witnesses(&commas) > 0 && !is_settled(&points, &commas)));
    let mark = |(point, comma): (&Signs, &Signs)| {
        let only_doubtful_points = point.doubtful > 0 && point.beyond_doubt == 0;
        let has_comma =
            by_commas && (commas_are_settled || comma.beyond_doubt > point.beyond_doubt);
        let may_group = points_may_group || (by_commas && delimiter != b',');
        if has_comma || (only_doubtful_points && may_group) { Comma } else { Point }
    };
    points.iter().zip(&commas).map(mark).collect()
}
