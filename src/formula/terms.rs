//! The algebra of terms (Wilkinson and Rogers, 1973), with R's order and choice of contrasts.

use foldhash::{HashMap, HashSet};

use super::syntax::{Expr, Kind, constant_unless_column};
use super::{Formula, FormulaError};
use crate::error::{Error, Result};
use crate::table::Table;

/// The most variables in one interaction.
pub(super) const MAX_ORDER: usize = 32;
/// Bounds the time spent on products that mostly repeat or cancel.
const MAX_STEPS: usize = 40 * Formula::MAX_COLUMNS;

/// The variables of a term, as ascending indices.
pub(super) type Set = Vec<usize>;

pub(super) struct Terms {
    /// In order of first appearance. Some may belong to removed terms only.
    pub variables: Vec<Expr>,
    /// Main effects first, then by the number of variables.
    pub terms: Vec<Set>,
    pub offsets: Vec<Expr>,
    pub intercept: bool,
}

/// Expands the right side of a formula. `.` stands for the table's columns that are not in `taken`.
pub(super) fn expand(text: &str, right: &Expr, table: &Table, taken: &[&str]) -> Result<Terms> {
    let mut algebra = Algebra {
        text,
        table,
        taken: taken.iter().filter_map(|name| column_of(name, table)).collect(),
        known: HashMap::default(),
        steps: 0,
        found: Terms { variables: vec![], terms: vec![], offsets: vec![], intercept: true },
    };
    let mut terms = algebra.expand(right, Role::Added)?;
    terms.sort_by_key(Vec::len);
    Ok(Terms { terms, ..algebra.found })
}

/// Spells an expression with the table's own names, so that `Age` and `age` are one variable.
pub(super) fn identity(expression: &Expr, table: &Table) -> String {
    expression.spelt(&|name| column_of(name, table).map_or(name.into(), |at| format!("#{at}")))
}

fn column_of(name: &str, table: &Table) -> Option<usize> {
    table.find(name).filter(|_| constant_unless_column(name, table).is_none())
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Added,
    Removed,
}

impl Role {
    fn opposite(self) -> Self {
        if self == Self::Added { Self::Removed } else { Self::Added }
    }
}

struct Algebra<'a> {
    text: &'a str,
    table: &'a Table,
    taken: HashSet<usize>,
    known: HashMap<String, usize>,
    steps: usize,
    found: Terms,
}

