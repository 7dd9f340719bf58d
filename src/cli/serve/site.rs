//! The page's files, and the answer to a request for one.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use oxhttp::model::{Body, Method, Request, Response, StatusCode, header};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use joinlab_core::{Message, msg};

const PAGE: &str = "/index.html";
/// Only JoinLab's own page has this, so a slip in `--site` cannot show the room some other folder.
const PAGE_MARK: &str = "name=\"joinlab-release\"";

/// All files are read at the start, so no request ever names a path on the disk.
pub struct Site {
    files: BTreeMap<String, File>,
}

struct File {
    plain: Vec<u8>,
    deflated: Vec<u8>,
    tag: String,
}

impl Site {
    pub fn read(folder: &Path) -> Result<Self, Message> {
        let path = folder.display().to_string();
        if !fs::read_to_string(folder.join(&PAGE[1..])).is_ok_and(|page| page.contains(PAGE_MARK)) {
            return Err(msg!("serve-no-site", folder = path));
        }
        let mut site = Self { files: BTreeMap::new() };
        site.add(folder, "").map_err(|error| msg!("cli-cannot-read", path = path, cause = error.to_string()))?;
        Ok(site)
    }

    /// Hidden files and symbolic links are no part of a site.
    fn add(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (format!("{prefix}/{}", entry.file_name().display()), entry.file_type()?);
            if path.contains("/.") || kind.is_symlink() {
                continue;
            }
            if kind.is_dir() {
                self.add(&entry.path(), &path)?;
            } else {
                self.files.insert(path, File::new(fs::read(entry.path())?));
            }
        }
        Ok(())
    }

    pub fn answer(&self, request: &Request<Body>) -> Response<Body> {
        let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
        let path = if path == "/" { PAGE } else { &path };
        let response = Response::builder().header(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        let response = match (request.method(), self.files.get(path)) {
            (&Method::GET | &Method::HEAD, Some(file)) => {
                let sent = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
                let response = response
                    .header(header::CONTENT_TYPE, mime_guess::from_path(path).first_or_octet_stream().as_ref())
                    .header(header::CACHE_CONTROL, "no-cache")
                    .header(header::VARY, "Accept-Encoding")
                    .header(header::ETAG, &file.tag);
                if sent(header::IF_NONE_MATCH) == file.tag {
                    response.status(StatusCode::NOT_MODIFIED).body(Body::empty())
                } else if request.method() == Method::HEAD {
                    response.body(Body::empty())
                } else if sent(header::ACCEPT_ENCODING).split(',').any(|coding| coding.trim() == "deflate") {
                    response.header(header::CONTENT_ENCODING, "deflate").body(file.deflated.clone().into())
                } else {
                    response.body(file.plain.clone().into())
                }
            }
            (&Method::GET | &Method::HEAD, None) => response.status(StatusCode::NOT_FOUND).body(Body::empty()),
            _ => response.status(StatusCode::METHOD_NOT_ALLOWED).header(header::ALLOW, "GET, HEAD").body(Body::empty()),
        };
        response.expect("the headers are ASCII")
    }
}

impl File {
    fn new(plain: Vec<u8>) -> Self {
        let tag = format!("W/\"{:x}\"", Sha256::digest(&plain));
        Self { deflated: miniz_oxide::deflate::compress_to_vec_zlib(&plain, 6), plain, tag }
    }
}
