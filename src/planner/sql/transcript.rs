//! A script that was copied from the SQL client's terminal, with its prompts and its output.

use super::{Checked, Diagnostic, Edit, Span};
use joinlab_core::msg;

const PROMPT: &str = "Flink SQL>";
/// Before each further line of a statement.
const CONTINUATION: char = '>';

/// It is checked before the text is split into tokens, as the client's output need not be SQL at all.
pub fn refuse(sql: &str) -> Checked<()> {
    let (mut edits, mut first_prompt, mut start) = (Vec::new(), None, 0);
    let mut is_in_statement = false;
    for line in sql.split_inclusive('\n') {
        let text = line.trim_start_matches(['\u{feff}', ' ', '\t']);
        let typed = text.strip_prefix(PROMPT).or(text.strip_prefix(CONTINUATION).filter(|_| first_prompt.is_some()));
        let removed = match typed {
            Some(typed) => line.len() - typed.strip_prefix(' ').unwrap_or(typed).len(),
            // The client echoes a pasted statement without further prompts.
            None if first_prompt.is_none() || is_in_statement || text.trim().is_empty() => 0,
            None => line.len(),
        };
        let span = Span { start, end: start + removed };
        if removed > 0 {
            first_prompt.get_or_insert(span);
            edits.push(Edit::replace(span, ""));
        }
        let code = line[removed..].split("--").next().unwrap_or_default().trim_end();
        if first_prompt.is_some() && !code.is_empty() {
            is_in_statement = !code.ends_with(';');
        }
        start += line.len();
    }
    let Some(span) = first_prompt else { return Ok(()) };
    Err(Diagnostic::beyond_limit(span, msg!("sql-transcript")).with_fix(msg!("sql-fix-transcript"), edits))
}
