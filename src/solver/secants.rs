//! Curvature learnt from how the gradient changed over recent steps.

use std::collections::VecDeque;

use super::objective::Point;
use crate::linalg::{add_scaled, difference, dot};

struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

pub(super) struct Secants {
    recent: VecDeque<Secant>,
    capacity: usize,
}

impl Secants {
    pub fn new(capacity: usize) -> Self {
        Self { recent: VecDeque::new(), capacity }
    }

    pub fn clear(&mut self) {
        self.recent.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.recent.is_empty()
    }

    /// Learns from a step. One along which the objective is not convex voids what was known.
    pub fn push(&mut self, from: &Point, to: &Point) {
        let step = difference(&to.coefficients, &from.coefficients);
        let change = difference(&to.gradient, &from.gradient);
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            self.recent.push_front(Secant { step, change, curvature });
            self.recent.truncate(self.capacity);
        } else {
            self.clear();
        }
    }

    /// The multiple of `inverse` that best fits the latest step (Barzilai and Borwein).
    pub fn scale(&self, inverse: impl Fn(&[f64]) -> Vec<f64>) -> Option<f64> {
        self.recent.front().map(|last| last.curvature / dot(&last.change, &inverse(&last.change)))
    }

    /// −H⁻¹g, where H⁻¹ is `scale × inverse` with a BFGS update for each step.
    pub fn step(
        &self,
        gradient: &[f64],
        scale: f64,
        inverse: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let mut rest: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::new();
        for secant in &self.recent {
            let share = dot(&secant.step, &rest) / secant.curvature;
            add_scaled(&mut rest, -share, &secant.change);
            shares.push(share);
        }
        let mut step = inverse(&rest);
        step.iter_mut().for_each(|entry| *entry *= scale);
        for (secant, share) in self.recent.iter().zip(shares).rev() {
            let excess = share - dot(&secant.change, &step) / secant.curvature;
            add_scaled(&mut step, excess, &secant.step);
        }
        step
    }
}
