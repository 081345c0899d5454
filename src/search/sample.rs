//! The inputs that come with a statement.

use super::SearchError;
use crate::referee::{Answer, Referee};

/// A legal input of the user's, in the description's spacing.
#[derive(Clone, Debug)]
pub struct Sample {
    pub name: String,
    pub input: Vec<u8>,
    pub answer: Option<Vec<u8>>,
}

impl Sample {
    /// The oracle's answer, unless it is too slow. It must agree with the sample's own.
    pub fn answer_by(&self, referee: &Referee<'_>) -> Result<Option<Answer>, SearchError> {
        let answer = referee.answer(&self.input, referee.time_limit / 2, &|| false)?;
        let saved = self.answer.as_ref().filter(|_| referee.interactor.is_none());
        let Some((given, saved)) = answer.as_ref().zip(saved) else {
            return Ok(answer);
        };
        let Some(failure) = referee.lenient().mark(&self.input, &given.text, Some(saved))? else {
            return Ok(answer);
        };
        let oracle =
            referee.reference().map_or("the game".into(), |it| format!("the reference {it}"));
        Err(SearchError::Sample { oracle, sample: self.name.clone(), detail: failure.detail })
    }
}
