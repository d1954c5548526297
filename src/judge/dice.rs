//! Seeded random numbers that never change between releases or machines.

// `chacha20` gives the same numbers as `rand_chacha`, and compiles seconds sooner in a starter.
use chacha20::ChaCha8Rng;
use rand::{Rng, SeedableRng};

/// ChaCha8 with labcheck's own range and shuffle, because rand's have changed between versions.
#[derive(Debug)]
pub struct Dice(ChaCha8Rng);

impl Clone for Dice {
    fn clone(&self) -> Dice {
        Dice(ChaCha8Rng::deserialize_state(&self.0.serialize_state()))
    }
}

impl Dice {
    /// The generator `ChaCha8Rng::seed_from_u64(seed)`.
    pub fn new(seed: u64) -> Dice {
        Dice(ChaCha8Rng::seed_from_u64(seed))
    }

    /// One of many independent generators that belong to a seed.
    pub(crate) fn stream(seed: u64, stream: u64) -> Dice {
        let mut dice = Dice::new(seed);
        dice.0.set_stream(stream);
        dice
    }

    /// The next 64 bits.
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to but not including `bound`: `next_u64() % bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.next_u64() % bound as u64) as usize
    }

    /// One of the items, which must not be empty.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// From the last position down to the second, swaps position `i` with `below(i + 1)`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in (1..items.len()).rev() {
            items.swap(i, self.below(i + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_numbers_in_every_release() {
        let mut dice = Dice::new(42);
        assert_eq!(dice.next_u64(), 12578764544318200737);
        let mut items = [0, 1, 2, 3, 4];
        dice.shuffle(&mut items);
        assert_eq!(items, [4, 3, 1, 0, 2]);
    }

    #[test]
    fn each_stream_is_that_of_the_crate_that_students_use() {
        for (seed, stream) in [(0, 0), (42, 1), (7, 1 << 32), (u64::MAX, u64::MAX)] {
            let mut theirs = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
            theirs.set_stream(stream);
            let mut dice = Dice::stream(seed, stream);
            for _ in 0..200 {
                let next = theirs.next_u64();
                assert_eq!([dice.clone().next_u64(), dice.next_u64()], [next; 2]);
            }
        }
    }
}
