//! Reads who is asking for archived text, so that the store can find that conversation's past.

use std::io;

use fjcd_client::wire::Scope;
use fjcd_engine::formats::{self, ReadError};

use crate::store::{Asker, Trail};

#[derive(Debug, thiserror::Error)]
pub(crate) enum LookupError {
    #[error(transparent)]
    Messages(#[from] ReadError),
    #[error(transparent)]
    Store(#[from] io::Error),
}

pub(crate) struct Conversation<'a> {
    scope: &'a Scope,
    trail: Option<Trail>,
}

impl<'a> Conversation<'a> {
    pub fn read(scope: &'a Scope) -> Result<Self, LookupError> {
        let Some(messages) = &scope.messages else { return Ok(Self { scope, trail: None }) };
        let input = formats::messages(&serde_json::to_string(messages).map_err(io::Error::from)?)?;
        Ok(Self { scope, trail: Some(Trail::new(&input.rows)) })
    }

    pub fn asker(&self) -> Asker<'_> {
        let Scope { session_id, project, marks, .. } = self.scope;
        Asker { session_id: session_id.as_deref(), project: project.as_deref(), trail: self.trail.as_ref(), marks }
    }
}