impl Algebra<'_> {
    fn expand(&mut self, expression: &Expr, role: Role) -> Result<Vec<Set>> {
        Ok(match &expression.kind {
            Kind::Number(value) if *value == 0.0 || *value == 1.0 => {
                self.found.intercept = (*value == 1.0) == (role == Role::Added);
                Vec::new()
            }
            Kind::Name(name) if name == "." => {
                let names = self.table.names();
                self.spend(names.len())?;
                let free: Vec<_> = (0..names.len()).filter(|at| !self.taken.contains(at)).collect();
                let column = |at: usize| Expr::column(&names[at], expression.span.clone());
                distinct(free.into_iter().map(|at| self.variable(&column(at))))?
            }
            Kind::Call(name, _) if name == "offset" => {
                if role == Role::Removed {
                    return Err(self.invalid(expression, "write a negative offset as offset(-x)"));
                }
                if self.known.insert(identity(expression, self.table), usize::MAX).is_none() {
                    self.found.offsets.push(expression.clone());
                }
                Vec::new()
            }
            Kind::Name(_) | Kind::Call(..) => vec![self.variable(expression)],
            Kind::Brackets(inner) | Kind::Unary("+", inner) => self.expand(inner, role)?,
            Kind::Unary("-", inner) => self.expand(inner, role.opposite()).map(|_| Vec::new())?,
            Kind::Unary(..) => vec![self.variable(expression)],
            Kind::Chain(first, rest) => {
                let algebraic = |sign| ["+", "-", "*", "/", ":", "^", "%in%"].contains(&sign);
                match rest.iter().map(|(operator, _)| operator.sign).find(|&sign| !algebraic(sign))
                {
                    Some("|" | "||") => {
                        let reason = "random effects are not supported; for `or`, write I(a | b)";
                        return Err(self.invalid(expression, reason));
                    }
                    Some(_) => vec![self.variable(expression)],
                    None => {
                        self.chain(first, rest.iter().map(|(op, next)| (op.sign, next)), role)?
                    }
                }
            }
            Kind::Text(_) => {
                return Err(self.invalid(expression, "a name goes in `backquotes`, not in quotes"));
            }
            Kind::Number(_) | Kind::Boolean(_) => {
                let reason = "the only constant terms are 0 and 1; put arithmetic inside I()";
                return Err(self.invalid(expression, reason));
            }
        })
    }

    fn chain<'e>(
        &mut self,
        first: &Expr,
        rest: impl Iterator<Item = (&'e str, &'e Expr)>,
        role: Role,
    ) -> Result<Vec<Set>> {
        let mut left = self.expand(first, role)?;
        for (sign, next) in rest {
            if sign == "^" {
                left = self.power(left, next)?;
                continue;
            }
            let right = self.expand(next, if sign == "-" { role.opposite() } else { role })?;
            if !matches!(sign, "+" | "-") && (left.is_empty() || right.is_empty()) {
                let reason = "only variables can interact; put arithmetic inside I()";
                return Err(self.invalid(if right.is_empty() { next } else { first }, reason));
            }
            let all_of = |terms: &[Set]| [union(&terms.concat(), &[])];
            match sign {
                "+" => {
                    self.spend(right.len())?;
                    left.extend(right);
                }
                "-" => {
                    // Far cheaper for each term than a product.
                    self.spend(left.len() / 16)?;
                    let removed: HashSet<Set> = right.into_iter().collect();
                    left.retain(|term| !removed.contains(term));
                }
                ":" => left = self.product(&left, &right)?,
                "%in%" => left = self.product(&left, &all_of(&right))?,
                "/" => left.extend(self.product(&all_of(&left), &right)?),
                _ => {
                    let crossed = self.product(&left, &right)?;
                    left = distinct(left.into_iter().chain(right).chain(crossed))?;
                }
            }
        }
        distinct(left)
    }

    fn power(&mut self, base: Vec<Set>, exponent: &Expr) -> Result<Vec<Set>> {
        let order = match exponent.kind {
            Kind::Number(order) if order >= 1.0 && order.fract() == 0.0 => order as usize,
            _ => {
                let reason = "terms are crossed to a whole power; put arithmetic inside I()";
                return Err(self.invalid(exponent, reason));
            }
        };
        let order = order.min(base.len());
        // The ways to choose up to `order` of the terms, unless there are fewer sets of variables.
        let (mut ways, mut asked) = (1.0, 0.0);
        for chosen in 0..order {
            ways *= (base.len() - chosen) as f64 / (chosen + 1) as f64;
            asked += ways;
        }
        let variables = base.iter().flatten().collect::<HashSet<_>>().len();
        let asked = f64::min(asked, (variables as f64).exp2() - 1.0).round();
        FormulaError::check_size("terms", asked as u128, Formula::MAX_COLUMNS)?;
        (1..order).try_fold(base.clone(), |terms, _| self.cross(&base, &terms))
    }

    fn product(&mut self, left: &[Set], right: &[Set]) -> Result<Vec<Set>> {
        let asked = left.len() as u128 * right.len() as u128;
        FormulaError::check_size("terms", asked, Formula::MAX_COLUMNS)?;
        self.cross(left, right)
    }

    fn cross(&mut self, left: &[Set], right: &[Set]) -> Result<Vec<Set>> {
        self.spend(left.len() * right.len())?;
        let longest = left.iter().chain(right).map(Vec::len).max().unwrap_or(0);
        check_order(longest)?;
        let terms = distinct(left.iter().flat_map(|a| right.iter().map(move |b| union(a, b))))?;
        check_order(terms.iter().map(Vec::len).max().unwrap_or(0))?;
        Ok(terms)
    }

    fn variable(&mut self, expression: &Expr) -> Set {
        let variables = &mut self.found.variables;
        vec![*self.known.entry(identity(expression, self.table)).or_insert_with(|| {
            variables.push(expression.clone());
            variables.len() - 1
        })]
    }

    fn spend(&mut self, steps: usize) -> Result<(), FormulaError> {
        self.steps += steps;
        FormulaError::check_size("steps of expansion", self.steps as u128, MAX_STEPS)
    }

    fn invalid(&self, expression: &Expr, reason: &str) -> Error {
        FormulaError::invalid(self.text, &expression.span, reason)
    }
}

fn check_order(order: usize) -> Result<(), FormulaError> {
    FormulaError::check_size("variables in one interaction", order as u128, MAX_ORDER)
}

fn union(a: &[usize], b: &[usize]) -> Set {
    let mut set = [a, b].concat();
    set.sort();
    set.dedup();
    set
}

fn distinct(terms: impl IntoIterator<Item = Set>) -> Result<Vec<Set>> {
    let mut seen = HashSet::default();
    let terms: Vec<Set> = terms.into_iter().filter(|term| seen.insert(term.clone())).collect();
    FormulaError::check_size("terms", terms.len() as u128, Formula::MAX_COLUMNS)?;
    Ok(terms)
}

/// For each variable of each term, whether it needs a column for every level. Contrasts are enough
/// when the rest of the term is empty or lies within an earlier term (Chambers and Hastie, 1992).
pub(super) fn needs_all_levels(terms: &[Set]) -> Vec<Vec<bool>> {
    let mut earlier_with: HashMap<usize, Vec<&Set>> = HashMap::default();
    let mut needs = Vec::new();
    for term in terms {
        let uncovered = |&variable: &usize| {
            let rest = || term.iter().filter(move |&&other| other != variable);
            let candidates = rest().map(|other| earlier_with.get(other).map_or(&[][..], |v| v));
            candidates.min_by_key(|candidates| candidates.len()).is_some_and(|candidates| {
                !candidates.iter().any(|earlier| rest().all(|other| earlier.contains(other)))
            })
        };
        needs.push(term.iter().map(uncovered).collect());
        term.iter().for_each(|&variable| earlier_with.entry(variable).or_default().push(term));
    }
    needs
}
