//! Everything that a command prints goes through here, so that the user's text cannot steer the terminal, pass for a
//! line of JoinLab's own, or show a password.

use std::io::{self, Write};

use joinlab_core::{Arg, Message};
use joinlab_scenario::secrets::local::mask_addresses;

/// Standard output or standard error. It spells out control characters, but for line breaks and tabs.
pub struct Terminal<W>(W);

pub fn out() -> Terminal<io::Stdout> {
    Terminal(io::stdout())
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: &str) {
    writeln!(Terminal(io::stderr()), "{line}").ok();
}

/// A message in English. The names and values in it stay on one line.
pub fn english(message: &Message) -> String {
    joinlab_protocol::text::english(&printable_message(message))
}

/// An argument as [`english`] prints it.
pub fn printable(argument: &Arg) -> Arg {
    match argument {
        Arg::Text(text) => Arg::Text(one_line(text)),
        Arg::Message(message) => printable_message(message).into(),
        Arg::Number(_) | Arg::Duration(_) | Arg::Clock(_) | Arg::Share(_) | Arg::Bytes(_) => argument.clone(),
    }
}

/// Text from a script or a row, for a place within a line.
pub fn one_line(text: &str) -> String {
    mask_addresses(text).replace('\n', "\\n")
}

fn printable_message(message: &Message) -> Message {
    let args = message.args.iter().map(|(name, argument)| (name.clone(), printable(argument)));
    Message { id: message.id.clone(), args: args.collect() }
}

/// Also the characters that end a line or reverse the text after them.
fn steers_terminal(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl<W: Write> Write for Terminal<W> {
    /// The spelling is JSON's, so that JSON keeps its meaning.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut text = String::with_capacity(bytes.len());
        for c in String::from_utf8_lossy(bytes).replace("\r\n", "\n").chars() {
            if steers_terminal(c) {
                text += &format!("\\u{:04x}", u32::from(c));
            } else {
                text.push(c);
            }
        }
        self.0.write_all(text.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
