//! Contours of values on a grid, by marching squares.

use std::collections::BTreeMap;

use ndarray::ArrayView2;

use super::Point;

/// A node of the grid, which has a border of missing nodes all round so that every contour closes.
type Node = (isize, isize);

/// The node at or above the level, and its neighbour that is not.
type Crossing = (Node, Node);

/// The part of a grid that is at or above one level.
pub(crate) struct Contour {
    /// Its outline. Holes wind the other way.
    pub rings: Vec<Vec<Point>>,
    /// The stretches of the outline that are at the level, and not just the edge of the values.
    pub lines: Vec<Vec<Point>>,
}

/// The contour of `values[[i, j]]`, the value at `(xs[i], ys[j])`. NaN marks a missing value.
pub(crate) fn contour(xs: &[f64], ys: &[f64], values: ArrayView2<f64>, level: f64) -> Contour {
    let value = |(i, j): Node| values.get([i as usize, j as usize]).copied().unwrap_or(f64::NAN);
    let is_inside = |node: Node| value(node) >= level;

    // Going round a cell, the outline runs from where the walk leaves the inside to where it returns.
    let mut next = BTreeMap::<Crossing, Crossing>::new();
    for i in -1..xs.len() as isize {
        for j in -1..ys.len() as isize {
            let corner = |k: usize| [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)][k % 4];
            for exit in (0..4).filter(|&k| is_inside(corner(k)) && !is_inside(corner(k + 1))) {
                let entry = (exit + 2..exit + 4).find(|&k| is_inside(corner(k)));
                let entry = entry.unwrap_or(exit + 4);
                next.insert((corner(exit), corner(exit + 1)), (corner(entry), corner(entry - 1)));
            }
        }
    }

    let position = |(i, j): Node| (xs[i as usize], ys[j as usize]);
    let is_at_level = |(_, outside): &Crossing| !value(*outside).is_nan();
    let place = |crossing: &Crossing| {
        let (inside, outside) = *crossing;
        if !is_at_level(crossing) {
            return position(inside);
        }
        let (from, to, drop) =
            (position(inside), position(outside), value(inside) - value(outside));
        let share = if drop.is_finite() { (value(inside) - level) / drop } else { 0.5 };
        (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
    };

    let mut contour = Contour { rings: Vec::new(), lines: Vec::new() };
    while let Some((first, second)) = next.pop_first() {
        let mut ring = vec![first];
        ring.extend(std::iter::successors(Some(second), |crossing| next.remove(crossing)));
        // Started on the edge of the values, if it has one, no line is cut in two.
        ring.pop();
        let start = ring.iter().position(|crossing| !is_at_level(crossing)).unwrap_or(0);
        ring.rotate_left(start);
        ring.push(ring[0]);

        let lines = ring.split(|crossing| !is_at_level(crossing)).filter(|line| line.len() > 1);
        contour.lines.extend(lines.map(|line| line.iter().map(place).collect::<Vec<_>>()));
        contour.rings.push(ring.iter().map(place).collect());
    }
    contour
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use ndarray::Array2;

    use super::*;

    fn of(f: impl Fn(f64, f64) -> f64, level: f64) -> Contour {
        let axis = ndarray::Array1::linspace(-2.0, 2.0, 81).to_vec();
        let values = Array2::from_shape_fn((81, 81), |(i, j)| f(axis[i], axis[j]));
        contour(&axis, &axis, values.view(), level)
    }

    fn signed_area(contour: &Contour) -> f64 {
        let edges = contour.rings.iter().flat_map(|ring| ring.windows(2));
        edges.map(|edge| 0.5 * (edge[0].0 * edge[1].1 - edge[1].0 * edge[0].1)).sum()
    }

    #[test]
    fn the_outside_of_a_circle_is_a_square_with_a_hole() {
        let contour = of(f64::hypot, 1.01);
        assert!((signed_area(&contour) - (16.0 - PI * 1.01 * 1.01)).abs() < 0.01);
        assert_eq!((contour.rings.len(), contour.lines.len()), (2, 1));
        assert!(contour.lines[0].iter().all(|&(x, y)| (x.hypot(y) - 1.01).abs() < 1e-3));
    }

    #[test]
    fn a_plane_gives_one_exact_line() {
        let contour = of(|x, y| x + 2.0 * y, 0.33);
        assert_eq!(contour.lines.len(), 1);
        assert!(contour.lines[0].iter().all(|&(x, y)| (x + 2.0 * y - 0.33).abs() < 1e-12));
    }

    #[test]
    fn the_edge_of_missing_values_is_no_line() {
        let contour = of(|x, _| if x < -0.01 { f64::NAN } else { 1.0 }, 0.0);
        assert!(contour.lines.is_empty());
        assert!((signed_area(&contour) - 8.0).abs() < 1e-9);
    }
}
