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
    buckets: Vec<Vec<(&'static str, usize)>>,
}

impl Needles {
    /// Each needle has at least four bytes, and comes with the index of the rule that owns it.
    pub fn new(needles: impl Iterator<Item = (&'static str, usize)>) -> Self {
        let mut table = Self { slots: Box::new([0; 1 << SLOT_BITS]), buckets: Vec::new() };
        for (needle, owner) in needles {
            let slot = &mut table.slots[slot_of(needle.as_bytes().first_chunk().expect("four bytes or more"))];
            if *slot == 0 {
                table.buckets.push(Vec::new());
                *slot = table.buckets.len() as u16;
            }
            table.buckets[usize::from(*slot) - 1].push((needle, owner));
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

    #[cold]
    fn owners_at(&self, text: &[u8], at: usize, bucket: usize) -> Owners {
        let (before, rest) = text.split_at(at);
        // `TypeError` holds the word; `-Werror`, `error_codes` and `src/error.c` do not.
        let joined = before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/'));
        if joined && rest[0].is_ascii_alphabetic() && !(rest[0].is_ascii_uppercase() && rest[1].is_ascii_lowercase()) {
            return 0;
        }
        let is_here = |needle: &str| {
            rest.split_at_checked(needle.len())
                .is_some_and(|(word, after)| word.eq_ignore_ascii_case(needle.as_bytes()) && !after.starts_with(b"_"))
        };
        let found = self.buckets[bucket].iter().filter(|(needle, _)| is_here(needle));
        found.fold(0, |owners, (_, owner)| owners | 1 << owner)
    }
}

fn slot_of(gram: &[u8; GRAM]) -> usize {
    let lowered = u32::from_le_bytes(*gram) | 0x2020_2020;
    (lowered.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}
