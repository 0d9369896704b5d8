//! `glmfit fit`

use crate::failure::Outcome;
use crate::fit_args::Args;
use crate::intervals::Method;
use crate::progress::Progress;
use crate::report::deliver;
use crate::{classes, penalised, stream};

pub fn run(mut args: Args) -> Outcome {
    args.saving.check(&args.model.source.data)?;
    if args.intervals.exponentiate {
        args.model.warn_unless_ratios();
    }
    if args.stream {
        stream::check(&args)?;
    }
    if let Some(lambda) = args.penalty {
        return penalised::run(lambda, &args);
    }
    args.net.check_absent()?;
    if let Some(kind) = args.model.family.classes() {
        return classes::run(kind, &args);
    }
    args.intervals.check(&args.robust)?;
    args.model.profiles_firth = args.intervals.interval != Some(Method::Wald);
    let progress = Progress::start();
    let (tidy, model) = if args.stream {
        let model = stream::fit(&args, &progress)?;
        (args.intervals.tidy_as_fitted(&model)?, model)
    } else {
        let (table, model) = args.robust.fit(&args.model, &progress)?;
        (args.intervals.tidy(&model, &table, &progress)?, model)
    };
    drop(progress);
    deliver(&model, tidy, &args.saving, args.json)
}
