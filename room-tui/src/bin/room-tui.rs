use std::process::ExitCode;

use clap::Parser;
use room_tui::{Join, harmless};

/// Join a room in this terminal, or go back to the one that you joined
#[derive(Parser)]
#[command(name = "room-tui", version)]
struct Cli {
    #[command(flatten)]
    join: Join,
}

#[tokio::main]
async fn main() -> ExitCode {
    match Cli::parse().join.run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", harmless(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}
