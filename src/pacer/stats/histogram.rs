//! Percentiles of any number of samples, in constant memory and kept up to date as they come.

use crate::{Result, heap};

/// Each doubling has 2^4 buckets, so a percentile is at most a sixteenth too high.
const PRECISION: u32 = 4;
const BUCKETS: usize = (65 - PRECISION as usize) << PRECISION;

pub(super) struct Histogram {
    counts: Vec<u64>,
    total: u64,
    median: Cursor,
    tail: Cursor,
}

/// Follows one rank through the buckets. A new sample moves the rank by one at most.
#[derive(Clone, Copy, Default)]
struct Cursor {
    bucket: usize,
    /// The samples in lower buckets.
    below: u64,
    /// The largest sample that fits the bucket.
    largest: u64,
}

impl Histogram {
    pub fn new() -> Result<Self> {
        let counts = heap::collect(std::iter::repeat_n(0, BUCKETS))?;
        Ok(Self { counts, total: 0, median: Cursor::default(), tail: Cursor::default() })
    }

    /// `largest` is the largest sample, above whose bucket none is in use.
    pub fn clear(&mut self, largest: u64) {
        self.counts[..=bucket_of(largest)].fill(0);
        (self.total, self.median, self.tail) = Default::default();
    }

    /// Adds a sample, and returns upper bounds of the 50th and 99th percentiles.
    #[inline(always)]
    pub fn record(&mut self, sample: u64) -> [u64; 2] {
        let bucket = bucket_of(sample);
        self.counts[bucket] += 1;
        self.total += 1;
        let (total, counts) = (self.total, &*self.counts);
        [
            self.median.follow(bucket, total - total / 2, counts),
            self.tail.follow(bucket, total - total / 100, counts),
        ]
    }
}

impl Cursor {
    /// Moves to that rank, after a sample has been added to the bucket.
    #[inline(always)]
    fn follow(&mut self, bucket: usize, rank: u64, counts: &[u64]) -> u64 {
        self.below += u64::from(bucket < self.bucket);
        if rank.wrapping_sub(self.below + 1) >= counts[self.bucket] {
            self.seek(rank, counts);
        }
        self.largest
    }

    #[inline(never)]
    fn seek(&mut self, rank: u64, counts: &[u64]) {
        while self.below >= rank {
            self.bucket -= 1;
            self.below -= counts[self.bucket];
        }
        while self.below + counts[self.bucket] < rank {
            self.below += counts[self.bucket];
            self.bucket += 1;
        }
        self.largest = largest_in(self.bucket);
    }
}

fn bucket_of(sample: u64) -> usize {
    let shift = sample.max(1 << PRECISION).ilog2() - PRECISION;
    ((shift as usize) << PRECISION) + (sample >> shift) as usize
}

fn largest_in(bucket: usize) -> u64 {
    let shift = (bucket >> PRECISION).saturating_sub(1);
    ((bucket - (shift << PRECISION)) as u64) << shift | ((1 << shift) - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_at_most_a_sixteenth_above_those_of_the_sorted_samples() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut histogram = Histogram::new().unwrap();
        for _ in 0..20 {
            let mut samples = Vec::new();
            for count in 1..400usize {
                let sample = random.u64(..) >> random.u32(..64);
                samples.insert(samples.partition_point(|&other| other < sample), sample);
                for (found, percent) in histogram.record(sample).into_iter().zip([50, 99]) {
                    let exact = samples[(count * percent).div_ceil(100) - 1];
                    assert!((exact..=exact.saturating_add(exact / 16)).contains(&found));
                }
            }
            histogram.clear(samples[samples.len() - 1]);
        }
    }
}
