//! Where an expression takes a column's cells as they were typed, and not by their values.

use super::syntax::{Expr, Kind, Operator};

/// Whether the rest of a chain matches its first operand against text.
pub(super) fn compares_with_text(rest: &[(Operator, Expr)]) -> bool {
    rest.first().is_some_and(|(operator, next)| {
        is_text(next) && matches!(operator.sign, "==" | "!=" | "%in%")
    })
}

fn is_text(expression: &Expr) -> bool {
    matches!(expression.kind, Kind::Text(_))
        || expression.call_to("c").is_some_and(|list| list.iter().any(|item| is_text(&item.value)))
}

impl Expr {
    /// The columns that it makes a factor of, or compares with text.
    pub(super) fn codes(&self) -> Vec<&str> {
        self.codes_within(false)
    }

    fn codes_within(&self, as_typed: bool) -> Vec<&str> {
        match &self.kind {
            Kind::Name(name) if as_typed => vec![name],
            Kind::Brackets(inner) | Kind::Unary(_, inner) => inner.codes(),
            Kind::Chain(first, rest) => {
                let mut names = first.codes_within(compares_with_text(rest));
                names.extend(rest.iter().flat_map(|(_, next)| next.codes()));
                names
            }
            Kind::Call(function, arguments) => {
                let makes_factor = matches!(function.as_str(), "factor" | "as.factor" | "relevel");
                arguments.iter().flat_map(|item| item.value.codes_within(makes_factor)).collect()
            }
            _ => Vec::new(),
        }
    }
}
