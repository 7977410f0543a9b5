//! Words as numbers, so that keeping and comparing them allocates nothing.

/// A word's first eight bytes. Keys sort as words do, so those that begin alike are neighbours.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub fn of(bytes: impl Iterator<Item = u8>) -> Self {
        Self(bytes.zip((0..8).rev()).fold(0, |key, (byte, place)| key | u64::from(byte) << (8 * place)))
    }

    pub fn len(self) -> u32 {
        8 - self.0.trailing_zeros() / 8
    }

    /// How many bytes the two begin with in common.
    pub fn shared(self, other: Self) -> u32 {
        ((self.0 ^ other.0).leading_zeros() / 8).min(self.len())
    }

    /// One of 1,024 bits, by its word and place in it. Keys that are akin have the same.
    pub fn bit(self) -> (usize, u64) {
        let hash = (self.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54;
        (hash as usize / 64, 1 << (hash % 64))
    }

    /// Whether they may be forms of one word that stemming left apart, as `migr` and `migrat` are.
    pub fn is_akin(self, other: Self) -> bool {
        let is_ascii = self.0 >> 63 == 0;
        is_ascii && self.shared(other) >= self.len().min(other.len()).clamp(4, 6)
    }
}
