use super::{Entry, sections, sheet};

/// How a file of the answer base is written. Errors are sentences that lack only the file's name in front.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A heading is an entry. Under it, `Q:` lines are example questions and the rest is the answer.
    Markdown,
    /// A row is a question and its answer. Rows with the same answer are one entry, headed by the first question.
    Csv,
}

impl Format {
    pub fn entries(self, text: &str) -> Result<Vec<Entry>, String> {
        self.entries_under(None, text)
    }

    /// For one of several files, whose `title` heads any Markdown before its first heading.
    pub fn entries_under(self, title: Option<&str>, text: &str) -> Result<Vec<Entry>, String> {
        match self {
            Self::Csv => sheet::entries(text),
            Self::Markdown => match sections::entries_under(title, text) {
                none if none.is_empty() && !sections::is_outline(text) => Err(
                    "has no entries. Write each as a Markdown heading, such as `## Opening hours`, with its answer \
                    below it. Lines that start with `Q:` are example questions."
                        .into(),
                ),
                entries => Ok(entries),
            },
        }
    }

    /// What to append to `text` so that it holds `entry`: nothing, if it does already.
    pub fn addition(self, entry: &Entry, text: &str) -> Result<String, String> {
        match self {
            Self::Csv => sheet::addition(entry, text),
            Self::Markdown => Ok(entry.addition_to(text)),
        }
    }
}
