//! The options of a penalty, which `glmfit fit` and `glmfit path` share.

use glmfit::{ClassKind, ElasticNet, Formula, PenalisedModel, SavedModel};

use crate::failure::{Outcome, first_given, refuse};
use crate::model_args::ModelArgs;
use crate::progress::Progress;
use crate::specification::FamilyName;

#[derive(clap::Args)]
#[command(next_help_heading = "Penalty")]
pub struct NetArgs {
    /// The mixture of the penalty: 1 is the lasso and 0 is ridge regression [default: 1]
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    l1_ratio: Option<f64>,

    /// Multiply the penalty on a term or a column; 0 leaves it free. May be repeated
    #[arg(long, value_name = "TERM=FACTOR", value_parser = named_factor)]
    penalty_factor: Vec<(String, f64)>,

    /// Penalise the coefficients as they are, not those of standardised columns
    #[arg(long, alias = "no-standardize")]
    no_standardise: bool,

    /// The same for one term or column. May be repeated
    #[arg(long, value_name = "TERM")]
    unscaled: Vec<String>,

    /// Give a factor a column for every level, so that all shrink to the mean. May be repeated
    #[arg(long, value_name = "FACTOR")]
    code_in_full: Vec<String>,

    /// Save only the terms that were selected, so that new data need only their columns
    #[arg(long, requires = "save")]
    prune: bool,
}

fn named_factor(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text.rsplit_once('=');
    let parsed = parts.and_then(|(name, factor)| Some((name.into(), factor.trim().parse().ok()?)));
    parsed.ok_or("give a term and a number, such as age=0")
}

impl NetArgs {
    /// Refuses these options in a fit that has no penalty.
    pub fn check_absent(&self) -> Outcome {
        let flag = first_given([
            (self.l1_ratio.is_some(), "--l1-ratio"),
            (!self.penalty_factor.is_empty(), "--penalty-factor"),
            (self.no_standardise, "--no-standardise"),
            (!self.unscaled.is_empty(), "--unscaled"),
            (!self.code_in_full.is_empty(), "--code-in-full"),
            (self.prune, "--prune"),
        ]);
        refuse(flag, "needs --penalty")
    }

    /// The model as it is to be saved.
    pub fn to_save(&self, model: &PenalisedModel) -> SavedModel {
        if self.prune { (&model.pruned()).into() } else { model.into() }
    }

    /// The options and the formula, checked before any data are read.
    pub fn model(&self, args: &ModelArgs, progress: &Progress) -> Outcome<(ElasticNet, Formula)> {
        refuse_beside_a_penalty(first_given([
            (args.firth, "--firth"),
            (args.solver.is_some(), "--solver"),
            (args.family == FamilyName::Ordinal, "--family ordinal"),
            (args.family == FamilyName::OneVersusRest, "--family one-versus-rest"),
        ]))?;
        let net = if args.family == FamilyName::Multinomial {
            args.check_for_classes(ClassKind::Multinomial, None)?;
            ElasticNet::multinomial()
        } else {
            args.link.iter().cloned().fold(ElasticNet::new(args.family()?), ElasticNet::link)
        };
        let net = self.l1_ratio.into_iter().fold(net, ElasticNet::l1_ratio);
        let net = self.unscaled.iter().fold(net, ElasticNet::unscaled);
        let net =
            self.penalty_factor.iter().fold(net, |net, (name, f)| net.penalty_factor(name, *f));
        let net = args.tolerance.into_iter().fold(net, ElasticNet::tolerance);
        let net = args.max_iterations.into_iter().fold(net, ElasticNet::max_iterations);
        let net = net.standardise(!self.no_standardise).observer(progress.observer("penalty", 1));
        Ok((net, self.code_in_full.iter().fold(args.formula(), Formula::code_in_full)))
    }
}

pub fn refuse_beside_a_penalty(flag: Option<&str>) -> Outcome {
    refuse(flag, "cannot be used with a penalty")
}
