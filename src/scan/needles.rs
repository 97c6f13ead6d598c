//! Finds which of several hundred words a line holds.
//!
//! An Aho-Corasick DFA of this size takes longer to build than a typical log takes to scan, and each of its steps waits
//! for the last. This table of each needle's first four bytes is built in microseconds, and its look-ups overlap.

const GRAM: usize = 4;
const SLOT_BITS: u32 = 14;

/// A set of rules, by their place in the table.
pub type Owners = u128;

pub struct Needles {
    /// One more than the index in `buckets`, or zero.
    slots: Box<[u16; 1 << SLOT_BITS]>,
    buckets: Vec<Vec<(Opening, Needle)>>,
}

pub struct Needle {
    /// At least four bytes.
    pub text: &'static str,
    /// The index of its rule.
    pub owner: usize,
    pub is_whole_word: bool,
}

/// The first eight bytes of a text, folded so that case is lost. Most needles in a bucket fail on these.
#[derive(Clone, Copy)]
struct Opening {
    bytes: u64,
    mask: u64,
}

impl Opening {
    fn of(text: &[u8]) -> Self {
        let bytes = match text.first_chunk() {
            Some(chunk) => u64::from_le_bytes(*chunk),
            None => text.iter().rfold(0, |bytes, byte| bytes << 8 | u64::from(*byte)),
        };
        Self { bytes: bytes | 0x2020_2020_2020_2020, mask: u64::MAX >> (8 * (8 - text.len().min(8))) }
    }

    fn begins(self, other: Self) -> bool {
        (self.bytes ^ other.bytes) & self.mask == 0
    }
}

impl Needle {
    fn is_between(&self, before: &[u8], rest: &[u8]) -> bool {
        let Some((word, after)) = rest.split_at_checked(self.text.len()) else { return false };
        let stands_alone = || {
            matches!(before, [] | [.., b' ' | b'\t' | b'(' | b'['])
                && matches!(
                    after,
                    [] | [b'.'] | [b'.', b' ', ..] | [b' ' | b':' | b',' | b';' | b'!' | b')' | b']', ..]
                )
        };
        word.eq_ignore_ascii_case(self.text.as_bytes())
            && !after.starts_with(b"_")
            && (!self.is_whole_word || stands_alone())
    }
}

impl Needles {
    pub fn new(needles: impl Iterator<Item = Needle>) -> Self {
        let mut table = Self { slots: Box::new([0; 1 << SLOT_BITS]), buckets: Vec::new() };
        for needle in needles {
            let slot = &mut table.slots[slot_of(needle.text.as_bytes().first_chunk().expect("four bytes or more"))];
            if *slot == 0 {
                table.buckets.push(Vec::new());
                *slot = table.buckets.len() as u16;
            }
            table.buckets[usize::from(*slot) - 1].push((Opening::of(needle.text.as_bytes()), needle));
        }
        table
    }

    /// The owners of the needles that start a word in `text`, in any case.
    pub fn owners(&self, text: &[u8]) -> Owners {
        let mut owners = 0;
        for (at, gram) in text.array_windows().enumerate() {
            let slot = self.slots[slot_of(gram)];
            if slot != 0 {
                owners |= self.owners_at(text, at, usize::from(slot) - 1);
            }
        }
        owners
    }

    #[inline(never)]
    fn owners_at(&self, text: &[u8], at: usize, bucket: usize) -> Owners {
        let (before, rest) = text.split_at(at);
        // `TypeError` holds the word; `-Werror`, `error_codes` and `src/error.c` do not.
        let joined = before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/'));
        if joined && rest[0].is_ascii_alphabetic() && !(rest[0].is_ascii_uppercase() && rest[1].is_ascii_lowercase()) {
            return 0;
        }
        let opening = Opening::of(rest);
        let found =
            self.buckets[bucket].iter().filter(|(its, needle)| its.begins(opening) && needle.is_between(before, rest));
        found.fold(0, |owners, (_, needle)| owners | 1 << needle.owner)
    }
}

fn slot_of(gram: &[u8; GRAM]) -> usize {
    let lowered = u32::from_le_bytes(*gram) | 0x2020_2020;
    (lowered.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}
