//! Why the engine could not go on.

use joinlab_core::Message;

/// Boxed, so that the `Result` of each step stays as small as a pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: FailureKind,
    message: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The Flink job would fail, and a restart would not help.
    Fatal,
    /// The Flink job would fail, and its restart strategy decides whether it runs again.
    Recoverable,
    /// A limit of JoinLab's was reached. The Flink job would go on.
    Limit,
}

impl Failure {
    pub(crate) fn fatal(message: Message) -> Self {
        Self::new(FailureKind::Fatal, message)
    }

    pub(crate) fn recoverable(message: Message) -> Self {
        Self::new(FailureKind::Recoverable, message)
    }

    pub(crate) fn limit(message: Message) -> Self {
        Self::new(FailureKind::Limit, message)
    }

    #[cold]
    fn new(kind: FailureKind, message: Message) -> Self {
        Self(Box::new(Details { kind, message }))
    }

    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    pub fn into_message(self) -> Message {
        self.0.message
    }
}

/// An expression that fails on a row would fail on it again after a restart.
impl From<joinlab_planner::scalar::Failure> for Failure {
    #[cold]
    fn from(message: joinlab_planner::scalar::Failure) -> Self {
        Self::fatal(*message)
    }
}
