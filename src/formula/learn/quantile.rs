//! Exact quantiles in bounded memory: a histogram, then finer ones of the bins that hold the ranks.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::formula::levels::bits;
use crate::formula::program::Real;

/// The bins that the histograms of one reply share, and the fewest that any is left with.
const BINS: usize = 1 << 14;
const FEWEST_BINS: usize = 1 << 6;

/// The least and the greatest of a range of [keys](key).
pub(super) type Window = [u64; 2];

/// An integer that sorts as the number does.
fn key(value: f64) -> u64 {
    let bits = bits(value);
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

fn value(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key & !(1 << 63) } else { !key })
}

/// The occupied bins in order, each with the range and the count of its values. Keys share a bin if
/// they agree but for their last `shift` bits, so that any two histograms line up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Histogram {
    shift: u32,
    bins: Vec<(Window, Real)>,
}

impl Histogram {
    /// One for each of some ascending windows that do not overlap, with a bin for each value.
    pub fn within(windows: &[Window], pairs: impl Iterator<Item = (f64, f64)>) -> Vec<Self> {
        let mut histograms = vec![Self::default(); windows.len()];
        for (key, count) in pairs.map(|(x, count)| (key(x), count)) {
            let at = windows.partition_point(|&[_, high]| high < key);
            if windows.get(at).is_some_and(|&[low, _]| low <= key) {
                histograms[at].bins.push(([key; 2], Real(count)));
            }
        }
        for histogram in &mut histograms {
            histogram.bins.par_sort_unstable_by_key(|&([low, _], _)| low);
            histogram.join(0);
        }
        histograms
    }

    pub fn merge(&mut self, other: Self) {
        self.bins.extend(other.bins);
        self.bins.sort_by_key(|&([low, _], _)| low);
        self.join(self.shift.max(other.shift));
    }

    pub fn keep_small(histograms: &mut [Self]) {
        let limit = FEWEST_BINS.max(BINS / histograms.len().max(1));
        for histogram in histograms.iter_mut().filter(|histogram| histogram.bins.len() > limit) {
            // The shift at which each bin would join the next.
            let joins = |pair: &[(Window, Real)]| (pair[0].0[0] ^ pair[1].0[0]).ilog2() + 1;
            let mut shifts: Vec<u32> = histogram.bins.windows(2).map(joins).collect();
            let needed = shifts.len() - limit;
            histogram.join(*shifts.select_nth_unstable(needed).1);
        }
    }

    fn join(&mut self, shift: u32) {
        self.shift = shift;
        self.bins.dedup_by(|([low, high], count), (kept, total)| {
            let is_same_bin = *low >> shift == kept[0] >> shift;
            if is_same_bin {
                (kept[1], total.0) = (kept[1].max(*high), total.0 + count.0);
            }
            is_same_bin
        });
    }

    /// Turns each bin's count into that of all the values up to its end.
    fn accumulate(&mut self) {
        let mut total = 0.0;
        for (_, count) in &mut self.bins {
            total += count.0;
            count.0 = total;
        }
    }
}

/// The value of some rank, counted from 1 within the window that is known to hold it.
#[derive(Clone, Copy)]
struct Search {
    window: Window,
    rank: f64,
}

impl Search {
    fn narrow(&mut self, accumulated: &Histogram) {
        let bins = &accumulated.bins;
        let Some(last) = bins.len().checked_sub(1) else { return self.window[1] = self.window[0] };
        let at = bins.partition_point(|(_, up_to)| up_to.0 < self.rank).min(last);
        self.rank -= at.checked_sub(1).map_or(0.0, |before| bins[before].1.0);
        self.window = bins[at].0;
    }
}

/// R's default quantiles (type 7) of the values within `range`, written out in full, or `None` if
/// there are none. Each call of `histograms` narrows the search by at least six bits.
pub(super) fn quantiles(
    range: [f64; 2],
    probabilities: &[f64],
    histograms: impl Fn(Vec<Window>) -> Result<Vec<Histogram>>,
) -> Result<Option<Vec<f64>>> {
    let accumulated = |windows: &[Window]| -> Result<Vec<Histogram>> {
        let mut histograms = histograms(windows.into())?;
        histograms.iter_mut().for_each(Histogram::accumulate);
        Ok(histograms)
    };
    if probabilities.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let mut windows = vec![range.map(key)];
    let mut found = accumulated(&windows)?;
    let Some(&(_, Real(size))) = found[0].bins.last() else { return Ok(None) };
    let ranks: Vec<f64> = probabilities.iter().map(|p| 1.0 + (size - 1.0).max(0.0) * p).collect();
    let around = ranks.iter().flat_map(|rank| [rank.floor(), rank.ceil()]);
    let mut searches: Vec<_> = around.map(|rank| Search { window: windows[0], rank }).collect();
    loop {
        for search in &mut searches {
            if let Ok(at) = windows.binary_search(&search.window) {
                search.narrow(&found[at]);
            }
        }
        windows = searches.iter().map(|search| search.window).filter(|[a, b]| a < b).collect();
        if windows.is_empty() {
            break;
        }
        windows.sort_unstable();
        windows.dedup();
        found = accumulated(&windows)?;
    }
    let between = |(rank, pair): (&f64, &[Search])| {
        let (low, high, share) = (value(pair[0].window[0]), value(pair[1].window[0]), rank.fract());
        if low == high { low } else { (1.0 - share) * low + share * high }
    };
    Ok(Some(ranks.iter().zip(searches.chunks(2)).map(between).collect()))
}
