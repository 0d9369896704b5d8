//! The words and signs of a formula.

use std::ops::Range;

use super::FormulaError;
use super::syntax::{OPERATORS, is_name_part};
use crate::error::Result;
use crate::text::{composed, quoted};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Name(String),
    Backquoted(String),
    Number(f64),
    Text(String),
    Sign(&'static str),
    End,
}

const PUNCTUATION: [&str; 6] = ["(", ")", ",", "~", "=", "!"];

/// The tokens with their places. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = token(rest, first).map_err(|reason| {
            FormulaError::syntax(text, &(start..start + first.len_utf8()), reason)
        })?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

fn token(text: &str, first: char) -> Result<(Token, usize), String> {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        return number(text);
    }
    if is_name_part(first) {
        // R's package of splines may be named before its functions.
        let rest = text.strip_prefix("splines::").unwrap_or(text);
        let length = text.len() - rest.trim_start_matches(is_name_part).len();
        return Ok((Token::Name(composed(&text[..length]).into()), length));
    }
    if matches!(first, '`' | '"' | '\'') {
        let (content, length) = between_quotes(text, first).ok_or("this quote is not closed")?;
        let token = if first == '`' { Token::Backquoted(content) } else { Token::Text(content) };
        return Ok((token, length));
    }
    if text.starts_with("**") {
        return Ok((Token::Sign("^"), 2));
    }
    let signs = OPERATORS.iter().map(|operator| operator.sign).chain(PUNCTUATION);
    match signs.filter(|sign| text.starts_with(sign)).max_by_key(|sign| sign.len()) {
        Some(sign) => Ok((Token::Sign(sign), sign.len())),
        None => Err(format!(
            "{} has no meaning here; put `backquotes` around a name that holds it",
            quoted(&first.to_string())
        )),
    }
}

fn number(text: &str) -> Result<(Token, usize), String> {
    let exponent_sign = |at: usize, c| matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E']);
    let end = text.char_indices().find(|&(at, c)| !(is_name_part(c) || exponent_sign(at, c)));
    let word = &text[..end.map_or(text.len(), |(at, _)| at)];
    match word.strip_suffix('L').unwrap_or(word).parse() {
        Ok(value) => Ok((Token::Number(value), word.len())),
        Err(_) => Err(format!(
            "{} is not a number; put `backquotes` around a name that starts with a digit",
            quoted(word)
        )),
    }
}

/// A backslash protects a quote or another backslash.
fn between_quotes(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut content, mut chars) = (String::new(), text.char_indices().skip(1).peekable());
    loop {
        let (at, c) = chars.next()?;
        if c == quote {
            return Some((composed(&content).into(), at + 1));
        }
        let escaped = chars.next_if(|&(_, next)| c == '\\' && "\\`\"'".contains(next));
        content.push(escaped.map_or(c, |(_, next)| next));
    }
}
