//! Keeping a picture small whatever the number of rows. Positions are in pixels.

use std::collections::HashSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Point;

/// How far a simplified line may stray.
const TOLERANCE: f64 = 0.12;

const MAX_VERTICES: usize = 4000;

/// The side of the squares that each show a point if they hold any, as a share of the frame.
const CELL: f64 = 1.0 / 25.0;

/// The indices to draw of `count` points, whose places in the unit square `place` gives.
///
/// Beyond `budget` these are a fixed random sample, which shows the density, and then one point
/// in each part of the square that the sample missed, so that no outlier is lost.
pub(super) fn sample(count: usize, budget: usize, place: impl Fn(usize) -> Point) -> Vec<usize> {
    if count <= budget {
        return (0..count).collect();
    }
    let cell = |index: usize| {
        let (x, y) = place(index);
        ((x / CELL) as u8, (y / CELL) as u8)
    };
    // On the default stream it would pick just the rows whose jitter or quantile residual was low.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    random.set_stream(u64::MAX);
    let share = budget as f64 / count as f64;
    let mut chosen: Vec<usize> = (0..count).filter(|_| random.random_bool(share)).collect();
    let mut shown: HashSet<_> = chosen.iter().map(|&index| cell(index)).collect();
    chosen.extend((0..count).filter(|&index| shown.insert(cell(index))));
    chosen
}

/// Fewer points along the same line (Douglas and Peucker).
pub(super) fn simplify(points: &[Point]) -> Vec<Point> {
    let Some(&last) = points.last() else { return Vec::new() };
    // The two cheap cuts bound the work of the exact one.
    let mut points = points.to_vec();
    points.dedup_by(|next, kept| (next.0 - kept.0).hypot(next.1 - kept.1) < 3.0 * TOLERANCE);
    let stride = points.len().div_ceil(MAX_VERTICES);
    let points: Vec<Point> = points.into_iter().step_by(stride).chain([last]).collect();

    let mut kept = vec![points[0]];
    let mut spans = vec![(0, points.len() - 1)];
    while let Some((start, end)) = spans.pop() {
        let furthest = (start + 1..end)
            .map(|index| (index, distance(points[index], points[start], points[end])))
            .max_by(|a, b| a.1.total_cmp(&b.1));
        match furthest {
            Some((index, gap)) if gap > TOLERANCE => spans.extend([(index, end), (start, index)]),
            _ => kept.push(points[end]),
        }
    }
    kept
}

/// The distance from a point to the segment between two others.
fn distance(point: Point, start: Point, end: Point) -> f64 {
    let (dx, dy) = (end.0 - start.0, end.1 - start.1);
    let (px, py) = (point.0 - start.0, point.1 - start.1);
    let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
    (px - along * dx).hypot(py - along * dy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_keeps_the_lone_outlier() {
        let place = |index| if index == 77_777 { (0.9, 0.9) } else { (0.1, 0.1) };
        let chosen = sample(100_000, 100, place);
        assert!(chosen.contains(&77_777) && chosen.len() < 150);
    }

    #[test]
    fn a_sample_is_independent_of_other_seeded_draws() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let draws: Vec<f64> = (0..100_000).map(|_| random.random()).collect();
        let chosen = sample(draws.len(), 1000, |_| (0.5, 0.5));
        let mean = chosen.iter().map(|&index| draws[index]).sum::<f64>() / chosen.len() as f64;
        assert!((mean - 0.5).abs() < 0.04);
    }

    #[test]
    fn a_line_keeps_only_its_corners() {
        let tent: Vec<_> = (0..=200).map(f64::from).map(|x| (x, (x - 100.0).abs())).collect();
        assert_eq!(simplify(&tent), [(0.0, 100.0), (100.0, 0.0), (200.0, 100.0)]);
    }
}
