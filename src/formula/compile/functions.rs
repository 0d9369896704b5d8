//! The functions that a formula may call.

use super::arguments::{Call, as_flag};
use super::{Categories, Compiler, Type, Typed};
use crate::error::Result;
use crate::formula::program::{Binary, Step, Unary};
use crate::formula::syntax::{Argument, Expr};
use crate::table::names::hint;
use crate::text::quoted;

const ELEMENTWISE: [(&str, Unary); 10] = [
    ("log2", Unary::Log2),
    ("log10", Unary::Log10),
    ("log1p", Unary::Log1p),
    ("exp", Unary::Exp),
    ("sqrt", Unary::Sqrt),
    ("abs", Unary::Abs),
    ("floor", Unary::Floor),
    ("ceiling", Unary::Ceiling),
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
];

/// The other names, for suggestions.
const OTHERS: &str = "I log factor relevel cut poly ns bs scale offset ifelse is.na pmin pmax \
                      as.factor as.numeric mean sd median min max quantile cbind";

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        whole: &Expr,
        function: &str,
        arguments: &[Argument],
    ) -> Result<Typed> {
        let function = function.strip_prefix("splines::").unwrap_or(function);
        let call = Call { whole, function, arguments };
        let only = |compiler: &Self| compiler.arguments(call, "x", []).map(|(x, [])| x);
        if let Some(&(_, unary)) = ELEMENTWISE.iter().find(|(name, _)| *name == function) {
            return Ok(self.number(only(self)?)?.then(Step::Unary(unary)).typed(Type::Number));
        }
        match function {
            "I" => self.identity(only(self)?),
            "as.numeric" => Ok(self.number(only(self)?)?.typed(Type::Number)),
            "is.na" => {
                let typed = self.compile(only(self)?)?;
                self.check_no_stray_cell(&typed)?;
                Ok(typed.program.then(Step::Unary(Unary::IsMissing)).typed(Type::Boolean))
            }
            "log" => self.log(call),
            "scale" => self.scale(call),
            "pmin" => self.extreme(call, Binary::Minimum),
            "pmax" => self.extreme(call, Binary::Maximum),
            "ifelse" => self.if_else(call),
            "mean" | "sd" | "median" | "min" | "max" | "quantile" => self.summary(call),
            "factor" | "as.factor" => self.factor(call),
            "relevel" => self.relevel(call),
            "cut" => self.cut(call),
            "poly" => self.polynomial(call),
            "ns" | "bs" => self.spline(call),
            "offset" => Err(self.invalid(whole, "offset() must be a term of its own")),
            "cbind" => Err(self.invalid(whole, "cbind() can only be the response")),
            "c" | "seq" => Err(self.invalid(whole, "a list cannot be used here")),
            _ => {
                let known = OTHERS.split(' ').chain(ELEMENTWISE.map(|(name, _)| name));
                let (name, hint) = (quoted(function), hint(function, known));
                Err(self.invalid(whole, format!("there is no function {name}; {hint}")))
            }
        }
    }

    /// The argument of a call that takes one number, such as `offset`.
    pub fn only_argument<'e>(&self, whole: &'e Expr, function: &'e str) -> Result<&'e Expr> {
        let arguments = whole.call_to(function).unwrap_or_default();
        Ok(self.arguments(Call { whole, function, arguments }, "x", [])?.0)
    }

    fn identity(&mut self, x: &Expr) -> Result<Typed> {
        let typed = self.compile(x)?;
        if x.call_to("factor").is_none() {
            self.check_no_stray_cell(&typed)?;
        }
        Ok(typed)
    }

    fn log(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [base]) = self.arguments(call, "x", ["base"])?;
        let (x, log) = (self.number(x)?, Step::Unary(Unary::Log));
        let program = match base.map(|base| self.number(base)).transpose()? {
            None => x.then(log),
            // As in R, these two are exact at the powers of the base.
            Some(base) if base.0 == [Step::constant(2.0)] => x.then(Step::Unary(Unary::Log2)),
            Some(base) if base.0 == [Step::constant(10.0)] => x.then(Step::Unary(Unary::Log10)),
            Some(base) => {
                x.then(log.clone()).and(base.then(log)).then(Step::Binary(Binary::Divide))
            }
        };
        Ok(program.typed(Type::Number))
    }

    /// (x − center) / scale, by default the mean and the standard deviation.
    fn scale(&mut self, call: Call<'_>) -> Result<Typed> {
        let (x, [centre, scale]) = self.arguments(call, "x", ["center", "scale"])?;
        let program = self.number(x)?;
        let sample = self.sample(&program, x)?;
        let mut choose = |argument: Option<&Expr>, learnt: f64, neutral: f64| match argument {
            None => Ok(learnt),
            Some(given) => match as_flag(given) {
                Some(wanted) => Ok(if wanted { learnt } else { neutral }),
                None => self.scalar(given),
            },
        };
        let centre = choose(centre, sample.mean(), 0.0)?;
        let scale = choose(scale, sample.spread_about(centre), 1.0)?;
        if !scale.is_normal() {
            return Err(self.invalid(call.whole, "a column that does not vary cannot be scaled"));
        }
        let centred = program.then(Step::constant(centre)).then(Step::Binary(Binary::Subtract));
        Ok(centred
            .then(Step::constant(scale))
            .then(Step::Binary(Binary::Divide))
            .typed(Type::Number))
    }

    fn extreme(&mut self, call: Call<'_>, function: Binary) -> Result<Typed> {
        if let Some(named) = call.arguments.iter().find(|argument| argument.name.is_some()) {
            return Err(self.invalid(&named.value, "pmin() and pmax() take no named arguments"));
        }
        let mut values = call.arguments.iter().map(|argument| &argument.value);
        let mut program = self.number(self.required(call, values.next(), "x")?)?;
        for value in values {
            program = program.and(self.number(value)?).then(Step::Binary(function));
        }
        Ok(program.typed(Type::Number))
    }

    fn if_else(&mut self, call: Call<'_>) -> Result<Typed> {
        let (test, [yes, no]) = self.arguments(call, "test", ["yes", "no"])?;
        let (yes, no) = (self.required(call, yes, "yes")?, self.required(call, no, "no")?);
        let (test, a, b) = (self.number(test)?, self.identity(yes)?, self.identity(no)?);
        let is_na = |typed: &Typed| typed.program.0.len() == 1 && typed.program.makes_missing();
        let (a_is_na, b_is_na) = (is_na(&a), is_na(&b));
        let kind = match (a.kind, b.kind) {
            (kind @ (Type::Boolean | Type::Categories(_)), _) if b_is_na => kind,
            (_, kind @ (Type::Boolean | Type::Categories(_))) if a_is_na => kind,
            (Type::Boolean, Type::Boolean) => Type::Boolean,
            (Type::Number | Type::Boolean, Type::Number | Type::Boolean) => Type::Number,
            (Type::Categories(a), Type::Categories(b)) if a.text && b.text => {
                let mut levels = [a.levels, b.levels].concat();
                levels.sort_by(|a, b| a.label.cmp(&b.label));
                let levels = super::factors::merged(levels);
                Type::Categories(Categories { levels, text: true, ordered: false })
            }
            _ => return Err(self.invalid(call.whole, "both choices must be numbers, or both text")),
        };
        Ok(test.and(a.program).and(b.program).then(Step::IfElse).typed(kind))
    }

    /// A statistic of the training data, which new data then reuse.
    fn summary(&mut self, call: Call<'_>) -> Result<Typed> {
        let values = if call.function == "quantile" {
            self.quantiles(call)?
        } else {
            let (x, [na_rm]) = self.arguments(call, "x", ["na.rm="])?;
            let sample = self.summarised(x, na_rm)?;
            match call.function {
                "mean" => vec![sample.mean()],
                "sd" => vec![sample.spread_about(sample.mean())],
                "min" => vec![sample.range()[0]],
                "max" => vec![sample.range()[1]],
                _ => sample.quantiles(&[0.5])?,
            }
        };
        match values[..] {
            [value] => Ok(Typed::new(Step::constant(value), Type::Number)),
            _ => Err(self.invalid(call.whole, "a list cannot be used here")),
        }
    }
}
