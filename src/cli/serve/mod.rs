//! `joinlab serve`: serves the page, to this machine or to a room.

mod site;

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use super::Result;
use crate::terminal::{self, english};
use joinlab_core::msg;
use site::Site;

/// Each takes two file descriptors, and macOS allows a process 256. Further visitors wait their turn.
const MAX_CONNECTIONS: usize = 120;
/// How long an idle connection keeps its place.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on. 0.0.0.0 lets in everyone on your network
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The folder that holds the page [default: site, beside this program]
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result {
    // The program may have been started through a symbolic link on the PATH.
    let beside = || env::current_exe().and_then(fs::canonicalize).unwrap_or_default().with_file_name("site");
    let site = Site::read(&args.site.clone().unwrap_or_else(beside))?;

    let failed = |error: io::Error| {
        msg!("serve-cannot-listen", host = &args.host, port = args.port.to_string(), cause = error.to_string())
    };
    // The server binds for itself, and would neither look a name up nor tell which port it was given.
    let address = TcpListener::bind((args.host.as_str(), args.port)).and_then(|it| it.local_addr()).map_err(failed)?;
    let server = oxhttp::Server::new(move |request| site.answer(request))
        .bind(address)
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MAX_CONNECTIONS)
        .spawn()
        .map_err(failed)?;

    let mut out = terminal::out();
    for ip in reachable_at(address.ip()).map_err(failed)? {
        let url = format!("http://{}/", SocketAddr::new(ip, address.port()));
        let line = if ip.is_loopback() { msg!("serve-here", url = url) } else { msg!("serve-room", url = url) };
        writeln!(out, "{}", english(&line))?;
    }
    let hint = if address.ip().is_loopback() { msg!("serve-private") } else { msg!("serve-public") };
    terminal::note(&english(&hint));
    Ok(server.join().map_err(failed)?)
}

/// Nobody can open 0.0.0.0, so it stands for each of this machine's own addresses.
fn reachable_at(ip: IpAddr) -> io::Result<Vec<IpAddr>> {
    if !ip.is_unspecified() {
        return Ok(vec![ip]);
    }
    let interfaces = if_addrs::get_if_addrs()?.into_iter().filter(|interface| !interface.is_link_local());
    Ok(interfaces.map(|interface| interface.ip()).filter(|own| own.is_ipv4() == ip.is_ipv4()).collect())
}
