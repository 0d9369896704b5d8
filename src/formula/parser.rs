//! From tokens to a tree, by precedence climbing.

use std::ops::Range;

use super::lexer::{self, Token};
use super::syntax::{self, Argument, Expr, Kind, OPERATORS, Operator, Precedence};
use super::{Formula, FormulaError};
use crate::error::{Error, Result};

/// The two sides of `response ~ terms`.
pub(super) fn formula(text: &str) -> Result<(Expr, Expr)> {
    let mut parser = Parser::new(text)?;
    if parser.token() == &Token::Sign("~") {
        return Err(parser.error("a response must come before `~`"));
    }
    let response = parser.expression(None)?;
    parser.expect("~", "expected `~` between the response and the terms")?;
    Ok((response, parser.last_expression()?))
}

/// An expression that stands alone.
pub(super) fn expression(text: &str) -> Result<Expr> {
    Parser::new(text)?.last_expression()
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self> {
        FormulaError::check_size("bytes of text", text.len() as u128, Formula::MAX_LENGTH)?;
        Ok(Self { text, tokens: lexer::tokens(text)?, at: 0, depth: 0 })
    }

    fn token(&self) -> &Token {
        &self.tokens[self.at].0
    }

    fn error(&self, reason: impl Into<String>) -> Error {
        FormulaError::syntax(self.text, &self.tokens[self.at].1, reason)
    }

    fn accept(&mut self, sign: &'static str) -> bool {
        let found = self.token() == &Token::Sign(sign);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &'static str, otherwise: &str) -> Result<()> {
        if self.accept(sign) { Ok(()) } else { Err(self.unexpected(otherwise)) }
    }

    fn unexpected(&self, otherwise: &str) -> Error {
        self.error(match self.token() {
            Token::Sign("=") => "write `==` to compare, and `~` after a response",
            Token::Name(_) | Token::Number(_) => {
                "expected an operator; put `backquotes` around a name with a space in it"
            }
            _ => otherwise,
        })
    }

    fn spanning(&self, first_token: usize, kind: Kind) -> Expr {
        Expr { kind, span: self.tokens[first_token].1.start..self.tokens[self.at - 1].1.end }
    }

    fn last_expression(&mut self) -> Result<Expr> {
        let expression = self.expression(None)?;
        match self.token() {
            Token::End => Ok(expression),
            Token::Sign(")") => Err(self.error("this bracket closes nothing")),
            _ => Err(self.unexpected("expected an operator or the end")),
        }
    }

    /// An expression whose operators all bind more tightly than `above`.
    fn expression(&mut self, above: Option<Precedence>) -> Result<Expr> {
        let start = self.at;
        let (first, mut rest) = (self.operand()?, Vec::new());
        while let Some(operator) = self.operator().filter(|next| Some(next.precedence) > above) {
            self.at += 1;
            let right = match operator.precedence {
                // Powers group from the right.
                Precedence::Power => self.nested(Some(Precedence::Sign))?,
                precedence => self.expression(Some(precedence))?,
            };
            rest.push((operator, right));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.spanning(start, Kind::Chain(first.into(), rest))
        })
    }

    fn operator(&self) -> Option<Operator> {
        OPERATORS.into_iter().find(|operator| self.token() == &Token::Sign(operator.sign))
    }

    fn nested(&mut self, above: Option<Precedence>) -> Result<Expr> {
        self.depth += 1;
        if self.depth > Formula::MAX_NESTING {
            let (depth, limit) = (self.depth, Formula::MAX_NESTING);
            return Err(self.error(format!("this nests {depth} deep, but the limit is {limit}")));
        }
        let expression = self.expression(above);
        self.depth -= 1;
        expression
    }

    fn operand(&mut self) -> Result<Expr> {
        let (start, token) = (self.at, self.token().clone());
        self.at += 1;
        let kind = match token {
            Token::Number(value) => Kind::Number(value),
            Token::Text(text) => Kind::Text(text),
            Token::Backquoted(name) => Kind::Name(name),
            Token::Name(name) if self.accept("(") => Kind::Call(name, self.arguments()?),
            Token::Name(name) => syntax::constant(&name).unwrap_or(Kind::Name(name)),
            Token::Sign("!") => Kind::Unary("!", self.nested(Some(Precedence::Not))?.into()),
            Token::Sign(sign @ ("+" | "-")) => {
                Kind::Unary(sign, self.nested(Some(Precedence::Sign))?.into())
            }
            Token::Sign("(") => {
                let inner = self.nested(None)?;
                self.expect(")", "expected `)`")?;
                Kind::Brackets(inner.into())
            }
            Token::Sign(_) | Token::End => {
                self.at = start;
                return Err(self.error("expected a column, a number or a call here"));
            }
        };
        Ok(self.spanning(start, kind))
    }

    fn arguments(&mut self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.accept(")") {
            if !arguments.is_empty() {
                self.expect(",", "expected `,` or `)`")?;
            }
            let name = match &self.tokens[self.at..] {
                [(Token::Name(name), _), (Token::Sign("="), _), ..] => Some(name.clone()),
                _ => None,
            };
            self.at += if name.is_some() { 2 } else { 0 };
            arguments.push(Argument { name, value: self.nested(None)? });
        }
        Ok(arguments)
    }
}
