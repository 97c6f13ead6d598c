//! Test runners. Each reads every line of a step, and writes the failures that it recognises to the ledger.

mod bazel;
mod catch2;
mod ctest;
mod dotnet;
mod ginkgo;
mod go;
mod gtest;
mod javascript;
mod jvm;
mod lit;
mod meson;
mod numbered;
mod one_line;
mod pytest;
mod run;
mod rust;
mod tap;
mod unittest;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::ledger::Ledger;
use super::line::Line;

/// What a line is to a test runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    None,
    /// The runner's own, or a test's output.
    Own,
    /// The same, in a part of the log whose end is certain. Other runners do not see it, so nothing counts twice.
    Enclosed,
}

trait Tool {
    fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim;

    /// The step has ended; if `is_interrupted`, through no fault of a test that was running.
    fn finish(&mut self, _ledger: &mut Ledger, _is_interrupted: bool) {}

    /// Whether a test has started and not ended.
    fn is_in_test(&self) -> bool {
        false
    }
}

/// Every runner, those that wrap others first.
pub struct Toolbox {
    tools: Vec<Box<dyn Tool + Send + Sync>>,
    /// The tool that enclosed the last line, and so gets the next one first.
    encloser: Option<usize>,
}

impl Default for Toolbox {
    fn default() -> Self {
        let tools: Vec<Box<dyn Tool + Send + Sync>> = vec![
            Box::<bazel::Bazel>::default(),
            Box::<lit::Lit>::default(),
            Box::<ctest::CTest>::default(),
            Box::<rust::Nextest>::default(),
            Box::<pytest::Pytest>::default(),
            Box::<gtest::GoogleTest>::default(),
            Box::<catch2::Catch2>::default(),
            Box::<unittest::Unittest>::default(),
            Box::<rust::Libtest>::default(),
            Box::<go::GoTest>::default(),
            Box::<javascript::Jest>::default(),
            Box::<numbered::NumberedList>::default(),
            Box::<jvm::Surefire>::default(),
            Box::<jvm::Gradle>::default(),
            Box::<dotnet::VsTest>::default(),
            Box::<tap::Tap>::default(),
            Box::<meson::Meson>::default(),
            Box::<one_line::OneLine>::default(),
        ];
        Self { tools, encloser: None }
    }
}

impl Toolbox {
    pub fn read(&mut self, line: &Line, ledger: &mut Ledger) -> Claim {
        let encloser = self.encloser.take();
        let mut claim = encloser.map_or(Claim::None, |index| self.tools[index].read(line, ledger));
        if claim == Claim::Enclosed {
            self.encloser = encloser;
            return claim;
        }
        for (index, tool) in self.tools.iter_mut().enumerate().filter(|(index, _)| Some(*index) != encloser) {
            claim = claim.max(tool.read(line, ledger));
            if claim == Claim::Enclosed {
                self.encloser = Some(index);
                break;
            }
        }
        claim
    }

    pub fn is_in_test(&self) -> bool {
        self.tools.iter().any(|tool| tool.is_in_test())
    }

    pub fn finish(&mut self, ledger: &mut Ledger, is_interrupted: bool) {
        self.tools.iter_mut().for_each(|tool| tool.finish(ledger, is_interrupted));
    }
}

/// Stands for a name in a table that must stay small.
fn fingerprint(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(name)
}

/// The number just before `word`, as in `3 failed`.
fn count_before(text: &str, word: &str) -> Option<u64> {
    let before = text.split_once(word)?.0.trim_end();
    before.rsplit(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// The number just after `word`, as in `Failed: 3`.
fn count_after(text: &str, word: &str) -> Option<u64> {
    let after = text.split_once(word)?.1.trim_start();
    after.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// Splits `12: rest` at `separator`, if a number comes first.
#[inline]
pub fn after_number<'a>(text: &'a str, separator: &str) -> Option<(u32, &'a str)> {
    text.as_bytes().first().filter(|first| first.is_ascii_digit())?;
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let rest = rest.strip_prefix(separator)?;
    Some((number.parse().ok()?, rest))
}

/// `text` without a last part that begins with `opening`, such as a duration.
fn before_last<'a>(text: &'a str, opening: &str) -> &'a str {
    text.rsplit_once(opening).map_or(text, |(before, _)| before).trim_end()
}
