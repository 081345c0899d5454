//! What a checker, or a judge that goes by lines, has against a saved answer.

use super::data::{AuditError, Data};
use crate::package::TestFiles;
use crate::referee::RefereeError;
use crate::task::Spacing;
use crate::text::quote;

impl Data<'_> {
    /// Whether its judge minds more than the tokens, though not every byte.
    pub fn goes_by_lines(&self, test: &TestFiles) -> bool {
        let spacing = self.referee_for(test).matching.spacing;
        matches!(spacing, Spacing::Lines | Spacing::TrimmedLines | Spacing::ExactLines)
    }

    /// `right` is the reference's output, if there is one.
    pub fn objection(
        &self,
        test: &TestFiles,
        input: &[u8],
        saved: &[u8],
        right: Option<&[u8]>,
    ) -> Result<Option<String>, AuditError> {
        let mark = |output, answer| {
            self.referee_for(test)
                .mark(input, output, Some(answer))
                .map(|it| it.map(|it| it.detail))
        };
        let right = match (self.judged.has_own_checker, right) {
            (false, _) => return Ok(mark(saved, right.unwrap_or(saved))?),
            (true, None) => return Ok(None),
            (true, Some(right)) => right,
        };
        // A package's answer need not look like an output, so the reference's is judged against it.
        let takes = |output, answer| matches!(mark(output, answer), Ok(None));
        let is_wrong = match mark(right, saved) {
            Ok(None) => return Ok(None),
            // The answer is damaged, or the output beats it.
            Err(RefereeError::Helper(_)) => takes(right, right),
            // The reference may be the worse of the two, unless the answer fails as an output in turn.
            Ok(Some(_)) => {
                takes(right, right)
                    && takes(saved, saved)
                    && matches!(mark(saved, right), Ok(Some(_)))
            }
            Err(error) => return Err(error.into()),
        };
        match is_wrong {
            true => Ok(Some(
                "with this answer, the checker does not take the reference's output".into(),
            )),
            false => Err(AuditError::Refused(quote::path(&test.input))),
        }
    }
}
