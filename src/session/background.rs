//! What the jobs that run between the page's requests have in common.

use joinlab_protocol::Reply;

/// What came of asking a background job for one more slice of work.
pub enum Slice {
    /// It had nothing to do.
    Idle,
    /// It did some work, and has these replies for the page, which may be none.
    Worked(Vec<Reply>),
}

impl Slice {
    pub fn telling(reply: Reply) -> Self {
        Self::Worked(vec![reply])
    }

    pub fn silent() -> Self {
        Self::Worked(Vec::new())
    }
}
