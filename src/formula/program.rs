//! The arithmetic of one variable, as steps on a stack. Tables and single records both run it.
//!
//! Every value is an `f64`: NaN is missing, booleans are 0 and 1, and text is its [`text_key`].

use serde::{Deserialize, Serialize};

use crate::text::composed;

/// The most values that a program may hold at once.
pub(super) const STACK_DEPTH: usize = 64;
pub(super) type Stack = [f64; STACK_DEPTH];

/// A whole number below 2⁵³ that stands for a piece of text: the FNV-1a hash of its [`composed`] form.
/// Saved models hold these, so the function cannot change.
pub(super) fn text_key(text: &str) -> f64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = composed(text).bytes().fold(0xcbf2_9ce4_8422_2325, step);
    ((hash ^ (hash >> 53)) & ((1 << 53) - 1)) as f64
}

/// A number that survives JSON even if it is infinite or NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Spelling", try_from = "Spelling")]
pub(crate) struct Real(pub f64);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number")]
enum Spelling {
    Finite(f64),
    Other(String),
}

impl From<Real> for Spelling {
    fn from(Real(value): Real) -> Self {
        if value.is_finite() { Self::Finite(value) } else { Self::Other(value.to_string()) }
    }
}

impl TryFrom<Spelling> for Real {
    type Error = std::num::ParseFloatError;

    fn try_from(spelling: Spelling) -> Result<Self, Self::Error> {
        match spelling {
            Spelling::Finite(value) => Ok(Self(value)),
            Spelling::Other(word) => word.parse().map(Self),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Unary {
    Negate,
    Not,
    IsMissing,
    Log,
    Log2,
    Log10,
    Log1p,
    Exp,
    Sqrt,
    Abs,
    Floor,
    Ceiling,
    Sin,
    Cos,
}

impl Unary {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Not => truth(x == 0.0, x, x),
            Self::IsMissing => x.is_nan().into(),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Log1p => x.ln_1p(),
            Self::Exp => x.exp(),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Floor => x.floor(),
            Self::Ceiling => x.ceil(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Quotient,
    Minimum,
    Maximum,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
}

impl Binary {
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let is_true = |x: f64| x.abs() > 0.0;
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
            Self::Modulo => modulo(a, b),
            Self::Quotient => quotient(a, b),
            Self::Minimum | Self::Maximum if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Minimum => a.min(b),
            Self::Maximum => a.max(b),
            Self::Equal => truth(a == b, a, b),
            Self::Unequal => truth(a != b, a, b),
            Self::Less => truth(a < b, a, b),
            Self::AtMost => truth(a <= b, a, b),
            Self::Greater => truth(a > b, a, b),
            Self::AtLeast => truth(a >= b, a, b),
            // One side can settle these even if the other is missing.
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            Self::And => truth(true, a, b),
            Self::Or if is_true(a) || is_true(b) => 1.0,
            Self::Or => truth(false, a, b),
        }
    }
}

/// The exact remainder, with the sign of `b`.
fn modulo(a: f64, b: f64) -> f64 {
    let remainder = a % b;
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder + 0.0 }
}

/// ⌊a / b⌋ of the exact ratio, which for 1 and the double nearest to 0.1 is just under 10.
fn quotient(a: f64, b: f64) -> f64 {
    let rough = (a / b).floor();
    if rough.mul_add(-b, a) / b < 0.0 { rough - 1.0 } else { rough }
}

fn truth(holds: bool, a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { holds.into() }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    Input(usize),
    Constant(Real),
    Unary(Unary),
    Binary(Binary),
    /// Takes a condition and two values.
    IfElse,
    /// Whether the value is in an ascending list.
    OneOf {
        list: Vec<Real>,
        if_missing: Real,
    },
    /// Makes the values in an ascending list missing.
    Omit(Vec<Real>),
    /// The index of the interval that holds the value, which is missing outside the breaks.
    Band {
        breaks: Vec<Real>,
        closed_right: bool,
        close_ends: bool,
    },
}

impl Step {
    pub fn constant(value: f64) -> Self {
        Self::Constant(Real(value))
    }

