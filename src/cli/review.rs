//! `labcheck review`: serves the marking page.

use std::path::PathBuf;
use std::process::ExitCode;

use super::output::print;
use crate::class::Shard;
use crate::error::Result;
use crate::lab::Lab;
use crate::review::{Server, Session, Settings};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck review marks
  labcheck review marks --anonymous --part 1/2 --marker Ana")]
pub struct Args {
    /// The output folder of `labcheck grade`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The port on 127.0.0.1. With 0, any that is free
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// Start with the students' names hidden
    #[arg(long)]
    anonymous: bool,
    /// Mark part I of N of the class, while other markers take the rest
    #[arg(long, value_name = "I/N", value_parser = part)]
    part: Option<Shard>,
    /// The name that is kept with each decision [default: your login]
    #[arg(long, value_name = "NAME")]
    marker: Option<String>,
    /// The lab, if it has a rubric and an earlier labcheck wrote the folder
    #[arg(long, hide_short_help = true)]
    lab: Option<String>,
}

fn part(text: &str) -> Result<Shard, String> {
    text.parse().map_err(|why: String| why.replace("shard", "part"))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let login =
        || ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|it| std::env::var(it).ok());
    let session = Session::open(Settings {
        root: args.folder,
        marker: args.marker.or_else(login).unwrap_or("a marker".into()),
        is_anonymous: args.anonymous,
        part: args.part.unwrap_or(Shard::WHOLE),
        lab: args.lab.as_deref().map(Lab::open).transpose()?,
    })?;
    let (waiting, all) = (session.waiting(), text::count(session.order.len() as u64, "student"));
    let server = Server::listen(session, args.port)?;
    print(&format!(
        "{}\nThat address is the key to this class's marks, so keep it to yourself.\n\
         Waiting for you: {waiting} of {all}. Each decision is saved as you make it. Ctrl-C stops the page.\n",
        server.address()
    ))?;
    if !args.no_open && open::that_detached(server.address_for_one_use()).is_err() {
        print("No browser could be started. Open the address in one.\n")?;
    }
    server.serve().map(|()| ExitCode::SUCCESS)
}
