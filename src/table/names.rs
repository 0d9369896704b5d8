//! Finding a column by its name, and naming it in a message.

use std::collections::HashMap;

use super::TableError;
use crate::text::{composed, quoted};

/// What the spellings of one name have in common.
fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// Tests whether a name is one of these, in some spelling.
#[cfg(any(feature = "csv", feature = "parquet"))]
pub(crate) fn is_among(names: &[impl AsRef<str>]) -> impl Fn(&str) -> bool {
    let names: foldhash::HashSet<_> = names.iter().map(|name| folded(name.as_ref())).collect();
    move |name| names.contains(&folded(name))
}

/// Distinct names, found in constant time.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    list: Vec<String>,
    by_folded: HashMap<String, Vec<usize>>,
}

impl Names {
    pub fn as_slice(&self) -> &[String] {
        &self.list
    }

    pub fn push(&mut self, name: &str) -> Result<(), TableError> {
        let name = composed(name).into_owned();
        let alike = self.by_folded.entry(folded(&name)).or_default();
        if alike.iter().any(|&position| self.list[position] == name) {
            return Err(TableError::RepeatedName { name });
        }
        alike.push(self.list.len());
        self.list.push(name);
        Ok(())
    }

    pub fn remove(&mut self, removed: usize) {
        self.list.remove(removed);
        for alike in self.by_folded.values_mut() {
            alike.retain(|&position| position != removed);
            alike.iter_mut().for_each(|position| *position -= usize::from(*position > removed));
        }
    }

    /// The positions of the names that equal `name` in some letter case.
    pub fn alike(&self, name: &str) -> &[usize] {
        self.by_folded.get(&folded(name)).map_or(&[], Vec::as_slice)
    }

    /// The name itself, or else the only one that is alike.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = composed(name);
        match self.alike(&name) {
            &[only] => Some(only),
            several => several.iter().copied().find(|&position| self.list[position] == name),
        }
    }

    /// `others` are further candidates for the suggestion that comes with an error.
    pub fn position(&self, name: &str, others: &[String]) -> Result<usize, TableError> {
        self.find(name).ok_or_else(|| match *self.alike(name) {
            [first, second, ..] => TableError::AmbiguousName {
                name: name.into(),
                first: self.list[first].clone(),
                second: self.list[second].clone(),
            },
            _ if others.iter().any(|other| other == name) => {
                let hint = "the file has it, but it is not among the columns that were read".into();
                TableError::UnknownColumn { name: name.into(), hint }
            }
            _ => {
                let known = self.list.iter().chain(others).map(String::as_str);
                TableError::UnknownColumn { name: name.into(), hint: hint(name, known) }
            }
        })
    }
}

/// Suggests the nearest of the `known` names, or lists the first of them if none is near.
pub(crate) fn hint<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    const LISTED: usize = 12;
    let start = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let wanted = start(name);
    let nearest = known
        .clone()
        .map(|other| (strsim::normalized_damerau_levenshtein(&wanted, &start(other)), other))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    match nearest {
        Some((likeness, other)) if likeness >= 0.5 => format!("did you mean {}?", quoted(other)),
        Some(_) => {
            let listed: Vec<String> = known.clone().take(LISTED).map(quoted).collect();
            let more = if known.count() > LISTED { " and more" } else { "" };
            format!("the choices are {}{more}", listed.join(", "))
        }
        None => "there are none".into(),
    }
}
