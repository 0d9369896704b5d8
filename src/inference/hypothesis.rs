//! Reading a linear hypothesis, such as `2 * dose - age = 0.5`.

use crate::error::{Error, Result};
use crate::text::{list, printable};

/// The multiple of each coefficient and the value of their sum. With no `=`, that is zero.
pub(super) fn parse(hypothesis: &str, names: &[String]) -> Result<(Vec<f64>, f64)> {
    let fault = |reason| Error::Hypothesis { hypothesis: hypothesis.into(), reason };
    let (mut multiples, mut value) = (vec![0.0; names.len()], 0.0);
    let (mut rest, mut side, mut is_first) = (hypothesis.trim(), 1.0, true);
    loop {
        let mut multiple = side;
        if eat(&mut rest, '-') {
            multiple = -side;
        } else if !eat(&mut rest, '+') && !is_first {
            return Err(fault(format!("expected + or - before `{}`", printable(rest))));
        }
        let mut coefficient = None;
        loop {
            if let Some(index) = coefficient.is_none().then(|| name(&mut rest, names)).flatten() {
                coefficient = Some(index);
            } else if let Some(number) = number(&mut rest) {
                multiple *= number;
            } else {
                let (found, known) = (printable(rest), list(names));
                let place = if rest.is_empty() { "the end".into() } else { format!("`{found}`") };
                let wanted = coefficient.map_or(format!(" or one of {known}"), |_| String::new());
                return Err(fault(format!("at {place}, expected a number{wanted}")));
            }
            if !eat(&mut rest, '*') {
                break;
            }
        }
        match coefficient {
            Some(index) => multiples[index] += multiple,
            None => value -= multiple,
        }
        if rest.is_empty() {
            return Ok((multiples, value));
        }
        is_first = side > 0.0 && eat(&mut rest, '=');
        side = if is_first { -1.0 } else { side };
    }
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).inspect(|after| *rest = after.trim_start()).is_some()
}

/// Names may hold spaces and operators, so the longest that fits is the one meant.
fn name(rest: &mut &str, names: &[String]) -> Option<usize> {
    let ends_a_word =
        |after: &str| after.is_empty() || after.starts_with([' ', '+', '-', '*', '=']);
    let fits = |&index: &usize| rest.strip_prefix(names[index].as_str()).is_some_and(ends_a_word);
    let index = (0..names.len()).rev().filter(fits).max_by_key(|&index| names[index].len())?;
    *rest = rest[names[index].len()..].trim_start();
    Some(index)
}

fn number(rest: &mut &str) -> Option<f64> {
    let read = |end: usize| Some((end, rest.get(..end)?.parse::<f64>().ok()?));
    let (end, number) = (1..=rest.len().min(40)).rev().find_map(read)?;
    number.is_finite().then(|| {
        *rest = rest[end..].trim_start();
        number
    })
}
