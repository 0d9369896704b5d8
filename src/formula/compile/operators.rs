//! Arithmetic, comparisons and `%in%`.

use super::arguments::Constant;
use super::{Categories, Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::codes::compares_with_text;
use crate::formula::program::{Binary, Step, Unary, text_key};
use crate::formula::syntax::{Expr, Kind, Operator, Precedence};
use crate::table::{DecimalMark, cell};

fn binary(sign: &str) -> Option<Binary> {
    Some(match sign {
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "/" => Binary::Divide,
        "^" => Binary::Power,
        "%%" => Binary::Modulo,
        "%/%" => Binary::Quotient,
        "==" => Binary::Equal,
        "!=" => Binary::Unequal,
        "<" => Binary::Less,
        "<=" => Binary::AtMost,
        ">" => Binary::Greater,
        ">=" => Binary::AtLeast,
        "&" | "&&" => Binary::And,
        "|" | "||" => Binary::Or,
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Typed> {
        let mut left =
            if compares_with_text(rest) { self.as_typed(first)? } else { self.compile(first)? };
        for (operator, next) in rest {
            left = match binary(operator.sign) {
                None if operator.sign == "%in%" => self.membership(left, first, next)?,
                None => {
                    return Err(self.invalid(next, "`:` makes a list, which cannot be used here"));
                }
                Some(function) if operator.precedence == Precedence::Comparison => {
                    self.comparison((left, first), function, next)?
                }
                Some(function) => {
                    let operands = self.as_number(left, first)?.and(self.number(next)?);
                    let logical = matches!(function, Binary::And | Binary::Or);
                    let kind = if logical { Type::Boolean } else { Type::Number };
                    operands.then(Step::Binary(function)).typed(kind)
                }
            };
        }
        Ok(left)
    }

    fn comparison(&mut self, left: (Typed, &Expr), function: Binary, next: &Expr) -> Result<Typed> {
        let ((left, first), right) = (left, self.compile(next)?);
        let equality = matches!(function, Binary::Equal | Binary::Unequal);
        let program = match (&left.kind, &right.kind, &next.kind) {
            (Type::Categories(categories), _, Kind::Text(text)) if !equality => {
                let keys = self.in_order(categories, function, text, next)?;
                return Ok(left.program.then(Step::one_of(keys, f64::NAN)).typed(Type::Boolean));
            }
            (Type::Categories(_), _, Kind::Text(_) | Kind::Number(_))
            | (Type::Number | Type::Boolean, _, Kind::Text(_))
                if equality =>
            {
                let keys = self.keys(&left, first, next)?;
                let mut program = left.program.then(Step::one_of(keys, f64::NAN));
                program.0.extend((function == Binary::Unequal).then_some(Step::Unary(Unary::Not)));
                return Ok(program.typed(Type::Boolean));
            }
            (Type::Categories(a), Type::Categories(b), _) if equality && a.text && b.text => {
                left.program.and(right.program)
            }
            _ => self.as_number(left, first)?.and(self.as_number(right, next)?),
        };
        Ok(program.then(Step::Binary(function)).typed(Type::Boolean))
    }

    /// The keys of the levels that sort before or after `text`, as dates in ISO form do.
    fn in_order(
        &self,
        categories: &Categories,
        function: Binary,
        text: &str,
        place: &Expr,
    ) -> Result<Vec<f64>> {
        if !self.this_table_only {
            return Err(self.invalid(place, "text has no order; list the levels after %in%"));
        }
        let labels = || categories.levels.iter().map(|level| level.label.as_str());
        let rank = labels().position(|label| label == text).filter(|_| categories.ordered);
        let holds = |at: usize, label: &str| {
            let order = rank.map_or(label.cmp(text), |rank| at.cmp(&rank));
            function.apply((order as i8).into(), 0.0) == 1.0
        };
        let levels = categories.levels.iter().enumerate().filter(|(at, l)| holds(*at, &l.label));
        Ok(levels.flat_map(|(_, level)| level.keys.iter().map(|key| key.0)).collect())
    }

    /// Unlike `==`, `%in%` is never missing.
    fn membership(&mut self, left: Typed, first: &Expr, list: &Expr) -> Result<Typed> {
        let keys = self.keys(&left, first, list)?;
        let if_missing = keys.iter().any(|key| key.is_nan()).into();
        Ok(left.program.then(Step::one_of(keys, if_missing)).typed(Type::Boolean))
    }

    /// The values of `left` that mean the items of a list.
    fn keys(&mut self, left: &Typed, first: &Expr, list: &Expr) -> Result<Vec<f64>> {
        let items = self.constants(list)?;
        let is_na = |item: &Constant| matches!(item, Constant::Number(value) if value.is_nan());
        let mut keys = Vec::from_iter(items.iter().any(is_na).then_some(f64::NAN));
        match &left.kind {
            Type::Basis(_) => return Err(self.invalid(first, "this is several columns")),
            Type::Categories(categories) => {
                if items.iter().any(|item| matches!(item, Constant::Number(_)) && !is_na(item)) {
                    self.check_no_stray_cell(left)?;
                }
                for (item, known) in items.iter().zip(categories.keys_of(&items)) {
                    // New data may have text that the training data lacked.
                    let is_new = known.is_empty() && categories.text && !is_na(item);
                    keys.extend(is_new.then(|| text_key(&item.label())));
                    keys.extend(known.iter().map(|key| key.0));
                }
            }
            Type::Number | Type::Boolean => {
                let value = |item: &Constant| match item {
                    Constant::Number(value) => Some(*value),
                    Constant::Boolean(truth) => Some((*truth).into()),
                    Constant::Text(text) => {
                        cell::number(text, DecimalMark::Point).or(cell::boolean(text))
                    }
                };
                keys.extend(items.iter().filter_map(value).filter(|value| !value.is_nan()));
            }
        }
        Ok(keys)
    }
}
