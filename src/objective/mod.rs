//! The pass over the rows: the only place where a family meets a design.

mod deviance;
mod frame;
mod likelihood;
mod moments;
mod pass;
mod rows;
mod survey;

pub(crate) use deviance::{Deviance, Evaluation};
pub(crate) use frame::Frame;
pub(crate) use likelihood::Likelihood;
pub(crate) use moments::{Moments, Shape, Weigh};
pub(crate) use rows::{Block, Cost, Direction, Rows, Scratch};
pub(crate) use survey::{Summary, Survey};
