//! Runs a package's validators, or the user's, on an input.

use super::data::{AuditError, Data};
use super::report::last_words;
use crate::package::TestFiles;
use crate::pipeline::ordered;
use crate::program::{Executor, Outcome};
use crate::referee::Referee;
use crate::suite::Validators;

/// What was said against an input, if anything was.
pub type Refusal = Result<Option<String>, AuditError>;

impl Data<'_> {
    pub fn has_own_validators(&self) -> bool {
        self.judged.validators.iter().any(Option::is_some)
    }

    /// For each test, what the package's validators say. It is empty if there are none.
    pub fn own_refusals(&self) -> Vec<Refusal> {
        let tests = if self.has_own_validators() { &self.package.tests[..] } else { &[] };
        ordered::map(self.options.threads, tests, |test| {
            self.own_refusal(test, &self.read(&test.input)?)
        })
    }

    /// What they say of an `input` with the arguments of `test`.
    pub fn own_refusal(&self, test: &TestFiles, input: &[u8]) -> Refusal {
        let own = Validators { programs: self.judged.validators, rules: &test.rules };
        let referee = Referee { validator: Some(&own as &dyn Executor), ..self.referee };
        Ok(referee.refusal(input)?.map(explain))
    }

    /// What `--validator` says.
    pub fn refusal(&self, test: &TestFiles) -> Refusal {
        let is_legal =
            self.referee.validator.is_none() || self.referee.admits(&self.read(&test.input)?)?;
        Ok((!is_legal).then(|| REFUSED.into()))
    }
}

const REFUSED: &str = "the validator refuses it";

/// With how it ended, and the last line that it printed.
fn explain(Outcome { failure, stderr, stdout, .. }: Outcome) -> String {
    let said = if stderr.trim_ascii().is_empty() { &stdout } else { &stderr };
    format!("{REFUSED}: {}{}", failure.map(|it| it.detail).unwrap_or_default(), last_words(said))
}
