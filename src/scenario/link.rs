//! Scenarios as links: `#v1.`, then the scenario as JSON, packed by zlib, in URL-safe Base64, and then `z`.
//!
//! zlib's checksum detects damage. The last letter is there because chat tools take a final `-` or `_` for punctuation.
//! A browser never sends the fragment to a server.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::secrets::Comments;
use super::{MAX_BYTES, Scenario, VERSION, check_version};
use joinlab_core::{Arg, Message, msg};

/// Every browser opens a link this long.
const MAX_LENGTH: usize = 60_000;

/// The parts of the view that say nothing of any row.
const ABOUT_THE_JOB: [&str; 6] = ["mode", "sweep", "goals", "pinned", "outage", "sample"];

impl Scenario {
    /// What follows the `#` of a link to the scenario, without the user's comments.
    pub fn to_link(&self) -> Result<String, Message> {
        self.to_link_with(&Comments::new())
    }

    /// The link holds the scenario as it is [passed on](Self::passed_on), and its files only if the user has asked.
    pub fn to_link_with(&self, included: &Comments) -> Result<String, Message> {
        self.check_can_pass_on()?;
        let mut shared = self.passed_on(included);
        if !self.workload.data.in_links {
            shared.workload = shared.workload.generated();
        }
        if !self.link_has_view() {
            let mut page = shared.view.page;
            page.retain(|name, _| ABOUT_THE_JOB.contains(&name.as_str()));
            shared.view = super::View { page, ..Default::default() };
        }
        let json = serde_json::to_vec(&shared).expect("JSON holds every scenario");
        Ok(format!("v{VERSION}.{}", pack(&json).ok_or_else(|| msg!("scenario-link-too-long", limit = MAX_LENGTH))?))
    }

    /// A moment, a row or a key that was searched for belongs to the rows, and stays behind if they do.
    pub fn link_has_view(&self) -> bool {
        self.workload.data.in_links || !self.workload.is_replayed()
    }

    /// Reads a whole link or its fragment, as a chat or mail program may have left it.
    #[inline(never)]
    pub fn from_link(link: &str) -> Result<Self, Message> {
        let json = unpack(link, "v", check_version)?;
        // The checksum held, so what cannot be read was written by a JoinLab that knows more.
        serde_json::from_slice(&json).map_err(|error| msg!("scenario-unreadable-link", cause = error.to_string()))
    }
}

/// What follows the version in a link, if the bytes fit there.
pub fn pack(bytes: &[u8]) -> Option<String> {
    let pack = || URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 9));
    (bytes.len() <= MAX_BYTES).then(pack).filter(|packed| packed.len() <= MAX_LENGTH).map(|packed| packed + "z")
}

/// The bytes in a link whose fragment begins with `kind` and a version that passes the check.
pub fn unpack(link: &str, kind: &str, check_version: fn(u64) -> Result<(), Message>) -> Result<Vec<u8>, Message> {
    let too_large = || msg!("scenario-too-large", limit = Arg::Bytes(MAX_BYTES as f64));
    if link.len() > MAX_BYTES {
        return Err(too_large());
    }
    let (version, payload) = parts(link, kind).ok_or_else(|| msg!("scenario-not-a-link"))?;
    check_version(version)?;
    let damaged = || msg!("scenario-damaged-link");
    let payload = payload.trim_end_matches(['-', '_']).strip_suffix('z').ok_or_else(damaged)?;
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| damaged())?;
    decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { too_large() } else { damaged() })
}

/// Whether the text is meant as a link to a scenario, sound or not.
pub fn is_link(text: &str) -> bool {
    parts(text, "v").is_some()
}

fn parts(link: &str, kind: &str) -> Option<(u64, String)> {
    let decoded = percent_encoding::percent_decode_str(link).decode_utf8_lossy();
    let fragment = decoded.rsplit('#').next()?;
    // Line wraps, with the marks of a quoted mail, and the invisible breaks that chat tools put in long words.
    let fragment: String =
        fragment.chars().filter(|c| !c.is_whitespace() && !">\\\u{200b}\u{ad}\u{feff}".contains(*c)).collect();
    let (version, rest) = fragment.strip_prefix(kind)?.split_once('.')?;
    let payload = rest.chars().take_while(|c| c.is_ascii_alphanumeric() || "-_".contains(*c));
    Some((version.parse().ok()?, payload.collect()))
}
