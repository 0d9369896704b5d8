//! The pass over the rows: the only place where a family meets a design.

mod block;
mod deviance;
mod frame;
mod fused;
mod likelihood;
mod moments;
mod pass;
mod position;
mod response;
mod rows;
mod survey;

pub(crate) use block::{Block, Cost, Direction, Scratch};
pub(crate) use deviance::{Deviance, Evaluation, check_width};
pub(crate) use frame::Frame;
pub(crate) use fused::Fused;
pub(crate) use likelihood::Likelihood;
pub(crate) use moments::{Measure, Moments, Shape, Weigh};
pub(crate) use pass::{Elsewhere, Pass, Request, from_bytes, to_bytes};
pub(crate) use position::{Doubt, Position};
pub(crate) use response::{AboutTheMean, Saturated};
pub(crate) use rows::Rows;
pub(crate) use survey::{Summary, Survey};
