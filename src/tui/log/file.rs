//! A log on disk, with just enough of an index to reach any line in one read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use crate::scan::{RunnerLine, RunnerMarker};

/// What the viewer shows and searches of one line.
pub const LONGEST_LINE: usize = 16 << 10;
/// All the lines of a chunk start within this many bytes of its first.
const CHUNK: u64 = 64 << 10;
/// Keeps the index small whatever the log holds. Later groups do not fold.
const MOST_GROUPS: usize = 100_000;

#[derive(Clone, Copy)]
struct Start {
    line: u64,
    offset: u64,
}

pub struct LogFile {
    file: Mutex<File>,
    chunks: Vec<Start>,
    lines: u64,
    /// From each group's heading to its end marker. They are in order, and do not nest.
    pub(super) groups: Vec<RangeInclusive<u64>>,
    last_read: Mutex<Option<Chunk>>,
}

pub(super) struct Chunk {
    pub first_line: u64,
    pub bytes: Vec<u8>,
    /// Where each line ends.
    ends: Vec<usize>,
}

impl Chunk {
    /// Each line with its number.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = (u64, &[u8])> {
        (0..self.ends.len()).filter_map(|index| Some((self.first_line + index as u64, self.line(index)?)))
    }

    fn line(&self, index: usize) -> Option<&[u8]> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        self.bytes.get(start..end.min(start + LONGEST_LINE))
    }
}

impl LogFile {
    /// Reads the whole file once.
    pub fn index(mut file: File) -> io::Result<Self> {
        file.rewind()?;
        let mut reader = BufReader::with_capacity(256 << 10, &file);
        let (mut chunks, mut groups) = (Vec::<Start>::new(), Vec::new());
        let (mut here, mut heading, mut head) = (Start { line: 0, offset: 0 }, None, Vec::new());
        while let read @ 1.. = reader.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut head)? {
            let skipped = if head.ends_with(b"\n") { 0 } else { reader.skip_until(b'\n')? };
            if chunks.last().is_none_or(|start| here.offset - start.offset >= CHUNK) {
                chunks.push(here);
            }
            match RunnerLine::parse(&head).marker {
                // A group that never ends is left unfolded: that is where a job died.
                Some(RunnerMarker::Group) if groups.len() < MOST_GROUPS => heading = Some(here.line),
                Some(RunnerMarker::EndGroup) => groups.extend(heading.take().map(|start| start..=here.line)),
                _ => {}
            }
            here = Start { line: here.line + 1, offset: here.offset + (read + skipped) as u64 };
            head.clear();
        }
        Ok(Self { file: Mutex::new(file), chunks, lines: here.line, groups, last_read: Mutex::default() })
    }

    pub(super) fn lines(&self) -> u64 {
        self.lines
    }

    pub(super) fn chunks(&self) -> usize {
        self.chunks.len()
    }

    pub(super) fn chunk_of(&self, line: u64) -> usize {
        self.chunks.partition_point(|start| start.line <= line).saturating_sub(1)
    }

    /// What cannot be read any more is empty.
    pub(super) fn read_chunk(&self, index: usize) -> Chunk {
        let start = self.chunks.get(index).copied().unwrap_or(Start { line: 0, offset: 0 });
        let lines = self.chunks.get(index + 1).map_or(self.lines, |next| next.line) - start.line;
        let room = CHUNK + LONGEST_LINE as u64;
        let mut bytes = Vec::with_capacity(room as usize);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start.offset)).and_then(|_| file.by_ref().take(room).read_to_end(&mut bytes)).ok();
        drop(file);
        let ends = memchr::memchr_iter(b'\n', &bytes).chain([bytes.len()]).take(lines as usize).collect();
        Chunk { first_line: start.line, bytes, ends }
    }

    /// Counted from 0.
    pub(super) fn line(&self, line: u64) -> Vec<u8> {
        let index = self.chunk_of(line);
        let first_line = self.chunks.get(index).map_or(0, |start| start.line);
        let mut last_read = self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        last_read.take_if(|chunk| chunk.first_line != first_line);
        let chunk = last_read.get_or_insert_with(|| self.read_chunk(index));
        chunk.line((line - first_line) as usize).unwrap_or_default().to_vec()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_line_is_reached_whatever_its_length(
            lengths in prop::collection::vec(prop_oneof![0..200usize, 16_380..16_390usize, 60_000..200_000usize], 1..24),
            ending in prop::sample::select(&["x", "x\n"]),
        ) {
            let log = lengths.iter().zip('a'..).map(|(length, letter)| letter.to_string().repeat(*length) + "\n").collect::<String>() + ending;
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(log.as_bytes()).unwrap();
            let indexed = LogFile::index(file).unwrap();
            prop_assert_eq!(indexed.lines(), log.lines().count() as u64);
            for (line, number) in log.lines().zip(0..) {
                prop_assert!(indexed.line(number) == line.as_bytes()[..line.len().min(LONGEST_LINE)]);
            }
        }
    }
}
