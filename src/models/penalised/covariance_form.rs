//! The quadratic model as a stored XᵀWX, whose steps cost nothing for each row.

use std::sync::Arc;

use rayon::prelude::*;

use super::descent::{Descent, Quadratic, damped};
use super::loss::{ByRow, pair_weights, row_totals, total};
use super::working::Working;
use crate::design::cross_products;
use crate::linalg::{UpdatedCholesky, long_dot};
use crate::simd::vectorised;

/// XᵀWX for the working set, at the weights of some earlier point.
pub(super) struct CovarianceForm {
    curvatures: Arc<ByRow>,
    matrix: Vec<Vec<f64>>,
    face: Face,
}

/// The factor of H plus the ridge, for the free coefficients.
#[derive(Default)]
struct Face {
    factor: UpdatedCholesky,
    /// The members in the factor's order, each with the ridge that it was given.
    members: Vec<(usize, f64)>,
}

struct Model<'a> {
    matrix: &'a [Vec<f64>],
    step: Vec<f64>,
}

impl Quadratic for Model<'_> {
    fn diagonal(&self, j: usize) -> f64 {
        self.matrix[j][j]
    }

    fn bend(&self, j: usize) -> f64 {
        vectorised!(simd => long_dot(simd, &self.matrix[j], &self.step))
    }

    fn shift(&mut self, j: usize, change: f64) {
        self.step[j] += change;
    }
}

impl CovarianceForm {
    pub fn new(working: &Working, curvatures: Arc<ByRow>) -> Self {
        let mut form = Self { curvatures, matrix: Vec::new(), face: Face::default() };
        form.catch_up(working);
        form
    }

    /// Borders the matrix with the members that have joined the working set.
    pub fn catch_up(&mut self, working: &Working) {
        let (known, size) = (self.matrix.len(), working.len());
        self.matrix.resize_with(size, || Vec::with_capacity(size + size / 8));
        self.matrix.iter_mut().for_each(|row| row.resize(size, 0.0));
        let mut places = vec![Vec::new(); working.predictors];
        working.members.iter().enumerate().for_each(|(j, (at, _))| places[at.predictor].push(j));
        let column = |&j: &usize| &*working.members[j].1;
        let totals = row_totals(&self.curvatures);
        for (k, own) in places.iter().enumerate() {
            let new = &own[own.partition_point(|&j| j < known)..];
            for (c, others) in places.iter().enumerate().filter(|_| !new.is_empty()) {
                let reach = |j: &usize| others.partition_point(|other| other <= j);
                let left: Vec<_> = new.iter().map(|j| (column(j), reach(j))).collect();
                let right: Vec<_> = others.iter().map(column).collect();
                if left.iter().all(|&(_, reach)| reach == 0) {
                    continue;
                }
                let weights = pair_weights(&self.curvatures, &totals, k, c);
                let products = cross_products(&left, &right, &weights);
                for (&j, products) in new.iter().zip(products) {
                    for (&other, product) in others.iter().zip(products) {
                        (self.matrix[j][other], self.matrix[other][j]) = (product, product);
                    }
                }
            }
        }
        let typical = total(&self.curvatures);
        (known..size).for_each(|j| self.matrix[j][j] = damped(self.matrix[j][j], typical));
    }