    pub fn one_of(values: Vec<f64>, if_missing: f64) -> Self {
        let list = ascending(values.into_iter().filter(|v| !v.is_nan()).map(Real).collect());
        Self::OneOf { list, if_missing: Real(if_missing) }
    }

    pub fn omit(values: Vec<Real>) -> Self {
        Self::Omit(ascending(values))
    }

    fn operands(&self) -> usize {
        match self {
            Self::Input(_) | Self::Constant(_) => 0,
            Self::Unary(_) | Self::OneOf { .. } | Self::Omit(_) | Self::Band { .. } => 1,
            Self::Binary(_) => 2,
            Self::IfElse => 3,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Program(pub Vec<Step>);

impl Program {
    /// The value for one row, whose inputs `input` gives. The program must be [sound](Self::is_sound).
    #[inline]
    pub fn run(&self, input: impl Fn(usize) -> f64, stack: &mut Stack) -> f64 {
        let mut height = 0;
        for step in &self.0 {
            let at = height - step.operands();
            let x = stack[at];
            stack[at] = match step {
                Step::Input(index) => input(*index),
                Step::Constant(value) => value.0,
                Step::Unary(function) => function.apply(x),
                Step::Binary(function) => function.apply(x, stack[at + 1]),
                Step::IfElse if x.is_nan() => x,
                Step::IfElse => stack[if x == 0.0 { at + 2 } else { at + 1 }],
                Step::OneOf { if_missing, .. } if x.is_nan() => if_missing.0,
                Step::OneOf { list, .. } => holds(list, x).into(),
                Step::Omit(list) if holds(list, x) => f64::NAN,
                Step::Omit(_) => x,
                Step::Band { breaks, closed_right, close_ends } => {
                    band(x, breaks, *closed_right, *close_ends)
                }
            };
            height = at + 1;
        }
        stack[0]
    }

    /// Whether it reads only the first `inputs` inputs, fits the stack and leaves one value.
    pub fn is_sound(&self, inputs: usize) -> bool {
        let after = |height: usize, step: &Step| {
            height.checked_sub(step.operands()).map(|at| at + 1).filter(|&h| h <= STACK_DEPTH)
        };
        self.inputs().all(|input| input < inputs) && self.0.iter().try_fold(0, after) == Some(1)
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|step| if let Step::Input(at) = step { Some(*at) } else { None })
    }

    /// The input that the program passes on unchanged, if that is all it does.
    pub fn bare_input(&self) -> Option<usize> {
        if let [Step::Input(input)] = self.0[..] { Some(input) } else { None }
    }

    /// As [`bare_input`](Self::bare_input), though some values may be omitted.
    pub fn whole_input(&self) -> Option<usize> {
        if let [Step::Input(input), Step::Omit(_)] = self.0[..] {
            Some(input)
        } else {
            self.bare_input()
        }
    }

    /// Whether it can make a missing value on purpose, out of inputs that are present.
    pub fn makes_missing(&self) -> bool {
        self.0.iter().any(|step| match step {
            Step::Constant(value) => value.0.is_nan(),
            step => matches!(step, Step::Band { .. } | Step::Omit(_)),
        })
    }
}

fn ascending(mut list: Vec<Real>) -> Vec<Real> {
    list.sort_by(|a, b| a.0.total_cmp(&b.0));
    list
}

fn holds(list: &[Real], x: f64) -> bool {
    list.get(list.partition_point(|value| value.0 < x)) == Some(&Real(x))
}

fn band(x: f64, breaks: &[Real], closed_right: bool, close_ends: bool) -> f64 {
    let passed = breaks.partition_point(|edge| if closed_right { edge.0 < x } else { edge.0 <= x });
    if (1..breaks.len()).contains(&passed) {
        (passed - 1) as f64
    } else if close_ends && breaks.first() == Some(&Real(x)) {
        0.0
    } else if close_ends && breaks.last() == Some(&Real(x)) {
        breaks.len() as f64 - 2.0
    } else {
        f64::NAN
    }
}
