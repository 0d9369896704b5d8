//! The tree of an expression, and its spelling in term names.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::table::{Table, cell};

/// How tightly an operator binds, loosest first, as in R.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Special,
    Colon,
    Sign,
    Power,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Operator {
    pub sign: &'static str,
    pub precedence: Precedence,
    /// Whether R prints spaces around it.
    spaced: bool,
}

const fn operator(sign: &'static str, precedence: Precedence, spaced: bool) -> Operator {
    Operator { sign, precedence, spaced }
}

pub(super) const OPERATORS: [Operator; 19] = [
    operator("|", Precedence::Or, true),
    operator("||", Precedence::Or, true),
    operator("&", Precedence::And, true),
    operator("&&", Precedence::And, true),
    operator("==", Precedence::Comparison, true),
    operator("!=", Precedence::Comparison, true),
    operator("<", Precedence::Comparison, true),
    operator("<=", Precedence::Comparison, true),
    operator(">", Precedence::Comparison, true),
    operator(">=", Precedence::Comparison, true),
    operator("+", Precedence::Sum, true),
    operator("-", Precedence::Sum, true),
    operator("*", Precedence::Product, true),
    operator("/", Precedence::Product, false),
    operator("%in%", Precedence::Special, true),
    operator("%%", Precedence::Special, false),
    operator("%/%", Precedence::Special, false),
    operator(":", Precedence::Colon, false),
    operator("^", Precedence::Power, false),
];

#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub kind: Kind,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Name(String),
    Number(f64),
    Boolean(bool),
    Text(String),
    Brackets(Box<Expr>),
    Unary(&'static str, Box<Expr>),
    /// Operators applied from left to right. A list, so that a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Call(String, Vec<Argument>),
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub name: Option<String>,
    pub value: Expr,
}

pub(super) fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_') || is_combining_mark(c)
}

/// The constant that a word spells, if it does.
pub(super) fn constant(word: &str) -> Option<Kind> {
    Some(match word {
        "TRUE" | "FALSE" => Kind::Boolean(word == "TRUE"),
        "Inf" => Kind::Number(f64::INFINITY),
        "NA" => Kind::Number(f64::NAN),
        _ => return None,
    })
}

/// As [`constant`], for the words whose place R lets a column take. Only their own spelling does
/// so: a column `t` is not `T`.
pub(super) fn constant_unless_column(word: &str, table: &Table) -> Option<Kind> {
    let kind = match word {
        "T" | "F" => Kind::Boolean(word == "T"),
        "pi" => Kind::Number(std::f64::consts::PI),
        _ => return None,
    };
    table.find(word).is_none_or(|position| table.names()[position] != word).then_some(kind)
}

impl Expr {
    pub fn column(name: &str, span: Range<usize>) -> Self {
        Self { kind: Kind::Name(name.into()), span }
    }

    /// The arguments, if this is a call to `function`.
    pub fn call_to(&self, function: &str) -> Option<&[Argument]> {
        match &self.kind {
            Kind::Call(name, arguments) if name == function => Some(arguments),
            _ => None,
        }
    }

    /// The names in the expression, from left to right.
    pub fn names(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Name(name) => vec![name],
            Kind::Number(_) | Kind::Boolean(_) | Kind::Text(_) => Vec::new(),
            Kind::Brackets(inner) | Kind::Unary(_, inner) => inner.names(),
            Kind::Chain(first, rest) => {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, next)| next));
                operands.flat_map(Self::names).collect()
            }
            Kind::Call(_, arguments) => arguments.iter().flat_map(|a| a.value.names()).collect(),
        }
    }

    /// The expression as R prints it.
    pub fn label(&self) -> String {
        self.spelt(&quoted_name)
    }

    /// As `label`, with each name spelt by `name`.
    pub fn spelt(&self, name: &dyn Fn(&str) -> String) -> String {
        match &self.kind {
            Kind::Name(text) => name(text),
            Kind::Number(value) if value.is_nan() => "NA".into(),
            Kind::Number(value) => cell::short(cell::rounded(*value)),
            Kind::Boolean(value) => if *value { "TRUE" } else { "FALSE" }.into(),
            Kind::Text(text) => in_quotes(text, '"'),
            Kind::Brackets(inner) => format!("({})", inner.spelt(name)),
            Kind::Unary(sign, inner) => format!("{sign}{}", inner.spelt(name)),
            Kind::Chain(first, rest) => rest.iter().fold(first.spelt(name), |text, (op, next)| {
                let space = if op.spaced { " " } else { "" };
                text + space + op.sign + space + &next.spelt(name)
            }),
            Kind::Call(function, arguments) => {
                let spelt = |argument: &Argument| match &argument.name {
                    Some(key) => format!("{key} = {}", argument.value.spelt(name)),
                    None => argument.value.spelt(name),
                };
                format!(
                    "{function}({})",
                    arguments.iter().map(spelt).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

fn quoted_name(name: &str) -> String {
    let starts_well = name.starts_with(|c: char| c.is_alphabetic() || c == '.')
        && !name.strip_prefix('.').unwrap_or(name).starts_with(|c: char| c.is_ascii_digit());
    let plain = starts_well && name.chars().all(is_name_part) && constant(name).is_none();
    if plain { name.into() } else { in_quotes(name, '`') }
}

fn in_quotes(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\\', r"\\").replace(quote, &format!("\\{quote}")))
}