    /// Follows the working set in dropping the members that are not `kept`.
    pub fn retain(&mut self, kept: &[bool]) {
        self.face.retain(|j| kept[j]);
        let places: Vec<_> = (0..kept.len()).filter(|&j| kept[j]).collect();
        self.face.members.iter_mut().for_each(|(j, _)| *j = places.partition_point(|at| at < j));
        super::retain(&mut self.matrix, kept);
        self.matrix.iter_mut().for_each(|row| super::retain(row, kept));
    }

    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let rows = self.matrix.par_iter().with_min_len(200);
        rows.map(|row| vectorised!(simd => long_dot(simd, row, v))).collect()
    }

    /// (H + ridge)⁻¹v on the face of the last minimum, and zero elsewhere.
    pub fn solve_on_face(&self, v: &[f64]) -> Vec<f64> {
        let Face { factor, members } = &self.face;
        let solved = factor.solve(&members.iter().map(|&(j, _)| v[j]).collect::<Vec<_>>());
        let mut all = vec![0.0; v.len()];
        members.iter().zip(solved).for_each(|(&(j, _), value)| all[j] = value);
        all
    }

    /// Coordinate descent finds which coefficients are not zero, and Newton's step their values.
    pub fn minimise(&mut self, descent: &mut Descent) {
        let size = self.matrix.len();
        let mut model = Model { matrix: &self.matrix, step: vec![0.0; size] };
        for round in 0..50 {
            self.face.follow(&self.matrix, descent);
            let bend = |j| if round == 0 { 0.0 } else { model.bend(j) };
            let pull = self.face.members.iter().map(|&(j, _)| descent.pull(j, bend(j))).collect();
            self.face.descend(pull, descent, &mut model);
            let mut flips = descent.sweep(&mut model, true).flips;
            if flips == 0 {
                break;
            }
            for _ in 0..8 {
                if flips > 4 + size / 16 {
                    flips = descent.sweep(&mut model, false).flips;
                }
            }
        }
    }
}

impl Face {
    fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        for index in (0..self.members.len()).rev() {
            if !is_kept(self.members[index].0) {
                self.members.remove(index);
                self.factor.remove(index);
            }
        }
    }

    /// Makes this the factor for the descent's free coefficients: by updates if they are few.
    fn follow(&mut self, matrix: &[Vec<f64>], descent: &Descent) {
        let ridge = &descent.penalty.ridge;
        let mut is_member = vec![false; matrix.len()];
        self.members.iter().for_each(|&(j, _)| is_member[j] = true);
        let changes = (0..matrix.len()).filter(|&j| is_member[j] != descent.is_free(j)).count();
        let free = (0..matrix.len()).filter(|&j| descent.is_free(j));
        let is_outdated = |&(j, old): &(usize, f64)| (old - ridge[j]).abs() > 1e-13 * old;
        if changes > 8 + self.members.len() / 8 || self.members.iter().any(is_outdated) {
            let members: Vec<_> = free.clone().map(|j| (j, ridge[j])).collect();
            let mut square = Vec::with_capacity(members.len().pow(2));
            for (index, &(j, ridge)) in members.iter().enumerate() {
                square.extend(members.iter().map(|&(k, _)| matrix[j][k]));
                square[index * (members.len() + 1)] += ridge;
            }
            if let Some(factor) = UpdatedCholesky::new(square, members.len()) {
                return *self = Self { factor, members };
            }
            (*self, is_member) = (Self::default(), vec![false; matrix.len()]);
        }
        self.retain(|j| descent.is_free(j));
        for j in free.filter(|&j| !is_member[j]) {
            let column = self.members.iter().map(|&(k, _)| matrix[j][k]).collect();
            self.factor.push(column, matrix[j][j] + ridge[j]);
            self.members.push((j, ridge[j]));
        }
    }

    /// Steps to the minimum on the face. A coefficient that reaches zero on the way stays there.
    fn descend(&mut self, mut pull: Vec<f64>, descent: &mut Descent, model: &mut Model) {
        loop {
            let direction = self.factor.solve(&pull);
            let (mut share, mut stopped) = (1.0, None);
            for (index, (&(j, _), change)) in self.members.iter().zip(&direction).enumerate() {
                let old = descent.coefficients[j];
                if !descent.penalty.is_smooth_between(j, old, old + share * change) {
                    (share, stopped) = (if old == 0.0 { 0.0 } else { -old / change }, Some(index));
                }
            }
            for (index, (&(j, _), change)) in self.members.iter().zip(&direction).enumerate() {
                let (old, new) =
                    (descent.coefficients[j], descent.coefficients[j] + share * change);
                let is_zero =
                    stopped == Some(index) || !descent.penalty.is_smooth_between(j, old, new);
                descent.set(model, j, if is_zero { 0.0 } else { new });
            }
            if stopped.is_none() {
                return;
            }
            let kept: Vec<_> = self.members.iter().map(|&(j, _)| descent.is_free(j)).collect();
            super::retain(&mut pull, &kept);
            pull.iter_mut().for_each(|pull| *pull *= 1.0 - share);
            self.retain(|j| descent.is_free(j));
        }
    }
}
