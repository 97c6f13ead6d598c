//! How much a command needs fetched.

use crate::model::Need;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Checks,
    /// Also the runner labels that complete the checks' facets.
    Facets,
    /// Also what each red check's failures are, but not what explains them.
    Failures,
    Findings,
}

impl Depth {
    pub(super) fn reads_logs(self) -> bool {
        matches!(self, Self::Failures | Self::Findings)
    }

    pub(super) fn takes_in(self, need: &Need) -> bool {
        match self {
            Self::Checks => false,
            Self::Facets | Self::Failures => need.check().is_some(),
            Self::Findings => true,
        }
    }
}
