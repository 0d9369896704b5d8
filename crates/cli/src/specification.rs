//! The formula and the options that say what model to fit, wherever its rows are.

use clap::ValueEnum;
use glmfit::solver::{GradientDescent, Irls, Lbfgs};
use glmfit::{ClassKind, Family, Formula, Glm, GlmBuilder, Link};

use crate::failure::{Failure, Outcome, first_given, refuse};
use crate::output::warn;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Specification {
    /// The model in R's notation, in quotes: 'y ~ x + factor(group)'
    pub formula: String,

    /// The distribution of the response
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Model")]
    pub family: FamilyName,

    /// identity, log, logit, probit, cloglog, loglog, cauchit, inverse, negative-inverse,
    /// inverse-squared or sqrt [default: the family's usual one]
    #[arg(long, help_heading = "Model")]
    pub link: Option<Link>,

    /// Tweedie's variance power
    #[arg(long, value_name = "P", allow_negative_numbers = true, help_heading = "Model")]
    pub power: Option<f64>,

    /// The negative binomial's shape [default: estimated]
    #[arg(long, allow_negative_numbers = true, help_heading = "Model")]
    pub theta: Option<f64>,

    /// Logistic regression by Firth's method, whose estimates stay finite under separation
    #[arg(long, help_heading = "Model")]
    pub firth: bool,

    /// Whether a fit by Firth's method is to have its own tests and limits.
    #[arg(skip)]
    pub profiles_firth: bool,

    /// Prior weights: precisions, or the trials behind a proportion
    #[arg(long, value_name = "COLUMN", help_heading = "Model")]
    pub weights: Option<String>,

    /// How many times each row occurs
    #[arg(long, value_name = "COLUMN", help_heading = "Model")]
    pub frequency: Option<String>,

    /// The level of a two-level response to model [default: the second]
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true, help_heading = "Model")]
    pub event: Option<String>,

    /// How to find the maximum [default: irls]
    #[arg(long, help_heading = "Solver")]
    pub solver: Option<SolverName>,

    /// The solver's threshold for convergence
    #[arg(long, value_name = "T", allow_negative_numbers = true, help_heading = "Solver")]
    pub tolerance: Option<f64>,

    /// Give up after this many iterations
    #[arg(long, value_name = "N", help_heading = "Solver")]
    pub max_iterations: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FamilyName {
    #[default]
    Gaussian,
    Binomial,
    Poisson,
    Gamma,
    InverseGaussian,
    Quasibinomial,
    Quasipoisson,
    Exponential,
    NegativeBinomial,
    Tweedie,
    Multinomial,
    OneVersusRest,
    Ordinal,
}

impl FamilyName {
    /// The kind of model, if it is one for several classes.
    pub fn classes(self) -> Option<ClassKind> {
        match self {
            Self::Multinomial => Some(ClassKind::Multinomial),
            Self::OneVersusRest => Some(ClassKind::OneVersusRest),
            Self::Ordinal => Some(ClassKind::Ordinal),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SolverName {
    Irls,
    GradientDescent,
    Lbfgs,
}

impl Specification {
    /// The formula, with the columns that the flags give a part.
    pub fn formula(&self) -> Formula {
        self.formula_from(&self.formula)
    }

    /// The same for another formula.
    pub fn formula_from(&self, text: &str) -> Formula {
        let formula = Formula::new(text);
        let formula = self.weights.iter().fold(formula, Formula::weights);
        let formula = self.frequency.iter().fold(formula, Formula::frequencies);
        self.event.iter().fold(formula, Formula::event)
    }

    /// The column that measures the size of a level.
    pub fn level_weights(&self) -> Option<&str> {
        self.frequency.as_deref().or(self.weights.as_deref())
    }

    pub fn family(&self) -> Outcome<Family> {
        if self.power.is_some() && self.family != FamilyName::Tweedie {
            return Err(Failure::usage("--power is only for --family tweedie"));
        }
        if self.theta.is_some() && self.family != FamilyName::NegativeBinomial {
            return Err(Failure::usage("--theta is only for --family negative-binomial"));
        }
        let needs = |value: Option<f64>, message| value.ok_or_else(|| Failure::usage(message));
        Ok(match self.family {
            FamilyName::Gaussian => Family::Gaussian,
            FamilyName::Binomial => Family::Binomial,
            FamilyName::Poisson => Family::Poisson,
            FamilyName::Gamma => Family::Gamma,
            FamilyName::InverseGaussian => Family::InverseGaussian,
            FamilyName::Quasibinomial => Family::QuasiBinomial,
            FamilyName::Quasipoisson => Family::QuasiPoisson,
            FamilyName::Exponential => Family::Exponential,
            FamilyName::NegativeBinomial => {
                let message = "θ cannot be estimated with these options, so give --theta";
                Family::NegativeBinomial { theta: needs(self.theta, message)? }
            }
            FamilyName::Tweedie => {
                Family::Tweedie { power: needs(self.power, "this family needs --power")? }
            }
            FamilyName::Multinomial | FamilyName::OneVersusRest | FamilyName::Ordinal => {
                return Err(Failure::usage(
                    "the multinomial, one-versus-rest and ordinal models are fitted only by \
                     `glmfit fit` and, for the multinomial, `glmfit path`",
                ));
            }
        })
    }

    /// The family, link and solver, with each iteration shown as progress.
    pub fn builder(&self, progress: &Progress) -> Outcome<GlmBuilder> {
        let estimates_theta = self.family == FamilyName::NegativeBinomial && self.theta.is_none();
        let builder = match estimates_theta && self.power.is_none() {
            true => Glm::negative_binomial(),
            false => Glm::builder(self.family()?),
        };
        if self.firth && self.family != FamilyName::Binomial {
            return Err(Failure::usage("--firth is only for --family binomial"));
        }
        let builder = match (self.firth, self.profiles_firth) {
            (true, true) => builder.firth(),
            (true, false) => builder.firth_wald(),
            (false, _) => builder,
        };
        let builder = self.link.iter().cloned().fold(builder, GlmBuilder::link);
        let builder = self.tolerance.into_iter().fold(builder, GlmBuilder::tolerance);
        let builder = self.max_iterations.into_iter().fold(builder, GlmBuilder::max_iterations);
        let builder = match self.solver {
            None => builder,
            Some(SolverName::Irls) => builder.solver(Irls::default()),
            Some(SolverName::GradientDescent) => builder.solver(GradientDescent::default()),
            Some(SolverName::Lbfgs) => builder.solver(Lbfgs::default()),
        };
        Ok(builder.observer(progress.observer("iteration", 0)))
    }

    /// Exponentiated coefficients look like ratios under any link, as when --family is forgotten.
    pub fn warn_unless_ratios(&self) {
        let link = self.link.clone().or_else(|| Some(self.family().ok()?.default_link()));
        if let Some(link) = link
            && !matches!(link, Link::Log | Link::Logit | Link::CLogLog)
        {
            warn(format_args!(
                "under the {link} link, exponentiated coefficients are neither odds ratios nor \
                 rate ratios; see --family and --link"
            ));
        }
    }

    /// Refuses the flags that no model of several classes takes, and `other` if there is one.
    pub fn check_for_classes(&self, kind: ClassKind, other: Option<&str>) -> Outcome {
        let own = first_given([
            (!matches!(self.link, None | Some(Link::Logit)), "a --link other than logit"),
            (!matches!(self.solver, None | Some(SolverName::Irls)), "a --solver other than irls"),
            (self.power.is_some(), "--power"),
            (self.theta.is_some(), "--theta"),
            (self.firth, "--firth"),
            (self.event.is_some(), "--event"),
        ]);
        refuse(own.or(other), format_args!("cannot be used with --family {kind}"))
    }
}
